//! Saving pictures, and deciding whether two of them show the same thing.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::{ColorType, ImageFormat, RgbaImage};
use multiplane_workloads::{Kind, Scene, VIEW, worlds};

pub fn save_bgra(pixels: &[u8], path: &Path) -> Result<()> {
    let rgba: Vec<u8> = pixels.as_chunks().0.iter().flat_map(|&[b, g, r, a]| [r, g, b, a]).collect();
    image::save_buffer_with_format(path, &rgba, VIEW[0], VIEW[1], ColorType::Rgba8, ImageFormat::Png)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// The pictures of `worlds` are stacked from the top.
pub fn open(scene: Scene, path: &Path) -> Result<RgbaImage> {
    let [width, height] = scene.view();
    let expected = [width, if scene == Scene::Worlds { height * worlds::WORLDS as u32 } else { height }];
    let picture = image::open(path).with_context(|| format!("cannot read {}", path.display()))?.into_rgba8();
    let size = <[u32; 2]>::from(picture.dimensions());
    ensure!(size == expected, "{} is {size:?} pixels, not {expected:?}", path.display());
    Ok(picture)
}

/// How far apart two pictures of a scene are. A pixel's error is that of its worst channel.
pub struct Difference {
    tolerance: Tolerance,
    /// The share of the drawn pixels whose error is over `tolerance.levels`.
    outliers: f64,
    worst: u8,
}

#[derive(Clone, Copy)]
pub struct Tolerance {
    /// The error that rounding explains.
    levels: u8,
    /// The share of the drawn pixels that may be further off. A rasteriser snaps corners to a grid,
    /// so a pixel centre that almost touches a rotated quad's edge can fall on either side.
    outliers: f64,
}

impl Tolerance {
    /// Multiplane places sprites to 1/256 of a pixel, so one that is all but halfway between two pixels can go
    /// to the other: about one character in 250.
    pub const CROWD: Tolerance = Tolerance { levels: 3, outliers: 0.007 };
    /// Bevy fits its shadow maps in its own way, which moves the edges of shadows. The first finds wrong light over a
    /// wide area, and the second small things that are missing.
    pub const CITY: [Tolerance; 2] =
        [Tolerance { levels: 4, outliers: 0.05 }, Tolerance { levels: 48, outliers: 0.001 }];
    /// Its `StandardMaterial` also reflects a little differently, and has another bias and filter for shadows.
    pub const CITY_STANDARD: [Tolerance; 2] =
        [Tolerance { levels: 16, outliers: 0.1 }, Tolerance { levels: 64, outliers: 0.002 }];
}

impl From<Kind> for Tolerance {
    fn from(scene: Kind) -> Tolerance {
        match scene {
            Kind::Flat => Tolerance { levels: 3, outliers: 0.0 },
            Kind::Spin => Tolerance { levels: 4, outliers: 0.001 },
            Kind::Haze => Tolerance { levels: 5, outliers: 0.001 },
        }
    }
}

impl Difference {
    pub fn between(tolerance: impl Into<Tolerance>, a: &RgbaImage, b: &RgbaImage) -> Difference {
        const BACKGROUND: [u8; 4] = [0, 0, 0, 255];
        let tolerance = tolerance.into();
        let (mut drawn, mut over, mut worst) = (0_u32, 0_u32, 0);
        for (a, b) in a.pixels().zip(b.pixels()) {
            let error = a.0.iter().zip(b.0).fold(0, |error, (a, b)| a.abs_diff(b).max(error));
            // Leaving out the background keeps the check as strict on a scene of few sprites.
            drawn += u32::from(a.0 != BACKGROUND || b.0 != BACKGROUND);
            over += u32::from(error > tolerance.levels);
            worst = worst.max(error);
        }
        Difference { tolerance, outliers: f64::from(over) / f64::from(drawn.max(1)), worst }
    }

    pub fn is_tolerable(&self) -> bool {
        self.outliers <= self.tolerance.outliers
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{:.4}% of the drawn pixels differ by over {} levels ({:.1}% may), the worst by {}",
            self.outliers * 100.0,
            self.tolerance.levels,
            self.tolerance.outliers * 100.0,
            self.worst
        )
    }
}
