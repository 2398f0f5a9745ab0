//! The jobs that make a Gaussian blur. Each axis is shrunk by a power of two, blurred with what is left of the
//! variance, and stretched back, so a pixel costs no more however wide the blur.
//!
//! The shrunken texels lie on a grid that is fixed in the view, and each step keeps all that the next can read.
//! So the result is that of an endless image, of which the area is the only part that is not clear.

use std::ops::Range;

use glam::DVec2;

use super::{Area, Job, Jobs, Work};

/// The least deviation that is shrunk at all, and the least that is left in texels once it is more than halved.
/// Any lower, and the grid would show; any higher, and a Gaussian would have too many weights.
const LEAST_SHRUNK: f64 = 2.5;
/// The most that one step shrinks by, which keeps its weights few and large.
pub const MOST_STEP: usize = 16;
/// The most weights in a convolution. Together they round away less than half a level, so what is flat stays so.
pub const MOST_WEIGHTS: usize = 2 * MOST_STEP;

/// The furthest, in pixels, that a blur of this standard deviation carries a colour.
pub(crate) fn reach(sigma: f64) -> u32 {
    let plan = Plan::new(sigma);
    if plan.cell == 1 {
        return plan.radius();
    }
    // In half pixels. Stretching is a tent too.
    let tents = plan.shrinks().chain([(plan.cell, 1)]).map(|(step, from)| (2 * step - 1) * from);
    plan.radius() * plan.cell + tents.sum::<u32>().div_ceil(2)
}

/// How one axis is blurred.
#[derive(Clone, Copy)]
struct Plan {
    /// Pixels to a shrunken texel.
    cell: u32,
    /// In those texels.
    sigma: f64,
}

impl Plan {
    fn new(sigma: f64) -> Plan {
        if sigma < LEAST_SHRUNK {
            return Plan { cell: 1, sigma };
        }
        let plan = Plan { cell: 1 << ((sigma / LEAST_SHRUNK) as u32).max(2).ilog2(), sigma };
        let tents = plan.shrinks().chain([(plan.cell, 1)]).map(|(step, from)| {
            let (step, from) = (f64::from(step), f64::from(from));
            (2.0 * step * step + 1.0) / 12.0 * from * from
        });
        Plan { sigma: (sigma * sigma - tents.sum::<f64>()).sqrt() / f64::from(plan.cell), ..plan }
    }

    /// What each step shrinks by, and the pixels to a texel before it.
    fn shrinks(self) -> impl Iterator<Item = (u32, u32)> {
        let before = (0..self.cell.ilog2()).step_by(MOST_STEP.ilog2() as usize).map(|level| 1 << level);
        before.map(move |from| ((self.cell / from).min(MOST_STEP as u32), from))
    }

    fn radius(self) -> u32 {
        (3.0 * self.sigma + 0.5) as u32
    }
}

/// The weights of all of a list's convolutions.
#[derive(Default)]
pub(crate) struct Weights {
    pub all: Vec<u16>,
    /// Where the tent of each step is, by its logarithm, and the last Gaussian. Most blurs of a list are alike.
    tents: [Range<u32>; MOST_STEP.ilog2() as usize + 1],
    gaussian: Option<(f64, Range<u32>)>,
}

impl Weights {
    pub fn clear(&mut self) {
        self.all.clear();
        (self.tents, self.gaussian) = Default::default();
    }

    fn tent(&mut self, step: u32) -> Range<u32> {
        let level = step.ilog2() as usize;
        if self.tents[level].is_empty() {
            let rising = (0..step).map(|at| ((2 * at + 1) * 32768 / (step * step)) as u16);
            self.tents[level] = self.add(rising.clone().chain(rising.rev()));
        }
        self.tents[level].clone()
    }

    fn gaussian(&mut self, plan: Plan) -> Range<u32> {
        if let Some((_, weights)) = self.gaussian.as_ref().filter(|(sigma, _)| *sigma == plan.sigma) {
            return weights.clone();
        }
        let mut heights = [0.0; MOST_WEIGHTS / 2];
        let heights = &mut heights[..plan.radius() as usize];
        for (height, away) in heights.iter_mut().zip(1..) {
            *height = libm::exp(-f64::from(away * away) / (2.0 * plan.sigma * plan.sigma));
        }
        let whole = 1.0 + 2.0 * heights.iter().sum::<f64>();
        let side = heights.iter().map(|height| (height / whole * 65535.0 + 0.5) as u16);
        let middle = u16::MAX - 2 * side.clone().sum::<u16>();
        let weights = self.add(side.clone().rev().chain([middle]).chain(side));
        self.gaussian = Some((plan.sigma, weights.clone()));
        weights
    }

    fn add(&mut self, weights: impl Iterator<Item = u16>) -> Range<u32> {
        let first = self.all.len() as u32;
        self.all.extend(weights);
        first..self.all.len() as u32
    }
}

/// A blur that is under way.
struct Steps<'a> {
    jobs: &'a mut Jobs,
    wave: u32,
    /// How many steps are left, and the area that the last one writes.
    left: usize,
    result: Area,
    /// What the last step made, and where that starts on its own grid.
    image: Area,
    corner: [i32; 2],
    /// The steps before the last take turns to write these.
    spares: [Area; 2],
}

impl Steps<'_> {
    /// The texels that the image has along an axis.
    fn span(&self, axis: usize) -> Range<i32> {
        self.corner[axis]..self.corner[axis] + self.image.size[axis] as i32
    }

    /// Makes the next image, which has the texels `span` along an axis. `work` is given the part of the image
    /// that lies along a tile, and the tile's first texel.
    fn next(&mut self, axis: usize, span: Range<i32>, work: impl Fn(Area, i32) -> Work) {
        let mut size = self.image.size;
        size[axis] = span.len() as u32;
        self.left -= 1;
        let (spare, texels) =
            (&mut self.spares[self.left % 2], |[x, y]: [u32; 2]| u64::from(x) * u64::from(y));
        if self.left > 0 && texels(spare.size) < texels(size) {
            *spare = self.jobs.allocate(size);
        }
        let area = if self.left > 0 { Area { stride: size[0], size, ..*spare } } else { self.result };
        for (mut corner, tile) in area.tiles() {
            let (first, mut size) = (span.start + corner[axis] as i32, tile.size);
            (corner[axis], size[axis]) = (0, self.image.size[axis]);
            let work = work(self.image.part(corner, size), first);
            self.jobs.all.push(Job { wave: self.wave, area: tile, ids: false, work });
        }
        (self.image, self.corner[axis], self.wave) = (area, span.start, self.wave + 1);
    }

    fn convolve(&mut self, axis: usize, span: Range<i32>, step: u32, weights: Range<u32>) {
        let back = self.corner[axis] + (weights.len() as i32 - step as i32) / 2;
        self.next(axis, span, |from, first| Work::Convolve {
            from,
            down: axis == 1,
            first: first * step as i32 - back,
            step,
            weights: weights.clone(),
        });
    }

    fn shrink(&mut self, axis: usize, step: u32) {
        let (Range { start, end }, by, weights) =
            (self.span(axis), step as i32, self.jobs.weights.tent(step));
        let reached = (start - by / 2).div_euclid(by)..(end - 1 + by / 2).div_euclid(by) + 1;
        self.convolve(axis, reached, step, weights);
    }

    /// Leaves the texels that `pixels` are stretched from.
    fn spread(&mut self, axis: usize, plan: Plan, pixels: Range<i32>) {
        let (cell, weights) = (plan.cell as i32, self.jobs.weights.gaussian(plan));
        let before = |pixel: i32| (pixel - cell / 2).div_euclid(cell);
        self.convolve(
            axis,
            before(pixels.start)..before(pixels.end - 1) + 1 + i32::from(cell > 1),
            1,
            weights,
        );
    }

    fn stretch(&mut self, axis: usize, cell: u32, pixels: Range<i32>) {
        let (start, cell) = (self.corner[axis], cell as i32);
        self.next(axis, pixels, |from, first| Work::Stretch {
            from,
            down: axis == 1,
            first: (2 * (first - start * cell) + 1 - cell) as u32,
            shift: cell.ilog2() + 1,
        });
    }
}

impl Jobs {
    /// Blurs the colours of an area in place, as if all round it were clear, with jobs from `wave` on. Returns
    /// the first wave that can read the result. `corner` is where the area is in its view, so that the pixels
    /// do not depend on how an image is cut into areas.
    pub(crate) fn blur(&mut self, area: Area, corner: [i32; 2], sigma: DVec2, wave: u32) -> u32 {
        if reach(sigma.max_element()) == 0 || area.size.contains(&0) {
            return wave;
        }
        let plans = sigma.to_array().map(Plan::new);
        let left = plans.iter().map(|plan| plan.shrinks().count() + 1 + usize::from(plan.cell > 1)).sum();
        let mut steps =
            Steps { jobs: self, wave, left, result: area, image: area, corner, spares: Default::default() };
        let pixels = [steps.span(0), steps.span(1)];
        // Steps down are the quicker, so they are the ones that read and write the whole image.
        for axis in [1, 0] {
            plans[axis].shrinks().for_each(|(step, _)| steps.shrink(axis, step));
        }
        for axis in [0, 1] {
            steps.spread(axis, plans[axis], pixels[axis].clone());
        }
        for axis in [0, 1].into_iter().filter(|&axis| plans[axis].cell > 1) {
            steps.stretch(axis, plans[axis].cell, pixels[axis].clone());
        }
        steps.wave
    }
}
