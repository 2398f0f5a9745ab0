//! From a file's bytes to its JSON, and from that to the `gltf` crate's types.

use gltf::json::{Root, Value};
use multiplane_proto::{Error, File, limits};
use prost::bytes::Bytes;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{EXTENSIONS, check_limit};
use crate::document::bad;
use crate::text::{read_text, text};

const MAGIC: &[u8] = b"glTF";
const HEADER_BYTES: usize = 12;
/// A value can be two bytes in a file, and is a hundred or more once parsed.
const JSON_VALUES: u64 = 1 << 22;

/// Whether it is meant as glTF: it is a GLB, or it is JSON that has an `asset`.
pub fn is_model(content: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Marked {
        #[serde(rename = "asset")]
        _asset: IgnoredAny,
    }
    // Looking for the word spares a large map from being parsed.
    let is_marked = |text: &str| text.contains("\"asset\"") && serde_json::from_str::<Marked>(text).is_ok();
    content.starts_with(MAGIC) || image::guess_format(content).is_err() && is_marked(&read_text(content))
}

/// The JSON, and a GLB's buffer.
pub fn split(file: &File) -> Result<(File, Option<Bytes>), Error> {
    let content = &file.content;
    if !content.starts_with(MAGIC) {
        return Ok((file.clone(), None));
    }
    let fault = |rule: String| bad(&file.name, "", rule);
    let (version, length) = match *content.as_chunks().0 {
        [_, version, length, ..] => (u32::from_le_bytes(version), u32::from_le_bytes(length) as usize),
        _ => (2, HEADER_BYTES),
    };
    if version != 2 {
        return Err(fault(format!("is GLB of version {version}, and only version 2 can be read")));
    }
    let length = length.max(HEADER_BYTES);
    let whole = content
        .get(..length)
        .ok_or_else(|| fault(format!("is cut short: it has {} bytes of {length}", content.len())))?;
    if content[8..HEADER_BYTES] != (length as u32).to_le_bytes() {
        return Err(fault("is a damaged GLB: its length is less than its header's".into()));
    }
    let (json, buffer) =
        chunks(&whole[HEADER_BYTES..]).map_err(|rule| fault(format!("is a damaged GLB: {rule}")))?;
    // Some exporters pad with zeros in place of spaces.
    let end = json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let json = File { name: file.name.clone(), content: content.slice_ref(&json[..end]) };
    Ok((json, buffer.map(|chunk| content.slice_ref(chunk))))
}

/// The JSON and the buffer. glTF says to pass over chunks of other kinds, which the crate refuses.
fn chunks(mut rest: &[u8]) -> Result<(&[u8], Option<&[u8]>), &'static str> {
    let mut json = None;
    while !rest.is_empty() {
        let (&[a, b, c, d, ref kind @ ..], after) =
            rest.split_first_chunk::<8>().ok_or("it ends within the header of a chunk")?;
        let chunk;
        (chunk, rest) = after
            .split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize)
            .ok_or("a chunk runs past its end")?;
        match (json, kind) {
            (None, b"JSON") => json = Some(chunk),
            (None, _) => return Err("its first chunk is not JSON"),
            (Some(json), b"BIN\0") => return Ok((json, Some(chunk))),
            _ => {}
        }
    }
    Ok((json.ok_or("it has no chunks")?, None))
}

pub fn parse(file: &File) -> Result<(Root, Option<Bytes>), Error> {
    let fault = |element: &str, rule: &str| bad(&file.name, element, rule);
    let (json, chunk) = split(file)?;
    match read_text(&json.content[..json.content.len().min(1024)]).trim_start().bytes().next() {
        None if json.content.is_empty() => return Err(fault("", "is empty")),
        None | Some(b'{') => {}
        Some(_) => return Err(fault("", "is neither GLB nor glTF's JSON")),
    }
    let text = text(&json)?;
    let values = text.bytes().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
    check_limit(&file.name, "", "values in its JSON", values as u64, JSON_VALUES)?;
    let mut value: Value =
        serde_json::from_str(&text).map_err(|error| fault("", &format!("is not valid JSON: {error}")))?;

    let asset = value.get("asset").ok_or_else(|| fault("", "is not glTF: it has no `asset`"))?;
    let version = |name| asset.get(name).and_then(Value::as_str);
    let unknown = version("version").filter(|it| it.split('.').next() != Some("2"));
    if let Some(version) = unknown.or(version("minVersion").filter(|&least| least != "2.0")) {
        return Err(fault("", &format!("is glTF {version}, and only 2.0 can be read")));
    }
    let required = value["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let lacking: Vec<_> = required.filter(|name| !EXTENSIONS.contains(name)).collect();
    if !lacking.is_empty() {
        let rule = format!(
            "it needs {}, which cannot be read: export the model without that",
            lacking.join(" and ")
        );
        return Err(fault("extensionsRequired", &rule));
    }
    for (name, list) in value.as_object().into_iter().flatten() {
        check_limit(
            &file.name,
            name,
            "entries",
            list.as_array().map_or(0, Vec::len) as u64,
            limits::MESSAGE_ITEMS,
        )?;
    }
    tidy(&mut value);
    widen(&mut value);
    let root = serde_path_to_error::deserialize(value)
        .map_err(|error| bad(&file.name, error.path(), error.inner()))?;
    Ok((root, chunk))
}

/// Takes out what nothing reads and may have any type, and makes `1.0` an integer, as glTF allows. The parser has
/// bounded the depth.
fn tidy(value: &mut Value) {
    match value {
        Value::Object(object) => {
            object.retain(|name, value| {
                !(value.is_null() || ["extras", "min", "max"].contains(&name.as_str()))
            });
            object.values_mut().for_each(tidy);
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Number(number) => {
            let whole = |float: &f64| {
                number.is_f64() && f64::from(*float as u32) == *float && float.is_sign_positive()
            };
            if let Some(whole) = number.as_f64().filter(whole) {
                *number = (whole as u32).into();
            }
        }
        _ => {}
    }
}

/// The crate needs some things that glTF lets a file leave out, and has types for cameras, which are not used.
fn widen(root: &mut Value) {
    fn objects<'a>(
        root: &'a mut Value,
        list: &str,
    ) -> impl Iterator<Item = &'a mut serde_json::Map<String, Value>> {
        root.get_mut(list)
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .filter_map(Value::as_object_mut)
    }
    for scene in objects(root, "scenes") {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    let channels =
        objects(root, "animations").filter_map(|animation| animation.get_mut("channels")?.as_array_mut());
    for target in channels.flatten().filter_map(|channel| channel.get_mut("target")?.as_object_mut()) {
        target.entry("node").or_insert(NO_NODE.into());
    }
    root.as_object_mut().map(|root| root.remove("cameras"));
}

/// The target of a channel that moves something else.
pub const NO_NODE: u32 = u32::MAX;
