//! Custom properties, flattened, and the bound on all that a map reports.

use std::collections::HashMap;

use multiplane_proto::limits::OUTCOME_BYTES;
use multiplane_proto::map_property::Value;
use multiplane_proto::{Error, ErrorCode, MapProperty};

use super::element::Node;
use crate::document::{relative, resolve};

/// Counts what is reported as it is made, since a template's text is repeated in each of its objects, and
/// a group's name in each of its layers.
pub struct Report {
    /// Whether objects, tiles and properties are wanted.
    pub data: bool,
    /// The name of the map's file.
    map: String,
    bytes: usize,
}

impl Report {
    pub fn new(data: bool, map: Node) -> Report {
        Report { data, map: map.file().to_owned(), bytes: 0 }
    }

    /// Counts no more than `node` adds to the encoded report, leaving aside properties that are overridden.
    pub fn charge(&mut self, node: Node, bytes: usize) -> Result<(), Error> {
        self.bytes += bytes;
        self.check(node, self.bytes)
    }

    pub fn check(&self, node: Node, bytes: usize) -> Result<(), Error> {
        if bytes as u64 <= OUTCOME_BYTES {
            return Ok(());
        }
        let remedy = if self.data { "; no_data leaves objects and properties out" } else { "" };
        let rule = format!("the map's description is over the limit of {OUTCOME_BYTES} bytes{remedy}");
        Err(node.reject(ErrorCode::Limit, rule))
    }

    /// What several `properties` elements hold. A later property takes the place of one with its name.
    pub fn properties<'a>(
        &mut self,
        lists: impl IntoIterator<Item = Node<'a>>,
    ) -> Result<Vec<MapProperty>, Error> {
        let mut flat = Vec::new();
        if !self.data {
            return Ok(flat);
        }
        let (mut merged, mut places) = (Vec::new(), HashMap::new());
        for property in lists.into_iter().flat_map(Node::children) {
            let name = property.get("name").unwrap_or_default();
            self.charge(property, name.len() + 1)?;
            let place = *places.entry(name).or_insert(merged.len());
            match merged.get_mut(place) {
                Some(earlier) => *earlier = property,
                None => merged.push(property),
            }
        }
        for property in merged {
            self.flatten(property.string("name"), property, &mut flat)?;
        }
        Ok(flat)
    }

    /// A path that the file of `node` gives, as the map would give it.
    fn path(&mut self, node: Node, written: &str) -> Result<String, Error> {
        if node.file() == self.map || written.is_empty() || written.contains("://") {
            return Ok(written.to_owned());
        }
        let path = relative(&self.map, &resolve(node.file(), written));
        self.charge(node, path.len().saturating_sub(written.len())).map(|()| path)
    }

    fn flatten(&mut self, name: String, node: Node, flat: &mut Vec<MapProperty>) -> Result<(), Error> {
        let text = node.get("value").unwrap_or(node.text());
        self.charge(node, text.len() / 2)?;
        let value = match node.get("type").unwrap_or("string") {
            "class" | "list" => {
                let class = node.children().next().filter(|first| first.name() == "properties");
                let members = class.unwrap_or(node).children();
                return members.enumerate().try_for_each(|(at, member)| {
                    let name = format!(
                        "{name}.{}",
                        member.get("name").map_or_else(|| at.to_string(), str::to_owned)
                    );
                    self.charge(member, name.len())?;
                    self.flatten(name, member, flat)
                });
            }
            "int" => Some(Value::Integer(
                node.parse("value", "a whole number", |text| text.parse().ok())?.unwrap_or(0),
            )),
            "float" => {
                Some(Value::Number(node.parse("value", "a number", |text| text.parse().ok())?.unwrap_or(0.0)))
            }
            "bool" => Some(Value::Flag(node.flag("value")?.unwrap_or(false))),
            "color" => node.color("value")?.map(Value::Color),
            "file" => Some(Value::File(self.path(node, text)?)),
            "object" => Some(Value::Object(node.integer("value", 0..=u32::MAX)?.unwrap_or(0))),
            _ => Some(Value::Text(text.to_owned())),
        };
        flat.push(MapProperty { name, value });
        Ok(())
    }
}
