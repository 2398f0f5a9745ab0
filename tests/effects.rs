//! Layers and subtrees drawn as one image, masks, and camera layers.

use std::f32::consts::FRAC_PI_2;

use multiplane_client::*;

use crate::support::art::{self, BLACK, BLUE, CLEAR, GREEN, RED, WHITE};
use crate::support::studio::{Studio, on, on_both};

/// Swaps red and green.
const SWAP: [f32; 20] = [0., 1., 0., 0., 0., 1., 0., 0., 0., 0., 0., 0., 1., 0., 0., 0., 0., 0., 1., 0.];

fn fill(studio: &Studio, layer: i32, frame: u32) {
    studio.squares(4, on(layer)).set(Rows::new().xy(&[[0.0; 2]]).scale(200.0).frame(frame));
}

#[test]
fn a_layer_fades_as_one_image_and_effects_nest() {
    on_both(|studio| {
        let view = studio.view((300, 8));
        studio.squares(8, on(1)).set(Rows::new().xy(&[[126.0, 4.0], [130.0, 4.0]]).frame(&[0, 1]));
        studio.effect(1, Effect::new().opacity(0.5));
        let seen = || [123, 128, 200].map(|x| studio.shot(&view).at(x, 4));
        assert_eq!(seen(), [[128, 0, 0, 255], [0, 128, 0, 255], BLACK]);
        studio.layer(1, LayerOptions::new().inside(2));
        studio.effect(2, Effect::new().opacity(0.5).matrix(SWAP));
        assert_eq!(seen(), [[0, 64, 0, 255], [64, 0, 0, 255], BLACK]);
        studio.scene.clear_layer_effect(1).wait().unwrap();
        fill(studio, 0, 3);
        studio.effect(2, Effect::new().clear().blend(Blend::Multiply));
        assert_eq!(seen(), [RED, GREEN, WHITE]);
    });
}

#[test]
fn a_node_sent_into_a_layer_gets_its_effect_wherever_it_is_in_the_tree() {
    on_both(|studio| {
        let (view, nodes, squares) =
            (studio.view((12, 4)), studio.nodes(), studio.squares(4, BatchOptions::new()));
        studio.effect(3, Effect::new().matrix(SWAP));
        let xy = [[2.0, 2.0], [4.0, 0.0], [4.0, 0.0]];
        nodes.set(Rows::new().xy(&xy).id(&[1, 2, 3]).parent(&[0, 1, 2]).layer(&[NO_LAYER, 3, NO_LAYER]));
        squares.set(Rows::new().count(3).parent(&[1, 2, 3]));
        studio.shot(&view).assert_each(|x, _| if x < 4 { RED } else { GREEN });
    });
}

#[test]
fn a_node_filters_its_subtree_on_each_layer_and_keeps_its_place_in_the_order() {
    on_both(|studio| {
        let (view, nodes) = (studio.view((8, 24)), studio.nodes());
        let (bodies, bars) = (studio.squares(8, on(0).sort(Sort::Y)), studio.squares(2, on(1)));
        studio.scene.effect(5, Effect::new().matrix(SWAP)).wait().unwrap();
        nodes.set(Rows::new().xy(&[[4.0, 16.0], [4.0, 12.0], [4.0, 8.0]]).id(&[1, 2, 3]).effect(&[0, 5, 0]));
        bodies.set(Rows::new().count(3).parent(&[1, 2, 3]).frame(&[2, 0, 3]));
        bars.set(Rows::new().xy(&[[0.0, 6.0]]).parent(2).frame(1));
        let column = || [5, 9, 13, 17].map(|y| studio.shot(&view).at(4, y));
        assert_eq!(column(), [WHITE, GREEN, BLUE, RED]);
        nodes.append(Rows::new().id(4).effect(5).xy([0.0, 12.0]));
        nodes.patch(Select::Ids(&[2]), Rows::new().parent(4).xy([4.0, 0.0]));
        assert_eq!(column(), [WHITE, RED, BLUE, GREEN]);
        assert_eq!(studio.stats(&view).surfaces, 4);
    });
}

#[test]
fn a_mask_is_a_rectangle_a_sprite_or_a_layer() {
    on_both(|studio| {
        let (view, nodes) = (studio.view((200, 40)), studio.nodes());
        fill(studio, 1, 0);
        nodes.set(Rows::new().xy(&[[140.0, 10.0]]).id(1).rotation(FRAC_PI_2));
        let half = studio.sheet(art::sheet(&art::paint(2, 1, |x, _| [WHITE, CLEAR][x as usize])));
        studio.squares(20, on(9)).set(Rows::new().xy(&[[130.0, 20.0]]).frame(2));
        let masks = [
            Mask::layer(9),
            Mask::rect([120.0, 10.0, 20.0, 20.0]),
            Mask::rect([0.0, 0.0, 20.0, 20.0]).parent(1),
            Mask::sprite(&half, 0).over([120.0, 10.0, 40.0, 20.0]),
            Mask::sprite(&half, 0).over([0.0, 0.0, 40.0, 20.0]).parent(1),
        ];
        for mask in masks {
            for invert in [false, true] {
                studio.effect(1, Effect::new().mask(mask.clone().invert(invert)));
                let is_kept = |x, y| ((120..140).contains(&x) && (10..30).contains(&y)) != invert;
                studio.shot(&view).assert_each(|x, y| if is_kept(x, y) { RED } else { BLACK });
            }
            studio.layer(9, LayerOptions::new().visible(false));
        }
        nodes.remove(Select::Ids(&[1]));
        studio.effect(1, Effect::new().mask(Mask::rect([0.0, 0.0, 20.0, 20.0]).parent(1)));
        assert_eq!(studio.shot(&view).count(RED), 0);
        studio.effect(1, Effect::new().mask(Mask::none()));
        assert_eq!(studio.shot(&view).count(RED), 200 * 40);
    });
}

#[test]
fn a_blur_takes_in_what_is_just_out_of_view() {
    on_both(|studio| {
        let (small, large) = (studio.view((40, 30)), studio.view((200, 190)));
        large.camera(Camera::new().center(20.0, 15.0));
        studio
            .squares(16, on(0))
            .set(Rows::new().xy(&[[-9.0, 10.0], [30.0, 39.0], [22.0, 8.0]]).frame(&[0, 1, 2]));
        studio.effect(0, Effect::new().blur(2.5));
        let (small, large) = (studio.shot(&small), studio.shot(&large));
        assert!(small.at(0, 10)[0] > 40);
        small.assert_each(|x, y| large.at(x + 80, y + 80));
    });
}

#[test]
fn an_effect_costs_the_area_that_it_covers() {
    let studio = Studio::on_cpu();
    let (view, squares) = (studio.view((1920, 1080)), studio.squares(16, on(0)));
    squares.set(Rows::new().xy(&[[20.0, 20.0], [1900.0, 1000.0]]));
    studio.effect(0, Effect::new().opacity(0.5));
    assert_eq!(studio.stats(&view).surface_pixels, 2 * 16 * 16);
    studio.effect(0, Effect::new().blur(2.0));
    assert!((2 * 16 * 16..2 * 36 * 36).contains(&studio.stats(&view).surface_pixels));
    view.camera(Camera::new().center(1e5, 0.0));
    assert_eq!(studio.stats(&view).surface_pixels, 0);
}

#[test]
fn effects_and_layer_cameras_differ_by_world_as_if_each_were_a_scene() {
    on_both(|studio| {
        let (opacities, blurs) = ([1.0, 0.4, 0.0], [0.0, 1.5, 3.0]);
        let (rects, centers) =
            ([[0.0, 0.0, 30.0, 9.0], [4.0, 4.0, 9.0, 30.0], [0.0; 4]], [[8.0, 8.0], [12.0, 4.0], [0.0; 2]]);
        let draw = |worlds: std::ops::Range<usize>| {
            let studio = studio.with_scene(SceneOptions::new().worlds(worlds.len() as u32));
            studio
                .squares(8, on(0).all_worlds(true))
                .set(Rows::new().xy(&[[8.0, 8.0], [12.0, 10.0]]).frame(&[0, 1]));
            let effect = Effect::new().opacity(&opacities[worlds.clone()]).blur(&blurs[worlds.clone()]);
            studio.effect(0, effect.mask(Mask::rect(&rects[worlds.clone()])));
            let camera =
                LayerCamera::new().shows([0]).viewport([20.0, 0.0, 12.0, 12.0]).center(&centers[worlds]);
            studio.scene.layer_camera(1, camera).wait().unwrap();
            studio.images(&[&studio.view((32, 20))]).remove(0)
        };
        let all = draw(0..3);
        assert_ne!(all.picture(0), all.picture(1));
        (0..3).for_each(|world| assert_eq!(all.picture(world as u32), draw(world..world + 1).picture(0)));
    });
}

#[test]
fn a_camera_layer_shows_what_a_view_with_that_camera_would() {
    on_both(|studio| {
        let sprites = studio.sprites(art::sheet(&art::numbered(24, 24)));
        sprites.set(Rows::new().xy(&[[100.0, 50.0], [118.0, 61.0]]).rotation(&[0.0, 0.5]));
        let (whole, direct) =
            (studio.view(ViewOptions::new().size(200, 100).layers([5])), studio.view_on(60, 40, BLUE));
        direct.configure(ViewOptions::new().layers([0]));
        whole.camera(Camera::new().center(-999.0, 0.0).zoom(3.0));
        studio.layer(5, LayerOptions::new().screen(true).anchor(1.0, 0.0));
        let nodes = studio.nodes();
        nodes.set(Rows::new().xy(&[[104.0, 50.0]]).id(1));
        for (flip, rotation) in
            [(Flip::None, 0.0), (Flip::Horizontal, 0.3), (Flip::Vertical, 0.0), (Flip::Both, -1.0)]
        {
            let camera = LayerCamera::new().shows([0]).viewport([-90.0, 10.0, 60.0, 40.0]).background(BLUE);
            studio
                .scene
                .layer_camera(5, camera.parent(1).center([2.0, 4.0]).zoom(1.5).rotation(rotation).flip(flip))
                .wait()
                .unwrap();
            direct.camera(Camera::new().center(106.0, 54.0).zoom(1.5).rotation(rotation));
            let (direct, mirrored) =
                (
                    studio.shot(&direct),
                    |at: u32, side: u32, bit: u8| if flip as u8 & bit == 0 { at } else { side - 1 - at },
                );
            studio.shot(&whole).assert_each(|x, y| match (x, y) {
                (110..170, 10..50) => direct.at(mirrored(x - 110, 60, 1), mirrored(y - 10, 40, 2)),
                _ => BLACK,
            });
        }
    });
}

#[test]
fn a_mirror_lies_in_the_world_and_a_camera_turns_with_its_node() {
    on_both(|studio| {
        let (view, nodes) = (studio.view((60, 60)), studio.nodes());
        studio.squares(4, on(0)).set(Rows::new().xy(&[[24.0, 20.0]]));
        nodes.set(Rows::new().xy(&[[30.0, 20.0]]).id(1));
        let mirror =
            LayerCamera::new().shows([0]).viewport([10.0, 30.0, 40.0, 20.0]).parent(1).center([0.0, 4.0]);
        studio.scene.layer_camera(1, mirror.flip(Flip::Vertical).background(BLUE)).wait().unwrap();
        studio.effect(1, Effect::new().matrix(SWAP));
        let seen = || [GREEN, BLUE].map(|color| studio.shot(&view).bounds(color).unwrap());
        assert_eq!(seen(), [[22, 42, 26, 46], [10, 30, 50, 50]]);
        view.camera(Camera::new().rotation(std::f64::consts::FRAC_PI_2));
        assert_eq!(seen(), [[42, 34, 46, 38], [30, 10, 50, 50]]);
        view.camera(Camera::new().rotation(0.0));
        nodes.set(Rows::new().rotation(FRAC_PI_2));
        assert_eq!(seen()[0], [28, 36, 32, 40]);
        view.camera(Camera::new().rotation(0.7));
        let shot = studio.shot(&view);
        assert!((shot.count(BLUE) + shot.count(GREEN)).abs_diff(800) < 8, "a turned viewport keeps its area");
    });
}

#[test]
fn a_camera_shows_a_layer_once_and_not_if_it_is_inside_a_hidden_one() {
    on_both(|studio| {
        let view = studio.view(ViewOptions::new().size(4, 4).layers([9]));
        studio
            .squares(8, on(1).blend(Blend::Additive))
            .set(Rows::new().xy(&[[0.0; 2]]).tint([100, 0, 0, 255]));
        studio.layer(1, LayerOptions::new().inside(2));
        let camera = LayerCamera::new().viewport([0.0, 0.0, 4.0, 4.0]);
        studio.scene.layer_camera(9, camera.shows([1, 2])).wait().unwrap();
        assert_eq!(studio.shot(&view).at(1, 1), [100, 0, 0, 255]);
        studio.scene.layer_camera(9, LayerCamera::new().shows([1])).wait().unwrap();
        studio.layer(2, LayerOptions::new().visible(false));
        assert_eq!(studio.shot(&view).at(1, 1), BLACK);
    });
}

#[test]
fn a_camera_stays_upright_when_its_node_faces_left_and_its_background_hides_ids() {
    on_both(|studio| {
        let (view, nodes) = (studio.view((32, 32)), studio.nodes());
        nodes.set(Rows::new().xy(&[[200.0, 200.0]]).id(1));
        studio.squares(4, on(0)).set(Rows::new().xy(&[[200.0, 190.0], [16.0, 16.0]]).id(&[7, 8]));
        let camera = LayerCamera::new().shows([0]).viewport([0.0, 0.0, 32.0, 32.0]).parent(1);
        studio.scene.layer_camera(5, camera.background(BLUE)).wait().unwrap();
        for scale in [[1.0, 1.0], [-1.0, 1.0]] {
            nodes.set(Rows::new().scale_xy(scale));
            let shot = studio.shot(&view);
            assert_eq!((shot.bounds(RED), shot.count(BLUE)), (Some([14, 4, 18, 8]), 32 * 32 - 16));
            assert_eq!(view.pick_rect(0, 0, 32, 32).wait().unwrap(), [7]);
        }
    });
}

#[test]
fn a_torch_lights_the_same_whatever_effect_its_bearer_has() {
    on_both(|studio| {
        let (view, nodes) = (studio.view_on(40, 40, WHITE), studio.nodes());
        studio.effect(1, Effect::new().ambient([90, 90, 90]));
        studio.scene.effect(3, Effect::new().matrix(SWAP)).wait().unwrap();
        nodes.set(Rows::new().xy(&[[20.0, 20.0]]).id(1).crop([30.0, 12.0]));
        studio.scene.lights(on(1)).wait().unwrap().set(Rows::new().count(1).parent(1).radius(18.0).tint(RED));
        let plain = studio.shot(&view);
        assert!(plain.at(21, 21)[0] > 200 && plain.at(19, 19) == [90, 90, 90, 255]);
        nodes.set(Rows::new().effect(3));
        studio.shot(&view).assert_same(&plain);
    });
}

#[test]
fn surfaces_that_span_a_vast_view_count_against_its_limit() {
    let studio = Studio::on_cpu();
    let (view, nodes, squares) = (studio.view((8192, 8192)), studio.nodes(), studio.squares(2, on(0)));
    studio.scene.effect(1, Effect::new().opacity(0.5)).wait().unwrap();
    let ids: Vec<u32> = (1..=10_000).collect();
    nodes.set(Rows::new().count(10_000).id(&ids).effect(1));
    [4.0, 8188.0].into_iter().for_each(|at| squares.append(Rows::new().parent(&ids).xy([at; 2])));
    assert!(view.render().wait().unwrap_err().to_string().contains("squares of 128x128"));
}
