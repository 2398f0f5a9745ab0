//! Sprites too large for fixed point. Each is cut down to a square about the view, along its own
//! axes, and its frame to the texels that are left. Everything is measured from the middle of the
//! view, so a scale of 1e30 loses nothing that can be seen.

use glam::DVec2;

use super::camera::Projection;
use super::shape::Window;
use crate::state::{SheetFrame, Turn};

/// The longest side, in pixels, of a sprite that is drawn whole.
pub(super) const LONGEST_SIDE: f64 = 16_384.0;

/// How far from the middle of the view a corner may be, for it to fit fixed point. Only a sprite that is sheared
/// or squashed to a sliver needs more.
const FURTHEST: f64 = (1 << 20) as f64;

/// `turn` has the frame's axes in the view, before the zoom.
pub(super) fn clip(
    frame: &SheetFrame,
    pivot: DVec2,
    turn: Turn,
    scale: DVec2,
    projection: &Projection,
    linear: bool,
) -> Option<([DVec2; 4], Window)> {
    // A sprite's axes are usually at right angles where both have the larger zoom, so it is cut there.
    let zoom = projection.zoom.max_element();
    let (middle, squash) = (projection.size / 2.0, projection.zoom / zoom);
    let (Turn { x: across, y: down }, scale, area) = if turn.y == turn.x.perp() {
        (turn, scale, 1.0)
    } else {
        let unit = turn.scaled(turn.lengths().recip());
        (unit, scale * turn.lengths(), unit.determinant())
    };
    let reach = (middle / squash * (middle / squash)).element_sum().sqrt() + 2.0 / squash.min_element();
    let reach = (reach / area.abs()).min(FURTHEST);
    let axis = |at: usize, direction: DVec2| {
        let middle = (direction * (middle - pivot) / squash).element_sum();
        let ([from, to], side) = (frame.corners.map(|corner| corner[at]), f64::from(frame.region.size[at]));
        let texel = (to - from) / side;
        Axis::clip(from / texel, side, scale[at] * zoom * texel, middle, reach, linear)
    };
    let (u, v) = (axis(0, -down.perp() / area)?, axis(1, across.perp() / area)?);
    let corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
        .map(|(x, y)| middle + (across * u.pixels[x] + down * v.pixels[y]) * squash);
    let window = Window {
        first: [u.first, v.first],
        size: [u.count, v.count],
        corners: [0, 1].map(|end| DVec2::new(u.texels[end], v.texels[end])),
        outline: 0,
    };
    Some((corners, window))
}

/// What is left of a sprite along one of its axes.
struct Axis {
    /// Its two ends, from the middle of the view.
    pixels: [f64; 2],
    /// The same two, from texel `first`.
    texels: [f64; 2],
    first: u32,
    count: u32,
}

impl Axis {
    /// `start` is texels from the pivot, `scale` pixels to a texel, and `middle` pixels from the pivot.
    fn clip(start: f64, side: f64, scale: f64, middle: f64, reach: f64, linear: bool) -> Option<Axis> {
        let ends = [start, start + side];
        let pixels = ends.map(|end| (end * scale - middle).clamp(-reach, reach));
        if pixels[0] == pixels[1] || !middle.is_finite() {
            return None;
        }
        // The line between texels that is nearest to the middle, and how far away it is.
        let line = (middle / scale - ends[0]).round().clamp(0.0, side);
        let (mut to_line, mut scale) = ((line + ends[0]) * scale - middle, scale);
        if !linear && scale.abs() > 4.0 * reach {
            // Only that line can be in view, so smaller texels look the same and keep their precision.
            to_line = to_line.clamp(-reach, reach);
            scale = (4.0 * reach).copysign(scale);
        }
        let from_line = pixels.map(|end| (end - to_line) / scale);
        // Nested nodes can multiply a scale past the range of f64.
        if !(line + from_line[0] + from_line[1]).is_finite() {
            return None;
        }
        let first = (line + from_line[0] - 1.0).floor().clamp(0.0, side - 1.0);
        let end = (line + from_line[1] + 1.0).ceil().clamp(first + 1.0, side);
        let texels = from_line.map(|texels| line - first + texels);
        Some(Axis { pixels, texels, first: first as u32, count: (end - first) as u32 })
    }
}
