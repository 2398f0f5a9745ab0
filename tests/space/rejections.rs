use multiplane_client::Rows;
use multiplane_proto::ErrorCode::*;
use multiplane_proto::command::Kind;
use multiplane_proto::eye::{Aim, Lens};
use multiplane_proto::set_batch::Dressing;
use multiplane_proto::*;

use crate::support::raw::drawn;
use crate::support::staged::set_rows;
use crate::support::victim::Victim;

/// Mesh 2, material 3 and batch 5.
fn batch(kind: BatchKind, change: impl FnOnce(&mut SetBatch)) -> Vec<Kind> {
    let solid = set_mesh::Source::Solid(Solid { kind: SolidKind::Box.into(), ..Default::default() });
    let mut set = SetBatch {
        id: 5,
        kind: kind.into(),
        mesh: (kind == BatchKind::Meshes).then_some(2),
        ..Default::default()
    };
    change(&mut set);
    vec![
        Kind::SetMesh(SetMesh { id: 2, source: Some(solid), ..Default::default() }.into()),
        Kind::SetMaterial(
            SetMaterial { id: 3, material: Some(Material::default()), ..Default::default() }.into(),
        ),
        Kind::SetBatch(set),
    ]
}

fn rows(kind: BatchKind, count: u32, rows: Rows) -> Vec<Kind> {
    [batch(kind, |_| {}), vec![set_rows(5, rows.count(count))]].concat()
}

fn eye(change: impl FnOnce(&mut Eye)) -> Vec<Kind> {
    let mut eye = Eye::default();
    change(&mut eye);
    vec![Kind::SetEye(SetEye { eye: Some(eye), ..Default::default() }.into())]
}

fn lighting(set: SetLighting) -> Vec<Kind> {
    vec![Kind::SetLighting(set.into())]
}

#[tokio::test]
async fn each_fault_is_named_and_changes_nothing() {
    use BatchKind::{Circles, Lamps, Lights, Meshes, Nodes, Suns};
    let dressed = || batch(Meshes, |it| it.dressing = Some(Dressing::Material(3)));
    let turns = [[0.0, 0.0, 0.0, 1.0], [0.0, -0.0, 0.0, 0.0]];
    let moved = SetParallax { id: 1, source: Some(set_parallax::Source::Batch(5)), ..Default::default() };
    let following = Some(steer::Following::Follow(Follow { batch: Some(5), ..Default::default() }));
    let follow = Steer { following, ..Default::default() };
    let cases = [
        (rows(Meshes, 2, Rows::new().orientation(&turns)), OutOfRange, "columns.orientation, row 1: is zero"),
        (rows(Nodes, 1, Rows::new().id(1).orientation(turns[1])), OutOfRange, "columns.orientation: is zero"),
        (rows(Lamps, 1, Rows::new().direction([0.0; 3])), OutOfRange, "columns.direction: is zero"),
        (
            rows(Meshes, 2, Rows::new().position(&[[0.0; 3], [0.0, 0.0, f32::NAN]])),
            NotFinite,
            "position, row 1",
        ),
        (rows(Meshes, 1, Rows::new().xy([0.0; 2])), Conflict, "a batch of meshes has no `xy`"),
        (rows(Suns, 1, Rows::new().position([1.0; 3])), Conflict, "a batch of suns has no `position`"),
        (rows(Meshes, 1, Rows::new().scale_xy([1.0; 2])), WrongLength, "one f32 or three"),
        (rows(Circles, 1, Rows::new().scale_xyz([1.0; 3])), WrongLength, "one f32 or two"),
        (
            rows(Meshes, 2, Rows::new().clip(&[-1, 0])),
            OutOfRange,
            "row 1: in batch 5 of scene 0, there is no clip 0",
        ),
        (rows(Meshes, 1, Rows::new().parent(4)), UnknownId, "the parent is 4"),
        (rows(Lights, 1, Rows::new().intensity(17.0)), OutOfRange, "17.0 is not between 0.0 and 16.0"),
        (batch(Meshes, |it| it.mesh = None), Missing, "set_batch.mesh"),
        (batch(Meshes, |it| it.mesh = Some(9)), UnknownId, "there is no mesh with id 9"),
        (
            batch(Meshes, |it| it.dressing = Some(Dressing::Material(9))),
            UnknownId,
            "there is no material with id 9",
        ),
        (batch(Meshes, |it| it.sort = 2), Conflict, "a batch of meshes has no `sort`"),
        (batch(Lamps, |it| it.shadows = Some(true)), Conflict, "a batch of lamps has no `shadows`"),
        (batch(Circles, |it| it.mesh = Some(2)), Conflict, "a batch of circles has no `mesh`"),
        (batch(Lamps, |it| it.origin_3d = Some([0.0, f64::NAN, 0.0].into())), NotFinite, "origin_3d.y"),
        ([dressed(), vec![Kind::FreeMesh(FreeMesh { id: 2 })]].concat(), Conflict, "mesh 2 is in use"),
        (
            [dressed(), vec![Kind::FreeMaterial(FreeMaterial { id: 3 })]].concat(),
            Conflict,
            "material 3 is in use",
        ),
        (
            [
                rows(Meshes, 1, Rows::new()),
                vec![
                    Kind::SetBatch(SetBatch { id: 6, kind: Suns.into(), ..Default::default() }),
                    set_rows(6, Rows::new().count(65)),
                ],
            ]
            .concat(),
            Limit,
            "suns in a world",
        ),
        (
            eye(|it| (it.near, it.far) = (Some(10.0), Some(2.0))),
            Conflict,
            "the near plane, at 10.0, is not before the far one, at 2.0",
        ),
        (eye(|it| it.far = Some(0.05)), Conflict, "is not before the far one"),
        (eye(|it| it.near = Some(0.0)), OutOfRange, "set_eye.near"),
        (eye(|it| it.far = Some(f64::NAN)), NotFinite, "set_eye.far"),
        (eye(|it| it.lens = Some(Lens::Fov(60.0))), OutOfRange, "angles are in radians"),
        (eye(|it| it.lens = Some(Lens::Pinhole(Pinhole::default()))), OutOfRange, "pinhole.fx"),
        (
            eye(|it| it.aim = Some(Aim::Orientation(Quaternion::default()))),
            OutOfRange,
            "orientation: is zero",
        ),
        (eye(|it| it.up = Some(Vec3::default())), OutOfRange, "up: is zero"),
        (eye(|it| it.position = Some(Vec3::default())), Conflict, "which is where the eye is"),
        (
            vec![Kind::SetEye(SetEye { cameras: vec![1], ..Default::default() }.into())],
            OutOfRange,
            "camera 1 is past",
        ),
        (
            vec![Kind::SetView(SetView { samples: Some(3), ..Default::default() })],
            OutOfRange,
            "3 is not 1 or 4",
        ),
        ([dressed(), vec![Kind::SetParallax(moved.into())]].concat(), Conflict, "batch 5 is placed in 3D"),
        ([dressed(), vec![Kind::Steer(follow.into())]].concat(), Conflict, "batch 5 is placed in 3D"),
        (lighting(SetLighting { ambient: vec![1.0; 2], ..Default::default() }), WrongLength, "ambient"),
        (lighting(SetLighting { exposure: vec![-1.0], ..Default::default() }), OutOfRange, "exposure"),
        (lighting(SetLighting { cascades: Some(5), ..Default::default() }), OutOfRange, "cascades"),
    ];
    let mut victim = Victim::new().await;
    for (commands, code, words) in cases {
        let error = victim.reject(drawn(commands)).await;
        assert!(
            error.code() == code && error.to_string().contains(words),
            "{:?} {error} is not {code:?} {words}",
            error.code()
        );
    }
    let error = victim.reject(Frame { visible: vec![0, 3], ..drawn([]) }).await;
    assert_eq!(error.to_string(), "visible, row 1: there is no view with id 3");
}
