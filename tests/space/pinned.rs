use std::f64::consts::FRAC_PI_2;

use multiplane_client::*;

use crate::support::art::{BLUE, GREEN, RED};
use crate::support::studio::{on, on_both};

#[test]
fn every_kind_that_is_pinned_is_like_one_on_the_screen_at_that_pixel() {
    on_both(|studio| {
        for options in
            [SceneOptions::new(), SceneOptions::new().y_up(true), SceneOptions::new().isometric(64.0, 32.0)]
        {
            let [pinned, fixed] = [true, false].map(|pinned| {
                let studio = studio.with_scene(options);
                studio.layer(1, LayerOptions::new().screen(!pinned).sort(Sort::None));
                let at = || match pinned {
                    true => Rows::new().position([2.0, 1.0, -5.0]).xy(&[[0.0, -4.0]]),
                    false => Rows::new().xy(&[[46.0, 23.0]]),
                };
                studio.scene.circles(on(1)).wait().unwrap().set(at().radius(9.0).fill(BLUE).id(1));
                studio.squares(6, on(1)).set(at().rotation(0.3).id(2));
                studio.scene.texts(on(1)).wait().unwrap().set(at().text("Fox").anchor([0.5, 1.0]).id(3));
                studio.scene.bars(on(1)).wait().unwrap().set(at().value(0.5).anchor([0.5, -2.0]));
                let tip = if pinned { [20.0, -10.0] } else { [66.0, 17.0] };
                studio.scene.arrows(on(0)).wait().unwrap().set(at().to(tip).layer(1));
                let view = studio.view(ViewOptions::new().size(80, 60).ids(true).supersample(2.0, 2.0));
                view.eye(Eye::new().fov(FRAC_PI_2));
                view.camera(Camera::new().center(500.0, -70.0).zoom(3.0).rotation(1.0));
                studio.image(&view)
            });
            assert!(pinned.data.iter().zip(&fixed.data).all(|(a, b)| a == b) && pinned.ids == fixed.ids);
            assert_eq!(pinned.id(46, 25), Some(2));
        }
    });
}

#[test]
fn pinned_rows_follow_the_eye_and_their_nodes_and_are_hidden_behind_it() {
    on_both(|studio| {
        let (nodes, marks, view) = (studio.nodes(), studio.squares(4, on(1)), studio.elevation());
        nodes.set(Rows::new().id(&[8]).position([5.0, 0.0, 0.0]).scale(2.0).xy([300.0, 0.0]).tint(GREEN));
        marks
            .set(Rows::new().position(&[[0.0, 3.0, 0.0], [-9.0, 0.0, 101.0]]).parent(&[8, 0]).frame(&[3, 0]));
        let shot = studio.shot(&view);
        assert_eq!((shot.bounds(GREEN), shot.count(RED)), (Some([23, 12, 27, 16]), 0));
        assert_eq!(view.pick(24, 13).wait().unwrap(), Some(8));
        view.eye(Eye::new().position([2.0, 0.0, 200.0]).target([2.0, 0.0, 0.0]));
        let shot = studio.shot(&view);
        assert_eq!((shot.bounds(GREEN), shot.bounds(RED)), (Some([21, 12, 25, 16]), Some([7, 18, 11, 22])));
    });
}

#[test]
fn sorting_pinned_rows_by_key_puts_the_nearer_on_top() {
    on_both(|studio| {
        let (marks, view) = (studio.squares(4, on(1).sort(Sort::Key)), studio.elevation());
        marks.set(Rows::new().position(&[[0.0, 0.0, 5.0], [0.0, 0.0, -5.0]]).frame(&[0, 1]));
        for (z, top) in [(100.0, RED), (100.0, RED), (-100.0, GREEN)] {
            view.eye(Eye::new().position([0.0, 0.0, z]));
            assert_eq!(studio.shot(&view).at(20, 20), top);
        }
        marks.set(Rows::new().key(&[2.0, 1.0]));
        assert_eq!(studio.shot(&view).at(20, 20), RED);
    });
}
