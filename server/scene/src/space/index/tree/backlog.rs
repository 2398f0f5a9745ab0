//! What has changed since a tree was last up to date, and working that off.

use std::collections::BTreeMap;

use super::super::Object;
use super::super::block::{LANES, prefetch_all};
use super::super::boxes::Boxes;
use super::super::marks::marked;
use super::super::mirror::{Change, Mirror};
use super::super::pace::{GRAFT, MOVE, RENUMBER};
use super::node::Seat;
use super::{Tree, may_stay};
use crate::state::add_removed;

/// Rows whose nodes are asked for together, before any is changed.
const AT_ONCE: usize = 32;

/// By batch.
#[derive(Default)]
pub(in super::super) struct Backlog(BTreeMap<u32, Arrears>);

/// The batch may also have fewer rows at its end.
#[derive(Default)]
struct Arrears {
    /// In order, as the tree numbers them.
    gone: Vec<u32>,
    /// In order, as the batch numbers them.
    moved: Vec<u32>,
}

/// How many rows a backlog has to take out or put in, to move, and to take out at once.
#[derive(Default)]
pub(in super::super) struct Load {
    pub grafts: usize,
    pub moves: usize,
    pub gone: usize,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// All of a batch's rows are to be placed afresh. With none, it leaves the tree.
    pub fn renew(&mut self, batch: u32, rows: usize) {
        self.0.insert(batch, Arrears { gone: Vec::new(), moved: (0..rows as u32).collect() });
    }

    pub fn add(&mut self, batch: u32, change: &Change) {
        let Arrears { gone, moved } = self.0.entry(batch).or_default();
        if !change.gone.is_empty() {
            add_removed(gone, &change.gone);
            moved.retain_mut(|row| {
                change.gone.binary_search(row).map_err(|before| *row -= before as u32).is_err()
            });
        }
        let merges = !moved.is_empty();
        moved.reserve(change.moved);
        marked(&change.marks).for_each(|row| moved.push(row));
        if merges {
            // The stable sort merges two sorted runs in one pass.
            moved.sort();
            moved.dedup();
        }
    }
}

/// The place of a batch that the tree is to hold.
fn held(mirrors: &[Mirror], batch: u32) -> Option<usize> {
    mirrors.binary_search_by_key(&batch, |mirror| mirror.boxes.id).ok().filter(|&at| mirrors[at].in_tree)
}

impl Tree {
    pub fn load(&self, backlog: &Backlog, mirrors: &[Mirror]) -> Load {
        backlog.0.iter().fold(Load::default(), |load, (&batch, Arrears { gone, moved })| {
            let seats = self.seats.get(&batch).map_or(0, Vec::len);
            let (gone, rows) =
                (gone.len().min(seats), held(mirrors, batch).map_or(0, |at| mirrors[at].boxes.rows));
            Load {
                grafts: load.grafts + gone + rows.abs_diff(seats - gone),
                moves: load.moves + moved.partition_point(|&row| (row as usize) < rows.min(seats - gone)),
                gone: load.gone + gone,
            }
        })
    }

    /// Works off a backlog until it has cost about `budget`. `in_bulk` is quicker if much has moved: it changes boxes where
    /// they are, however far they have gone, and then refits the whole tree.
    pub fn catch_up(
        &mut self,
        backlog: &mut Backlog,
        mirrors: &mut [Mirror],
        mut budget: f32,
        in_bulk: bool,
    ) {
        if in_bulk {
            for (&batch, arrears) in &mut backlog.0 {
                if let Some(at) = held(mirrors, batch) {
                    self.resize(
                        batch,
                        &std::mem::take(&mut arrears.gone),
                        mirrors[at].boxes.rows,
                        &mut budget,
                    );
                    self.overwrite(&mirrors[at].boxes, &mut arrears.moved);
                }
            }
            self.refit_all();
        }
        backlog.0.retain(|&batch, Arrears { gone, moved }| {
            if budget <= 0.0 {
                return true;
            }
            let mirror = held(mirrors, batch).map(|at| &mut mirrors[at]);
            let rows = mirror.as_ref().map_or(0, |mirror| mirror.boxes.rows);
            if !self.resize(batch, &std::mem::take(gone), rows, &mut budget) {
                return true;
            }
            let Some(mirror) = mirror else { return false };
            moved.truncate(moved.partition_point(|&row| (row as usize) < rows));
            let (mut left, mut moves, mut leaps) = (moved.len(), 0, 0);
            for rows in moved.rchunks(AT_ONCE) {
                if budget > 0.0 {
                    let [seated, unseated] = self.place_rows(&mirror.boxes, rows);
                    budget -= seated as f32 * MOVE + (rows.len() - seated + 2 * unseated) as f32 * GRAFT;
                    (left, moves, leaps) = (left - rows.len(), moves + seated, leaps + unseated);
                }
            }
            mirror.pace.note_leaps(leaps, moves);
            moved.truncate(left);
            left > 0
        });
    }

    /// Takes out the rows of a batch that have gone, and those past its end. Returns whether it got through them all.
    fn resize(&mut self, batch: u32, gone: &[u32], rows: usize, budget: &mut f32) -> bool {
        let mut seats = self.seats.remove(&batch).unwrap_or_default();
        let gone = &gone[..gone.partition_point(|&row| (row as usize) < seats.len())];
        for (before, &row) in gone.iter().enumerate() {
            self.remove(seats[row as usize]);
            let end = gone.get(before + 1).map_or(seats.len(), |&next| next as usize);
            seats.copy_within(row as usize + 1..end, row as usize - before);
        }
        seats.truncate(seats.len() - gone.len());
        let first = gone.first().map_or(seats.len(), |&row| row as usize);
        for (row, seat) in seats.iter().enumerate().skip(first) {
            if let Some((leaf, lane)) = seats.get(row + AT_ONCE).and_then(|seat| seat.place()) {
                prefetch_all(&self.nodes[leaf].contents.entries[lane]);
            }
            if let Some((leaf, lane)) = seat.place() {
                self.nodes[leaf].contents.entries[lane].row = row as u32;
            }
        }
        *budget -= gone.len() as f32 * GRAFT + (seats.len() - first) as f32 * RENUMBER;
        while seats.len() > rows && *budget > 0.0 {
            self.remove(seats.pop().unwrap_or(Seat::NONE));
            *budget -= GRAFT;
        }
        let is_done = seats.len() <= rows;
        seats.resize(seats.len().max(rows), Seat::NONE);
        if !seats.is_empty() {
            self.seats.insert(batch, seats);
        }
        is_done
    }

    /// Returns how many of the rows were in leaves, and how many had to leave those.
    fn place_rows(&mut self, boxes: &Boxes, rows: &[u32]) -> [usize; 2] {
        let seats = &self.seats[&boxes.id];
        let places = || rows.iter().filter_map(|&row| seats[row as usize].place());
        rows.iter().for_each(|&row| prefetch_all(boxes.block(row)));
        for (leaf, lane) in places() {
            prefetch_all(&self.nodes[leaf].contents.above);
            prefetch_all(&self.nodes[leaf].blocks[lane / LANES]);
        }
        for (parent, lane) in places().filter_map(|(leaf, _)| self.nodes[leaf].contents.above.place()) {
            prefetch_all(&self.nodes[parent].blocks[lane / LANES]);
        }
        let seated = places().count();
        let leaps = |&&row: &&u32| {
            let (object, seat) = (Object { batch: boxes.id, row }, self.seats[&boxes.id][row as usize]);
            self.place(object, seat, boxes.get(row), boxes.home(row))
        };
        [seated, rows.iter().filter(leaps).count()]
    }

    /// Writes the boxes of the rows that can stay in their leaves, and leaves the others in the list.
    fn overwrite(&mut self, boxes: &Boxes, rows: &mut Vec<u32>) {
        let Some(seats) = self.seats.get(&boxes.id) else { return };
        let seats = &seats[..seats.len().min(boxes.rows)];
        let place = |row: u32| seats.get(row as usize).and_then(|seat| seat.place());
        rows.retain(|&row| {
            if let Some((leaf, lane)) = place(row + AT_ONCE as u32) {
                prefetch_all(&self.nodes[leaf].blocks[lane / LANES]);
            }
            let Some((leaf, lane)) = place(row) else { return true };
            let bounds = boxes.get(row);
            let stays = may_stay(&self.nodes, self.roots.len(), leaf, bounds, boxes.home(row));
            if stays {
                self.nodes[leaf].set(lane, bounds);
            }
            !stays
        });
    }
}
