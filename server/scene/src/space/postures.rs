//! The postures of one frame. Each is worked out once, however many rows, eyes and shadow maps need it.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;
use glam::Affine3A;
use multiplane_proto::{Error, limits};

use super::finder::{Space, Standing};
use crate::draw::{Geometry, Instance, Rows};
use crate::mesh::{Mesh, Part, Posture};

pub(super) const INSTANCES: &str = "parts, joints, lights and morphed vertices in a frame";

/// A morphed geometry counts as the instances that would take its memory, as one for each so many offsets that it adds
/// up, and as some more for its buffer and its draw.
const OFFSETS_AN_INSTANCE: usize = 64;
const INSTANCES_A_GEOMETRY: usize = 64;

/// A clip and the bits of the time within it, if one plays.
pub(super) type Time = Option<(usize, u32)>;

#[derive(Default)]
pub(super) struct Postures {
    /// For a mesh and a time: its place in `all`, and its first among the list's joints.
    known: HashMap<(Option<u32>, Time), (usize, u32)>,
    all: Vec<Posture>,
    /// By a place in `all`, and the first part that is alike.
    morphed: HashMap<(usize, u32), Arc<Geometry>>,
    /// What counts against the limit on instances.
    pub work: u64,
}

impl Postures {
    pub fn reset(&mut self) {
        self.known.clear();
        self.morphed.clear();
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
        let (next, time) = (self.known.len(), time(mesh, clip));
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

    /// The geometry of a part, if its row's clip changes that. The row has been posed by `of`.
    pub fn morphed(
        &mut self,
        (space, world): (Space, u32),
        mesh: &Mesh,
        standing: &Standing,
        part: &Part,
    ) -> Result<Option<(Time, Arc<Geometry>)>, Error> {
        let time = time(mesh, standing.clip(space.scene, world));
        let clip = time.and_then(|(clip, _)| mesh.clips.get(clip));
        let morph = part.morph.as_ref().filter(|morph| clip.is_some_and(|clip| morph.is_moved_by(clip)));
        let Some((morph, &(place, _))) = morph.zip(self.known.get(&(standing.batch.1.mesh, time))) else {
            return Ok(None);
        };
        let geometry = match self.morphed.entry((place, part.like)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let (bytes, offsets) = morph.cost(&self.all[place]);
                self.work += (bytes / size_of::<Instance>()
                    + offsets / OFFSETS_AN_INSTANCE
                    + INSTANCES_A_GEOMETRY) as u64;
                Error::check_limit("render", INSTANCES, self.work, limits::FRAME_INSTANCES)?;
                unknown.insert(Arc::new(morph.geometry(&self.all[place])))
            }
        };
        Ok(Some((time, Arc::clone(geometry))))
    }
}

/// Rows that are whole repeats apart, or have both ended, have the same.
#[inline]
fn time(mesh: &Mesh, clip: Option<(usize, f64)>) -> Time {
    clip.map(|(clip, seconds)| (clip, mesh.clips.get(clip).map_or(0, |it| it.time(seconds).to_bits())))
}

#[inline]
pub(super) fn rows_of(transform: &Affine3A) -> Rows {
    [0, 1, 2].map(|row| transform.matrix3.row(row).extend(transform.translation[row]).to_array())
}
