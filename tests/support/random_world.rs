//! Adds to a random scene all that worlds are made of: tilemaps, parallax, heights, and odd cameras.

use fastrand::Rng;
use multiplane_client::{Rows, Values};
use multiplane_proto::command::Kind;
use multiplane_proto::set_parallax::Source;
use multiplane_proto::*;

use super::random::{FRAMES, SHEETS, VIEWS, between, pick};
use super::staged::set_rows;

fn pair(rng: &mut Rng, choices: &[f64]) -> Option<Vec2> {
    Some([pick(rng, choices), pick(rng, choices)].into())
}

fn tilemap(rng: &mut Rng, id: u32) -> [Kind; 2] {
    let layout = Layout {
        orientation: rng.i32(0..=4),
        cell: pair(rng, &[8.0, 16.0, 21.0, 40.0]).filter(|_| rng.u8(..4) > 0),
        stagger_columns: rng.bool(),
        stagger_even: rng.bool(),
        hex_side: pick(rng, &[None, Some(3.0)]),
        skew: pair(rng, &[0.0, 0.0, 0.25, -0.5]),
        leftwards: rng.bool(),
        upwards: rng.bool(),
    };
    let map = SetTilemap {
        id,
        sheet: Some(rng.u32(..SHEETS)),
        layer: Some(rng.i32(-1..=1)),
        layout: Some(layout),
        origin: pair(rng, &[0.0, 10.25, -33.0]),
        scale: pick(rng, &[None, None, Some(0.5), Some(1.7)]),
        blend: pick(rng, &[1, 1, 1, 2, 3]),
        tint: pick(rng, &[None, None, Some(0xffc0_80c0)]),
        tile_id: Some(1000 + id),
        ..SetTilemap::default()
    };
    let (width, height) = (rng.u32(1..60), rng.u32(1..50));
    let cells = || 0..width * height;
    let tile: Vec<_> = cells().map(|_| rng.i32(-3..FRAMES as i32).max(-1)).collect();
    let flip: Vec<_> = cells().map(|_| rng.u8(..16)).collect();
    let z: Vec<_> = cells().map(|_| if rng.u8(..9) == 0 { between(rng, -40.0, 90.0) } else { 0.0 }).collect();
    let tint: Vec<_> = cells().map(|_| rng.u32(..)).collect();
    let columns = TileColumns {
        tile: Some(Values::Each(&tile).into()),
        flip: rng.bool().then(|| Values::Each(&flip).into()),
        z: rng.bool().then(|| Values::Each(&z).into()),
        tint: (rng.u8(..4) == 0).then(|| Values::Each(&tint).into()),
    };
    let (x, y) = (rng.i32(-30..5), rng.i32(-30..5));
    let tiles = SetTiles { tilemap: id, x, y, width, height, columns: Some(columns), ..SetTiles::default() };
    [Kind::SetTilemap(map.into()), Kind::SetTiles(tiles.into())]
}

fn parallax(rng: &mut Rng, id: u32) -> Kind {
    let image =
        Source::Image(ParallaxImage { sheet: rng.u32(..SHEETS), frame: rng.u32(..FRAMES), rect: None });
    let source = pick(rng, &[image, image, image, Source::Tilemap(0), Source::Batch(0)]);
    let mut set = SetParallax {
        id,
        source: Some(source),
        layer: Some(rng.i32(-2..=1)),
        factor: pair(rng, &[0.0, 0.3, 1.0, -0.5]),
        offset: pair(rng, &[0.0, 20.0, 31.7]),
        blend: pick(rng, &[0, 0, 4]),
        tint: pick(rng, &[None, Some(0xffff_ff60)]),
        ..SetParallax::default()
    };
    if source == image {
        (set.repeat_x, set.repeat_y) = (rng.bool(), rng.bool());
        set.size = pair(rng, &[0.4, 5.0, 64.0, 333.3, 1e9]).filter(|_| rng.bool());
    }
    Kind::SetParallax(set.into())
}

pub fn with_world(seed: u64, mut commands: Vec<Kind>) -> Vec<Kind> {
    let rng = &mut Rng::with_seed(!seed);
    if let Kind::SetScene(scene @ SetScene { y_up: Some(false), .. }) = &mut commands[0] {
        let [tile_width, tile_height, z_height] = [2.0, 1.25, 1.0].map(Some);
        scene.isometric = rng.bool().then_some(Isometric { tile_width, tile_height, z_height });
    }
    let counts = commands.iter().filter_map(|command| match *command {
        Kind::SetRows(SetRows { batch, count: Some(count), .. }) => Some((batch, count)),
        _ => None,
    });
    let heights = counts.map(|(batch, count)| {
        set_rows(batch, Rows::new().z(&(0..count).map(|_| rng.u8(..9).into()).collect::<Vec<f32>>()))
    });
    commands.extend(heights.collect::<Vec<_>>());
    commands.extend((0..2).flat_map(|id| tilemap(rng, id)));
    for id in 0..3 {
        commands.push(parallax(rng, id));
        if matches!(commands.last(), Some(Kind::SetParallax(set)) if matches!(set.source, Some(Source::Image(_))))
        {
            commands.push(Kind::ChangeParallax(ChangeParallax {
                id,
                uv: pair(rng, &[0.0, 0.25, 0.713]),
                ..Default::default()
            }));
        }
    }
    let screen = Some(rng.u8(..4) == 0);
    commands.push(Kind::SetLayer(SetLayer {
        layer: 1,
        sort: rng.i32(1..=4),
        screen,
        anchor: pair(rng, &[0.0, 0.5]),
        ..SetLayer::default()
    }));
    for id in VIEWS.into_iter().filter(|id| (seed / 2 + u64::from(*id)).is_multiple_of(3)) {
        let camera = Camera {
            zoom: Some(pick(rng, &[1.0, 0.2, 3.0])),
            zoom_y: Some(pick(rng, &[0.5, 1.0, 6.0])),
            ..Camera::default()
        };
        commands.push(Kind::SetCamera(SetCamera { view: id, camera: Some(camera) }));
        commands.push(Kind::SetView(SetView {
            id,
            supersample: pair(rng, &[1.0, 1.3, 2.0]),
            ..SetView::default()
        }));
    }
    commands
}
