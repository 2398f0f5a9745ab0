//! The weights of a model's morph targets. They are kept in fours, so that a track of them is like any other.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::cast_slice;
use glam::Vec4;
use multiplane_proto::{self as proto, Error};

use super::clips::MeshClip;
use super::fields::{MODERATE, Room, count, each, values};
use super::parts::Fitting;
use super::posture::Posture;
use super::shapes::Shape;
use super::targets::Targets;
use crate::draw::Geometry;

/// The offsets that bounding a model may add up, which is some seconds.
const MOST_OFFSETS: u64 = 1 << 29;

/// A morph's own among the weights of all. It starts at a multiple of four.
pub type Span = Range<usize>;

/// Those of all morphs.
pub struct Weights {
    rest: Vec<Vec4>,
    /// At rest and in any clip.
    least: Vec<Vec4>,
    most: Vec<Vec4>,
}

/// What changes the shape of a part.
pub(crate) struct Morph {
    pub(super) targets: Arc<Targets>,
    /// Its first among a posture's weights.
    pub(super) first: usize,
}

/// Counts their memory.
pub fn spans(morphs: &[proto::Morph], room: &mut Room) -> Result<Vec<Span>, Error> {
    let mut end = 0_usize;
    each("morphs", morphs, |morph| {
        let (start, weights) = (end.next_multiple_of(4), count("weights", &morph.weights, 4)?);
        if weights == 0 {
            return Err(Error::missing("weights"));
        }
        room.take(4 * size_of::<Vec4>() * weights.div_ceil(4))?;
        end = start + weights;
        Ok(start..end)
    })
}

/// Up to four weights, and then zeros.
pub fn four(weights: &[f32]) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|at| weights.get(at).copied().unwrap_or(0.0)))
}

impl Weights {
    pub fn new(morphs: &[proto::Morph], clips: &[MeshClip]) -> Result<Weights, Error> {
        let mut rest = Vec::new();
        each("morphs", morphs, |morph| {
            let weights: Vec<f32> = values("weights", MODERATE, &morph.weights, morph.weights.len() / 4)?;
            rest.extend(weights.chunks(4).map(four));
            Ok(())
        })?;
        let (mut least, mut most) = (rest.clone(), rest.clone());
        for clip in clips {
            for track in &clip.weights {
                let (least, most) = (&mut least[track.bone as usize], &mut most[track.bone as usize]);
                track.hull([0.0, clip.duration], |point| {
                    (*least, *most) = (least.min(point), most.max(point))
                });
            }
        }
        Ok(Weights { rest, least, most })
    }

    pub fn pose(&self, playing: Option<(&MeshClip, f32)>, weights: &mut Vec<Vec4>) {
        weights.clone_from(&self.rest);
        let Some((clip, time)) = playing else { return };
        for track in &clip.weights {
            // Rounding must not take one out of what the bounds allow for.
            let at = track.bone as usize;
            weights[at] = track.at(time).max(self.least[at]).min(self.most[at]);
        }
    }

    /// For each geometry and first weight that a part has: its shape at rest, with boxes that hold it at all weights.
    pub fn shapes(
        &self,
        fittings: &[Fitting],
        room: &mut Room,
    ) -> Result<BTreeMap<(usize, usize), Shape>, Error> {
        let wanted: BTreeMap<_, _> = fittings
            .iter()
            .filter_map(|it| Some(((it.geometry, it.morph?), (it.shape, it.shape.targets.as_ref()?))))
            .collect();
        let mut work = 0;
        for (&(_, first), (shape, targets)) in &wanted {
            let joints = shape.moved.last().map_or(0, |&(last, _)| usize::from(last));
            work += (targets.work(std::iter::repeat(1.0)) + targets.base.positions.len() + joints) as u64;
            Error::check_limit(
                "parts",
                "offsets of morph targets, once for each morph,",
                work,
                MOST_OFFSETS,
            )?;
            let copy = if is_neutral(own(&self.rest, first, targets)) { 0 } else { targets.bytes };
            room.take(copy + size_of_val(&shape.moved[..]))?;
        }
        let morphed = |((geometry, first), (shape, targets)): ((usize, usize), (&Shape, &Arc<Targets>))| {
            let [rest, least, most] =
                [&self.rest, &self.least, &self.most].map(|all| own(all, first, targets));
            let at_rest =
                if is_neutral(rest) { Arc::clone(&targets.base) } else { Arc::new(targets.blend(rest)) };
            ((geometry, first), shape.morphed(at_rest, &targets.reach(least, most)))
        };
        Ok(wanted.into_iter().map(morphed).collect())
    }
}

impl Morph {
    pub fn is_moved_by(&self, clip: &MeshClip) -> bool {
        clip.weights.binary_search_by_key(&(self.first / 4), |track| track.bone as usize).is_ok()
    }

    /// The bytes that `geometry` takes, and about how many offsets it adds.
    pub fn cost(&self, posture: &Posture) -> (usize, usize) {
        let weights = own(&posture.weights, self.first, &self.targets);
        (self.targets.bytes, self.targets.work(weights.iter().copied()))
    }

    pub fn geometry(&self, posture: &Posture) -> Geometry {
        self.targets.blend(own(&posture.weights, self.first, &self.targets))
    }
}

/// One for each of some targets.
fn own<'a>(all: &'a [Vec4], first: usize, targets: &Targets) -> &'a [f32] {
    &cast_slice(all)[first..][..targets.all.len()]
}

fn is_neutral(weights: &[f32]) -> bool {
    weights.iter().all(|&weight| weight == 0.0)
}
