//! From points and rectangles to picks.

use multiplane_client::Pick;
use pyo3::prelude::*;

use crate::argument::{Argument, whole};
use crate::keywords::Keywords;
use crate::numbers::Numbers;

pub fn rect(settings: &Keywords) -> PyResult<Pick> {
    let read = |name, value: &Bound<PyAny>| {
        let argument = Argument::new(name, "a number");
        pixel(argument, argument.one(value)?)
    };
    let (x, y) = (settings.need("x", read)?, settings.need("y", read)?);
    let (width, height) = (settings.need("width", whole)?, settings.need("height", whole)?);
    Ok(Pick::rect(x, y, width, height).camera(settings.need("camera", whole)?))
}

pub fn points(points: &Bound<PyAny>, camera: &Bound<PyAny>) -> PyResult<Vec<Pick>> {
    const POINTS: Argument = Argument::new("points", "an array of shape (N, 2)");
    const CAMERA: Argument = Argument::new("camera", "a whole number, or an array of shape (N,)");
    let (points, cameras) = (Numbers::<f64>::read(POINTS, points)?, CAMERA.list::<u32>(camera)?);
    let ([count @ 0] | [count, 2]) = points.shape[..] else { return Err(POINTS.wrong_shape(&points.shape)) };
    if cameras.shape.first().is_some_and(|&length| length != count) {
        return Err(CAMERA.wrong_length(&cameras.shape, count, "point"));
    }
    let picks = points.values().as_chunks().0.iter().zip(cameras.values().iter().cycle());
    picks
        .map(|(&[x, y], &camera)| Ok(Pick::point(pixel(POINTS, x)?, pixel(POINTS, y)?).camera(camera)))
        .collect()
}

/// The pixel that holds a place. What is too far out to count is outside of any view all the same.
fn pixel(argument: Argument, place: f64) -> PyResult<i32> {
    if place.is_nan() { Err(argument.wrong_value("NaN")) } else { Ok(place.floor() as i32) }
}
