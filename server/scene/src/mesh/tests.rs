use std::collections::HashMap;
use std::f32::consts::PI;

use bytemuck::Pod;
use bytes::Bytes;
use fastrand::Rng;
use glam::{Mat4, Quat, Vec2, Vec3, Vec4};
use multiplane_proto::set_mesh::Source;
use multiplane_proto::{
    self as proto, Channel, Interpolation, Joint, Model, ModelClip, ModelLight, SetMesh, Skin, Solid,
    SolidKind, Track,
};

use super::{Mesh, Posture, decode_mesh};
use crate::space::Bounds;

fn bytes<T: Pod>(values: &[T]) -> Bytes {
    Bytes::copy_from_slice(bytemuck::cast_slice(values))
}

fn mesh(source: Source) -> Mesh {
    decode_mesh(SetMesh { source: Some(source), ..SetMesh::default() }).unwrap()
}

fn track<T: Pod>(channel: Channel, interpolation: Interpolation, times: &[f32], values: &[T]) -> Track {
    Track {
        joint: 0,
        channel: channel.into(),
        interpolation: interpolation.into(),
        times: bytes(times),
        values: bytes(values),
        morph: 0,
    }
}

/// A point at (1, 0, 0) on the last of some joints.
fn pointer(joints: Vec<Joint>, track: Track) -> Model {
    Model {
        parts: vec![proto::Part { joint: Some(joints.len() as u32 - 1), ..Default::default() }],
        geometries: vec![proto::Geometry {
            positions: bytes(&[Vec3::X]),
            topology: proto::Topology::Points.into(),
            ..Default::default()
        }],
        joints,
        clips: vec![ModelClip { name: "go".into(), tracks: vec![track] }],
        ..Model::default()
    }
}

/// Of each part, where its vertices are.
fn vertices(mesh: &Mesh, posture: &Posture) -> Vec<Vec<Vec3>> {
    let parts = mesh.parts.iter().zip(&posture.parts).map(|(part, within)| {
        let morphed = part.morph.as_ref().map(|morph| morph.geometry(posture));
        let geometry = morphed.as_ref().unwrap_or(&part.geometry);
        let placed = geometry.indices.iter().map(|&at| at as usize).map(|at| {
            let point = Vec3::from(geometry.positions[at]);
            let Some(first) = part.joints else { return point };
            let shares = geometry.joints[at].iter().zip(geometry.weights[at]);
            shares
                .map(|(&joint, weight)| {
                    posture.joints[first as usize + usize::from(joint)].transform_point3(point) * weight
                })
                .sum()
        });
        placed.map(|point| within.transform_point3(point)).collect()
    });
    parts.collect()
}

#[track_caller]
fn assert_path(mesh: &Mesh, path: &[(f64, [f32; 3])]) {
    let mut posture = Posture::default();
    for &(seconds, expected) in path {
        mesh.pose(0, seconds, &mut posture);
        let point = vertices(mesh, &posture)[0][0];
        assert!(point.abs_diff_eq(expected.into(), 1e-5), "at {seconds} it is at {point}, not {expected:?}");
    }
}

fn moved(track: Track) -> Mesh {
    mesh(Source::Model(pointer(vec![Joint::default()], track)))
}

#[test]
fn tracks_step_glide_and_curve_and_hold_before_their_first_key() {
    let (times, heights) = ([1.0, 3.0, 4.0], [2.0, 6.0, 0.0].map(|y| Vec3::Y * y));
    let path = |heights: [f32; 4]| -> Vec<_> {
        [0.5, 1.5, 3.0, 3.5].into_iter().zip(heights.map(|y| [1.0, y, 0.0])).collect()
    };
    assert_path(
        &moved(track(Channel::Position, Interpolation::Step, &times, &heights)),
        &path([2.0, 2.0, 6.0, 6.0]),
    );
    assert_path(
        &moved(track(Channel::Position, Interpolation::Linear, &times, &heights)),
        &path([2.0, 3.0, 6.0, 3.0]),
    );
    // The cube of the time, and its slopes.
    let cubes = [[9.0, 1.0, 3.0], [27.0, 27.0, 27.0], [48.0, 64.0, 9.0]].map(|key| key.map(|y| Vec3::Y * y));
    assert_path(
        &moved(track(Channel::Position, Interpolation::Cubic, &times, &cubes)),
        &path([1.0, 3.375, 27.0, 42.875]),
    );
    assert_path(
        &moved(track(Channel::Scale, Interpolation::Linear, &[0.0, 1.0], &[Vec3::ONE, Vec3::splat(3.0)])),
        &[(0.5, [2.0, 0.0, 0.0])],
    );
}

#[test]
fn a_turn_is_even_and_the_short_way_whatever_the_signs_and_lengths_of_its_keys() {
    let keys = [Vec4::W * 5.0, Vec4::from(Quat::from_rotation_z(PI * 0.8)) * -0.1];
    let path = [0.125, 0.25, 0.9]
        .map(|share| (f64::from(share), Vec2::from_angle(PI * 0.8 * share).extend(0.0).into()));
    assert_path(&moved(track(Channel::Orientation, Interpolation::Linear, &[0.0, 1.0], &keys)), &path);
}

#[test]
fn a_clip_repeats_unless_it_plays_once_and_stands_still_before_its_start() {
    let rise = track(Channel::Position, Interpolation::Linear, &[0.0, 2.0], &[Vec3::ZERO, Vec3::Y * 2.0]);
    let source = Some(Source::Model(pointer(vec![Joint::default()], rise.clone())));
    let once = decode_mesh(SetMesh { source, once: vec!["go".into()], ..SetMesh::default() }).unwrap();
    assert_path(
        &moved(rise),
        &[(-3.5, [1.0, 0.0, 0.0]), (2.0, [1.0, 0.0, 0.0]), (2e9 + 0.5, [1.0, 0.5, 0.0])],
    );
    assert_path(&once, &[(-3.5, [1.0, 0.0, 0.0]), (2.0, [1.0, 2.0, 0.0]), (2e9 + 0.5, [1.0, 2.0, 0.0])]);
    assert_path(
        &moved(track(Channel::Position, Interpolation::Cubic, &[0.0], &[Vec3::Z; 3])),
        &[(7.0, [1.0, 0.0, 1.0])],
    );
}

#[test]
fn a_very_deep_chain_in_any_order_is_posed_with_the_work_of_what_moves() {
    const DEPTH: u32 = 200_000;
    // Joint 0 is the root, and the others hang from the one after them.
    let parent = |at| [None, Some(at + 1), Some(0)][usize::from(at > 0) + usize::from(at == DEPTH)];
    let joints = (0..=DEPTH).map(|at| Joint {
        parent: parent(at),
        position: Some([0.0, 0.0, 1.0].into()),
        ..Joint::default()
    });
    let mut model =
        pointer(joints.collect(), track(Channel::Position, Interpolation::Step, &[0.0], &[Vec3::Y]));
    model.parts[0].joint = Some(1);
    let mesh = mesh(Source::Model(model));
    assert_path(&mesh, &[(0.0, [1.0, 1.0, DEPTH as f32])]);
    assert_eq!(mesh.pose_work(), 2);
}

/// Joints with shears and mirrors, every kind of track, a part with a skin, one without, and a lamp.
fn random_model(rng: &mut Rng, tame: bool) -> Model {
    fn vector(rng: &mut Rng) -> Vec4 {
        Vec4::from([(); 4].map(|()| rng.f32() * 2.0 - 1.0))
    }
    let (count, wild) = (rng.u32(1..7), if tame { 0.0 } else { 1.0 });
    let matrix = |rng: &mut Rng| {
        Mat4::IDENTITY + Mat4::from_cols(vector(rng), vector(rng), vector(rng), vector(rng)) * wild
    };
    let joints = (0..count).map(|at| Joint {
        parent: (at > 0).then(|| rng.u32(at.saturating_sub(2)..at)),
        position: Some(vector(rng).truncate().as_dvec3().to_array().into()),
        orientation: Some(vector(rng).as_dvec4().to_array().into()),
        scale: Some((vector(rng) * 2.0 * wild + 1.0).truncate().as_dvec3().to_array().into()),
        matrix: if rng.bool() { bytes(&[matrix(rng)]) } else { Bytes::new() },
    });
    let joints = joints.collect();
    let random_track = |rng: &mut Rng| {
        let channel =
            [Channel::Position, Channel::Orientation, Channel::Scale][rng.usize(..if tame { 2 } else { 3 })];
        let interpolation = [Interpolation::Linear, Interpolation::Step, Interpolation::Cubic]
            [rng.usize(..if tame { 1 } else { 3 })];
        let (keys, mut time) = (if rng.u8(..8) == 0 && !tame { 3000 } else { rng.usize(1..6) }, 0.0);
        let times = Vec::from_iter((0..keys).map(|_| {
            time += if tame { 0.5 } else { [0.0, 1e-4, 0.3, 2.0][rng.usize(..4)] };
            time
        }));
        let values = (0..keys * if interpolation == Interpolation::Cubic { 3 } else { 1 })
            .map(|_| vector(rng).to_array());
        let width = if channel == Channel::Orientation { 4 } else { 3 };
        let values: Vec<_> = values.flat_map(|value| value.into_iter().take(width)).collect();
        Track { joint: rng.u32(..count), ..track(channel, interpolation, &times, &values) }
    };
    let clips = (0..2).map(|_| ModelClip {
        tracks: (0..rng.usize(1..8)).map(|_| random_track(rng)).collect(),
        ..Default::default()
    });
    let clips = clips.collect();
    let geometry = proto::Geometry {
        positions: bytes(&[(); 12].map(|()| vector(rng).truncate())),
        joints: bytes(&[(); 48].map(|()| rng.u16(..count as u16))),
        weights: bytes(&[(); 12].map(|()| vector(rng).max(Vec4::ZERO))),
        ..Default::default()
    };
    let binds: Vec<_> = (0..count).map(|_| matrix(rng)).collect();
    Model {
        parts: vec![
            proto::Part { skin: Some(0), ..Default::default() },
            proto::Part { joint: Some(count - 1), ..Default::default() },
        ],
        geometries: vec![geometry],
        joints,
        skins: vec![Skin { joints: (0..count).rev().collect(), inverse_binds: bytes(&binds) }],
        lights: vec![ModelLight { joint: Some(rng.u32(..count)), intensity: 1.0, ..Default::default() }],
        clips,
        ..Model::default()
    }
}

/// Five targets, and a morph for each part, which the clips move in every way.
fn add_morphs(rng: &mut Rng, model: &mut Model) {
    let mut floats = |count: usize| bytes(&Vec::from_iter((0..count).map(|_| rng.f32() * 4.0 - 2.0)));
    model.geometries[0].targets =
        (0..5).map(|_| proto::MorphTarget { positions: floats(36), ..Default::default() }).collect();
    for (part, morph) in model.parts.iter_mut().zip(0..) {
        part.morph = Some(morph);
        model.morphs.push(proto::Morph { weights: floats(5) });
    }
    let ways =
        [(0, 0, Interpolation::Cubic, 3), (0, 1, Interpolation::Step, 1), (1, 1, Interpolation::Linear, 1)];
    for (clip, morph, interpolation, each) in ways {
        let track = track::<f32>(Channel::Weights, interpolation, &[-1.0, 0.5, 0.5, 6.0], &[]);
        model.clips[clip].tracks.push(Track { morph, values: floats(4 * 5 * each), ..track });
    }
}

#[test]
fn bounds_hold_every_vertex_and_lamp_at_all_times_and_are_not_much_larger() {
    let holds = |bounds: Bounds, inner: Bounds| {
        let rounding = 1e-6 * bounds.least.abs().max(bounds.most.abs()).max_element();
        (bounds.least - rounding).cmple(inner.least).all() && (bounds.most + rounding).cmpge(inner.most).all()
    };
    let mut posture = Posture::default();
    for seed in 0..120 {
        let (rng, tame) = (&mut Rng::with_seed(seed), seed % 3 == 0);
        let mut model = random_model(rng, tame);
        if seed % 3 == 1 && seed % 2 == 0 {
            add_morphs(rng, &mut model);
        }
        let mesh = mesh(Source::Model(model));
        let corner = |corner: proto::Vec3| glam::DVec3::from(<[f64; 3]>::from(corner)).as_vec3();
        let mut reached = Bounds::of(vertices(&mesh, &mesh.rest).concat());
        let told = Bounds { least: corner(mesh.info.least.unwrap()), most: corner(mesh.info.most.unwrap()) };
        assert!(holds(told, reached) && holds(reached, told) && holds(mesh.bounds, reached), "seed {seed}");
        for (at, clip) in mesh.clips.iter().enumerate() {
            let own =
                Bounds { least: corner(mesh.info.clip_least[at]), most: corner(mesh.info.clip_most[at]) };
            let keys = clip
                .tracks
                .iter()
                .flat_map(|track| track.times.iter().take(40))
                .flat_map(|&key| [key.next_down(), key, key + 5e-5]);
            for time in (0..500).map(|_| rng.f32() * clip.duration).chain(keys) {
                mesh.pose(at, time.into(), &mut posture);
                for (part, points) in mesh.parts.iter().zip(vertices(&mesh, &posture)) {
                    let now = Bounds::of(points);
                    assert!(
                        [part.bounds, own, mesh.bounds].iter().all(|&bounds| holds(bounds, now)),
                        "seed {seed} at {time}"
                    );
                    reached = reached.joined(now);
                }
                assert!(
                    holds(mesh.lamps.unwrap().0, Bounds::of([posture.lights[0][0]])),
                    "seed {seed} at {time}"
                );
            }
        }
        let [size, needed] = [mesh.bounds, reached].map(|bounds| bounds.least.distance(bounds.most));
        assert!(!tame || size < 1.7 * needed, "seed {seed}: {size} for {needed}");
    }
}

#[test]
fn solids_have_their_size_and_volume_and_are_closed_and_face_outwards() {
    let size = Vec3::new(1.0, 3.0, 2.0);
    let volumes = [
        (SolidKind::Box, 6.0),
        (SolidKind::Sphere, PI),
        (SolidKind::Cylinder, PI * 1.5),
        (SolidKind::Capsule, PI + PI / 3.0),
    ];
    for (kind, volume) in volumes {
        for segments in [3, 6, 128] {
            let solid = Solid {
                kind: kind.into(),
                size: Some(size.as_dvec3().to_array().into()),
                segments: Some(segments),
            };
            let mesh = mesh(Source::Solid(solid));
            let (geometry, mut edges, mut enclosed) = (&mesh.parts[0].geometry, HashMap::new(), 0.0);
            for triangle in
                geometry.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|at| at as usize))
            {
                let [a, b, c] = triangle.map(|at| Vec3::from(geometry.positions[at]));
                let facing = (b - a).cross(c - a).normalize();
                let least = if segments == 128 { 0.99 } else { 0.0 };
                assert!(
                    triangle.iter().all(|&at| facing.dot(geometry.normals[at].into()) > least),
                    "{kind:?} of {segments}"
                );
                let [u, v, w] = triangle.map(|at| Vec2::from(geometry.uvs[0][at]));
                assert!((v - u).perp_dot(w - u) < 0.0, "the texture of a {kind:?} is mirrored");
                enclosed += a.dot(b.cross(c)) / 6.0;
                for edge in [[a, b], [b, c], [c, a]] {
                    *edges.entry(edge.map(|end| (end + 0.0).to_array().map(f32::to_bits))).or_insert(0) += 1;
                }
            }
            assert!(
                edges.iter().all(|(&[from, to], &count)| count == 1 && edges.contains_key(&[to, from])),
                "{kind:?} of {segments}"
            );
            let exact = mesh.bounds == Bounds { least: -size / 2.0, most: size / 2.0 }
                && (enclosed / volume - 1.0).abs() < 0.002;
            assert!(exact || segments < 128, "{kind:?} has {:?} and holds {enclosed}", mesh.bounds);
        }
    }
}

#[test]
fn normals_are_one_unit_long_even_where_none_or_zeros_are_given() {
    let positions = bytes(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|point| point * 1e-30));
    let normals = |normals: &[Vec3], indices: &[u32]| {
        let geometry = proto::Geometry {
            positions: positions.clone(),
            normals: bytes(normals),
            indices: bytes(indices),
            ..Default::default()
        };
        bytemuck::cast_slice::<_, Vec3>(&mesh(Source::Geometry(geometry)).parts[0].geometry.normals).to_vec()
    };
    assert_eq!(
        normals(&[], &[0, 1, 2, 0, 2, 3, 1, 1, 1]),
        [[Vec3::Z; 3], [Vec3::X; 3], [Vec3::Y; 3]].concat()
    );
    assert_eq!(
        normals(&[Vec3::X * 9.0, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO], &[0, 1, 2]),
        [Vec3::X, Vec3::Z, Vec3::Z, Vec3::Y]
    );
}
