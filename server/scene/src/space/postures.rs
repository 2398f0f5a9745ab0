//! The postures of one frame. Each is worked out once, however many rows, eyes and shadow maps need it.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use glam::Affine3A;
use multiplane_proto::{Error, limits};

use super::finder::{Space, Standing};
use crate::draw::Rows;
use crate::mesh::{Mesh, Posture};

pub(super) const INSTANCES: &str = "parts, joints and lights in a frame";

/// A clip and the bits of its seconds, if one plays.
type Time = Option<(usize, u64)>;

#[derive(Default)]
pub(super) struct Postures {
    /// For a mesh and a time: its place in `all`, and its first among the list's joints.
    known: HashMap<(Option<u32>, Time), (usize, u32)>,
    all: Vec<Posture>,
    /// What counts against the limit on instances.
    pub work: u64,
}

impl Postures {
    pub fn reset(&mut self) {
        self.known.clear();
        self.work = 0;
    }

    /// A row's, and its first among `joints`.
    #[inline]
    pub fn of<'a>(
        &'a mut self,
        (space, world): (Space, u32),
        mesh: &'a Mesh,
        standing: &Standing,
        joints: &mut Vec<Rows>,
    ) -> Result<(&'a Posture, u32), Error> {
        let clip = standing.clip(space.scene, world);
        if clip.is_none() && mesh.rest.joints.is_empty() {
            return Ok((&mesh.rest, 0));
        }
        let (next, time) = (self.known.len(), clip.map(|(clip, seconds)| (clip, seconds.to_bits())));
        let (place, first) = match self.known.entry((standing.batch.1.mesh, time)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                self.work += mesh.pose_work().max(mesh.rest.joints.len()) as u64;
                Error::check_limit("render", INSTANCES, self.work, limits::FRAME_INSTANCES)?;
                self.all.resize_with(self.all.len().max(next + 1), Posture::default);
                clip.inspect(|&(clip, seconds)| mesh.pose(clip, seconds, &mut self.all[next]));
                let (first, posture) =
                    (joints.len() as u32, if clip.is_some() { &self.all[next] } else { &mesh.rest });
                joints.extend(posture.joints.iter().map(rows_of));
                *unknown.insert((next, first))
            }
        };
        Ok((if clip.is_some() { &self.all[place] } else { &mesh.rest }, first))
    }
}

#[inline]
pub(super) fn rows_of(transform: &Affine3A) -> Rows {
    [0, 1, 2].map(|row| transform.matrix3.row(row).extend(transform.translation[row]).to_array())
}
