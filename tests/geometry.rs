//! Where sprites land, and in what order.

use std::f32::consts::FRAC_PI_2;

use image::imageops::{flip_horizontal, flip_vertical, rotate90, rotate180, rotate270};
use multiplane_client::*;

use crate::support::art::{self, BLACK, BLUE, GREEN, RED, WHITE};
use crate::support::studio::on_both;

#[test]
fn flips_and_quarter_turns_move_texels_exactly() {
    on_both(|studio| {
        let (view, image) = (studio.view((40, 40)), art::numbered(40, 40));
        for filter in [Filter::Nearest, Filter::Linear] {
            let sprites = studio.sprites(art::sheet(&image).filter(filter));
            let cases = [
                (Flip::None, 0.0, [1.0, 1.0], image.clone()),
                (Flip::Horizontal, 0.0, [1.0, 1.0], flip_horizontal(&image)),
                (Flip::Vertical, 0.0, [1.0, 1.0], flip_vertical(&image)),
                (Flip::Both, 0.0, [1.0, 1.0], rotate180(&image)),
                (Flip::None, 0.0, [-1.0, 1.0], flip_horizontal(&image)),
                (Flip::Horizontal, 0.0, [-1.0, 1.0], image.clone()),
                (Flip::None, FRAC_PI_2, [1.0, 1.0], rotate90(&image)),
                (Flip::None, -FRAC_PI_2, [1.0, 1.0], rotate270(&image)),
                (Flip::Horizontal, FRAC_PI_2, [1.0, 1.0], rotate90(&flip_horizontal(&image))),
            ];
            for (flip, rotation, scale, expected) in cases {
                sprites.set(Rows::new().xy(&[[20.0, 20.0]]).flip(flip).rotation(rotation).scale_xy(scale));
                assert!(studio.shot(&view).0 == expected, "{filter:?}, {flip:?}, {rotation}, {scale:?}");
            }
        }
    });
}

#[test]
fn whole_scales_give_every_texel_the_same_width() {
    on_both(|studio| {
        let (view, image) = (studio.view((300, 8)), art::numbered(40, 1));
        let sprites = studio.sprites(art::sheet(&image).pivot(0.0, 0.0));
        for (scale, left) in [(2, 0.0), (3, 0.0), (3, 0.5), (5, 0.5), (7, 0.5), (7, 0.25)] {
            let texel = |x: u32, y: u32| (x / scale < 40 && y < scale).then_some(x / scale);
            sprites.set(Rows::new().xy(&[[left, 0.0]]).scale(scale as f32).flip(Flip::None));
            studio.shot(&view).assert_each(|x, y| texel(x, y).map_or(BLACK, |u| image[(u, 0)].0));
            sprites.set(Rows::new().xy(&[[left + 40.0 * scale as f32, 0.0]]).flip(Flip::Horizontal));
            studio.shot(&view).assert_each(|x, y| texel(x, y).map_or(BLACK, |u| image[(39 - u, 0)].0));
        }
    });
}

#[test]
fn the_camera_centres_zooms_and_turns() {
    on_both(|studio| {
        let view = studio.view((100, 60));
        studio.sprites(art::solid(4, RED)).set(Rows::new().xy(&[[1010.0, 500.0]]));
        view.camera(Camera::new().center(1000.0, 500.0));
        assert_eq!(studio.shot(&view).bounds(RED), Some([58, 28, 62, 32]));
        view.camera(Camera::new().zoom(2.0));
        assert_eq!(studio.shot(&view).bounds(RED), Some([66, 26, 74, 34]));
        // A camera turned clockwise sees what was on its right above it.
        view.camera(Camera::new().rotation(std::f64::consts::FRAC_PI_2));
        assert_eq!(studio.shot(&view).bounds(RED), Some([46, 6, 54, 14]));

        view.camera(Camera::new().center(1000.2, 500.3).rotation(0.0).snap(true));
        let camera = studio.images(&[&view])[0].camera;
        assert_eq!((camera.center, camera.zoom), (Some([1000.0, 500.5].into()), Some(2.0)));
    });
}

#[test]
fn with_y_up_sprites_stay_upright_and_lower_ones_on_top() {
    on_both(|studio| {
        let upward = studio.with_scene(SceneOptions::new().y_up(true));
        let [down, up] =
            [(studio, [[4.0, 7.0], [3.0, 6.0]]), (&upward, [[4.0, 3.0], [3.0, 4.0]])].map(|(studio, xy)| {
                let sheet = studio.sheet(art::sheet(&art::quadrants()).pivot(0.5, 1.0));
                studio
                    .batch(&sheet, BatchOptions::new().sort(Sort::Y))
                    .set(Rows::new().xy(&xy).scale(2.0).rotation(&[0.0, 0.3]));
                studio.shot(&studio.view((10, 10)))
            });
        assert_eq!(down.at(2, 3), RED);
        down.assert_same(&up);
    });
}

#[test]
fn huge_scales_are_drawn_rightly() {
    on_both(|studio| {
        let view = studio.view((200, 160));
        let large = art::paint(3000, 2, |x, y| art::quadrants()[(x / 1500, y)].0);
        for image in [art::quadrants(), large] {
            let sprites = studio.sprites(art::sheet(&image));
            for scale in [1e3, 1e4, 1e6, 1e12, 1e30, f32::MAX] {
                sprites.set(Rows::new().xy(&[[70.0, 50.0]]).scale(scale).rotation(0.0));
                studio
                    .shot(&view)
                    .assert_each(|x, y| art::quadrants()[(u32::from(x >= 70), u32::from(y >= 50))].0);
                sprites.set(Rows::new().rotation(0.5));
                let shot = studio.shot(&view);
                for (x, y, pixel) in shot.0.enumerate_pixels() {
                    let (dx, dy, (sin, cos)) = (x as f32 - 69.5, y as f32 - 49.5, 0.5f32.sin_cos());
                    let (u, v) = (dx * cos + dy * sin, dy * cos - dx * sin);
                    let expected = art::quadrants()[(u32::from(u > 0.0), u32::from(v > 0.0))];
                    assert!(*pixel == expected || u.abs().min(v.abs()) < 0.1, "scale {scale} at ({x}, {y})");
                }
            }
            sprites.free().wait().unwrap();
        }
    });
}

#[test]
fn huge_positions_are_culled_or_drawn_rightly() {
    on_both(|studio| {
        let (view, sprites) = (studio.view((64, 64)), studio.sprites(art::sheet(&art::quadrants())));
        let far =
            [[1e9, 5.0], [-3e38, 3e38], [5.0, 16_777_216.0], [65_536.0 + 20.0, 20.0], [4_294_967_296.0, 5.0]];
        for rotation in [0.0, 1.0, 3e38] {
            sprites.set(Rows::new().xy(&far).scale(8.0).rotation(rotation));
            assert_eq!(studio.shot(&view).count(BLACK), 64 * 64);
        }
        // So large that it reaches the view from there, with its top left quarter.
        sprites.set(Rows::new().xy(&[[1e30, 1e30]]).scale(2e30).rotation(0.0));
        assert_eq!(studio.shot(&view).count(RED), 64 * 64);
        // A thin line through the whole view.
        sprites.set(Rows::new().xy(&[[-1e6, 10.0]]).scale_xy([1e20, 1.0]));
        assert_eq!(studio.shot(&view).bounds(GREEN), Some([0, 9, 64, 10]));
        for snap in [false, true] {
            view.camera(Camera::new().center(f64::MAX, -f64::MAX).zoom(1e12).snap(snap));
            assert_eq!(studio.shot(&view).count(BLACK), 64 * 64);
        }
    });
}

#[test]
fn layers_then_keys_then_declaration_decide_the_order() {
    on_both(|studio| {
        let (view, sheet) = (studio.view((1, 1)), studio.sheet(art::solid(64, WHITE)));
        let [first, second] = [RED, GREEN].map(|tint| {
            let batch = studio.batch(&sheet, BatchOptions::new());
            batch.set(Rows::new().count(1).tint(tint));
            batch
        });
        let top = || studio.shot(&view).at(0, 0);
        first.set(Rows::new().xy([0.0, 1.0f32.next_up()]).key(-1e-40));
        second.set(Rows::new().xy([0.0, 1.0]).key(-2e-40));
        assert_eq!(top(), GREEN);
        for sort in [Sort::Y, Sort::Key] {
            studio.scene.sort_layer(0, sort).wait().unwrap();
            assert_eq!(top(), RED, "{sort:?} compares at full precision");
        }
        second.configure(BatchOptions::new().layer(511));
        assert_eq!(top(), GREEN);
        second.configure(BatchOptions::new().layer(-512));
        studio.scene.sort_layer(0, Sort::None).wait().unwrap();
        assert_eq!(top(), RED);
        first.configure(BatchOptions::new().visible(false));
        assert_eq!(top(), GREEN);
    });
}

#[test]
fn sorting_by_y_is_exact_across_batches_with_different_origins() {
    on_both(|studio| {
        let (view, sheet) = (studio.view((1, 1)), studio.sheet(art::solid(64, WHITE)));
        view.camera(Camera::new().center(0.0, 1e9));
        for (origin, y, tint) in [(0.0, 0.0, BLUE), (1e9, 0.75, RED), (1e9 + 2.0, -1.5, GREEN)] {
            let batch = studio.batch(&sheet, BatchOptions::new().sort(Sort::Y).origin(0.0, origin));
            batch.set(Rows::new().xy(&[[0.0, y]]).tint(tint));
        }
        assert_eq!(studio.shot(&view).at(0, 0), RED);
    });
}

#[test]
fn a_very_deep_pile_is_drawn_whole() {
    on_both(|studio| {
        let view = studio.view((8, 1));
        let sprites =
            studio.batch(&studio.sheet(art::solid(1, WHITE)), BatchOptions::new().blend(Blend::Additive));
        // Every 400th adds one level of red to the first pixel, so all depths count.
        let tint: Vec<_> = (0..80_000).map(|at| [u8::from(at % 400 == 399), 0, 0, 255]).collect();
        for scale in [1.0, 1.1] {
            sprites.set(Rows::new().count(80_000).xy([0.5, 0.5]).tint(&tint).scale(scale));
            studio.shot(&view).assert_each(|x, _| if x == 0 { [200, 0, 0, 255] } else { BLACK });
        }
    });
}
