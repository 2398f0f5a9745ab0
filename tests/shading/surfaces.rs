//! Colours, sides, normals, blending, lines and points.

use glam::DVec3;
use multiplane_client::*;

use super::model::*;
use super::*;
use crate::support::art::{BLUE, RED, WHITE};
use crate::support::studio::on_both;

fn unlit() -> MaterialOptions {
    MaterialOptions::new().unlit(true)
}

#[test]
fn every_tint_comes_back_as_it_is_and_multiplies_the_other_colours_as_light() {
    on_both(|studio| {
        let set = Set::new(studio);
        set.studio.scene.lighting(Lighting::new().exposure(3.0));
        let tint = |cell: u32| [cell as u8, 255 - cell as u8, (cell * 7) as u8, 255];
        let middle = |cell: u32| {
            point(cell % 16 * 2, cell / 16 * 2).midpoint(point(cell % 16 * 2 + 1, cell / 16 * 2 + 1))
        };
        let positions: Vec<_> = (0..256).map(|cell| middle(cell).as_vec3().to_array()).collect();
        let tints: Vec<_> = (0..256).map(tint).collect();
        set.show(wall(), unlit()).set(Rows::new().position(&positions).scale(1.0 / 16.0).tint(&tints));
        set.shot().assert_each(|x, y| tint(y / 2 * 16 + x / 2));

        let set = Set::new(studio);
        let colors = [[255, 200, 0, 255], [255, 200, 0, 255], [0, 200, 255, 255], [0, 200, 255, 255]];
        set.show(wall().colors(&colors), unlit().color([255, 180, 200, 255]))
            .set(Rows::new().tint([220, 240, 255, 255]));
        assert_light(&set.shot(), |x, y| {
            let vertices = decode([255, 200, 0]).lerp(decode([0, 200, 255]), 0.5 + 0.5 * point(x, y).x);
            vertices * decode([255, 180, 200]) * decode([220, 240, 255])
        });
    });
}

#[test]
fn four_samples_smooth_an_edge_without_darkening_it() {
    on_both(|studio| {
        let set = Set::new(studio);
        set.show(wall(), unlit()).set(Rows::new().position([1.0 + 0.5 / 16.0, 0.0, 0.0]).tint(RED));
        let shot = set.shot();
        assert_eq!([shot.at(15, 5), shot.at(17, 5)], [CLEAR, RED]);
        assert!(matches!(shot.at(16, 5), [255, 0, 0, 127 | 128]), "{:?}", shot.at(16, 5));
        set.configure(ViewOptions::new().samples(1));
        let shot = set.shot();
        assert_eq!(shot.count(CLEAR) + shot.count(RED), (SIDE * SIDE) as usize);
    });
}

#[test]
fn a_back_is_hidden_unless_the_material_is_double_sided_and_is_then_lit_as_a_front() {
    on_both(|studio| {
        let [single, double] = [false, true].map(|double_sided| {
            let set = Set::new(studio);
            set.show(wall(), CLAY.material().double_sided(double_sided))
                .set(Rows::new().orientation([0.0, 1.0, 0.0, 0.0]));
            set.sun(DVec3::ONE, 2.0);
            set.shot()
        });
        single.assert_each(|_, _| CLEAR);
        assert_light(&double, |_, _| 2.0 * CLAY.reflect(DVec3::Z, DVec3::Z, DVec3::ONE));
    });
}

#[test]
fn normals_are_right_however_a_mesh_is_stretched_or_mirrored() {
    // A slope, whose normal is (1, 2, 4).
    let corners = CORNERS.map(|[x, y, _]| [x, y, -(x + 2.0 * y) / 4.0]);
    let slope = Geometry::new(&corners).indices(&[0, 1, 2, 0, 2, 3]).normals(&[[1.0, 2.0, 4.0]; 4]);
    let to_sun = DVec3::new(0.2, 0.4, 1.0);
    on_both(|studio| {
        let set = Set::new(studio);
        let slope = set.show(slope.clone(), CLAY.material());
        set.sun(to_sun, 2.0);
        for scale in [[3.0, 1.0, 0.5], [-1.0, 2.0, 1.0], [-2.0, -1.0, 1.5], [1.0, 1.0, 0.0]] {
            for size in [1e-12, 1.0, 1e12] {
                slope.set(Rows::new().scale_xyz(scale.map(|along| along * size as f32)));
                set.view.eye(Eye::new().position([0.0, 0.0, 5.0 * size]).height(size).near(size));
                let [x, y, z] = scale.map(f64::from);
                let normal = DVec3::new(z / x, 2.0 * z / y, 4.0);
                assert_light(&set.shot(), |_, _| 2.0 * CLAY.reflect(normal, DVec3::Z, to_sun));
            }
        }
    });
}

#[test]
fn a_skin_moves_vertices_and_turns_their_normals() {
    let (sin, cos) = 0.4_f64.sin_cos();
    let turned = proto::Quaternion { x: 0.0, y: 0.2_f64.sin(), z: 0.0, w: 0.2_f64.cos() };
    let joint = |x: f64| proto::Joint {
        position: Some([x, 0.0, 0.0].into()),
        orientation: Some(turned),
        ..Default::default()
    };
    let model = proto::Model {
        parts: vec![proto::Part { skin: Some(0), ..Default::default() }],
        geometries: vec![proto::Geometry {
            joints: bytemuck::cast_slice(&[[0_u16, 1, 0, 0]; 4]).to_vec().into(),
            weights: bytemuck::cast_slice(&[[0.75_f32, 0.25, 0.0, 0.0]; 4]).to_vec().into(),
            ..wall().into()
        }],
        joints: vec![joint(0.0), joint(4.0 * cos)],
        skins: vec![proto::Skin { joints: vec![0, 1], ..Default::default() }],
        ..Default::default()
    };
    on_both(|studio| {
        let set = Set::new(studio);
        set.show(model.clone(), CLAY.material());
        set.sun(DVec3::ONE, 2.0);
        let shot = set.shot();
        assert_eq!(shot.at(15, 16), CLEAR);
        assert_near(
            shot.at(16, 16),
            2.0 * CLAY.reflect(DVec3::new(sin, 0.0, cos), DVec3::Z, DVec3::ONE),
            "on the skin",
        );
    });
}

#[test]
fn blended_surfaces_are_laid_from_far_to_near_in_srgb_values_and_hide_behind_opaque_ones() {
    on_both(|studio| {
        let set = Set::new(studio);
        set.configure(ViewOptions::new().background(WHITE).ids(true));
        let glass = set.show(wall(), unlit().color([255, 0, 0, 153]));
        let faded = set.show(wall(), unlit());
        let post = set.show(wall(), unlit());
        post.set(Rows::new().position([1.5, 0.0, 2.0]).tint(BLUE).id(3));
        for (z, expected, id) in [(1.0, [204, 102, 51], 1), (-1.0, [128, 179, 51], 2)] {
            glass.set(Rows::new().position([0.0, 0.0, z]).id(1));
            faded.set(Rows::new().tint([0, 255, 0, 128]).id(2));
            let image = set.image();
            let pixel = image.pixel(5, 5);
            assert!(pixel.iter().zip(expected).all(|(got, level)| got.abs_diff(level) <= 1), "{pixel:?}");
            assert_eq!((image.pixel(30, 5), image.id(30, 5), image.id(5, 5)), (&BLUE[..], Some(3), Some(id)));
        }
    });
}

#[test]
fn only_a_blended_material_that_is_under_half_opaque_has_no_id() {
    on_both(|studio| {
        let cases = [
            (Alpha::Blend, 127, 255, 0),
            (Alpha::Blend, 128, 9, 5),
            (Alpha::Opaque, 0, 9, 5),
            (Alpha::Mask, 128, 9, 5),
        ];
        for (alpha, own, tint, id) in cases {
            let set = Set::new(studio);
            let material = unlit().color([255, 255, 255, own]).alpha(alpha);
            set.show(wall(), material).set(Rows::new().tint([255, 255, 255, tint]).id(5));
            let without = set.image();
            set.configure(ViewOptions::new().ids(true).depth(true));
            let image = set.image();
            assert_eq!((image.id(9, 9), image.depth(9, 9).unwrap().is_finite()), (Some(id), id != 0));
            let share = if alpha == Alpha::Blend { f64::from(own) / 255.0 } else { 1.0 };
            assert_eq!(f64::from(image.pixel(9, 9)[3]), (share * f64::from(tint)).round());
            assert_eq!(image.data, without.data);
        }
    });
}

#[test]
fn the_inside_of_a_blended_shell_is_under_its_outside() {
    // A red front, and then a blue wall behind it that faces away.
    let corners = [CORNERS, CORNERS.map(|[x, y, _]| [-x, y, -1.0])].concat();
    let shell = Geometry::new(&corners)
        .indices(&[0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7])
        .colors(&[[RED; 4], [BLUE; 4]].concat());
    on_both(|studio| {
        let set = Set::new(studio);
        set.show(shell.clone(), unlit().color([255, 255, 255, 204]).double_sided(true));
        set.configure(ViewOptions::new().background([0, 0, 0, 255]));
        set.shot().assert_each(|_, _| [204, 0, 41, 255]);
    });
}

#[test]
fn lines_and_points_are_a_pixel_wide_and_unlit_without_normals() {
    let at = |x, y| point(x, y).as_vec3().to_array();
    on_both(|studio| {
        let set = Set::new(studio);
        let line =
            Geometry::new(&[[-2.0, at(0, 4)[1], 0.0], [2.0, at(0, 4)[1], 0.0]]).topology(Topology::Lines);
        set.show(line, MaterialOptions::new().color(RED)).set(Rows::new().id(1));
        set.show(Geometry::new(&[at(7, 20)]).topology(Topology::Points), MaterialOptions::new().color(BLUE))
            .set(Rows::new().id(2));
        for samples in [1, 4] {
            set.configure(ViewOptions::new().samples(samples));
            set.shot().assert_each(|x, y| {
                if y == 4 {
                    RED
                } else if (x, y) == (7, 20) {
                    BLUE
                } else {
                    CLEAR
                }
            });
        }
        assert_eq!(
            [(9, 4), (7, 20), (8, 20)].map(|(x, y)| set.view.pick(x, y).wait().unwrap()),
            [Some(1), Some(2), None]
        );
    });
}

#[test]
fn a_picture_of_several_tiles_has_no_seams_and_picks_agree_with_its_ids() {
    on_both(|studio| {
        for [width, height] in [[4200, 6], [6, 2100]] {
            let set = Set::new(studio);
            set.configure(ViewOptions::new().size(width, height).ids(true).depth(true));
            // A unit is a pixel. Slanted strips lean back across the seam at 2048.
            set.view.eye(
                Eye::new()
                    .height(height.into())
                    .position([width.into(), -f64::from(height), 99.0].map(|at| at / 2.0))
                    .orientation([0.0, 0.0, 0.0, 1.0]),
            );
            let place = |along: f32| if width > height { [along, -3.0, 0.0] } else { [3.0, -along, 0.0] };
            let positions: Vec<_> = (0..12).map(|strip| place(2030.0 + 3.1 * strip as f32)).collect();
            let strips =
                Rows::new().position(&positions).scale_xyz([1.0, 9.0, 1.0]).orientation([0.0, 0.1, 0.3, 1.0]);
            set.show(wall(), unlit()).set(strips.id(&Vec::from_iter(1..=12_u32)).tint(BLUE));
            set.show(wall(), CLAY.material())
                .set(Rows::new().position([0.0, 0.0, -20.0]).scale(5000.0).id(99));
            let lamp =
                Lamp { position: DVec3::from(place(2080.0).map(f64::from)), radius: 90.0, intensity: 500.0 };
            set.lamps().set(Rows::new().position(&[place(2080.0)]).radius(90.0).intensity(500.0));
            let image = set.image();
            let pixel = |along, across| if width > height { (along, across) } else { (across, along) };
            for (x, y) in [0, 2000, 2085, 2099].map(|along| pixel(along, 2)) {
                let point = DVec3::new(f64::from(x) + 0.5, -f64::from(y) - 0.5, 0.0);
                let lamp = Lamp { position: lamp.position + 20.0 * DVec3::Z, ..lamp };
                assert_near(
                    image.pixel(x, y).try_into().unwrap(),
                    lamp.light(CLAY, point, DVec3::Z),
                    "behind the strips",
                );
                assert!((image.depth(x, y).unwrap() - 69.5).abs() < 1e-3);
            }
            let seam: Vec<_> =
                (2040..2056).flat_map(|along| (0..6).map(move |across| pixel(along, across))).collect();
            let picked =
                set.view.picks(seam.iter().map(|&(x, y)| Pick::point(x as i32, y as i32))).wait().unwrap();
            let ids: Vec<_> = seam.iter().map(|&(x, y)| vec![image.id(x, y).unwrap()]).collect();
            assert_eq!(picked, ids);
            assert!([6, 7].iter().all(|&id| ids.contains(&vec![id])), "{ids:?}");
            assert!(seam.iter().all(|&(x, y)| image.pixel(x, y)[3] == 255));
        }
    });
}
