//! From images to arrays.

use bytes::Bytes;
use multiplane_client::{self as sdk, Encoding};
use numpy::ndarray::ArrayViewD;
use numpy::prelude::*;
use numpy::{Element, PyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use pyo3::{IntoPyObjectExt, intern};

use crate::error::Error;
use crate::lens::Lenses;
use crate::names;
use crate::report::report;
use crate::scratch::Words;
use crate::sight::Sights;

#[pyclass(frozen, module = "multiplane._native")]
pub struct Rendered(pub sdk::Rendered);

#[pymethods]
impl Rendered {
    #[getter]
    fn images(&self) -> Vec<Image> {
        self.0.images.iter().cloned().map(Image).collect()
    }

    /// The frame's number, its tick, and how many it overtook.
    #[getter]
    fn counts(&self) -> (u64, u64, u64) {
        (self.0.frame, self.0.tick, self.0.skipped)
    }

    /// The fields of `multiplane.Stats`, but for `space`.
    #[getter]
    fn stats<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let stats = &self.0.stats;
        let backend = (!self.0.images.is_empty()).then(|| names::BACKEND.name(Some(stats.backend())));
        (
            stats.apply_ns,
            stats.prepare_ns,
            stats.cull_ns,
            stats.composite_ns,
            stats.tested,
            stats.visible,
            backend,
            stats.dispatches,
            stats.transformed,
            stats.sorted,
            stats.surfaces,
            stats.surface_pixels,
        )
            .into_bound_py_any(py)
    }

    #[getter]
    fn space<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let Some(stats) = self.0.stats.space else { return Ok(None) };
        let report = report! { py, SpaceStats {
            objects: stats.objects,
            moved: stats.moved,
            tested: stats.tested,
            visible: stats.visible,
            lights: stats.lights,
            drawn: stats.drawn,
            casters: stats.casters,
            draws: stats.draws,
            triangles: stats.triangles,
            update_ns: stats.update_ns,
            search_ns: stats.search_ns,
            raster_ns: stats.raster_ns,
            culling: names::CULLING.name(stats.culling()),
        }};
        report.map(Some)
    }

    #[getter]
    fn adapter(&self) -> Option<(&str, bool)> {
        self.0.adapter.as_ref().map(|adapter| (&*adapter.name, adapter.hardware))
    }
}

#[pyclass(frozen, module = "multiplane._native")]
pub struct Image(pub sdk::Image);

#[pymethods]
impl Image {
    #[getter]
    fn view(&self) -> u32 {
        self.0.view
    }

    #[getter]
    fn channels_first(&self) -> bool {
        self.0.channels_first
    }

    /// The frame's number, its tick, whether the cameras snap, and their packed layout.
    #[getter]
    fn cameras<'py>(&self, py: Python<'py>) -> (u64, u64, bool, Bound<'py, PyBytes>) {
        let cameras: Vec<_> = self.0.cameras().collect();
        (self.0.frame, self.0.tick, self.0.camera.snap(), PyBytes::new(py, bytemuck::cast_slice(&cameras)))
    }

    #[getter]
    fn lenses(&self) -> Lenses {
        Lenses(self.0.lenses().collect())
    }

    #[getter]
    fn sights(&self) -> Sights {
        Sights(self.0.sights().collect())
    }

    fn picture<'py>(&self, py: Python<'py>, stacked: bool, copy: bool) -> PyResult<Bound<'py, PyAny>> {
        picture(py, &self.0, stacked, copy)
    }
}

/// The base of a borrowed array. Over a ring it holds the slot, and the mapping.
#[pyclass(frozen, module = "multiplane._native")]
struct Payload(Bytes);

/// The pixels, or a tuple of them with the ids, the depths or both. `stacked` gives them an axis for the cameras.
pub fn picture<'py>(
    py: Python<'py>,
    image: &sdk::Image,
    stacked: bool,
    copy: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let [count, height, width] = [image.count, image.height, image.width].map(|length| length as usize);
    let (channels, first) = (image.format.channels(), usize::from(!stacked));
    let shape: &[usize] = match (image.encoding, image.channels_first) {
        (Encoding::Png, _) => &[image.data.len()],
        (_, true) => &[count, channels, height, width][first..],
        (_, false) => &[count, height, width, channels][first..],
    };
    let pixels = array::<u8>(py, image.data.clone(), shape, copy)?;
    if image.ids.is_none() && image.depths.is_none() {
        return Ok(pixels);
    }
    let shape = &[count, height, width][first..];
    let ids = image.ids.as_ref().map(|ids| array::<u32>(py, aligned(ids), shape, copy));
    let depths = image.depths.as_ref().map(|depths| array::<f32>(py, aligned(depths), shape, copy));
    let arrays = [Ok(pixels)].into_iter().chain(ids).chain(depths).collect::<PyResult<Vec<_>>>()?;
    Ok(PyTuple::new(py, arrays)?.into_any())
}

/// A gRPC message can start anywhere.
fn aligned(words: &Bytes) -> Bytes {
    if words.as_ptr().cast::<u32>().is_aligned() {
        return words.clone();
    }
    Bytes::from_owner(Words::<u32>(bytemuck::pod_collect_to_vec(words)))
}

#[allow(unsafe_code, reason = "NumPy is lent memory that it did not allocate")]
fn array<'py, T: Element + bytemuck::Pod>(
    py: Python<'py>,
    bytes: Bytes,
    shape: &[usize],
    copy: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let payload = Bound::new(py, Payload(bytes))?;
    let values = bytemuck::try_cast_slice::<u8, T>(&payload.get().0).ok();
    let view = values.and_then(|values| ArrayViewD::from_shape(shape, values).ok());
    let view = view.ok_or_else(|| Error::new_err("the daemon sent an image of the wrong size"))?;
    // SAFETY: the array keeps `payload` alive, whose bytes never move or change. It is made read-only
    // before anyone sees it, and NumPy cannot undo that, since its base offers no writable buffer.
    let array = unsafe { PyArrayDyn::borrow_from_array(&view, payload.clone().into_any()) };
    array.try_readwrite()?.make_nonwriteable();
    // NumPy's own copy owns its data, has huge pages, and is made without the GIL.
    if copy { array.call_method0(intern!(py, "copy")) } else { Ok(array.into_any()) }
}
