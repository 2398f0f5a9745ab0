//! What is where. The town runs left to right along a shore, in terraces of square blocks. Each block
//! has streets along its two near sides. Behind it are hills, and before it the sea.

use glam::{IVec2, Vec2, Vec3A, ivec2};

use crate::demo::paint::{ease, noise, rgb, speckle};

/// The side of a block, in cells, and of the part that is not street.
pub const BLOCK: i32 = 6;
const PLOT: i32 = 4;
/// How far the town reaches to each side, in half blocks.
pub const REACH: i32 = 14;
/// The heights of the terraces, from the back. No step may be taller than the side of a ground tile.
const TERRACES: [f32; 4] = [2.0, 1.2, 1.2, 0.5];
const HILLS: f32 = 2.8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Piece {
    Grass,
    Wheat,
    Street,
    Square,
    Water,
    Planks,
    House,
    Tower,
    Windmill,
    Lighthouse,
    Stall,
    Fountain,
    Tree,
    Pine,
    Flowers,
    Boat,
}

impl Piece {
    pub fn casts_shadow(self) -> bool {
        use Piece::*;
        !matches!(self, Grass | Wheat | Street | Square | Water | Planks)
    }
}

pub struct Cell {
    pub ground: Piece,
    pub height: f32,
    pub tint: Vec3A,
    /// What stands there, and at what height.
    pub prop: Option<(Piece, f32)>,
}

/// The height of a block of the town.
pub fn terrace(block: IVec2) -> Option<f32> {
    let row = block.element_sum() - 1;
    let lower = i32::from(speckle(block.as_vec2() + 40.0) > 0.55);
    TERRACES.get(usize::try_from(row).ok()? + lower as usize).copied()
}

/// The height of a cell of a street. From one terrace to the next, a street is steps.
pub fn street(at: IVec2) -> Option<f32> {
    let (block, within) = (at.div_euclid(IVec2::splat(BLOCK)), at.rem_euclid(IVec2::splat(BLOCK)));
    let (height, step) = (terrace(block)?, within.min_element());
    if step >= PLOT {
        return Some(height);
    }
    // No street leads into the hills.
    let above = terrace(block - if within.x < within.y { IVec2::X } else { IVec2::Y })?;
    let rise = (above - height) * (PLOT - step) as f32 / (PLOT + 1) as f32;
    (within.max_element() >= PLOT).then_some(height + rise)
}

/// `None` beyond the crest of the hills.
pub fn cell(at: IVec2) -> Option<Cell> {
    let (block, within) = (at.div_euclid(IVec2::splat(BLOCK)), at.rem_euclid(IVec2::splat(BLOCK)));
    let (point, dice) = (at.as_vec2() + 500.0, speckle(at.as_vec2()));
    let land = |ground, height, prop: Option<Piece>| {
        let tint = rgb(0xffffff).lerp(rgb(0xd8e8dc), noise(point / 3.0, 1e3));
        Cell { ground, height, tint, prop: prop.map(|prop| (prop, height)) }
    };
    let water = |height, prop| Cell { ground: Piece::Water, height, tint: Vec3A::ONE, prop };
    let river = block.x.rem_euclid(4) == 2 && matches!(within.x, 1 | 2);

    if block.element_sum() < 1 {
        let inland = at.element_sum() as f32 + 2.5 - 4.0 * noise(point / 5.0, 1e3);
        let (ground, rise, prop) = country(point, dice);
        // On the crest, a shadow would fall on the sky.
        let prop = prop.filter(|_| inland > 1.7);
        let cell = if river { water(HILLS - 0.2, None) } else { land(ground, HILLS + rise, prop) };
        return (inland > 0.0).then_some(cell);
    }
    let Some(height) = terrace(block) else {
        let pier = within.x == PLOT && within.y < PLOT && terrace(block - IVec2::Y).is_some();
        let prop =
            if pier { Some((Piece::Planks, 0.35)) } else { (dice < 0.02).then_some((Piece::Boat, 0.0)) };
        let beacon = pier && within.y == PLOT - 1 && block.x.rem_euclid(4) == 0;
        let depth = at.element_sum() as f32 + 5.0 * noise(point / 4.0, 1e3);
        let sea = Cell { tint: Vec3A::ONE.lerp(rgb(0x78acd8), ease(28.0, 52.0, depth)), ..water(0.0, prop) };
        return Some(if beacon { land(Piece::Square, 0.35, Some(Piece::Lighthouse)) } else { sea });
    };
    Some(match (street(at), river) {
        (Some(deck), true) => water(height - 0.3, Some((Piece::Planks, deck))),
        (None, true) => water(height - 0.3, None),
        (Some(height), false) => land(Piece::Street, height, None),
        (None, false) => {
            let (ground, prop) = plot(speckle(block.as_vec2() + 7.0), within, dice);
            land(ground, height, prop)
        }
    })
}

/// The ground, its rise, and what stands on it.
fn country(point: Vec2, dice: f32) -> (Piece, f32, Option<Piece>) {
    let (rise, woods) = ((noise(point / 4.5, 1e3) * 3.0).floor() * 0.3, noise(point / 5.0 + 9.0, 1e3));
    let prop = match (woods, dice) {
        (..0.33, ..0.035) => Some(Piece::Windmill),
        (..0.33, _) => return (Piece::Wheat, rise, None),
        (0.52.., ..0.55) => Some(Piece::Pine),
        (_, 0.88..) => Some(Piece::Tree),
        (_, 0.76..) => Some(Piece::Flowers),
        _ => None,
    };
    (Piece::Grass, rise, prop)
}

/// A cell of a market, a park or a block of houses, as `purpose` decides.
fn plot(purpose: f32, within: IVec2, dice: f32) -> (Piece, Option<Piece>) {
    use Piece::*;
    let (back, front) = (within.min_element() == 0, within.max_element() >= PLOT - 1);
    match (purpose, dice) {
        (..0.25, _) if within == IVec2::ZERO => (Square, Some(Tower)),
        (..0.25, _) if back => (Square, Some(House)),
        (..0.25, _) if within == ivec2(2, 2) => (Square, Some(Fountain)),
        (..0.25, _) => {
            (Square, (front && within.element_sum() % 2 == 0 && within.x != within.y).then_some(Stall))
        }
        (..0.4, ..0.45) => (Grass, Some(Tree)),
        (..0.4, _) => (Grass, Some(Flowers)),
        (_, ..0.7) if front => (Grass, Some(House)),
        (_, ..0.25) => (Grass, Some(House)),
        (_, 0.75..) => (Grass, Some(Tree)),
        _ => (Grass, Some(Flowers)),
    }
}
