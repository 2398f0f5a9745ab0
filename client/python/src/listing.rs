//! The daemon's reports, as the classes of `multiplane._reports`.

use multiplane_client::proto::set_parallax::Source;
use multiplane_client::proto::{
    BatchInfo, HandshakeResponse, Listing, ParallaxInfo, SheetInfo, TilemapInfo, Vec2, ViewInfo,
};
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
        session_texels, objects, scene_rows, frame_rows, frame_overlaps, name_bytes, lease_ms,
        session_rows, outcome_bytes, sheet_total_texels, session_cells
    };
    report(py, "Info", (&info.version, info.backend().name(), &info.adapter, info.hardware, limits))
}

pub fn listing(py: Python<'_>, listing: Listing) -> PyResult<Bound<'_, PyAny>> {
    let sheets = listing.sheets.iter().map(|info| Ok((info.id, sheet(py, info)?)));
    let views = listing.views.into_iter().map(|info| view(py, info));
    let batches = listing.batches.iter().map(|info| batch(py, info));
    let layers = listing.layers.iter().map(|layer| (layer.layer, names::SORT.name(layer.sort())));
    let screen_layers = listing.layers.iter().filter(|layer| layer.screen());
    let tilemaps = listing.tilemaps.iter().map(|info| tilemap(py, info));
    let parallaxes = listing.parallaxes.iter().map(|info| parallax(py, info));
    let scene = listing.scene.unwrap_or_default();
    let settings = (
        scene.isometric.map(|tile| (tile.tile_width(), tile.tile_height(), tile.z_height())),
        scene.tick_rate(),
        scene.interpolate(),
    );
    let fields = (
        listing.scenes,
        sheets.collect::<PyResult<Vec<_>>>()?.into_py_dict(py)?,
        views.collect::<PyResult<Vec<_>>>()?.into_py_dict(py)?,
        batches.collect::<PyResult<Vec<_>>>()?.into_py_dict(py)?,
        layers.into_py_dict(py)?,
        scene.y_up(),
        scene.worlds(),
        screen_layers.map(|layer| (layer.layer, pair(layer.anchor))).into_py_dict(py)?,
        tilemaps.collect::<PyResult<Vec<_>>>()?.into_py_dict(py)?,
        parallaxes.collect::<PyResult<Vec<_>>>()?.into_py_dict(py)?,
    );
    let fields = fields.into_pyobject(py)?.add(settings)?;
    report(py, "Listing", fields.cast_into::<PyTuple>()?)
}

fn sheet<'py>(py: Python<'py>, info: &SheetInfo) -> PyResult<Bound<'py, PyAny>> {
    let filter = names::FILTER.name(info.filter());
    report(py, "SheetInfo", (info.width, info.height, info.frames, filter, &info.names, &info.clips))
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
        color(view.background()),
        layers,
        except,
        view.cameras.clone().unwrap_or_default().worlds,
        view.ids(),
        view.channels_first(),
        names::ENCODING.name(view.encoding()),
        report(
            py,
            "CameraInfo",
            (
                pair(camera.center),
                camera.zoom(),
                camera.rotation(),
                camera.snap(),
                camera.zoom_y.unwrap_or(camera.zoom()),
            ),
        )?,
        pair(view.supersample),
    );
    Ok((view.id, report(py, "ViewInfo", fields)?))
}

fn batch<'py>(py: Python<'py>, info: &BatchInfo) -> PyResult<(u32, Bound<'py, PyAny>)> {
    let batch = info.batch.unwrap_or_default();
    let (sort, blend) = (names::SORT.name(batch.sort()), names::BLEND.name(batch.blend()));
    let fields = (
        info.rows,
        batch.sheet(),
        batch.layer(),
        sort,
        blend,
        pair(batch.origin),
        batch.visible(),
        batch.plane(),
        pair(batch.shift),
        batch.all_worlds(),
    );
    Ok((batch.id, report(py, "BatchInfo", fields)?))
}

fn tilemap<'py>(py: Python<'py>, info: &TilemapInfo) -> PyResult<(u32, Bound<'py, PyAny>)> {
    let map = info.tilemap.unwrap_or_default();
    let layout = map.layout.unwrap_or_default();
    let fields = (
        map.sheet(),
        map.layer(),
        names::ORIENTATION.name(layout.orientation()),
        pair(layout.cell),
        pair(map.origin),
        map.scale(),
        names::BLEND.name(map.blend()),
        color(map.tint()),
        map.visible(),
        map.per_world(),
        map.plane(),
        map.tile_id(),
    );
    let fields = fields.into_pyobject(py)?.add((pair(map.shift),))?;
    Ok((map.id, report(py, "TilemapInfo", fields.cast_into::<PyTuple>()?)?))
}

fn parallax<'py>(py: Python<'py>, info: &ParallaxInfo) -> PyResult<(u32, Bound<'py, PyAny>)> {
    let layer = info.parallax.unwrap_or_default();
    let source = layer.source.map(|source| match source {
        Source::Image(image) => image.sheet,
        Source::Tilemap(id) | Source::Batch(id) => id,
    });
    let fields = (
        source,
        layer.layer,
        pair(layer.factor),
        pair(layer.center),
        pair(layer.offset),
        layer.size.map(|size| (size.x, size.y)),
        (layer.repeat_x, layer.repeat_y),
        pair(layer.scroll),
        color(layer.tint.unwrap_or(u32::MAX)),
        layer.enabled.unwrap_or(true),
        pair(info.uv),
    );
    Ok((layer.id, report(py, "ParallaxInfo", fields)?))
}

pub fn color(rgba: u32) -> (u8, u8, u8, u8) {
    rgba.to_be_bytes().into()
}

pub fn pair(point: Option<Vec2>) -> (f64, f64) {
    point.map_or((0.0, 0.0), |Vec2 { x, y }| (x, y))
}

fn report<'py>(py: Python<'py>, class: &str, fields: impl PyCallArgs<'py>) -> PyResult<Bound<'py, PyAny>> {
    py.import("multiplane._reports")?.call_method1(class, fields)
}
