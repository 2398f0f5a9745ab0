//! From 3D to a picture, and back.

use crate::DrawnEye;

/// One eye as it drew, in the world.
///
/// Pixels are as OpenCV has them: the middle of the top left one is (0, 0), so whole numbers index an image.
/// Depth is measured along the line of sight, as in a depth image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    pub eye: DrawnEye,
    /// Unit vectors to the right, down and ahead.
    axes: [[f64; 3]; 3],
}

impl From<DrawnEye> for Sight {
    fn from(eye: DrawnEye) -> Sight {
        let [x, y, z, w] = eye.orientation;
        let two = 2.0 / (x * x + y * y + z * z + w * w);
        let right = [1.0 - two * (y * y + z * z), two * (x * y + z * w), two * (x * z - y * w)];
        let down = [two * (z * w - x * y), two * (x * x + z * z) - 1.0, -two * (y * z + x * w)];
        let ahead = [-two * (x * z + y * w), two * (x * w - y * z), two * (x * x + y * y) - 1.0];
        Sight { eye, axes: [right, down, ahead] }
    }
}

impl Sight {
    /// Unpacks `Image.eyes`.
    pub(crate) fn all(eyes: &[u8]) -> impl ExactSizeIterator<Item = Sight> + '_ {
        eyes.chunks_exact(size_of::<DrawnEye>())
            .map(|eye| bytemuck::pod_read_unaligned::<DrawnEye>(eye).into())
    }

    pub fn is_orthographic(&self) -> bool {
        self.eye.orthographic != 0.0
    }

    /// The pixel at which a point is drawn, and its depth. In perspective, the pixel of a point that is not
    /// ahead of the eye is NaN.
    pub fn project(&self, point: [f64; 3]) -> ([f64; 2], f64) {
        let DrawnEye { position, focal, principal, .. } = self.eye;
        let seen: [f64; 3] =
            self.axes.map(|axis| (0..3).map(|at| axis[at] * (point[at] - position[at])).sum());
        let spread = Some(self.spread(seen[2])).filter(|&spread| spread > 0.0).unwrap_or(f64::NAN);
        ([0, 1].map(|axis| seen[axis] / spread * focal[axis] + principal[axis]), seen[2])
    }

    /// The point that is drawn at a pixel with this depth. It is NaN if the depth is infinite.
    pub fn unproject(&self, pixel: [f64; 2], depth: f64) -> [f64; 3] {
        self.along([0, 1].map(|axis| self.slope(axis, pixel[axis])), depth)
    }

    /// Writes the point at each pixel of a depth image, or NaN where no mesh is.
    pub fn write_points(&self, depths: &[f32], width: usize, points: &mut [[f32; 3]]) {
        let across: Vec<_> = (0..width).map(|x| self.slope(0, x as f64)).collect();
        for (y, (depths, points)) in
            depths.chunks(width.max(1)).zip(points.chunks_mut(width.max(1))).enumerate()
        {
            let down = self.slope(1, y as f64);
            for ((point, &depth), &across) in points.iter_mut().zip(depths).zip(&across) {
                *point = self.along([across, down], depth.into()).map(|part| part as f32);
            }
        }
    }

    /// The rows of the matrix that takes a point to OpenCV's camera frame: x right, y down and z ahead.
    pub fn extrinsics(&self) -> [[f64; 4]; 3] {
        let [px, py, pz] = self.eye.position;
        self.axes.map(|[x, y, z]| [x, y, z, -(x * px + y * py + z * pz)])
    }

    /// How many focal lengths a column or a row of pixels is from the line of sight.
    fn slope(&self, axis: usize, pixel: f64) -> f64 {
        (pixel - self.eye.principal[axis]) / self.eye.focal[axis]
    }

    #[inline]
    fn along(&self, slopes: [f64; 2], depth: f64) -> [f64; 3] {
        let depth = if depth.is_finite() { depth } else { f64::NAN };
        let ([x, y], [right, down, ahead]) = (slopes.map(|slope| slope * self.spread(depth)), self.axes);
        [0, 1, 2].map(|at| self.eye.position[at] + x * right[at] + y * down[at] + depth * ahead[at])
    }

    /// The distance across that is one focal length in the picture, at a depth.
    fn spread(&self, depth: f64) -> f64 {
        if self.is_orthographic() { 1.0 } else { depth }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sight(orientation: [f64; 4], orthographic: f64) -> Sight {
        let (focal, principal, position) = ([100.0, 50.0], [20.0, 10.0], [1.0, 2.0, 3.0]);
        DrawnEye { position, orientation, focal, principal, near: 0.1, far: 9.0, orthographic }.into()
    }

    #[test]
    fn an_eye_looks_along_its_minus_z_with_y_up() {
        let ahead = sight([0.0, 0.0, 0.0, 1.0], 0.0);
        assert_eq!(ahead.project([2.0, 3.0, 1.0]), ([70.0, -15.0], 2.0));
        assert!(ahead.project([2.0, 3.0, 4.0]).0[0].is_nan());
        // A quarter turn to the left looks along -x, with -z on its right.
        assert_eq!(sight([0.0, 1.0, 0.0, 1.0], 1.0).project([-3.0, 2.0, 2.0]), ([120.0, 10.0], 4.0));
    }

    #[test]
    fn unproject_undoes_project() {
        for orthographic in [0.0, 1.0] {
            let sight = sight([0.1, -0.2, 0.3, 0.9], orthographic);
            let ([x, y], depth) = sight.project(sight.unproject([7.5, -3.0], 4.25));
            assert!((x - 7.5).abs() + (y + 3.0).abs() + (depth - 4.25).abs() < 1e-9, "{x}, {y}, {depth}");
            assert!(sight.unproject([0.0; 2], f64::INFINITY).iter().all(|part| part.is_nan()));
        }
    }
}
