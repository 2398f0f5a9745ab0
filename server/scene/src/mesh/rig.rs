//! A model's joints. Only those that a clip moves are kept, as *bones*. Every other is folded into a fixed offset from
//! the nearest bone above it, so posing a large model with a few moving pieces costs little.

use glam::{Affine3A, DAffine3, DQuat, DVec3, DVec4, Quat, Vec4};
use multiplane_proto::{Error, ErrorCode, Joint};

use super::clips::Track;
use super::fields::{each, matrices, place, vector};
use crate::decode::not_zero;

/// The most that any element of a matrix in a posture may be. Its square is still within f32.
pub const FURTHEST: f32 = 1e18;

/// A fixed place on a bone, or else in the mesh.
#[derive(Clone, Copy, Default)]
pub struct Anchor {
    pub bone: Option<u32>,
    pub offset: Affine3A,
}

/// A position, an orientation and a scale, in the order of the channels.
pub type Stance = [Vec4; 3];

pub struct Bone {
    pub anchor: Anchor,
    pub rest: Stance,
}

/// Each bone comes after the one that it hangs from.
pub struct Rig {
    pub bones: Vec<Bone>,
}

impl Anchor {
    #[inline]
    pub fn on(&self, bones: &[Affine3A]) -> Affine3A {
        self.bone.map_or(self.offset, |bone| bones[bone as usize] * self.offset)
    }
}

#[inline]
pub fn transform([position, orientation, scale]: Stance) -> Affine3A {
    Affine3A::from_scale_rotation_translation(
        scale.truncate(),
        Quat::from_vec4(orientation),
        position.truncate(),
    )
}

pub fn too_far(field: &str) -> Error {
    let rule = format!("with all that it hangs from, it is moved or scaled by over {FURTHEST:e}");
    Error::new(ErrorCode::OutOfRange, field, rule)
}

struct Checked {
    parent: Option<usize>,
    matrix: DAffine3,
    position: DVec3,
    orientation: DQuat,
    scale: DVec3,
}

impl Checked {
    fn new(joint: &Joint, joints: usize) -> Result<Checked, Error> {
        let turn = DVec4::from(joint.orientation.map_or([0.0, 0.0, 0.0, 1.0], Into::into));
        not_zero("orientation", turn)?;
        Ok(Checked {
            parent: joint.parent.map(|parent| place("parent", parent, joints, "joints")).transpose()?,
            matrix: matrices("matrix", &joint.matrix, 1)?
                .first()
                .map_or(DAffine3::IDENTITY, Affine3A::as_daffine3),
            position: vector("position", joint.position, DVec3::ZERO)?,
            orientation: DQuat::from_vec4(turn.normalize()),
            scale: vector("scale", joint.scale, DVec3::ONE)?,
        })
    }
}

impl Rig {
    /// With an anchor for each joint. That of one that is `moved` is its own bone.
    pub fn new(joints: &[Joint], moved: &[bool]) -> Result<(Rig, Vec<Anchor>), Error> {
        let joints = each("joints", joints, |joint| Checked::new(joint, joints.len()))?;
        let mut bones = Vec::new();
        let mut anchors = vec![(None, DAffine3::IDENTITY); joints.len()];
        let narrow = |(bone, offset): (Option<u32>, DAffine3)| Anchor { bone, offset: offset.as_affine3a() };
        for at in parents_first(&joints)? {
            let Checked { parent, matrix, position, orientation, scale } = joints[at];
            let (bone, above) = parent.map_or((None, DAffine3::IDENTITY), |parent| anchors[parent]);
            let own = if moved[at] {
                DAffine3::IDENTITY
            } else {
                DAffine3::from_scale_rotation_translation(scale, orientation, position)
            };
            anchors[at] = (bone, above * matrix * own);
            if anchors[at].1.to_cols_array().iter().any(|value| value.abs() > FURTHEST.into()) {
                return Err(too_far(&format!("joints[{at}]")));
            }
            if moved[at] {
                let rest = [position.extend(0.0), orientation.into(), scale.extend(0.0)]
                    .map(|value| value.as_vec4());
                bones.push(Bone { anchor: narrow(anchors[at]), rest });
                anchors[at] = (Some(bones.len() as u32 - 1), DAffine3::IDENTITY);
            }
        }
        Ok((Rig { bones }, anchors.into_iter().map(narrow).collect()))
    }

    /// Each bone with its own among some tracks, which are in the order of their bones.
    pub fn with<'a>(&'a self, mut tracks: &'a [Track]) -> impl Iterator<Item = (&'a Bone, &'a [Track])> {
        self.bones.iter().zip(0..).map(move |(bone, at)| {
            let own;
            (own, tracks) = tracks.split_at(tracks.iter().take_while(|track| track.bone == at).count());
            (bone, own)
        })
    }

    /// Where each bone is in the mesh.
    pub fn pose(&self, tracks: &[Track], time: f32, placed: &mut Vec<Affine3A>) {
        placed.clear();
        for (bone, tracks) in self.with(tracks) {
            let mut stance = bone.rest;
            tracks.iter().for_each(|track| stance[track.channel] = track.at(time));
            placed.push(bone.anchor.on(placed) * transform(stance));
        }
    }
}

/// The joints' places, with each after its parent.
fn parents_first(joints: &[Checked]) -> Result<Vec<usize>, Error> {
    let mut order = Vec::with_capacity(joints.len());
    // For each joint, the one whose climb found it.
    let mut finders = vec![None; joints.len()];
    for first in 0..joints.len() {
        let (start, mut next) = (order.len(), Some(first));
        while let Some(at) = next.filter(|&at| finders[at].is_none()) {
            finders[at] = Some(first);
            order.push(at);
            next = joints[at].parent;
        }
        if let Some(at) = next.filter(|&at| finders[at] == Some(first)) {
            let rule = "it hangs from itself, through a cycle of parents";
            return Err(Error::new(ErrorCode::Conflict, &format!("joints[{at}]"), rule));
        }
        order[start..].reverse();
    }
    Ok(order)
}
