//! A model's parts: what each shows, what it hangs from, and the box round it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;
use multiplane_proto::{self as proto, Error, ErrorCode, Skin};

use super::Part;
use super::fields::{Room, each, matrices, place};
use super::morphs::{Morph, Span};
use super::posture::{Anchors, Posture};
use super::rig::Anchor;
use super::shapes::Shape;
use super::sweep::Piece;
use crate::draw::Material;
use crate::space::Bounds;

/// A part whose references are sound.
pub struct Fitting<'a> {
    pub shape: &'a Shape,
    pub geometry: usize,
    /// Its first among the weights of all morphs, if it has one and has targets.
    pub morph: Option<usize>,
    material: Option<usize>,
    pub anchor: Anchor,
    /// Its own among the joints of all skins.
    pub skin: Option<Range<usize>>,
}

/// The anchor of a joint, or else the mesh itself.
pub fn hang(joint: Option<u32>, joints: &[Anchor]) -> Result<Anchor, Error> {
    joint.map_or(Ok(Anchor::default()), |joint| Ok(joints[place("joint", joint, joints.len(), "joints")?]))
}

/// The anchors of all skins' joints, and the range that each skin has of them.
pub fn skins(
    skins: &[Skin],
    joints: &[Anchor],
    room: &mut Room,
) -> Result<(Vec<Anchor>, Vec<Range<usize>>), Error> {
    let mut anchors = Vec::new();
    let ranges = each("skins", skins, |skin| {
        Error::check_limit("joints", "joints in a skin", skin.joints.len() as u64, 1 << u16::BITS)?;
        room.take(skin.joints.len() * (size_of::<Anchor>() + size_of::<Affine3A>()))?;
        let binds = matrices("inverse_binds", &skin.inverse_binds, skin.joints.len())?;
        for (row, &joint) in skin.joints.iter().enumerate() {
            let joint =
                joints[place("joints", joint, joints.len(), "joints").map_err(|error| error.at_row(row))?];
            anchors
                .push(binds.get(row).map_or(joint, |&bind| Anchor { offset: joint.offset * bind, ..joint }));
        }
        Ok(anchors.len() - skin.joints.len()..anchors.len())
    })?;
    Ok((anchors, ranges))
}

impl<'a> Fitting<'a> {
    pub fn new(
        part: &proto::Part,
        shapes: &'a [Shape],
        materials: usize,
        joints: &[Anchor],
        skins: &[Range<usize>],
        morphs: &[Span],
    ) -> Result<Fitting<'a>, Error> {
        let geometry = place("geometry", part.geometry, shapes.len(), "geometries")?;
        let material =
            part.material.map(|material| place("material", material, materials, "materials")).transpose()?;
        let skin = part.skin.map(|skin| place("skin", skin, skins.len(), "skins")).transpose()?;
        let (shape, anchor, skin) =
            (&shapes[geometry], hang(part.joint, joints)?, skin.map(|skin| skins[skin].clone()));
        let morph = part.morph.map(|morph| place("morph", morph, morphs.len(), "morphs")).transpose()?;
        let morph = match morph.map(|morph| &morphs[morph]).zip(shape.targets.as_ref()) {
            Some((own, targets)) if own.len() < targets.all.len() => {
                let rule = format!(
                    "its geometry has {} targets, and the morph has weights for {}",
                    targets.all.len(),
                    own.len()
                );
                return Err(Error::new(ErrorCode::WrongLength, "morph", rule));
            }
            both => both.map(|(own, _)| own.start),
        };
        let skin = skin.filter(|_| shape.vertices > 0);
        let Some(own) = &skin else { return Ok(Fitting { shape, geometry, morph, material, anchor, skin }) };
        let Some(&(last, _)) = shape.moved.last() else {
            return Err(Error::new(ErrorCode::Conflict, "skin", "its geometry has no joints and weights"));
        };
        if usize::from(last) >= own.len() {
            let rule = format!("a vertex of its geometry names joint {last}, and the skin has {}", own.len());
            return Err(Error::new(ErrorCode::OutOfRange, "skin", rule));
        }
        Ok(Fitting { shape, geometry, morph, material, anchor: Anchor::default(), skin })
    }

    /// Boxes that hold it together. `at` is its place among the parts.
    pub fn pieces(&'a self, at: usize, anchors: &'a Anchors) -> impl ExactSizeIterator<Item = Piece<'a>> {
        let count = self.skin.as_ref().map_or(self.shape.vertices.min(1), |_| self.shape.moved.len());
        (0..count).map(move |piece| match &self.skin {
            Some(skin) => {
                let (joint, bounds) = self.shape.moved[piece];
                Piece { anchor: &anchors.joints[skin.start + usize::from(joint)], bounds, owner: at }
            }
            None => Piece { anchor: &anchors.parts[at], bounds: self.shape.bounds, owner: at },
        })
    }

    /// The smallest box round it in a posture whose weights are at rest.
    pub fn exact_bounds(&self, at: usize, posture: &Posture) -> Bounds {
        let (points, geometry) = (self.shape.points(), &self.shape.geometry);
        match &self.skin {
            Some(skin) => Bounds::of(points.map(|(vertex, point)| {
                let moved = geometry.joints[vertex]
                    .map(|joint| posture.joints[skin.start + usize::from(joint)].transform_point3a(point));
                let shares = moved.iter().zip(geometry.weights[vertex]).map(|(point, weight)| point * weight);
                posture.parts[at].transform_point3a(shares.sum())
            })),
            None if self.morph.is_none() && posture.parts[at] == Affine3A::IDENTITY => self.shape.bounds,
            None => Bounds::of(points.map(|(_, point)| posture.parts[at].transform_point3a(point))),
        }
    }
}

pub fn finish(fittings: &[Fitting], materials: &[Arc<Material>], boxes: &[Bounds]) -> Vec<Part> {
    let (usual, mut firsts) = (Arc::default(), HashMap::new());
    let part = |((fitting, &bounds), at): ((&Fitting, _), _)| Part {
        geometry: Arc::clone(&fitting.shape.geometry),
        morph: fitting
            .shape
            .targets
            .clone()
            .zip(fitting.morph)
            .map(|(targets, first)| Morph { targets, first }),
        material: Arc::clone(fitting.material.map_or(&usual, |material| &materials[material])),
        like: *firsts
            .entry((fitting.geometry, fitting.morph, fitting.material, fitting.skin.is_some()))
            .or_insert(at),
        joints: fitting.skin.as_ref().map(|skin| skin.start as u32),
        bounds,
    };
    fittings.iter().zip(boxes).zip(0..).map(part).collect()
}
