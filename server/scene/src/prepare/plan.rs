//! Cutting what the views show into runs.

use std::ops::Range;

use glam::DVec2;
use multiplane_proto::{Error, Format, Image, Sort, limits};

use super::camera::Projection;
use crate::draw::{DrawList, Pass, RUN};
use crate::state::{Scene, Stage, View};

/// What a batch counts for against the limit on rows, at the least. It bounds the number of runs.
const LEAST_ROWS: usize = 64;

#[derive(Default)]
pub(super) struct Plan {
    pub passes: Vec<PlannedPass>,
    pub images: Vec<Image>,
    pub runs: Vec<PlannedRun>,
    pub pieces: Vec<Piece>,
    pub rows: usize,
    /// The batches that can draw, in declaration order.
    batches: Vec<Member>,
    /// The sheet of each of the list's textures, sorted.
    sheets: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Member {
    layer: i32,
    serial: u64,
    id: u32,
    sheet: u32,
    rows: usize,
    origin: DVec2,
}

pub(super) struct PlannedPass {
    pub projection: Projection,
    pub runs: Range<usize>,
}

/// Up to [`RUN`] rows of one layer, as one view sees them.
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

/// Rows of one batch, from the start of a page.
pub(super) struct Piece {
    pub batch: u32,
    pub texture: u16,
    pub rows: Range<usize>,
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
        self.find_batches(stage, scene, list);
        self.passes.clear();
        self.images.clear();
        self.runs.clear();
        self.pieces.clear();
        self.rows = 0;
        let (mut first_bin, mut offset, mut pixels, mut charged) = (0, 0, 0, 0);
        for (at, &id) in views.iter().enumerate() {
            let view = scene.views.get(id).ok_or_else(|| Error::unknown("render", "view", id).at_row(at))?;
            pixels += view.pixels();
            Error::check_limit("render", "pixels in a frame", pixels, limits::FRAME_PIXELS)?;
            let first_run = self.runs.len();
            charged += self.add_runs(scene, view);
            Error::check_limit("render", "rows in a frame", charged as u64, limits::FRAME_ROWS)?;

            let [width, height] = view.size.map(|side| side as usize);
            let pass = Pass { width, height, background: background(view), format: view.format, first_bin };
            let projection = Projection::new(view, scene.settings.y_up);
            self.passes.push(PlannedPass { projection, runs: first_run..self.runs.len() });
            self.images.push(Image {
                view: id,
                width: view.size[0],
                height: view.size[1],
                format: view.format.into(),
                encoding: view.encoding.into(),
                offset,
                length: pass.bytes() as u64,
                camera: Some(view.camera(projection.center())),
            });
            first_bin += pass.bin_count();
            offset += pass.bytes() as u64;
            list.passes.push(pass);
        }
        Ok(())
    }

    fn find_batches(&mut self, stage: &Stage, scene: &Scene, list: &mut DrawList) {
        self.batches.clear();
        for (id, batch) in scene.batches.iter().filter(|(_, batch)| batch.visible && batch.rows() > 0) {
            let (layer, serial, sheet, origin) = (batch.layer, batch.serial, batch.sheet, batch.origin);
            self.batches.push(Member { layer, serial, id, sheet, rows: batch.rows(), origin });
        }
        self.batches.sort_unstable_by_key(|member| (member.layer, member.serial));
        self.sheets.clear();
        self.sheets.extend(self.batches.iter().map(|member| member.sheet));
        self.sheets.sort_unstable();
        self.sheets.dedup();
        let sheets = self.sheets.iter().filter_map(|&id| stage.sheets.get(id));
        list.textures.extend(sheets.map(|sheet| sheet.texture.clone()));
    }

    /// Returns what the view counts for against the limit on rows.
    fn add_runs(&mut self, scene: &Scene, view: &View) -> usize {
        let pass = self.passes.len();
        let mut charged = 0;
        for members in self.batches.chunk_by(|a, b| a.layer == b.layer) {
            let Member { layer, origin, .. } = members[0];
            if !view.shows(layer) {
                continue;
            }
            let order = match scene.sort(layer) {
                Sort::Unspecified | Sort::None => Order::Declared,
                Sort::Key => Order::Key,
                Sort::Y if members.iter().all(|member| member.origin.y == origin.y) => Order::Y,
                Sort::Y => Order::YFrom(origin.y),
            };
            for member in members {
                charged += member.rows.max(LEAST_ROWS);
                self.rows += member.rows;
                let texture = self.sheets.partition_point(|&sheet| sheet < member.sheet) as u16;
                for first in (0..member.rows).step_by(RUN) {
                    let rows = (member.rows - first).min(RUN);
                    let at = self.pieces.len();
                    self.pieces.push(Piece { batch: member.id, texture, rows: first..first + rows });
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
