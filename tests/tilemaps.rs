//! Tilemaps, mostly against sprites that are placed by hand.

use image::RgbaImage;
use image::imageops::{flip_horizontal, flip_vertical, rotate90};
use multiplane_client::proto::Orientation;
use multiplane_client::*;

use crate::support::art::{self, *};
use crate::support::studio::{Studio, on_both};

/// Four frames that overlap their neighbours on a 12x8 grid, so that any change of order shows.
fn oversized() -> SheetOptions {
    art::sheet(&numbered(4 * 22, 20)).cell(22, 20).pivot(0.0, 1.0)
}

#[test]
fn every_layout_places_and_orders_its_tiles() {
    type Place = fn(i32, i32) -> ([i32; 2], (i32, i32));
    let options = |orientation| TilemapOptions::new().orientation(orientation).cell(12.0, 8.0);
    let (square, staggered) = (options(Orientation::Orthogonal), options(Orientation::Staggered));
    let hexagonal = options(Orientation::Hexagonal).hex_side(4.0);
    // The top left of each cell, and its place in the order.
    let layouts: [(TilemapOptions, Place); 9] = [
        (square, |x, y| ([12 * x, 8 * y], (y, x))),
        (square.order(Order::LeftUp), |x, y| ([12 * x, 8 * y], (-y, -x))),
        (square.order(Order::RightUp), |x, y| ([12 * x, 8 * y], (-y, x))),
        (square.skew(3.0, -2.0), |x, y| ([12 * x + 3 * y, 8 * y - 2 * x], (y, x))),
        (options(Orientation::Isometric), |x, y| ([6 * (x - y - 1), 4 * (x + y)], (x + y, x))),
        (staggered, |x, y| ([12 * x + 6 * (y & 1), 4 * y], (y, x))),
        (staggered.stagger(Stagger::EvenColumns), |x, y| {
            ([6 * x, 8 * y + 4 * (!x & 1)], (2 * y + (!x & 1), x))
        }),
        (hexagonal.stagger(Stagger::EvenRows), |x, y| ([12 * x + 6 * (!y & 1), 6 * y], (y, x))),
        (hexagonal.stagger(Stagger::OddColumns), |x, y| ([8 * x, 8 * y + 4 * (x & 1)], (2 * y + (x & 1), x))),
    ];
    on_both(|studio| {
        let sheet = studio.sheet(oversized());
        let mut rng = fastrand::Rng::with_seed(4);
        for (options, place) in layouts {
            let studio = studio.with_scene(SceneOptions::new());
            let cells: Vec<_> = (-40..40).flat_map(|y| (-40..40).map(move |x| (x, y))).collect();
            let tiles: Vec<_> = cells.iter().map(|_| rng.i32(-1..4)).collect();
            let z: Vec<_> =
                cells.iter().map(|_| if rng.u8(..20) == 0 { rng.i32(-30..60) as f32 } else { 0.0 }).collect();
            let map = studio.scene.tilemap(&sheet, options).wait().unwrap();
            map.set([-40, -40], [80, 80], Tiles::new().tile(&tiles).z(&z));

            let mut rows: Vec<_> = (0..cells.len()).filter(|&at| tiles[at] >= 0).collect();
            rows.sort_by_key(|&at| place(cells[at].0, cells[at].1).1);
            let corner = |at: usize| place(cells[at].0, cells[at].1).0;
            let xy: Vec<_> =
                rows.iter().map(|&at| [corner(at)[0] as f32, corner(at)[1] as f32 + 8.0 - z[at]]).collect();
            let frames: Vec<_> = rows.iter().map(|&at| tiles[at] as u32).collect();
            studio.batch(&sheet, BatchOptions::new().layer(1)).set(Rows::new().xy(&xy).frame(&frames));

            let views = [0, 1].map(|layer| studio.view(ViewOptions::new().size(120, 90).layers([layer])));
            for camera in [Camera::new().center(3.0, -5.0), Camera::new().zoom(0.75).rotation(0.4)] {
                views.iter().for_each(|view| view.camera(camera));
                studio.shot(&views[0]).assert_same(&studio.shot(&views[1]));
            }
        }
    });
}

#[test]
fn an_opaque_map_has_no_gaps_and_no_pixel_twice() {
    on_both(|studio| {
        for filter in [Filter::Nearest, Filter::Linear] {
            let studio = studio.with_scene(SceneOptions::new());
            let sheet = studio.sheet(solid(8, [100, 0, 0, 255]).filter(filter));
            let options = TilemapOptions::new().blend(Blend::Additive).scale(0.3);
            let flips: Vec<_> = (0..400 * 400).map(|at| (at % 7 + at / 400) as u8 % 8).collect();
            studio.scene.tilemap(&sheet, options).wait().unwrap().set(
                [-200, -200],
                [400, 400],
                Tiles::new().tile(0).flip(&flips),
            );
            let view = studio.view((70, 50));
            for (zoom, rotation) in [(1.0, 0.0), (1.37, 0.0), (0.21, 0.0), (7.5, 0.0), (2.3, 0.7)] {
                view.camera(Camera::new().center(0.5, 10.5).zoom(zoom).rotation(rotation));
                studio.shot(&view).assert_each(|_, _| [100, 0, 0, 255]);
            }
        }
    });
}

#[test]
fn a_tile_is_swapped_and_then_mirrored_and_keeps_its_bottom_left() {
    type Step = fn(&RgbaImage) -> RgbaImage;
    on_both(|studio| {
        let tile = numbered(6, 4);
        let sheet = studio.sheet(art::sheet(&tile).pivot(0.9, -2.0));
        let map = studio.scene.tilemap(&sheet, TilemapOptions::new().cell(8.0, 8.0)).wait().unwrap();
        let view = studio.view((8, 8));
        for flip in 0..16u8 {
            let steps: [(u8, Step); 3] =
                [(4, |tile| flip_horizontal(&rotate90(tile))), (1, flip_horizontal), (2, flip_vertical)];
            let expected = steps
                .iter()
                .filter(|(bit, _)| flip & bit != 0)
                .fold(tile.clone(), |tile, (_, step)| step(&tile));
            map.patch(&[[0, 0]], Tiles::new().tile(0).flip(flip));
            let at = |x, y: u32| expected.get_pixel_checked(x, (y + expected.height()).checked_sub(8)?);
            studio.shot(&view).assert_each(|x, y| at(x, y).map_or(BLACK, |pixel| pixel.0));
        }
    });
}

#[test]
fn a_hexagonal_tile_turns_in_sixths() {
    on_both(|studio| {
        let sheet = studio.sheet(art::sheet(&numbered(20, 16)));
        let options = TilemapOptions::new().orientation(Orientation::Hexagonal).origin(10.0, 12.0);
        let map = studio.scene.tilemap(&sheet, options).wait().unwrap();
        let sprite = studio.batch(&sheet, BatchOptions::new().layer(1));
        let views = [0, 1].map(|layer| studio.view(ViewOptions::new().size(40, 40).layers([layer])));
        for (flip, degrees) in [(4, 60f32), (8 | 1, 120.0), (12, 180.0)] {
            map.patch(&[[0, 0]], Tiles::new().tile(0).flip(flip));
            let mirror = if flip & 1 == 0 { Flip::None } else { Flip::Horizontal };
            sprite.set(Rows::new().xy(&[[20.0, 20.0]]).rotation(degrees.to_radians()).flip(mirror));
            studio.shot(&views[0]).assert_same(&studio.shot(&views[1]));
        }
    });
}

#[test]
fn cells_are_patched_tinted_and_emptied() {
    on_both(|studio| {
        let options = TilemapOptions::new().tile_id(7);
        let map = studio.scene.tilemap(&studio.sheet(palette(1)), options).wait().unwrap();
        let view = studio.view(ViewOptions::new().size(70, 2).ids(true));
        map.set([0, 0], [70, 2], Tiles::new().tile(3));
        map.set([30, 1], [3, 1], Tiles::new().tile(&[0, -1, 2]));
        map.patch(&[[5, 0], [69, 1], [5, 0]], Tiles::new().tint(&[RED, BLUE, GREEN]));
        let expected = |x, y| match (x, y) {
            (30, 1) => RED,
            (31, 1) => BLACK,
            (32 | 69, 1) => BLUE,
            (5, 0) => GREEN,
            _ => WHITE,
        };
        studio.shot(&view).assert_each(expected);
        let image = studio.images(&[&view]).remove(0);
        assert_eq!((image.id(30, 1), image.id(31, 1)), (Some(7), Some(0)));
        map.configure(TilemapOptions::new().tint([255, 255, 0, 255]));
        studio.shot(&view).assert_each(|x, y| [expected(x, y)[0], expected(x, y)[1], 0, 255]);
        map.clear();
        studio.shot(&view).assert_each(|_, _| BLACK);
    });
}

#[test]
fn where_y_is_up_so_are_the_rows() {
    on_both(|studio| {
        let studio = studio.with_scene(SceneOptions::new().y_up(true));
        let map = studio
            .scene
            .tilemap(&studio.sheet(art::sheet(&quadrants())), TilemapOptions::new())
            .wait()
            .unwrap();
        map.patch(&[[1, 2]], Tiles::new().tile(0));
        let shot = studio.shot(&studio.view((8, 8)));
        assert_eq!((shot.bounds(RED), shot.bounds(WHITE)), (Some([2, 2, 3, 3]), Some([3, 3, 4, 4])));
    });
}

#[test]
fn tiles_animate_by_their_worlds_clock() {
    on_both(|studio| {
        let studio = studio.with_scene(SceneOptions::new().worlds(2).tick_rate(10.0));
        let sheet = studio.sheet(palette(1).clip(Clip::new("", [1, 2]).milliseconds([100.0, 200.0]).tile(0)));
        let map = studio.scene.tilemap(&sheet, TilemapOptions::new()).wait().unwrap();
        map.set([0, 0], [2, 1], Tiles::new().tile(&[0, 1]));
        let view = studio.view((2, 1));
        for (tick, firsts) in
            [[GREEN, GREEN], [BLUE, BLUE], [BLUE, GREEN], [GREEN, BLUE]].into_iter().enumerate()
        {
            if tick == 2 {
                studio.scene.reset(&[1], false);
            }
            assert_eq!(
                studio.images(&[&view])[0].data,
                [firsts[0], GREEN, firsts[1], GREEN].concat(),
                "at {tick}"
            );
        }
    });
}

#[test]
fn each_world_can_have_its_own_map() {
    on_both(|studio| {
        let studio = studio.with_scene(SceneOptions::new().worlds(3));
        let options = TilemapOptions::new().per_world(true);
        let map = studio.scene.tilemap(&studio.sheet(palette(1)), options).wait().unwrap();
        let view = studio.view((2, 1));
        map.set([0, 0], [2, 1], Tiles::new().tile(3));
        map.set([1, 0], [1, 1], Tiles::new().tile(&[0, 1]).worlds([2, 0]));
        map.patch(&[[0, 0]], Tiles::new().tile(2).worlds([1]));
        assert_eq!(studio.images(&[&view])[0].data, [WHITE, GREEN, BLUE, WHITE, WHITE, RED].concat());
        map.clear_worlds(&[1]);
        assert_eq!(studio.images(&[&view])[0].data, [WHITE, GREEN, BLACK, BLACK, WHITE, RED].concat());
    });
}

#[test]
fn the_work_follows_the_view_and_not_the_map() {
    let studio = Studio::on_cpu();
    let (sheet, view) = (studio.sheet(palette(8)), studio.view((200, 100)));
    let tested = [64, 2048].map(|side| {
        let map = studio.scene.tilemap(&sheet, TilemapOptions::new()).wait().unwrap();
        map.set([0, 0], [side, side], Tiles::new().tile(1));
        map.patch(&[[1 << 30, 5], [5, -1 << 30]], Tiles::new().tile(0));
        let tested = studio.scene.render(&[&view]).wait().unwrap().stats.tested;
        view.camera(Camera::new().center(8.0 * f64::from(1 << 30), 40.0));
        assert_eq!(studio.shot(&view).bounds(RED), Some([100, 50, 108, 58]));
        view.camera(Camera::new().center(100.0, 50.0));
        map.free().wait().unwrap();
        tested
    });
    assert!(tested[0] == tested[1] && tested[0] <= 27 * 14, "{tested:?}");
}
