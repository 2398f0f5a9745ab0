//! Tints, backgrounds and texels.

use std::borrow::Cow;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::argument::Argument;
use crate::error::BadValue;
use crate::lists::is_sequence;
use crate::numbers::Numbers;

/// Reads channels from 0 to 255. Floats that look as if they run to 1 are refused: (1.0, 1.0, 1.0)
/// is meant as white, and would be drawn black.
pub fn read<'py>(argument: Argument, value: &Bound<'py, PyAny>) -> PyResult<Numbers<'py, u8>> {
    let channels = Numbers::<u8>::read(argument, value).or_else(|error| match with_alphas(value) {
        Some(rgba) => Numbers::read(argument, &rgba),
        None => Err(error),
    })?;
    // Where there is an alpha, it is enough that it does, as in CSS's (255, 0, 0, 1.0).
    let step = if channels.shape.last() == Some(&4) { 4 } else { 1 };
    let runs_to_one = |skip, step| channels.values().iter().skip(skip).step_by(step).max() == Some(&1);
    if channels.were_floats && (runs_to_one(0, 1) || runs_to_one(step - 1, step)) {
        let name = argument.name;
        let rule = "takes whole numbers from 0 to 255, not floats from 0 to 1: multiply by 255 and round";
        return Err(BadValue::new_err(format!("{name} {rule}")));
    }
    Ok(channels)
}

/// A list in which only some colours have an alpha, with one for all of them.
fn with_alphas<'py>(value: &Bound<'py, PyAny>) -> Option<Bound<'py, PyAny>> {
    let mut colors: Vec<Vec<Bound<PyAny>>> = is_sequence(value).then(|| value.extract().ok())??;
    [3, 4].iter().all(|&channels| colors.iter().any(|color| color.len() == channels)).then_some(())?;
    let opaque = 255.into_bound_py_any(value.py()).ok()?;
    colors.iter_mut().filter(|color| color.len() == 3).for_each(|color| color.push(opaque.clone()));
    colors.into_bound_py_any(value.py()).ok()
}

/// One colour.
pub fn one(name: &'static str, value: &Bound<PyAny>) -> PyResult<[u8; 4]> {
    let argument = Argument::new(name, "an RGBA or RGB colour, of shape (4,) or (3,)");
    let color = read(argument, value)?;
    let [channels @ (3 | 4)] = color.shape[..] else { return Err(argument.wrong_shape(&color.shape)) };
    Ok(rgba(color.values(), channels)[0])
}

/// One colour, or a list of at least one.
pub fn several(argument: Argument, value: &Bound<PyAny>) -> PyResult<Vec<[u8; 4]>> {
    let colors = read(argument, value)?;
    match colors.shape[..] {
        [channels @ (3 | 4)] | [(1..), channels @ (3 | 4)] => {
            Ok(rgba(colors.values(), channels).into_owned())
        }
        _ => Err(argument.wrong_shape(&colors.shape)),
    }
}

/// One RGB colour, or one for each world.
pub fn by_world(name: &'static str, value: &Bound<PyAny>) -> PyResult<Vec<[u8; 3]>> {
    let argument = Argument::new(name, "an RGB colour, or an array of shape (worlds, 3)");
    Ok(several(argument, value)?.iter().map(|&[r, g, b, _]| [r, g, b]).collect())
}

/// From grey, RGB or RGBA. Without an alpha, a colour is opaque.
pub fn rgba(values: &[u8], channels: usize) -> Cow<'_, [[u8; 4]]> {
    match channels {
        1 => values.iter().map(|&gray| [gray, gray, gray, 255]).collect(),
        3 => values.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]).collect(),
        _ => Cow::Borrowed(values.as_chunks().0),
    }
}
