//! Suns, lamps and the ambient light.

use std::f32::consts::PI;

use glam::DVec3;
use multiplane_client::*;

use super::model::*;
use super::*;
use crate::support::art::WHITE;
use crate::support::studio::on_both;

/// From where the wall fills the view, in perspective too.
const EYE: DVec3 = DVec3::new(0.0, 0.0, 5.0);

/// With one sample, so that the pixels on the wall's diagonal are shaded at their middles too.
fn in_perspective(set: &Set) {
    set.configure(ViewOptions::new().samples(1));
    set.view.eye(Eye::new().fov(2.0 * (1.0 / EYE.z).atan()));
}

fn rows(lamps: &[Lamp]) -> Rows {
    let column = |value: fn(&Lamp) -> f64| lamps.iter().map(|lamp| value(lamp) as f32).collect::<Vec<_>>();
    let positions: Vec<_> = lamps.iter().map(|lamp| lamp.position.as_vec3().to_array()).collect();
    Rows::new()
        .position(&positions)
        .radius(&column(|lamp| lamp.radius))
        .intensity(&column(|lamp| lamp.intensity))
}

#[test]
fn white_is_white_facing_a_sun_of_pi_or_under_an_ambient_light_of_1() {
    on_both(|studio| {
        for (metallic, roughness) in [(0.0, 1.0), (0.0, 0.5), (0.0, 0.0), (1.0, 0.5)] {
            let set = Set::new(studio);
            set.show(wall(), MaterialOptions::new().metallic(metallic).roughness(roughness));
            set.shot().assert_each(|_, _| [0, 0, 0, 255]);
            set.sun(DVec3::Z, PI);
            set.shot().assert_each(|_, _| WHITE);
            set.sun(DVec3::Z, 0.0);
            set.studio.scene.lighting(Lighting::new().ambient(1.0).ground([255; 3]));
            set.shot().assert_each(|_, _| WHITE);
            set.studio.scene.lighting(Lighting::new().exposure(0.25));
            assert_light(&set.shot(), |_, _| DVec3::splat(0.25));
        }
    });
}

#[test]
fn suns_light_each_finish_as_the_formulas_say() {
    let suns = [
        (DVec3::new(0.3, 0.2, 1.0), [255, 240, 200]),
        (DVec3::new(-2.0, 1.0, 0.4), [90, 120, 255]),
        (-DVec3::Z, [255; 3]),
    ];
    on_both(|studio| {
        for (finish, count) in [(CLAY, 1), (PLASTIC, 1), (BRASS, 1), (PLASTIC, 3)] {
            let (set, suns) = (Set::new(studio), &suns[..count]);
            in_perspective(&set);
            set.show(wall(), finish.material());
            let directions: Vec<_> = suns.iter().map(|(to_sun, _)| (-to_sun).as_vec3().to_array()).collect();
            let tints: Vec<_> = suns.iter().map(|&(_, [red, green, blue])| [red, green, blue, 255]).collect();
            set.suns.set(Rows::new().count(count as u32).direction(&directions).tint(&tints).intensity(0.9));
            assert_light(&set.shot(), |x, y| {
                let each =
                    |&(to_sun, tint): &_| finish.reflect(DVec3::Z, EYE - point(x, y), to_sun) * decode(tint);
                0.9 * suns.iter().map(each).sum::<DVec3>()
            });
        }
    });
}

#[test]
fn the_sky_lights_what_faces_up_and_a_mirror_shows_the_horizon() {
    on_both(|studio| {
        let (sky, ground) = ([60, 120, 250], [200, 90, 20]);
        let [matte, mirror] = [(0.0, 1.0), (1.0, 0.0)].map(|(metallic, roughness)| {
            let set = Set::new(studio);
            set.studio.scene.lighting(Lighting::new().ambient(1.0).sky(sky).ground(ground));
            let ball = Solid::new(SolidKind::Sphere).size([2.0; 3]).segments(128);
            set.show(ball, MaterialOptions::new().metallic(metallic).roughness(roughness));
            set.configure(ViewOptions::new().samples(1));
            set.shot()
        });
        for y in 2..30 {
            let up = 0.5 + 0.5 * point(16, y).y;
            assert_near(matte.at(16, y), decode(ground).lerp(decode(sky), up), "on the matte ball");
        }
        assert_near(mirror.at(16, 13), decode(sky), "above the horizon");
        assert_near(mirror.at(16, 18), decode(ground), "below it");
    });
}

#[test]
fn a_lamp_fades_with_distance_and_a_spot_to_the_edge_of_its_cone() {
    let lamp = Lamp { position: DVec3::new(0.3, -0.2, 0.6), radius: 1.3, intensity: 0.8 };
    on_both(|studio| {
        let set = Set::new(studio);
        in_perspective(&set);
        set.show(wall(), PLASTIC.material());
        let lamps = set.lamps();
        lamps.set(rows(&[lamp]));
        let light = |x, y| lamp.light(PLASTIC, point(x, y), EYE - point(x, y));
        assert_light(&set.shot(), light);
        for [outer, inner] in [[1.0_f64, 0.4], [2.4, 1.0], [4.0, 2.0]] {
            let axis = DVec3::new(-0.6, 0.3, -1.0).normalize();
            lamps.set(
                Rows::new().direction(axis.as_vec3().to_array()).cone_soft([outer as f32, inner as f32]),
            );
            assert_light(&set.shot(), |x, y| {
                let [edge, full] = [outer, inner].map(|angle| (angle / 2.0).cos());
                let cos = (point(x, y) - lamp.position).normalize().dot(axis);
                light(x, y) * ((cos - edge) / (full - edge)).clamp(0.0, 1.0).powi(2)
            });
        }
    });
}

#[test]
fn thousands_of_lamps_all_count_from_any_eye_and_those_out_of_range_change_no_byte() {
    let mut rng = fastrand::Rng::with_seed(6);
    let mut scatter = |count, [low, high]: [f64; 2], radius: f64| -> Vec<_> {
        let lamp = |_| {
            let position =
                DVec3::new(2.6 * rng.f64() - 1.3, 2.6 * rng.f64() - 1.3, low + (high - low) * rng.f64());
            Lamp { position, radius: radius * (0.3 + 0.7 * rng.f64()), intensity: 0.002 }
        };
        (0..count).map(lamp).collect()
    };
    let (near, idle) = (scatter(3000, [0.1, 0.3], 0.5), scatter(5000, [0.6, 4.0], 0.55));
    let mixed: Vec<_> = idle
        .iter()
        .enumerate()
        .flat_map(|(at, idle)| [Some(idle), near.get(at)])
        .flatten()
        .copied()
        .collect();
    on_both(|studio| {
        let set = Set::new(studio);
        set.show(Solid::new(SolidKind::Box).size([40.0, 40.0, 1.0]), CLAY.material())
            .set(Rows::new().position([0.0, 0.0, -0.5]));
        set.configure(ViewOptions::new().size(48, 40).samples(1));
        let lamps = set.lamps();
        let aslant = Eye::new().position([1.2, -0.9, 1.9]).up([0.4, 0.2, 1.0]);
        for (eye, orthographic) in
            [(aslant.height(1.8), true), (aslant.pinhole(50.0, 44.0, 15.0, 26.0), false)]
        {
            set.view.eye(eye);
            lamps.set(rows(&near));
            let image = set.image();
            let sight = image.sight().unwrap();
            for (x, y) in (0..48).flat_map(|x| (0..40).map(move |y| (x, y))).step_by(7) {
                let [a, b] =
                    [1.0, 2.0].map(|depth| DVec3::from(sight.unproject([x.into(), y.into()], depth)));
                let point = a.lerp(b, a.z / (a.z - b.z));
                let light = near.iter().map(|lamp| lamp.light(CLAY, point, a - b)).sum();
                assert_near(
                    image.pixel(x, y).try_into().unwrap(),
                    light,
                    &format!("at ({x}, {y}), {orthographic}"),
                );
            }
            lamps.set(rows(&mixed));
            assert_eq!(set.image().data, image.data);
        }
    });
}

#[test]
fn the_most_lamps_that_may_reach_one_place_all_count_and_one_more_is_an_error() {
    let set = Set::new(&Studio::on_cpu());
    set.configure(ViewOptions::new().size(1, 1).samples(1));
    set.show(wall(), CLAY.material());
    let (lamps, most) = (set.lamps(), multiplane_gpu::MOST_LAMPS as usize);
    let faint = Lamp { position: DVec3::Z, radius: 100.0, intensity: 1e-5 };
    let mut all = vec![faint; most];
    all[most - 1].intensity = 0.5;
    lamps.set(rows(&all));
    let light = all.iter().map(|lamp| lamp.light(CLAY, DVec3::ZERO, DVec3::Z)).sum();
    assert_light(&set.shot(), |_, _| light);
    lamps.set(rows(&vec![faint; most + 1]));
    let Err(Error::Rejected(error)) = set.view.render().wait() else { panic!("it was drawn") };
    assert_eq!(error.code(), ErrorCode::Limit);
    assert!(error.rule.contains("65001 lamps reach one place"), "{error}");
    assert_light(&set.shot(), |_, _| light);
}

#[test]
fn a_million_lamps_fit_even_if_each_is_in_many_cells() {
    let set = Set::new(&Studio::on_cpu());
    set.configure(ViewOptions::new().size(512, 512).samples(1));
    // The far wall makes the view deep, and the lamps hang in front of it.
    let walls = set.show(wall(), CLAY.material());
    walls.set(Rows::new().position(&[[0.0; 3], [0.0, 0.0, -100.0]]).scale(1.0 / 256.0));
    let mut rng = fastrand::Rng::with_seed(7);
    let idle = |_| {
        let position = DVec3::new(2.0 * rng.f64() - 1.0, 2.0 * rng.f64() - 1.0, -1.0 - 98.0 * rng.f64());
        Lamp { position, radius: 0.2, intensity: 1.0 }
    };
    let mut all: Vec<_> = (0..1_000_000).map(idle).collect();
    let lamp = Lamp { position: DVec3::Z * 0.5, radius: 1.0, intensity: 0.4 };
    all.push(lamp);
    set.lamps().set(rows(&all));
    assert_near(set.shot().at(256, 256), lamp.light(CLAY, DVec3::ZERO, DVec3::Z), "under the last lamp");
}

#[test]
fn extreme_lights_and_surfaces_give_white_or_black() {
    on_both(|studio| {
        let set = Set::new(studio);
        set.show(wall(), MaterialOptions::new().roughness(0.0));
        let lamps = set.lamps();
        // One lies on the wall, in the very middle of a pixel.
        let positions = [point(3, 3).as_vec3().to_array(), [0.0, 0.0, -1.0], [0.0, 0.0, 1.0]];
        lamps.set(Rows::new().position(&positions).radius(&[1e-30, 1e30, 0.0]).intensity(3e38));
        set.shot().assert_each(|_, _| [0, 0, 0, 255]);
        lamps.set(Rows::new().radius(&[0.0, 1e30, 1e30]));
        set.shot().assert_each(|_, _| WHITE);
    });
}
