//! Seeded random scenes that reach every path: all paints, blends and orders, several sheets and
//! views, and awkward sizes and positions.

use fastrand::Rng;
use multiplane_client::{Flip, Rows};
use multiplane_proto::command::Kind;
use multiplane_proto::*;

use super::raw::raw_sheet;
use super::staged::set_rows;

pub const SHEETS: u32 = 3;
pub const FRAMES: u32 = 4;
pub const VIEWS: [u32; 2] = [0, 1];

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// Each frame has an opaque middle, a translucent ring and clear corners, or else is all opaque.
fn sheet(rng: &mut Rng, id: u32) -> Kind {
    let [width, height] = [(); 2].map(|()| pick(rng, &[1, 3, 8, 16, 16, 17, 40, 70]));
    let solid = rng.u8(..4) == 0;
    let texels = (0..width * FRAMES * height).flat_map(|at| {
        let from_middle = |at: u32, side: u32| (at as f32 + 0.5) / side as f32 * 2.0 - 1.0;
        let radius = libm::hypotf(from_middle(at % width, width), from_middle(at / (width * FRAMES), height));
        let alpha = if solid || radius < 0.7 {
            255
        } else if radius < 1.0 {
            rng.u8(..)
        } else {
            0
        };
        [rng.u8(..), rng.u8(..), rng.u8(..), alpha]
    });
    let image = raw_sheet(width * FRAMES, height, texels.collect());
    Kind::SetSheet(Box::new(SetSheet {
        id,
        grid: Some(Grid { cell_width: width, cell_height: height, ..Grid::default() }),
        filter: rng.i32(1..=2),
        pivot: pick(rng, &[None, None, Some([0.0, 0.0]), Some([0.5, 1.0]), Some([-0.3, 1.7])])
            .map(Into::into),
        ..image
    }))
}

fn view(rng: &mut Rng, id: u32) -> [Kind; 2] {
    let view = SetView {
        id,
        width: Some(rng.u32(1..300)),
        height: Some(rng.u32(1..200)),
        background: Some(rng.u32(..) & !255 | pick(rng, &[255, 255, 0, 90])),
        format: pick(rng, &[1, 1, 2, 3]),
        ..SetView::default()
    };
    let camera = Camera {
        center: rng.bool().then(|| [rng.f64() * 200.0, rng.f64() * 150.0].into()),
        zoom: Some(pick(rng, &[1.0, 1.0, 1.0, 2.0, 0.37, 1.3])),
        rotation: Some(pick(rng, &[0.0, 0.0, 0.0, 0.6])),
        snap: Some(rng.u8(..4) == 0),
        zoom_y: None,
    };
    [Kind::SetView(view), Kind::SetCamera(SetCamera { view: id, camera: Some(camera) })]
}

fn batch(rng: &mut Rng, id: u32, most_rows: usize) -> [Kind; 2] {
    let batch = SetBatch {
        id,
        sheet: Some(rng.u32(..SHEETS)),
        layer: Some(rng.i32(-1..=1)),
        blend: pick(rng, &[1, 1, 1, 1, 2, 3, 4]),
        origin: pick(rng, &[None, None, Some([10.25, -7.5])]).map(Into::into),
        ..SetBatch::default()
    };
    let count = rng.usize(..most_rows);
    let mut column =
        |value: &mut dyn FnMut(&mut Rng) -> [f32; 2]| (0..count).map(|_| value(rng)).collect::<Vec<_>>();
    let xy = column(&mut |rng| {
        let grid = pick(rng, &[1.0, 2.0, 512.0, 1e4]);
        [(); 2].map(|()| (between(rng, -60.0, 340.0) * grid).round() / grid)
    });
    let scale = column(&mut |rng| match rng.u8(..80) {
        0 => [pick(rng, &[0.0, 1e-6, 0.01, 2e3, 1e9, 3e38]), pick(rng, &[0.02, 1.0, 5e3])],
        1..30 => [1.0; 2],
        30..50 => [between(rng, 0.3, 3.0); 2],
        _ => [between(rng, -2.0, 2.0), between(rng, -2.0, 2.0)],
    });
    let (rotation, key): (Vec<_>, Vec<_>) =
        column(&mut |rng| [if rng.bool() { 0.0 } else { between(rng, -7.0, 7.0) }, rng.i8(..) as f32 / 3.0])
            .into_iter()
            .map(Into::into)
            .unzip();
    let frame: Vec<_> = (0..count).map(|_| rng.u32(..FRAMES)).collect();
    let mut rows = Rows::new().xy(&xy).frame(&frame).key(&key);
    if rng.u8(..3) > 0 {
        let flip: Vec<_> = (0..count)
            .map(|_| pick(rng, &[Flip::None, Flip::Horizontal, Flip::Vertical, Flip::Both]))
            .collect();
        let tints =
            |rng: &mut Rng| [[255; 4], [rng.u8(..), rng.u8(..), rng.u8(..), 255], rng.u32(..).to_le_bytes()];
        let tint: Vec<_> = (0..count).map(|_| tints(rng)[rng.usize(..3)]).collect();
        let visible: Vec<_> = (0..count).map(|_| rng.u8(..10) > 0).collect();
        rows = rows.scale_xy(&scale).rotation(&rotation).flip(&flip).tint(&tint).visible(&visible);
    }
    [Kind::SetBatch(batch), set_rows(id, rows)]
}

/// Turns on, in a random scene, what changes the output's layout: id images and planes.
pub fn with_ids(seed: u64, mut commands: Vec<Kind>) -> Vec<Kind> {
    let mut more = Vec::new();
    for command in &commands {
        if let Kind::SetRows(SetRows { batch, count: Some(count), .. }) = *command {
            more.push(set_rows(
                batch,
                Rows::new().id(&(0..count).map(|row| batch << 24 | row).collect::<Vec<_>>()),
            ));
        }
    }
    let view = |id| SetView {
        id,
        ids: Some(seed.is_multiple_of(2) || id == 1),
        channels_first: Some(seed.is_multiple_of(3)),
        ..SetView::default()
    };
    commands.extend(more.into_iter().chain(VIEWS.map(|id| Kind::SetView(view(id)))));
    commands
}

pub fn scene(seed: u64, most_rows: usize) -> Vec<Kind> {
    let rng = &mut Rng::with_seed(seed);
    let mut commands = vec![Kind::SetScene(SetScene { y_up: Some(rng.u8(..5) == 0), ..SetScene::default() })];
    commands.extend((0..SHEETS).map(|id| sheet(rng, id)));
    commands.extend(VIEWS.into_iter().flat_map(|id| view(rng, id)));
    commands.extend(
        (-1..=1).map(|layer| Kind::SetLayer(SetLayer { layer, sort: rng.i32(1..=3), ..SetLayer::default() })),
    );
    commands.extend((0..5).flat_map(|id| batch(rng, id, most_rows)));
    commands
}
