//! From the world to a picture, and back.

use multiplane_proto::{self as proto, Axes};

use crate::DrawnCamera;

/// One camera as it drew: after following, bounds, shake and snap.
///
/// Screen points are in pixels from the picture's top left corner, with pixel centres at .5.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    pub camera: DrawnCamera,
    middle: [f64; 2],
    /// One unit along the world's x, y and z, on the plane.
    axes: [[f64; 2]; 3],
    sin_cos: (f64, f64),
}

impl Lens {
    pub(crate) fn new(camera: DrawnCamera, width: u32, height: u32, axes: Axes) -> Lens {
        Lens {
            camera,
            middle: [width, height].map(|side| f64::from(side) / 2.0),
            axes: [axes.x, axes.y, axes.z].map(|axis| axis.unwrap_or_default().into()),
            sin_cos: camera.rotation.sin_cos(),
        }
    }

    /// One for each camera of a view that was located.
    pub(crate) fn all(image: &proto::Image) -> Vec<Lens> {
        let axes = image.axes.unwrap_or_default();
        drawn(&image.cameras).map(|camera| Lens::new(camera, image.width, image.height, axes)).collect()
    }

    /// Where a point that is `z` above the ground is drawn.
    pub fn to_screen(&self, world: [f64; 2], z: f64) -> [f64; 2] {
        let DrawnCamera { center, zoom, .. } = self.camera;
        let [x, y] = self.to_plane([world[0] - center[0], world[1] - center[1]], z);
        let (sin, cos) = self.sin_cos;
        [(x * cos + y * sin) * zoom[0] + self.middle[0], (y * cos - x * sin) * zoom[1] + self.middle[1]]
    }

    /// The point at height `z` that is drawn at `screen`.
    pub fn to_world(&self, screen: [f64; 2], z: f64) -> [f64; 2] {
        let DrawnCamera { center, zoom, .. } = self.camera;
        let [x, y] = [0, 1].map(|axis| (screen[axis] - self.middle[axis]) / zoom[axis]);
        let ((sin, cos), [[a, b], [c, d], up]) = (self.sin_cos, self.axes);
        let [x, y] = [x * cos - y * sin - z * up[0], x * sin + y * cos - z * up[1]];
        let determinant = a * d - b * c;
        [center[0] + (x * d - y * c) / determinant, center[1] + (y * a - x * b) / determinant]
    }

    /// Where a world point is on the scene's plane, which no camera affects.
    pub fn to_plane(&self, [x, y]: [f64; 2], z: f64) -> [f64; 2] {
        [0, 1].map(|axis| x * self.axes[0][axis] + y * self.axes[1][axis] + z * self.axes[2][axis])
    }
}

/// Unpacks `Image.cameras`.
pub(crate) fn drawn(cameras: &[u8]) -> impl ExactSizeIterator<Item = DrawnCamera> + '_ {
    cameras.chunks_exact(size_of::<DrawnCamera>()).map(bytemuck::pod_read_unaligned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn isometric(zoom: [f64; 2], rotation: f64) -> Lens {
        let [x, y, z] = [[32.0, 16.0], [-32.0, 16.0], [0.0, -32.0]].map(|axis| Some(axis.into()));
        Lens::new(DrawnCamera { center: [3.0, 1.0], zoom, rotation, tick: 0 }, 200, 100, Axes { x, y, z })
    }

    #[test]
    fn height_lifts_a_point_and_zoom_comes_last() {
        assert_eq!(isometric([2.0, 0.5], 0.0).to_screen([4.0, 1.0], 1.0), [164.0, 42.0]);
        let [x, y] = isometric([2.0, 0.5], std::f64::consts::FRAC_PI_2).to_screen([4.0, 1.0], 0.0);
        assert!((x - 132.0).abs() < 1e-9 && (y - 34.0).abs() < 1e-9, "{x}, {y}");
    }

    #[test]
    fn to_world_undoes_to_screen() {
        let lens = isometric([1.5, 0.25], 0.7);
        let [x, y] = lens.to_world(lens.to_screen([-7.25, 11.5], 2.5), 2.5);
        assert!((x + 7.25).abs() < 1e-9 && (y - 11.5).abs() < 1e-9, "{x}, {y}");
    }
}
