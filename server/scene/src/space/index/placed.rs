//! The transforms of eight meshes in f32, and their boxes, which are grown by a bound on its error.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::DVec3;

use super::anchor::{Anchor, FINE_GIVE, GIVE};
use super::block::{Block, FURTHEST, LANES, ones};
use crate::space::{Bounds, Extent, Places};

/// What f32 can lose in turning a box, as a share of its size.
const TURN_GIVE: f32 = 4.0 * GIVE;
/// A parent's scale and the square of a quaternion's length are within this factor of 1, unless f64 is used.
const ORDINARY: f32 = 1e10;
/// More than what underflow can then lose.
const TINY: f32 = 1e-20;

type Vector<S> = [f32x8<S>; 3];

/// A box of a mesh, and how far round it to reach.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    middle: [f32; 3],
    half: [f32; 3],
    radius: f32,
}

/// What eight rows hang from, with the batch's origin and the anchor taken in.
pub(super) struct Parents {
    origin: DVec3,
    anchor: Anchor,
    /// For rows that hang from nothing: the origin from the anchor as the sum of two terms, and the error in that.
    offset: ([[f32; 3]; 2], f32),
    slots: [Option<u32>; LANES],
    /// Three columns and a translation.
    matrix: [[[f32; LANES]; 3]; 4],
    /// The most that each stretches anything along an axis, and the error in its translation.
    stretch: [f32; LANES],
    error: [f32; LANES],
}

pub(super) struct Placed<S: Simd> {
    scale: Vector<S>,
    columns: [Vector<S>; 3],
    at: Vector<S>,
    stretch: f32x8<S>,
    error: f32x8<S>,
    /// A bit for each whose quaternion is ordinary.
    ordinary: u8,
}

impl Piece {
    pub fn new((bounds, radius): (Bounds, f32)) -> Piece {
        let Extent { middle, half } = bounds.extent();
        Piece {
            middle: middle.as_vec3().into(),
            half: half.as_vec3().to_array().map(|it| it.max(TINY)),
            radius,
        }
    }
}

impl Parents {
    pub fn new(origin: DVec3, anchor: Anchor) -> Parents {
        let coarse = (origin - anchor.0).as_vec3();
        let fine = (origin - anchor.0 - coarse.as_dvec3()).as_vec3();
        let offset =
            ([coarse.into(), fine.into()], error_in(origin.abs(), anchor) + fine.abs().max_element() * GIVE);
        let (matrix, stretch, error) = Default::default();
        Parents { origin, anchor, offset, slots: [None; LANES], matrix, stretch, error }
    }

    /// Gives a lane the node in a slot.
    #[inline(always)]
    pub fn take(&mut self, lane: usize, slot: u32, places: &Places) {
        if self.slots[lane].replace(slot) == Some(slot) {
            return;
        }
        let (parent, origin, anchor) = (places.of(slot), self.origin, self.anchor);
        let (matrix, at) = (parent.matrix3, parent.transform_point3(origin) - anchor.0);
        for (lanes, column) in self.matrix.iter_mut().zip([matrix.x_axis, matrix.y_axis, matrix.z_axis, at]) {
            [lanes[0][lane], lanes[1][lane], lanes[2][lane]] = column.as_vec3().to_array();
        }
        let stretch = (matrix.x_axis.abs() + matrix.y_axis.abs() + matrix.z_axis.abs()).max_element();
        let terms = parent.translation.abs() + origin.abs() * stretch;
        let error = error_in(terms, anchor) + at.abs().max_element() as f32 * GIVE;
        let is_ordinary = (1.0 / ORDINARY..=ORDINARY).contains(&(stretch as f32));
        (self.stretch[lane], self.error[lane]) = (stretch as f32, if is_ordinary { error } else { f32::NAN });
    }
}

impl<S: Simd> Placed<S> {
    /// It must then stand or hang somewhere.
    #[inline(always)]
    pub fn new(simd: S, [x, y, z, w]: [f32x8<S>; 4], scale: [f32x8<S>; 4]) -> Placed<S> {
        let squared = x * x + y * y + (z * z + w * w);
        let twice = f32x8::splat(simd, 2.0) / squared;
        let (x2, y2, z2, one) = (x * twice, y * twice, z * twice, f32x8::splat(simd, 1.0));
        let (xx, yy, zz, xy, xz, yz) = (x * x2, y * y2, z * z2, x * y2, x * z2, y * z2);
        let (wx, wy, wz, zero) = (w * x2, w * y2, w * z2, f32x8::splat(simd, 0.0));
        let columns = [
            [one - (yy + zz), xy + wz, xz - wy],
            [xy - wz, one - (xx + zz), yz + wx],
            [xz + wy, yz - wx, one - (xx + yy)],
        ];
        let ordinary = (squared.simd_ge(1.0 / ORDINARY) & squared.simd_le(ORDINARY)).to_bitmask() as u8;
        Placed {
            scale: [scale[0], scale[1], scale[2]],
            columns,
            at: [zero; 3],
            stretch: one,
            error: zero,
            ordinary,
        }
    }

    /// For rows that have no parents.
    #[inline(always)]
    pub fn stand(&mut self, simd: S, position: [f32x8<S>; 4], parents: &Parents) {
        let ([coarse, fine], error) = parents.offset;
        for axis in 0..3 {
            self.at[axis] = position[axis] + coarse[axis] + fine[axis];
        }
        self.error = f32x8::splat(simd, error);
    }

    #[inline(always)]
    pub fn hang(&mut self, simd: S, [x, y, z, _]: [f32x8<S>; 4], parents: &Parents) {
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
            self.at[axis] = dot(row, [x, y, z]) + f32x8::from_slice(simd, &parents.matrix[3][axis]);
        }
        self.stretch = parents.stretch.simd_into(simd);
        let reach = x.abs().max(y.abs()).max(z.abs());
        self.error = (reach * self.stretch).mul_add(GIVE, parents.error);
    }

    /// Writes the boxes of some lanes, and returns a bit for each that is right.
    #[inline(always)]
    pub fn enclose(&self, simd: S, pieces: &[Option<Piece>; 2], lanes: u8, block: &mut Block) -> u8 {
        let (mut least, mut most) = ([f32x8::splat(simd, FURTHEST); 3], [f32x8::splat(simd, -FURTHEST); 3]);
        let (mut total, [x, y, z]) = (f32x8::splat(simd, 0.0), self.scale);
        for &Piece { middle, half, radius } in pieces.iter().flatten() {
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
        let all = Block([
            least[0].into(),
            least[1].into(),
            least[2].into(),
            most[0].into(),
            most[1].into(),
            most[2].into(),
        ]);
        // A blend would be compiled to masked stores, which on some processors take as long as all the rest.
        if lanes == 0xff {
            *block = all;
        } else {
            ones(lanes).for_each(|lane| block.set(lane, all.get(lane)));
        }
        total.simd_le(FURTHEST / 2.0).to_bitmask() as u8 & self.ordinary
    }
}

#[inline(always)]
fn dot<S: Simd>(a: Vector<S>, b: Vector<S>) -> f32x8<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

/// What f64 can lose in a point that is the sum of terms this large.
#[inline(always)]
fn error_in(terms: DVec3, anchor: Anchor) -> f32 {
    ((terms + anchor.0.abs()).element_sum() * FINE_GIVE) as f32 + TINY
}
