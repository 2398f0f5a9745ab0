use multiplane_client::*;

use super::in_view;
use crate::support::art::{self, BLACK, BLUE, GREEN, RED, WHITE};
use crate::support::studio::{Studio, on, on_both};

/// A red block from (15, 15) to (25, 25), whose face is at a depth of 95.
fn block(studio: &Studio, layer: i32) -> Batch {
    let block = studio.blocks(on(layer));
    block.set(Rows::new().position([0.0; 3]).scale(10.0).tint(RED).id(1));
    block
}

#[test]
fn meshes_lie_between_the_layers_and_under_the_rest_of_their_own() {
    on_both(|studio| {
        let sky = studio.sheet(art::solid(4, BLUE));
        studio.scene.parallax(&sky, ParallaxOptions::new().layer(-1).repeat(true, true)).wait().unwrap();
        studio.squares(4, on(0)).set(Rows::new().xy(&[[25.0, 25.0]]).frame(1).id(2));
        let (_block, view) = (block(studio, 0), studio.elevation());
        studio.shot(&view).assert_each(|x, y| match (x, y) {
            (23..27, 23..27) => GREEN,
            (15..25, 15..25) => RED,
            _ => BLUE,
        });
        let image = studio.image(&view);
        assert_eq!([(20, 20), (24, 24), (5, 5)].map(|(x, y)| image.id(x, y).unwrap()), [1, 2, 0]);
        assert!((image.depth(24, 24).unwrap() - 95.0).abs() < 1e-3);
    });
}

#[test]
fn edges_blend_with_what_is_behind_and_leave_no_fringe() {
    on_both(|studio| {
        let block = studio.blocks(on(0));
        block.set(Rows::new().position([0.0; 3]).scale(9.0).orientation([0.0, 0.0, 0.2, 1.0]));
        let view = studio.elevation();
        view.configure(ViewOptions::new().background(WHITE));
        assert_eq!(studio.shot(&view).count(WHITE), 1600);
        view.configure(ViewOptions::new().background([0; 4]));
        let shot = studio.shot(&view);
        assert!(shot.0.pixels().all(|pixel| pixel[3] == 0 || pixel.0[..3] == [255; 3]));
        assert!(shot.0.pixels().filter(|pixel| (1..255).contains(&pixel[3])).count() > 16);
        view.configure(ViewOptions::new().samples(1));
        assert!(studio.shot(&view).0.pixels().all(|pixel| [0, 255].contains(&pixel[3])));
    });
}

#[test]
fn each_layer_has_a_depth_buffer_and_the_depth_image_has_the_nearest_that_is_shown() {
    on_both(|studio| {
        let (_block, view) = (block(studio, 0), studio.elevation());
        studio.blocks(on(3)).set(Rows::new().position([0.0, 0.0, -50.0]).scale(2.0).tint(GREEN).id(2));
        let middle = || {
            let image = studio.image(&view);
            (image.id(20, 20).unwrap(), image.depth(20, 20).unwrap().round(), in_view(&view))
        };
        assert_eq!(middle(), (2, 95.0, vec![1, 2]));
        view.configure(ViewOptions::new().layers([3]));
        assert_eq!(middle(), (2, 149.0, vec![2]));
        view.configure(ViewOptions::new().layers_except([]).supersample(2.0, 3.0));
        studio.layer(3, LayerOptions::new().inside(4));
        studio.layer(4, LayerOptions::new().visible(false));
        assert_eq!(middle(), (1, 95.0, vec![1]));
        assert_eq!(studio.shot(&view).bounds(RED), Some([15, 15, 25, 25]));
    });
}

#[test]
fn effects_treat_meshes_as_they_treat_a_sprite_of_the_same_pixels() {
    on_both(|studio| {
        let effects = [
            Effect::new().opacity(0.4).blend(Blend::Screen),
            Effect::new().blur(3.0),
            Effect::new().mask(Mask::rect([18.0, 0.0, 40.0, 22.0])).blur(1.0),
        ];
        for effect in effects {
            let [solid, flat] = [true, false].map(|solid| {
                let studio = studio.with_scene(SceneOptions::new());
                // It is half out of view, so a blur needs what is past the edge.
                match solid {
                    true => block(&studio, 0).set(Rows::new().position([20.0, 0.0, 0.0])),
                    false => studio.squares(10, on(0)).set(Rows::new().xy(&[[40.0, 20.0]]).id(1)),
                }
                studio.effect(0, effect.clone());
                studio.image(&studio.elevation())
            });
            assert!(solid.data == flat.data && solid.ids == flat.ids && solid.pixel(38, 19) != BLACK);
        }
    });
}

#[test]
fn meshes_can_be_a_mask() {
    on_both(|studio| {
        let (_block, view) = (block(studio, 5), studio.elevation());
        studio.squares(40, on(0)).set(Rows::new().xy(&[[20.0, 20.0]]).frame(1).id(2));
        studio.effect(0, Effect::new().mask(Mask::layer(5)));
        let shot = studio.shot(&view);
        assert_eq!((shot.bounds(GREEN), shot.count(RED)), (Some([15, 15, 25, 25]), 0));
        assert_eq!([(20, 20), (5, 5)].map(|(x, y)| view.pick(x, y).wait().unwrap()), [Some(2), None]);
        assert_eq!(studio.image(&view).depth(20, 20), Some(f32::INFINITY));
    });
}

#[test]
fn a_camera_layer_sees_with_the_views_eye_or_with_its_own() {
    on_both(|studio| {
        let (block, view) = (block(studio, 0), studio.elevation());
        block.set(Rows::new().position([10.0, 0.0, -10.0]).scale(8.0));
        view.configure(ViewOptions::new().layers([2]));
        studio.layer(2, LayerOptions::new().screen(true));
        let show = |camera: LayerCamera| {
            studio.scene.layer_camera(2, camera).wait().unwrap();
            studio.shot(&view).bounds(RED)
        };
        assert_eq!(
            show(LayerCamera::new().shows([0]).viewport([20.0, 0.0, 20.0, 20.0])),
            Some([33, 8, 37, 12])
        );
        assert_eq!(
            show(LayerCamera::new().eye(Eye::new().position([0.0, 50.0, 0.0]).height(40.0))),
            Some([33, 3, 37, 7])
        );
        assert_eq!(show(LayerCamera::new().flip(Flip::Horizontal)), Some([23, 3, 27, 7]));
        assert_eq!(view.pick(24, 4).wait().unwrap(), Some(1));
    });
}

#[test]
fn picks_agree_with_the_id_image_and_come_nearest_first() {
    on_both(|studio| {
        let mut random = fastrand::Rng::with_seed(6);
        let places: Vec<_> = (0..40)
            .map(|row| [random.f32() * 8.0 - 4.0, random.f32() * 6.0 - 3.0, -0.2 * row as f32])
            .collect();
        // The first is the id that would otherwise stand for none.
        let ids: Vec<u32> = (0..40).map(|row| u32::MAX - row).collect();
        studio
            .lit(SolidKind::Capsule, on(0))
            .set(Rows::new().position(&places).orientation([0.1, 0.0, 0.3, 1.0]).id(&ids));
        studio.squares(6, on(1)).set(Rows::new().xy(&[[20.0, 15.0]]).id(5));
        for supersample in [1.0, 2.0] {
            let view =
                studio.view(ViewOptions::new().size(45, 31).ids(true).supersample(supersample, supersample));
            let (image, pixels) = (studio.image(&view), (0..31).flat_map(|y| (0..45).map(move |x| (x, y))));
            let picked = view.picks(pixels.clone().map(|(x, y)| Pick::point(x, y))).wait().unwrap();
            for ((x, y), picked) in pixels.zip(&picked) {
                let id = image.id(x as u32, y as u32).filter(|&id| id != 0);
                assert_eq!(picked.first().copied(), id);
                if (x * 7 + y) % 101 == 0 {
                    assert_eq!(view.pick(x, y).wait().unwrap(), id);
                }
            }
            let all = view.pick_rect(0, 0, 45, 31).wait().unwrap();
            assert!(
                all.len() > 15 && all[..2] == [5, u32::MAX] && all[1..].is_sorted_by(|a, b| a > b),
                "{all:?}"
            );
        }
    });
}

#[test]
fn a_hidden_batch_is_not_searched() {
    let studio = Studio::on_cpu();
    let (_block, crowd, view) = (block(&studio, 0), studio.blocks(on(0)), studio.elevation());
    crowd.set(Rows::new().count(5000).position([9.0, 9.0, 0.0]));
    for (visible, count) in [(false, 1), (true, 5001), (false, 1)] {
        crowd.configure(BatchOptions::new().visible(visible));
        let stats = studio.stats(&view).space.unwrap();
        assert!(stats.visible == count && (visible || stats.tested < 10), "{stats:?}");
    }
}
