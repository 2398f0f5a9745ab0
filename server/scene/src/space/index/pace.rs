//! What `auto` goes by: whether keeping a batch in the tree costs more than scanning it.
//!
//! The costs are rough nanoseconds with cold caches, from `benches/culling.rs`. Only their ratios matter.

use super::boxes::Boxes;
use super::mirror::Change;

/// Scanning a row, or one that must be fetched from among other worlds' rows, and starting on a group.
const SCAN: f32 = 1.0;
const FETCH: f32 = 25.0;
const GROUP: f32 = 80.0;
/// A search that a scan can do in less than this needs no tree.
pub(super) const WALK: f32 = 400.0;
/// Changing a box in the tree, taking one out or putting one in, and giving a row another number.
pub(super) const MOVE: f32 = 200.0;
pub(super) const GRAFT: f32 = 1000.0;
pub(super) const RENUMBER: f32 = 6.0;
/// Building a tree, for each row.
pub(super) const BUILD: f32 = 100.0;

/// The weight of the latest frame, and the most that its ratio counts for. So one frame in which all moves does not take a
/// batch out of the tree and two in a row do, and it is back twenty frames after it has stopped.
const WEIGHT: f32 = 0.125;
const STEEPEST: f32 = 6.0;
/// A batch leaves the tree at a ratio of 1, and comes back at this.
const CALM: f32 = 0.7;
/// Going in and out is dear, so one that keeps leaving waits twice as many frames each time, up to this many. Its wait is halved
/// for each quarter of this that it stays in.
const LONGEST_WAIT: u32 = 1024;

#[derive(Default)]
pub(super) struct Pace {
    /// Of the tree's cost to the scan's, lately.
    ratio: f32,
    restless: bool,
    /// The frames that it must stay out for, and those since that or `restless` last changed.
    wait: u32,
    frames: u32,
    /// The share of its moves that were too far for their leaves, when that was last seen.
    leaps: f32,
}

/// What some searches cost with a batch scanned.
pub(super) fn scan_cost(boxes: &Boxes, worlds: u32, searches: usize) -> f32 {
    let (groups, each) = (boxes.home_count(), if boxes.order().is_empty() { SCAN } else { FETCH });
    let is_shared = boxes.rows > 0 && boxes.home(0) == worlds;
    // Searches are taken to be spread evenly over the worlds, and if they are few, to be of those that have rows.
    let spread = if is_shared { 1 } else { searches.min(worlds as usize).max(groups) };
    (groups as f32 * GROUP + boxes.rows as f32 * each) * searches as f32 / spread as f32
}

impl Pace {
    /// Takes in a frame after which the batch has some rows.
    pub fn note(&mut self, change: &Change, rows: usize, scan_cost: f32) {
        let stayed = rows.min(change.rows_before - change.gone.len());
        let (added, removed) = (rows - stayed, change.rows_before - stayed);
        let renumbered = change.gone.first().map_or(0, |&first| stayed.saturating_sub(first as usize));
        let cost = (change.moved - added) as f32 * (MOVE + 2.0 * GRAFT * self.leaps)
            + (added + removed) as f32 * GRAFT
            + renumbered as f32 * RENUMBER;
        let ratio = if change.rows_before == 0 { 0.0 } else { (cost / scan_cost.max(1.0)).min(STEEPEST) };
        self.ratio += (ratio - self.ratio) * WEIGHT;
        self.frames = self.frames.saturating_add(1);
        (self.restless, self.wait, self.frames) = match self.restless {
            false if self.ratio > 1.0 => (true, (2 * self.wait).clamp(16, LONGEST_WAIT), 0),
            false if self.frames > LONGEST_WAIT / 4 => (false, self.wait / 2, 0),
            true if self.ratio < CALM && self.frames > self.wait => (false, self.wait, 0),
            restless => (restless, self.wait, self.frames),
        };
        // Outside of the tree they cannot be seen, so they are slowly forgotten, and it is tried again.
        self.leaps *= 0.999;
    }

    pub fn note_leaps(&mut self, leaps: usize, moves: usize) {
        if moves > 0 {
            self.leaps = self.leaps.midpoint(leaps as f32 / moves as f32);
        }
    }

    pub fn is_restless(&self) -> bool {
        self.restless
    }

    /// Whether more frames with no change would make no difference.
    pub fn is_at_rest(&self) -> bool {
        self.ratio < 0.05 && self.wait < 16
    }
}
