//! Morph targets that clips move.

use glam::Vec3;
use multiplane_client::{BatchOptions, Error, Eye, MeshOptions, Rows, SceneOptions, Tick, ViewOptions};
use multiplane_proto::{ErrorCode, Geometry};
use serde_json::json;

use super::gltf::{CORNERS, Gltf, U8};
use super::motion::skinned;
use super::stand::{CLEAR, assert_alike, bytes, card, card_at};
use crate::support::studio::{Studio, on_both};

/// Gives it a target for each of these, which moves every corner by that.
fn slide(file: &mut Gltf, offsets: &[Vec3]) {
    let targets: Vec<_> =
        offsets.iter().map(|&offset| json!({"POSITION": file.floats(&[offset; 4])})).collect();
    file.primitive()["targets"] = json!(targets);
}

fn moved(x: f32, y: f32) -> Geometry {
    card_at(|corner| corner + Vec3::new(x, y, 0.0))
}

#[test]
fn weights_step_glide_and_curve_and_rest_at_those_of_the_node_or_else_of_the_mesh() {
    let mut file = Gltf::with(|file| {
        slide(file, &[Vec3::X, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, Vec3::Y]);
        file.json["meshes"][0]["weights"] = json!([0.5, 0, 0, 0, -0.25]);
        let keys =
            |keys: &[[f32; 2]]| keys.iter().flat_map(|&[x, y]| [x, 9.0, 9.0, 9.0, y]).collect::<Vec<_>>();
        file.animate(0, "weights", "LINEAR", &[0.0, 2.0], &keys(&[[0.0, 1.0], [-1.0, 0.0]]));
        file.animate(0, "weights", "STEP", &[0.0, 0.5, 1.0], &keys(&[[0.0; 2], [0.75, 0.5], [0.0; 2]]));
        let curve = keys(&[0.0, 0.0, 1.0, -1.0, 0.0, 0.0].map(|y| [0.0, y]));
        file.animate(0, "weights", "CUBICSPLINE", &[0.0, 2.0], &curve);
        file.animate(0, "translation", "STEP", &[0.0], &[Vec3::Y]);
    });
    on_both(|studio| {
        let info = studio.info(&file);
        assert_eq!((info.durations, info.ignored.len()), (vec![2.0, 1.0, 2.0, 0.0], 0));
        assert_eq!([info.least, info.most], [[-0.5, -1.25, 0.0], [1.5, 0.75, 0.0]].map(|it| Some(it.into())));
        for (clip, milliseconds, expected) in [
            (0, 500, moved(-0.25, 0.75)),
            (1, 999, moved(0.75, 0.5)),
            (2, 1000, moved(0.0, 0.5)),
            (3, 0, moved(0.5, 0.75)),
            (-1, 0, moved(0.5, -0.25)),
        ] {
            assert_alike(&studio.look_at(&file, clip, milliseconds), &studio.look(expected));
        }
    });
    file.json["nodes"][0]["weights"] = json!([0, 0, 0, 0, 0.75]);
    on_both(|studio| studio.assert_twins(&file, moved(0.0, 0.75)));
}

#[test]
fn normals_follow_their_offsets_or_else_the_triangles() {
    let bend = [Vec3::Z * 3.0, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO];
    let flat = Gltf::with(|file| {
        file.primitive()["targets"] = json!([{"POSITION": file.floats(&bend)}]);
        file.animate(0, "weights", "LINEAR", &[0.0, 2.0], &[0.0, 1.0_f32]);
    });
    let mut smooth = flat.clone();
    smooth.attribute("NORMAL", |file| file.floats(&[Vec3::Z; 4]));
    smooth.primitive()["targets"] = json!([{"NORMAL": smooth.floats(&[Vec3::Y * -4.0; 4])}]);
    let bent = [0, 1, 2, 3].map(|at| Vec3::from(CORNERS[at]) + bend[at] / 2.0);
    on_both(|studio| {
        for (file, twin) in [
            (&flat, Geometry { positions: bytes(&bent), ..card() }),
            (&smooth, Geometry { normals: bytes(&[Vec3::new(0.0, -2.0, 1.0); 4]), ..card() }),
        ] {
            let shot = studio.look_at(file, 0, 1000);
            assert_alike(&shot, &studio.look(twin));
            assert!(shot != studio.look(card()));
        }
    });
}

#[test]
fn a_skin_moves_the_morphed_vertices_and_a_curve_that_carries_them_into_view_is_not_culled() {
    let mut file = skinned();
    slide(&mut file, &[Vec3::X]);
    file.json["nodes"][1] = json!({"children": [2], "translation": [50, 0, 0], "scale": [0.5, 1, 1]});
    file.animate(0, "weights", "CUBICSPLINE", &[0.0, 1.0], &[0.0, 0.0, -400.0, 400.0, 0.0, 0.0_f32]);
    let twin = card_at(|corner| corner.with_x(corner.x / 2.0));
    on_both(|studio| assert_alike(&studio.look_at(&file, 1, 500), &studio.look(twin.clone())));
}

#[test]
fn nodes_that_share_a_mesh_have_weights_of_their_own() {
    let three = |ys: [f32; 3]| {
        Gltf::with(|file| {
            let node = |at: usize| json!({"mesh": 0, "translation": [at as f32 - 1.0, ys[at], 0], "scale": [0.5, 0.5, 1]});
            (file.json["nodes"], file.json["scenes"][0]["nodes"]) =
                (json!([0, 1, 2].map(node)), json!([0, 1, 2]));
        })
    };
    let mut file = three([0.0; 3]);
    slide(&mut file, &[Vec3::Y * 2.0]);
    file.animate(0, "weights", "STEP", &[0.0], &[-1.0_f32]);
    let sampler =
        json!({"input": file.floats(&[0.0_f32]), "output": file.normalized(&[255_u8], U8, "SCALAR")});
    let channel = json!({"sampler": 1, "target": {"node": 2, "path": "weights"}});
    for (list, more) in [("samplers", sampler), ("channels", channel)] {
        file.json["animations"][0][list].as_array_mut().unwrap().push(more);
    }
    on_both(|studio| assert_alike(&studio.look_at(&file, 0, 0), &studio.look(&three([-1.0, 0.0, 1.0]))));
}

/// Each second of its clip takes it a metre up.
fn rising() -> Gltf {
    Gltf::with(|file| {
        slide(file, &[Vec3::Y]);
        file.animate(0, "weights", "LINEAR", &[0.0, 4.0], &[0.0, 4.0_f32]);
    })
}

#[test]
fn rows_at_one_time_share_a_draw_and_others_do_not() {
    on_both(|studio| {
        let shoot = |mesh: MeshOptions, ys: [f32; 5], clips: [i32; 5]| {
            let studio = studio.with_scene(SceneOptions::new().tick_rate(1.0));
            let mesh = studio.server.mesh(mesh).wait().unwrap();
            let batch = studio.scene.meshes(&mesh, None, BatchOptions::new().shadows(false)).wait().unwrap();
            let places = [0, 1, 2, 3, 4].map(|at| [3.0 * at as f32 - 6.0, ys[at], -(at as f32)]);
            batch.set(Rows::new().position(&places).clip(&clips).start(&[7_i64, 6, 3, 5, 7]));
            let view = studio.view(ViewOptions::new().size(64, 40).background(CLEAR).samples(1));
            view.eye(Eye::new().position([0.013, 0.007, 5.0]).orientation([0.0, 0.0, 0.0, 1.0]).height(10.0));
            let shot = studio.shot_at(Tick::At(8), &view);
            (shot, studio.stats(&view).space.unwrap().draws)
        };
        let (shot, draws) = shoot((&rising()).into(), [0.0; 5], [0, 0, 0, 0, -1]);
        assert_alike(&shot, &shoot(card().into(), [1.0, 2.0, 1.0, 3.0, 0.0], [-1; 5]).0);
        assert_eq!(draws, 4);
    });
}

#[test]
fn a_frame_with_too_many_morphed_shapes_is_rejected_and_the_next_is_drawn() {
    const ROWS: usize = 150_000;
    let studio = Studio::on_cpu().with_scene(SceneOptions::new().tick_rate(1e5));
    let mesh = studio.server.mesh(&rising()).wait().unwrap();
    let batch = studio.scene.meshes(&mesh, None, BatchOptions::new().shadows(false)).wait().unwrap();
    batch.set(
        Rows::new()
            .position(&vec![[0.0_f32; 3]; ROWS][..])
            .clip(0)
            .start(&Vec::from_iter(0..ROWS as i64)[..]),
    );
    let view = studio.view(ViewOptions::new().size(8, 8).background(CLEAR));
    view.eye(Eye::new().position([0.0, 0.0, 5.0]).orientation([0.0, 0.0, 0.0, 1.0]).height(4.0));
    match view.render_at(Tick::At(ROWS as u64)).wait() {
        Err(Error::Rejected(error)) => {
            assert!(error.code() == ErrorCode::Limit && error.rule.contains("morphed"), "{error}")
        }
        other => panic!("{:?}", other.map(drop)),
    }
    batch.set(Rows::new().position(&[[0.0; 3]]).clip(0).start(ROWS as i64));
    assert!(studio.shot_at(Tick::At(ROWS as u64), &view).0.pixels().any(|pixel| pixel.0 != CLEAR));
}
