//! From strings and arrays to the columns whose values differ in length.

use multiplane_client::Lists;
use multiplane_client::proto::limits::SCENE_ROWS;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyFrozenSet, PyList, PySet, PyString, PyTuple};

use crate::argument::Argument;
use crate::error::BadValue;
use crate::numbers::Numbers;

const TEXT: Argument = Argument::new("text", "a string, or a sequence of strings");
const POINTS: Argument =
    Argument::new("points", "an array of shape (n, 2), a list of those, or an array of shape (N, n, 2)");
const VALUES: Argument =
    Argument::new("values", "an array of shape (H, W), a list of those, or an array of shape (N, H, W)")
        .or_booleans();

pub fn text(value: &Bound<PyAny>) -> PyResult<Lists<u8>> {
    let utf8 = |text: &Bound<PyString>, items: &mut Vec<u8>| {
        let text = text.to_str().map_err(|_| TEXT.wrong_value("a string with a lone surrogate"))?;
        items.extend_from_slice(text.as_bytes());
        end(TEXT, items.len())
    };
    // An array makes its strings far more quickly all at once than one by one.
    let listed = value.getattr_opt(intern!(value.py(), "tolist"))?.map(|list| list.call0()).transpose()?;
    let (value, mut items) = (listed.as_ref().unwrap_or(value), Vec::new());
    if let Ok(text) = value.cast::<PyString>() {
        return utf8(text, &mut items).map(|_| Lists::all(items));
    }
    let wrong = |given: &Bound<PyAny>| Err(TEXT.wrong_type(given.get_type().name()?));
    let unordered = value.is_instance_of::<PySet>()
        || value.is_instance_of::<PyFrozenSet>()
        || value.is_instance_of::<PyDict>();
    let encoded = value.is_instance_of::<PyBytes>() || value.is_instance_of::<PyByteArray>();
    let (Ok(rows), false) = (value.try_iter(), unordered || encoded) else { return wrong(value) };
    let mut ends = Vec::new();
    for row in rows {
        let row = row?;
        let Ok(text) = row.cast::<PyString>() else { return wrong(&row) };
        ends.push(utf8(text, &mut items)?);
    }
    Ok(Lists::packed(items, ends))
}

pub fn points(value: &Bound<PyAny>) -> PyResult<Lists<[f32; 2]>> {
    let Grids { numbers, sizes, each } = Grids::read(POINTS, value, Some(2))?;
    let points = numbers.as_chunks().0.to_vec();
    let ends = each.then(|| ends(POINTS, sizes.iter().map(|&[_, points]| points as usize))).transpose()?;
    Ok(lists(points, ends))
}

/// Also gives the columns and rows of each grid.
pub fn values(value: &Bound<PyAny>) -> PyResult<(Lists<f32>, Vec<[u32; 2]>)> {
    let Grids { numbers, sizes, each } = Grids::read(VALUES, value, None)?;
    let lengths = sizes.iter().map(|&[width, height]| width as usize * height as usize);
    let ends = each.then(|| ends(VALUES, lengths)).transpose()?;
    Ok((lists(numbers, ends), sizes))
}

/// Arrays with two axes, end to end.
struct Grids {
    numbers: Vec<f32>,
    /// The width and height of each.
    sizes: Vec<[u32; 2]>,
    /// Whether there is one a row, or else just one.
    each: bool,
}

impl Grids {
    fn read(argument: Argument, value: &Bound<PyAny>, width: Option<usize>) -> PyResult<Grids> {
        let dtype = value.getattr_opt(intern!(value.py(), "dtype"))?;
        let ragged = dtype.map_or(Ok(false), |dtype| dtype.eq("object"))?;
        let value = &if ragged { value.call_method0("tolist")? } else { value.clone() };
        let is_list = is_sequence(value) && (value.is_empty()? || !is_flat(&value.get_item(0)?)?);
        let mut grids = Grids { numbers: Vec::new(), sizes: Vec::new(), each: is_list };
        let mut add = |array: &Bound<PyAny>| {
            let numbers = Numbers::<f32>::read(argument, array)?;
            let (count, size) = match numbers.shape[..] {
                [0] if is_list => (1, [width.unwrap_or(0), 0]),
                [height, width] => (1, [width, height]),
                [count, height, width] if !is_list => (count, [width, height]),
                _ => return Err(argument.wrong_shape(&numbers.shape)),
            };
            if width.is_some_and(|width| width != size[0]) {
                return Err(argument.wrong_shape(&numbers.shape));
            }
            grids.each |= numbers.shape.len() == 3;
            // An array of no numbers can have any length.
            if count as u64 > SCENE_ROWS {
                return Err(argument.wrong_value(format_args!("{count} rows, which no scene can hold")));
            }
            grids
                .sizes
                .extend(std::iter::repeat_n([end(argument, size[0])?, end(argument, size[1])?], count));
            grids.numbers.extend_from_slice(numbers.values());
            Ok(())
        };
        if is_list { value.try_iter()?.try_for_each(|array| add(&array?)) } else { add(value) }?;
        Ok(grids)
    }
}

pub fn is_sequence(value: &Bound<PyAny>) -> bool {
    value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>()
}

/// Whether it could be one line of a grid, and so is not a grid itself.
fn is_flat(value: &Bound<PyAny>) -> PyResult<bool> {
    let axes = |value: &Bound<PyAny>| -> PyResult<usize> {
        let stated = value.getattr_opt(intern!(value.py(), "ndim"))?.and_then(|axes| axes.extract().ok());
        Ok(stated.unwrap_or(is_sequence(value).into()))
    };
    if !is_sequence(value) {
        return Ok(axes(value)? < 2);
    }
    Ok(!value.is_empty()? && axes(&value.get_item(0)?)? == 0)
}

fn lists<T: Copy>(items: Vec<T>, ends: Option<Vec<u32>>) -> Lists<T> {
    match ends {
        Some(ends) => Lists::packed(items, ends),
        None => Lists::all(items),
    }
}

fn ends(argument: Argument, lengths: impl Iterator<Item = usize>) -> PyResult<Vec<u32>> {
    let totals = lengths.scan(0, |total, length| {
        *total += length;
        Some(end(argument, *total))
    });
    totals.collect()
}

fn end(argument: Argument, items: usize) -> PyResult<u32> {
    items.try_into().map_err(|_| BadValue::new_err(format!("{} has over 2**32 items", argument.name)))
}
