//! The boxes round a model's parts and lights, at rest and in all of its clips.

use multiplane_proto::Error;

use super::clips::MeshClip;
use super::parts::Fitting;
use super::posture::{Anchors, Posture};
use super::rig::{Rig, too_far};
use super::sweep::{Piece, Sweep, is_near};
use crate::space::Bounds;

/// Parts are bounded vertex by vertex until this many have been placed, and then by their geometries' boxes.
const EXACT_VERTICES: usize = 1 << 25;
/// The matrices that bounding all clips aims to take, which is some tenths of a second, and the most that it may.
const SWEEP_WORK: usize = 1 << 22;
const MOST_SWEEP_WORK: u64 = 1 << 26;
const MOST_PIECES: u64 = 1 << 22;

pub fn joined(boxes: impl Iterator<Item = Bounds>) -> Bounds {
    boxes.fold(Bounds::NOTHING, Bounds::joined)
}

pub struct Boxes {
    /// For each part and then each light, at all times.
    pub all: Vec<Bounds>,
    /// Round all parts.
    pub at_rest: Bounds,
    pub by_clip: Vec<Bounds>,
}

impl Boxes {
    pub fn new(
        fittings: &[Fitting],
        anchors: &Anchors,
        rig: &Rig,
        rest: &Posture,
        clips: &[MeshClip],
    ) -> Result<Boxes, Error> {
        let parts = fittings.len();
        let blame = |owner: usize| match owner.checked_sub(parts) {
            Some(light) => too_far(&format!("lights[{light}]")),
            None => too_far(&format!("parts[{owner}]")),
        };
        let pieces = |at: usize| fittings[at].pieces(at, anchors);
        let count = (0..parts).map(|at| pieces(at).len() as u64).sum();
        Error::check_limit("parts", "parts, each times the joints that move it,", count, MOST_PIECES)?;

        let mut vertices = 0;
        let mut all = Vec::with_capacity(parts + rest.lights.len());
        for (at, fitting) in fittings.iter().enumerate() {
            let boxes = || pieces(at).map(|piece| piece.bounds.under(&piece.anchor.on(&rest.bones)));
            if !boxes().all(is_near) {
                return Err(blame(at));
            }
            vertices += fitting.shape.geometry.positions.len();
            all.push(if vertices <= EXACT_VERTICES {
                fitting.exact_bounds(at, rest)
            } else {
                joined(boxes())
            });
        }
        all.extend(rest.lights.iter().map(|&[position, _]| Bounds { least: position, most: position }));
        let has_place = |owner: usize| fittings.get(owner).is_none_or(|it| it.shape.vertices > 0);
        (0..all.len())
            .find(|&owner| has_place(owner) && !is_near(all[owner]))
            .map_or(Ok(()), |owner| Err(blame(owner)))?;
        let at_rest = joined(all[..parts].iter().copied());

        let (moving, still): (Vec<_>, Vec<_>) = (0..parts).partition(|&at| {
            fittings[at].morph.is_some() || pieces(at).any(|piece| piece.anchor.bone.is_some())
        });
        let still = joined(still.iter().map(|&at| all[at]));
        let point = Bounds::of([glam::Vec3::ZERO]);
        let lights =
            anchors.lights.iter().zip(parts..).map(|(anchor, owner)| Piece { anchor, bounds: point, owner });
        let sweep = Sweep::new(
            rig,
            moving.into_iter().flat_map(pieces).chain(lights.filter(|light| light.anchor.bone.is_some())),
        );
        let work = (sweep.work() * clips.len()) as u64;
        Error::check_limit(
            "clips",
            "clips, times the joints and parts that any of them moves,",
            work,
            MOST_SWEEP_WORK,
        )?;
        let by_clip = clips.iter().map(|clip| {
            let mut whole = still;
            let found = |owner: usize, bounds| {
                all[owner] = all[owner].joined(bounds);
                whole = if owner < parts { whole.joined(bounds) } else { whole };
            };
            sweep.run(clip, SWEEP_WORK / clips.len(), found).map_err(blame)?;
            Ok(whole)
        });
        Ok(Boxes { by_clip: by_clip.collect::<Result<_, Error>>()?, all, at_rest })
    }
}
