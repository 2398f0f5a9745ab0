//! Which lamps can reach each part of a shot. Each cell of its grid has a chain of them, in the order of the shot's list.
//! A lamp adds exactly 0 where it does not reach, so how fine the cells are changes no pixel.

use bytemuck::Zeroable;
use glam::Vec3;
use multiplane_scene::draw::{Lamp, Rows, Shot, Shots, Sun};

use super::grid::{Ball, Grid, Lens};
use crate::Error;

/// The most in one cell. Mesa's software driver silently stops a shader's loops after 65,535 turns in all.
pub const MOST_LAMPS: u32 = 65_000;
/// A list's shots share this many links, besides one for each lamp. Cells are made larger until they fit.
const MOST_LINKS: usize = 1 << 23;
/// The finest squares are 2 to the power of this many pixels wide, and a picture has at most this many.
const PIXEL_BITS: u32 = 4;
const SQUARES: u32 = 1024;
/// A grid has a slice for each so many squares, within these bounds, so that a small picture has a small grid.
const SQUARES_PER_SLICE: u32 = 8;
const SLICES: [u32; 2] = [8, 64];

#[derive(Default)]
pub(super) struct Clusters {
    /// For each shot.
    pub grids: Vec<Grid>,
    /// A light and the next link, which is 0 at the end. A cell is the first link of its own chain.
    pub links: Vec<[u32; 2]>,
    /// As `light.wgsl` reads them. The first gives no light, and is what an empty cell has.
    pub lights: Vec<Rows>,
    /// For one shot: its lamps that reach into the view, with their places in `lights`, and the length of each chain.
    balls: Vec<(Ball, u32)>,
    lengths: Vec<u32>,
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
        let (lens, whole) = (Lens::new(shot), Grid::new(shot, u32::BITS - 1, 1));
        self.balls.clear();
        for lamp in lamps.iter().filter(|lamp| lamp.radius.powi(-2).is_finite()) {
            let ball = Ball::round(lamp);
            if whole.spans(&lens, ball).next().is_some() {
                self.balls.push((ball, self.lights.len() as u32));
                self.lights.push(pack_lamp(lamp));
            }
        }
        if self.balls.is_empty() {
            return Ok(Grid::default());
        }
        let mut grid =
            grids(shot).find(|grid| self.fits(&lens, grid, share + self.balls.len())).unwrap_or(whole);
        grid.first_link = self.links.len() as u32;
        self.link(&lens, &grid);
        grid.deepest = self.lengths.iter().copied().max().unwrap_or(0);
        if grid.deepest > MOST_LAMPS { Err(Error::Crowded(grid.deepest)) } else { Ok(grid) }
    }

    fn fits(&self, lens: &Lens, grid: &Grid, links: usize) -> bool {
        let spans = self.balls.iter().flat_map(|&(ball, _)| grid.spans(lens, ball));
        grid.cells().saturating_mul(self.balls.len()) <= links
            || spans
                .map(|span| span.len())
                .chain([grid.cells()])
                .try_fold(links, usize::checked_sub)
                .is_some()
    }

    fn link(&mut self, lens: &Lens, grid: &Grid) {
        let first = self.links.len();
        self.links.resize(first + grid.cells(), [0; 2]);
        self.lengths.clear();
        self.lengths.resize(grid.cells(), 0);
        // Each goes to the front of its chains.
        for &(ball, light) in self.balls.iter().rev() {
            grid.spans(lens, ball).flatten().for_each(|cell| {
                let mut next = 0;
                if self.lengths[cell] > 0 {
                    next = self.links.len() as u32;
                    self.links.push(self.links[first + cell]);
                }
                self.links[first + cell] = [light, next];
                self.lengths[cell] += 1;
            });
        }
    }
}

/// From the finest that is worth having to the coarsest.
fn grids(shot: &Shot) -> impl Iterator<Item = Grid> {
    let squares = |bits: u32| shot.size.iter().map(|side| side.div_ceil(1 << bits)).product::<u32>();
    let finest = (PIXEL_BITS..).find(|&bits| squares(bits) <= SQUARES).unwrap_or(PIXEL_BITS);
    let slices = (squares(finest) / SQUARES_PER_SLICE).clamp(SLICES[0], SLICES[1]);
    (0..=slices.ilog2()).map(move |coarser| Grid::new(shot, finest + coarser, slices >> coarser))
}

fn pack_lamp(lamp: &Lamp) -> Rows {
    // Infinity times nothing would not be nothing.
    let color = lamp.color.min(Vec3::MAX);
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
