//! Reading rows that have a place in 3D.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use multiplane_proto::columns::Attribute::{self, *};

use super::Shine;
use crate::state::pages::Pages;
use crate::state::rest_of;

/// Some rows of a batch, at the time that is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub pages: &'a Pages<'a>,
    /// The batch's.
    pub origin: DVec3,
}

impl Rows<'_> {
    /// Within its parent.
    #[inline]
    pub fn position(&self, row: usize) -> DVec3 {
        self.origin + self.wide(Position, row).0
    }

    /// Of a mesh or a node, within its parent.
    #[inline]
    pub fn transform(&self, row: usize) -> DAffine3 {
        let (axis, w) = self.wide(Orientation, row);
        let orientation = DQuat::from_vec4(axis.extend(w)).normalize();
        DAffine3::from_scale_rotation_translation(self.wide(Scale, row).0, orientation, self.position(row))
    }

    /// The position and the direction of a lamp or a sun in the world. A parent with no size leaves it no direction.
    pub fn aim(&self, row: usize, parent: &DAffine3) -> [DVec3; 2] {
        let direction = parent.transform_vector3(self.wide(Direction, row).0).normalize_or_zero();
        [parent.transform_point3(self.position(row)), direction]
    }

    /// Of a lamp or a sun, were it white.
    pub fn shine(&self, row: usize) -> Shine {
        let page = |attribute: Attribute| &self.pages[attribute as usize];
        Shine {
            color: Vec3::splat(page(Intensity).float(row)),
            radius: page(Radius).float(row),
            cone: page(Cone).pair(row),
        }
    }

    /// The first three elements of a value, and its fourth.
    #[inline(always)]
    fn wide(&self, attribute: Attribute, row: usize) -> (DVec3, f64) {
        let ([x, y], [z, w]) =
            (self.pages[attribute as usize].pair(row), self.pages[rest_of(attribute)].pair(row));
        (Vec3::new(x, y, z).as_dvec3(), w.into())
    }
}
