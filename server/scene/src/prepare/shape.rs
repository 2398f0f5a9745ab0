//! From four snapped corners to edges and a texture map.

use glam::{DVec2, IVec2};

use crate::draw::{Edge, Paint, Quad, Region, Run, Shape};

/// Corners lie on a grid with this many steps to a pixel.
pub(super) const PIXEL: i32 = 256;

/// Adding 1.5 * 2^52 leaves the nearest integer in the low bits, which is much quicker than rounding
/// and a saturating cast.
pub(super) const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// The nearest integer, wrapped to 32 bits.
#[inline(always)]
pub(super) fn round(value: f64) -> i32 {
    (value + ROUNDER).to_bits() as i32
}

#[inline(always)]
pub(super) fn snap(pixels: f64) -> i32 {
    round(pixels * f64::from(PIXEL))
}

/// The first pixel whose centre is at or past a snapped position.
#[inline(always)]
pub(super) fn first_pixel(at: i32) -> i32 {
    at.wrapping_add(PIXEL / 2 - 1) >> PIXEL.ilog2()
}

/// The texels of a frame that a quad may sample.
pub(super) struct Window {
    /// Its top left texel within the frame.
    pub first: [u32; 2],
    pub size: [u32; 2],
    /// The texel coordinates of the quad's first and third corners, within the window.
    pub corners: [DVec2; 2],
    pub outline: u32,
}

impl Window {
    #[inline(always)]
    pub fn whole(region: &Region) -> Window {
        let corners = [DVec2::ZERO, DVec2::from(region.size.map(f64::from))];
        Window { first: [0, 0], size: region.size, corners, outline: region.outline }
    }
}

/// The pixels of a view that a quad covers.
pub(super) struct Cover {
    /// The corners of its bounds.
    pub low: IVec2,
    pub high: IVec2,
    /// `None` if it fills them.
    edges: Option<[Edge; 4]>,
}

impl Cover {
    /// Of a parallelogram with this signed area. It is `None` if that covers no pixel of a view of `size`.
    #[inline(always)]
    pub fn new([p0, p1, p2, p3]: [IVec2; 4], area: i64, size: IVec2) -> Option<Cover> {
        let (least, most) = (p0.min(p1).min(p2.min(p3)), p0.max(p1).max(p2.max(p3)));
        let (low, high) = (least.map(first_pixel).max(IVec2::ZERO), most.map(first_pixel).min(size));
        if area == 0 || low.cmpge(high).any() {
            return None;
        }
        let mut edges = [Edge::default(); 4];
        let is_its_bounds = p0.y == p1.y && p1.x == p2.x && p2.y == p3.y && p3.x == p0.x;
        if !is_its_bounds {
            let (center, long) = (low * PIXEL + PIXEL / 2, (most - least).max_element() >= 1 << 22);
            for (edge, (from, to)) in edges.iter_mut().zip([(p0, p1), (p1, p2), (p2, p3), (p3, p0)]) {
                let normal = (to - from).perp() * area.signum() as i32;
                // A pixel centre on an edge belongs to the quad to its right, or else the one below.
                let excluded = (normal.x < 0) | ((normal.x == 0) & (normal.y < 0));
                let at_center = normal.as_i64vec2().dot((center - from).as_i64vec2()) - i64::from(excluded);
                // An edge that is far longer than any view has more bits than a compositor has room for.
                let excess = if long {
                    (normal.as_i64vec2().abs().element_sum() | 1).ilog2().saturating_sub(22)
                } else {
                    0
                };
                let normal = if long { normal / (1 << excess) } else { normal };
                *edge = Edge { a: normal.x, b: normal.y, c: at_center >> (PIXEL.ilog2() + excess) };
            }
        }
        Some(Cover { low, high, edges: (!is_its_bounds).then_some(edges) })
    }

    /// A texture coordinate in fixed point, from its value at the first pixel and its change across and down.
    #[inline(always)]
    pub fn coordinate(&self, at_first: f64, exact: DVec2, linear: bool) -> [i32; 3] {
        let extent = (self.high - self.low).as_dvec2();
        let drift = drift(exact.x, extent.x) + drift(exact.y, extent.y);
        [
            round(exact.x),
            round(exact.y),
            lean(at_first, drift, if exact.x == 0.0 { exact.y } else { exact.x }, linear),
        ]
    }

    /// `settings` are the bits of [`Shape::shift_and_outline`].
    #[inline(always)]
    pub fn add(self, mut quad: Quad, [u, v]: [[i32; 3]; 2], window: &Window, settings: u32, run: &mut Run) {
        quad.bounds = [self.low.x, self.low.y, self.high.x, self.high.y].map(|side| side as u16);
        quad.texel += window.first[1] * quad.stride as u32 + window.first[0];
        let shape = Shape {
            u,
            v,
            last: window.size.map(|side| side as u16 - 1),
            shift_and_outline: settings | window.outline << 8,
        };
        match &self.edges {
            Some(edges) => {
                let [first, second] = bytemuck::cast::<_, [Shape; 2]>(*edges);
                run.add(
                    quad,
                    [Shape { shift_and_outline: shape.shift_and_outline | 0x20, ..shape }, first, second],
                );
            }
            None => run.add(quad, [shape]),
        }
    }
}

/// How far a texture coordinate strays over some pixels, because its step is rounded.
#[inline(always)]
pub(super) fn drift(step: f64, pixels: f64) -> f64 {
    (step - (step + ROUNDER - ROUNDER)).abs() * pixels
}

/// A texture coordinate in fixed point. With nearest sampling, a pixel centre on the line between two texels
/// follows the same rule as on an edge: it leans that way by as much as it can drift, or texels would get
/// uneven widths.
#[inline(always)]
pub(super) fn lean(exact: f64, drift: f64, direction: f64, linear: bool) -> i32 {
    round(exact + if linear { 0.0 } else { (drift + 1.0).copysign(direction) })
}

/// Twice the signed area of the triangle of a quad's first, second and last corners.
#[inline(always)]
pub(super) fn area([p0, p1, _, p3]: [IVec2; 4]) -> i64 {
    (p1 - p0).as_i64vec2().perp_dot((p3 - p0).as_i64vec2())
}

/// Adds a quad whose corners are, in its frame, top left, top right, bottom right and bottom left.
/// Returns false, and adds nothing, if it covers no pixel of a view of `size`.
#[inline(always)]
pub(super) fn add(quad: Quad, corners: [IVec2; 4], window: &Window, size: IVec2, run: &mut Run) -> bool {
    let ([p0, p1, _, p3], area) = (corners, area(corners));
    let Some(cover) = Cover::new(corners, area, size) else { return false };
    let linear = quad.paint() == Paint::Linear;
    let shift = Shape::shift_for(window.size[0], window.size[1]);
    let texel = f64::from(1 << shift);
    let start = (window.corners[0] - if linear { 0.5 } else { 0.0 }) * texel;
    let span = (window.corners[1] - window.corners[0]) * texel / area as f64;
    let offset = (cover.low * PIXEL + PIXEL / 2 - p0).as_dvec2();
    let map = |start: f64, gradient: DVec2| {
        cover.coordinate(start + (gradient * offset).element_sum(), gradient * f64::from(PIXEL), linear)
    };
    let u = map(start.x, -(p3 - p0).perp().as_dvec2() * span.x);
    let v = map(start.y, (p1 - p0).perp().as_dvec2() * span.y);
    cover.add(quad, [u, v], window, shift, run);
    true
}
