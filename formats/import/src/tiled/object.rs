//! Objects, with what they inherit from templates.

use std::collections::HashMap;

use glam::DVec2;
use multiplane_proto::{Error, MapObject, MapShape};

use super::element::{Node, number};
use super::grid::Grid;
use super::palette::{Found, Palette, flip};
use super::properties::Report;
use super::sheet::size;
use super::sources::Sources;

/// The longest chain of templates. Tiled makes none longer than one.
const ANCESTORS: u64 = 16;

#[derive(Clone, Default)]
pub struct Object<'a> {
    pub id: u32,
    pub position: DVec2,
    pub size: DVec2,
    /// Radians.
    pub rotation: f64,
    pub hidden: bool,
    /// With the flags of its global id.
    pub tile: Option<(Found<'a>, u32)>,
    opacity: Option<f64>,
    name: &'a str,
    class: Option<&'a str>,
    shape: Option<(MapShape, Node<'a>)>,
    /// Its templates' and then its own.
    properties: Vec<Node<'a>>,
}

pub struct ObjectReader<'a> {
    pub sources: &'a Sources<'a>,
    pub palette: &'a Palette<'a>,
    /// By file.
    pub templates: HashMap<&'a str, Object<'a>>,
}

impl<'a> ObjectReader<'a> {
    pub fn read(&mut self, node: Node<'a>) -> Result<Object<'a>, Error> {
        let mut object = self.inherit(node, &mut Vec::new())?;
        if let Some((found, _)) = object.tile {
            object.size = DVec2::select(object.size.cmpeq(DVec2::ZERO), size(found.cut), object.size);
        }
        Ok(object)
    }

    /// `chain` has the files of the templates that led here.
    fn inherit(&mut self, node: Node<'a>, chain: &mut Vec<&'a str>) -> Result<Object<'a>, Error> {
        let base = match self.sources.follow(node, "template")? {
            Some(template) => self.template(node, template, chain)?,
            None => Object::default(),
        };
        let gid = node.integer("gid", 0..=u32::MAX)?.filter(|&gid| gid != 0);
        let tile = gid.map(|gid| self.palette.find(node, gid).map(|found| (found, gid))).transpose();
        let shape = node.children().find_map(|child| {
            let shape = match child.name() {
                "ellipse" => MapShape::Ellipse,
                "capsule" => MapShape::Capsule,
                "point" => MapShape::Point,
                "polygon" => MapShape::Polygon,
                "polyline" => MapShape::Polyline,
                "text" => MapShape::Text,
                _ => return None,
            };
            Some((shape, child))
        });
        let size = node.pair(["width", "height"], 0.0)?;
        Ok(Object {
            id: node.integer("id", 0..=u32::MAX)?.unwrap_or(0),
            position: node.pair(["x", "y"], 0.0)?,
            size: if size.min_element() > 0.0 || node.get("template").is_none() { size } else { base.size },
            rotation: node.number("rotation")?.map_or(base.rotation, f64::to_radians),
            hidden: node.flag("visible")?.map_or(base.hidden, |visible| !visible),
            opacity: node.number("opacity")?.or(base.opacity),
            tile: tile.map_err(|rule| node.bad(rule))?.or(base.tile),
            name: node.get("name").unwrap_or(base.name),
            class: node.get("class").or(node.get("type")).or(base.class),
            shape: shape.or(base.shape),
            properties: base.properties.into_iter().chain(node.child("properties")).collect(),
        })
    }

    fn template(
        &mut self,
        user: Node,
        root: Node<'a>,
        chain: &mut Vec<&'a str>,
    ) -> Result<Object<'a>, Error> {
        if let Some(known) = self.templates.get(root.file()) {
            return Ok(known.clone());
        }
        let circular = chain.contains(&root.file());
        chain.push(root.file());
        if circular {
            return Err(user.bad(format!("templates refer to each other: {}", chain.join(" -> "))));
        }
        let check = |count| user.check_limit("templates based on one another", count as u64, ANCESTORS);
        check(chain.len())?;
        let object =
            self.inherit(root.child("object").ok_or_else(|| root.bad("it has no object"))?, chain)?;
        // A chain may go on through templates that were read earlier.
        check(object.properties.len())?;
        self.templates.insert(root.file(), object.clone());
        Ok(object)
    }
}

impl<'a> Object<'a> {
    pub fn opacity(&self) -> f64 {
        self.opacity.unwrap_or(1.0).clamp(0.0, 1.0)
    }

    /// What a text object says, and how.
    pub fn text(&self) -> Option<Node<'a>> {
        self.shape.filter(|_| self.shape() == MapShape::Text).map(|(_, node)| node)
    }

    fn shape(&self) -> MapShape {
        match (self.tile, self.shape) {
            (Some(_), _) => MapShape::Tile,
            (None, shape) => shape.map_or(MapShape::Rectangle, |(shape, _)| shape),
        }
    }

    /// `offset` is that of its layer, which is at `layer` in the list.
    pub fn describe(
        &self,
        node: Node,
        layer: u32,
        offset: DVec2,
        grid: &Grid,
        report: &mut Report,
    ) -> Result<MapObject, Error> {
        let tile = self.tile.map(|(found, _)| found.tile);
        let class = self.class.or(tile.and_then(|tile| tile.class)).unwrap_or_default();
        let (mut points, mut text) = (Vec::new(), "");
        match self.shape {
            Some((MapShape::Text, shape)) => text = shape.text(),
            Some((_, shape)) => {
                let list = shape.get("points").unwrap_or_default();
                report.charge(node, list.len() / 4)?;
                for point in list.split_ascii_whitespace() {
                    let read = point.split_once(',').and_then(|(x, y)| Some([number(x)?, number(y)?]));
                    points.push(
                        read.ok_or_else(|| shape.bad(format!("\"{point:.60}\" is not a point")))?.into(),
                    );
                }
            }
            None => {}
        }
        report.charge(node, 8 + self.name.len() + class.len() + text.len())?;
        let inherited = tile.and_then(|tile| tile.properties);
        Ok(MapObject {
            world: None,
            id: self.id,
            name: self.name.to_owned(),
            class_name: class.to_owned(),
            layer,
            shape: self.shape().into(),
            x: self.position.x,
            y: self.position.y,
            width: self.size.x,
            height: self.size.y,
            rotation: self.rotation,
            visible: !self.hidden,
            points,
            position: Some((grid.project(self.position) + offset).to_array().into()),
            cell: Some(grid.cell_of(self.position).to_array().into()),
            frame: tile.map(|tile| tile.frame),
            flip: self.tile.map_or(0, |(_, gid)| u32::from(flip(gid, grid) & 3)),
            text: text.to_owned(),
            properties: report.properties(inherited.into_iter().chain(self.properties.iter().copied()))?,
        })
    }
}
