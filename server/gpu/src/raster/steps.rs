//! Cutting shots into render passes.

use std::ops::Range;

use glam::UVec2;
use multiplane_scene::DrawList;
use multiplane_scene::draw::{Shot, Shots};

use super::readback::{Home, Place};
use super::targets::Kind;

/// The side of the tiles that a larger picture is drawn in. It bounds the targets' memory, and every adapter can hold
/// it. The tiles start at the picture's corner whichever part is wanted, so that a part has the pixels of the whole.
pub(super) const TILE: u32 = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    /// Into the shot's shadow map with this number.
    Cast(usize),
    Colors,
    /// Ids and depths.
    Ids,
}

#[derive(Clone)]
pub(super) struct Step {
    pub shot: usize,
    pub pass: Pass,
    /// The part of the picture that its target holds.
    pub tile: Rectangle,
    /// The part of its target that is wanted.
    pub window: Rectangle,
    pub draws: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Rectangle {
    pub corner: UVec2,
    pub size: UVec2,
}

/// What is to be drawn next: a step, one of its draws and one of that one's instances, each counted from its first.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    pub step: usize,
    pub draw: usize,
    pub instance: u32,
}

impl Rectangle {
    fn between(least: UVec2, most: UVec2) -> Rectangle {
        Rectangle { corner: least, size: most.saturating_sub(least) }
    }

    pub fn pixels(self) -> u64 {
        self.size.as_u64vec2().element_product()
    }
}

impl Step {
    /// The targets whose windows are kept, and where each goes.
    pub fn results(&self, list: &DrawList) -> impl Iterator<Item = (Kind, Home, Place)> + use<> {
        let (shot, corner) = (&list.shots.all[self.shot], self.tile.corner + self.window.corner);
        let in_scratch = |after: usize| {
            let area = shot.area.part((corner - UVec2::from(shot.corner)).into(), self.window.size.into());
            Place { start: 4 * (after + area.texel as usize), stride: 4 * area.stride as usize }
        };
        let stride = 4 * shot.size[0] as usize;
        let in_output =
            |first| Place { start: first + corner.y as usize * stride + 4 * corner.x as usize, stride };
        let results = match self.pass {
            Pass::Cast(_) => [None, None],
            Pass::Colors => [Some((Kind::Colors(1), Home::Scratch, in_scratch(0))), None],
            Pass::Ids => [
                shot.ids.then(|| (Kind::Ids, Home::Scratch, in_scratch(list.jobs.texels()))),
                shot.depth.map(|first| (Kind::Depths, Home::Output, in_output(first))),
            ],
        };
        results.into_iter().flatten()
    }
}

pub(super) fn plan(shots: &Shots, steps: &mut Vec<Step>) {
    steps.clear();
    for (number, shot) in shots.all.iter().enumerate().filter(|(_, shot)| !shot.area.size.contains(&0)) {
        let map = Rectangle { corner: UVec2::ZERO, size: UVec2::splat(shot.shadow_size) };
        steps.extend(shots.cascades[shot.cascades.clone()].iter().enumerate().map(|(layer, cascade)| {
            let [left, top, right, bottom] = cascade.window.map(|side| side.min(shot.shadow_size));
            let window = Rectangle::between(UVec2::new(left, top), UVec2::new(right, bottom));
            Step { shot: number, pass: Pass::Cast(layer), tile: map, window, draws: cascade.draws.clone() }
        }));
        let passes = [(shot.colors, Pass::Colors), (shot.ids || shot.depth.is_some(), Pass::Ids)];
        for (tile, window) in tiles(shot) {
            for (_, pass) in passes.into_iter().filter(|&(wanted, _)| wanted) {
                steps.push(Step { shot: number, pass, tile, window, draws: shot.draws.clone() });
            }
        }
    }
}

/// Those that hold some of what is wanted, each with its window.
fn tiles(shot: &Shot) -> impl Iterator<Item = (Rectangle, Rectangle)> {
    let (size, least) = (UVec2::from(shot.size), UVec2::from(shot.corner));
    let most = least + UVec2::from(shot.area.size);
    let along = move |axis: usize| (least[axis] / TILE * TILE..most[axis]).step_by(TILE as usize);
    along(1).flat_map(move |y| along(0).map(move |x| UVec2::new(x, y))).map(move |corner| {
        let end = (corner + TILE).min(size);
        let window = Rectangle::between(least.saturating_sub(corner), most.min(end).saturating_sub(corner));
        (Rectangle::between(corner, end), window)
    })
}
