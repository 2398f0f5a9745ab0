//! Parallax layers.

use multiplane_client::proto::Preset;
use multiplane_client::*;

use crate::support::art::{self, *};
use crate::support::studio::{Studio, on_both};

const MAGENTA: Rgba = [255, 0, 255, 255];

fn layer<'a>(studio: &Studio, source: impl Into<Source<'a>>, options: ParallaxOptions) -> Parallax {
    studio.scene.parallax(source, options).wait().unwrap()
}

#[test]
fn a_layer_is_drawn_at_its_world_offset() {
    on_both(|studio| {
        let (sheet, view) = (studio.sheet(solid(1, RED)), studio.view((64, 64)));
        let options = ParallaxOptions::new().center(4.0, -8.0).offset(1.0, 2.0).size(6.0, 3.0);
        let sky = layer(studio, &sheet, options);
        for (factor, camera, offset) in [
            ([0.25, 0.25], [4.0, -8.0], [1.0, 2.0]),
            ([0.25, 0.25], [12.0, 8.0], [3.0, 6.0]),
            ([0.0, 0.0], [12.0, 8.0], [1.0, 2.0]),
            ([1.0, 1.0], [1e7, -1e7], [1e7 - 3.0, -1e7 + 10.0]),
            ([-0.5, 2.0], [12.0, -4.0], [-3.0, 10.0]),
        ] {
            sky.replace(&sheet, options.factor(factor[0], factor[1])).wait().unwrap();
            view.camera(Camera::new().center(camera[0], camera[1]));
            let [x, y] = [0, 1].map(|axis| (offset[axis] - camera[axis] + 32.0) as u32);
            assert_eq!(studio.shot(&view).bounds(RED), Some([x, y, x + 6, y + 3]), "{factor:?}");
            assert_eq!(sky.offset(&view).wait().unwrap(), offset);
        }
    });
}

#[test]
fn images_stay_upright_where_y_is_up_and_in_isometric_scenes() {
    on_both(|studio| {
        let sheet = studio.sheet(art::sheet(&quadrants()));
        for (options, [x, y]) in [
            (SceneOptions::new().y_up(true), [8.0, 4.0]),
            (SceneOptions::new().isometric(4.0, 2.0), [6.0, 2.0]),
        ] {
            let studio = studio.with_scene(options);
            layer(&studio, &sheet, ParallaxOptions::new().factor(0.5, 0.5).offset(1.0, 2.0));
            let view = studio.view((32, 32));
            view.camera(Camera::new().center(x, y));
            let shot = studio.shot(&view);
            assert_eq!([shot.at(13, 14), shot.at(14, 15)], [RED, WHITE]);
        }
    });
}

#[test]
fn presets_are_behind_and_before_the_world_whatever_their_sheets() {
    on_both(|studio| {
        let view = studio.view((4, 1));
        let fixed = |preset, width| ParallaxOptions::new().preset(preset).factor(0.0, 0.0).size(width, 1.0);
        let front = layer(studio, &studio.sheet(solid(1, RED)), fixed(Preset::Foreground, 1.0));
        studio.sprites(solid(2, GREEN)).set(Rows::new().xy(&[[1.0, 0.0]]));
        layer(studio, &studio.sheet(solid(1, BLUE)), fixed(Preset::Midground, 3.0));
        layer(studio, &studio.sheet(solid(1, WHITE)), fixed(Preset::Background, 4.0));
        studio.shot(&view).assert_each(|x, _| [RED, GREEN, BLUE, WHITE][x as usize]);
        front.enable(false);
        assert_eq!(studio.shot(&view).at(0, 0), GREEN);
        let lit = ParallaxOptions::new().layer(7).blend(Blend::Additive).tint([255, 0, 255, 51]);
        layer(studio, &studio.sheet(solid(1, WHITE)), lit);
        assert_eq!(studio.shot(&view).at(0, 0), [51, 255, 51, 255]);
    });
}

#[test]
fn the_scroll_wraps_exactly() {
    on_both(|studio| {
        let image = numbered(20, 12);
        let view = studio.view((24, 14));
        let sky = layer(studio, &studio.sheet(art::sheet(&image)), ParallaxOptions::new());
        for (given, wrapped) in [
            ([1.0, -0.25], [0.0, 0.75]),
            ([1e6, 2.5], [0.0, 0.5]),
            ([-1e-300, 0.25], [0.0, 0.25]),
            ([-1e-9, 0.0], [1.0 - 1e-9, 0.0]),
        ] {
            sky.set_uv(given[0], given[1]);
            let [dx, dy] = [(wrapped[0] * 20.0f64).round() as u32, (wrapped[1] * 12.0) as u32];
            let inside = |x, y| image[((x + dx) % 20, (y + dy) % 12)].0;
            studio.shot(&view).assert_each(|x, y| if x < 20 && y < 12 { inside(x, y) } else { BLACK });
            assert_eq!(sky.uv().wait().unwrap(), wrapped);
        }
    });
}

#[test]
fn scrolling_counts_ticks_and_starts_again_when_replaced() {
    on_both(|studio| {
        let (sheet, view) = (studio.sheet(art::sheet(&numbered(8, 8))), studio.view((8, 8)));
        let options = ParallaxOptions::new().scroll(0.125, -0.25);
        let sky = layer(studio, &sheet, options);
        let corner = || studio.shot(&view).at(0, 0)[..2].to_vec();
        assert_eq!([corner(), corner(), corner()], [[0, 0], [1, 6], [2, 4]]);
        assert!(sky.replace(&sheet, options.factor(f64::NAN, 0.0)).wait().is_err());
        assert_eq!(sky.uv().wait().unwrap(), [0.25, 0.5]);
        studio.scene.render_at(Tick::At(8_000_000_002), &[]).wait().unwrap();
        assert_eq!(corner(), [3, 2]);
        sky.replace(&sheet, options).wait().unwrap();
        assert_eq!(sky.uv().wait().unwrap(), [0.0, 0.0]);
        assert_eq!([corner(), corner()], [[0, 0], [1, 6]]);
    });
}

#[test]
fn a_repeating_layer_is_one_quad_that_covers_everything() {
    on_both(|studio| {
        let image = numbered(7, 5);
        let (sheet, view) = (studio.sheet(art::sheet(&image)), studio.view((140, 30)));
        let sky = layer(studio, &sheet, ParallaxOptions::new().repeat(true, true));
        view.camera(Camera::new().center(70.0 - 7e6, 15.0 - 5e6));
        studio.shot(&view).assert_each(|x, y| image[(x % 7, y % 5)].0);
        for (zoom, rotation) in [(1e-9, 0.0), (0.013, 1.0), (1e9, 2.0)] {
            view.camera(Camera::new().zoom(zoom).rotation(rotation));
            assert_eq!(studio.shot(&view).count(BLACK), 0);
            assert_eq!(studio.scene.render(&[&view]).wait().unwrap().stats.visible, 1);
        }
        sky.replace(&sheet, ParallaxOptions::new().repeat(true, false).offset(0.0, 3.0)).wait().unwrap();
        view.camera(Camera::new().center(0.0, 15.0).zoom(1.0).rotation(0.0));
        studio
            .shot(&view)
            .assert_each(|x, y| if (3..8).contains(&y) { image[(x % 7, y - 3)].0 } else { BLACK });
    });
}

#[test]
fn a_linear_layer_has_no_seam_where_it_wraps() {
    on_both(|studio| {
        let sheet = studio.sheet(art::sheet(&quadrants()).filter(Filter::Linear));
        layer(studio, &sheet, ParallaxOptions::new().repeat(true, true).size(16.0, 16.0));
        let shot = studio.shot(&studio.view((32, 32)));
        for at in 0..8 {
            // The blend across the edge of the image is the mirror of that across its middle.
            let (edge, middle) = (shot.at(12 + at, 12 + at), shot.at(11 - at, 11 - at));
            assert!(edge.iter().zip(middle).all(|(a, b)| a.abs_diff(b) <= 1), "{edge:?} and {middle:?}");
        }
    });
}

#[test]
fn a_part_of_a_frame_never_shows_the_rest() {
    on_both(|studio| {
        let image =
            paint(64, 64, |x, y| if (13..42).contains(&x) && (7..26).contains(&y) { GREEN } else { MAGENTA });
        let view = studio.view((50, 50));
        for filter in [Filter::Nearest, Filter::Linear] {
            let sheet = studio.sheet(art::sheet(&image).filter(filter));
            let part = Source::Image { sheet: &sheet, frame: 0, rect: Some([13, 7, 29, 19]) };
            layer(studio, part, ParallaxOptions::new().repeat(true, true).scroll(0.37, 0.11));
            for zoom in [9.1, 1.0, 0.4, 0.1, 0.001] {
                view.camera(Camera::new().zoom(zoom).rotation(zoom));
                studio.shot(&view).assert_each(|_, _| GREEN);
            }
        }
    });
}

#[test]
fn a_tilemap_or_a_batch_is_drawn_only_through_its_layer() {
    on_both(|studio| {
        let (sheet, view) = (studio.sheet(palette(2)), studio.view((16, 8)));
        let map = studio.scene.tilemap(&sheet, TilemapOptions::new()).wait().unwrap();
        map.set([0, 0], [2, 1], Tiles::new().tile(&[0, 1]));
        let sprite = studio.batch(&sheet, BatchOptions::new());
        sprite.set(Rows::new().xy(&[[1.0, 7.0]]).frame(2));
        let half = ParallaxOptions::new().factor(0.5, 0.0);
        let (hills, _) = (layer(studio, &map, half), layer(studio, &sprite, half.offset(1.0, 0.0)));
        let shot = studio.shot(&view);
        assert_eq!((shot.bounds(RED), shot.bounds(BLUE)), (Some([4, 0, 6, 2]), Some([5, 6, 7, 8])));

        hills.replace(&map, half.repeat(true, false).size(5.0, 5.0).scroll(0.2, 0.0)).wait().unwrap();
        view.camera(Camera::new().center(8.0 - 1e7, 4.0));
        for tick in 0..2 {
            let shot = studio.shot(&view);
            (0..16).for_each(|x| {
                assert_eq!(shot.at(x, 1), [RED, RED, GREEN, GREEN, BLACK][(x + 1 + tick) as usize % 5])
            });
        }
        assert!(map.free().wait().is_err());
        hills.free().wait().unwrap();
        view.camera(Camera::new().center(8.0, 4.0));
        assert_eq!(studio.shot(&view).bounds(RED), Some([0, 0, 2, 2]));
    });
}

#[test]
fn a_small_map_that_repeats_costs_only_its_own_cells() {
    let studio = Studio::on_cpu();
    let map = studio.scene.tilemap(&studio.sheet(palette(4)), TilemapOptions::new()).wait().unwrap();
    map.set([0, 0], [2, 2], Tiles::new().tile(&[0, 1, 2, 3]));
    layer(&studio, &map, ParallaxOptions::new().repeat(true, true).size(8.0, 8.0));
    let view = studio.view((80, 80));
    assert_eq!(studio.shot(&view).count(WHITE), 1600);
    assert!(studio.scene.render(&[&view]).wait().unwrap().stats.tested <= 24 * 24);
}
