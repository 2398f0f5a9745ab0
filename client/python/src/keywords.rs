//! Settings that are passed by name. It is for calls that set things up, not for those of every frame.

use pyo3::prelude::*;
use pyo3::types::PyDict;

/// A Python method's `locals()`. What is absent or `None` is not given.
#[derive(FromPyObject)]
pub struct Keywords<'py>(Bound<'py, PyDict>);

/// The SDK's options, on their way through [`Keywords::onto`].
pub struct Applying<'a, 'py, O> {
    keywords: &'a Keywords<'py>,
    pub options: O,
}

/// Converts a value, and names it in its errors.
pub trait Reader<T>: FnOnce(&'static str, &Bound<PyAny>) -> PyResult<T> {}

impl<T, F: FnOnce(&'static str, &Bound<PyAny>) -> PyResult<T>> Reader<T> for F {}

impl<'py> Keywords<'py> {
    pub fn given(&self, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        Ok(self.0.get_item(name)?.filter(|value| !value.is_none()))
    }

    pub fn get<T>(&self, name: &'static str, read: impl Reader<T>) -> PyResult<Option<T>> {
        self.given(name)?.map(|value| read(name, &value)).transpose()
    }

    /// For what has no default: `None` is an error like any other wrong type.
    pub fn need<T>(&self, name: &'static str, read: impl Reader<T>) -> PyResult<T> {
        read(name, &self.0.as_any().get_item(name)?)
    }

    pub fn onto<O>(&self, options: O) -> Applying<'_, 'py, O> {
        Applying { keywords: self, options }
    }
}

impl<O> Applying<'_, '_, O> {
    pub fn set<T>(
        mut self,
        name: &'static str,
        read: impl Reader<T>,
        set: impl FnOnce(O, T) -> O,
    ) -> PyResult<Self> {
        if let Some(value) = self.keywords.get(name, read)? {
            self.options = set(self.options, value);
        }
        Ok(self)
    }

    /// As `set`, for a setter that takes x and y.
    pub fn set_xy<T>(
        self,
        name: &'static str,
        read: impl Reader<[T; 2]>,
        set: fn(O, T, T) -> O,
    ) -> PyResult<Self> {
        self.set(name, read, |options, [x, y]| set(options, x, y))
    }

    /// As `set`, for one of some names.
    pub fn choose<T: Copy + PartialEq>(
        self,
        names: &crate::names::Names<T>,
        set: fn(O, T) -> O,
    ) -> PyResult<Self> {
        self.set(names.argument(), |_: &str, value: &Bound<PyAny>| names.read(value), set)
    }
}
