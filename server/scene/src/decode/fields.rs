//! Checks on single fields.

use glam::DVec2;
use multiplane_proto::{Error, ErrorCode, Vec2};

pub(crate) fn finite(field: &str, value: f64) -> Result<f64, Error> {
    if value.is_finite() { Ok(value) } else { Err(not_finite(field, value)) }
}

pub(super) fn not_finite(field: &str, value: f64) -> Error {
    Error::new(ErrorCode::NotFinite, field, format!("{value} is not a finite number"))
}

pub(crate) fn point(field: &str, point: Vec2) -> Result<DVec2, Error> {
    let axis = |name, value| finite(name, value).map_err(|error| error.within(field));
    Ok(DVec2::new(axis("x", point.x)?, axis("y", point.y)?))
}

pub(crate) fn layer_number(field: &str, layer: i32) -> Result<i32, Error> {
    if (-512..=511).contains(&layer) {
        return Ok(layer);
    }
    Err(Error::new(ErrorCode::OutOfRange, field, format!("layer {layer} is not between -512 and 511")))
}

pub(crate) fn world_number(field: &str, world: u32, worlds: u32) -> Result<u32, Error> {
    if world < worlds {
        return Ok(world);
    }
    Err(Error::new(
        ErrorCode::OutOfRange,
        field,
        format!("world {world} is past the scene's last, {}", worlds - 1),
    ))
}

pub(crate) fn zoom(zoom: f64) -> Result<f64, Error> {
    // Outside of this, a position times a scale times the zoom could leave the range of f64.
    if (1e-12..=1e12).contains(&finite("zoom", zoom)?) {
        return Ok(zoom);
    }
    Err(Error::new(ErrorCode::OutOfRange, "zoom", format!("{zoom:?} is not between 1e-12 and 1e12")))
}

/// The value of an enum, or `None` if it is unspecified.
pub(crate) fn known<T: TryFrom<i32>>(field: &str, value: i32) -> Result<Option<T>, Error> {
    let unknown =
        |_| Error::new(ErrorCode::OutOfRange, field, format!("{value} is not a value of this enum"));
    (value != 0).then(|| T::try_from(value).map_err(unknown)).transpose()
}
