//! From the world to a view's pictures, and back.

use multiplane_client::Lens;
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::argument::Argument;
use crate::error::BadValue;
use crate::numbers::Numbers;

/// One for each of a view's cameras.
#[pyclass(frozen, module = "multiplane._native")]
pub struct Lenses(pub Vec<Lens>);

#[pymethods]
impl Lenses {
    fn __len__(&self) -> usize {
        self.0.len()
    }

    /// The points are shared out evenly among `count` cameras from `first` on. There is a `z` for each.
    fn convert<'py>(
        &self,
        points: &Bound<'py, PyAny>,
        z: &Bound<'py, PyAny>,
        cameras: (usize, usize),
        to_world: bool,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (first, count) = cameras;
        let read = |name, value| Numbers::<f64>::read(Argument::new(name, "numbers"), value);
        let (pairs, heights) = (read("points", points)?, read("z", z)?);
        let lenses = self.0.get(first..first + count).ok_or_else(|| BadValue::new_err("no such camera"))?;
        let each = heights.values().len().div_ceil(count.max(1));
        let lenses = lenses.iter().flat_map(|lens| std::iter::repeat_n(lens, each));
        let convert = if to_world { Lens::to_world } else { Lens::to_screen };
        let given = pairs.values().as_chunks().0.iter().zip(heights.values());
        let converted = lenses.zip(given).flat_map(|(lens, (&point, &z))| convert(lens, point, z));
        Ok(PyArray1::from_iter(points.py(), converted))
    }
}
