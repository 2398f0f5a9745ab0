//! On seeded random scenes, eyes and edits: every way of culling lists what is in view, and draws the same picture.

use std::collections::BTreeSet;

use glam::{BVec3, DVec3, Vec3};
use multiplane_client::Rows;
use multiplane_proto::command::Kind;
use multiplane_proto::{
    BatchKind, CameraWorlds, Culling, Eye, Frame, Outcome, SetBatch, SetEye, SetLighting, SetScene, SetView,
    eye,
};

use crate::support::random_space::{RandomSpace, Row, Table};
use crate::support::raw::{Stream, frame};
use crate::support::staged::set_rows;
use crate::support::studio::{assert_same_bytes, shared_address};

const MODES: [Culling; 4] = [Culling::Scan, Culling::Bvh, Culling::Auto, Culling::Off];
const SIZE: [u32; 2] = [64, 48];
/// A box that is nearer than this to a plane may be on either side of it.
const DOUBT: f64 = 1e-5;

/// One scene in a session for each mode.
struct Rivals(Vec<Stream>);

impl Rivals {
    async fn new(set_up: Vec<Kind>) -> Rivals {
        let mut streams = Vec::new();
        for culling in MODES {
            let mode = Kind::SetScene(SetScene { culling: culling.into(), ..SetScene::default() });
            let mut stream = Stream::open(&shared_address()).await;
            assert_eq!(stream.ask(frame([set_up.clone(), vec![mode]].concat())).await.0.error, None);
            streams.push(stream);
        }
        Rivals(streams)
    }

    async fn ask(&mut self, frame: Frame) -> Vec<(Outcome, Vec<u8>)> {
        let mut answers = Vec::new();
        for stream in &mut self.0 {
            answers.push(stream.ask(frame.clone()).await);
        }
        answers
    }
}

/// What view 0 sees: a world, and planes as points and inward normals.
struct Sight {
    world: u32,
    planes: [(DVec3, DVec3); 6],
}

/// Points view 0 somewhere else.
fn look(space: &mut RandomSpace, commands: &mut Vec<Kind>) -> Sight {
    let (position, target, reach) = (space.point(), space.point(), f64::from(space.reach));
    let (world, near, far) =
        (space.rng.u32(..space.worlds), 0.1 + space.rng.f64(), reach * (0.5 + space.rng.f64()));
    let (is_flat, spread) = (space.rng.u8(..4) == 0, 0.1 + space.rng.f64() * 0.6);
    let eye = Eye {
        position: Some(position.to_array().into()),
        aim: Some(eye::Aim::Target(target.to_array().into())),
        lens: Some(if is_flat {
            eye::Lens::Height(2.0 * spread * reach)
        } else {
            eye::Lens::Fov(2.0 * spread.atan())
        }),
        near: Some(near),
        far: Some(far),
        ..Eye::default()
    };
    let ([width, height], cameras) = (SIZE.map(Some), Some(CameraWorlds { worlds: vec![world] }));
    let view = SetView { width, height, cameras, ids: Some(true), depth: Some(true), ..SetView::default() };
    commands
        .extend([Kind::SetView(view), Kind::SetEye(SetEye { eye: Some(eye), ..SetEye::default() }.into())]);

    let ahead = (target - position).normalize();
    let (right, wide) = (ahead.cross(DVec3::Y).normalize(), spread * f64::from(SIZE[0]) / f64::from(SIZE[1]));
    let side = |out: DVec3, spread: f64| {
        if is_flat { (position + out * spread * reach, -out) } else { (position, ahead * spread - out) }
    };
    let (up, ends) =
        (right.cross(ahead), [(position + ahead * near, ahead), (position + ahead * far, -ahead)]);
    Sight {
        world,
        planes: [
            side(right, wide),
            side(-right, wide),
            side(up, spread),
            side(-up, spread),
            ends[0],
            ends[1],
        ],
    }
}

impl Sight {
    /// Whether the box round some points, grown by a margin, is not wholly outside of any plane.
    fn touches(&self, points: &[DVec3], margin: f64) -> bool {
        let Some([least, most]) =
            points.iter().map(|&it| [it; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        else {
            return false;
        };
        let corner = |normal: DVec3| DVec3::select(normal.cmpgt(DVec3::ZERO), most + margin, least - margin);
        self.planes.iter().all(|&(point, normal)| (corner(normal) - point).dot(normal) >= 0.0)
    }

    /// Whether a row must be listed, and whether it may be.
    fn sees(&self, space: &RandomSpace, table: &Table, row: &Row) -> [bool; 2] {
        let transform = space.transform(table, row);
        if !row.visible || !table.all_worlds && row.world != self.world {
            return [false; 2];
        } else if table.kind == BatchKind::Lamps {
            // Any cone holds its axis, and is within its ball.
            let (at, radius) = (transform.translation, f64::from(row.radius));
            let tip =
                at + transform.transform_vector3(Vec3::from(row.direction).as_dvec3()).normalize() * radius;
            let lit =
                if row.cone[0] >= std::f32::consts::TAU { [at - radius, at + radius] } else { [at, tip] };
            return [self.touches(&lit, -DOUBT), self.touches(&[at], radius + DOUBT)];
        }
        let corners = space.meshes[table.mesh].into_iter().flat_map(|[least, most]| {
            (0..8).map(move |at| Vec3::select(BVec3::new(at & 1 == 0, at & 2 == 0, at & 4 == 0), least, most))
        });
        let corners: Vec<_> = corners.map(|corner| transform.transform_point3(corner.as_dvec3())).collect();
        [-DOUBT, DOUBT].map(|margin| self.touches(&corners, margin))
    }
}

/// A frame that is not looked at, or one that is rejected after it has been, or nothing.
async fn interlude(space: &mut RandomSpace, rivals: &mut Rivals) {
    match space.rng.u8(..6) {
        0 => assert!(rivals.ask(frame(space.edits())).await.iter().all(|(outcome, _)| outcome.applied)),
        1 => {
            let mut other = space.clone();
            other.rng = space.rng.fork();
            let answers = rivals.ask(Frame { visible: vec![0, 9], ..frame(other.edits()) }).await;
            assert!(answers.iter().all(|(outcome, _)| !outcome.applied));
        }
        _ => {}
    }
}

#[tokio::test]
async fn every_mode_lists_what_is_in_view() {
    let (mut listed, mut walks) = (0, [0; 4]);
    for seed in 0..14 {
        let (mut space, set_up) = RandomSpace::new(seed, if seed < 12 { 600 } else { 6000 }, false);
        let mut rivals = Rivals::new(set_up).await;
        for step in 0..20 {
            interlude(&mut space, &mut rivals).await;
            let mut commands = space.edits();
            let sight = look(&mut space, &mut commands);
            let answers = rivals.ask(Frame { visible: vec![0], ..frame(commands) }).await;
            for ((outcome, _), walks) in answers.iter().zip(&mut walks) {
                assert_eq!(outcome.error, None);
                assert!(outcome.visible == answers[0].0.visible, "scene {seed}, step {step}");
                *walks += u32::from(outcome.stats.unwrap().space.unwrap().culling() == Culling::Bvh);
            }
            let lists = answers[0].0.visible.iter();
            let found: BTreeSet<_> = lists
                .flat_map(|it| it.rows.as_chunks().0.iter().map(|&row| (it.batch, u32::from_le_bytes(row))))
                .collect();
            for (&batch, table) in space.batches.range(2..) {
                for (row, at) in table.rows.iter().zip(0..) {
                    let ([must, may], is) = (sight.sees(&space, table, row), found.contains(&(batch, at)));
                    assert!(
                        if is { may } else { !must },
                        "scene {seed}, step {step}: row {at} of batch {batch}"
                    );
                }
            }
            listed += found.len();
        }
    }
    assert!(listed > 5000, "{listed}");
    assert!(matches!(walks, [0, 280, 1..280, 0]), "{walks:?}");
}

#[tokio::test]
async fn every_mode_draws_the_same() {
    let (mut covered, mut casters, mut spared) = (0, 0, 0);
    for seed in 0..6 {
        let (mut space, mut set_up) = RandomSpace::new(seed, 250, false);
        let suns =
            SetBatch { id: 9, kind: BatchKind::Suns.into(), all_worlds: Some(true), ..SetBatch::default() };
        let lighting =
            SetLighting { shadow_size: Some(64), cascades: Some(1 + seed as u32 % 4), ..Default::default() };
        set_up.extend([
            Kind::SetBatch(suns),
            set_rows(9, Rows::new().count(1)),
            Kind::SetLighting(lighting.into()),
        ]);
        let mut rivals = Rivals::new(set_up).await;
        for step in 0..6 {
            interlude(&mut space, &mut rivals).await;
            let (mut commands, fraction) = (space.edits(), Some([1.0, 1.0, 0.4][step % 3]));
            look(&mut space, &mut commands);
            let answers = rivals.ask(Frame { render: vec![0], fraction, ..frame(commands) }).await;
            for ((outcome, payload), mode) in answers.iter().zip(MODES) {
                assert_eq!(outcome.error, None);
                assert_same_bytes(
                    payload,
                    &answers[0].1,
                    &format!("scene {seed} at step {step}, with {mode:?}"),
                );
            }
            let (image, [scan, .., off]) = (&answers[0].0.images[0], &answers[..]) else { unreachable!() };
            let depths = &scan.1[image.depth_offset.unwrap() as usize..][..4 * (SIZE[0] * SIZE[1]) as usize];
            covered +=
                depths.as_chunks().0.iter().filter(|&&depth| f32::from_le_bytes(depth).is_finite()).count();
            let [scan, off] =
                [scan, off].map(|(outcome, _)| outcome.stats.unwrap().space.unwrap_or_default());
            (casters, spared) = (casters + scan.casters, spared + off.drawn - scan.drawn);
        }
    }
    assert!(covered > 5000 && casters > 300 && spared > 1000, "{covered}, {casters}, {spared}");
}
