//! Where everything is: two roads along the axes, which cross in a round square, and woods all about.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, vec2};

use crate::demo::paint::{heading, noise};

/// How far the land goes from the fire. The minimap sees no further.
pub const REACH: f32 = 26.0;
const SQUARE: f32 = 2.75;
/// Half of a road's width.
const ROAD: f32 = 0.62;
pub const POND: Vec2 = vec2(3.9, 3.9);
/// Each has its twin on the other side, with x and y swapped.
const HOUSES: [[f32; 2]; 7] =
    [[-1.75, -4.3], [-1.7, -6.3], [-1.8, -8.4], [-1.8, -10.6], [5.2, -1.8], [7.3, -1.75], [3.6, -5.6]];
pub const TOWER: Vec2 = vec2(-2.75, -2.75);
/// From left to right, round the back of the square.
pub const STRUNG_LAMPS: [[f32; 2]; 4] = [[-2.65, 0.95], [-2.55, -1.0], [-1.0, -2.55], [0.95, -2.65]];
/// These have twins too.
const LAMPS: [[f32; 2]; 5] = [[0.95, 2.75], [0.85, 6.2], [0.85, 9.4], [0.85, -6.2], [0.85, -9.4]];

fn twins(places: &[[f32; 2]]) -> Vec<[f32; 2]> {
    places.iter().flat_map(|&[x, y]| [[x, y], [y, x]]).collect()
}

pub fn houses() -> Vec<[f32; 2]> {
    twins(&HOUSES)
}

pub fn lamps() -> Vec<[f32; 2]> {
    [&STRUNG_LAMPS, &twins(&LAMPS)[..]].concat()
}

/// The kinds of thing, and for some which of several looks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Piece {
    Cobble(usize),
    Tuft(usize),
    Flowers(usize),
    House(usize),
    Tree(usize),
    Pine(usize),
    Stall(usize),
    Fence(usize),
    Tower,
    Lamp,
    Hearth,
    Barrels,
    Boat,
}

/// How far a point is from the paving, or less than 0 on it.
pub fn from_paving(at: Vec2) -> f32 {
    (at.length() - SQUARE).min(at.abs().min_element() - ROAD)
}

/// Likewise, for the pond.
pub fn from_water(at: Vec2) -> f32 {
    at.distance(POND) - 1.55 - 0.9 * noise(at * 0.7, 1e3)
}

/// In rings round the fire, and then in rows, more thinly at the verges.
pub fn cobbles(rng: &mut Rng) -> Vec<Vec2> {
    const PITCH: f32 = 0.17;
    let rings = (3..=(SQUARE / PITCH) as u32).flat_map(|ring| {
        let count = (TAU * ring as f32) as u32;
        (0..count)
            .map(move |step| heading(TAU * step as f32 / count as f32 + ring as f32) * PITCH * ring as f32)
    });
    let rows = (-80..=80).flat_map(|row| {
        (-4..=4).map(move |across| vec2(across as f32 + 0.25 - (row & 1) as f32 / 2.0, row as f32))
    });
    let roads =
        rows.flat_map(|at| [at * PITCH, at.perp() * PITCH]).filter(|at| at.length() > SQUARE + PITCH / 2.0);
    rings
        .chain(roads)
        .filter(|&at| at.length() < SQUARE || from_paving(at) < 0.12 - 0.3 * rng.f32())
        .collect()
}

/// All that stands on the ground.
pub fn things(rng: &mut Rng) -> Vec<(Vec2, Piece)> {
    let mut things =
        vec![(Vec2::ZERO, Piece::Hearth), (TOWER, Piece::Tower), (POND + vec2(0.85, -0.75), Piece::Boat)];
    let mut add = |places: &[[f32; 2]], piece: fn(usize) -> Piece| {
        things.extend(places.iter().enumerate().map(|(look, &at)| (at.into(), piece(look))));
    };
    add(&houses(), |look| Piece::House(look % 7));
    add(&lamps(), |_| Piece::Lamp);
    add(&twins(&[[2.25, -2.35]]), Piece::Stall);
    add(&twins(&[[-1.05, -5.3], [4.1, -1.15], [1.5, -3.05]]), |_| Piece::Barrels);
    add(&twins(&[[4.1, 1.0], [5.1, 1.0], [7.2, 1.0], [-4.0, 1.0], [-5.0, 1.0], [-7.2, 1.0]]), |look| {
        Piece::Fence(look % 2)
    });
    add(&twins(&[[6.6, -4.2], [-3.6, -4.9], [4.6, -3.7], [2.4, -7.6]]), |look| {
        Piece::Tree([0, 1, 1, 0, 2, 3, 0, 1][look])
    });

    let built = things.clone();
    let room = |at: Vec2| {
        let free = built.iter().map(|(other, _)| (at - other).abs().max_element() - 0.6);
        free.fold(from_paving(at).min(from_water(at)), f32::min)
    };
    for at in scattered(rng, REACH, 1.1) {
        // The near woods stand further off, or they would hide the village.
        let (edge, verge) = if at.min_element() > 0.0 { (9.1, 2.4) } else { (5.6, 0.85) };
        if at.length() > edge && room(at) > 0.85 && from_paving(at) > verge {
            things.push((
                at,
                if noise(at * 0.4, 1e3) > 0.68 {
                    Piece::Tree(rng.usize(..2))
                } else {
                    Piece::Pine(rng.usize(..3))
                },
            ));
        }
    }
    for at in scattered(rng, 12.0, 0.22) {
        if from_paving(at).min(from_water(at)) > 0.08 && rng.f32() < 0.15 + noise(at, 1e3) {
            let blooms = rng.f32() < 0.06 && room(at) > 0.3;
            things.push((
                at,
                if blooms { Piece::Flowers(rng.usize(..3)) } else { Piece::Tuft(rng.usize(..4)) },
            ));
        }
    }
    things
}

/// A point in each square of a grid, as far as `reach` from the fire.
fn scattered(rng: &mut Rng, reach: f32, pitch: f32) -> Vec<Vec2> {
    let steps = -(reach / pitch) as i32..(reach / pitch) as i32;
    let corners = steps.clone().flat_map(|x| steps.clone().map(move |y| vec2(x as f32, y as f32)));
    corners
        .map(|at| (at + vec2(rng.f32(), rng.f32()) * 0.8) * pitch)
        .filter(|at| at.length() < reach)
        .collect()
}
