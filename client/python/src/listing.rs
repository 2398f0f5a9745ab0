//! The daemon's reports, as the classes of `multiplane._reports`.

use multiplane_client::proto::{BatchInfo, HandshakeResponse, Listing, SheetInfo, Vec2, ViewInfo};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyTuple};

use crate::names;

pub fn info<'py>(py: Python<'py>, info: &HandshakeResponse) -> PyResult<Bound<'py, PyAny>> {
    let limits = info.limits.unwrap_or_default();
    macro_rules! named {
        ($($field:ident),*) => { [$((stringify!($field), limits.$field)),*].into_py_dict(py)? };
    }
    let limits = named! {
        message_bytes, message_items, view_side, frame_pixels, sheet_side, sheet_texels, sheet_frames,
        session_texels, objects, scene_rows, frame_rows, frame_overlaps, name_bytes, lease_ms
    };
    report(py, "Info", (&info.version, info.backend().name(), &info.adapter, info.hardware, limits))
}

pub fn listing(py: Python<'_>, listing: Listing) -> PyResult<Bound<'_, PyAny>> {
    let sheets = listing.sheets.iter().map(|info| Ok((info.id, sheet(py, info)?)));
    let views = listing.views.into_iter().map(|info| view(py, info));
    let batches = listing.batches.iter().map(|info| batch(py, info));
    let layers = listing.layers.iter().map(|layer| (layer.layer, names::SORT.name(layer.sort())));
    let fields = (
        listing.scenes,
        sheets.collect::<PyResult<Vec<_>>>()?.into_py_dict(py)?,
        views.collect::<PyResult<Vec<_>>>()?.into_py_dict(py)?,
        batches.collect::<PyResult<Vec<_>>>()?.into_py_dict(py)?,
        layers.into_py_dict(py)?,
        listing.y_up,
        listing.worlds,
    );
    report(py, "Listing", fields)
}

fn sheet<'py>(py: Python<'py>, info: &SheetInfo) -> PyResult<Bound<'py, PyAny>> {
    let filter = names::FILTER.name(info.filter());
    report(py, "SheetInfo", (info.width, info.height, info.frames, filter, &info.names))
}

fn view(py: Python<'_>, info: ViewInfo) -> PyResult<(u32, Bound<'_, PyAny>)> {
    let (view, camera) = (info.view.unwrap_or_default(), info.camera.unwrap_or_default());
    let choice = view.layers.clone().unwrap_or_default();
    let (layers, except) =
        if choice.except { (None, choice.layers) } else { (Some(choice.layers), Vec::new()) };
    let fields = (
        view.width(),
        view.height(),
        names::FORMAT.name(view.format()),
        PyTuple::new(py, view.background().to_be_bytes())?,
        layers,
        except,
        view.cameras.clone().unwrap_or_default().worlds,
        view.ids(),
        view.channels_first(),
        names::ENCODING.name(view.encoding()),
        report(py, "CameraInfo", (pair(camera.center), camera.zoom(), camera.rotation(), camera.snap()))?,
    );
    Ok((view.id, report(py, "ViewInfo", fields)?))
}

fn batch<'py>(py: Python<'py>, info: &BatchInfo) -> PyResult<(u32, Bound<'py, PyAny>)> {
    let batch = info.batch.unwrap_or_default();
    let (sort, blend) = (names::SORT.name(batch.sort()), names::BLEND.name(batch.blend()));
    let fields = (info.rows, batch.sheet(), batch.layer(), sort, blend, pair(batch.origin), batch.visible());
    Ok((batch.id, report(py, "BatchInfo", fields)?))
}

fn pair(point: Option<Vec2>) -> (f64, f64) {
    point.map_or((0.0, 0.0), |Vec2 { x, y }| (x, y))
}

fn report<'py>(py: Python<'py>, class: &str, fields: impl PyCallArgs<'py>) -> PyResult<Bound<'py, PyAny>> {
    py.import("multiplane._reports")?.call_method1(class, fields)
}
