//! TMJ, TSJ and TJ, as the elements that the same file would have in XML. Values are taken one level at a
//! time, so that a list of cells stays text.

use std::collections::HashMap;
use std::fmt;

use serde::Deserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::element::{Allowance, Element, Fault};

/// The members of an object, or the items of an array with empty keys.
type Members<'a> = Vec<(String, &'a RawValue)>;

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
            let mut child = self.allowance.element(key, at, 0)?;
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
                    child.text = find(&self.split(value.get())?, "text").and_then(scalar).unwrap_or_default();
                }
                _ => {
                    if let Some(text) = scalar(value) {
                        // The child that it did not need has paid for it.
                        self.allowance.0 += 1;
                        self.allowance.set(&mut element, key, text)?;
                    }
                    continue;
                }
            }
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

    /// Before Tiled 1.2, the properties of tiles and their types were apart from the tiles.
    fn tile_properties(
        &mut self,
        all: &'a RawValue,
        types: Option<&'a RawValue>,
    ) -> Result<Vec<Element>, Fault> {
        let types = self.keyed(types)?;
        let tiles = self.split(all.get())?.into_iter().map(|(id, properties)| {
            let mut tile = self.allowance.element("tile", self.at(properties.get()), 0)?;
            tile.children.push(self.properties(properties, types.get(&id).copied(), 0)?);
            self.allowance.set(&mut tile, "id", id)?;
            Ok(tile)
        });
        tiles.collect()
    }

    fn keyed(&mut self, object: Option<&'a RawValue>) -> Result<HashMap<String, &'a RawValue>, Fault> {
        object
            .map_or_else(|| Ok(HashMap::new()), |object| Ok(self.split(object.get())?.into_iter().collect()))
    }

    /// A list of properties with their types, or an object of bare values, as a class has.
    fn properties(
        &mut self,
        all: &'a RawValue,
        types: Option<&'a RawValue>,
        depth: usize,
    ) -> Result<Element, Fault> {
        let mut element = self.allowance.element("properties", self.at(all.get()), depth)?;
        let types = self.keyed(types)?;
        for (name, value) in self.split(all.get())? {
            element.children.push(if all.get().starts_with('[') {
                self.typed("property", value, depth + 1)?
            } else {
                let kind = types.get(&name).and_then(|kind| scalar(kind));
                self.property("property", name, kind, value, depth + 1)?
            });
        }
        Ok(element)
    }

    fn typed(&mut self, tag: &str, described: &'a RawValue, depth: usize) -> Result<Element, Fault> {
        let members = self.split(described.get())?;
        let [name, kind] = ["name", "type"].map(|key| find(&members, key).and_then(scalar));
        let value = find(&members, "value");
        let value =
            value.ok_or_else(|| Fault::new(self.at(described.get()), format!("a {tag} has no value")))?;
        self.property(tag, name.unwrap_or_default(), kind, value, depth)
    }

    fn property(
        &mut self,
        tag: &str,
        name: String,
        kind: Option<String>,
        value: &'a RawValue,
        depth: usize,
    ) -> Result<Element, Fault> {
        let mut element = self.allowance.element(tag, self.at(value.get()), depth)?;
        let evident = match value.get().as_bytes() {
            [b'{', ..] => {
                element.children.push(self.properties(value, None, depth + 1)?);
                "class"
            }
            [b'[', ..] => {
                for (_, item) in self.split(value.get())? {
                    element.children.push(self.typed("item", item, depth + 1)?);
                }
                "list"
            }
            [b'"' | b'n', ..] => "string",
            [b't' | b'f', ..] => "bool",
            _ if value.get().parse::<i64>().is_ok() => "int",
            _ => "float",
        };
        let (kind, value) = (kind.unwrap_or_else(|| evident.to_owned()), scalar(value).unwrap_or_default());
        for (key, text) in [("name", name), ("type", kind), ("value", value)] {
            self.allowance.set(&mut element, key, text)?;
        }
        Ok(element)
    }
}

/// An array of numbers is CSV between brackets.
fn cells(data: &RawValue) -> String {
    let csv = data.get().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    csv.map(str::to_owned).or_else(|| scalar(data)).unwrap_or_default()
}

/// Takes one level apart, into at most this many members.
struct Split(usize);

impl Split {
    fn collect<'a, E: de::Error>(
        self,
        next: impl FnMut() -> Option<Result<(String, &'a RawValue), E>>,
    ) -> Result<Members<'a>, E> {
        let members: Members = std::iter::from_fn(next).take(self.0 + 1).collect::<Result<_, _>>()?;
        if members.len() > self.0 { Err(E::custom("it has too many values")) } else { Ok(members) }
    }
}

impl<'a> Visitor<'a> for Split {
    type Value = Members<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Members<'a>, A::Error> {
        self.collect(|| map.next_entry().transpose())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Members<'a>, A::Error> {
        self.collect(|| Some(items.next_element().transpose()?.map(|item| (String::new(), item))))
    }
}
