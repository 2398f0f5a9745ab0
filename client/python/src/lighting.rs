//! From keyword arguments to the lighting of a scene's 3D.

use multiplane_client::Lighting;
use multiplane_client::proto::SetLighting;
use pyo3::prelude::*;

use crate::argument::{number, whole};
use crate::colors::by_world;
use crate::keywords::Keywords;
use crate::layer::numbers;
use crate::listing::rgbs;
use crate::report::report;

pub fn lighting(settings: &Keywords) -> PyResult<Lighting> {
    let applied = settings
        .onto(Lighting::new())
        .set("sky", by_world, |lighting, sky| lighting.sky(&sky))?
        .set("ground", by_world, |lighting, ground| lighting.ground(&ground))?
        .set("ambient", numbers::<f32>, |lighting, ambient| lighting.ambient(&ambient))?
        .set("exposure", numbers::<f32>, |lighting, exposure| lighting.exposure(&exposure))?
        .set("shadow_size", whole, Lighting::shadow_size)?
        .set("cascades", whole, Lighting::cascades)?
        .set("shadow_distance", number, Lighting::shadow_distance)?;
    Ok(applied.options)
}

/// A `multiplane.LightingInfo`.
pub fn info<'py>(py: Python<'py>, set: &SetLighting) -> PyResult<Bound<'py, PyAny>> {
    report! { py, LightingInfo {
        sky: rgbs(&set.sky),
        ground: rgbs(&set.ground),
        ambient: &set.ambient,
        exposure: &set.exposure,
        shadow_size: set.shadow_size(),
        cascades: set.cascades(),
        shadow_distance: set.shadow_distance.unwrap_or(f64::INFINITY),
    }}
}
