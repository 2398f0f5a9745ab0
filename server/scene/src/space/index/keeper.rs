//! Keeping a tree up to date with the boxes, and replacing it when that is no longer the cheaper way.

use super::mirror::Mirror;
use super::pace::{BUILD, GRAFT, MOVE};
use super::tree::{Backlog, Building, Tree};

/// A tree of up to this many rows is built on the spot, which takes about a third of a millisecond.
const SMALL: usize = 4096;

#[derive(Default)]
pub(super) struct Keeper {
    /// Each with what has changed since it was up to date.
    present: Option<(Tree, Backlog)>,
    next: Option<(Building, Backlog)>,
}

impl Keeper {
    /// The tree, if it is up to date.
    #[inline]
    pub fn tree(&self) -> Option<&Tree> {
        self.present.as_ref().filter(|(_, backlog)| backlog.is_empty()).map(|(tree, _)| tree)
    }

    pub fn has_any(&self) -> bool {
        self.present.is_some() || self.next.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.next.is_some() || self.present.as_ref().is_some_and(|(_, backlog)| !backlog.is_empty())
    }

    /// Every change to the batches that the tree is to hold goes into each of these.
    pub fn backlogs(&mut self) -> impl Iterator<Item = &mut Backlog> {
        self.present.iter_mut().map(|(_, it)| it).chain(self.next.iter_mut().map(|(_, it)| it))
    }

    /// Works towards a tree of some batches, which have `rows` rows, for about `budget`. With no budget there is one at the end.
    pub fn tend(&mut self, mirrors: &mut [Mirror], rows: usize, homes: usize, budget: Option<f32>) {
        if let Some(tree) = self.next.as_ref().and_then(|(building, _)| building.take()) {
            self.present = self.next.take().map(|(_, backlog)| (tree, backlog));
        }
        if let Some((tree, backlog)) = self.present.as_mut().filter(|(_, backlog)| !backlog.is_empty()) {
            let load = tree.load(backlog, mirrors);
            let is_too_much = match budget {
                Some(budget) => {
                    load.grafts as f32 * GRAFT + load.moves as f32 * MOVE > rows as f32 * BUILD
                        || load.gone as f32 * GRAFT > 4.0 * budget
                }
                None => load.grafts > rows / 2,
            };
            if is_too_much {
                self.present = None;
            } else {
                let in_bulk = budget.is_none() && load.moves > rows / 8;
                tree.catch_up(backlog, mirrors, budget.unwrap_or(f32::INFINITY), in_bulk);
            }
        }
        if self.present.as_ref().is_none_or(|(tree, _)| tree.has_decayed()) {
            let batches =
                || mirrors.iter().filter(|it| it.in_tree).map(|it| it.boxes.clone()).collect::<Vec<_>>();
            if rows <= SMALL || budget.is_none() && self.present.is_none() {
                *self = Keeper {
                    present: Some((Tree::build(&batches(), homes), Backlog::default())),
                    next: None,
                };
            } else if self.next.is_none() {
                self.next = Some((Building::start(batches(), homes), Backlog::default()));
            }
        }
    }
}
