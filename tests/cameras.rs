//! Cameras that move by themselves, and layers that no camera moves.

use multiplane_client::*;

use crate::support::art::*;
use crate::support::studio::{Studio, on_both};

/// Ends a tick, and returns each camera's centre.
fn centers(view: &View) -> Vec<[f64; 2]> {
    view.render().wait().unwrap().cameras().map(|camera| camera.center).collect()
}

fn with_hero(options: SceneOptions) -> (Studio, View, Sprites) {
    let studio = Studio::on_cpu().with_scene(options);
    let (view, hero) = (studio.view((40, 20)), studio.sprites(solid(2, RED)));
    (studio, view, hero)
}

fn at(x: f32, y: f32) -> Rows {
    Rows::new().xy(&[[-99.0, -99.0], [x, y]]).id(&[1, 7])
}

#[test]
fn following_halves_the_distance_by_ticks_and_not_by_frames() {
    let (studio, view, hero) = with_hero(SceneOptions::new());
    view.follow(Follow::sprite(&hero, 7).smoothing(1.0)).unwrap();
    hero.set(at(100.0, 50.0));
    assert_eq!(centers(&view), [[100.0, 50.0]]);
    hero.set(at(164.0, 50.0));
    assert_eq!(centers(&view), [[132.0, 50.0]]);
    view.redraw().wait().unwrap();
    studio.scene.step().wait().unwrap();
    assert_eq!(centers(&view), [[156.0, 50.0]]);
    studio.scene.render_at(Tick::At(5), &[]).wait().unwrap();
    assert_eq!(centers(&view), [[163.0, 50.0]]);

    hero.set(at(f32::NAN, 0.0));
    assert!(view.render().wait().is_err());
    hero.set(at(0.0, 0.0).teleport(&[false, true]));
    assert_eq!(centers(&view), [[0.0, 0.0]]);
    hero.set(at(8.0, 0.0));
    assert_eq!(centers(&view), [[4.0, 0.0]]);
    hero.remove(Select::Ids(&[7]));
    assert_eq!(centers(&view), [[4.0, 0.0]]);
}

#[test]
fn the_target_moves_freely_in_the_dead_zone() {
    let (_studio, view, hero) = with_hero(SceneOptions::new());
    view.follow(Follow::sprite(&hero, 7).dead_zone(10.0, 4.0).offset(0.0, -1.0)).unwrap();
    for ([x, y], center) in [
        ([0.0, 1.0], [0.0, 0.0]),
        ([5.0, -1.0], [0.0, 0.0]),
        ([8.0, 5.0], [3.0, 2.0]),
        ([0.0, 5.0], [3.0, 2.0]),
    ] {
        hero.set(at(x, y));
        assert_eq!(centers(&view), [center]);
    }
    hero.set(at(500.0, 5.0));
    view.lenses().wait().unwrap();
    hero.set(at(0.0, 5.0));
    assert_eq!(centers(&view), [[3.0, 2.0]]);
    view.stop_following();
    hero.set(at(90.0, 90.0));
    assert_eq!(centers(&view), [[3.0, 2.0]]);
}

#[test]
fn a_given_centre_can_be_smoothed() {
    let (_studio, view, _) = with_hero(SceneOptions::new());
    view.follow(Follow::center().smoothing(1.0)).unwrap();
    view.camera(Camera::new().center(0.0, 0.0));
    assert_eq!(centers(&view), [[0.0, 0.0]]);
    view.camera(Camera::new().center(8.0, 0.0));
    assert_eq!([centers(&view), centers(&view)], [[[4.0, 0.0]], [[6.0, 0.0]]]);
    view.teleport();
    assert_eq!(centers(&view), [[8.0, 0.0]]);
}

#[test]
fn each_camera_follows_in_its_own_world_and_jumps_at_a_reset() {
    let (studio, view, heroes) = with_hero(SceneOptions::new().worlds(2).isometric(4.0, 2.0));
    view.follow(Follow::sprite(&heroes, 7).smoothing(1.0)).unwrap();
    heroes.set(
        Rows::new()
            .xy(&[[1.0, 2.0], [5.0, 5.0], [3.0, 4.0]])
            .id(&[7, 1, 7])
            .world(&[1, 0, 0])
            .z(&[0.0, 0.0, 1.0]),
    );
    assert_eq!(centers(&view), [[2.0, 3.0], [1.0, 2.0]]);
    heroes.set(Rows::new().xy(&[[11.0, 2.0], [5.0, 5.0], [13.0, 4.0]]));
    studio.scene.reset(&[1], false);
    assert_eq!(centers(&view), [[7.0, 3.0], [11.0, 2.0]]);
    view.steer(Some(&[0])).follow(Follow::sprite(&heroes, 1)).unwrap();
    assert_eq!(centers(&view), [[5.0, 5.0], [11.0, 2.0]]);
}

#[test]
fn bounds_hold_the_whole_view() {
    let (_studio, view, hero) = with_hero(SceneOptions::new());
    view.bounds([0.0, 0.0, 100.0, 16.0]);
    for (camera, center) in [
        (Camera::new().center(-5.0, 500.0), [20.0, 8.0]),
        (Camera::new().center(95.0, 0.0).zoom(2.0), [90.0, 5.0]),
        (Camera::new().rotation(std::f64::consts::FRAC_PI_2), [95.0, 8.0]),
    ] {
        view.camera(camera);
        assert_eq!(centers(&view), [center]);
    }
    view.camera(Camera::new().zoom(1.0).rotation(0.0));
    view.follow(Follow::sprite(&hero, 7).smoothing(1.0)).unwrap();
    for (x, center) in [(1000.0, 80.0), (60.0, 70.0)] {
        hero.set(at(x, 8.0));
        assert_eq!(centers(&view), [[center, 8.0]]);
    }
}

#[test]
fn a_rectangle_is_fitted() {
    on_both(|studio| {
        let view = studio.view((40, 20));
        studio.sprites(solid(100, RED)).set(Rows::new().xy(&[[-350.0, 50.0]]));
        let fit = || Fit::new([-400.0, 0.0, 100.0, 100.0]);
        for (fit, bounds) in [
            (fit(), [10, 0, 30, 20]),
            (fit().margin(2.0), [12, 2, 28, 18]),
            (fit().stretch(true), [0, 0, 40, 20]),
        ] {
            view.fit(fit);
            assert_eq!(studio.shot(&view).bounds(RED), Some(bounds));
        }
    });
}

#[test]
fn a_shake_depends_only_on_its_seed_and_its_age_and_dies_away() {
    let run = |seed, start: u64, every: usize| {
        let (_studio, view, _) = with_hero(SceneOptions::new());
        view.shake(Shake::new(3.0).angle(0.1).duration(12.0).seed(seed));
        let camera = |tick| view.render_at(Tick::At(tick)).wait().unwrap().cameras().next().unwrap();
        let cameras: Vec<_> = (start..start + 15).step_by(every).map(camera).collect();
        cameras
            .iter()
            .map(|camera| [camera.center[0] - 20.0, camera.center[1] - 10.0, 30.0 * camera.rotation])
            .collect::<Vec<_>>()
    };
    let moves = run(5, 0, 1);
    assert_eq!(run(5, 1000, 3), moves.iter().copied().step_by(3).collect::<Vec<_>>());
    assert_ne!(run(6, 0, 1), moves);
    assert!(moves[..12].as_flattened().iter().all(|&by| by != 0.0 && by.abs() <= 3.0));
    assert_eq!(moves[12..], [[0.0; 3]; 3]);
}

#[test]
fn a_screen_layer_ignores_the_camera_and_keeps_to_its_anchor() {
    on_both(|studio| {
        for options in [SceneOptions::new().y_up(true), SceneOptions::new().isometric(64.0, 32.0)] {
            let studio = studio.with_scene(options);
            studio.scene.layer(0, LayerOptions::new().screen(true).anchor(1.0, 0.0)).wait().unwrap();
            studio.sprites(solid(4, RED)).set(Rows::new().xy(&[[-3.0, 5.0]]));
            let view = studio.view(ViewOptions::new().size(40, 20).supersample(2.0, 3.0));
            view.camera(Camera::new().center(900.0, 7.0).zoom(3.0).rotation(1.0));
            view.shake(Shake::new(9.0));
            assert_eq!(studio.shot(&view).bounds(RED), Some([35, 3, 39, 7]));
        }
    });
}

#[test]
fn zoom_can_differ_by_axis() {
    on_both(|studio| {
        let (sprite, view) = (studio.sprites(sheet(&quadrants())), studio.view((64, 64)));
        view.camera(Camera::new().center(0.0, 0.0).zoom_xy(16.0, 0.5));
        sprite.set(Rows::new().xy(&[[0.0, 0.0]]).scale_xy([20.0, 1.0]).rotation(std::f32::consts::FRAC_PI_2));
        assert_eq!(studio.shot(&view).bounds(RED), Some([32, 22, 48, 32]));
        // So large that only the lines between its texels are in view: they are squashed with the rest.
        sprite.set(Rows::new().xy(&[[0.0, 0.0]]).scale(1e9).rotation(std::f32::consts::FRAC_PI_4));
        studio.shot(&view).assert_each(|x, y| {
            let (x, y) = ((f64::from(x) - 31.5) / 16.0, (f64::from(y) - 31.5) / 0.5);
            quadrants()[(u32::from(x + y > 0.0), u32::from(y - x > 0.0))].0
        });
    });
}
