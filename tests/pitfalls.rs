//! Faults that other renderers have shipped.

use fastrand::Rng;
use multiplane_client::*;

use crate::support::art::{self, BLACK, BLUE, CLEAR, GREEN, RED, WHITE};
use crate::support::studio::on_both;

const FILTERS: [Filter; 2] = [Filter::Nearest, Filter::Linear];

#[test]
fn abutting_tiles_leave_no_gap_and_draw_no_pixel_twice() {
    on_both(|studio| {
        let view = studio.view((151, 133));
        for filter in FILTERS {
            // Added to black, a gap shows as 0 and an overlap as 200.
            let sheet = studio.sheet(art::solid(16, [100, 100, 100, 255]).filter(filter));
            let tiles = studio.batch(&sheet, BatchOptions::new().blend(Blend::Additive));
            let xy: Vec<_> =
                (0..3600).map(|at| [at % 60, at / 60].map(|cell| (cell - 30) as f32 * 16.0 + 8.0)).collect();
            tiles.set(Rows::new().xy(&xy));
            for zoom in [0.3, 0.75, 1.0, 1.1, 1.0 / 3.0, 2.5, 40.3, 700.0, 5000.0] {
                for (center, rotation, snap) in [
                    (0.0, 0.0, false),
                    (0.5, 0.0, false),
                    (0.5, 0.0, true),
                    (0.0, 0.7, false),
                    (3.3, std::f64::consts::FRAC_PI_4, false),
                ] {
                    view.camera(
                        Camera::new().center(center, center).zoom(zoom).rotation(rotation).snap(snap),
                    );
                    let shot = studio.shot(&view);
                    assert_eq!(
                        shot.count([100, 100, 100, 255]),
                        151 * 133,
                        "{filter:?} at zoom {zoom}, {center}, {rotation}"
                    );
                }
            }
            tiles.free().wait().unwrap();
        }
    });
}

#[test]
fn a_frame_never_samples_its_neighbours() {
    on_both(|studio| {
        let (view, mut rng) = (studio.view((200, 200)), Rng::with_seed(1));
        for filter in FILTERS {
            let image =
                art::paint(24, 24, |x, y| if x / 8 == 1 && y / 8 == 1 { GREEN } else { [255, 0, 255, 255] });
            let sprites = studio.sprites(art::sheet(&image).cell(8, 8).filter(filter));
            for scale in [0.05, 0.3, 0.99, 1.0, 1.01, 3.7, 30.0, 1e5, -1.0, -2.2] {
                let xy: Vec<_> = (0..200).map(|_| [rng.f32() * 200.0, rng.f32() * 200.0]).collect();
                let rotation: Vec<_> =
                    (0..200).map(|at| if at % 2 == 0 { 0.0 } else { rng.f32() * 7.0 }).collect();
                sprites.set(Rows::new().xy(&xy).frame(4).scale(scale).rotation(&rotation));
                let shot = studio.shot(&view);
                assert!(shot.count(GREEN) > 0);
                assert_eq!(shot.count(GREEN) + shot.count(BLACK), 200 * 200, "{filter:?} at scale {scale}");
            }
            sprites.free().wait().unwrap();
        }
    });
}

#[test]
fn a_transparent_black_border_leaves_no_dark_fringe() {
    on_both(|studio| {
        let image =
            art::paint(8, 8, |x, y| if (2..6).contains(&x) && (2..6).contains(&y) { WHITE } else { CLEAR });
        let sprites = studio.sprites(art::sheet(&image).filter(Filter::Linear));
        let xy: Vec<_> = (0..600).map(|at| [20.3 + (at % 7) as f32 * 3.1, 25.6 + (at % 5) as f32]).collect();
        sprites.set(Rows::new().xy(&xy).scale(5.3).rotation(0.4));
        assert_eq!(studio.shot(&studio.view_on(64, 64, WHITE)).count(WHITE), 64 * 64);
        assert!(studio.shot(&studio.view((64, 64))).count(WHITE) > 400);
    });
}

#[test]
fn blending_is_in_srgb_values_as_in_a_browser() {
    on_both(|studio| {
        let view = studio.view_on(2, 1, [8, 7, 8, 255]);
        studio.sprites(art::solid(1, [255, 255, 255, 13])).set(Rows::new().xy(&[[0.5, 0.5]]));
        studio.sprites(art::solid(1, WHITE)).set(Rows::new().xy(&[[1.5, 0.5]]).tint([255, 255, 255, 13]));
        let shot = studio.shot(&view);
        for pixel in [shot.at(0, 0), shot.at(1, 0)] {
            assert!(
                pixel.iter().zip([20, 19, 20, 255]).all(|(ours, theirs)| ours.abs_diff(theirs) <= 1),
                "{pixel:?}"
            );
        }
    });
}

#[test]
fn equal_keys_keep_their_order_while_others_come_and_go() {
    on_both(|studio| {
        let (view, mut rng) = (studio.view((300, 16)), Rng::with_seed(2));
        let sheet = studio.sheet(art::solid(8, WHITE));
        for sort in [Sort::Y, Sort::Key] {
            let batch = studio.batch(&sheet, BatchOptions::new().sort(sort));
            // A hundred, so that the radix sort is reached. -0 and 0 are equal keys.
            let tints: Vec<_> = (0..100).map(|at| [at, 0, 0, 255]).collect();
            let xy: Vec<_> =
                (0..100).map(|at| [at as f32 + 4.0, if at % 2 == 0 { 0.0 } else { -0.0 }]).collect();
            batch.set(Rows::new().xy(&xy).tint(&tints).key(&xy.iter().map(|xy| xy[1]).collect::<Vec<_>>()));
            for round in 0..6 {
                let others: Vec<_> = (0..rng.usize(..3000))
                    .map(|_| [112.0 + rng.f32() * 400.0, rng.f32() * 40.0 - 20.0])
                    .collect();
                batch.append(Rows::new().xy(&others));
                if round % 2 == 1 {
                    batch.set(Rows::new().count(100));
                }
                let shot = studio.shot(&view);
                assert!((0..100).all(|x| shot.at(x, 1) == [x as u8, 0, 0, 255]), "{sort:?}, round {round}");
            }
            batch.free().wait().unwrap();
        }
    });
}

#[test]
fn order_outranks_sheets_and_blends() {
    on_both(|studio| {
        let view = studio.view((3, 1));
        let sorted = BatchOptions::new().sort(Sort::Key);
        let a = studio.batch(&studio.sheet(art::solid(1, RED)), sorted);
        let b = studio.batch(&studio.sheet(art::solid(1, BLUE)), sorted);
        // A covers three pixels, then B two, then A one.
        a.set(Rows::new().xy(&[[1.5, 0.5], [2.5, 0.5]]).scale(&[3.0, 1.0]).key(&[0.0, 2.0]));
        b.set(Rows::new().xy(&[[2.0, 0.5]]).scale(2.0).key(1.0));
        studio.shot(&view).assert_each(|x, _| [RED, BLUE, RED][x as usize]);
        b.configure(BatchOptions::new().blend(Blend::Additive));
        studio.shot(&view).assert_each(|x, _| [RED, [255, 0, 255, 255], RED][x as usize]);
    });
}

#[test]
fn an_additive_sprite_fades_out_with_its_alpha() {
    on_both(|studio| {
        let image = art::paint(256, 1, |x, _| [255, 255, 255, x as u8]);
        let additive = BatchOptions::new().blend(Blend::Additive);
        studio.batch(&studio.sheet(art::sheet(&image)), additive).set(Rows::new().xy(&[[128.0, 0.5]]));
        let (xy, tint): (Vec<_>, Vec<_>) =
            (0..=255).map(|at| ([f32::from(at) + 0.5, 1.5], [255, 255, 255, at])).unzip();
        studio.batch(&studio.sheet(art::solid(1, WHITE)), additive).set(Rows::new().xy(&xy).tint(&tint));
        studio.shot(&studio.view((256, 2))).assert_each(|x, _| [x as u8, x as u8, x as u8, 255]);
    });
}

#[test]
fn a_world_far_from_the_origin_looks_the_same() {
    on_both(|studio| {
        let (view, mut rng) = (studio.view((160, 120)), Rng::with_seed(3));
        let sheet = studio.sheet(art::sheet(&art::numbered(16, 16)).filter(Filter::Linear));
        let batches = [0.0, 0.25].map(|lift| {
            let batch = studio.batch(&sheet, BatchOptions::new().sort(Sort::Y));
            let xy: Vec<_> = (0..200).map(|_| [rng.f32() * 160.0, rng.f32() * 120.0]).collect();
            batch.set(
                Rows::new().xy(&xy).rotation(&xy.iter().map(|xy| xy[0].floor() % 2.0).collect::<Vec<_>>()),
            );
            (batch, lift)
        });
        let [near, far, farther] = [0.0, 1e7, -1e12].map(|away| {
            batches
                .iter()
                .for_each(|(batch, lift)| batch.configure(BatchOptions::new().origin(away, away + lift)));
            view.camera(Camera::new().center(away + 80.25, away + 60.5).zoom(1.3));
            studio.shot(&view)
        });
        near.assert_same(&far);
        near.assert_same(&farther);
    });
}

#[test]
fn with_snap_still_sprites_keep_their_distance_while_the_camera_glides() {
    on_both(|studio| {
        let view = studio.view((121, 40));
        for filter in FILTERS {
            let sprites = studio.sprites(art::solid(4, WHITE).filter(filter));
            sprites.set(Rows::new().xy(&[[0.0, 0.0], [10.5, 3.5], [21.3, -2.5]]).tint(&[RED, GREEN, BLUE]));
            for zoom in [1.0, 1.5, 2.0] {
                let layouts = (0..12).map(|step| {
                    view.camera(
                        Camera::new()
                            .center(f64::from(step) * 0.37, f64::from(step) * -0.125)
                            .zoom(zoom)
                            .snap(true),
                    );
                    let shot = studio.shot(&view);
                    let [red, green, blue] = [RED, GREEN, BLUE].map(|color| shot.bounds(color).unwrap());
                    [red, green, blue]
                        .map(|bounds| [0, 1, 2, 3].map(|side| bounds[side].wrapping_sub(red[side % 2])))
                });
                let layouts: Vec<_> = layouts.collect();
                assert!(layouts.iter().all(|layout| *layout == layouts[0]), "{filter:?} at zoom {zoom}");
            }
            sprites.free().wait().unwrap();
        }
    });
}

#[test]
fn rows_of_an_odd_width_have_no_padding() {
    on_both(|studio| {
        let image = art::numbered(333, 77);
        studio.sprites(art::sheet(&image).pivot(0.0, 0.0)).set(Rows::new().count(1));
        assert!(studio.shot(&studio.view((333, 77))).0 == image);
    });
}

#[test]
fn a_sprite_is_drawn_while_any_pixel_of_it_is_in_view() {
    on_both(|studio| {
        // The pivot is far outside of the frame, and of the view.
        let (view, sprites) = (studio.view((20, 20)), studio.sprites(art::solid(10, RED).pivot(11.0, 0.5)));
        sprites.set(Rows::new().xy(&[[101.0, 10.0]]));
        assert_eq!(studio.shot(&view).bounds(RED), Some([0, 5, 1, 15]));
        sprites.set(Rows::new().xy(&[[10.0, 129.0]]).rotation(std::f32::consts::FRAC_PI_2));
        assert_eq!(studio.shot(&view).bounds(RED), Some([5, 19, 15, 20]));
        sprites.set(Rows::new().xy(&[[10.0, 130.0]]));
        assert_eq!(studio.shot(&view).bounds(RED), None);
    });
}

#[test]
fn a_sheet_replaced_by_a_larger_one_is_culled_by_its_new_size() {
    on_both(|studio| {
        let (view, sheet) = (studio.view((20, 20)), studio.sheet(art::solid(4, RED)));
        studio.batch(&sheet, BatchOptions::new()).set(Rows::new().xy(&[[-10.0, 10.0]]));
        assert_eq!(studio.shot(&view).count(BLACK), 400);
        sheet.replace(art::solid(40, GREEN)).wait().unwrap();
        assert_eq!(studio.shot(&view).bounds(GREEN), Some([0, 0, 10, 20]));
    });
}
