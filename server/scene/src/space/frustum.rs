//! What an eye sees in a picture.

use glam::{DAffine2, DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4, Mat4};

use super::{Extent, Gaze, Volume};

#[derive(Clone, Copy)]
pub(crate) struct Frustum {
    pub gaze: Gaze,
    /// Turns the world into the eye's space.
    pub turn: DMat3,
    /// The rows of the projection for x, y and w.
    rows: [DVec4; 3],
    size: DVec2,
}

impl Frustum {
    /// `pixels` takes the gaze's screen to a picture of some size.
    pub fn new(gaze: Gaze, pixels: DAffine2, size: DVec2) -> Frustum {
        let w = if gaze.orthographic { DVec4::W } else { DVec4::NEG_Z };
        let across = gaze.focal.x * DVec4::X + gaze.principal.x * w;
        let down = -gaze.focal.y * DVec4::Y + gaze.principal.y * w;
        let row = |axis: usize| {
            let pixel =
                pixels.x_axis[axis] * across + pixels.y_axis[axis] * down + pixels.translation[axis] * w;
            2.0 * pixel / size[axis] - w
        };
        Frustum {
            gaze,
            turn: DMat3::from_quat(gaze.orientation).transpose(),
            rows: [row(0), -row(1), w],
            size,
        }
    }

    /// Its planes come from the projection's rows. They are `margin` pixels outside of the picture.
    pub fn volume(&self, margin: f64) -> Volume {
        let ([x, y, w], wide) = (self.rows, 1.0 + 2.0 * margin / self.size);
        let ends = [DVec4::new(0.0, 0.0, -1.0, -self.gaze.near), DVec4::new(0.0, 0.0, 1.0, self.gaze.far)];
        let planes = [w * wide.x + x, w * wide.x - x, w * wide.y + y, w * wide.y - y].into_iter().chain(ends);
        let back = self.turn.transpose();
        Volume::new(self.gaze.position, planes.map(|plane| (back * plane.truncate()).extend(plane.w)))
    }

    /// As [`Shot::projection`](crate::draw::Shot::projection), for what lies between two depths.
    pub fn projection(&self, [least, most]: [f64; 2]) -> Mat4 {
        let (Gaze { near, far, .. }, [x, y, w]) = (self.gaze, self.rows);
        let z = if self.gaze.orthographic {
            // Its depth is linear, so the range is fitted, and not wasted on a far plane at infinity.
            let room = (most - least).max(most.abs().max(least.abs()) * 1e-3).max(1e-20) / 64.0;
            let (near, far) = (near.max(least - room), far.min(most + room));
            DVec4::new(0.0, 0.0, 1.0, far) / (far - near)
        } else if far == f64::INFINITY {
            near * DVec4::W
        } else {
            DVec4::new(0.0, 0.0, 1.0, far) * near / (far - near)
        };
        DMat4::from_cols(x, y, z, w).transpose().as_mat4()
    }

    /// From something's own space to the eye's.
    #[inline]
    pub fn seen(&self, to_world: &DAffine3) -> DAffine3 {
        DAffine3 { matrix3: self.turn * to_world.matrix3, translation: self.point(to_world.translation) }
    }

    /// A point of the world in the eye's space.
    #[inline]
    pub fn point(&self, point: DVec3) -> DVec3 {
        self.turn * (point - self.gaze.position)
    }

    /// The least and the most depth of a box in the world.
    #[inline]
    pub fn depths_of(&self, extent: &Extent) -> [f64; 2] {
        Extent { middle: extent.middle - self.gaze.position, ..*extent }.along(-self.turn.row(2))
    }

    /// The same for the part of it that is in view and between two depths, if any is. This takes far longer.
    pub fn depths_within(&self, extent: &Extent, [near, far]: [f64; 2]) -> Option<[f64; 2]> {
        // Each corner of that part is on an edge of one of the two, cut to the other. The box has some room for rounding.
        let (middle, half) =
            (extent.middle - self.gaze.position, extent.half + 1e-9 * extent.half.max_element());
        let faces = DVec3::AXES
            .into_iter()
            .flat_map(|axis| [axis, -axis].map(|it| it.extend(axis.dot(half) - it.dot(middle))));
        let volume = self.volume(0.0);
        let own = self.edges([near, far]).filter_map(|edge| cut(edge, faces.clone()));
        let edges = (0..12).map(|edge| {
            let mut corner = DVec3::ZERO;
            (corner[(edge + 1) % 3], corner[(edge + 2) % 3]) =
                ([-1.0, 1.0][edge / 3 % 2], [-1.0, 1.0][edge / 6]);
            [-1.0, 1.0].map(|end| middle + half * (corner + end * DVec3::AXES[edge % 3]))
        });
        let ends = edges.filter_map(|edge| cut(edge, volume.planes().iter().copied())).chain(own).flatten();
        span(ends.map(|end| [(-self.turn.row(2).dot(end)).clamp(near, far); 2]))
    }

    /// Those of the part of it between two depths, with ends as `corners` gives them.
    pub fn edges(&self, depths: [f64; 2]) -> impl Iterator<Item = [DVec3; 2]> + use<> {
        let [near, far] = depths.map(|depth| self.corners(depth));
        let rim = |rim: [DVec3; 4]| [[0, 1], [1, 3], [3, 2], [2, 0]].map(|edge| edge.map(|at| rim[at]));
        (0..4).map(move |at| [near[at], far[at]]).chain(rim(near)).chain(rim(far))
    }

    /// Roughly how much of the picture a box in the world covers, which may come to more than all.
    pub fn cover(&self, extent: &Extent) -> f64 {
        let ([x, y, _], [nearest, _]) = (self.rows, self.depths_of(extent));
        let (towards, depth) = match self.gaze.orthographic {
            true => (self.turn.row(2), 1.0),
            false => ((extent.middle - self.gaze.position).normalize_or_zero(), nearest.max(self.gaze.near)),
        };
        extent.area_towards(towards) * (x.x * y.y - x.y * y.x).abs() / (4.0 * depth * depth)
    }

    /// The picture's corners at a depth, from the eye, along the world's axes.
    pub fn corners(&self, depth: f64) -> [DVec3; 4] {
        let ([x, y, w], middle) = (self.rows, DVec4::new(0.0, 0.0, -depth, 1.0));
        let back = glam::DMat2::from_cols_array(&[x.x, y.x, x.y, y.y]).inverse();
        [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|corner| {
            let wanted = DVec2::from(corner) * w.dot(middle) - DVec2::new(x.dot(middle), y.dot(middle));
            self.turn.transpose() * (back * wanted).extend(-depth)
        })
    }
}

/// The range that holds some others.
pub(super) fn span(ranges: impl Iterator<Item = [f64; 2]>) -> Option<[f64; 2]> {
    ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// What of a line is inside of some planes.
fn cut(ends: [DVec3; 2], mut planes: impl Iterator<Item = DVec4>) -> Option<[DVec3; 2]> {
    planes.try_fold(ends, |[from, to], plane| {
        let [a, b] = [from, to].map(|end| plane.dot(end.extend(1.0)));
        let crossing = from + (to - from) * (a / (a - b));
        (a >= 0.0 || b >= 0.0)
            .then_some([if a >= 0.0 { from } else { crossing }, if b >= 0.0 { to } else { crossing }])
    })
}
