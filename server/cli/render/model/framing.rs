//! Where a model is seen from, and the part of that view that it fills.

use glam::{DQuat, DVec2, DVec3, UVec2};
use multiplane_client::{Eye, Image};

/// From the eye to the middle of the box, in radii of the box. Nearer distorts more.
const DISTANCE: f64 = 4.0;
/// How much of the picture's width or height the model takes.
const FILL: f64 = 0.9;

pub struct Framing {
    position: DVec3,
    pub orientation: DQuat,
    radius: f64,
    /// The top left and the bottom right of what is shown, one unit in front of the eye, with y down.
    window: [DVec2; 2],
}

impl Framing {
    /// Of a box, from so many degrees round it and up.
    pub fn new([least, most]: [DVec3; 2], angle: DVec2) -> Framing {
        let orientation =
            DQuat::from_rotation_y(angle.x.to_radians()) * DQuat::from_rotation_x(-angle.y.to_radians());
        // A single point has no size to go by.
        let half = if least == most { DVec3::ONE } else { (most - least) / 2.0 };
        let (radius, mut window) = (half.length(), [DVec2::INFINITY, DVec2::NEG_INFINITY]);
        for corner in 0..8 {
            let signs = DVec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
            let seen = orientation.inverse() * (half * signs);
            let point = DVec2::new(seen.x, -seen.y) / (DISTANCE * radius - seen.z);
            window = [window[0].min(point), window[1].max(point)];
        }
        Framing {
            position: least.midpoint(most) + orientation * DVec3::Z * DISTANCE * radius,
            orientation,
            radius,
            window,
        }
    }

    /// The focal length, and where the line of sight is from the picture's corner.
    fn lens(&self, size: UVec2, zoom: f64) -> (f64, DVec2) {
        let ([least, most], size) = (self.window, size.as_dvec2());
        // A line that is seen end on has no size either.
        let focal = zoom * FILL * (size / (most - least).max(DVec2::splat(1e-3))).min_element();
        (focal, size / 2.0 - least.midpoint(most) * focal)
    }

    pub fn eye(&self, size: UVec2, zoom: f64) -> Eye {
        let (focal, axis) = self.lens(size, zoom);
        let eye = Eye::new().position(self.position.into()).orientation(self.orientation.into());
        eye.pinhole(focal, focal, axis.x - 0.5, axis.y - 0.5).near(self.radius * (DISTANCE - 2.0))
    }

    /// Shows only the part that an image, drawn with no zoom, has something in.
    pub fn tighten(&mut self, image: &Image) {
        let (focal, axis) = self.lens(UVec2::new(image.width, image.height), 1.0);
        let covered = image.data.as_chunks().0.iter().zip(0..).filter(|([_, _, _, alpha], _)| *alpha > 0);
        let pixels = covered.map(|(_, at): (_, u32)| UVec2::new(at % image.width, at / image.width));
        let corners = pixels.map(|pixel| [pixel, pixel + 1]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        self.window =
            corners.map_or(self.window, |corners| corners.map(|corner| (corner.as_dvec2() - axis) / focal));
    }
}
