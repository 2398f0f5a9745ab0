//! Laying out the passes, and cutting what each camera sees into runs.

use std::ops::Range;

use glam::DVec2;
use multiplane_proto::{Error, Format, Sort, limits};

use super::camera::Projection;
use crate::draw::{DrawList, Pass, RUN};
use crate::state::{Scene, Stage, View};

/// What a batch counts for against the limit on rows, at the least. It bounds the number of runs.
const LEAST_ROWS: usize = 64;

#[derive(Default)]
pub(super) struct Plan {
    pub passes: Vec<PlannedPass>,
    pub runs: Vec<PlannedRun>,
    pub pieces: Vec<Piece>,
    pub rows: usize,
    /// What can draw, by world and then in declaration order.
    members: Vec<Member>,
    /// The sheet of each of the list's textures, sorted.
    sheets: Vec<u32>,
}

/// The rows that a batch has in one world.
struct Member {
    world: u32,
    layer: i32,
    serial: u64,
    batch: u32,
    sheet: u32,
    places: Range<usize>,
    origin: DVec2,
}

pub(super) struct PlannedPass {
    pub projection: Projection,
    pub runs: Range<usize>,
}

/// Up to [`RUN`] rows of one layer, as one camera sees them.
pub(super) struct PlannedRun {
    pub pass: usize,
    pub layer: i32,
    pub order: Order,
    pub pieces: Range<usize>,
    pub rows: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Declared,
    Key,
    /// All the layer's batches have their origin at one height, so a row's own y is its key.
    Y,
    /// Keys are heights from this one, which f32 may not hold exactly.
    YFrom(f64),
}

/// Rows of one batch.
pub(super) struct Piece {
    pub batch: u32,
    pub texture: u16,
    /// In the batch's order by world. They never cross from one page to the next.
    pub places: Range<usize>,
}

impl Plan {
    /// Also fills the list's passes and textures.
    pub fn make(
        &mut self,
        stage: &Stage,
        scene: &Scene,
        views: &[u32],
        list: &mut DrawList,
    ) -> Result<(), Error> {
        list.release();
        self.find_members(stage, scene, list);
        self.passes.clear();
        self.runs.clear();
        self.pieces.clear();
        self.rows = 0;
        let (mut pixels, mut cameras, mut id_bytes) = (0, 0, 0);
        for (at, &id) in views.iter().enumerate() {
            let view = scene.views.get(id).ok_or_else(|| Error::unknown("render", "view", id).at_row(at))?;
            (pixels, cameras) = (pixels + view.pixels(), cameras + view.cameras.len() as u64);
            id_bytes += if view.ids { 4 * view.pixels() as usize } else { 0 };
        }
        Error::check_limit("render", "pixels in a frame", pixels, limits::FRAME_PIXELS)?;
        Error::check_limit("render", "cameras in a frame", cameras, limits::OBJECTS)?;

        // The id images come first, so that they are aligned with no padding.
        let (mut first_bin, mut ids_offset, mut offset, mut charged) = (0, 0, id_bytes, 0);
        for view in views.iter().filter_map(|&id| scene.views.get(id)) {
            let [width, height] = view.size.map(|side| side as usize);
            let (background, format, channels_first) = (background(view), view.format, view.channels_first);
            for camera in view.cameras.iter() {
                let first_run = self.runs.len();
                charged += self.add_runs(scene, view, camera.world);
                Error::check_limit("render", "rows in a frame", charged as u64, limits::FRAME_ROWS)?;
                let projection = Projection::new(view, camera, scene.settings.y_up);
                self.passes.push(PlannedPass { projection, runs: first_run..self.runs.len() });
                let ids = view.ids.then_some(ids_offset);
                let pass = Pass { width, height, background, format, channels_first, first_bin, offset, ids };
                first_bin += pass.bin_count();
                offset += pass.bytes();
                ids_offset += if view.ids { 4 * width * height } else { 0 };
                list.passes.push(pass);
            }
        }
        Ok(())
    }

    fn find_members(&mut self, stage: &Stage, scene: &Scene, list: &mut DrawList) {
        self.members.clear();
        self.sheets.clear();
        for (id, batch) in scene.batches.iter().filter(|(_, batch)| batch.visible && batch.rows() > 0) {
            let (layer, serial, sheet, origin) = (batch.layer, batch.serial, batch.sheet, batch.origin);
            for (world, places) in
                batch.by_world().iter().flat_map(|by_world| by_world.groups.iter().cloned())
            {
                self.members.push(Member { world, layer, serial, batch: id, sheet, places, origin });
            }
            self.sheets.push(sheet);
        }
        self.members.sort_unstable_by_key(|member| (member.world, member.layer, member.serial));
        self.sheets.sort_unstable();
        self.sheets.dedup();
        let sheets = self.sheets.iter().filter_map(|&id| stage.sheets.get(id));
        list.textures.extend(sheets.map(|sheet| sheet.texture.clone()));
    }

    /// Returns what the camera counts for against the limit on rows.
    fn add_runs(&mut self, scene: &Scene, view: &View, world: u32) -> usize {
        let pass = self.passes.len();
        let from_world = &self.members[self.members.partition_point(|member| member.world < world)..];
        let in_world = from_world.chunk_by(|a, b| (a.world, a.layer) == (b.world, b.layer));
        let mut charged = 0;
        for members in in_world.take_while(|members| members[0].world == world) {
            let Member { layer, origin, .. } = members[0];
            if !view.shows(layer) {
                charged += members.len();
                continue;
            }
            let order = match scene.sort(layer) {
                Sort::Unspecified | Sort::None => Order::Declared,
                Sort::Key => Order::Key,
                Sort::Y if members.iter().all(|member| member.origin.y == origin.y) => Order::Y,
                Sort::Y => Order::YFrom(origin.y),
            };
            for member in members {
                charged += member.places.len().max(LEAST_ROWS);
                self.rows += member.places.len();
                let texture = self.sheets.partition_point(|&sheet| sheet < member.sheet) as u16;
                for page in member.places.start / RUN..member.places.end.div_ceil(RUN) {
                    let places = member.places.start.max(page * RUN)..member.places.end.min((page + 1) * RUN);
                    let (at, rows) = (self.pieces.len(), places.len());
                    self.pieces.push(Piece { batch: member.batch, texture, places });
                    match self.runs.last_mut() {
                        Some(run) if (run.pass, run.layer) == (pass, layer) && run.rows + rows <= RUN => {
                            run.pieces.end += 1;
                            run.rows += rows;
                        }
                        _ => self.runs.push(PlannedRun { pass, layer, order, pieces: at..at + 1, rows }),
                    }
                }
            }
        }
        charged
    }
}

fn background(view: &View) -> [u16; 4] {
    let [r, g, b, a] = view.background.to_be_bytes().map(u32::from);
    let alpha = if view.format == Format::Rgba { a } else { 255 };
    [r, g, b, 255].map(|channel| ((channel * alpha * 256 + 127) / 255) as u16)
}
