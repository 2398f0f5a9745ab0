//! Display layers: what decides the order, and what that costs.

use multiplane_client::*;

use crate::support::art::{self, BLACK, BLUE, GREEN, RED, WHITE};
use crate::support::studio::{Studio, on, on_both};

/// Characters in a row, each with a blue shadow, a red body and a green bar that overlap their neighbours'.
struct Crowd {
    view: View,
    nodes: Batch,
    parts: [Sprites; 3],
    xy: Vec<[f32; 2]>,
}

impl Crowd {
    fn new(studio: &Studio, count: u32) -> Crowd {
        let (view, nodes) = (studio.view((420, 420)), studio.nodes());
        let ids: Vec<u32> = (1..=count).collect();
        let xy: Vec<_> = (0..count)
            .map(|at| [at % 100, (at * 37 + at / 100) % 100].map(|at| 10.0 + 4.0 * at as f32))
            .collect();
        nodes.set(Rows::new().xy(&xy).id(&ids));
        let parts =
            [(on(2), 1, -3.0), (on(1).sort(Sort::Y), 0, 0.0), (on(0), 2, 3.0)].map(|(options, frame, y)| {
                let part = studio.squares(6, options);
                part.set(Rows::new().count(count).parent(&ids).frame(frame).xy([0.0, y]));
                part
            });
        Crowd { view, nodes, parts, xy }
    }

    fn walk(&mut self) {
        self.xy.iter_mut().for_each(|at| at[1] += 0.25);
        self.nodes.set(Rows::new().xy(&self.xy));
    }
}

#[test]
fn the_compositor_gets_the_same_picture_as_from_loose_sprites() {
    on_both(|studio| {
        let crowd = Crowd::new(studio, 3000);
        let loose = studio.with_scene(SceneOptions::new());
        for (options, frame, y) in [(on(2), 1, -3.0), (on(1).sort(Sort::Y), 0, 0.0), (on(0), 2, 3.0)] {
            loose.squares(6, options.origin(0.0, y)).set(Rows::new().xy(&crowd.xy).frame(frame));
        }
        let view = loose.view((420, 420));
        studio.shot(&crowd.view).assert_same(&loose.shot(&view));
        let [hung, loose] = [studio.stats(&crowd.view), loose.stats(&view)]
            .map(|it| (it.visible, it.surfaces, it.dispatches));
        assert_eq!(hung, loose);
    });
}

#[test]
fn with_no_layers_named_things_draw_in_the_order_of_the_tree() {
    on_both(|studio| {
        let view = studio.view(ViewOptions::new().size(8, 8).ids(true));
        let (before, nodes) = (studio.squares(8, BatchOptions::new()), studio.nodes());
        let [first, second, after] = [(); 3].map(|()| studio.squares(8, BatchOptions::new()));
        nodes.set(Rows::new().count(4).id(&[4, 1, 2, 3]).parent(&[1, 0, 0, 1]));
        // Each is narrower than the last, in the order expected.
        let row = |place: u32, parent: u32| {
            Rows::new()
                .xy([0.0, 4.0])
                .scale_xy([(8 - place) as f32 / 4.0, 1.0])
                .id(100 + place)
                .parent(parent)
        };
        for (batch, place, parent) in [
            (&before, 0, 0),
            (&first, 6, 2),
            (&first, 1, 1),
            (&first, 4, 3),
            (&second, 5, 3),
            (&second, 3, 4),
            (&second, 2, 1),
            (&after, 7, 0),
        ] {
            batch.append(row(place, parent));
        }
        let image = studio.images(&[&view]).remove(0);
        assert_eq!(
            (0..8).map(|x| image.id(x, 4).unwrap()).collect::<Vec<_>>(),
            (100..108).rev().collect::<Vec<_>>()
        );
        assert_eq!(view.pick_rect(0, 0, 8, 8).wait().unwrap(), (100..108).rev().collect::<Vec<_>>());
        view.camera(Camera::new().zoom(2.0));
        assert_eq!(studio.stats(&view).sorted, 0);
    });
}

#[test]
fn sorting_and_sending_to_layers_leave_the_rows_where_they_are() {
    let studio = Studio::on_cpu();
    let (view, nodes, squares) =
        (studio.view((16, 16)), studio.nodes(), studio.squares(8, BatchOptions::new()));
    nodes.set(Rows::new().xy(&[[8.0, 10.0], [8.0, 6.0]]).id(&[1, 2]));
    squares.set(Rows::new().count(2).parent(&[1, 2]).frame(&[0, 1]));
    let untouched = studio.shot(&view);
    assert_eq!(untouched.at(8, 8), GREEN);
    studio.layer(4, LayerOptions::new().sort(Sort::Y));
    nodes.set(Rows::new().layer(4));
    assert_eq!(studio.shot(&view).at(8, 8), RED);
    squares.patch(Select::Rows(&[0]), Rows::new().frame(2));
    assert_eq!(studio.shot(&view).at(8, 8), BLUE);
    squares.patch(Select::Rows(&[0]), Rows::new().frame(0));
    nodes.set(Rows::new().layer(NO_LAYER));
    studio.shot(&view).assert_same(&untouched);
}

#[test]
fn only_the_layers_that_ask_are_sorted() {
    let studio = Studio::on_cpu();
    let mut crowd = Crowd::new(&studio, 10_000);
    for _ in 0..3 {
        crowd.walk();
        let stats = studio.stats(&crowd.view);
        assert_eq!((stats.visible, stats.sorted, stats.transformed), (30_000, 10_000, 10_000));
    }
    studio.layer(1, LayerOptions::new().sort(Sort::Any));
    assert_eq!(studio.stats(&crowd.view).sorted, 0);
}

#[test]
fn the_nearest_that_names_a_layer_decides_and_its_neighbours_stay() {
    on_both(|studio| {
        let (view, nodes, squares) =
            (studio.view((16, 4)), studio.nodes(), studio.squares(4, BatchOptions::new()));
        studio.squares(4, on(1)).set(Rows::new().xy(&[[8.0, 2.0]]).scale(4.0).frame(3));
        let xy = [[2.0, 2.0], [4.0, 0.0], [4.0, 0.0], [14.0, 2.0]];
        nodes.set(
            Rows::new().xy(&xy).id(&[1, 2, 3, 4]).parent(&[0, 1, 2, 0]).layer(&[2, NO_LAYER, 0, NO_LAYER]),
        );
        squares.set(Rows::new().count(4).parent(&[1, 2, 3, 4]));
        let seen = || [2, 6, 10, 14].map(|x| studio.shot(&view).at(x, 2));
        assert_eq!(seen(), [RED, RED, WHITE, WHITE]);
        squares.patch(Select::Rows(&[1, 3]), Rows::new().layer(&[0, 5]));
        assert_eq!(seen(), [RED, WHITE, WHITE, RED]);
        squares.configure(on(9));
        assert_eq!(seen(), [RED, WHITE, RED, RED]);
    });
}

#[test]
fn a_parent_and_its_child_on_one_layer_are_each_drawn_once() {
    on_both(|studio| {
        let (view, nodes) = (studio.view((4, 4)), studio.nodes());
        nodes.set(Rows::new().xy(&[[2.0, 2.0], [0.0; 2]]).id(&[1, 2]).parent(&[0, 1]).layer(3));
        let glows = studio.squares(4, BatchOptions::new().blend(Blend::Additive));
        glows.set(Rows::new().count(2).parent(&[1, 2]).frame(&[0, 1]).tint([100, 100, 100, 255]));
        assert_eq!(studio.shot(&view).at(1, 1), [100, 100, 0, 255]);
    });
}

#[test]
fn a_subtree_sent_to_a_sorted_layer_stays_together() {
    on_both(|studio| {
        let (view, nodes) = (studio.view((8, 32)), studio.nodes());
        let [bodies, hats] = [(); 2].map(|()| studio.squares(8, BatchOptions::new()));
        studio.layer(1, LayerOptions::new().sort(Sort::Y));
        nodes.set(Rows::new().xy(&[[4.0, 20.0], [4.0, 16.0]]).id(&[1, 2]).layer(1));
        bodies.set(Rows::new().count(2).parent(&[1, 2]).frame(&[0, 2]));
        hats.set(Rows::new().count(2).xy([0.0, -6.0]).parent(&[1, 2]).frame(&[1, 3]));
        let column = || [7, 11, 17, 22].map(|y| studio.shot(&view).at(4, y));
        assert_eq!(column(), [WHITE, GREEN, GREEN, RED]);
        studio.layer(1, LayerOptions::new().sort(Sort::Key));
        nodes.set(Rows::new().key(&[1.0, 2.0]));
        assert_eq!(column(), [WHITE, WHITE, BLUE, RED]);
    });
}

#[test]
fn sorting_by_distance_puts_the_nearest_on_top() {
    on_both(|studio| {
        let (view, squares) = (studio.view((40, 8)), studio.squares(8, on(0).sort(Sort::Distance)));
        squares
            .set(Rows::new().xy(&[[14.0, 4.0], [18.0, 4.0], [27.0, 4.0], [23.0, 4.0]]).frame(&[0, 1, 2, 3]));
        let seen = || [16, 21, 25].map(|x| studio.shot(&view).at(x, 4));
        assert_eq!(seen(), [GREEN, GREEN, WHITE]);
        studio.layer(0, LayerOptions::new().focus(40.0, 0.0));
        assert_eq!(seen(), [GREEN, WHITE, BLUE]);
    });
}

#[test]
fn each_scene_binds_a_group_to_a_layer_of_its_own() {
    const SHADOWS: u32 = 7;
    on_both(|studio| {
        for (layer, top) in [(-1, RED), (1, BLUE)] {
            let studio = studio.with_scene(SceneOptions::new());
            studio.scene.group(SHADOWS, Some(layer)).wait().unwrap();
            let (view, nodes, squares) =
                (studio.view((8, 4)), studio.nodes(), studio.squares(4, BatchOptions::new()));
            studio.squares(4, BatchOptions::new().group(SHADOWS)).set(Rows::new().xy(&[[6.0, 2.0]]).frame(2));
            nodes.set(Rows::new().xy(&[[2.0, 2.0]]).id(1).group(SHADOWS));
            squares.set(
                Rows::new().xy(&[[0.0; 2], [2.0, 2.0], [6.0, 2.0]]).parent(&[1, 0, 0]).frame(&[2, 0, 0]),
            );
            studio.shot(&view).assert_each(|_, _| top);
            studio.scene.group(SHADOWS, Some(-layer)).wait().unwrap();
            studio.shot(&view).assert_each(|_, _| if top == RED { BLUE } else { RED });
        }
    });
}

#[test]
fn hiding_a_layer_or_leaving_it_out_of_a_view_reaches_the_layers_inside() {
    on_both(|studio| {
        let view = studio.view((12, 4));
        for (layer, x, frame) in [(5, 2.0, 0), (-3, 6.0, 1), (1, 10.0, 2)] {
            studio.squares(4, on(layer)).set(Rows::new().xy(&[[x, 2.0]]).frame(frame).scale_xy([1.5, 1.0]));
        }
        let seen = || [2, 4, 8, 10].map(|x| studio.shot(&view).at(x, 2));
        assert_eq!(seen(), [RED, RED, BLUE, BLUE]);
        studio.layer(-3, LayerOptions::new().inside(5));
        assert_eq!(seen(), [RED, RED, GREEN, BLUE]);
        view.configure(ViewOptions::new().layers([5]));
        assert_eq!(seen(), [RED, RED, GREEN, BLACK]);
        view.configure(ViewOptions::new().layers([-3]));
        assert_eq!(seen(), [BLACK, GREEN, GREEN, BLACK]);
        view.configure(ViewOptions::new().layers_except([5]));
        assert_eq!(seen(), [BLACK, BLACK, BLUE, BLUE]);
        view.configure(ViewOptions::new().layers_except([]));
        studio.layer(5, LayerOptions::new().visible(false));
        assert_eq!(seen(), [BLACK, BLACK, BLUE, BLUE]);
    });
}

#[test]
fn order_and_transforms_are_worked_out_only_when_what_decides_them_changes() {
    let studio = Studio::on_cpu();
    let mut crowd = Crowd::new(&studio, 2000);
    let work = |view: &View| {
        let stats = studio.stats(view);
        (stats.transformed, stats.sorted)
    };
    assert_eq!(work(&crowd.view), (2000, 2000));
    for tick in 0..20 {
        assert_eq!(work(&crowd.view), (0, 0));
        crowd.view.camera(Camera::new().center(200.0 + f64::from(tick), 200.0));
        crowd.parts[1].set(Rows::new().frame(&vec![tick % 4; 2000]));
        crowd.nodes.set(Rows::new().xy(&crowd.xy));
        assert_eq!(work(&crowd.view), (0, 0));
    }
    crowd.nodes.set(Rows::new().opacity(0.5));
    assert_eq!(work(&crowd.view), (2000, 0));
    crowd.walk();
    assert_eq!(work(&crowd.view), (2000, 2000));
    assert_eq!(work(&crowd.view), (0, 0));
}

#[test]
fn nodes_that_move_cost_nothing_in_another_batch_that_stands_still() {
    let studio = Studio::on_cpu();
    let (crowd, lone) = (Crowd::new(&studio, 2000), studio.nodes());
    lone.set(Rows::new().count(1).id(9999));
    studio.stats(&crowd.view);
    for x in [1.0, 2.0, 3.0] {
        lone.set(Rows::new().xy(&[[x, 1.0]]));
        let stats = studio.stats(&crowd.view);
        assert_eq!((stats.transformed, stats.sorted), (1, 0));
    }
}

#[test]
fn a_frame_that_is_drawn_again_still_plays_its_clips() {
    let studio = Studio::on_cpu();
    let sheet = studio.sheet(art::palette(4).clip(Clip::new("blink", [0, 1]).ticks([1.0])));
    let view = studio.view((4, 4));
    studio.batch(&sheet, on(0)).set(Rows::new().xy(&[[2.0, 2.0]]).clip(0));
    assert_eq!([(); 4].map(|()| studio.shot(&view).at(2, 2)), [RED, GREEN, RED, GREEN]);
}
