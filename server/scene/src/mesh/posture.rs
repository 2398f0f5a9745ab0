//! From where a rig's bones are to where the parts, the skins' joints and the lights are.

use std::ops::Range;

use glam::{Affine3A, DVec3, Vec3, Vec3A, Vec4};

use super::parts::Fitting;
use super::rig::{Anchor, Rig};

const MIRROR: Affine3A = Affine3A::from_cols(Vec3A::NEG_X, Vec3A::Y, Vec3A::Z, Vec3A::ZERO);

/// What each entry of a posture hangs from.
pub struct Anchors {
    pub parts: Vec<Anchor>,
    pub joints: Vec<Anchor>,
    pub lights: Vec<Anchor>,
    /// The joints of each skin that is mirrored. Its parts take the mirror from them, so that their fronts show.
    mirrored: Vec<Range<usize>>,
}

/// Where a mesh's pieces are in its own space, at one time.
#[derive(Default)]
pub(crate) struct Posture {
    /// For each part. With a skin it comes after the joints, and is the identity or a mirror.
    pub parts: Vec<Affine3A>,
    /// For all skins, from a geometry to the mesh.
    pub joints: Vec<Affine3A>,
    /// The position and the direction of each light.
    pub lights: Vec<[Vec3; 2]>,
    /// For each of the rig's bones.
    pub(super) bones: Vec<Affine3A>,
    /// Of all morphs, in fours.
    pub(super) weights: Vec<Vec4>,
}

impl Anchors {
    /// With the posture in which no clip plays.
    pub fn new(
        rig: &Rig,
        fittings: &[Fitting],
        (joints, mut skins): (Vec<Anchor>, Vec<Range<usize>>),
        lights: Vec<Anchor>,
    ) -> (Anchors, Posture) {
        let mut rest = Posture::default();
        rig.pose(&[], 0.0, &mut rest.bones);
        let mirrors = |joint: &&Anchor| joint.on(&rest.bones).matrix3.determinant() < 0.0;
        skins.retain(|skin| 2 * joints[skin.clone()].iter().filter(mirrors).count() > skin.len());
        let is_mirrored =
            |own: &Range<usize>| skins.binary_search_by_key(&own.start, |skin| skin.start).is_ok();
        let parts = fittings.iter().map(|fitting| match &fitting.skin {
            Some(skin) if is_mirrored(skin) => Anchor { bone: None, offset: MIRROR },
            _ => fitting.anchor,
        });
        let anchors = Anchors { parts: parts.collect(), joints, lights, mirrored: skins };
        anchors.follow(&mut rest);
        (anchors, rest)
    }

    /// Works out the rest of a posture from its bones.
    pub fn follow(&self, Posture { parts, joints, lights, bones, .. }: &mut Posture) {
        for (placed, anchors) in [(parts, &self.parts), (&mut *joints, &self.joints)] {
            placed.clear();
            placed.extend(anchors.iter().map(|anchor| anchor.on(bones)));
        }
        for skin in &self.mirrored {
            joints[skin.clone()].iter_mut().for_each(|joint| *joint = MIRROR * *joint);
        }
        lights.clear();
        lights.extend(self.lights.iter().map(|anchor| anchor.on(bones)).map(|place| {
            [place.translation.into(), (-place.z_axis.as_dvec3()).normalize_or(-DVec3::Z).as_vec3()]
        }));
    }
}
