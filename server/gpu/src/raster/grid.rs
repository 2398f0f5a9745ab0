//! Cutting a shot's view into *cells*, which are squares of the picture by slices of depth, and finding those that a
//! lamp may reach.

use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use glam::{DMat2, DMat4, DVec2, DVec3, UVec2, Vec3Swizzles, Vec4Swizzles};
use multiplane_scene::draw::{Lamp, Shot};

/// How far a shaded point can be from the middle of its pixel, in pixels, as on a line.
const MARGIN: f64 = 1.5;
/// Far more than f32 arithmetic is out by, as a share of its numbers.
const SLACK: f64 = 1e-5;

/// `View` in `bindings.wgsl` says what each field is. The default is one cell with no lamps.
#[derive(Clone, Copy, Default)]
pub(super) struct Grid {
    pub last: [u32; 3],
    pub first_link: u32,
    pub pixel_bits: u32,
    pub depth_bits: u32,
    pub depth_shift: f32,
    pub first_key: i32,
    pub suns: [u32; 2],
    /// The most lamps in a cell. Shaders do not need it.
    pub deepest: u32,
}

/// It holds all that a lamp reaches.
#[derive(Clone, Copy)]
pub(super) struct Ball {
    middle: DVec3,
    radius: f64,
}

/// A shot's projection, to its pixels.
pub(super) struct Lens {
    projection: DMat4,
    /// The most that it stretches anything that faces it, before the division.
    stretch: f64,
    size: DVec2,
    depths: [f64; 2],
}

/// A circle and a box, in pixels, that both hold a part of a ball.
struct Outline {
    middle: DVec2,
    radius: f64,
    least: DVec2,
    most: DVec2,
}

impl Grid {
    /// With squares of 2 to the power of `pixel_bits`, and at most so many slices.
    pub fn new(shot: &Shot, pixel_bits: u32, slices: u32) -> Grid {
        let [near, far] = shot.depths;
        // The bits of an f32 are nearly its logarithm, and from one number to its double they are nearly linear.
        let depth_shift = if shot.orthographic { far - near - near } else { 0.0 };
        let mut grid = Grid { pixel_bits, depth_shift, ..Grid::default() };
        grid.first_key = grid.key(near.into());
        let keys = (grid.key(far.into()) - grid.first_key).max(0) as u32;
        grid.depth_bits = (0..u32::BITS).find(|bits| keys >> bits < slices).unwrap_or(0);
        let [x, y] = shot.size.map(|side| side.saturating_sub(1) >> pixel_bits);
        grid.last = [x, y, keys >> grid.depth_bits];
        grid
    }

    pub fn cells(&self) -> usize {
        self.last.iter().map(|&last| last as usize + 1).product()
    }

    /// The cells in which some of a ball may be seen, a row at a time.
    pub fn spans(&self, lens: &Lens, ball: Ball) -> impl Iterator<Item = Range<usize>> {
        let [width, height, _] = self.last.map(|last| last as usize + 1);
        let cell = |pixel: f64, axis: usize| (pixel as u32 >> self.pixel_bits).min(self.last[axis]) as usize;
        let side = f64::from(1_u32 << self.pixel_bits);
        self.outlines(lens, ball).flat_map(move |(slice, Outline { middle, radius, least, most })| {
            (cell(least.y, 1)..cell(most.y, 1) + 1).map(move |row| {
                let half = half_chord(radius, middle.y, [row, row + 1].map(|edge| edge as f64 * side));
                let first = (slice as usize * height + row) * width;
                first + cell(least.x.max(middle.x - half), 0)
                    ..first + cell(most.x.min(middle.x + half), 0) + 1
            })
        })
    }

    /// For each slice in which it is in view.
    fn outlines(&self, lens: &Lens, ball: Ball) -> impl Iterator<Item = (u32, Outline)> {
        let slack = |depth: f64| SLACK * (depth.abs() + f64::from(self.depth_shift.abs()));
        let ([near, far], depth) = (lens.depths, -ball.middle.z);
        let (near, far) =
            ((depth - ball.radius).max(near - slack(near)), (depth + ball.radius).min(far + slack(far)));
        let (first, last) = (self.slice(near), self.slice(far));
        (first..last + u32::from(near <= far)).filter_map(move |slice| {
            let from = if slice == first { near } else { self.depth(slice) };
            let to = if slice == last { far } else { self.depth(slice + 1) };
            let depths = [from - slack(from), to + slack(to)];
            let outline = lens.outline(ball.middle.xy(), half_chord(ball.radius, depth, depths), depths);
            (outline.most.cmpge(DVec2::ZERO) & outline.least.cmple(lens.size))
                .all()
                .then_some((slice, outline))
        })
    }

    fn key(&self, depth: f64) -> i32 {
        (depth as f32 + self.depth_shift).to_bits().cast_signed().max(0)
    }

    fn slice(&self, depth: f64) -> u32 {
        (((self.key(depth) - self.first_key).max(0) as u32) >> self.depth_bits).min(self.last[2])
    }

    /// Where a slice begins.
    fn depth(&self, slice: u32) -> f64 {
        f64::from(f32::from_bits(self.first_key as u32 + (slice << self.depth_bits)))
            - f64::from(self.depth_shift)
    }
}

/// Half of the widest that a circle is between two places along an axis.
fn half_chord(radius: f64, middle: f64, [from, to]: [f64; 2]) -> f64 {
    let away = (from - middle).max(middle - to).max(0.0);
    ((radius - away) * (radius + away)).max(0.0).sqrt()
}

impl Lens {
    pub fn new(shot: &Shot) -> Lens {
        let size = UVec2::from(shot.size).as_dvec2();
        let to_pixels = DMat4::from_translation((size / 2.0).extend(0.0))
            * DMat4::from_scale((size * DVec2::new(0.5, -0.5)).extend(1.0));
        let projection = to_pixels * shot.projection.as_dmat4();
        // The larger singular value.
        let [a, b, c, d] = DMat2::from_cols(projection.x_axis.xy(), projection.y_axis.xy()).to_cols_array();
        let stretch = ((a + d).hypot(b - c) + (a - d).hypot(b + c)) / 2.0;
        Lens { projection, stretch, size, depths: shot.depths.map(f64::from) }
    }

    /// Of a cylinder that lies along the line of sight.
    fn outline(&self, middle: DVec2, radius: f64, depths: [f64; 2]) -> Outline {
        let [(a, a_radius), (b, b_radius)] = depths.map(|depth| {
            let clip = self.projection * middle.extend(-depth).extend(1.0);
            let w = clip.w.max(f64::from(f32::MIN_POSITIVE));
            (clip.xy() / w, radius * self.stretch / w + MARGIN)
        });
        Outline {
            middle: a.midpoint(b),
            radius: (a_radius.max(b_radius) + a.distance(b) / 2.0) * (1.0 + SLACK),
            least: (a - a_radius).min(b - b_radius),
            most: (a + a_radius).max(b + b_radius),
        }
    }
}

impl Ball {
    pub fn round(lamp: &Lamp) -> Ball {
        let (reach, cos) = (f64::from(lamp.radius), f64::from(lamp.cone[0]) - SLACK);
        // How far along a spot's axis the middle is, and the radius, as shares of its reach.
        let (along, radius) = match cos {
            _ if lamp.cone[1] <= 0.0 => (0.0, 1.0),
            FRAC_1_SQRT_2.. => (0.5 / cos, 0.5 / cos),
            0.0.. => (cos, (1.0 - cos * cos).sqrt()),
            _ => (0.0, 1.0),
        };
        let middle = lamp.position.as_dvec3() + lamp.direction.as_dvec3() * along * reach;
        Ball { middle, radius: radius * reach + SLACK * (reach + middle.length()) }
    }
}
