//! A file's materials, textures and lights.

use std::f64::consts::FRAC_PI_2;

use image::{ImageFormat, Rgba, RgbaImage};
use multiplane_client::MeshOptions;
use multiplane_proto::*;
use serde_json::{Value, json};

use super::gltf::{Gltf, UVS, encoded, png};
use super::stand::{assert_alike, bytes, card, dressed};
use crate::support::art::{BLUE, GREEN, RED, WHITE};
use crate::support::studio::{Studio, on_both};
use crate::tiled::folder::noise;

fn color(red: f32, green: f32, blue: f32, alpha: f32) -> Option<LinearColor> {
    Some(LinearColor { red, green, blue, alpha: Some(alpha) })
}

fn map(texture: u32) -> Option<TextureMap> {
    Some(TextureMap { texture, ..TextureMap::default() })
}

fn file(material: Value, images: &[&RgbaImage]) -> Gltf {
    Gltf::with(|file| {
        *file.material() = material;
        images.iter().for_each(|image| _ = file.texture(&png(image)));
    })
}

/// With glTF's defaults, which are not the protocol's.
fn metal() -> Material {
    Material { metallic: Some(1.0), roughness: Some(1.0), ..Material::default() }
}

#[test]
fn each_factor_and_map_is_that_of_the_protocol() {
    let images = [1, 2, 3, 4, 5].map(|seed| noise(4, 4, seed));
    let images = images.each_ref();
    let cases = [
        (json!({}), metal()),
        (
            json!({
                "pbrMetallicRoughness": {
                    "baseColorFactor": [0.9, 0.5, 0.7, 0.5], "metallicFactor": 0.25, "roughnessFactor": 0.75,
                    "baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1},
                },
                "normalTexture": {"index": 2, "scale": 0.5},
                "occlusionTexture": {"index": 3, "strength": 0.75},
                "emissiveTexture": {"index": 4},
                "emissiveFactor": [0.1, 0.0, 0.05],
                "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 2}},
            }),
            Material {
                color: color(0.9, 0.5, 0.7, 0.5),
                metallic: Some(0.25),
                roughness: Some(0.75),
                color_map: map(0),
                metallic_roughness_map: map(1),
                normal_map: map(2),
                normal_scale: Some(0.5),
                occlusion_map: map(3),
                occlusion_strength: Some(0.75),
                emissive_map: map(4),
                emissive: color(0.2, 0.0, 0.1, 1.0),
                ..Material::default()
            },
        ),
        (
            json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 0.5]}, "extensions": {"KHR_materials_unlit": {}}}),
            Material { alpha: Alpha::Blend.into(), color: color(1.0, 0.0, 0.0, 0.5), unlit: true, ..metal() },
        ),
        (
            json!({"alphaMode": "MASK", "alphaCutoff": 0.2, "pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 0.3], "roughnessFactor": 1.0001}}),
            Material { color: color(0.0, 1.0, 0.0, 1.0), ..metal() },
        ),
    ];
    on_both(|studio| {
        for (json, material) in &cases {
            studio.assert_twins(&file(json.clone(), &images), dressed(card(), *material, &images));
        }
        studio.assert_twins(
            &Gltf::with(|file| file.primitive()["material"] = json!(null)),
            dressed(card(), metal(), &[]),
        );
        let mut turned = Gltf::with(|file| file.json["nodes"][0]["rotation"] = json!([0, 1, 0, 0]));
        assert!(studio.look(&turned).0.iter().all(|&byte| byte == 0));
        turned.material()["doubleSided"] = true.into();
        assert_eq!(studio.look(&turned).at(25, 25), studio.look(card()).at(15, 25));
    });
}

fn quarters() -> RgbaImage {
    RgbaImage::from_fn(2, 2, |x, y| Rgba([RED, GREEN, BLUE, WHITE][(2 * y + x) as usize]))
}

/// Unlit and nearest.
fn plain(info: Value, sampler: Value) -> Gltf {
    let mut file = file(
        json!({"pbrMetallicRoughness": {"baseColorTexture": info}, "extensions": {"KHR_materials_unlit": {}}}),
        &[&quarters()],
    );
    file.json["textures"][0]["sampler"] = file.push("samplers", sampler).into();
    file.json["samplers"][0]["magFilter"] = 9728.into();
    file
}

/// Near the card's top left, top right, bottom left and bottom right.
fn corners(studio: &Studio, file: &Gltf) -> [[u8; 4]; 4] {
    let shot = studio.look(file);
    [shot.at(11, 11), shot.at(19, 11), shot.at(11, 28), shot.at(27, 28)]
}

#[test]
fn textures_wrap_and_are_scaled_turned_and_moved_as_gltf_says() {
    let moved = |transform| json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    let cases = [
        (json!({"index": 0}), json!({}), [RED, GREEN, BLUE, WHITE]),
        (moved(json!({"offset": [0.5, 0]})), json!({}), [GREEN, RED, WHITE, BLUE]),
        (
            moved(json!({"offset": [1, 1]})),
            json!({"wrapS": 33071, "wrapT": 33648}),
            [WHITE, WHITE, GREEN, GREEN],
        ),
        // (u, v) becomes (v, 1 - u).
        (moved(json!({"offset": [0, 1], "rotation": FRAC_PI_2})), json!({}), [BLUE, RED, WHITE, GREEN]),
        // It is scaled before it is turned: (v, 1 - u / 2).
        (
            moved(json!({"offset": [0, 1], "rotation": FRAC_PI_2, "scale": [0.5, 1]})),
            json!({}),
            [BLUE, BLUE, WHITE, WHITE],
        ),
    ];
    on_both(|studio| {
        for (info, sampler, expected) in &cases {
            assert_eq!(corners(studio, &plain(info.clone(), sampler.clone())), *expected, "{info}");
        }
        for (info, set) in [
            (json!({"index": 0, "texCoord": 1}), 1),
            (json!({"index": 0, "texCoord": 5}), 5),
            (moved(json!({"texCoord": 2})), 2),
        ] {
            let mut file = plain(info, json!({}));
            file.attribute(&format!("TEXCOORD_{set}"), |file| file.floats(&UVS.map(|[u, v]| [u, 1.0 - v])));
            assert_eq!(corners(studio, &file), [BLUE, WHITE, RED, GREEN]);
        }
        let mut webp = plain(json!({"index": 0}), json!({}));
        webp.texture(&encoded(&image::imageops::flip_horizontal(&quarters()), ImageFormat::WebP));
        webp.json["textures"][0]["extensions"] = json!({"EXT_texture_webp": {"source": 1}});
        assert_eq!(corners(studio, &webp), [GREEN, RED, WHITE, BLUE]);
    });
}

#[test]
fn a_normal_map_has_its_own_transform_and_the_files_tangents() {
    let (image, tangents, normals) =
        (noise(4, 4, 1), [[0.0, 1.0, 0.0, -1.0_f32]; 4], [[0.0, 0.0, 1.0_f32]; 4]);
    let mut file = file(
        json!({"normalTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 1]}}}}),
        &[&image],
    );
    file.attribute("NORMAL", |file| file.floats(&normals));
    file.attribute("TANGENT", |file| file.floats(&tangents));
    let normal_map = Some(TextureMap { scale: Some([2.0, 1.0].into()), ..TextureMap::default() });
    let geometry = Geometry { normals: bytes(&normals), tangents: bytes(&tangents), ..card() };
    on_both(|studio| {
        studio.assert_twins(&file, dressed(geometry.clone(), Material { normal_map, ..metal() }, &[&image]))
    });
}

#[test]
fn specular_glossiness_becomes_the_paint_or_the_metal_that_it_describes() {
    let gloss = |gloss, images: &[&RgbaImage]| {
        file(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": gloss}}), images)
    };
    let twin = |color, metallic| {
        dressed(
            card(),
            Material { color, metallic: Some(metallic), roughness: Some(0.6), ..Material::default() },
            &[],
        )
    };
    let texel = |texel| RgbaImage::from_pixel(1, 1, Rgba(texel));
    on_both(|studio| {
        let paint = json!({"diffuseFactor": [0.8, 0.1, 0.1, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.4});
        studio.assert_twins(&gloss(paint, &[]), twin(color(0.8, 0.1, 0.1, 1.0), 0.0));
        let gold =
            json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.8, 0.3], "glossinessFactor": 0.4});
        studio.assert_twins(&gloss(gold, &[]), twin(color(1.0, 0.8, 0.3, 1.0), 1.0));
        let maps = json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}});
        studio.assert_twins(
            &gloss(maps.clone(), &[&texel(GREEN), &texel([56, 56, 56, 102])]),
            twin(color(0.0, 1.0, 0.0, 1.0), 0.0),
        );
        studio.assert_twins(
            &gloss(maps, &[&texel([0, 0, 0, 255]), &texel([255, 255, 0, 102])]),
            twin(color(1.0, 1.0, 0.0, 1.0), 1.0),
        );
    });
}

#[test]
fn lights_hang_from_their_nodes_and_can_be_turned_down() {
    let usual = ModelLight { joint: Some(0), intensity: 1.0, ..ModelLight::default() };
    let cases = [
        (
            json!({"type": "directional", "color": [1, 0.5, 0]}),
            ModelLight { sun: true, color: color(1.0, 0.5, 0.0, 1.0), ..usual },
        ),
        (
            json!({"type": "point", "intensity": 2, "range": 1.5}),
            ModelLight { intensity: 2.0, radius: Some(1.5), ..usual },
        ),
        (
            json!({"type": "spot", "spot": {"innerConeAngle": 0.25, "outerConeAngle": 0.5}}),
            ModelLight { cone: Some([1.0, 0.5].into()), ..usual },
        ),
    ];
    on_both(|studio| {
        for (json, light) in &cases {
            let file = Gltf::with(|file| {
                file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [json]}});
                file.push(
                    "nodes",
                    json!({"translation": [-0.5, 0, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}}),
                );
                file.json["nodes"][0]["children"] = json!([1]);
            });
            let joints = vec![Joint { position: Some([-0.5, 0.0, 1.0].into()), ..Joint::default() }];
            let twin = |light| Model {
                joints: joints.clone(),
                lights: vec![light],
                ..dressed(card(), Material::default(), &[])
            };
            studio.assert_twins(&file, twin(*light));
            let dimmed = studio.look(MeshOptions::from(&file).brightness(0.25));
            assert_alike(
                &dimmed,
                &studio.look(twin(ModelLight { intensity: light.intensity / 4.0, ..*light })),
            );
            assert!(dimmed.at(15, 20)[0] < studio.look(&file).at(15, 20)[0]);
            studio.assert_card(MeshOptions::from(&file).brightness(0.0));
        }
    });
}

#[test]
fn what_is_optional_and_not_drawn_is_listed() {
    let file = Gltf::with(|file| {
        file.json["extensionsUsed"] =
            json!(["KHR_materials_unlit", "KHR_materials_sheen", "KHR_animation_pointer"]);
        file.material()["extensions"] = json!({"KHR_materials_sheen": {"sheenRoughnessFactor": 1}});
        file.json["nodes"][0]["camera"] = file.push("cameras", json!({"type": "perspective"})).into();
        file.animate(0, "weights", "LINEAR", &[0.0], &[1.0_f32]);
        file.animate(0, "pointer", "LINEAR", &[0.0], &[1.0_f32]);
        file.json["animations"][1]["channels"][0]["target"]["node"] = json!(null);
    });
    on_both(|studio| {
        studio.assert_card(&file);
        assert_eq!(
            studio.info(&file).ignored,
            [
                "KHR_animation_pointer",
                "KHR_materials_sheen",
                "cameras",
                "the animation of weights with no morph targets"
            ]
        );
    });
}
