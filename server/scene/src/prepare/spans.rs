//! Which of a tilemap's cells a camera may see, in the order in which they draw. The cost follows the
//! chunks in view, whatever the size of the map.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::camera::Projection;
use super::plan::{Context, PlannedRun};
use crate::draw::RUN;
use crate::state::{CHUNK, Chunk, ChunkKey, Grid, Lines, Parallax, Scene, Sheet, Tilemap};

/// A tilemap as one camera sees it. Lengths are in the units of its cell size.
pub(super) struct Sight<'a> {
    pub tilemap: &'a Tilemap,
    pub sheet: &'a Sheet,
    pub grid: Grid,
    pub projection: Projection,
    /// How far one unit of z lifts.
    pub lift: f64,
    scene: &'a Scene,
    world: u32,
    map: ChunkKey,
    shortcuts: bool,
}

/// Cells of one chunk that draw one after another.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// Its line, and its place along that.
    order: (i64, i32),
    pub chunk: u32,
    pub first: IVec2,
    pub cells: u32,
}

#[derive(Default)]
pub(super) struct Spans {
    pub all: Vec<Span>,
    pub chunks: Vec<Arc<Chunk>>,
}

impl Lines {
    /// From one cell of a line to the next.
    #[inline(always)]
    pub(super) fn step(self) -> IVec2 {
        match self {
            Lines::Rows => IVec2::X,
            Lines::RowsLeftwards => IVec2::NEG_X,
            Lines::HalfRows => IVec2::new(2, 0),
            Lines::Diagonals => IVec2::new(1, -1),
        }
    }
}

impl<'a> Sight<'a> {
    pub fn new(
        Context { stage, scene, shortcuts, .. }: Context<'a>,
        id: u32,
        run: &PlannedRun,
        projection: &Projection,
    ) -> Option<Sight<'a>> {
        let tilemap = scene.tilemaps.get(id)?;
        let ground = run.ground.unless(tilemap.place.plane);
        Some(Sight {
            tilemap,
            sheet: stage.sheets.of(&tilemap.place)?,
            grid: if ground.is_y_up() { tilemap.grid.mirrored() } else { tilemap.grid },
            projection: projection.scaled(tilemap.scale),
            lift: ground.lift / tilemap.scale,
            scene,
            world: run.world,
            map: tilemap.chunks(id, run.world),
            shortcuts,
        })
    }

    /// Whether it is certain that no two tiles of one depth overlap.
    pub fn tiles_are_apart(&self) -> bool {
        let narrow = self.sheet.tile_reach[0][1].x - self.sheet.tile_reach[0][0].x <= self.grid.cell.x;
        narrow
            && !self.tilemap.turns
            && self.grid.is_unskewed()
            && !self.sheet.shrinks(self.projection.least_zoom(false))
    }

    /// How many copies of the map may be in view, and each one's offset on the plane from the one whose
    /// origin is at `origin` on screen.
    pub fn repeats(
        &self,
        parallax: Option<&Parallax>,
        origin: DVec2,
    ) -> (usize, impl Iterator<Item = DVec2> + use<>) {
        let (mut first, mut period, mut counts) = (DVec2::ZERO, DVec2::ZERO, [1, 1]);
        if let Some((parallax, size)) = parallax
            .and_then(|parallax| Some((parallax, parallax.set.size?)))
            .filter(|(parallax, _)| parallax.repeats() != [false; 2])
        {
            let [low, high] = self.grid.corners(self.tilemap.extent);
            let [from, to] = self.lifted(self.wanted(origin), self.tilemap.heights);
            let is_empty = self.tilemap.extent[0].x > self.tilemap.extent[1].x;
            period = DVec2::new(size.x, size.y);
            let scroll = self.scene.uv(parallax, self.world);
            let least = ((from - high) * self.tilemap.scale / period + scroll).ceil();
            let most = ((to - low) * self.tilemap.scale / period + scroll).floor();
            for axis in (0..2).filter(|&axis| parallax.repeats()[axis]) {
                first[axis] = (least[axis] - scroll[axis]) * period[axis];
                counts[axis] = (most[axis] - least[axis] + 1.0) as usize * usize::from(!is_empty);
            }
        }
        let count = counts[0].saturating_mul(counts[1]);
        (
            count,
            (0..count)
                .map(move |at| first + DVec2::new((at % counts[0]) as f64, (at / counts[0]) as f64) * period),
        )
    }

    /// Where the top left of a cell of height 0 must be for its tile to be in view.
    fn wanted(&self, origin: DVec2) -> [DVec2; 2] {
        let ([low, high], reach) =
            (self.projection.seen_from(origin), self.sheet.tile_reach[usize::from(self.tilemap.turns)]);
        // A smaller copy of a frame can have a border.
        let border = if self.sheet.linear { 4.0 / self.projection.zoom.min_element() } else { 0.0 };
        let bottom_left = self.grid.cell * DVec2::Y;
        [low - border - reach[1] - bottom_left, high + border - reach[0] - bottom_left]
    }

    /// The same for cells of any height in a range.
    fn lifted(&self, [low, high]: [DVec2; 2], heights: [f32; 2]) -> [DVec2; 2] {
        let [least, most] = heights.map(|z| DVec2::new(0.0, f64::from(z) * self.lift));
        [low + least, high + most]
    }
}

impl Spans {
    pub fn clear(&mut self) {
        self.all.clear();
        self.chunks.clear();
    }

    /// Adds those of a map whose origin is at `origin` on screen. Returns the chunks and cells that it
    /// looked at, and gives up once that is more than `room`.
    pub fn add(&mut self, sight: &Sight, origin: DVec2, room: usize) -> usize {
        let everywhere = [DVec2::splat(-1e30), DVec2::splat(1e30)];
        let wanted = if sight.shortcuts { sight.wanted(origin) } else { everywhere };
        let cells = sight.grid.cells_in(sight.lifted(wanted, sight.tilemap.heights));
        let cells = [cells[0].max(sight.tilemap.extent[0]), cells[1].min(sight.tilemap.extent[1])];
        if cells[0].cmpgt(cells[1]).any() {
            return 0;
        }
        let [(first, _), (last, _)] = cells.map(|cell| sight.map.with_cell(cell));

        let (start, mut work) = (self.all.len(), 0);
        let mut chunks = sight.scene.chunks.from(first);
        while let Some((key, chunk)) = chunks.next().filter(|&(key, _)| key <= last && work <= room) {
            work += 1;
            if key.x < first.x || key.x > last.x {
                chunks = sight.scene.chunks.from(ChunkKey {
                    y: key.y + i32::from(key.x > last.x),
                    x: first.x,
                    ..key
                });
                continue;
            }
            let part = [cells[0].max(key.first_cell()), cells[1].min(key.first_cell() + (CHUNK - 1))];
            let ([from, to], [low, high]) = (sight.lifted(wanted, chunk.heights), sight.grid.corners(part));
            if (low.cmple(to) & high.cmpge(from)).all() {
                let whole = (low.cmpge(from) & high.cmple(to)).all();
                work +=
                    CHUNK as usize + self.add_lines(&sight.grid, part, Some([from, to]).filter(|_| !whole));
                self.chunks.push(Arc::clone(chunk));
            }
        }
        self.all[start..].sort_unstable_by_key(|span| span.order);
        work
    }

    /// For the cells from a first to a last of the next chunk. Returns how many it added.
    fn add_lines(&mut self, grid: &Grid, [corner, last]: [IVec2; 2], wanted: Option<[DVec2; 2]>) -> usize {
        let (IVec2 { x: width, y: height }, step, mut total) = (last - corner + 1, grid.lines.step(), 0);
        let per_unit = grid.step(step).recip();
        let lines = match grid.lines {
            Lines::Rows | Lines::RowsLeftwards => height,
            Lines::HalfRows => 2 * height,
            Lines::Diagonals => width + height - 1,
        };
        for line in 0..lines {
            let (first, length) = match grid.lines {
                Lines::Rows => (IVec2::new(0, line), width),
                Lines::RowsLeftwards => (IVec2::new(width - 1, line), width),
                Lines::HalfRows => (IVec2::new(line % 2, line / 2), (width + 1 - line % 2) / 2),
                Lines::Diagonals => {
                    let y = line.min(height - 1);
                    (IVec2::new(line - y, y), (y + 1).min(width - (line - y)))
                }
            };
            let first = corner + first;
            let steps = wanted
                .map_or(0..length, |wanted| steps_within(wanted, grid.top_left(first), per_unit, length));
            if steps.is_empty() {
                continue;
            }
            let line = match grid.lines {
                Lines::Diagonals => i64::from(first.x) + i64::from(first.y),
                Lines::HalfRows => 2 * i64::from(first.y) + i64::from(grid.is_moved(first)),
                _ => first.y.into(),
            };
            let order = (if grid.lines_back { -line } else { line }, first.x * step.x.signum());
            self.all.push(Span {
                order,
                chunk: self.chunks.len() as u32,
                first: first + step * steps.start,
                cells: steps.len() as u32,
            });
            total += steps.len();
        }
        total
    }

    /// As many spans from `start` on as fit in a run, and their cells. It moves `start` past them.
    pub fn take_run(&self, start: &mut usize) -> Option<(Range<usize>, usize)> {
        let (first, mut cells) = (*start, 0);
        while let Some(span) = self.all.get(*start).filter(|span| cells + span.cells as usize <= RUN) {
            (*start, cells) = (*start + 1, cells + span.cells as usize);
        }
        (cells > 0).then_some((first..*start, cells))
    }
}

/// Which of `length` steps from `start` are in a rectangle. `per_unit` is the steps to a unit on each axis.
fn steps_within([low, high]: [DVec2; 2], start: DVec2, per_unit: DVec2, length: i32) -> Range<i32> {
    // Along an axis on which a line does not move these are infinite, or NaN at the very edge.
    let (a, b) = ((low - start) * per_unit, (high - start) * per_unit);
    let (from, to) = (a.x.min(b.x).max(a.y.min(b.y)), a.x.max(b.x).min(a.y.max(b.y)));
    ((from + 0.999) as i32).max(0)..((to + 1.001) as i32).min(length)
}
