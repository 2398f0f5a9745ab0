//! From 3D to a view's pictures, and back.

use multiplane_client::Sight;
use numpy::PyArray1;
use numpy::prelude::*;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::argument::Argument;
use crate::lens::shared_out;
use crate::narrow::Narrow;
use crate::numbers::Numbers;

/// One for each of a view's cameras. Its calls take cameras as `Lenses` does, and give flat arrays.
#[pyclass(frozen, module = "multiplane._native")]
pub struct Sights(pub Vec<Sight>);

type Flat<'py, T> = PyResult<Bound<'py, PyArray1<T>>>;

#[pymethods]
impl Sights {
    fn __len__(&self) -> usize {
        self.0.len()
    }

    /// For each, the protocol's layout and then its extrinsics.
    #[getter]
    fn packed<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        let pack = |sight: &Sight| {
            [bytemuck::bytes_of(&sight.eye), bytemuck::bytes_of(&sight.extrinsics())].concat()
        };
        PyBytes::new(py, &self.0.iter().flat_map(pack).collect::<Vec<_>>())
    }

    /// A pixel and a depth for each point.
    fn project<'py>(&self, points: &Bound<'py, PyAny>, cameras: (usize, usize)) -> Flat<'py, f64> {
        let numbers = read::<f64>("points", points)?;
        let given = numbers.values().as_chunks().0;
        let sights = shared_out(&self.0, cameras, given.len())?;
        let seen = sights.zip(given).map(|(sight, &point)| sight.project(point));
        Ok(PyArray1::from_iter(points.py(), seen.flat_map(|([x, y], depth)| [x, y, depth])))
    }

    fn unproject<'py>(
        &self,
        pixels: &Bound<'py, PyAny>,
        depth: &Bound<'py, PyAny>,
        cameras: (usize, usize),
    ) -> Flat<'py, f64> {
        let (pairs, depths) = (read::<f64>("pixels", pixels)?, read::<f64>("depth", depth)?);
        let sights = shared_out(&self.0, cameras, depths.values().len())?;
        let given = pairs.values().as_chunks().0.iter().zip(depths.values());
        let points = sights.zip(given).flat_map(|(sight, (&pixel, &depth))| sight.unproject(pixel, depth));
        Ok(PyArray1::from_iter(pixels.py(), points))
    }

    /// `depth` has the shape (cameras, H, W).
    fn points<'py>(&self, depth: &Bound<'py, PyAny>, cameras: (usize, usize)) -> Flat<'py, f32> {
        let depths = read::<f32>("depth", depth)?;
        let [count, height, width] = depths.shape[..] else {
            return Err(Argument::new("depth", "images").wrong_shape(&depths.shape));
        };
        // NumPy's own memory has huge pages.
        let array = PyArray1::<f32>::zeros(depth.py(), 3 * depths.values().len(), false);
        let (mut points, pixels) = (array.try_readwrite()?, (height * width).max(1));
        let images =
            depths.values().chunks(pixels).zip(points.as_slice_mut()?.as_chunks_mut().0.chunks_mut(pixels));
        for (sight, (depths, points)) in shared_out(&self.0, cameras, count)?.zip(images) {
            sight.write_points(depths, width, points);
        }
        Ok(array)
    }
}

fn read<'py, T: Narrow>(name: &'static str, value: &Bound<'py, PyAny>) -> PyResult<Numbers<'py, T>> {
    Numbers::read(Argument::new(name, "numbers"), value)
}
