//! Textures.

use glam::DVec3;
use multiplane_client::*;

use super::model::*;
use super::*;
use crate::support::studio::on_both;

const QUARTERS: [[u8; 4]; 4] =
    [[250, 20, 60, 255], [30, 200, 0, 255], [90, 130, 255, 255], [170, 255, 128, 255]];
const TO_SUN: DVec3 = DVec3::new(0.5, 0.3, 1.0);

fn quarters(texels: [[u8; 4]; 4]) -> Texture {
    Texture::rgba(2, 2, texels.concat()).filter(Filter::Nearest)
}

/// Which of four texels that fill the wall a pixel has.
fn quarter(x: u32, y: u32) -> usize {
    (y / 16 * 2 + x / 16) as usize
}

fn rgb(x: u32, y: u32) -> [u8; 3] {
    *QUARTERS[quarter(x, y)].first_chunk().unwrap()
}

fn unlit(texture: Texture) -> MaterialOptions {
    MaterialOptions::new().unlit(true).color_map(texture)
}

#[test]
fn each_map_multiplies_its_own_number() {
    on_both(|studio| {
        let lit = |material| {
            let set = Set::new(studio);
            set.show(wall(), material);
            set.sun(TO_SUN, 1.0);
            set
        };
        let light = |finish: Finish| finish.reflect(DVec3::Z, DVec3::Z, TO_SUN);
        let white = Finish { color: [255; 3], ..CLAY };
        let shot = lit(white.material().color_map(quarters(QUARTERS))).shot();
        assert_light(&shot, |x, y| light(Finish { color: rgb(x, y), ..white }));

        let shot = lit(BRASS.material().roughness(0.9).metallic_roughness_map(quarters(QUARTERS))).shot();
        assert_light(&shot, |x, y| {
            let [_, roughness, metallic] = rgb(x, y).map(|level| f64::from(level) / 255.0);
            light(Finish { roughness: 0.9 * roughness, metallic, ..BRASS })
        });

        let set = lit(CLAY.material().emissive([255, 128, 255], 1.5).emissive_map(quarters(QUARTERS)));
        set.studio.scene.lighting(Lighting::new().exposure(0.5));
        assert_light(&set.shot(), |x, y| {
            0.5 * (light(CLAY) + 1.5 * decode([255, 128, 255]) * decode(rgb(x, y)))
        });

        let set = lit(white.material().occlusion_map(quarters(QUARTERS)).occlusion_strength(0.75));
        set.studio.scene.lighting(Lighting::new().ambient(0.5).ground([255; 3]));
        assert_light(&set.shot(), |x, y| {
            light(white) + 0.5 * (0.25 + 0.75 * f64::from(rgb(x, y)[0]) / 255.0)
        });
    });
}

#[test]
fn a_normal_map_bends_light_alike_with_tangents_and_without_on_either_side_and_mirrored() {
    let bumps = [[200, 128, 230, 255], [128, 210, 220, 255], [60, 70, 210, 255], [128, 128, 255, 255]];
    on_both(|studio| {
        for geometry in [wall(), wall().tangents(&[[1.0, 0.0, 0.0, 1.0]; 4])] {
            let set = Set::new(studio);
            let material = CLAY.material().normal_map(quarters(bumps)).normal_scale(0.8).double_sided(true);
            let wall = set.show(geometry, material);
            set.sun(TO_SUN, 2.0);
            for scale in [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [-1.0, 1.0, -1.0], [1.0, -1.0, 1.0]] {
                wall.set(Rows::new().scale_xyz(scale));
                assert_light(&set.shot(), |x, y| {
                    let [x, y] = [(x, scale[0]), (y, scale[1])]
                        .map(|(at, by)| if by < 0.0 { SIDE - 1 - at } else { at });
                    let bump =
                        DVec3::from_slice(&bumps[quarter(x, y)].map(|level| f64::from(level) / 127.5 - 1.0));
                    let front = bump * DVec3::new(0.8, 0.8, 1.0) * DVec3::from(scale.map(f64::from));
                    2.0 * CLAY.reflect(front * f64::from(scale[2]), DVec3::Z, TO_SUN)
                });
            }
        }
    });
}

#[test]
fn texture_coordinates_are_chosen_transformed_and_wrapped() {
    on_both(|studio| {
        let check = |texture: Texture, texel: &dyn Fn(u32, u32) -> [u32; 2]| {
            let set = Set::new(studio);
            set.show(wall().second_uvs(&UVS.map(|[u, v]| [v, u])), unlit(texture));
            set.shot().assert_each(|x, y| QUARTERS[(texel(x, y)[0] + 2 * texel(x, y)[1]) as usize]);
        };
        let texture = || quarters(QUARTERS);
        check(texture(), &|x, y| [x / 16, y / 16]);
        check(texture().second_uvs(true), &|x, y| [y / 16, x / 16]);
        check(texture().scale(2.0, 1.0).offset(0.0, 0.25), &|x, y| [x / 8 % 2, (y + 8) / 16 % 2]);
        check(texture().rotation(std::f64::consts::FRAC_PI_2), &|x, y| [y / 16, 1 - x / 16]);
        let wrapped = texture().scale(2.0, 2.0).wrap(Wrap::Clamp, Wrap::Mirror);
        check(wrapped, &|x, y| [(x / 8).min(1), [0, 1, 1, 0][y as usize / 8]]);
    });
}

#[test]
fn a_linear_map_is_mixed_as_light_and_a_distant_one_is_averaged() {
    let stripes = || Texture::rgba(2, 1, vec![0, 0, 0, 255, 255, 255, 255, 255]);
    on_both(|studio| {
        let set = Set::new(studio);
        set.show(wall(), unlit(stripes().wrap(Wrap::Clamp, Wrap::Clamp)));
        assert_light(&set.shot(), |x, y| DVec3::splat((point(x, y).x + 0.5).clamp(0.0, 1.0)));
        for filter in [Filter::Linear, Filter::Nearest] {
            let set = Set::new(studio);
            set.show(wall(), unlit(stripes().filter(filter).scale(77.0, 77.0)));
            assert_light(&set.shot(), |_, _| DVec3::splat(0.5));
        }
    });
}

#[test]
fn a_mask_cuts_colours_ids_and_depths_and_its_edge_is_smooth_with_four_samples() {
    // Its alpha goes from 0 to 1 between the middles of its texels, at x = 8 and x = 24.
    let ramp = Texture::rgba(2, 1, vec![255, 255, 255, 0, 255, 255, 255, 255]).wrap(Wrap::Clamp, Wrap::Clamp);
    on_both(|studio| {
        let set = Set::new(studio);
        set.show(wall(), unlit(ramp.clone()).cutoff((20.75 - 8.0) / 16.0)).set(Rows::new().id(7));
        for (samples, edge) in [(1, 0), (4, 64)] {
            set.configure(ViewOptions::new().samples(samples).ids(true).depth(true));
            let image = set.image();
            for x in 0..SIDE {
                assert_eq!(
                    image.pixel(x, 9)[3],
                    [0, edge, 255][usize::from(x >= 20) + usize::from(x > 20)],
                    "at {x}"
                );
                assert_eq!(image.id(x, 9), Some(if x > 20 { 7 } else { 0 }));
                assert_eq!(image.depth(x, 9).unwrap().round(), if x > 20 { 5.0 } else { f32::INFINITY });
            }
        }
    });
}
