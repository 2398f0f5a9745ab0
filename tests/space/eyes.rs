use std::f64::consts::FRAC_PI_2;

use multiplane_client::*;

use super::{assert_alike, in_view};
use crate::support::art::{BLACK, RED};
use crate::support::studio::{Studio, on_both};

/// A wall 4 wide and 2 high, whose face is at z = 0 and whose middle is at (1, 1).
fn wall(studio: &Studio) -> Batch {
    let wall = studio.blocks(BatchOptions::new());
    wall.set(Rows::new().position([1.0, 1.0, -0.005]).scale_xyz([4.0, 2.0, 0.01]).tint(RED).id(7));
    wall
}

#[test]
fn each_lens_puts_a_wall_where_its_formula_does() {
    on_both(|studio| {
        let (_wall, view) = (wall(studio), studio.view(ViewOptions::new().size(60, 40).depth(true)));
        let cases = [
            (Eye::new().fov(FRAC_PI_2), [26, 12, 42, 20]),
            (Eye::new().height(8.0), [25, 10, 45, 20]),
            (Eye::new().pinhole(50.0, 25.0, 11.5, 29.5), [2, 20, 42, 30]),
        ];
        for (eye, bounds @ [left, top, right, bottom]) in cases {
            view.eye(eye);
            assert_eq!(studio.shot(&view).bounds(RED), Some(bounds));
            let image = studio.image(&view);
            assert!((image.depth(left, top).unwrap() - 5.0).abs() < 1e-4);
            assert_eq!(image.depth(right, bottom), Some(f32::INFINITY));
            let ([u, v], depth) = image.sight().unwrap().project([-1.0, 2.0, 0.0]);
            assert!(
                (u + 0.5 - f64::from(left)).abs() + (v + 0.5 - f64::from(top)).abs() + (depth - 5.0).abs()
                    < 1e-9
            );
        }
    });
}

#[test]
fn a_pose_is_the_same_as_the_look_that_gives_it() {
    on_both(|studio| {
        studio.blocks(BatchOptions::new()).set(Rows::new().position([0.0, 3.0, -6.0]).scale(4.0).tint(RED));
        let (view, half) = (studio.elevation(), 0.5f64.sqrt());
        let looks = [
            (Eye::new().position([50.0, 0.0, 0.0]), [0.0, half, 0.0, half], [24, 15, 28, 19]),
            // Straight down, -z is up.
            (Eye::new().position([0.0, 50.0, 0.0]), [-3.0, 0.0, 0.0, 3.0], [18, 12, 22, 16]),
            (
                Eye::new().position([0.0, 0.0, 50.0]).up([-1.0, 0.0, 0.0]),
                [0.0, 0.0, 1.0, 1.0],
                [21, 18, 25, 22],
            ),
        ];
        for (look, pose, bounds) in looks {
            view.eye(look.target([0.0; 3]));
            assert_eq!(studio.shot(&view).bounds(RED), Some(bounds));
            view.eye(Eye::new().orientation(pose));
            assert_eq!(studio.shot(&view).bounds(RED), Some(bounds));
        }
    });
}

#[test]
fn only_what_is_between_near_and_far_is_drawn_and_listed() {
    on_both(|studio| {
        let places = [[-10.0, 0.0, 95.0], [0.0, 0.0, 0.0], [10.0, 0.0, -1e6], [0.0, 10.0, 110.0]];
        studio.blocks(BatchOptions::new()).set(Rows::new().position(&places).scale(2.0).id(&[1, 2, 3, 4]));
        let view = studio.elevation();
        let cases: [(_, _, &[u32]); 3] =
            [(0.1, f64::INFINITY, &[1, 2, 3]), (10.0, 1000.0, &[2]), (-20.0, 10.0, &[1, 4])];
        for (near, far, ids) in cases {
            view.eye(Eye::new().near(near).far(far));
            let image = studio.image(&view);
            let seen = [(10, 20), (20, 20), (30, 20), (20, 10)].map(|(x, y)| image.id(x, y).unwrap());
            assert_eq!(seen.into_iter().filter(|&id| id != 0).collect::<Vec<_>>(), ids);
            assert_eq!(in_view(&view), ids);
        }
    });
}

#[test]
fn a_scene_and_its_eye_moved_ten_million_metres_give_the_same_image() {
    on_both(|studio| {
        let [near, far] = [0.0, 1e7].map(|by| {
            let (studio, options) =
                (studio.with_scene(SceneOptions::new()), BatchOptions::new().origin_3d([by; 3]));
            let things = studio.lit(SolidKind::Sphere, options);
            things.set(
                Rows::new().position(&[[0.0, 0.5, 0.0], [0.3, 0.21, 1.1]]).scale(&[1.0, 0.4]).id(&[1, 2]),
            );
            studio.lit(SolidKind::Plane, options).set(Rows::new().position([0.0; 3]).scale(8.0));
            studio
                .scene
                .lamps(options)
                .wait()
                .unwrap()
                .set(Rows::new().position([-1.0, 1.0, 1.0]).intensity(1.0));
            studio.scene.suns(options).wait().unwrap().set(Rows::new().intensity(1.0));
            let view = studio.view(ViewOptions::new().size(64, 48).ids(true).depth(true));
            view.eye(Eye::new().position([by + 1.0, by + 2.0, by + 3.0]).target([by; 3]));
            studio.image(&view)
        });
        assert_eq!(near.id(32, 18), Some(1));
        assert_alike(&near, &far);
    });
}

#[test]
fn eyes_and_rows_are_drawn_between_ticks() {
    on_both(|studio| {
        let studio = studio.with_scene(SceneOptions::new().interpolate(true));
        let (bar, view) = (studio.blocks(BatchOptions::new()), studio.elevation());
        let roll =
            |degrees: f32| [0.0, 0.0, (degrees.to_radians() / 2.0).sin(), (degrees.to_radians() / 2.0).cos()];
        let eye = |y| Eyes::from(Eye::new().position([0.0, y, 100.0]).target([0.0, y, 0.0]));
        let halfway = || studio.shot_at(Tick::Next.fraction(0.5), &view).bounds(RED);
        bar.set(Rows::new().position([0.0; 3]).scale_xyz([8.0, 2.0, 2.0]).orientation(roll(30.0)).tint(RED));
        studio.shot(&view);
        // The opposite quaternion is the same turn, and must be reached by the short way.
        bar.set(
            Rows::new()
                .position([8.0, 0.0, 0.0])
                .scale_xyz([16.0, 2.0, 2.0])
                .orientation(roll(150.0).map(|it| -it)),
        );
        view.eye(eye(6.0));
        assert_eq!(halfway(), Some([23, 17, 25, 29]));
        bar.set(Rows::new().position([-8.0, 0.0, 0.0]).orientation(roll(0.0)).teleport(true));
        view.eye(eye(0.0).teleport(true));
        assert_eq!(halfway(), Some([4, 19, 20, 21]));
        view.eye(eye(4.0));
        view.steer(None).teleport();
        assert_eq!(halfway(), Some([4, 23, 20, 25]));
    });
}

#[test]
fn a_depth_image_with_nothing_in_view_is_infinite() {
    on_both(|studio| {
        let view = studio.elevation();
        for _ in 0..2 {
            let image = studio.image(&view);
            assert!(image.data.chunks(4).all(|pixel| pixel == BLACK));
            assert_eq!([image.depth(0, 0), image.depth(39, 39)], [Some(f32::INFINITY); 2]);
            studio.blocks(BatchOptions::new()).set(Rows::new().position([500.0, 0.0, 0.0]));
        }
    });
}

#[test]
fn ids_and_depths_are_of_the_same_point_in_a_supersampled_view() {
    on_both(|studio| {
        let places = [[-1.03, 0.21, 0.0], [0.87, -0.33, 0.4]];
        studio
            .blocks(BatchOptions::new())
            .set(Rows::new().position(&places).orientation([0.3, 0.2, 0.1, 1.0]).id(&[1, 2]));
        let [plain, finer @ ..] = [(1.0, 1.0), (2.0, 2.0), (4.0, 3.0)].map(|(x, y)| {
            studio
                .image(&studio.view(ViewOptions::new().size(64, 48).ids(true).depth(true).supersample(x, y)))
        });
        assert_eq!(plain.id(23, 22), Some(1));
        assert!(finer.iter().all(|image| image.ids == plain.ids && image.depths == plain.depths));
    });
}
