//! The boxes of one batch, in the order of its rows, and the worlds that those are in.

use std::ops::Range;
use std::sync::Arc;

use super::block::{Block, LANES};
use crate::draw::RUN;
use crate::space::Bounds;
use crate::state::{ByWorld, Column};

/// A clone shares the pages, so a tree can be built from it while the batch goes on changing.
#[derive(Clone, Default)]
pub(super) struct Boxes {
    /// The batch's.
    pub id: u32,
    pub rows: usize,
    /// One for each page of its columns. A hidden row's box is nowhere.
    pub pages: Vec<Arc<Vec<Block>>>,
    pub homes: Homes,
}

/// A row's *home* is its world. In a scene of several worlds, the number after the last is the home of rows that are in all.
#[derive(Clone)]
pub(super) enum Homes {
    One(u32),
    Many(Column, Arc<ByWorld>),
}

impl Default for Homes {
    fn default() -> Homes {
        Homes::One(0)
    }
}

/// The rows of one batch that have one home.
pub(super) struct Group {
    pub home: u32,
    /// A place in a list of batches.
    pub batch: u32,
    /// Places in that batch's [`Boxes::order`].
    pub places: Range<u32>,
}

impl Boxes {
    #[inline(always)]
    pub fn block(&self, row: u32) -> &Block {
        &self.pages[row as usize / RUN][row as usize % RUN / LANES]
    }

    #[inline(always)]
    pub fn get(&self, row: u32) -> Bounds {
        self.block(row).get(row as usize % LANES)
    }

    #[inline]
    pub fn home(&self, row: u32) -> u32 {
        match &self.homes {
            Homes::One(home) => *home,
            Homes::Many(worlds, _) => worlds.get(row as usize)[0],
        }
    }

    /// Its rows, home by home. It is empty if they are in that order already.
    pub fn order(&self) -> &[u32] {
        match &self.homes {
            Homes::One(_) => &[],
            Homes::Many(_, by_world) => &by_world.rows,
        }
    }

    pub fn home_count(&self) -> usize {
        match &self.homes {
            Homes::One(_) => self.rows.min(1),
            Homes::Many(_, by_world) => by_world.groups.len(),
        }
    }

    pub fn resize(&mut self, rows: usize) {
        let unchanged = self.rows.min(rows) / RUN;
        self.pages.resize_with(rows.div_ceil(RUN), Arc::default);
        for (page, first) in self.pages.iter_mut().zip((0..rows).step_by(RUN)).skip(unchanged) {
            let blocks = (rows - first).min(RUN).div_ceil(LANES);
            if page.len() != blocks {
                let page = Arc::make_mut(page);
                page.reserve_exact(blocks.next_power_of_two().saturating_sub(page.len()));
                page.resize(blocks, Block::EMPTY);
            }
        }
        self.rows = rows;
    }
}

/// Lists the groups of some batches, each with its place, by home.
pub(super) fn list_groups<'a>(batches: impl Iterator<Item = (usize, &'a Boxes)>, groups: &mut Vec<Group>) {
    groups.clear();
    for (batch, boxes) in batches.filter(|(_, boxes)| boxes.rows > 0) {
        let group = |home: u32, places: &Range<usize>| Group {
            home,
            batch: batch as u32,
            places: places.start as u32..places.end as u32,
        };
        match &boxes.homes {
            Homes::One(home) => groups.push(group(*home, &(0..boxes.rows))),
            Homes::Many(_, by_world) => {
                groups.extend(by_world.groups.iter().map(|(home, it)| group(*home, it)))
            }
        }
    }
    if !groups.is_sorted_by_key(|group| group.home) {
        // The stable sort merges the batches' runs.
        groups.sort_by_key(|group| group.home);
    }
}
