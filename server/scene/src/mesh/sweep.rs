//! Boxes that hold a mesh all through a clip, and not only at some times of it.
//!
//! A clip is cut into stretches. In each, every bone has one pose and a bound on how far it can be from that, which follows
//! from the hulls of its tracks and from the same bound of the bone above. A box on a bone is placed by that pose and grown
//! by that bound. A skinned vertex is a mean of where its joints would put it, so it is within the box round theirs.

use glam::{Affine3A, Mat3A, Vec3, Vec4};

use super::clips::{MeshClip, ORIENTATION, Track};
use super::rig::{Anchor, Bone, FURTHEST, Rig, transform};
use crate::space::Bounds;

/// More than one bone's arithmetic rounds by.
const ROUNDING: f32 = 2e-6;
/// A clip has this many stretches for each key of its longest track, within `STRETCHES`. With fewer its box is looser.
const STRETCHES_A_KEY: usize = 8;
const STRETCHES: [usize; 2] = [256, 4096];

/// Something on a bone, or in the mesh. Its box is in its anchor's space.
pub struct Piece<'a> {
    pub anchor: &'a Anchor,
    pub bounds: Bounds,
    /// A place among the boxes that are wanted.
    pub owner: usize,
}

/// Where a bone is during a stretch. A point p on it stays within `shift + turn |p|` of `pose p`.
#[derive(Clone, Copy)]
struct Drift {
    pose: Affine3A,
    turn: f32,
    shift: f32,
    /// The most that it, or its pose, makes any length grow by.
    growth: f32,
}

impl Drift {
    fn fixed(pose: Affine3A) -> Drift {
        Drift { pose, turn: 0.0, shift: 0.0, growth: growth(pose.matrix3) }
    }

    /// Of a bone within its anchor.
    fn of(bone: &Bone, tracks: &[Track], times: [f32; 2]) -> Drift {
        let (mut stance, mut spread, mut chord) = (bone.rest, [Vec4::ZERO; 3], 0.0);
        for track in tracks {
            if track.channel == ORIENTATION {
                stance[ORIENTATION] = track.at(times[0].midpoint(times[1]));
                chord = widest_chord(track, times, stance[ORIENTATION]);
            } else {
                let (mut least, mut most) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
                track.hull(times, |point| (least, most) = (least.min(point), most.max(point)));
                (stance[track.channel], spread[track.channel]) = ((least + most) / 2.0, (most - least) / 2.0);
            }
        }
        let growth = (stance[2].abs() + spread[2]).max_element();
        let turn = (chord + ROUNDING) * growth + spread[2].max_element();
        Drift { pose: transform(stance), turn, shift: spread[0].length(), growth }
    }

    /// Of something that hangs from this.
    fn carrying(&self, inner: &Drift) -> Drift {
        let (arm, growth) = (inner.pose.translation.length() + inner.shift, self.growth * inner.growth);
        let rounding = ROUNDING * (self.pose.translation.length() + self.growth * arm);
        Drift {
            pose: self.pose * inner.pose,
            turn: (self.turn * inner.growth + self.growth * inner.turn).min(2.0 * growth),
            shift: self.shift + self.turn * arm + self.growth * inner.shift + rounding,
            growth,
        }
    }
}

/// No length grows by more under a matrix. It is exact unless that shears.
fn growth(matrix: Mat3A) -> f32 {
    let square = matrix.as_dmat3().transpose() * matrix.as_dmat3();
    (square.x_axis.abs() + square.y_axis.abs() + square.z_axis.abs()).max_element().sqrt() as f32
}

/// The furthest that a track turns a unit vector from where `middle` does. The quaternions within a quarter turn of one
/// are a convex cone, so the track stays in any such cone that holds its hull.
fn widest_chord(track: &Track, times: [f32; 2], middle: Vec4) -> f32 {
    let (middle, mut cos) = (middle.as_dvec4().normalize(), 1.0_f64);
    track.hull(times, |point| {
        let length = point.as_dvec4().length();
        // Only a cubic track can stray so far from unit length that rounding decides its direction.
        cos =
            cos.min(if (0.1..10.0).contains(&length) { point.as_dvec4().dot(middle) / length } else { 0.0 });
    });
    2.0 * (1.0 - cos.max(0.0) * cos.max(0.0)).sqrt() as f32
}

pub struct Sweep<'a> {
    rig: &'a Rig,
    /// Each bone's anchor's offset.
    offsets: Vec<Drift>,
    /// Each with how far its box is from its bone.
    pieces: Vec<(Piece<'a>, f32)>,
}

impl<'a> Sweep<'a> {
    pub fn new(rig: &'a Rig, pieces: impl Iterator<Item = Piece<'a>>) -> Sweep<'a> {
        let arm = |piece: &Piece| {
            let Bounds { least, most } = piece.bounds.under(&piece.anchor.offset);
            least.abs().max(most.abs()).length()
        };
        let pieces = pieces.map(|piece| (arm(&piece), piece)).map(|(arm, piece)| (piece, arm)).collect();
        Sweep {
            rig,
            offsets: rig.bones.iter().map(|bone| Drift::fixed(bone.anchor.offset)).collect(),
            pieces,
        }
    }

    /// The matrices that one stretch takes.
    pub fn work(&self) -> usize {
        self.rig.bones.len() + self.pieces.len()
    }

    /// Gives boxes, with their owners, that together hold each piece all through a clip. They take about `work` matrices at
    /// most, and one stretch at least. It fails with the owner of a piece that goes too far.
    pub fn run(
        &self,
        clip: &MeshClip,
        work: usize,
        mut found: impl FnMut(usize, Bounds),
    ) -> Result<(), usize> {
        let keys = clip.tracks.iter().map(|track| track.times.len()).max().unwrap_or(0);
        let wanted =
            if clip.duration > 0.0 { (STRETCHES_A_KEY * keys).clamp(STRETCHES[0], STRETCHES[1]) } else { 1 };
        let stretches = wanted.min(work / self.work().max(1)).max(1);
        let mut drifts: Vec<Drift> = Vec::with_capacity(self.offsets.len());
        for stretch in 0..stretches {
            let times = [stretch, stretch + 1].map(|end| clip.duration * (end as f32 / stretches as f32));
            drifts.clear();
            for ((bone, tracks), offset) in self.rig.with(&clip.tracks).zip(&self.offsets) {
                let anchor =
                    bone.anchor.bone.map_or(*offset, |above| drifts[above as usize].carrying(offset));
                drifts.push(anchor.carrying(&Drift::of(bone, tracks, times)));
            }
            for &(Piece { anchor, bounds, owner }, arm) in &self.pieces {
                let drift = anchor
                    .bone
                    .map_or_else(|| Drift::fixed(Affine3A::IDENTITY), |bone| drifts[bone as usize]);
                let pose = drift.pose * anchor.offset;
                let Bounds { least, most } = bounds.under(&pose);
                let margin = Vec3::splat(drift.shift + (drift.turn + ROUNDING * drift.growth) * arm);
                let grown = Bounds { least: least - margin, most: most + margin };
                if !(is_near(grown) && drift.growth < FURTHEST) {
                    return Err(owner);
                }
                found(owner, grown);
            }
        }
        Ok(())
    }
}

/// False for NaN too.
pub fn is_near(Bounds { least, most }: Bounds) -> bool {
    (least.abs().cmplt(Vec3::splat(FURTHEST)) & most.abs().cmplt(Vec3::splat(FURTHEST))).all()
}
