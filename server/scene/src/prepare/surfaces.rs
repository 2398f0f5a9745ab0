//! From the quads of surfaces to the jobs that draw them. Only the parts of a surface that its quads reach get
//! memory or work: each bin's own rectangle, or with a blur those rectangles grown and merged.

use std::ops::Range;

use glam::IVec2;

use super::budget::Budget;
use super::members::Look;
use super::order::Sorter;
use super::pane::Pane;
use super::plan::Plan;
use super::sink::{Filled, Sink};
use super::target::Target;
use crate::draw::{Area, DrawList, Job, Jobs, Paint, Quad, Role, Work, blur};

#[derive(Default)]
pub(super) struct Surfaces {
    /// For each target: what is cut into its bins, and its islands.
    pub grids: Vec<Pane>,
    owned: Vec<Range<usize>>,
    islands: Vec<Island>,
    by_bin: Vec<Pane>,
}

/// A part of a surface that is filtered by itself.
#[derive(Clone, Copy)]
struct Island {
    pane: Pane,
    area: Area,
}

impl Surfaces {
    pub fn reset(&mut self, plan: &Plan) {
        self.grids.clear();
        self.grids.extend(plan.targets.iter().map(|target| Pane::of_size(target.window.size())));
        self.owned.clear();
        self.owned.resize(plan.targets.len(), 0..0);
        self.islands.clear();
    }

    /// Gives the surfaces of a level, whose runs are filled, their grids and islands.
    pub fn survey(
        &mut self,
        plan: &Plan,
        level: Range<usize>,
        filled: &[Filled],
        budget: &Budget,
        jobs: &mut Jobs,
    ) {
        let quads = |at: usize| {
            filled[plan.targets[at].runs.clone()].iter().flat_map(Filled::runs).flat_map(|it| &it.run.quads)
        };
        let extent = |at: usize| quads(at).map(Pane::of).fold(Pane::NOTHING, Pane::joined);
        for at in level.filter(|&at| !plan.targets[at].surface.serves) {
            let Target { window, surface, .. } = plan.targets[at];
            let reach = IVec2::from(surface.blur.to_array().map(|sigma| blur::reach(sigma) as i32));
            let (covered, mask) =
                (surface.background[3] > 0, surface.mask.map(|(mask, invert)| (extent(mask), invert)));
            let own = if covered { window } else { extent(at).grown(reach).within(window) };
            let others = mask.map(|(extent, _)| extent).into_iter().chain(surface.normals.map(extent));
            let grid = others.fold(if own.is_empty() { Pane::NOTHING } else { own }, Pane::joined);
            for target in
                [Some(at), surface.mask.map(|(mask, _)| mask), surface.normals].into_iter().flatten()
            {
                self.grids[target] = grid;
                // Each run has a place for every bin, even an empty one.
                let runs: usize =
                    filled[plan.targets[target].runs.clone()].iter().map(|it| it.runs().len()).sum();
                if !budget.take_overlaps((grid.bin_count() * (runs + 1)) as u64) {
                    return;
                }
            }

            self.by_bin.clear();
            self.by_bin.resize(grid.bin_count(), Pane::NOTHING);
            let mut cover = |pane| {
                grid.cut(pane).for_each(|(bin, part)| self.by_bin[bin] = self.by_bin[bin].joined(part))
            };
            if covered {
                cover(window)
            } else {
                quads(at).map(Pane::of).for_each(cover)
            }
            let wanted = mask
                .filter(|(_, invert)| !invert)
                .map_or(window, |(extent, _)| extent.grown(reach).within(window));
            let first = self.islands.len();
            for mut pane in self
                .by_bin
                .iter()
                .map(|pane| pane.grown(reach).within(wanted))
                .filter(|pane| !pane.is_empty())
            {
                let overlaps = |islands: &[Island], pane: Pane| {
                    islands.iter().rposition(|it| !it.pane.within(pane).is_empty())
                };
                while reach != IVec2::ZERO
                    && let Some(other) = overlaps(&self.islands[first..], pane)
                {
                    pane = pane.joined(self.islands.swap_remove(first + other).pane);
                }
                self.islands.push(Island { pane, area: Area::default() });
            }
            self.owned[at] = first..self.islands.len();
            self.islands[first..]
                .iter_mut()
                .for_each(|island| island.area = jobs.allocate(size(island.pane)));
        }
    }

    /// Adds the copies that draw a surface in the target that it belongs to.
    pub fn place(&self, at: usize, Target { lens, ids, surface, .. }: &Target, look: Look, sink: &mut Sink) {
        surface.outline.into_iter().for_each(|outline| sink.cut_to(outline));
        let (flip, blank) = (surface.flip, look.blank(look.tinted([u16::MAX; 4])));
        for Island { pane, area } in &self.islands[self.owned[at].clone()] {
            let whole = pane.mirrored(flip, lens.size()).moved(surface.offset);
            let seen = whole.within(sink.window());
            if !seen.is_empty() {
                let first = IVec2::select(flip, whole.high - 1 - seen.low, seen.low - whole.low).as_uvec2();
                let quad = Quad {
                    bounds: seen.bounds(),
                    texel: area.part(first.into(), [0; 2]).texel,
                    id: if *ids { at as u32 } else { 0 },
                    stride: if flip.y { -(area.stride as i16) } else { area.stride as i16 },
                    paint: if flip.x { Paint::MirroredCopy } else { Paint::Copy } as u8,
                    ..blank
                };
                sink.add(1, |run| run.add_copy(quad));
            }
        }
    }

    /// Fills the list's jobs, once its entries are sorted. Returns the pixels of the surfaces.
    pub fn schedule(&self, plan: &Plan, sorter: &Sorter, list: &mut DrawList) -> u64 {
        let (mut level, mut start, mut end, mut pixels) = (u32::MAX, 0, 0, 0);
        list.jobs.matrices.extend(&plan.matrices);
        for (at, target) in plan.targets.iter().enumerate().skip(list.passes.len()).rev() {
            if target.level != level {
                (level, start) = (target.level, end);
            }
            for &island in &self.islands[self.owned[at].clone()] {
                end = end.max(self.schedule_island(at, target, island, start, sorter, list));
                pixels += island.pane.size().as_u64vec2().element_product();
            }
        }
        list.jobs.all.sort_unstable_by_key(|job| (job.wave, job.area.texel));
        pixels
    }

    /// Returns the first wave that can read it.
    fn schedule_island(
        &self,
        at: usize,
        target: &Target,
        island: Island,
        start: u32,
        sorter: &Sorter,
        list: &mut DrawList,
    ) -> u32 {
        let Target { ids, surface, corner, .. } = *target;
        let tiles = || {
            let area = move |pane: Pane| {
                island.area.part((pane.low - island.pane.low).as_uvec2().into(), size(pane))
            };
            self.grids[at].cut(island.pane).map(move |(bin, pane)| (bin, pane, area(pane)))
        };
        let draw = |entries, pane: Pane, background, role| Work::Draw {
            corner: [pane.low.x as u16, pane.low.y as u16],
            entries,
            background,
            role,
        };
        // Draws what a serving target has in a tile, unless that is nothing and `always` is not set.
        let serve = |list: &mut DrawList, other: usize, bin, pane, role, always: bool| {
            let entries = Some(touching(list, sorter.bin(other, bin), pane))
                .filter(|entries| always || !entries.is_empty())?;
            let area = list.jobs.allocate(size(pane));
            list.jobs.all.push(Job {
                wave: start,
                area,
                ids: false,
                work: draw(entries, pane, [0; 4], role),
            });
            Some(area)
        };

        let mut wave = start + u32::from(surface.normals.is_some());
        for (bin, pane, area) in tiles() {
            let entries = sorter.bin(at, bin);
            // Otherwise the tile is the box round all of them.
            let narrowed = surface.mask.is_some() || surface.blur.max_element() > 0.0;
            let entries = if narrowed { touching(list, entries, pane) } else { entries };
            let normals = surface.normals.filter(|_| !entries.is_empty());
            let role = normals
                .and_then(|normals| serve(list, normals, bin, pane, Role::Normals, false))
                .map(Role::Lit);
            let role = role.unwrap_or(if target.normals { Role::Normals } else { Role::Colors });
            list.jobs.all.push(Job { wave, area, ids, work: draw(entries, pane, surface.background, role) });
        }
        wave += 1;
        if surface.blur.max_element() > 0.0 {
            wave = list.jobs.blur(island.area, (corner + island.pane.low).into(), surface.blur, wave);
        }
        if let Some(matrix) = surface.matrix {
            list.jobs.all.extend(tiles().map(|(.., area)| Job {
                wave,
                area,
                ids,
                work: Work::Matrix(matrix),
            }));
            wave += 1;
        }
        let Some((other, invert)) = surface.mask else { return wave };
        for (bin, pane, area) in tiles() {
            if let Some(mask) = serve(list, other, bin, pane, Role::Colors, !invert) {
                list.jobs.all.push(Job { wave, area, ids, work: Work::Mask { mask, invert } });
            }
        }
        wave + 1
    }
}

fn size(pane: Pane) -> [u32; 2] {
    pane.size().as_uvec2().into()
}

/// Those of some entries whose quads touch a pane, as entries of their own.
fn touching(list: &mut DrawList, entries: Range<u32>, pane: Pane) -> Range<u32> {
    let first = list.entries.len() as u32;
    for at in entries {
        let entry = list.entries[at as usize];
        if !Pane::of(list.quad(entry)).within(pane).is_empty() {
            list.entries.push(entry);
        }
    }
    first..list.entries.len() as u32
}

/// An id that no quad or instance of a list has.
pub(super) fn unused_id(list: &DrawList) -> u32 {
    let quads = || list.runs().iter().flat_map(|run| &run.quads).map(|quad| quad.id);
    let ids = || quads().chain(list.shots.instances.iter().map(|instance| instance.id));
    if ids().all(|id| id != u32::MAX) {
        return u32::MAX;
    }
    let mut used: Vec<u32> = ids().collect();
    used.sort_unstable();
    used.into_iter().rev().fold(u32::MAX, |free, id| free - u32::from(id == free))
}
