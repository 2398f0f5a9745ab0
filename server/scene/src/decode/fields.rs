//! Checks on single fields.

use glam::{DVec2, DVec3, DVec4};
use multiplane_proto::{Error, ErrorCode, Rect, Vec2, Vec3};

pub(crate) fn finite(field: &str, value: f64) -> Result<f64, Error> {
    if value.is_finite() { Ok(value) } else { Err(not_finite(field, value)) }
}

pub(super) fn not_finite(field: &str, value: f64) -> Error {
    Error::new(ErrorCode::NotFinite, field, format!("{value} is not a finite number"))
}

pub(crate) fn point(field: &str, point: Vec2) -> Result<DVec2, Error> {
    pair(field, point, finite)
}

pub(crate) fn pair(
    field: &str,
    pair: Vec2,
    check: impl Fn(&str, f64) -> Result<f64, Error>,
) -> Result<DVec2, Error> {
    let axis = |name, value| check(name, value).map_err(|error| error.within(field));
    Ok(DVec2::new(axis("x", pair.x)?, axis("y", pair.y)?))
}

/// As `pair`, for a field that may be absent.
pub(crate) fn pair_or(
    field: &str,
    given: Option<Vec2>,
    default: DVec2,
    check: impl Fn(&str, f64) -> Result<f64, Error>,
) -> Result<DVec2, Error> {
    given.map_or(Ok(default), |given| pair(field, given, check))
}

/// A point or a direction in 3D. Any larger, and its square would not fit in f64.
pub(crate) fn triple(field: &str, Vec3 { x, y, z }: Vec3) -> Result<DVec3, Error> {
    let axis = |name, value| between(name, value, -1e100, 1e100).map_err(|error| error.within(field));
    Ok(DVec3::new(axis("x", x)?, axis("y", y)?, axis("z", z)?))
}

/// A quaternion or a direction, which can then be made one unit long.
pub(crate) fn not_zero(field: &str, value: DVec4) -> Result<(), Error> {
    value.to_array().into_iter().try_for_each(|it| between(field, it, -1e100, 1e100).map(drop))?;
    if value.length_squared().is_normal() { Ok(()) } else { Err(zero(field)) }
}

pub(super) fn zero(field: &str) -> Error {
    Error::new(ErrorCode::OutOfRange, field, "is zero, so it points nowhere")
}

pub(super) const LAYERS: std::ops::RangeInclusive<i32> = -512..=511;

pub(crate) fn layer_number(field: &str, layer: i32) -> Result<i32, Error> {
    if LAYERS.contains(&layer) { Ok(layer) } else { Err(no_such_layer(field, layer)) }
}

pub(super) fn no_such_layer(field: &str, layer: i32) -> Error {
    Error::new(ErrorCode::OutOfRange, field, format!("layer {layer} is not between -512 and 511"))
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

pub(crate) fn between(field: &str, value: f64, least: f64, most: f64) -> Result<f64, Error> {
    if (least..=most).contains(&finite(field, value)?) {
        return Ok(value);
    }
    Err(Error::new(ErrorCode::OutOfRange, field, format!("{value:?} is not between {least:?} and {most:?}")))
}

/// A zoom, scale or size. Outside of this range, a few of them multiplied could leave that of f64.
pub(crate) fn positive(field: &str, value: f64) -> Result<f64, Error> {
    between(field, value, 1e-12, 1e12)
}

pub(crate) fn not_negative(field: &str, value: f64) -> Result<f64, Error> {
    between(field, value, 0.0, 1e12)
}

/// Across and down. Any further apart, and a sprite that is cut down to the view could still be too
/// long for fixed point.
pub(crate) fn zoom(across: f64, down: f64) -> Result<DVec2, Error> {
    let zoom = DVec2::new(positive("zoom", across)?, positive("zoom", down)?);
    if zoom.max_element() > 32.0 * zoom.min_element() {
        let rule = format!("{across:?} across and {down:?} down are more than 32 times apart");
        return Err(Error::new(ErrorCode::OutOfRange, "zoom", rule));
    }
    Ok(zoom)
}

/// Its corners with the least and the most x and y.
pub(crate) fn rectangle(field: &str, rect: Rect) -> Result<[DVec2; 2], Error> {
    let corners = || {
        let corner = DVec2::new(between("x", rect.x, -1e100, 1e100)?, between("y", rect.y, -1e100, 1e100)?);
        Ok([corner, corner + DVec2::new(positive("width", rect.width)?, positive("height", rect.height)?)])
    };
    corners().map_err(|error: Error| error.within(field))
}

/// The value of an enum, or `None` if it is unspecified.
pub(crate) fn known<T: TryFrom<i32>>(field: &str, value: i32) -> Result<Option<T>, Error> {
    let unknown =
        |_| Error::new(ErrorCode::OutOfRange, field, format!("{value} is not a value of this enum"));
    (value != 0).then(|| T::try_from(value).map_err(unknown)).transpose()
}
