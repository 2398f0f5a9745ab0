//! Boxes, and the convex volumes that they are tested against.

use glam::{Affine3A, DAffine3, DMat3, DVec3, DVec4, Vec3, Vec3A, Vec3Swizzles};

/// A box along the axes, in a mesh's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub least: Vec3,
    pub most: Vec3,
}

/// The same in the world, or in any other space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub middle: DVec3,
    pub half: DVec3,
}

/// The points p at which `n . (p - origin) + d >= 0` for every plane (n, d). Each n is one unit long. With no planes it is
/// all of space.
#[derive(Clone, Copy, Default)]
pub(crate) struct Volume {
    pub origin: DVec3,
    planes: [DVec4; 6],
    count: usize,
}

impl Bounds {
    /// It leaves any other as it is when they are joined.
    pub const NOTHING: Bounds = Bounds { least: Vec3::INFINITY, most: Vec3::NEG_INFINITY };

    #[inline]
    pub fn of(points: impl IntoIterator<Item = impl Into<Vec3A>>) -> Bounds {
        let widen = |(least, most): (Vec3A, Vec3A), point: Vec3A| (least.min(point), most.max(point));
        let (least, most) =
            points.into_iter().map(Into::into).fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), widen);
        Bounds { least: least.into(), most: most.into() }
    }

    pub fn is_empty(&self) -> bool {
        self.least.cmpgt(self.most).any()
    }

    pub fn joined(self, other: Bounds) -> Bounds {
        Bounds { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    /// The box round this one once it has been moved. It is not empty.
    pub fn under(&self, transform: &Affine3A) -> Bounds {
        let Extent { middle, half } = self.extent().under(&transform.as_daffine3());
        Bounds { least: (middle - half).as_vec3(), most: (middle + half).as_vec3() }
    }

    /// It is not empty.
    pub fn extent(&self) -> Extent {
        let (least, most) = (self.least.as_dvec3(), self.most.as_dvec3());
        Extent { middle: (least + most) / 2.0, half: (most - least) / 2.0 }
    }
}

impl Extent {
    /// The box round this one once it has been moved. It holds under negative scales too.
    #[inline]
    pub fn under(&self, transform: &DAffine3) -> Extent {
        let DMat3 { x_axis, y_axis, z_axis } = transform.matrix3;
        let half = DMat3::from_cols(x_axis.abs(), y_axis.abs(), z_axis.abs()) * self.half;
        Extent { middle: transform.transform_point3(self.middle), half }
    }

    /// That of its outline, seen along a direction that is one unit long.
    #[inline]
    pub fn area_towards(&self, direction: DVec3) -> f64 {
        4.0 * direction.abs().dot(self.half.yzx() * self.half.zxy())
    }

    /// The least and the most that `direction . p` is within it.
    #[inline]
    pub fn along(&self, direction: DVec3) -> [f64; 2] {
        let (middle, half) = (direction.dot(self.middle), direction.abs().dot(self.half));
        [middle - half, middle + half]
    }
}

impl Volume {
    /// Of at most six planes, whose normals may have any length. One with none, as a far plane at infinity, is left out.
    pub fn new(origin: DVec3, planes: impl IntoIterator<Item = DVec4>) -> Volume {
        let mut volume = Volume { origin, ..Volume::default() };
        for plane in
            planes.into_iter().map(|plane| plane / plane.truncate().length()).filter(|it| it.is_finite())
        {
            volume.planes[volume.count] = plane;
            volume.count += 1;
        }
        volume
    }

    pub fn planes(&self) -> &[DVec4] {
        &self.planes[..self.count]
    }

    /// False only if a box in the world is wholly outside of some plane.
    #[inline]
    pub fn touches(&self, extent: &Extent) -> bool {
        let extent = Extent { middle: extent.middle - self.origin, ..*extent };
        self.planes().iter().all(|plane| extent.along(plane.truncate())[1] + plane.w >= 0.0)
    }
}
