//! Checks on the fields of meshes and materials.

use bytemuck::Pod;
use bytes::Bytes;
use glam::{Affine3A, DVec3, Mat4, Vec4};
use multiplane_proto::column::Values;
use multiplane_proto::columns::{Element, Layout};
use multiplane_proto::{Column, Error, ErrorCode, LinearColor, Vec3, limits};

use crate::decode::{Packed, between, not_negative};
use crate::state::MESH_BYTES;

/// The largest position, scale or time. A few of them multiplied are still within f32.
pub const LARGEST: f32 = 1e12;
pub const MODERATE: Element = Element::Between(-LARGEST, LARGEST);
pub const INTEGERS: Element = Element::Integer(u32::MAX);

/// The memory that a mesh or a material will take, which is counted before it is taken.
#[derive(Default)]
pub struct Room {
    pub taken: u64,
}

impl Room {
    pub fn take(&mut self, bytes: usize) -> Result<(), Error> {
        self.taken += bytes as u64;
        Error::check_limit("", MESH_BYTES, self.taken, limits::SESSION_MESH_BYTES)
    }
}

/// Checks each of a list, and names the one that fails.
pub fn each<T, U>(
    list: &str,
    items: impl IntoIterator<Item = T>,
    mut check: impl FnMut(T) -> Result<U, Error>,
) -> Result<Vec<U>, Error> {
    let named = |(at, item)| check(item).map_err(|error| error.within(format_args!("{list}[{at}]")));
    items.into_iter().enumerate().map(named).collect()
}

/// A place in a list of `count` of `what`.
#[inline]
pub fn place(field: &str, place: u32, count: usize, what: &str) -> Result<usize, Error> {
    if (place as usize) < count { Ok(place as usize) } else { Err(past(field, place, count, what)) }
}

#[cold]
fn past(field: &str, place: u32, count: usize, what: &str) -> Error {
    Error::new(
        ErrorCode::OutOfRange,
        field,
        format!("{place} is past the {what}, of which there are {count}"),
    )
}

/// How many whole values of this width some bytes have.
pub fn count(field: &str, bytes: &[u8], width: usize) -> Result<usize, Error> {
    if bytes.len().is_multiple_of(width) {
        return Ok(bytes.len() / width);
    }
    let rule = format!("has {} bytes, which is not a whole number of values of width {width}", bytes.len());
    Err(Error::new(ErrorCode::WrongLength, field, rule))
}

/// Exactly `count` values.
pub fn values<T: Pod>(
    name: &'static str,
    element: Element,
    bytes: &Bytes,
    count: usize,
) -> Result<Vec<T>, Error> {
    let layout = Layout { name, element, widths: const { &[size_of::<T>() as u32] }, default: 0 };
    Packed::new(layout, Column { values: Some(Values::Each(bytes.clone())), width: 0 }, count)?;
    Ok(bytemuck::pod_collect_to_vec(bytes))
}

/// As `values`, or none.
pub fn optional<T: Pod>(
    name: &'static str,
    element: Element,
    bytes: &Bytes,
    count: usize,
) -> Result<Vec<T>, Error> {
    values(name, element, bytes, if bytes.is_empty() { 0 } else { count })
}

/// `count` matrices, or none. Their last rows are not looked at.
pub fn matrices(name: &'static str, bytes: &Bytes, count: usize) -> Result<Vec<Affine3A>, Error> {
    Ok(optional::<Mat4>(name, MODERATE, bytes, count)?.into_iter().map(Affine3A::from_mat4).collect())
}

pub fn moderate(field: &str, value: f64) -> Result<f64, Error> {
    between(field, value, -1e12, 1e12)
}

pub fn fraction(field: &str, value: Option<f32>, default: f32) -> Result<f32, Error> {
    Ok(between(field, value.unwrap_or(default).into(), 0.0, 1.0)? as f32)
}

pub fn vector(field: &str, given: Option<Vec3>, default: DVec3) -> Result<DVec3, Error> {
    let Some(Vec3 { x, y, z }) = given else { return Ok(default) };
    let axis = |name, value| moderate(name, value).map_err(|error| error.within(field));
    Ok(DVec3::new(axis("x", x)?, axis("y", y)?, axis("z", z)?))
}

pub fn color(field: &str, given: Option<LinearColor>, default: Vec4) -> Result<Vec4, Error> {
    let Some(LinearColor { red, green, blue, alpha }) = given else { return Ok(default) };
    let light = |name, value: f32| not_negative(name, value.into()).map(|_| value);
    let color = || {
        Ok(Vec4::new(
            light("red", red)?,
            light("green", green)?,
            light("blue", blue)?,
            fraction("alpha", alpha, 1.0)?,
        ))
    };
    color().map_err(|error: Error| error.within(field))
}
