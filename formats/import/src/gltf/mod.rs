//! glTF 2.0, as JSON or GLB, to a `Model`.
//!
//! The `gltf` crate gives the document's types. Its readers trust a file, so ranges are checked and values read here.
//! What holds for any model, such as that its joints have no cycle, is left to whoever checks the model, and
//! [`Origins`] then says which element of the file was at fault.

mod accessor;
mod animations;
mod container;
mod gloss;
mod materials;
mod morphs;
mod nodes;
mod origins;
mod primitives;
mod sources;
mod vertices;

use std::collections::BTreeSet;
use std::fmt::Display;

use gltf::json::extensions::scene::khr_lights_punctual::Light;
use gltf::json::root::Get;
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Root, Value};
use multiplane_proto::{Document, Error, ErrorCode, Model, limits};
use serde::Deserialize;

pub use self::container::is_model;
use self::materials::Materials;
pub use self::origins::Origins;
use self::primitives::Primitives;
use self::sources::Sources;
pub use self::sources::is_buffer;
pub(crate) use self::sources::references;
use crate::document::{Files, bad};

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
const WEBP: &str = "EXT_texture_webp";
const TRANSFORM: &str = "KHR_texture_transform";
const EXTENSIONS: [&str; 8] = [
    INSTANCING,
    WEBP,
    TRANSFORM,
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
];
/// What is ignored has to fit in an outcome.
const MOST_IGNORED: usize = 64;

/// A file's default scene, what the file uses that is not drawn, and where the model's pieces came from.
pub fn read_model(document: &Document) -> Result<(Model, Vec<String>, Origins), Error> {
    let files = Files::new(document)?;
    let name = &files.root().name;
    let (root, chunk) = container::parse(files.root())?;
    let file = Gltf { name, root: &root };
    let mut notes = Notes { file, ignored: BTreeSet::new(), origins: Origins::new(name), bytes: 0 };
    for extension in root.extensions_used.iter().filter(|used| !EXTENSIONS.contains(&used.as_str())) {
        notes.ignore(extension);
    }
    let sources = Sources::gather(file, files, chunk)?;
    let (mut primitives, mut materials) = (Primitives::default(), Materials::default());
    let (morphs, morphed) = morphs::read(file, &mut notes)?;
    let mut model = nodes::read(&sources, &morphed, &mut primitives, &mut materials, &mut notes)?;
    let clips = animations::plan(&sources, &morphed, &mut notes)?;

    // All that follows has been counted.
    model.morphs = morphs;
    model.geometries = primitives.read()?;
    model.clips = animations::read(clips, &mut model.joints, &root)?;
    (model.materials, model.textures) = materials.finish();
    Ok((model, notes.ignored.into_iter().collect(), notes.origins))
}

/// A parsed file, with the name that its errors give.
#[derive(Clone, Copy)]
struct Gltf<'a> {
    name: &'a str,
    root: &'a Root,
}

/// One of the lists that an index may point into.
trait Listed {
    const LIST: &str;
}

macro_rules! listed {
    ($($kind:ty: $list:literal,)*) => { $(impl Listed for $kind { const LIST: &str = $list; })* };
}

listed! {
    json::Accessor: "accessors",
    json::Buffer: "buffers",
    json::buffer::View: "bufferViews",
    json::Image: "images",
    json::Material: "materials",
    json::Mesh: "meshes",
    json::Node: "nodes",
    json::texture::Sampler: "samplers",
    json::Scene: "scenes",
    json::Skin: "skins",
    json::Texture: "textures",
    Light: "lights",
}

impl<'a> Gltf<'a> {
    fn bad(self, element: impl Display, rule: impl Display) -> Error {
        bad(self.name, element, rule)
    }

    /// What `element` points at.
    fn get<T: Listed>(self, element: impl Display, index: Index<T>) -> Result<&'a T, Error>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| self.bad(element, format!("there is no {}[{index}]", T::LIST)))
    }

    fn valid<T>(self, element: impl Display, value: Checked<T>) -> Result<T, Error> {
        match value {
            Checked::Valid(value) => Ok(value),
            Checked::Invalid => Err(self.bad(element, "is not one of the values that glTF allows")),
        }
    }

    /// An extension of `element` that the crate has no type for.
    fn extension<T: Deserialize<'a>>(
        self,
        element: impl Display,
        others: Option<&'a serde_json::Map<String, Value>>,
        name: &str,
    ) -> Result<Option<T>, Error> {
        let read = others.and_then(|others| others.get(name)).map(T::deserialize).transpose();
        read.map_err(|error| self.bad(format_args!("{element}.extensions.{name}"), error))
    }

    fn check_limit(self, element: impl Display, what: &str, count: u64, limit: u64) -> Result<(), Error> {
        check_limit(self.name, element, what, count, limit)
    }
}

fn check_limit(file: &str, element: impl Display, what: &str, count: u64, limit: u64) -> Result<(), Error> {
    let named = |error: Error| Error { code: ErrorCode::Limit.into(), ..bad(file, element, error.rule) };
    Error::check_limit("", what, count, limit).map_err(named)
}

/// What is gathered on the way.
struct Notes<'a> {
    file: Gltf<'a>,
    ignored: BTreeSet<String>,
    origins: Origins,
    /// What unpacking will take. A file may use the same bytes any number of times, or have none for its values.
    bytes: u64,
}

impl Notes<'_> {
    fn ignore(&mut self, what: &str) {
        if self.ignored.len() < MOST_IGNORED {
            self.ignored.insert(format!("{what:.80}"));
        }
    }

    fn take(&mut self, element: impl Display, bytes: u64) -> Result<(), Error> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.file.check_limit(
            element,
            "bytes of meshes and materials",
            self.bytes,
            limits::SESSION_MESH_BYTES,
        )
    }
}
