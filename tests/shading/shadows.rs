//! The first sun's shadow.

use glam::DVec3;
use multiplane_client::*;

use super::model::*;
use super::*;
use crate::support::studio::on_both;

/// With a sun that has a shadow.
fn sunny(studio: &Studio, to_sun: DVec3) -> Set {
    let set = Set::new(studio);
    let set = Set { suns: set.studio.scene.suns(BatchOptions::new()).wait().unwrap(), ..set };
    set.sun(to_sun, 3.0);
    set
}

/// Whether a ray starts in a box or goes through it.
fn hits(from: DVec3, along: DVec3, [least, most]: [DVec3; 2]) -> bool {
    let (a, b) = ((least - from) / along, (most - from) / along);
    a.min(b).max_element().max(0.0) <= a.max(b).min_element()
}

#[test]
fn a_shadow_starts_at_its_caster_and_nothing_else_is_darkened_at_any_scale() {
    let cube = [DVec3::new(-0.5, 0.0, -0.5), DVec3::new(0.5, 1.0, 0.5)];
    let cases = [(0.01, 1, [1.0, 1.2, -1.0]), (1.0, 4, [-1.0, 0.25, -0.7]), (1000.0, 2, [0.5, 0.9, -0.2])];
    on_both(|studio| {
        for (size, cascades, to_sun) in
            cases.map(|(size, cascades, to_sun)| (size, cascades, DVec3::from(to_sun)))
        {
            let set = sunny(studio, to_sun);
            set.studio.scene.lighting(Lighting::new().cascades(cascades).shadow_size(1024));
            set.configure(ViewOptions::new().size(96, 64).samples(1).ids(true).depth(true));
            set.view.eye(Eye::new().position([1.0, 3.0, 4.0].map(|at| at * size)).fov(0.7).near(0.1 * size));
            set.show(SolidKind::Plane, CLAY.material()).set(Rows::new().scale(12.0 * size as f32).id(1));
            let middle = [0.0, 0.5 * size as f32, 0.0];
            set.show(SolidKind::Box, CLAY.material())
                .set(Rows::new().position(middle).scale(size as f32).id(2));
            let image = set.image();
            let mut counts = [0; 2];
            for (at, point) in (0..96 * 64)
                .map(|at| [at % 96, at / 96])
                .filter(|&[x, y]| image.id(x, y) == Some(1))
                .map(|[x, y]| {
                    let point = image
                        .sight()
                        .unwrap()
                        .unproject([x.into(), y.into()], image.depth(x, y).unwrap().into());
                    ([x, y], DVec3::from(point) / size)
                })
            {
                // A twentieth of the cube is about a pixel, and a few texels.
                let [surely, maybe] = [-0.05, 0.05].map(|by| {
                    let margin = DVec3::splat(by);
                    hits(point, to_sun, [cube[0] - margin.with_y(0.1), cube[1] + margin])
                });
                if surely == maybe {
                    let light = CLAY.reflect(DVec3::Y, DVec3::new(1.0, 3.0, 4.0) - point, to_sun);
                    let pixel = image.pixel(at[0], at[1]).try_into().unwrap();
                    assert_near(
                        pixel,
                        light * if surely { 0.0 } else { 3.0 },
                        &format!("at {at:?}, at a scale of {size}"),
                    );
                    counts[usize::from(surely)] += 1;
                }
            }
            assert!(counts[0] > 3000 && counts[1] > 50, "{counts:?}");
        }
    });
}

#[test]
fn a_ball_does_not_shade_itself() {
    on_both(|studio| {
        let to_sun = DVec3::new(1.0, 0.6, 0.5);
        let sets = [(sunny(studio, to_sun), false), (sunny(studio, to_sun), true), (Set::new(studio), false)];
        let [single, double, plain] = sets.map(|(set, double_sided)| {
            set.sun(to_sun, 3.0);
            set.show(
                Solid::new(SolidKind::Sphere).size([2.0; 3]),
                CLAY.material().double_sided(double_sided),
            );
            set.shot()
        });
        for (x, y, pixel) in plain.0.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 80) {
            assert_eq!([single.at(x, y), double.at(x, y)], [pixel.0; 2], "at ({x}, {y})");
        }
    });
}

#[test]
fn the_edges_of_triangles_do_not_shade_themselves_in_perspective() {
    on_both(|studio| {
        let set = sunny(studio, DVec3::new(1.0, 3.0, 2.0));
        let places: Vec<_> = (0..225).map(|at| [(at % 15 - 7) as f32, 0.0, -(at / 15) as f32]).collect();
        set.show(SolidKind::Plane, MaterialOptions::new()).set(Rows::new().position(&places));
        set.studio.scene.lighting(Lighting::new().shadow_size(2048));
        set.view.eye(Eye::new().position([0.3, 1.0, 2.0]).target([0.0, 0.0, -3.0]).fov(0.6));
        let shaded = set.shot();
        set.suns.configure(BatchOptions::new().shadows(false));
        assert!(shaded.at(16, 24)[0] > 100);
        assert!(shaded.0.iter().zip(set.shot().0.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    });
}

#[test]
fn what_casts_is_what_has_an_id_and_is_half_opaque_as_the_sun_sees_it() {
    let halves = Texture::rgba(2, 1, vec![255, 255, 255, 0, 255, 255, 255, 255]).filter(Filter::Nearest);
    let plain = MaterialOptions::new;
    let cases = [
        (plain(), 255, [1.0; 2], [true, true]),
        (plain(), 255, [1.0, -1.0], [false, false]),
        (plain(), 255, [-1.0, 1.0], [true, true]),
        (plain().double_sided(true), 255, [1.0, -1.0], [true, true]),
        (plain(), 128, [1.0; 2], [true, true]),
        (plain(), 127, [1.0; 2], [false, false]),
        (plain().color_map(halves.clone()), 255, [1.0; 2], [true, true]),
        (plain().color_map(halves.clone()).alpha(Alpha::Mask), 255, [1.0; 2], [false, true]),
        (plain().color_map(halves).alpha(Alpha::Blend), 255, [1.0; 2], [false, true]),
    ];
    on_both(|studio| {
        for (number, (material, alpha, [x, z], dark)) in cases.clone().into_iter().enumerate() {
            // The caster is out of view.
            let set = sunny(studio, DVec3::new(0.0, 3.0, 2.0));
            set.show(wall(), CLAY.material());
            let rows =
                Rows::new().position([0.0, 3.0, 2.0]).scale_xyz([x, 1.0, z]).tint([255, 255, 255, alpha]);
            set.show(wall(), material).set(rows);
            let shot = set.shot();
            assert_eq!([8, 24].map(|x| shot.at(x, 16) == [0, 0, 0, 255]), dark, "in case {number}");
        }
    });
}

#[test]
fn the_edge_of_a_shadow_is_soft_over_three_texels_and_it_ends_at_its_distance() {
    on_both(|studio| {
        let set = sunny(studio, DVec3::new(0.0, 3.0, 2.0));
        set.studio.scene.lighting(Lighting::new().shadow_size(32).cascades(1));
        set.show(wall(), CLAY.material());
        set.show(wall(), CLAY.material())
            .set(Rows::new().position([3.0, 3.0, 2.0]).scale_xyz([3.0, 1.9, 1.0]));
        let shot = set.shot();
        let reds: Vec<_> = (0..SIDE).map(|x| shot.at(x, 16)[0]).collect();
        assert!(reds.is_sorted_by(|a, b| a >= b) && reds[0] > 100 && reds[31] == 0, "{reds:?}");
        assert!((2..10).contains(&reds.iter().filter(|&&red| red > 0 && red < reds[0]).count()), "{reds:?}");
        set.studio.scene.lighting(Lighting::new().shadow_distance(4.0));
        assert_eq!(set.shot().at(31, 16)[0], reds[0]);
    });
}
