//! Where a model's bytes are: in a GLB, in data URIs, or in the other files of its document.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;

use gltf::json::{self, Index};
use multiplane_proto::{Error, File};
use percent_encoding::percent_decode_str;
use prost::bytes::Bytes;
use serde::Deserialize;

use super::{Gltf, WEBP, container};
use crate::document::{Absent, Files};
use crate::text::{from_base64, read_text};

/// Whether a file is named as glTF says that buffers should be. Nothing in a buffer tells it from any other file.
pub fn is_buffer(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["bin", "glbin", "glbuf"].iter().any(|usual| extension.eq_ignore_ascii_case(usual))
}

/// What a model calls the files that it needs.
pub fn references(file: &File) -> Option<Vec<String>> {
    #[derive(Deserialize)]
    struct Linked {
        uri: Option<String>,
    }
    #[derive(Deserialize)]
    struct Links {
        buffers: Option<Vec<Linked>>,
        images: Option<Vec<Linked>>,
    }
    if !container::is_model(&file.content) {
        return None;
    }
    let (json, _) = container::split(file).ok()?;
    let Links { buffers, images } = serde_json::from_str(&read_text(&json.content)).ok()?;
    let uris = [buffers, images].into_iter().flatten().flatten().filter_map(|linked| linked.uri);
    Some(uris.filter(|uri| scheme(uri).is_none()).flat_map(|uri| names(&uri)).collect())
}

/// As in `data:` or `https:`. One letter is a drive.
fn scheme(uri: &str) -> Option<&str> {
    let length = uri.find(|letter: char| !letter.is_ascii_alphanumeric() && !"+-.".contains(letter))?;
    (length > 1 && uri[length..].starts_with(':')).then(|| &uri[..length])
}

/// What a URI means, and what it says, since some exporters do not escape names.
fn names(uri: &str) -> [String; 2] {
    [percent_decode_str(uri).decode_utf8_lossy().into_owned(), uri.to_owned()]
}

pub struct Sources<'a> {
    pub file: Gltf<'a>,
    pub files: Files<'a>,
    /// One that has no bytes is an error only if it is used.
    buffers: Vec<Option<Bytes>>,
}

impl<'a> Sources<'a> {
    /// Fails unless all buffers are there and whole, and the images of all textures are there.
    pub fn gather(file: Gltf<'a>, files: Files<'a>, mut chunk: Option<Bytes>) -> Result<Sources<'a>, Error> {
        let mut sources = Sources { file, files, buffers: Vec::new() };
        let mut absent = Absent::default();
        let mut need = |list: &str, at: usize, uri: &Option<String>| {
            if let Some(Err(name)) =
                uri.as_deref().filter(|uri| scheme(uri).is_none()).map(|uri| sources.find(uri))
            {
                absent.note(file.name, format_args!("{list}[{at}]"), name);
            }
        };
        file.root.buffers.iter().enumerate().for_each(|(at, buffer)| need("buffers", at, &buffer.uri));
        let images =
            (0..file.root.textures.len()).filter_map(|texture| sources.image_of(texture).transpose());
        for (at, image) in images.collect::<Result<BTreeMap<_, _>, _>>()? {
            need("images", at, &image.uri);
        }
        absent.check()?;

        for (at, buffer) in file.root.buffers.iter().enumerate() {
            let (element, own) = (format!("buffers[{at}]"), chunk.take());
            let bytes = buffer.uri.as_deref().map(|uri| sources.fetch(&element, uri)).transpose()?.or(own);
            let (length, needed) = (bytes.as_ref().map(|bytes| bytes.len() as u64), buffer.byte_length.0);
            if let Some(length) = length.filter(|&length| length < needed) {
                let name = buffer.uri.as_deref().filter(|uri| scheme(uri).is_none());
                let hint = match name {
                    Some(name) if length == 0 && !is_buffer(name) => {
                        " (a buffer is sent only if its name ends in .bin, .glbin or .glbuf)"
                    }
                    _ => "",
                };
                let name = name.map_or("it".to_owned(), |name| format!("\"{name}\""));
                return Err(file
                    .bad(element, format!("{name} is cut short: it has {length} bytes of {needed}{hint}")));
            }
            sources.buffers.push(bytes.map(|bytes| bytes.slice(..needed as usize)));
        }
        Ok(sources)
    }

    fn find(&self, uri: &str) -> Result<&'a File, String> {
        let [meant, said] = names(uri);
        self.files
            .find(self.file.name, &meant)
            .or_else(|name| self.files.find(self.file.name, &said).or(Err(name)))
    }

    fn fetch(&self, element: &str, uri: &str) -> Result<Bytes, Error> {
        let bad = |rule: String| self.file.bad(element, rule);
        match scheme(uri) {
            None => self
                .find(uri)
                .map(|file| file.content.clone())
                .map_err(|name| bad(format!("{name} is missing"))),
            Some(scheme) if scheme.eq_ignore_ascii_case("data") => {
                let (kind, data) =
                    uri.split_once(',').ok_or_else(|| bad("its data URI has no comma".into()))?;
                let data = Cow::from(percent_decode_str(data));
                let encoded = kind.to_ascii_lowercase().ends_with(";base64");
                Ok(if encoded { from_base64(&data).map_err(bad)? } else { data.into_owned() }.into())
            }
            Some(_) => Err(bad(format!(
                "no URL is fetched, so save this one beside the model and give its name: {uri}"
            ))),
        }
    }

    /// The image of a texture that is there, with its place. It has none if only an extension that we lack gives it one.
    pub fn image_of(&self, texture: usize) -> Result<Option<(usize, &'a json::Image)>, Error> {
        #[derive(Deserialize)]
        struct Webp {
            source: Option<Index<json::Image>>,
        }
        let (element, texture) = (format!("textures[{texture}]"), &self.file.root.textures[texture]);
        let webp: Option<Webp> =
            self.file.extension(&element, texture.extensions.as_ref().map(|it| &it.others), WEBP)?;
        let source = webp
            .and_then(|webp| webp.source)
            .or(Some(texture.source).filter(|it| it.value() != u32::MAX as usize));
        source.map(|source| Ok((source.value(), self.file.get(&element, source)?))).transpose()
    }

    /// The file of an image.
    pub fn image(&self, element: &str, image: &json::Image) -> Result<Bytes, Error> {
        match (&image.uri, image.buffer_view) {
            (_, Some(view)) => Ok(self.view(element, view)?.0),
            (Some(uri), None) => self.fetch(element, uri),
            (None, None) => Err(self.file.bad(element, "has neither a uri nor a bufferView")),
        }
    }

    /// The bytes of a view that `element` uses, and its stride if it has one.
    pub fn view(
        &self,
        element: impl Display,
        index: Index<json::buffer::View>,
    ) -> Result<(Bytes, Option<usize>), Error> {
        let (file, view) = (self.file, self.file.get(element, index)?);
        let element = format_args!("bufferViews[{index}]");
        file.get(element, view.buffer)?;
        let Some(buffer) = &self.buffers[view.buffer.value()] else {
            return Err(file.bad(
                format_args!("buffers[{}]", view.buffer),
                "has no uri, and is not the buffer of a GLB",
            ));
        };
        let start = view.byte_offset.unwrap_or_default().0;
        let end = start.saturating_add(view.byte_length.0);
        if end > buffer.len() as u64 {
            return Err(file.bad(
                element,
                format!("ends at byte {end} of buffers[{}], which has {}", view.buffer, buffer.len()),
            ));
        }
        // Some exporters write a stride of 0 for none.
        Ok((
            buffer.slice(start as usize..end as usize),
            view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0),
        ))
    }
}
