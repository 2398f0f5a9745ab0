//! Adds to a random scene a tree, crops, nested layers, effects, masks and a camera layer.

use fastrand::Rng;
use multiplane_client::{NO_LAYER, Rows};
use multiplane_proto::command::Kind;
use multiplane_proto::set_effect::Of;
use multiplane_proto::set_layer::Nesting;
use multiplane_proto::*;

use super::random::{FRAMES, SHEETS, between, pick};
use super::staged::set_rows;

pub const NODES: u32 = 12;
const BATCH: u32 = 50;

fn each<T>(rng: &mut Rng, count: u32, mut value: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..count).map(|_| value(rng)).collect()
}

fn effect(rng: &mut Rng, of: Of) -> Kind {
    let rect = vec![rng.f64() * 60.0, rng.f64() * 40.0, rng.f64() * 250.0, rng.f64() * 200.0];
    let mask = Mask { parent: pick(rng, &[0, 0, 1, 2]), invert: rng.u8(..3) == 0, rect, ..Mask::default() };
    let mask = match rng.u8(..6) {
        0 => Some(mask),
        1 => Some(Mask { sheet: Some(rng.u32(..SHEETS)), frame: rng.u32(..FRAMES), ..mask }),
        2 if of == Of::Layer(0) => Some(Mask { layer: Some(2), invert: mask.invert, ..Mask::default() }),
        _ => None,
    };
    let matrix = each(rng, 20, |rng| between(rng, -0.3, 0.8));
    Kind::SetEffect(Box::new(SetEffect {
        of: Some(of),
        opacity: vec![pick(rng, &[1.0, 1.0, 0.6])],
        blend: pick(rng, &[1, 1, 1, 2, 3, 4]),
        blur: vec![pick(rng, &[0.0, 0.0, 0.0, 0.8, 7.0])],
        matrix: if rng.u8(..3) == 0 { matrix } else { Vec::new() },
        ambient: if of == Of::Layer(2) && rng.bool() { vec![rng.u32(..)] } else { Vec::new() },
        mask,
        ..SetEffect::default()
    }))
}

/// One change to the nodes.
pub fn move_nodes(rng: &mut Rng) -> Kind {
    let rows = match rng.u8(..6) {
        0 => Rows::new().xy(&each(rng, NODES, |rng| [(); 2].map(|()| between(rng, -30.0, 40.0).round()))),
        1 => Rows::new().rotation(&each(rng, NODES, |rng| pick(rng, &[0.0, 0.0, 0.0, 0.4, -2.0]))),
        2 => Rows::new().scale_xy(&each(rng, NODES, |rng| {
            [(); 2].map(|()| pick(rng, &[1.0, 1.0, 1.0, 1.0, 0.6, -1.0, 1.5]))
        })),
        3 => Rows::new()
            .crop(&each(rng, NODES, |rng| [pick(rng, &[-1.0, -1.0, 150.0]), between(rng, 50.0, 200.0)])),
        4 => Rows::new().layer(&each(rng, NODES, |rng| pick(rng, &[NO_LAYER, NO_LAYER, -1, 0, 1, 2]))),
        _ => Rows::new()
            .effect(&each(rng, NODES, |rng| pick(rng, &[0, 0, 0, 0, 0, 1, 2])))
            .opacity(&each(rng, NODES, |rng| pick(rng, &[1.0, 1.0, 0.5])))
            .parent(&(0..NODES).map(|row| rng.u32(..=row) * u32::from(rng.bool())).collect::<Vec<_>>()),
    };
    set_rows(BATCH, rows)
}

pub fn with_tree(seed: u64, mut commands: Vec<Kind>) -> Vec<Kind> {
    let rng = &mut Rng::with_seed(!seed);
    let mut more = vec![
        Kind::SetBatch(SetBatch { id: BATCH, kind: BatchKind::Nodes.into(), ..SetBatch::default() }),
        set_rows(BATCH, Rows::new().count(NODES).id(&(1..=NODES).collect::<Vec<_>>())),
    ];
    more.extend([1, 2].map(|id| effect(rng, Of::Id(id))));
    more.extend((0..rng.u8(..9)).map(|_| move_nodes(rng)));
    for command in &commands {
        match *command {
            Kind::SetRows(SetRows { batch, count: Some(count), .. }) if rng.u8(..4) > 0 => {
                more.push(set_rows(batch, Rows::new().parent(&each(rng, count, |rng| rng.u32(..=NODES)))));
                more.extend(
                    rng.bool().then(|| {
                        Kind::SetBatch(SetBatch { id: batch, group: Some(0), ..SetBatch::default() })
                    }),
                );
            }
            Kind::SetTilemap(ref map) if rng.bool() => {
                more.push(Kind::SetTilemap(
                    SetTilemap { id: map.id, parent: Some(rng.u32(..=NODES)), ..Default::default() }.into(),
                ));
            }
            _ => {}
        }
    }
    for layer in -1..=2 {
        more.extend((rng.u8(..3) == 0).then(|| effect(rng, Of::Layer(layer))));
    }
    let nesting = Some(Nesting::Inside(1)).filter(|_| rng.bool());
    more.push(Kind::SetLayer(SetLayer { layer: -1, nesting, sort: rng.i32(0..=6), ..SetLayer::default() }));
    let camera = SetLayerCamera {
        layer: 3,
        shows: vec![0, 1],
        viewport: Some([rng.f64() * 100.0, 5.0, 90.0, 70.0].into()),
        center: vec![100.0, 80.0],
        zoom: vec![pick(rng, &[1.0, 0.3])],
        parent: Some(rng.u32(..3)),
        flip: Some(rng.u32(..4)),
        background: Some(rng.u32(..) * u32::from(rng.bool())),
        ..SetLayerCamera::default()
    };
    more.extend(rng.bool().then(|| Kind::SetLayerCamera(camera.into())));
    commands.extend(more);
    commands
}
