//! From a `Frame` to a [`Transaction`]: all the checking and copying that needs no scene.

mod cameras;
mod fields;
mod rows;
mod sheet;

use std::sync::Arc;

pub(crate) use cameras::CameraColumns;
pub(crate) use fields::{finite, known, layer_number, point, world_number, zoom};
use multiplane_proto::command::Kind;
use multiplane_proto::{
    Delivery, Error, ErrorCode, Frame, ResetWorlds, SetBatch, SetCamera, SetLayer, SetScene, SetView, limits,
};

use crate::state::{Edit, Rows, Sheet};

/// A frame that is sound in itself, and ready to be applied.
pub struct Transaction {
    pub scene: u32,
    /// The views to draw.
    pub render: Vec<u32>,
    /// Whether it asks for a listing.
    pub list: bool,
    pub(crate) tick: Tick,
    /// Each with the name of its command.
    pub(crate) changes: Vec<(&'static str, Change)>,
}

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
}

impl Transaction {
    pub fn decode(frame: Frame) -> Result<Transaction, Error> {
        let conflict = |field, rule| Err(Error::new(ErrorCode::Conflict, field, rule));
        let tick = match (frame.keep_tick, frame.tick) {
            (true, Some(_)) => return conflict("tick", "a frame cannot both set the tick and keep it"),
            (true, None) => Tick::Keep,
            (false, tick) => tick.map_or(Tick::Next, Tick::At),
        };
        let latest = known("delivery", frame.delivery)? == Some(Delivery::Latest);
        if latest && frame.list {
            return conflict("list", "only a lockstep frame can ask for a listing");
        }
        let mut changes = Vec::with_capacity(frame.commands.len());
        // A small file can unpack to a large sheet, so the total is checked as it grows.
        let mut texels = 0;
        for (at, command) in frame.commands.into_iter().enumerate() {
            let rule = "is empty, or of a kind that this daemon does not know";
            let kind = command
                .kind
                .ok_or_else(|| Error::new(ErrorCode::Missing, &format!("commands[{at}]"), rule))?;
            let (name, change) = decode_command(kind);
            let change = change.map_err(|error| error.within(format_args!("commands[{at}].{name}")))?;
            if let Change::SetSheet(_, sheet) = &change {
                texels += sheet.texels();
                Error::check_limit("commands", "texels in a session", texels, limits::SESSION_TEXELS)?;
            }
            changes.push((name, change));
        }
        Ok(Transaction { scene: frame.scene, render: frame.render, list: frame.list, tick, changes })
    }

    /// Whether decoding this frame unpacks images, which can take far longer than its size suggests.
    pub fn has_sheets(frame: &Frame) -> bool {
        frame.commands.iter().any(|command| matches!(command.kind, Some(Kind::SetSheet(_))))
    }

    /// The memory that its sheets take.
    pub fn sheet_bytes(&self) -> u64 {
        let bytes =
            |change: &Change| if let Change::SetSheet(_, sheet) = change { sheet.texels() * 4 } else { 0 };
        self.changes.iter().map(|(_, change)| bytes(change)).sum()
    }
}

fn decode_command(kind: Kind) -> (&'static str, Result<Change, Error>) {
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
    }
}
