//! A map's files: parsing them, and following the names in them.

use std::collections::HashMap;

use multiplane_proto::{Error, File};

use super::element::{Allowance, Fault, ITEMS, Node, Source, line};
use super::{json, xml};
use crate::document::{Absent, Files, bad};
use crate::text::text;

/// What a map, a tileset or a template calls the files that it needs.
pub fn references(file: &File) -> Option<Vec<String>> {
    if image::guess_format(&file.content).is_ok() {
        return None;
    }
    let source = parse(file, &mut Allowance(ITEMS)).ok()?;
    Some(links(source.root()).into_iter().map(|(_, name)| name.to_owned()).collect())
}

fn parse(file: &File, allowance: &mut Allowance) -> Result<Source, Error> {
    let text = text(file)?.into_owned();
    let root = match text.trim_start().as_bytes() {
        [b'<', ..] => xml::parse(&text, allowance),
        [b'{', ..] => json::parse(&text, allowance),
        [] => return Err(bad(&file.name, "", "is empty")),
        _ => return Err(bad(&file.name, "", "is neither XML nor JSON")),
    };
    let root =
        root.map_err(|Fault { at, rule }| bad(&file.name, format!("line {}", line(&text, at)), rule))?;
    Ok(Source { name: file.name.clone(), text, root })
}

/// The name of a tileset that is inside of Tiled itself, such as that for automapping rules.
pub fn built_in(tileset: Node<'_>) -> Option<&str> {
    tileset.get("source").filter(|name| name.starts_with(":/") || name.starts_with("qrc:/"))
}

/// The name of the file that an element stands for or is based on.
fn link(node: Node<'_>) -> Option<&str> {
    match node.name() {
        "tileset" if built_in(node).is_some() => None,
        "tileset" | "image" => node.get("source"),
        "object" => node.get("template"),
        _ => None,
    }
}

fn links(node: Node<'_>) -> Vec<(Node<'_>, &str)> {
    // The objects in a tile are its collision shapes, which are not read.
    let children = node.children().filter(|child| (node.name(), child.name()) != ("tile", "objectgroup"));
    link(node).map(|name| (node, name)).into_iter().chain(children.flat_map(links)).collect()
}

/// The map and every tileset and template that it leads to. All of their images are there.
pub struct Sources<'a> {
    pub files: Files<'a>,
    parsed: Vec<Source>,
    places: HashMap<&'a str, usize>,
}

impl<'a> Sources<'a> {
    pub fn gather(files: Files<'a>) -> Result<Sources<'a>, Error> {
        let mut queue = vec![files.root()];
        let mut places = HashMap::from([(files.root().name.as_str(), 0)]);
        let (mut parsed, mut absent, mut allowance) = (Vec::new(), Absent::default(), Allowance(ITEMS));
        while let Some(&file) = queue.get(parsed.len()) {
            let source = parse(file, &mut allowance)?;
            for (node, name) in links(source.root()) {
                match files.find(&file.name, name) {
                    Ok(found) if node.name() != "image" && !places.contains_key(found.name.as_str()) => {
                        places.insert(&found.name, queue.len());
                        queue.push(found);
                    }
                    Ok(_) => {}
                    Err(name) => absent.note(&file.name, node, name),
                }
            }
            parsed.push(source);
        }
        absent.check()?;
        Ok(Sources { files, parsed, places })
    }

    pub fn map(&self) -> Result<Node<'_>, Error> {
        expect(self.parsed[0].root(), "map")
    }

    pub fn templates(&self) -> impl Iterator<Item = Node<'_>> {
        self.parsed.iter().map(Source::root).filter(|root| root.name() == "template")
    }

    /// The file that an element names, if it names one.
    pub fn file(&self, node: Node) -> Result<Option<&'a File>, Error> {
        let find =
            |name| self.files.find(node.file(), name).map_err(|name| node.bad(format!("{name} is missing")));
        link(node).map(find).transpose()
    }

    /// The root of that file, which must be of this kind.
    pub fn follow(&self, node: Node, kind: &str) -> Result<Option<Node<'_>>, Error> {
        let place = self.file(node)?.and_then(|file| self.places.get(file.name.as_str()));
        place.map(|&place| expect(self.parsed[place].root(), kind)).transpose()
    }
}

fn expect<'a>(root: Node<'a>, kind: &str) -> Result<Node<'a>, Error> {
    match root.name() {
        name if name == kind => Ok(root),
        name @ ("map" | "tileset" | "template") => {
            Err(bad(root.file(), "", format!("is a {name}, not a {kind}")))
        }
        _ => Err(bad(root.file(), "", format!("is not a Tiled {kind}"))),
    }
}
