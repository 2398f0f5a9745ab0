//! However a file is damaged, decoding it ends with a mesh or with an error about the file.

use fastrand::Rng;
use glam::{Mat4, Quat, Vec3};
use multiplane_proto::command::Kind;
use multiplane_proto::{SetMesh, set_mesh};
use multiplane_scene::Transaction;
use serde_json::{Value, json};

use super::gltf::{Gltf, U8, document, png};
use crate::support::raw::frame;
use crate::tiled::folder::noise;

fn decodes(glb: Vec<u8>) -> bool {
    let set =
        SetMesh { source: Some(set_mesh::Source::Document(document("a.glb", glb))), ..SetMesh::default() };
    let decoded = Transaction::decode(frame([Kind::SetMesh(set.into())]));
    decoded
        .inspect_err(|error| {
            assert!(error.field.ends_with(".document") && error.rule.starts_with("a.glb: "), "{error}")
        })
        .is_ok()
}

fn pointers(value: &Value, pointer: String, all: &mut Vec<String>) {
    let named = value.as_object().into_iter().flatten().map(|(key, inner)| (key.clone(), inner));
    let numbered =
        value.as_array().into_iter().flatten().zip(0..).map(|(inner, at): (_, u32)| (at.to_string(), inner));
    named.chain(numbered).for_each(|(key, inner)| pointers(inner, format!("{pointer}/{key}"), all));
    all.push(pointer);
}

/// Checks that some of the damaged copies were read, and that some were not.
pub fn damage(sound: &Gltf, rounds: u64) {
    assert!(decodes(sound.glb()));
    let mut all = Vec::new();
    pointers(&sound.json, String::new(), &mut all);
    let odd = json!([
        null,
        [],
        {},
        "",
        "MAT4",
        "VEC3",
        true,
        -1,
        0.5,
        1e11,
        1e-40,
        1e39,
        5121,
        5126,
        65536,
        u64::MAX
    ]);
    let read = (0..rounds).filter(|&seed| {
        let (mut rng, mut file) = (Rng::with_seed(seed), sound.clone());
        for _ in 0..rng.usize(..3) {
            let value = if rng.bool() {
                rng.u8(..12).into()
            } else {
                rng.choice(odd.as_array().unwrap()).unwrap().clone()
            };
            file.json.pointer_mut(rng.choice(&all).unwrap()).into_iter().for_each(|old| *old = value.clone());
        }
        let mut glb = file.glb();
        for _ in 0..rng.usize(..3) {
            let at = if rng.u8(..16) == 0 {
                rng.usize(..28)
            } else {
                glb.len() - 1 - rng.usize(..file.buffer.len())
            };
            glb[at] = [0, 127, 255, rng.u8(..)][rng.usize(..4)];
        }
        decodes(glb)
    });
    assert!((rounds / 10..rounds * 9 / 10).contains(&(read.count() as u64)));
}

#[test]
fn a_file_with_every_feature_survives_damage() {
    let file = Gltf::with(|file| {
        let texture = json!({"index": file.texture(&png(&noise(3, 5, 1))), "extensions": {"KHR_texture_transform": {"texCoord": 0}}});
        let gloss = json!({"diffuseTexture": texture, "specularGlossinessTexture": texture});
        *file.material() = json!({"alphaMode": "MASK", "normalTexture": texture, "extensions": {"KHR_materials_pbrSpecularGlossiness": gloss}});
        file.attribute("NORMAL", |file| file.floats(&[Vec3::Z; 4]));
        file.attribute("COLOR_0", |file| file.normalized(&[[200_u8; 3]; 4], U8, "VEC3"));
        for set in 0..2 {
            file.attribute(&format!("JOINTS_{set}"), |file| file.accessor(&[[0_u8, 1, 0, 1]; 4], U8, "VEC4"));
            file.attribute(&format!("WEIGHTS_{set}"), |file| file.floats(&[[0.25_f32; 4]; 4]));
        }
        (file.primitive()["targets"], file.primitive()["mode"]) =
            (json!([{"POSITION": 0, "NORMAL": 0}]), 5.into());
        file.json["accessors"][0]["sparse"] = json!({"count": 2, "indices": {"bufferView": 1, "componentType": U8}, "values": {"bufferView": 0}});
        file.json["bufferViews"][0]["byteStride"] = 12.into();
        file.json["skins"] =
            json!([{"joints": [1, 2], "inverseBindMatrices": file.floats(&[Mat4::IDENTITY; 2])}]);
        file.json["extensions"] =
            json!({"KHR_lights_punctual": {"lights": [{"type": "spot", "range": 2, "spot": {}}]}});
        file.json["nodes"] = json!([
            {"mesh": 0, "skin": 0, "weights": [0.5], "children": [1]},
            {"children": [2], "matrix": Mat4::from_translation(Vec3::X).to_cols_array(), "extensions": {"KHR_lights_punctual": {"light": 0}}},
            {"mesh": 0, "rotation": [0, 0, 1, 1], "scale": [1, 2, 3], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0}}}},
        ]);
        file.animate(1, "rotation", "CUBICSPLINE", &[0.0, 1.0], &[Quat::from_rotation_x(1.0); 6]);
        file.animate(2, "scale", "LINEAR", &[0.0, 1.0], &[Vec3::ONE; 2]);
    });
    damage(&file, 3000);
}
