use multiplane_client::*;

use crate::support::studio::{Studio, on, on_both};

/// Whether a point of the floor is dark, in a scene with no ambient light.
fn is_shaded(image: &Image, point: [f64; 3]) -> bool {
    let ([u, v], _) = image.sight().unwrap().project(point);
    match image.pixel(u.round() as u32, v.round() as u32)[0] {
        0..20 => true,
        150.. => false,
        level => panic!("{point:?} is half shaded, at {level}"),
    }
}

/// With its suns, whose light goes along x as it falls.
fn floor(studio: &Studio, side: f32) -> Batch {
    studio.lit(SolidKind::Plane, on(0)).set(Rows::new().position([0.0; 3]).scale(side));
    studio.scene.lighting(Lighting::new().ambient(0.0));
    let suns = studio.scene.suns(on(0)).wait().unwrap();
    suns.set(Rows::new().direction([1.0, -1.0, 0.0]));
    suns
}

#[test]
fn a_caster_far_out_of_view_casts_into_it() {
    on_both(|studio| {
        for (size, lens) in
            [(1e-2, Eye::new()), (1.0, Eye::new()), (1e3, Eye::new()), (1.0, Eye::new().height(12.0))]
        {
            let studio = studio.with_scene(SceneOptions::new());
            let (suns, casters) = (floor(&studio, 1e3 * size), studio.lit(SolidKind::Box, on(0)));
            casters.set(Rows::new().position([-400.0 * size, 400.0 * size, 0.0]).scale(2.0 * size));
            let (view, size) = (studio.view((96, 96)), f64::from(size));
            view.eye(lens.position([0.0, 8.0 * size, 6.0 * size]).near(0.1 * size));
            let shaded = || {
                let image = studio.image(&view);
                [[0.0; 3], [4.0 * size, 0.0, 0.0], [0.0, 0.0, 3.0 * size]]
                    .map(|point| is_shaded(&image, point))
            };
            assert_eq!(shaded(), [true, false, false], "at {size}");
            let stats = studio.stats(&view).space.unwrap();
            assert!(stats.visible == 1 && stats.drawn == 1 && stats.casters >= 2);
            for batch in [&casters, &suns] {
                batch.configure(BatchOptions::new().shadows(false));
                assert_eq!(shaded(), [false; 3]);
                batch.configure(BatchOptions::new().shadows(true));
            }
        }
    });
}

#[test]
fn shadows_reach_from_the_eye_to_the_shadow_distance_with_any_cascades() {
    on_both(|studio| {
        let (_suns, depths) = (floor(studio, 4000.0), [4.0f32, 12.0, 40.0, 120.0]);
        let roofs = depths.map(|depth| [-0.15 * depth, 0.15 * depth, -depth]);
        studio
            .lit(SolidKind::Box, on(0))
            .set(Rows::new().position(&roofs).scale_xyz(&depths.map(|it| [0.2 * it, 0.01, 0.6 * it])));
        let view = studio.view((160, 320));
        view.eye(
            Eye::new()
                .position([0.0, 2.0, 0.0])
                .orientation([0.0, 0.0, 0.0, 1.0])
                .pinhole(120.0, 400.0, 80.0, 30.0),
        );
        let shaded = |x: f64| {
            let image = studio.image(&view);
            depths.map(|depth| is_shaded(&image, [x * f64::from(depth), 0.0, -f64::from(depth)]))
        };
        for cascades in 0..=4 {
            studio.scene.lighting(
                Lighting::new()
                    .cascades(cascades)
                    .shadow_size(if cascades == 1 { 4096 } else { 1024 })
                    .shadow_distance(200.0),
            );
            assert_eq!((shaded(0.0), shaded(0.3)), ([true; 4], [false; 4]), "with {cascades}");
        }
        studio.scene.lighting(Lighting::new().shadow_distance(25.0));
        assert_eq!(shaded(0.0), [true, true, false, false]);
    });
}

#[test]
fn a_shadow_does_not_crawl_while_the_eye_glides() {
    on_both(|studio| {
        let _suns = floor(studio, 1000.0);
        studio.lit(SolidKind::Sphere, on(0)).set(Rows::new().position([-50.0, 50.0, 0.0]).scale(12.0));
        studio.scene.lighting(Lighting::new().shadow_size(64));
        // With more samples, pixels on the edges of the floor's triangles are shaded off their middles.
        let view = studio.view(ViewOptions::new().size(40, 40).samples(1));
        let [first, second] = [0.0, 3.0].map(|x| {
            view.eye(Eye::new().position([x, 20.0, 0.0]).target([x, 0.0, 0.0]).height(40.0));
            studio.shot(&view)
        });
        assert!(first.at(20, 20)[0] == 0 && first.at(5, 5)[0] > 150);
        assert!((0..40).all(|y| (3..40).all(|x| first.at(x, y)[0].abs_diff(second.at(x - 3, y)[0]) <= 2)));
    });
}

#[test]
fn a_scene_with_no_lights_has_a_sun_until_it_has_a_batch_of_them() {
    on_both(|studio| {
        studio.lit(SolidKind::Sphere, on(0)).set(Rows::new().position([0.0; 3]).scale(30.0));
        let view = studio.elevation();
        let (by_default, suns) = (studio.shot(&view), studio.scene.suns(on(0)).wait().unwrap());
        assert!(studio.shot(&view).at(24, 12)[0] + 50 < by_default.at(24, 12)[0]);
        suns.set(Rows::new().count(1));
        studio.shot(&view).assert_same(&by_default);
    });
}

#[test]
fn what_else_is_in_view_does_not_blur_near_shadows() {
    on_both(|studio| {
        // Nothing, a pebble at the eye, a far crate, and a mountain.
        let others = [
            ([0.0, -9.0, 0.0], 0.1),
            ([0.3, 1.5, 4.3], 0.1),
            ([20.0, 0.5, -100.0], 1.0),
            ([0.0, -1500.0, -5000.0], 3100.0),
        ];
        for (lens, (place, size)) in
            [Eye::new(), Eye::new().height(5.0)].into_iter().flat_map(|lens| others.map(|it| (lens, it)))
        {
            let studio = studio.with_scene(SceneOptions::new());
            let (_suns, rails) = (floor(&studio, 1000.0), [-0.8, 0.0, 0.8].map(|z| [-20.0, 20.0, z]));
            studio.lit(SolidKind::Box, on(0)).set(Rows::new().position(&rails).scale_xyz([4.0, 0.1, 0.4]));
            studio.lit(SolidKind::Box, on(0).shadows(false)).set(Rows::new().position(place).scale(size));
            let view = studio.view((320, 200));
            view.eye(lens.position([0.0, 1.7, 5.0]));
            let image = studio.image(&view);
            let shaded = [-0.8, -0.4, 0.0, 0.4, 0.8].map(|z| is_shaded(&image, [-0.5, 0.0, z]));
            assert_eq!(shaded, [true, false, true, false, true], "with {place:?}");
        }
    });
}

#[test]
fn a_speck_that_is_far_towards_the_sun_takes_no_shadow_away() {
    on_both(|studio| {
        let _suns = floor(studio, 10.0);
        let places = [[-0.2, 0.2, 0.0], [-1e7, 1e7, 0.0]];
        studio.lit(SolidKind::Box, on(0)).set(Rows::new().position(&places).scale(&[0.1, 0.001]));
        let view = studio.view((96, 96));
        view.eye(Eye::new().position([0.0, 0.6, 0.6]));
        let image = studio.image(&view);
        assert_eq!([0.0, 0.3].map(|x| is_shaded(&image, [x, 0.0, 0.0])), [true, false]);
    });
}
