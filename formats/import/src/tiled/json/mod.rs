//! TMJ, TSJ and TJ, as the elements that the same file would have in XML. Values are taken one level at a
//! time, so that a list of cells stays text.

mod properties;
mod split;

use serde::Deserializer;
use serde_json::value::RawValue;

use self::split::{Members, Split};
use super::element::{Allowance, Element, Fault};

pub fn parse(text: &str, allowance: &mut Allowance) -> Result<Element, Fault> {
    let mut json = Json { text, allowance };
    let members = json.split(text)?;
    // Before Tiled 1.2 a file did not say what it was.
    let has = |key| find(&members, key).is_some();
    let kind = match () {
        () if has("layers") || has("orientation") => "map",
        () if has("tilewidth") => "tileset",
        () if has("object") => "template",
        () => "JSON",
    };
    json.fill(kind, 0, &members, 0)
}

struct Json<'a> {
    text: &'a str,
    allowance: &'a mut Allowance,
}

fn find<'a>(members: &Members<'a>, key: &str) -> Option<&'a RawValue> {
    members.iter().find(|(name, value)| name == key && value.get() != "null").map(|member| member.1)
}

/// A string, number or boolean as text.
fn scalar(value: &RawValue) -> Option<String> {
    match value.get().as_bytes().first()? {
        b'"' => serde_json::from_str(value.get()).ok(),
        b'[' | b'{' | b'n' => None,
        _ => Some(value.get().to_owned()),
    }
}

impl<'a> Json<'a> {
    fn at(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn split(&mut self, part: &'a str) -> Result<Members<'a>, Fault> {
        let at = self.at(part);
        let mut reader = serde_json::Deserializer::from_str(part);
        let members =
            reader.deserialize_any(Split(self.allowance.0)).and_then(|all| reader.end().map(|()| all));
        members.map_err(|error| {
            let before = part.split_inclusive('\n').take(error.line().saturating_sub(1));
            let cause = error.to_string();
            let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
            Fault::new(at + before.map(str::len).sum::<usize>(), format!("the JSON is damaged: {cause}"))
        })
    }

    fn element(&mut self, name: &str, value: &'a RawValue, depth: usize) -> Result<Element, Fault> {
        let members = self.split(value.get())?;
        let kind =
            find(&members, "type").and_then(scalar).filter(|kind| name == "layer" && kind != "tilelayer");
        self.fill(kind.as_deref().unwrap_or(name), self.at(value.get()), &members, depth)
    }

    fn list(&mut self, name: &str, list: &'a RawValue, depth: usize) -> Result<Vec<Element>, Fault> {
        let items = self.split(list.get())?.into_iter().map(|(key, item)| {
            let mut element = self.element(name, item, depth)?;
            // Before Tiled 1.2, tiles were keyed by id.
            if !key.is_empty() {
                self.allowance.set(&mut element, "id", key)?;
            }
            Ok(element)
        });
        items.collect()
    }

    fn fill(&mut self, name: &str, at: usize, members: &Members<'a>, depth: usize) -> Result<Element, Fault> {
        let mut element = self.allowance.element(name, at, depth)?;
        let depth = depth + 1;
        for &(ref key, value) in members.iter().filter(|(_, value)| value.get() != "null") {
            let (key, at) = (key.as_str(), self.at(value.get()));
            let mut child = Element { name: key.to_owned(), at, ..Element::default() };
            match (name, key) {
                (_, "layers" | "tilesets" | "objects" | "tiles") => {
                    element.children.extend(self.list(&key[..key.len() - 1], value, depth)?);
                    continue;
                }
                ("tileset", "tileproperties") => {
                    element.children.extend(self.tile_properties(value, find(members, "tilepropertytypes"))?);
                    continue;
                }
                ("chunk", "data") => {
                    element.text = cells(value);
                    continue;
                }
                ("layer", "data") => child.text = cells(value),
                ("layer", "chunks") => {
                    (child.name, child.children) = ("data".to_owned(), self.list("chunk", value, depth)?);
                }
                ("template", "tileset" | "object") | ("tileset", "tileoffset") => {
                    child = self.element(key, value, depth)?;
                }
                ("tile", "animation") => child.children = self.list("frame", value, depth)?,
                (_, "properties") => child = self.properties(value, find(members, "propertytypes"), depth)?,
                (_, "image") => {
                    self.allowance.set(&mut child, "source", scalar(value).unwrap_or_default())?
                }
                ("object", "ellipse" | "point" | "capsule") if value.get() == "true" => {}
                ("object", "polygon" | "polyline") => {
                    let points = self.points(value)?;
                    self.allowance.set(&mut child, "points", points)?;
                }
                ("object", "text") => {
                    child = self.element(key, value, depth)?;
                    child.text = child.get("text").unwrap_or_default().to_owned();
                }
                _ => {
                    if let Some(text) = scalar(value) {
                        self.allowance.set(&mut element, key, text)?;
                    }
                    continue;
                }
            }
            self.allowance.take(at)?;
            element.children.push(child);
        }
        // What XML says on these two children, JSON says beside them.
        for (name, from, to) in [
            ("image", "transparentcolor", "trans"),
            ("data", "encoding", "encoding"),
            ("data", "compression", "compression"),
        ] {
            let value = element.get(from).map(str::to_owned);
            if let (Some(value), Some(child)) =
                (value, element.children.iter_mut().find(|child| child.name == name))
            {
                self.allowance.set(child, to, value)?;
            }
        }
        Ok(element)
    }

    fn points(&mut self, list: &'a RawValue) -> Result<String, Fault> {
        let points = self.split(list.get())?.into_iter().map(|(_, point)| {
            let point = self.split(point.get())?;
            let [x, y] = ["x", "y"].map(|key| find(&point, key).map_or("", RawValue::get));
            Ok(format!("{x},{y} "))
        });
        points.collect()
    }
}

/// An array of numbers is CSV between brackets.
fn cells(data: &RawValue) -> String {
    let csv = data.get().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    csv.map(str::to_owned).or_else(|| scalar(data)).unwrap_or_default()
}
