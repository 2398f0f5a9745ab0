//! A geometry's morph targets, and its vertices at any weights.

use std::sync::Arc;

use glam::Vec3;
use multiplane_proto::{Error, MorphTarget};

use super::fields::{MODERATE, optional};
use super::shapes::{flat_normals, normalize, spread};
use crate::draw::Geometry;

/// Each list is empty or has an offset for each vertex.
pub struct Target {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
}

pub struct Targets {
    /// With every weight at 0.
    pub base: Arc<Geometry>,
    /// The memory that a copy of it takes.
    pub bytes: usize,
    /// It came with no normals.
    pub flat: bool,
    pub all: Vec<Target>,
}

impl Target {
    /// `corners` are the indices of a geometry that is to be flat.
    pub fn new(given: &MorphTarget, vertices: usize, corners: Option<&[u32]>) -> Result<Target, Error> {
        let positions = optional("positions", MODERATE, &given.positions, vertices)?;
        let normals = optional("normals", MODERATE, &given.normals, vertices)?;
        Ok(match corners {
            Some(corners) => Target { positions: spread(&positions, corners), normals: Vec::new() },
            None => Target { positions, normals },
        })
    }
}

impl Targets {
    /// How many offsets `blend` adds, and one for each target that it looks at.
    pub fn work(&self, weights: impl IntoIterator<Item = f32>) -> usize {
        let offsets = self.weighed(weights).map(|(target, _)| target.positions.len() + target.normals.len());
        offsets.sum::<usize>() + self.all.len()
    }

    pub fn blend(&self, weights: &[f32]) -> Geometry {
        let base = &*self.base;
        let mut geometry = Geometry {
            topology: base.topology,
            positions: base.positions.clone(),
            normals: if self.flat { Vec::new() } else { base.normals.clone() },
            uvs: base.uvs.clone(),
            tangents: base.tangents.clone(),
            colors: base.colors.clone(),
            joints: base.joints.clone(),
            weights: base.weights.clone(),
            indices: base.indices.clone(),
        };
        for (target, weight) in self.weighed(weights.iter().copied()) {
            for (values, offsets) in
                [(&mut geometry.positions, &target.positions), (&mut geometry.normals, &target.normals)]
            {
                let pairs = values.as_flattened_mut().iter_mut().zip(bytemuck::cast_slice::<_, f32>(offsets));
                pairs.for_each(|(value, offset)| *value += offset * weight);
            }
        }
        if self.flat {
            geometry.normals = flat_normals(&geometry.positions, &geometry.indices);
        } else {
            normalize(&mut geometry);
        }
        geometry
    }

    /// The corners of a box for each vertex, which holds it while each weight is between its least and its most. These are
    /// the sums of `blend` in the same order, and rounding never swaps two numbers, so they need no margin.
    pub fn reach(&self, least: &[f32], most: &[f32]) -> Vec<[Vec3; 2]> {
        let mut boxes: Vec<_> = self.base.positions.iter().map(|&point| [Vec3::from(point); 2]).collect();
        for (target, (&least, &most)) in self.all.iter().zip(least.iter().zip(most)) {
            for ([low, high], &offset) in boxes.iter_mut().zip(&target.positions) {
                *low += (offset * least).min(offset * most);
                *high += (offset * least).max(offset * most);
            }
        }
        boxes
    }

    fn weighed(&self, weights: impl IntoIterator<Item = f32>) -> impl Iterator<Item = (&Target, f32)> {
        self.all.iter().zip(weights).filter(|&(_, weight)| weight != 0.0)
    }
}
