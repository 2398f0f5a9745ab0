//! Writing glTF files.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytemuck::Pod;
use image::{ImageFormat, RgbaImage};
use multiplane_proto::{Document, File};
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

/// A lopsided card that faces +z.
pub const CORNERS: [[f32; 3]; 4] = [[-1.0, 1.0, 0.0], [-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]];
pub const INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];
pub const UVS: [[f32; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]];

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// One node with the card, in white. Accessors and views 0, 1 and 2 are its positions, indices and texture coordinates.
    pub fn card() -> Gltf {
        let primitive = json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 2}, "indices": 1, "material": 0});
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [primitive]}],
            "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.5}}],
            "buffers": [{}],
        });
        let mut card = Gltf { json, buffer: Vec::new() };
        card.floats(&CORNERS);
        card.accessor(&INDICES, U32, "SCALAR");
        card.floats(&UVS);
        card
    }

    /// The card, changed.
    pub fn with(change: impl FnOnce(&mut Gltf)) -> Gltf {
        let mut card = Gltf::card();
        change(&mut card);
        card
    }

    pub fn push(&mut self, list: &str, value: Value) -> usize {
        let list =
            self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    }

    pub fn view<T: Pod>(&mut self, values: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(values)});
        self.buffer.extend(bytemuck::cast_slice::<_, u8>(values));
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.buffer.len().into();
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Pod>(&mut self, values: &[T], component: u32, kind: &str) -> usize {
        let view = self.view(values);
        self.push(
            "accessors",
            json!({"bufferView": view, "count": values.len(), "componentType": component, "type": kind}),
        )
    }

    pub fn normalized<T: Pod>(&mut self, values: &[T], component: u32, kind: &str) -> usize {
        let accessor = self.accessor(values, component, kind);
        self.json["accessors"][accessor]["normalized"] = true.into();
        accessor
    }

    pub fn floats<T: Pod>(&mut self, values: &[T]) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(size_of::<T>() / 4 - 1).unwrap_or(&"MAT4");
        self.accessor(values, F32, kind)
    }

    /// A texture of an image in the buffer.
    pub fn texture(&mut self, file: &[u8]) -> usize {
        let view = self.view(file);
        let image = self.push("images", json!({"bufferView": view}));
        self.push("textures", json!({"source": image}))
    }

    /// A clip of one channel.
    pub fn animate<T: Pod>(
        &mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        times: &[f32],
        values: &[T],
    ) {
        let sampler = json!({"input": self.floats(times), "output": self.floats(values), "interpolation": interpolation});
        let channel = json!({"sampler": 0, "target": {"node": node, "path": path}});
        self.push("animations", json!({"samplers": [sampler], "channels": [channel]}));
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute(&mut self, name: &str, accessor: impl FnOnce(&mut Gltf) -> usize) {
        let accessor = accessor(self);
        self.primitive()["attributes"][name] = accessor.into();
    }

    pub fn material(&mut self) -> &mut Value {
        &mut self.json["materials"][0]
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let [whole, first, second] = [28 + json.len() + self.buffer.len(), json.len(), self.buffer.len()]
            .map(|length| (length as u32).to_le_bytes());
        [&b"glTF\x02\0\0\0"[..], &whole, &first, b"JSON", &json, &second, b"BIN\0", &self.buffer].concat()
    }

    /// As JSON, with this for its buffer.
    pub fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        format!("{json:#}")
    }

    pub fn document(&self) -> Document {
        document("model.glb", self.glb())
    }
}

pub fn document(name: &str, content: impl Into<Vec<u8>>) -> Document {
    Document { files: vec![File { name: name.into(), content: content.into().into() }] }
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

pub fn encoded(image: &RgbaImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn png(image: &RgbaImage) -> Vec<u8> {
    encoded(image, ImageFormat::Png)
}
