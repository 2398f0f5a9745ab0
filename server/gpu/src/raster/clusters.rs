//! Which lamps can reach each part of a shot. Its view is cut into *cells*: squares of the picture, by slices of depth.
//! Each cell has a chain of lamps, in the order of the shot's list. A lamp adds exactly 0 where it does not reach, so how
//! fine the cells are changes no pixel.

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles, Vec4Swizzles};
use multiplane_scene::draw::{Lamp, Rows, Shot, Shots, Sun};

use crate::Error;

/// The most in one cell. Mesa's software driver silently stops a shader's loops after 65,535 turns in all.
pub const MOST_LAMPS: u32 = 65_000;
/// A list's shots share this many links, besides one for each lamp. Cells are made larger until they fit.
const MOST_LINKS: usize = 1 << 23;
/// The finest cells: 2 to the power of this many pixels wide, at most this many to a picture, in this many slices.
const PIXEL_BITS: u32 = 4;
const SQUARES: u32 = 1024;
const SLICES: u32 = 32;
/// How far a shaded point can be from its pixel, in pixels, as on a line.
const MARGIN: f64 = 1.5;
/// Far more than f32 arithmetic is out by, as a share of its numbers.
const SLACK: f64 = 1e-5;

/// `bindings.wgsl` says what each field is. All zeros is one cell with no lamps.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Grid {
    last: [u32; 3],
    first_link: u32,
    pixel_bits: u32,
    depth_bits: u32,
    depth_shift: f32,
    first_key: i32,
    suns: [u32; 2],
    padding: [u32; 2],
}

#[derive(Default)]
pub(super) struct Clusters {
    /// For each shot.
    pub grids: Vec<Grid>,
    /// A light and the next link, which is 0 at the end. A cell is the first link of its own chain.
    pub links: Vec<[u32; 2]>,
    /// As `light.wgsl` reads them. The first gives no light, and is what an empty cell has.
    pub lights: Vec<Rows>,
    /// For one shot: the balls round what its lamps reach, with their places in `lights`, and the length of each chain.
    balls: Vec<(Ball, u32)>,
    lengths: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Ball {
    middle: DVec3,
    radius: f64,
}

impl Clusters {
    pub fn fill(&mut self, shots: &Shots) -> Result<(), Error> {
        self.grids.clear();
        self.links.clear();
        self.lights.clear();
        self.links.push([0; 2]);
        self.lights.push(Rows::zeroed());
        let share = MOST_LINKS / shots.all.iter().filter(|shot| !shot.lamps.is_empty()).count().max(1);
        for shot in &shots.all {
            let mut grid = self.add_lamps(shot, &shots.lamps[shot.lamps.clone()], share)?;
            let first = self.lights.len() as u32;
            self.lights.extend(shots.suns[shot.suns.clone()].iter().skip(1).map(pack_sun));
            grid.suns = [first, self.lights.len() as u32];
            self.grids.push(grid);
        }
        Ok(())
    }

    fn add_lamps(&mut self, shot: &Shot, lamps: &[Lamp], share: usize) -> Result<Grid, Error> {
        let whole = Grid::new(shot, u32::BITS - 1, 1);
        self.balls.clear();
        for lamp in lamps.iter().filter(|lamp| lamp.radius.powi(2).is_normal() || lamp.radius > 1.0) {
            let ball = Ball::round(lamp);
            if whole.blocks(shot, ball).next().is_some() {
                self.balls.push((ball, self.lights.len() as u32));
                self.lights.push(pack_lamp(lamp));
            }
        }
        if self.balls.is_empty() {
            return Ok(Grid::zeroed());
        }
        let squares = |bits: u32| shot.size.iter().map(|side| side.div_ceil(1 << bits)).product::<u32>();
        let finest = (PIXEL_BITS..).find(|&bits| squares(bits) <= SQUARES).unwrap_or(PIXEL_BITS);
        let mut grids =
            (0..=SLICES.ilog2()).map(|coarser| Grid::new(shot, finest + coarser, SLICES >> coarser));
        let mut grid = grids.find(|grid| self.fits(shot, grid, share + self.balls.len())).unwrap_or(whole);
        grid.first_link = self.links.len() as u32;
        self.link(shot, &grid);
        match self.lengths.iter().copied().max().filter(|&longest| longest > MOST_LAMPS) {
            Some(longest) => Err(Error::Crowded(longest)),
            None => Ok(grid),
        }
    }

    fn fits(&self, shot: &Shot, grid: &Grid, links: usize) -> bool {
        let blocks = self.balls.iter().flat_map(|&(ball, _)| grid.blocks(shot, ball));
        let mut sizes =
            blocks.map(|(_, [columns, rows])| columns.count() * rows.count()).chain([grid.cells()]);
        sizes.try_fold(links, usize::checked_sub).is_some()
    }

    fn link(&mut self, shot: &Shot, grid: &Grid) {
        let (first, [width, height, _]) = (self.links.len(), grid.last.map(|last| last as usize + 1));
        self.links.resize(first + grid.cells(), [0; 2]);
        self.lengths.clear();
        self.lengths.resize(grid.cells(), 0);
        // Each goes to the front of its chains.
        for &(ball, light) in self.balls.iter().rev() {
            for (slice, [columns, rows]) in grid.blocks(shot, ball) {
                for cell in rows.flat_map(|y| columns.clone().map(move |x| (slice * height + y) * width + x))
                {
                    let mut next = 0;
                    if self.lengths[cell] > 0 {
                        next = self.links.len() as u32;
                        self.links.push(self.links[first + cell]);
                    }
                    self.links[first + cell] = [light, next];
                    self.lengths[cell] += 1;
                }
            }
        }
    }
}

impl Grid {
    fn new(shot: &Shot, pixel_bits: u32, slices: u32) -> Grid {
        let [near, far] = shot.depths;
        // The bits of an f32 are nearly its logarithm, and from one number to its double they are nearly linear.
        let depth_shift = if shot.orthographic { far - near - near } else { 0.0 };
        let mut grid = Grid { pixel_bits, depth_shift, ..Grid::zeroed() };
        grid.first_key = grid.key(near.into());
        let keys = (grid.key(far.into()) - grid.first_key).max(0) as u32;
        grid.depth_bits = (0..u32::BITS).find(|bits| keys >> bits < slices).unwrap_or(0);
        let [x, y] = shot.size.map(|side| side.saturating_sub(1) >> pixel_bits);
        grid.last = [x, y, keys >> grid.depth_bits];
        grid
    }

    fn cells(&self) -> usize {
        self.last.iter().map(|&last| last as usize + 1).product()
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

    /// For each slice in which a ball can be seen, the columns and the rows that it may touch.
    fn blocks(&self, shot: &Shot, ball: Ball) -> impl Iterator<Item = (usize, [RangeInclusive<usize>; 2])> {
        let slack = move |depth: f64| SLACK * (depth.abs() + f64::from(self.depth_shift.abs()));
        let ([near, far], depth) = (shot.depths.map(f64::from), -ball.middle.z);
        let (near, far) =
            ((depth - ball.radius).max(near - slack(near)), (depth + ball.radius).min(far + slack(far)));
        let (first, last) = (self.slice(near), self.slice(far));
        (first..=last).filter(move |_| near <= far).filter_map(move |slice| {
            let from = if slice == first { near } else { self.depth(slice) };
            let to = if slice == last { far } else { self.depth(slice + 1) };
            let depths = [from - slack(from), to + slack(to)];
            let away = (depths[0] - depth).max(depth - depths[1]).max(0.0);
            let radius = (ball.radius.powi(2) - away.powi(2)).max(0.0).sqrt();
            let [least, most] = outline(shot, ball.middle.xy(), radius, depths);
            let seen = most.cmpge(DVec2::ZERO).all() && least.cmple(UVec2::from(shot.size).as_dvec2()).all();
            let cell =
                |pixel: f64, axis: usize| (pixel as u32 >> self.pixel_bits).min(self.last[axis]) as usize;
            seen.then(|| {
                (slice as usize, [0, 1].map(|axis| cell(least[axis], axis)..=cell(most[axis], axis)))
            })
        })
    }
}

/// The corners, in pixels, of a box round a cylinder that lies along the line of sight.
fn outline(shot: &Shot, middle: DVec2, radius: f64, depths: [f64; 2]) -> [DVec2; 2] {
    let (projection, half) = (shot.projection.as_dmat4(), UVec2::from(shot.size).as_dvec2() / 2.0);
    let reach = radius * DVec2::from([0, 1].map(|row| projection.row(row).xy().length()));
    let [a, b] = depths.map(|depth| {
        let clip = projection * middle.extend(-depth).extend(1.0);
        let (place, w) = (clip.xy() * DVec2::new(1.0, -1.0), clip.w.max(f64::MIN_POSITIVE));
        [place - reach, place + reach].map(|side| (side / w + 1.0) * half)
    });
    [a[0].min(b[0]) - MARGIN, a[1].max(b[1]) + MARGIN]
}

impl Ball {
    fn round(lamp: &Lamp) -> Ball {
        let (reach, cos) = (f64::from(lamp.radius), f64::from(lamp.cone[0]) - SLACK);
        // How far along a spot's axis the middle is, and the radius, as shares of its reach.
        let (along, radius) = match cos {
            _ if lamp.cone[1] <= 0.0 => (0.0, 1.0),
            std::f64::consts::FRAC_1_SQRT_2.. => (0.5 / cos, 0.5 / cos),
            0.0.. => (cos, (1.0 - cos * cos).sqrt()),
            _ => (0.0, 1.0),
        };
        let middle = lamp.position.as_dvec3() + lamp.direction.as_dvec3() * along * reach;
        Ball { middle, radius: radius * reach + SLACK * (reach + middle.length()) }
    }
}

fn pack_lamp(lamp: &Lamp) -> Rows {
    // Infinity times nothing would not be nothing.
    let color = lamp.color.min(glam::Vec3::MAX);
    [
        lamp.position.extend(lamp.radius.powi(-2)),
        color.extend(lamp.cone[0]),
        lamp.direction.extend(lamp.cone[1]),
    ]
    .map(Into::into)
}

fn pack_sun(sun: &Sun) -> Rows {
    [(-sun.direction).extend(0.0).into(), sun.color.extend(0.0).into(), [0.0; 4]]
}
