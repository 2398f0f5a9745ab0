//! What an argument may be, and the errors that say so.

use std::fmt::Display;

use pyo3::prelude::*;

use crate::error::{BadType, BadValue};
use crate::narrow::{Narrow, Wide};
use crate::numbers::Numbers;

#[derive(Clone, Copy)]
pub struct Argument {
    pub name: &'static str,
    /// Completes "name must be".
    pub expected: &'static str,
    /// Whether booleans count as 0 and 1. Where they could be a mask, they must not.
    pub booleans: bool,
    /// The largest value, if that is less than its type's.
    pub most: Option<u8>,
}

impl Argument {
    pub const fn new(name: &'static str, expected: &'static str) -> Argument {
        Argument { name, expected, booleans: false, most: None }
    }

    pub const fn whole(name: &'static str) -> Argument {
        Argument::new(name, "a whole number")
    }

    pub const fn or_booleans(self) -> Argument {
        Argument { booleans: true, ..self }
    }

    pub const fn at_most(self, most: u8) -> Argument {
        Argument { most: Some(most), ..self }
    }

    pub fn one<T: Narrow>(self, value: &Bound<PyAny>) -> PyResult<T> {
        let numbers = Numbers::read(self, value)?;
        if numbers.shape.is_empty() { Ok(numbers.values()[0]) } else { Err(self.wrong_shape(&numbers.shape)) }
    }

    pub fn exactly<T: Narrow, const N: usize>(self, value: &Bound<PyAny>) -> PyResult<[T; N]> {
        let numbers = Numbers::read(self, value)?;
        let values = numbers.values().try_into().ok().filter(|_| numbers.shape == [N]);
        values.ok_or_else(|| self.wrong_shape(&numbers.shape))
    }

    /// A value for each axis, or one for both.
    pub fn both<T: Narrow>(self, value: &Bound<PyAny>) -> PyResult<[T; 2]> {
        let numbers = Numbers::read(self, value)?;
        match (&numbers.shape[..], numbers.values()) {
            ([], &[both]) => Ok([both; 2]),
            ([2], &[x, y]) => Ok([x, y]),
            (shape, _) => Err(self.wrong_shape(shape)),
        }
    }

    /// Any number of values in a row, or just one.
    pub fn list<'py, T: Narrow>(self, value: &Bound<'py, PyAny>) -> PyResult<Numbers<'py, T>> {
        let numbers = Numbers::read(self, value)?;
        if numbers.shape.len() > 1 { Err(self.wrong_shape(&numbers.shape)) } else { Ok(numbers) }
    }

    /// As `list`, for numbers that pick things out. A mask of 0s and 1s would pick the wrong ones.
    pub fn indices<'py>(self, value: &Bound<'py, PyAny>) -> PyResult<Numbers<'py, u32>> {
        let numbers = self.list::<u32>(value)?;
        let values = numbers.values();
        let shortest_mask = if numbers.were_floats { 2 } else { 3 };
        if values.len() >= shortest_mask && values.iter().all(|&value| value <= 1) {
            return Err(self.wrong_value("a mask of 0s and 1s: pass numpy.flatnonzero of it"));
        }
        Ok(numbers)
    }

    pub fn wrong_type(self, given: impl Display) -> PyErr {
        BadType::new_err(format!("{} must be {}, not {given}", self.name, self.expected))
    }

    pub fn wrong_value(self, given: impl Display) -> PyErr {
        BadValue::new_err(format!("{} must be {}, not {given}", self.name, self.expected))
    }

    pub fn wrong_shape(self, shape: &[usize]) -> PyErr {
        match shape {
            [] => self.wrong_value("a single number"),
            _ => self.wrong_value(format_args!("an array of shape {}", tuple(shape))),
        }
    }

    /// For an array whose first axis should have one entry for each of `count` things.
    pub fn wrong_length(self, shape: &[usize], count: usize, thing: &str) -> PyErr {
        let (name, expected) = (self.name, tuple(&[&[count], &shape[1..]].concat()));
        let given = tuple(shape);
        BadValue::new_err(format!("{name} must have shape {expected}, one for each {thing}, not {given}"))
    }

    /// `at` counts through the flattened array.
    pub fn out_of_range<T: Narrow>(self, shape: &[usize], mut at: usize, number: Wide) -> PyErr {
        let range = match T::RANGE {
            Some((least, most)) => {
                format!("whole numbers from {least} to {}", self.most.map_or(most, i64::from))
            }
            None => format!("numbers within float32's range, ±{:e}", f32::MAX),
        };
        let mut index = Vec::new();
        for &length in shape.iter().rev() {
            index.insert(0, at % length);
            at /= length;
        }
        let (name, index) = (self.name, if index.is_empty() { String::new() } else { format!("{index:?}") });
        BadValue::new_err(format!("{name} takes {range}, but {name}{index} is {number}"))
    }
}

pub fn flag(name: &'static str, value: &Bound<PyAny>) -> PyResult<bool> {
    Ok(Argument::new(name, "True or False").or_booleans().at_most(1).one::<u8>(value)? == 1)
}

pub fn point(name: &'static str, value: &Bound<PyAny>) -> PyResult<[f64; 2]> {
    Argument::new(name, "a point (x, y), of shape (2,)").exactly(value)
}

pub fn pair(name: &'static str, value: &Bound<PyAny>) -> PyResult<[f64; 2]> {
    Argument::new(name, "a pair (x, y), or one number for both").both(value)
}

pub fn number(name: &'static str, value: &Bound<PyAny>) -> PyResult<f64> {
    Argument::new(name, "a number").one(value)
}

pub fn float(name: &'static str, value: &Bound<PyAny>) -> PyResult<f32> {
    Argument::new(name, "a number").one(value)
}

pub fn whole<T: Narrow>(name: &'static str, value: &Bound<PyAny>) -> PyResult<T> {
    Argument::whole(name).one(value)
}

pub fn worlds(name: &'static str, value: &Bound<PyAny>) -> PyResult<Vec<u32>> {
    Ok(Argument::new(name, "world numbers of shape (N,), or a boolean mask")
        .indices(value)?
        .values()
        .to_vec())
}

/// As Python prints a shape.
fn tuple(shape: &[usize]) -> String {
    let lengths: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}
