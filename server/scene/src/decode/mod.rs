//! From a `Frame` to a [`Transaction`]: all the checking and copying that needs no scene.

mod cameras;
mod clips;
pub(crate) mod colors;
mod cuts;
pub(crate) mod emitter;
mod eyes;
mod fields;
mod font;
mod lists;
mod normals;
mod packed;
mod rows;
pub(crate) mod sheet;
mod tiles;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub(crate) use cameras::CameraColumns;
pub(crate) use eyes::EyeChange;
pub(crate) use fields::*;
use multiplane_import::read_map;
use multiplane_proto::command::Kind;
use multiplane_proto::set_sheet::Image;
use multiplane_proto::{
    ChangeParallax, Delivery, Error, ErrorCode, Frame, LoadMap, MapInfo, MeshInfo, Pick, ResetWorlds,
    SetBatch, SetCamera, SetEffect, SetGroup, SetLayer, SetLayerCamera, SetLighting, SetParallax, SetScene,
    SetStyle, SetTilemap, SetView, SheetInfo, Steer, limits,
};
pub(crate) use packed::Packed;
pub(crate) use tiles::{Cells, Tiles};

use crate::draw::Material;
use crate::mesh::{Mesh, decode_material, decode_mesh};
use crate::state::{Edit, Font, MESH_BYTES, Rows, Sheet};

/// A frame that is sound in itself, and ready to be applied.
pub struct Transaction {
    pub scene: u32,
    /// The views to draw.
    pub render: Vec<u32>,
    /// The views to describe.
    pub locate: Vec<u32>,
    pub picks: Vec<Pick>,
    /// The views whose meshes and lamps are wanted.
    pub visible: Vec<u32>,
    /// Whether it asks for a listing.
    pub list: bool,
    /// What its documents hold, for its outcome.
    pub maps: Vec<MapInfo>,
    pub sheets: Vec<SheetInfo>,
    pub meshes: Vec<MeshInfo>,
    pub(crate) tick: Tick,
    pub(crate) fraction: f64,
    pub(crate) changes: Vec<(Command, Change)>,
    /// The memory that its sheets and cells take, its lists, and its meshes and materials.
    unpacked_bytes: u64,
    list_bytes: u64,
    mesh_bytes: u64,
}

/// The place and the name of the command that a change comes from.
#[derive(Clone, Copy)]
pub(crate) struct Command(usize, &'static str);

impl std::fmt::Display for Command {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "commands[{}].{}", self.0, self.1)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Tick {
    Keep,
    Next,
    At(u64),
}

pub(crate) enum Change {
    SetScene(SetScene),
    FreeScene,
    SetSheet(u32, Arc<Sheet>),
    FreeSheet(u32),
    SetView(SetView),
    FreeView(u32),
    SetCamera(SetCamera),
    SetCameras(u32, Box<CameraColumns>),
    ResetWorlds(ResetWorlds),
    SetLayer(SetLayer),
    SetBatch(SetBatch),
    FreeBatch(u32),
    Rows(u32, Edit, Rows),
    SetTilemap(Box<SetTilemap>),
    FreeTilemap(u32),
    Tiles(u32, Box<Tiles>),
    SetParallax(Box<SetParallax>),
    ChangeParallax(ChangeParallax),
    FreeParallax(u32),
    Steer(Box<Steer>),
    SetGroup(SetGroup),
    SetEffect(Box<SetEffect>),
    SetLayerCamera(Box<SetLayerCamera>),
    SetStyle(Box<SetStyle>),
    SetFont(u32, Arc<Font>),
    FreeFont(u32),
    SetMesh(u32, Arc<Mesh>),
    FreeMesh(u32),
    SetMaterial(u32, (Arc<Material>, u64)),
    FreeMaterial(u32),
    SetEye(Box<EyeChange>),
    SetLighting(Box<SetLighting>),
    /// Fails if any of these ids is in use. The changes that make a map follow it.
    Claim(RangeInclusive<u32>),
}

impl Transaction {
    pub fn decode(frame: Frame) -> Result<Transaction, Error> {
        let conflict = |field, rule| Err(Error::new(ErrorCode::Conflict, field, rule));
        let tick = match (frame.keep_tick, frame.tick) {
            (true, Some(_)) => return conflict("tick", "a frame cannot both set the tick and keep it"),
            (true, None) => Tick::Keep,
            (false, tick) => tick.map_or(Tick::Next, Tick::At),
        };
        if known("delivery", frame.delivery)? == Some(Delivery::Latest) {
            if frame.list {
                return conflict("list", "only a lockstep frame can ask for a listing");
            } else if !frame.locate.is_empty() {
                return conflict("locate", "only a lockstep frame can locate views");
            } else if !frame.picks.is_empty() {
                return conflict("picks", "only a lockstep frame can pick");
            } else if !frame.visible.is_empty() {
                return conflict("visible", "only a lockstep frame can ask what is visible");
            } else if frame.commands.iter().any(|command| matches!(command.kind, Some(Kind::LoadMap(_)))) {
                return conflict("delivery", "only a lockstep frame can load a map");
            }
        }
        let mut transaction = Transaction {
            scene: frame.scene,
            render: frame.render,
            locate: frame.locate,
            picks: frame.picks,
            visible: frame.visible,
            list: frame.list,
            maps: Vec::new(),
            sheets: Vec::new(),
            meshes: Vec::new(),
            tick,
            fraction: between("fraction", frame.fraction.unwrap_or(1.0), 0.0, 1.0)?,
            changes: Vec::with_capacity(frame.commands.len()),
            unpacked_bytes: 0,
            list_bytes: 0,
            mesh_bytes: 0,
        };
        for (at, command) in frame.commands.into_iter().enumerate() {
            let rule = "is empty, or of a kind that this daemon does not know";
            let kind = command
                .kind
                .ok_or_else(|| Error::new(ErrorCode::Missing, &format!("commands[{at}]"), rule))?;
            transaction.add(at, None, kind)?;
        }
        Ok(transaction)
    }

    /// The memory that decoding added to that of the frame.
    pub fn unpacked_bytes(&self) -> u64 {
        self.unpacked_bytes + self.list_bytes + self.mesh_bytes
    }

    /// Whether decoding this frame unpacks files, which can take far longer than its size suggests.
    pub fn has_files(frame: &Frame) -> bool {
        frame.commands.iter().any(|command| {
            matches!(
                command.kind,
                Some(
                    Kind::SetSheet(_)
                        | Kind::SetFont(_)
                        | Kind::LoadMap(_)
                        | Kind::SetMesh(_)
                        | Kind::SetMaterial(_)
                )
            )
        })
    }

    /// `parent` is the command that this one stands in for, if any.
    fn add(&mut self, at: usize, parent: Option<Command>, kind: Kind) -> Result<(), Error> {
        let from_document =
            matches!(&kind, Kind::SetSheet(set) if matches!(set.image, Some(Image::Document(_))));
        let mut parts = Vec::new();
        let (name, change) = decode_command(kind, |load| self.read_map(load, &mut parts));
        let command = parent.unwrap_or(Command(at, name));
        let change = change.map_err(|error| error.within(command))?;
        match &change {
            Change::SetSheet(id, sheet) => {
                self.unpacked_bytes += 4 * sheet.texels();
                self.sheets.extend(from_document.then(|| sheet.info(*id)));
            }
            Change::Tiles(_, tiles) => {
                self.unpacked_bytes +=
                    tiles.columns.iter().map(|(_, column)| column.bytes.len() as u64).sum::<u64>();
            }
            Change::Rows(_, _, rows) => {
                self.list_bytes += rows.lists.iter().map(|(_, lists)| lists.weight()).sum::<u64>();
            }
            Change::SetMesh(id, mesh) => {
                self.mesh_bytes += mesh.bytes;
                self.meshes.push(MeshInfo { id: *id, ..mesh.info.clone() });
            }
            Change::SetMaterial(_, (_, bytes)) => self.mesh_bytes += bytes,
            _ => {}
        }
        Error::check_limit("commands", MESH_BYTES, self.mesh_bytes, limits::SESSION_MESH_BYTES)?;
        Error::check_limit(
            "commands",
            "bytes of text, points and values",
            self.list_bytes,
            limits::SESSION_LIST_BYTES,
        )?;
        // A small file can unpack to a large sheet, so the total is checked as it grows.
        Error::check_limit(
            "commands",
            "texels in a session",
            self.unpacked_bytes / 4,
            limits::SESSION_TEXELS,
        )?;
        self.changes.push((command, change));
        parts.into_iter().try_for_each(|part| self.add(at, Some(command), part))
    }

    fn read_map(&mut self, load: LoadMap, parts: &mut Vec<Kind>) -> Result<Change, Error> {
        let first = load.first_id;
        let info;
        (*parts, info) = read_map(load)?;
        self.maps.push(info);
        let ids = parts.iter().map(|part| match part {
            Kind::SetSheet(set) => set.id,
            Kind::SetBatch(set) => set.id,
            Kind::SetTilemap(set) => set.id,
            Kind::SetParallax(set) => set.id,
            _ => first,
        });
        Ok(Change::Claim(first..=ids.fold(first, u32::max)))
    }
}

fn decode_command(
    kind: Kind,
    read_map: impl FnOnce(LoadMap) -> Result<Change, Error>,
) -> (&'static str, Result<Change, Error>) {
    match kind {
        Kind::SetScene(set) => ("set_scene", Ok(Change::SetScene(set))),
        Kind::FreeScene(_) => ("free_scene", Ok(Change::FreeScene)),
        Kind::SetSheet(set) => {
            let id = set.id;
            ("set_sheet", sheet::decode(*set).map(|sheet| Change::SetSheet(id, Arc::new(sheet))))
        }
        Kind::FreeSheet(free) => ("free_sheet", Ok(Change::FreeSheet(free.id))),
        Kind::SetView(set) => ("set_view", Ok(Change::SetView(set))),
        Kind::FreeView(free) => ("free_view", Ok(Change::FreeView(free.id))),
        Kind::SetCamera(set) => ("set_camera", Ok(Change::SetCamera(set))),
        Kind::SetCameras(set) => {
            let view = set.view;
            ("set_cameras", cameras::decode(*set).map(|columns| Change::SetCameras(view, Box::new(columns))))
        }
        Kind::ResetWorlds(reset) => ("reset_worlds", Ok(Change::ResetWorlds(reset))),
        Kind::SetLayer(set) => ("set_layer", Ok(Change::SetLayer(set))),
        Kind::SetBatch(set) => ("set_batch", Ok(Change::SetBatch(set))),
        Kind::FreeBatch(free) => ("free_batch", Ok(Change::FreeBatch(free.id))),
        Kind::SetRows(set) => ("set_rows", rows::set(set)),
        Kind::AppendRows(add) => {
            ("append_rows", rows::counted(add.batch, Edit::Append, add.count, add.columns))
        }
        Kind::PatchRows(patch) => {
            ("patch_rows", rows::selected(patch.batch, Edit::Patch, patch.select, patch.columns))
        }
        Kind::RemoveRows(gone) => {
            ("remove_rows", rows::selected(gone.batch, Edit::Remove, gone.select, None))
        }
        Kind::SetTilemap(set) => ("set_tilemap", Ok(Change::SetTilemap(set))),
        Kind::FreeTilemap(free) => ("free_tilemap", Ok(Change::FreeTilemap(free.id))),
        Kind::SetTiles(set) => ("set_tiles", tiles::set(*set)),
        Kind::PatchTiles(patch) => ("patch_tiles", tiles::patch(*patch)),
        Kind::SetParallax(set) => ("set_parallax", Ok(Change::SetParallax(set))),
        Kind::ChangeParallax(change) => ("change_parallax", Ok(Change::ChangeParallax(change))),
        Kind::FreeParallax(free) => ("free_parallax", Ok(Change::FreeParallax(free.id))),
        Kind::Steer(steer) => ("steer", Ok(Change::Steer(steer))),
        Kind::SetGroup(set) => ("set_group", Ok(Change::SetGroup(set))),
        Kind::SetEffect(set) => ("set_effect", Ok(Change::SetEffect(set))),
        Kind::SetLayerCamera(set) => ("set_layer_camera", Ok(Change::SetLayerCamera(set))),
        Kind::SetStyle(set) => ("set_style", Ok(Change::SetStyle(set))),
        Kind::SetFont(set) => {
            ("set_font", font::decode(set.file).map(|font| Change::SetFont(set.id, Arc::new(font))))
        }
        Kind::FreeFont(free) => ("free_font", Ok(Change::FreeFont(free.id))),
        Kind::SetMesh(set) => {
            let id = set.id;
            ("set_mesh", decode_mesh(*set).map(|mesh| Change::SetMesh(id, Arc::new(mesh))))
        }
        Kind::FreeMesh(free) => ("free_mesh", Ok(Change::FreeMesh(free.id))),
        Kind::SetMaterial(set) => {
            let id = set.id;
            (
                "set_material",
                decode_material(*set).map(|(it, bytes)| Change::SetMaterial(id, (Arc::new(it), bytes))),
            )
        }
        Kind::FreeMaterial(free) => ("free_material", Ok(Change::FreeMaterial(free.id))),
        Kind::SetEye(set) => ("set_eye", eyes::decode(*set).map(|change| Change::SetEye(Box::new(change)))),
        Kind::SetLighting(set) => ("set_lighting", Ok(Change::SetLighting(set))),
        Kind::LoadMap(load) => ("load_map", read_map(load)),
    }
}
