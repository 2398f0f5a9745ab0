//! Bad files get an error that names the element, and change nothing.

use glam::{Mat4, Quat, Vec3};
use image::RgbaImage;
use multiplane_proto::command::Kind;
use multiplane_proto::{Document, ErrorCode, SetMesh, set_mesh};
use serde_json::{Value, json};

use super::gltf::{F32, Gltf, U8, U32, document, png};
use crate::support::victim::Victim;

async fn reject(cases: impl IntoIterator<Item = (Document, &'static str)>, code: ErrorCode) {
    let set = |document| {
        Kind::SetMesh(
            SetMesh { source: Some(set_mesh::Source::Document(document)), ..SetMesh::default() }.into(),
        )
    };
    let cases =
        cases.into_iter().map(|(document, rule)| (set(document), code, "set_mesh.document", None, rule));
    Victim::new().await.reject_each(cases.collect()).await;
}

fn with(change: impl FnOnce(&mut Gltf)) -> Document {
    Gltf::with(change).document()
}

/// The card, with a value at a path such as `nodes/0/mesh`.
fn set(path: &str, value: Value) -> Document {
    with(|file| {
        *path.split('/').fold(&mut file.json, |at, key| match key.parse::<usize>() {
            Ok(place) => &mut at[place],
            Err(_) => &mut at[key],
        }) = value
    })
}

fn paint(file: &mut Gltf, image: &[u8]) {
    file.material()["emissiveTexture"] = json!({"index": file.texture(image)});
}

fn skin(file: &mut Gltf, skin: Value, joint: u8) {
    file.json["nodes"][0]["skin"] = file.push("skins", skin).into();
    file.attribute("JOINTS_0", |file| file.accessor(&[[joint; 4]; 4], U8, "VEC4"));
    file.attribute("WEIGHTS_0", |file| file.floats(&[[0.25_f32; 4]; 4]));
}

#[tokio::test]
async fn a_damaged_container_is_named() {
    let (card, glb) = (Gltf::card(), Gltf::card().glb());
    let patched = |at: usize, byte| document("a.glb", [&glb[..at], &[byte, 0], &glb[at + 2..]].concat());
    let cases = [
        (document("a.glb", ""), "a.glb: is empty"),
        (document("a.glb", "version https://git-lfs"), "a.glb: is neither GLB nor glTF's JSON"),
        (document("a.glb", &glb[..7]), "a.glb: is cut short: it has 7 bytes"),
        (document("a.glb", &glb[..200]), "a.glb: is cut short: it has 200 bytes"),
        (patched(4, 1), "is GLB of version 1"),
        (patched(8, 3), "is a damaged GLB"),
        (patched(16, 3), "is a damaged GLB"),
        (document("a.gltf", &card.text("")[..40]), "a.gltf: is not valid JSON: EOF while parsing"),
        (document("a.gltf", "{}"), "it has no `asset`"),
        (document("a.gltf", card.json.to_string()), "buffers[0]: has no uri"),
        (
            document("a.gltf", card.text("data:;base64,AAAA")),
            "buffers[0]: it is cut short: it has 3 bytes of 104",
        ),
        (document("a.gltf", card.text("data:;base64,A!AA")), "buffers[0]: its base64 is damaged"),
        (document("a.gltf", card.text("https://models.invalid/a.bin")), "buffers[0]: no URL is fetched"),
        (set("asset/version", json!("1.0")), "is glTF 1.0, and only 2.0 can be read"),
        (
            set("extensionsRequired", json!(["KHR_materials_unlit", "KHR_draco_mesh_compression"])),
            "it needs KHR_draco_mesh_compression, which",
        ),
        (set("nodes/0/scale", json!("big")), "model.glb: nodes[0].scale: invalid type"),
        (with(|file| file.buffer.truncate(40)), "buffers[0]: it is cut short: it has 40 bytes of 104"),
    ];
    reject(cases, ErrorCode::BadDocument).await;
}

#[tokio::test]
async fn a_bad_element_is_named() {
    let sparse =
        json!({"count": 1, "indices": {"bufferView": 0, "componentType": U32}, "values": {"bufferView": 0}});
    let cases = [
        (set("scene", json!(3)), "scene: there is no scenes[3]"),
        (set("scenes/0/nodes", json!([])), "its scene has no mesh and no light"),
        (set("nodes/0/mesh", json!(1)), "nodes[0]: there is no meshes[1]"),
        (set("nodes/0/children", json!([4])), "nodes[0].children: there is no nodes[4]"),
        (set("nodes/0/children", json!([0])), "nodes[0]: it hangs from itself, through a cycle"),
        (
            set("nodes", json!([{"mesh": 0, "children": [1]}, {"children": [0]}])),
            "nodes[0]: it hangs from itself",
        ),
        (
            set("nodes", json!([{"children": [1]}, {"children": [2]}, {"children": [1]}])),
            "nodes[1]: is a child of both nodes[0] and nodes[2]",
        ),
        (set("nodes/0/rotation", json!([0, 0, 0, 0])), "nodes[0].rotation: is zero"),
        (
            set("nodes/0/translation", json!([0, 1e39, 0])),
            "nodes[0].translation.y: inf is not a finite number",
        ),
        (
            set("nodes/0/extensions", json!({"KHR_lights_punctual": {"light": 0}})),
            "nodes[0]: there is no lights[0]",
        ),
        (
            set("meshes/0/primitives/0/mode", json!(9)),
            "meshes[0].primitives[0].mode: is not one of the values",
        ),
        (set("meshes/0/primitives/0/attributes/POSITION", json!(7)), "there is no accessors[7]"),
        (
            set("meshes/0/primitives/0/attributes/NORMAL", json!(2)),
            "attributes.NORMAL: accessors[2] is VEC2, and must be VEC3",
        ),
        (set("materials/0/normalTexture", json!({"index": 0})), "materials[0]: there is no textures[0]"),
        (set("textures", json!([{"source": 2}])), "textures[0]: there is no images[2]"),
        (set("accessors/2/count", json!(3)), "accessors[2] has 3 elements, and there are 4 positions"),
        (
            set("accessors/1/count", json!(5)),
            "meshes[0].primitives[0].indices: 5 indices do not make whole triangles",
        ),
        (set("accessors/1/componentType", json!(F32)), "accessors[1]: must hold unsigned integers"),
        (set("accessors/0/count", json!(5)), "accessors[0]: ends at byte 60 of bufferViews[0], which has 48"),
        (set("accessors/0/byteOffset", json!(u64::MAX)), "accessors[0]: ends at byte"),
        (
            set("accessors/0/sparse", sparse),
            "accessors[0]: its sparse index 3212836864 is past its 4 elements",
        ),
        (
            set("bufferViews/2/byteLength", json!(33)),
            "bufferViews[2]: ends at byte 105 of buffers[0], which has 104",
        ),
        (
            set("bufferViews/0/byteStride", json!(8)),
            "its elements have 12 bytes, and the stride of bufferViews[0] is 8",
        ),
        (
            with(|file| file.buffer[48 + 8] = 4),
            "accessors[1]: element 2 is the index 4, which is past the 4 vertices",
        ),
        (with(|file| file.buffer[28..32].fill(255)), "accessors[0]: element 2 has NaN"),
        (
            with(|file| skin(file, json!({"joints": [0]}), 1)),
            "nodes[0].skin: a vertex of its geometry names joint 1, and the skin has 1",
        ),
        (with(|file| skin(file, json!({"joints": [6]}), 0)), "skins[0].joints: there is no nodes[6]"),
        (
            with(|file| {
                let binds = file.floats(&[Mat4::IDENTITY]);
                skin(file, json!({"joints": [0, 0], "inverseBindMatrices": binds}), 0);
            }),
            "has 1 matrices, and skins[0] has 2 joints",
        ),
        (
            with(|file| file.animate(3, "scale", "STEP", &[0.0], &[Vec3::ONE])),
            "animations[0].channels[0]: there is no nodes[3]",
        ),
        (
            with(|file| file.animate(0, "scale", "STEP", &[1.0, 0.5], &[Vec3::ONE; 2])),
            "animations[0].samplers[0].times, row 1: 0.5 is before",
        ),
        (
            with(|file| file.animate(0, "scale", "CUBICSPLINE", &[0.0], &[Vec3::ONE])),
            "samplers[0].values: has 12 bytes, and needs 36",
        ),
        (
            with(|file| file.animate(0, "rotation", "STEP", &[0.0], &[Quat::IDENTITY * 0.0])),
            "samplers[0].values, row 0: is zero",
        ),
    ];
    reject(cases, ErrorCode::BadDocument).await;
    let cut = with(|file| paint(file, &png(&crate::tiled::folder::noise(16, 16, 1))[..200]));
    reject(
        [
            (with(|file| paint(file, b"words")), "images[0]: the file is not a PNG"),
            (cut, "images[0]: the image is damaged"),
        ],
        ErrorCode::BadImage,
    )
    .await;
}

#[tokio::test]
async fn a_small_file_that_would_unpack_to_too_much_is_refused_first() {
    // Accessors with no view are all zeros, however long.
    let zeros = |file: &mut Gltf, count: u64, kind| {
        file.push("accessors", json!({"count": count, "componentType": F32, "type": kind}))
    };
    let points =
        |file: &mut Gltf, count| json!({"mode": 0, "attributes": {"POSITION": zeros(file, count, "VEC3")}});
    // Only its header is ever read.
    let mut vast = png(&RgbaImage::new(1, 1));
    vast[16..24].copy_from_slice(&[8192_u32; 2].map(u32::to_be_bytes).concat());
    let checksum = crc32fast::hash(&vast[12..29]);
    vast[29..33].copy_from_slice(&checksum.to_be_bytes());
    let cases = [
        (with(|file| *file.primitive() = points(file, 1 << 30)), "1073741824 vertices is over the limit"),
        (
            with(|file| {
                file.json["meshes"][0]["primitives"] = (0..40).map(|_| points(file, 1 << 24)).collect()
            }),
            "bytes of meshes and materials",
        ),
        (
            with(|file| {
                file.animate(0, "scale", "STEP", &[0.0], &[Vec3::ONE]);
                file.json["animations"][0]["samplers"][0]["output"] = zeros(file, 1 << 31, "VEC3").into();
            }),
            "bytes of meshes and materials",
        ),
        (
            with(|file| {
                let materials = (0..13).map(|_| json!({"emissiveTexture": {"index": file.texture(&vast)}}));
                file.json["materials"] = materials.collect();
                let primitive =
                    |material| json!({"attributes": {"POSITION": 0}, "indices": 1, "material": material});
                file.json["meshes"][0]["primitives"] = (0..13).map(primitive).collect();
            }),
            "images[11]: 4294",
        ),
        (
            with(|file| {
                file.json["meshes"][0]["primitives"] = vec![file.primitive().clone(); 600].into();
                (file.json["nodes"], file.json["scenes"]) = (vec![json!({"mesh": 0}); 600].into(), json!([]));
            }),
            "parts is over the limit of 262144",
        ),
        (
            with(|file| {
                let attributes = json!({"SCALE": zeros(file, 1 << 30, "VEC3")});
                file.json["nodes"][0]["extensions"] =
                    json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
            }),
            "nodes and instances is over the limit",
        ),
        (
            document("a.gltf", format!(r#"{{"asset":[{}0]}}"#, "0,".repeat(1 << 22))),
            "values in its JSON is over the limit",
        ),
    ];
    reject(cases, ErrorCode::Limit).await;
}
