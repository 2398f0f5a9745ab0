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

    /// `cameras` is as for [`shared_out`]. There is a `z` for each point.
    fn convert<'py>(
        &self,
        points: &Bound<'py, PyAny>,
        z: &Bound<'py, PyAny>,
        cameras: (usize, usize),
        to_world: bool,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let read = |name, value| Numbers::<f64>::read(Argument::new(name, "numbers"), value);
        let (pairs, heights) = (read("points", points)?, read("z", z)?);
        let lenses = shared_out(&self.0, cameras, heights.values().len())?;
        let convert = if to_world { Lens::to_world } else { Lens::to_screen };
        let given = pairs.values().as_chunks().0.iter().zip(heights.values());
        let converted = lenses.zip(given).flat_map(|(lens, (&point, &z))| convert(lens, point, z));
        Ok(PyArray1::from_iter(points.py(), converted))
    }
}

/// The camera of each of some points, which are shared out evenly among `count` cameras from `first` on.
pub fn shared_out<T>(
    cameras: &[T],
    (first, count): (usize, usize),
    points: usize,
) -> PyResult<impl Iterator<Item = &T>> {
    let cameras = cameras.get(first..first + count).ok_or_else(|| BadValue::new_err("no such camera"))?;
    Ok(cameras.iter().flat_map(move |camera| std::iter::repeat_n(camera, points.div_ceil(count))))
}
