//! From edges to quads: masks where the edges are, and flat quads between them.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::{DVec2, IVec2};

use super::path::Path;
use super::pen::Pen;
use super::raster::{Column, Raster, Rule, TILE};
use super::union::Union;
use crate::draw::{Form, Paint, Quad, Shape, Texture};
use crate::prepare::pane::Pane;
use crate::prepare::sink::Sink;

/// What a tile of a mask is charged. It bounds the masks of a frame to a gigabyte.
const TILE_COST: usize = 16;

/// Draws the shapes of some rows. Their masks share a texture, which the sink gets when this is dropped.
pub(in crate::prepare) struct Brush<'a, 'b> {
    pub sink: &'a mut Sink<'b>,
    /// Of the picture.
    pub size: DVec2,
    level: Level,
    raster: Raster,
    union: Union,
    path: Path,
    /// With the place that is kept for them.
    masks: Option<(usize, Texture)>,
}

impl<'a, 'b> Brush<'a, 'b> {
    pub fn new(sink: &'a mut Sink<'b>, size: DVec2) -> Self {
        Brush {
            sink,
            size,
            level: Level::new(),
            raster: Raster::default(),
            union: Union::default(),
            path: Path::default(),
            masks: None,
        }
    }

    /// Whether any of a box is wanted.
    pub fn sees(&self, low: DVec2, high: DVec2) -> bool {
        let window = self.sink.window();
        (high.cmpgt(window.low.as_dvec2().max(low)) & low.cmplt(window.high.as_dvec2())).all()
    }

    /// Starts a shape that lies between two corners, unless none of it is wanted.
    pub fn start(&mut self, low: DVec2, high: DVec2, rule: Rule) -> bool {
        let pane = Pane { low: low.as_ivec2(), high: (high + 1.0).as_ivec2() }
            .within(Pane::of_size(self.size.as_ivec2()));
        let is_wanted = self.sees(low, high) && !pane.is_empty() && self.sink.charge(4);
        if is_wanted {
            self.raster.start(pane, rule);
        }
        is_wanted
    }

    #[inline]
    pub(super) fn edge(&mut self, from: DVec2, to: DVec2) {
        if self.sink.charge(1) {
            let cost = match self.raster.rule.unites {
                true => self.union.edge(from, to, self.raster.pane),
                false => self.raster.edge(from, to) / 4,
            };
            self.sink.charge(cost);
        }
    }

    /// The edges from each point to the next, and from the last to the first.
    pub fn ring_of(&mut self, mut points: impl Iterator<Item = DVec2>) {
        if let Some(first) = points.next() {
            points.chain([first]).fold(first, |from, to| {
                if from.y != to.y || self.raster.rule.unites {
                    self.edge(from, to);
                }
                to
            });
        }
    }

    /// Lends an empty path.
    pub(super) fn with_path(&mut self, pen: Option<&Pen>, trace: impl FnOnce(&mut Self, &mut Path)) {
        let mut path = std::mem::take(&mut self.path);
        path.reset(self.size, pen);
        trace(self, &mut path);
        self.path = path;
    }

    /// Fills what the edges since the start enclose.
    pub fn finish(&mut self, blank: Quad) {
        if self.raster.rule.unites {
            self.union.drain(&mut self.raster, self.sink);
        }
        dispatch!(self.level, _simd => self.sweep(blank));
    }

    #[inline(always)]
    fn sweep(&mut self, blank: Quad) {
        let mut raster = std::mem::take(&mut self.raster);
        raster.sort();
        let across = raster.across;
        for band in raster.touched().chunk_by(|&a, &b| a as usize / across == b as usize / across) {
            let (end, mut areas) = ((band[0] as usize / across + 1) * across, [0; TILE]);
            let mut runs = band.chunk_by(|a, b| a + 1 == *b).peekable();
            while let Some(run) = runs.next() {
                let tiles = run[0] as usize..run[0] as usize + run.len();
                let gap = tiles.end..runs.peek().map_or(end, |next| next[0] as usize);
                self.mask(blank, &raster, tiles, &mut areas);
                if !gap.is_empty() {
                    self.flats(blank, &raster, gap, areas);
                }
            }
        }
        self.raster = raster;
    }

    /// For tiles that no edge touches, and so are the same all along each row.
    #[inline(always)]
    fn flats(&mut self, blank: Quad, raster: &Raster, tiles: Range<usize>, mut areas: Column) {
        let pane = place(raster, &tiles);
        let levels = &raster.rule.levels(areas)[..pane.size().y as usize];
        if levels.iter().all(|&level| level == 255) {
            let quad = Quad { bounds: pane.bounds(), paint: Paint::Figure as u8, ..blank };
            self.sink.add(1, |run| run.add(quad, [Shape::of_figure(Form::Flat, [[0; 3]; 2], [0; 2], 16)]));
        } else if levels.iter().any(|&level| level != 0) {
            self.mask(blank, raster, tiles, &mut areas);
        }
    }

    /// `areas` are those just left of the tiles, and become those of their last column.
    #[inline(always)]
    fn mask(&mut self, blank: Quad, raster: &Raster, tiles: Range<usize>, areas: &mut Column) {
        if !self.sink.charge(TILE_COST * tiles.len()) {
            return;
        }
        let (pane, stride) = (place(raster, &tiles), TILE * tiles.len());
        let (index, masks) =
            self.masks.get_or_insert_with(|| (self.sink.reserve_texture(), Texture::with_room(0, 0)));
        let first = masks.texels.len();
        masks.texels.resize(first + stride * TILE, 0);
        let (texels, mut any) = (&mut masks.texels[first..], [0; TILE]);
        for (at, number) in tiles.enumerate() {
            let mut levels = [[0; TILE]; TILE];
            for (levels, changes) in levels.iter_mut().zip(raster.tile(number)) {
                *areas = std::array::from_fn(|y| areas[y].wrapping_add(changes[y]));
                *levels =
                    raster.rule.levels(*areas).map(|level| level | level << 8).map(|two| two | two << 16);
                any = std::array::from_fn(|y| any[y] | levels[y]);
            }
            for y in 0..TILE {
                texels[y * stride + at * TILE..][..TILE].copy_from_slice(&levels.map(|column| column[y]));
            }
        }
        let rows = &any[..pane.size().y as usize];
        let (Some(top), Some(last)) =
            (rows.iter().position(|&any| any != 0), rows.iter().rposition(|&any| any != 0))
        else {
            return masks.texels.truncate(first);
        };
        masks.texels.truncate(first + (last + 1) * stride);
        let [low, high] = [top, last + 1].map(|row| pane.low.y + row as i32);
        let bounds = Pane { low: pane.low.with_y(low), high: pane.high.with_y(high) }.bounds();
        let (texel, texture) = ((first + top * stride) as u32, *index as u16);
        self.sink.add(1, |run| run.add_copy(Quad { bounds, texel, stride: stride as i16, texture, ..blank }));
    }
}

/// The pixels of some tiles in a row.
fn place(raster: &Raster, tiles: &Range<usize>) -> Pane {
    let first = IVec2::new((tiles.start % raster.across) as i32, (tiles.start / raster.across) as i32);
    let low = raster.pane.low + first * TILE as i32;
    Pane { low, high: low + IVec2::new(tiles.len() as i32, 1) * TILE as i32 }.within(raster.pane)
}

impl Drop for Brush<'_, '_> {
    fn drop(&mut self) {
        if let Some((index, mut masks)) = self.masks.take() {
            masks.close(0);
            self.sink.fill_texture(index, masks);
        }
    }
}
