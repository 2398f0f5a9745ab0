//! Where a grid's texels are on screen.

use glam::{DVec2, I64Vec2, UVec2};

use super::colors::BORDER;
use crate::draw::{Form, Ramp, Ramps};
use crate::prepare::pane::{Outline, Pane};
use crate::prepare::shape::round;
use crate::state::Turn;

/// From one row of regular hexagons to the next, in their widths.
pub(super) const ROW_PITCH: f64 = 0.866_025_403_784_438_6;
/// The pixels that one texel takes to give way to the next. It is a little short of one, so that a side that lies
/// between two pixels is crisp in spite of rounding.
const RAMP: f64 = 0.97;

/// Texel (0, 0) is the square from `origin` along both axes.
pub(super) struct Lattice {
    origin: DVec2,
    axes: Turn,
    /// The change in each coordinate, for a pixel across and down.
    steps: [DVec2; 2],
    pub size: I64Vec2,
}

impl Lattice {
    pub fn new(origin: DVec2, axes: Turn, size: UVec2) -> Option<Lattice> {
        let Turn { x, y } = axes.inverse().transposed();
        let lattice = Lattice { origin, axes, steps: [x, y], size: size.as_i64vec2() };
        (origin.is_finite() && x.is_finite() && y.is_finite() && lattice.density().min_element() > 0.0)
            .then_some(lattice)
    }

    /// Texels to a pixel, along each of its axes.
    pub fn density(&self) -> DVec2 {
        self.steps.map(|step| step.abs().max_element()).into()
    }

    /// Whether it is upright, with texels that look alike when each is given whole pixels.
    pub fn is_blocky(&self) -> bool {
        let suits = |pixels: f64| pixels.abs() >= 2.0 || (pixels.abs() - 1.0).abs() < 1e-6;
        self.axes.as_scale().is_some_and(|scale| suits(scale.x) && suits(scale.y))
    }

    pub fn outline(&self) -> Outline {
        Outline { corner: self.origin, sides: self.axes.scaled(self.size.as_dvec2()) }
    }

    /// With a texel for each block of its own.
    pub fn in_blocks(&self, block: DVec2) -> Lattice {
        let (steps, size) = ([0, 1].map(|axis| self.steps[axis] / block[axis]), self.size.as_dvec2() / block);
        Lattice { origin: self.origin, axes: self.axes.scaled(block), steps, size: size.ceil().as_i64vec2() }
    }

    /// The pixels of a view that it can touch.
    pub fn pane(&self, view: DVec2) -> Option<Pane> {
        // Hexagons stick out by up to half a texel, and edges by half a pixel.
        let (low, high) = (-0.25 - self.density(), self.size.as_dvec2() + 0.5 + self.density());
        let corners =
            [low, low.with_x(high.x), high, low.with_y(high.y)].map(|at| self.origin + self.axes.of(at));
        let [low, high] = [DVec2::min, DVec2::max].map(|end| corners.into_iter().fold(corners[0], end));
        let pane =
            Pane { low: low.as_ivec2(), high: high.ceil().as_ivec2() }.within(Pane::of_size(view.as_ivec2()));
        (!pane.is_empty()).then_some(pane)
    }

    /// The coordinates in the middle of a pane, and how far they go from that within it.
    fn over(&self, pane: Pane) -> (DVec2, DVec2) {
        let (middle, half) =
            ((pane.low + pane.high).as_dvec2() / 2.0 - self.origin, pane.size().as_dvec2() / 2.0);
        (self.steps.map(|step| step.dot(middle)).into(), self.steps.map(|step| step.abs().dot(half)).into())
    }

    /// The corners of the texels that a pane samples, with more to spare, or else the border. The first row is even.
    pub fn seen(&self, pane: Pane) -> Option<[I64Vec2; 2]> {
        let (middle, reach) = self.over(pane);
        let low = (middle - reach - 3.0).floor().as_i64vec2().max(I64Vec2::splat(-BORDER));
        let high = (middle + reach + 3.0).ceil().as_i64vec2().min(self.size + BORDER);
        let is_seen = (low.cmplt(self.size) & high.cmpgt(I64Vec2::ZERO)).all() && middle.is_finite();
        is_seen.then_some([low.with_y(low.y & !1), high])
    }

    /// A figure's u and v over a pane, counted from the middle of texel `first`, with its ramps and its shift.
    pub fn coordinates(&self, pane: Pane, first: I64Vec2, form: Form) -> Option<([[i32; 3]; 2], Ramps, u32)> {
        let ((mut middle, reach), mut steps) = (self.over(pane), self.steps);
        // A texel that is longer is drawn as if it were only this long, about the one side that can be in view.
        let longest = f64::from(2 * pane.size().element_sum() + 64);
        for axis in 0..2 {
            let (side, size) = (middle[axis].round(), self.size[axis] as f64);
            let shrink = (self.density()[axis] * longest).recip();
            // Between smooth texels there is no side, and their colours depend on the true place.
            if shrink > 1.0 && (form == Form::Squares || side <= 0.0 || side >= size) {
                middle[axis] = side + ((middle[axis] - side) * shrink).clamp(-0.5, 0.5);
                steps[axis] *= shrink;
            }
        }
        let middle = middle - first.as_dvec2() - 0.5;
        let furthest = (middle.abs() + reach).max_element() + 8.0;
        let shift = u32::try_from(30 - libm::frexp(furthest).1.min(30)).ok().filter(|&shift| shift >= 8)?;
        let (one, corner) = (f64::from(1 << shift), 0.5 - pane.size().as_dvec2() / 2.0);
        let maps = [0, 1].map(|axis| {
            // It is exact in the middle, so that it drifts half as far.
            let step = steps[axis].map(|step| round(step * one).into());
            [step.x, step.y, middle[axis] * one + step.dot(corner)].map(round)
        });
        let ramp = |step: DVec2| {
            let slope =
                (4_294_967_296.0 / ((RAMP * step.abs().max_element()).min(1.0) * one).max(2.0)).ceil() as u32;
            Ramp { width: (u32::MAX / slope) as i32, slope }
        };
        let ([u, v], unused) = (steps, Ramp::default());
        let ramps = match form {
            Form::Hexagons => [ramp(1.5 * v - u), ramp(2.0 * u), ramp(1.5 * v + u), unused],
            _ => [ramp(u), ramp(v), unused, unused],
        };
        Some((maps, ramps, shift))
    }

    /// The corners of the hexagon that a texel stands for. Its neighbours get exactly the same.
    pub fn hexagon(&self, x: i64, y: i64) -> [DVec2; 6] {
        let middle = I64Vec2::new(2 * x + 1 + (y & 1), 6 * y + 3);
        [[0, -4], [1, -2], [1, 2], [0, 4], [-1, 2], [-1, -2]].map(|to| {
            self.origin + self.axes.of((middle + I64Vec2::from(to)).as_dvec2() / DVec2::new(2.0, 6.0))
        })
    }
}
