//! Custom properties, which JSON has had in two shapes.

use std::collections::HashMap;

use serde_json::value::RawValue;

use super::{Element, Fault, Json, find, scalar};

impl<'a> Json<'a> {
    /// Before Tiled 1.2, the properties of tiles and their types were apart from the tiles.
    pub fn tile_properties(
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
    pub fn properties(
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
        let members =
            if described.get().starts_with('{') { self.split(described.get())? } else { Vec::new() };
        let [name, kind] = ["name", "type"].map(|key| find(&members, key).and_then(scalar));
        match members.iter().find(|(key, _)| key == "value") {
            Some(&(_, value)) => self.property(tag, name.unwrap_or_default(), kind, value, depth),
            // Other tools write lists of bare values.
            None if tag == "item" => self.property(tag, String::new(), None, described, depth),
            None => Err(Fault::new(self.at(described.get()), format!("a {tag} has no value"))),
        }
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
