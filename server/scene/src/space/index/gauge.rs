//! Working out the boxes of rows.
//!
//! Meshes are done eight at a time in f32, and grown by a bound on its error. Rows with numbers so large or so small that
//! the bound does not hold are done in f64, as lamps are.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, mask32x8};
use glam::DVec3;
use multiplane_proto::columns::Attribute::{self, Orientation, Position, Scale, Visible};

use super::anchor::{Anchor, FINE_GIVE, GIVE};
use super::block::{Block, FURTHEST, LANES, NOWHERE, ones};
use crate::mesh::Mesh;
use crate::space::{Bounds, Extent, Places, Rows};
use crate::state::{NONE, Page, rest_of};

/// What f32 can lose in turning a box, as a share of its size.
const TURN_GIVE: f32 = 4.0 * GIVE;
/// A parent's scale and the square of a quaternion's length are within this factor of 1, unless f64 is used.
const ORDINARY: f32 = 1e10;
/// More than what underflow can then lose.
const TINY: f32 = 1e-20;

/// What each row of a batch is the place of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Lamp,
    /// Its vertices and its lamps, where it has any: a box, and how far round that they reach, whatever the scale.
    Mesh([Option<(Bounds, f32)>; 2]),
}

impl Shape {
    pub fn of(mesh: &Mesh) -> Shape {
        Shape::Mesh(
            [Some((mesh.bounds, 0.0)), mesh.lamps].map(|it| it.filter(|(bounds, _)| !bounds.is_empty())),
        )
    }
}

/// Measures a stretch of a batch's rows.
pub(super) struct Gauge<'a> {
    pub shape: Shape,
    pub anchor: Anchor,
    pub places: &'a Places,
    pub rows: Rows<'a>,
    /// The slot that each hangs from, or nothing if none does.
    pub parents: &'a [u32],
    /// Where they are in their page.
    pub within: Range<usize>,
}

type Vector<S> = [f32x8<S>; 3];

/// The parents of eight rows, each with the batch's origin and the anchor taken in.
struct Parents {
    slots: [Option<u32>; LANES],
    /// Three columns and a translation.
    matrix: [[[f32; LANES]; 3]; 4],
    /// The most that each stretches anything along an axis, and the error that is in its translation.
    stretch: [f32; LANES],
    error: [f32; LANES],
}

/// The transforms of eight rows.
struct Placed<S: Simd> {
    scale: Vector<S>,
    columns: [Vector<S>; 3],
    at: Vector<S>,
    stretch: f32x8<S>,
    error: f32x8<S>,
}

impl Gauge<'_> {
    /// Gives the rows that are marked their boxes. `marks` and `blocks` are those of the whole page.
    pub fn measure(&self, marks: &[u8], blocks: &mut [Block]) {
        dispatch!(Level::new(), simd => self.measure_with(simd, marks, blocks));
    }

    #[inline(always)]
    fn measure_with<S: Simd>(&self, simd: S, marks: &[u8], blocks: &mut [Block]) {
        let (Range { start, end }, visible) = (self.within.clone(), self.rows.pages[Visible as usize]);
        let pieces = match self.shape {
            Shape::Mesh(pieces) => {
                pieces.map(|piece| piece.map(|(bounds, radius)| narrow(bounds.extent(), radius)))
            }
            Shape::Lamp => [None; 2],
        };
        let offset = self.rows.origin - self.anchor.0;
        let offset =
            [offset.as_vec3(), (offset - offset.as_vec3().as_dvec3()).as_vec3()].map(|it| it.to_array());
        let error =
            self.error(self.rows.origin.abs()) + offset[1].iter().map(|it| it.abs() * GIVE).sum::<f32>();
        let mut parents = Parents {
            slots: [None; LANES],
            matrix: Default::default(),
            stretch: [0.0; LANES],
            error: [0.0; LANES],
        };
        for at in start / LANES..end.div_ceil(LANES) {
            if marks[at] == 0 {
                continue;
            }
            let (block, first) = (&mut blocks[at], at * LANES);
            let lanes = start.saturating_sub(first)..(end - first).min(LANES);
            let marked = marks[at] & (0xff << lanes.start) & (0xff >> (LANES - lanes.end));
            let mut shown = if visible.is_uniform() && visible.word(0) == 0 { 0 } else { marked };
            for lane in ones(if visible.is_uniform() { 0 } else { marked }) {
                shown &= !(u8::from(visible.word(first + lane - start) == 0) << lane);
            }
            let mut left = shown;
            if pieces[0].is_some() || pieces[1].is_some() {
                let (mut placed, position, mut sound) = self.read(simd, first);
                if self.parents.is_empty() {
                    for axis in 0..3 {
                        placed.at[axis] = position[axis] + offset[0][axis] + offset[1][axis];
                    }
                    placed.error = f32x8::splat(simd, error);
                } else {
                    for lane in ones(shown) {
                        self.hang(&mut parents, lane, self.parents[first + lane - start]);
                    }
                    placed.hang(simd, position, &parents);
                }
                sound &= placed.enclose(simd, &pieces, shown, block);
                left &= !sound;
            }
            for lane in ones(left | marked & !shown) {
                block.set(
                    lane,
                    if shown >> lane & 1 == 1 { self.exact(first + lane - start) } else { NOWHERE },
                );
            }
        }
    }

    /// A block's rows with no translation, their positions, and a bit for each whose quaternion is ordinary.
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, first: usize) -> (Placed<S>, Vector<S>, u8) {
        let [x, y, z, w] = self.wide(simd, Orientation, first);
        let squared = x * x + y * y + z * z + w * w;
        let twice = f32x8::splat(simd, 2.0) / squared;
        let (x2, y2, z2, one) = (x * twice, y * twice, z * twice, f32x8::splat(simd, 1.0));
        let (xx, yy, zz, xy, xz, yz) = (x * x2, y * y2, z * z2, x * y2, x * z2, y * z2);
        let (wx, wy, wz, zero) = (w * x2, w * y2, w * z2, f32x8::splat(simd, 0.0));
        let columns = [
            [one - (yy + zz), xy + wz, xz - wy],
            [xy - wz, one - (xx + zz), yz + wx],
            [xz + wy, yz - wx, one - (xx + yy)],
        ];
        let ([sx, sy, sz, _], [px, py, pz, _]) =
            (self.wide(simd, Scale, first), self.wide(simd, Position, first));
        let sound = squared.simd_ge(1.0 / ORDINARY) & squared.simd_le(ORDINARY);
        let placed = Placed { scale: [sx, sy, sz], columns, at: [zero; 3], stretch: one, error: zero };
        (placed, [px, py, pz], sound.to_bitmask() as u8)
    }

    #[inline(always)]
    fn wide<S: Simd>(&self, simd: S, attribute: Attribute, first: usize) -> [f32x8<S>; 4] {
        let (x, y) = self.pairs(simd, &self.rows.pages[attribute as usize], first);
        let (z, w) = self.pairs(simd, &self.rows.pages[rest_of(attribute)], first);
        [x, y, z, w]
    }

    /// Lanes that are outside of the stretch repeat its nearest row.
    #[inline(always)]
    fn pairs<S: Simd>(&self, simd: S, page: &Page, first: usize) -> (f32x8<S>, f32x8<S>) {
        let (Range { start, end }, (words, step)) = (self.within.clone(), page.words());
        let floats: &[f32] = bytemuck::cast_slice(words);
        if step == 0 {
            (f32x8::splat(simd, floats[0]), f32x8::splat(simd, floats[1]))
        } else if first < start || end < first + LANES {
            let pairs: [_; LANES] =
                std::array::from_fn(|lane| page.pair((first + lane).clamp(start, end - 1) - start));
            (pairs.map(|it| it[0]).simd_into(simd), pairs.map(|it| it[1]).simd_into(simd))
        } else if step == 1 {
            let both = f32x8::from_slice(simd, &floats[first - start..][..LANES]);
            (both, both)
        } else {
            let floats = &floats[2 * (first - start)..][..2 * LANES];
            f32x8::from_slice(simd, &floats[..LANES]).deinterleave(f32x8::from_slice(simd, &floats[LANES..]))
        }
    }

    /// What f64 can lose in a point that is the sum of terms this large.
    #[inline(always)]
    fn error(&self, terms: DVec3) -> f32 {
        ((terms + self.anchor.0.abs()).element_sum() * FINE_GIVE) as f32 + TINY
    }

    #[inline(always)]
    fn hang(&self, parents: &mut Parents, lane: usize, slot: u32) {
        if parents.slots[lane].replace(slot) == Some(slot) {
            return;
        }
        let (parent, origin) = (self.places.of(slot), self.rows.origin);
        let (matrix, at) = (parent.matrix3, parent.transform_point3(origin) - self.anchor.0);
        for (lanes, column) in
            parents.matrix.iter_mut().zip([matrix.x_axis, matrix.y_axis, matrix.z_axis, at])
        {
            [lanes[0][lane], lanes[1][lane], lanes[2][lane]] = column.as_vec3().to_array();
        }
        let stretch = (matrix.x_axis.abs() + matrix.y_axis.abs() + matrix.z_axis.abs()).max_element();
        let error = self.error(parent.translation.abs() + origin.abs() * stretch)
            + at.abs().max_element() as f32 * GIVE;
        let is_ordinary = (1.0 / ORDINARY..=ORDINARY).contains(&(stretch as f32));
        (parents.stretch[lane], parents.error[lane]) =
            (stretch as f32, if is_ordinary { error } else { f32::NAN });
    }

    fn exact(&self, row: usize) -> Bounds {
        let parent = self.places.of(self.parents.get(row).copied().unwrap_or(NONE));
        match self.shape {
            Shape::Lamp => {
                let [position, direction] = self.rows.aim(row, parent);
                self.anchor.enclose(self.rows.shine(row).extent(position, direction))
            }
            Shape::Mesh(pieces) => {
                let transform = *parent * self.rows.transform(row);
                pieces.into_iter().flatten().fold(NOWHERE, |all, (bounds, radius)| {
                    let Extent { middle, half } = bounds.extent().under(&transform);
                    all.joined(self.anchor.enclose(Extent { middle, half: half + f64::from(radius) }))
                })
            }
        }
    }
}

/// A middle, a half size and a radius.
type Piece = ([f32; 3], [f32; 3], f32);

fn narrow(Extent { middle, half }: Extent, radius: f32) -> Piece {
    (middle.as_vec3().to_array(), half.as_vec3().to_array().map(|it| it.max(TINY)), radius)
}

impl<S: Simd> Placed<S> {
    #[inline(always)]
    fn hang(&mut self, simd: S, position: Vector<S>, parents: &Parents) {
        let own = self.columns;
        for axis in 0..3 {
            let row: Vector<S> = [
                parents.matrix[0][axis].simd_into(simd),
                parents.matrix[1][axis].simd_into(simd),
                parents.matrix[2][axis].simd_into(simd),
            ];
            for (column, own) in self.columns.iter_mut().zip(own) {
                column[axis] = dot(row, own);
            }
            self.at[axis] = dot(row, position) + f32x8::from_slice(simd, &parents.matrix[3][axis]);
        }
        self.stretch = parents.stretch.simd_into(simd);
        let reach = position[0].abs().max(position[1].abs()).max(position[2].abs());
        self.error = (reach * self.stretch).mul_add(GIVE, parents.error);
    }

    /// Writes the boxes of some lanes, and returns a bit for each whose numbers did not overflow.
    #[inline(always)]
    fn enclose(&self, simd: S, pieces: &[Option<Piece>; 2], lanes: u8, block: &mut Block) -> u8 {
        let (mut least, mut most) = ([f32x8::splat(simd, FURTHEST); 3], [f32x8::splat(simd, -FURTHEST); 3]);
        let (mut total, [x, y, z]) = (f32x8::splat(simd, 0.0), self.scale);
        for &(middle, half, radius) in pieces.iter().flatten() {
            let middle = [x * middle[0], y * middle[1], z * middle[2]];
            let half = [x.abs() * half[0], y.abs() * half[1], z.abs() * half[2]];
            let size = middle[0].abs() + middle[1].abs() + middle[2].abs() + half[0] + half[1] + half[2];
            let margin = (size * self.stretch).mul_add(TURN_GIVE, self.error) + radius;
            for axis in 0..3 {
                let row = [self.columns[0][axis], self.columns[1][axis], self.columns[2][axis]];
                let at = dot(row, middle) + self.at[axis];
                let half = dot([row[0].abs(), row[1].abs(), row[2].abs()], half) + margin;
                let reach = at.abs() + half;
                let half = reach.mul_add(GIVE, half);
                (least[axis], most[axis]) = (least[axis].min(at - half), most[axis].max(at + half));
                total += reach;
            }
        }
        let chosen = mask32x8::from_bitmask(simd, lanes.into());
        for (side, new) in block.0.iter_mut().zip([least[0], least[1], least[2], most[0], most[1], most[2]]) {
            chosen.select(new, f32x8::from_slice(simd, side)).store_slice(side);
        }
        total.simd_le(FURTHEST / 2.0).to_bitmask() as u8
    }
}

#[inline(always)]
fn dot<S: Simd>(a: Vector<S>, b: Vector<S>) -> f32x8<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}
