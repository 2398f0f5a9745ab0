//! The benchmark scenes as plain data, so that `multiplane load`, the benchmarks and the peers all
//! draw the same thing. A scene is a pure function of its name, its sprite count and a tick.

mod art;
pub mod city;
pub mod crowd;
pub mod iso;
mod scatter;
#[cfg(feature = "script")]
mod script;
pub mod worlds;

pub use art::Picture;
pub use scatter::{CELL, Kind, SHEET_SIDE, Workload, sheet};
#[cfg(feature = "script")]
pub use script::Script;

/// The size of the picture in every 2D scene but `worlds`. Its background is opaque black.
pub const VIEW: [u32; 2] = [1920, 1080];
/// The sprite count of the published figures, in every 2D scene but `worlds` and `crowd`.
pub const SPRITES: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scene {
    Scatter(Kind),
    /// Zoomed in.
    Iso,
    /// With the whole map in view.
    IsoWhole,
    Worlds,
    Crowd,
    City,
}

impl Scene {
    pub const ALL_2D: [Scene; 7] = {
        use Scene::*;
        [Scatter(Kind::Flat), Scatter(Kind::Spin), Scatter(Kind::Haze), Iso, IsoWhole, Worlds, Crowd]
    };

    pub fn all() -> impl Iterator<Item = Scene> {
        Scene::ALL_2D.into_iter().chain([Scene::City])
    }

    pub fn name(self) -> &'static str {
        match self {
            Scene::Scatter(kind) => kind.name(),
            Scene::Iso => "iso",
            Scene::IsoWhole => "iso-whole",
            Scene::Worlds => "worlds",
            Scene::Crowd => "crowd",
            Scene::City => "city",
        }
    }

    pub fn from_name(name: &str) -> Option<Scene> {
        Scene::all().find(|scene| scene.name() == name)
    }

    /// The sprite count of the published figures. `crowd` counts characters instead, and `city` mesh instances.
    pub fn sprites(self) -> usize {
        match self {
            Scene::Worlds => worlds::WORLDS * worlds::SPRITES_EACH,
            Scene::Crowd => crowd::CHARACTERS,
            Scene::City => city::INSTANCES,
            _ => SPRITES,
        }
    }

    /// The size of each of its pictures.
    pub fn view(self) -> [u32; 2] {
        match self {
            Scene::Worlds => [worlds::VIEW_SIDE; 2],
            Scene::City => city::VIEW,
            _ => VIEW,
        }
    }
}

/// Goes from 0 up to `span` and back, as `value` grows by twice that.
fn bounce(value: f64, span: f64) -> f64 {
    span - (value.rem_euclid(2.0 * span) - span).abs()
}
