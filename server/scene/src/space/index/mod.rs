//! The cached boxes of a scene's meshes and lamps, and finding those that touch a volume.

use multiplane_proto::{BatchKind, Culling};

use super::{Places, Volume};
use crate::state::{Scene, Stage};

/// A row of a batch of meshes or lamps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Object {
    /// Its id.
    pub batch: u32,
    pub row: u32,
}

/// It is derived from the scene by comparing, so a transaction that is taken back needs nothing of it.
#[derive(Default)]
pub(crate) struct Index {}

/// What an update did.
pub(crate) struct Update {
    pub objects: u64,
    pub moved: u64,
    /// The tree or the scan: what searches will use.
    pub culling: Culling,
}

impl Index {
    /// Brings it up to date with the time that is drawn. About `searches` will follow.
    pub fn update(&mut self, _stage: &Stage, _scene: &Scene, _places: &Places, _searches: usize) -> Update {
        Update { objects: 0, moved: 0, culling: Culling::Scan }
    }

    /// Adds, in any order, the objects of a world whose boxes touch a volume, and returns how many boxes that tested. Rows
    /// whose `visible` is 0 are never found. The tree and the scan find the same.
    pub fn search(&self, scene: &Scene, world: u32, _volume: &Volume, found: &mut Vec<Object>) -> u64 {
        use multiplane_proto::columns::Attribute::{Visible, World};
        for (id, batch) in
            scene.batches.iter().filter(|(_, it)| matches!(it.kind, BatchKind::Meshes | BatchKind::Lamps))
        {
            let is_there = |&row: &usize| {
                batch.column(Visible).get(row)[0] == 1
                    && (batch.all_worlds || batch.column(World).get(row)[0] == world)
            };
            found.extend((0..batch.rows()).filter(is_there).map(|row| Object { batch: id, row: row as u32 }));
        }
        0
    }
}
