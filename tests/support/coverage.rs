//! A plain judge of anti-aliasing: it asks of many points in each pixel whether they are inside.

use glam::{DVec2, dvec2};
use multiplane_client::*;

use super::studio::{Shot, Studio};

pub const SIDE: u32 = 64;
const SAMPLES: u32 = 12;

/// A camera that looks at the middle of a view of [`SIDE`] pixels.
#[derive(Clone, Copy, Debug)]
pub struct Eye {
    pub zoom: DVec2,
    pub rotation: f64,
}

pub const EYES: [Eye; 4] = [
    Eye { zoom: DVec2::ONE, rotation: 0.0 },
    Eye { zoom: dvec2(1.3, 1.3), rotation: 0.5 },
    Eye { zoom: dvec2(1.4, 0.7), rotation: 0.0 },
    Eye { zoom: dvec2(0.5, 1.6), rotation: -2.0 },
];

impl Eye {
    pub fn camera(self) -> Camera {
        Camera::new().center(32.0, 32.0).zoom_xy(self.zoom.x, self.zoom.y).rotation(self.rotation)
    }

    pub fn world(self, pixel: DVec2) -> DVec2 {
        DVec2::from_angle(self.rotation).rotate((pixel - 32.0) / self.zoom) + 32.0
    }

    /// The mean of a function of the world over a pixel.
    pub fn mean(self, x: u32, y: u32, level: impl Fn(DVec2) -> f64) -> f64 {
        // They slant a little, so that no two share a row or a column.
        let samples = (0..SAMPLES * SAMPLES).map(|at| {
            let (column, row) = (f64::from(at % SAMPLES), f64::from(at / SAMPLES));
            let within =
                (dvec2(column, row) + (dvec2(row, column) + 0.5) / f64::from(SAMPLES)) / f64::from(SAMPLES);
            level(self.world(dvec2(x.into(), y.into()) + within))
        });
        samples.sum::<f64>() / f64::from(SAMPLES * SAMPLES)
    }
}

impl Studio {
    pub fn figures(&self, kind: BatchKind, style: Style) -> Batch {
        self.scene.batch(kind, None, BatchOptions::new(), style).wait().unwrap()
    }

    /// Some rows on black, in a scene of their own.
    pub fn sketch(&self, kind: BatchKind, style: Style, rows: Rows, camera: Camera) -> Shot {
        let studio = self.with_scene(SceneOptions::new());
        let view = studio.view((SIDE, SIDE));
        studio.figures(kind, style).set(rows);
        view.camera(camera);
        studio.shot(&view)
    }
}

impl Shot {
    /// Of its red, in pixels.
    pub fn weight(&self) -> f64 {
        self.0.pixels().map(|pixel| f64::from(pixel[0]) / 255.0).sum()
    }

    /// Its red must be within `slack` of the mean of `level` in every pixel, and in all within 2% or a
    /// quarter of a pixel.
    #[track_caller]
    pub fn assert_covers(&self, what: &str, eye: Eye, slack: f64, level: impl Fn(DVec2) -> f64) {
        let mut total = 0.0;
        for (x, y, pixel) in self.0.enumerate_pixels() {
            let (drawn, expected) = (f64::from(pixel[0]) / 255.0, eye.mean(x, y, &level));
            assert!(
                (drawn - expected).abs() <= slack,
                "{what}, {eye:?}: {drawn} for {expected} at ({x}, {y})"
            );
            total += expected;
        }
        let weight = self.weight();
        assert!(
            total > 1.0 && (weight - total).abs() < f64::max(0.02 * total, 0.25),
            "{what}, {eye:?}: weighs {weight}, not {total}"
        );
    }
}
