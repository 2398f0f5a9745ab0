//! A model's own lights.

use std::f64::consts::TAU;

use glam::{DVec2, Vec4};
use multiplane_proto::{Error, ModelLight};

use super::MeshLight;
use super::fields::color;
use crate::decode::{not_negative, pair_or, positive};
use crate::space::Shine;

/// The metres at which a candela lifts a white surface by one level of sRGB above black.
const REACH: f32 = 32.0;

pub fn decode(light: &ModelLight, brightness: f32) -> Result<MeshLight, Error> {
    let intensity = not_negative("intensity", light.intensity.into())? as f32 * brightness;
    let color = color("color", light.color, Vec4::ONE)?.truncate() * intensity;
    let radius = match light.radius {
        Some(radius) => positive("radius", radius.into())? as f32,
        None => REACH * color.max_element().max(1e-24).sqrt(),
    };
    let cone = pair_or("cone", light.cone, DVec2::splat(TAU), not_negative)?.as_vec2().into();
    Ok(MeshLight { sun: light.sun, shine: Shine { color, radius, cone } })
}
