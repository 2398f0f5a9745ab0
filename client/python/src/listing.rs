//! The daemon's reports, as the classes of `multiplane._reports`.

use multiplane_client::proto::set_batch::Dressing;
use multiplane_client::proto::set_effect::Of;
use multiplane_client::proto::set_layer::{Focusing, Nesting};
use multiplane_client::proto::set_parallax::Source;
use multiplane_client::proto::{
    BatchInfo, HandshakeResponse, Listing, ParallaxInfo, SetEffect, SetLayerCamera, SheetInfo, TilemapInfo,
    Vec2, Vec3, ViewInfo,
};
use multiplane_client::{BatchKind, proto};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::report::{Fields, fields, report};
use crate::{eye, lighting, mesh, names, style};

type Report<'py> = PyResult<Bound<'py, PyAny>>;
/// A report, and its key.
type Entry<'py> = PyResult<(i64, Bound<'py, PyAny>)>;

pub fn info<'py>(py: Python<'py>, info: &HandshakeResponse) -> Report<'py> {
    macro_rules! named {
        ($($field:ident),*) => {{
            // With no `..`, so that a new limit cannot be overlooked.
            let proto::Limits { $($field),* } = info.limits.unwrap_or_default();
            fields!(py, $($field: $field),*)?
        }};
    }
    let limits = named! {
        message_bytes, message_items, view_side, frame_pixels, sheet_side, sheet_texels, sheet_frames,
        session_texels, objects, scene_rows, frame_rows, frame_overlaps, name_bytes, lease_ms,
        session_rows, outcome_bytes, sheet_total_texels, session_cells, nesting, blur, frame_surfaces,
        frame_surface_pixels, session_list_bytes, text_bytes, text_size, row_points, session_font_bytes,
        emitter_particles, session_mesh_bytes, geometry_vertices, frame_instances, frame_triangles, world_suns
    };
    report! { py, Info {
        version: &info.version,
        backend: info.backend().name(),
        adapter: &info.adapter,
        hardware: info.hardware,
        limits: limits,
    }}
}

pub fn listing(py: Python<'_>, listing: Listing) -> Report<'_> {
    let (scene, layers) = (listing.scene.unwrap_or_default(), || listing.layers.iter());
    let inside = layers().filter_map(|layer| match layer.nesting? {
        Nesting::Inside(outer) => Some((layer.layer, outer)),
        Nesting::Outermost(_) => None,
    });
    let focus = layers().filter_map(|layer| match layer.focusing? {
        Focusing::Focus(point) => Some((layer.layer, pair(Some(point)))),
        Focusing::RemoveFocus(_) => None,
    });
    let screen_layers =
        layers().filter(|layer| layer.screen()).map(|layer| (layer.layer, pair(layer.anchor)));
    let hidden = layers().filter(|layer| layer.visible == Some(false)).map(|layer| layer.layer);
    let (effects, layer_effects) = (PyDict::new(py), PyDict::new(py));
    for set in &listing.effects {
        match set.of {
            Some(Of::Id(id)) => effects.set_item(id, effect(py, set)?)?,
            Some(Of::Layer(layer)) => layer_effects.set_item(layer, effect(py, set)?)?,
            None => {}
        }
    }
    report! { py, Listing {
        scenes: &listing.scenes,
        sheets: by_id(py, &listing.sheets, sheet)?,
        views: by_id(py, &listing.views, view)?,
        batches: by_id(py, &listing.batches, batch)?,
        layers: layers().map(|layer| (layer.layer, names::SORT.name(layer.sort()))).into_py_dict(py)?,
        y_up: scene.y_up(),
        worlds: scene.worlds(),
        screen_layers: screen_layers.into_py_dict(py)?,
        tilemaps: by_id(py, &listing.tilemaps, tilemap)?,
        parallaxes: by_id(py, &listing.parallaxes, parallax)?,
        isometric: scene.isometric.map(|tile| (tile.tile_width(), tile.tile_height(), tile.z_height())),
        tick_rate: scene.tick_rate(),
        interpolate: scene.interpolate(),
        hidden_layers: hidden.collect::<Vec<_>>(),
        inside: inside.into_py_dict(py)?,
        focus: focus.into_py_dict(py)?,
        groups: listing.groups.iter().map(|group| (group.group, group.layer)).into_py_dict(py)?,
        effects: effects,
        layer_effects: layer_effects,
        layer_cameras: by_id(py, &listing.layer_cameras, layer_camera)?,
        fonts: &listing.fonts,
        meshes: by_id(py, &listing.meshes, |py, info| Ok((info.id.into(), mesh::info(py, info)?)))?,
        materials: &listing.materials,
        lighting: lighting::info(py, &listing.lighting.clone().unwrap_or_default())?,
        culling: names::CULLING.name(scene.culling()),
    }}
}

fn by_id<'py, T>(
    py: Python<'py>,
    items: &[T],
    entry: fn(Python<'py>, &T) -> Entry<'py>,
) -> PyResult<Fields<'py>> {
    items.iter().map(|item| entry(py, item)).collect::<PyResult<Vec<_>>>()?.into_py_dict(py)
}

fn sheet<'py>(py: Python<'py>, info: &SheetInfo) -> Entry<'py> {
    let report = report! { py, SheetInfo {
        width: info.width,
        height: info.height,
        frames: info.frames,
        filter: names::FILTER.name(info.filter()),
        names: &info.names,
        clips: &info.clips,
    }};
    Ok((info.id.into(), report?))
}

fn view<'py>(py: Python<'py>, info: &ViewInfo) -> Entry<'py> {
    let (view, camera) = (info.view.clone().unwrap_or_default(), info.camera.unwrap_or_default());
    let choice = view.layers.clone().unwrap_or_default();
    let (layers, except) =
        if choice.except { (None, choice.layers) } else { (Some(choice.layers), Vec::new()) };
    let camera = report! { py, CameraInfo {
        center: pair(camera.center),
        zoom: camera.zoom(),
        rotation: camera.rotation(),
        snap: camera.snap(),
        zoom_y: camera.zoom_y.unwrap_or(camera.zoom()),
    }};
    let report = report! { py, ViewInfo {
        width: view.width(),
        height: view.height(),
        format: names::FORMAT.name(view.format()),
        background: color(view.background()),
        layers: layers,
        layers_except: except,
        cameras: view.cameras.clone().unwrap_or_default().worlds,
        ids: view.ids(),
        channels_first: view.channels_first(),
        encoding: names::ENCODING.name(view.encoding()),
        camera: camera?,
        supersample: pair(view.supersample),
        depth: view.depth(),
        samples: view.samples(),
        eye: eye::info(py, info.eye.unwrap_or_default())?,
    }};
    Ok((view.id.into(), report?))
}

fn batch<'py>(py: Python<'py>, info: &BatchInfo) -> Entry<'py> {
    let batch = info.batch.unwrap_or_default();
    let report = report! { py, BatchInfo {
        rows: info.rows,
        sheet: batch.sheet,
        layer: batch.layer(),
        sort: names::SORT.name(batch.sort()),
        blend: names::BLEND.name(batch.blend()),
        origin: pair(batch.origin),
        visible: batch.visible(),
        plane: batch.plane(),
        shift: pair(batch.shift),
        all_worlds: batch.all_worlds(),
        kind: batch.kind().max(BatchKind::Sprites).name(),
        group: batch.group,
        style: style::info(py, &info.style.clone().unwrap_or_default())?,
        mesh: batch.mesh,
        material: if let Some(Dressing::Material(id)) = batch.dressing { Some(id) } else { None },
        shadows: batch.shadows.unwrap_or(true),
        origin_3d: triple(batch.origin_3d),
    }};
    Ok((batch.id.into(), report?))
}

fn tilemap<'py>(py: Python<'py>, info: &TilemapInfo) -> Entry<'py> {
    let map = info.tilemap.unwrap_or_default();
    let layout = map.layout.unwrap_or_default();
    let report = report! { py, TilemapInfo {
        sheet: map.sheet(),
        layer: map.layer(),
        orientation: names::ORIENTATION.name(layout.orientation()),
        cell: pair(layout.cell),
        origin: pair(map.origin),
        scale: map.scale(),
        blend: names::BLEND.name(map.blend()),
        tint: color(map.tint()),
        visible: map.visible(),
        per_world: map.per_world(),
        plane: map.plane(),
        tile_id: map.tile_id(),
        shift: pair(map.shift),
        parent: map.parent(),
    }};
    Ok((map.id.into(), report?))
}

fn parallax<'py>(py: Python<'py>, info: &ParallaxInfo) -> Entry<'py> {
    let layer = info.parallax.unwrap_or_default();
    let source = layer.source.map(|source| match source {
        Source::Image(image) => image.sheet,
        Source::Tilemap(id) | Source::Batch(id) => id,
    });
    let report = report! { py, ParallaxInfo {
        source: source,
        layer: layer.layer,
        factor: pair(layer.factor),
        center: pair(layer.center),
        offset: pair(layer.offset),
        size: layer.size.map(|size| (size.x, size.y)),
        repeat: (layer.repeat_x, layer.repeat_y),
        scroll: pair(layer.scroll),
        tint: color(layer.tint.unwrap_or(u32::MAX)),
        enabled: layer.enabled.unwrap_or(true),
        uv: pair(info.uv),
        parent: layer.parent,
    }};
    Ok((layer.id.into(), report?))
}

fn effect<'py>(py: Python<'py>, set: &SetEffect) -> Report<'py> {
    let mask = set
        .mask
        .as_ref()
        .filter(|mask| !mask.rect.is_empty() || mask.sheet.is_some() || mask.layer.is_some());
    let mask = mask.map(|mask| {
        report! { py, MaskInfo {
            rect: mask.rect.as_chunks::<4>().0.iter().map(|&rect| rect.into()).collect::<Vec<(_, _, _, _)>>(),
            sheet: mask.sheet,
            frame: mask.frame,
            layer: mask.layer,
            parent: mask.parent,
            invert: mask.invert,
        }}
    });
    report! { py, EffectInfo {
        opacity: &set.opacity,
        blend: names::BLEND.name(set.blend()),
        blur: &set.blur,
        matrix: set.matrix.as_chunks::<5>().0.as_chunks::<4>().0,
        mask: mask.transpose()?,
        ambient: rgbs(&set.ambient),
    }}
}

fn layer_camera<'py>(py: Python<'py>, set: &SetLayerCamera) -> Entry<'py> {
    let proto::Rect { x, y, width, height } = set.viewport.unwrap_or_default();
    let report = report! { py, LayerCameraInfo {
        shows: &set.shows,
        viewport: (x, y, width, height),
        center: set.center.as_chunks().0.iter().map(|&[x, y]| (x, y)).collect::<Vec<_>>(),
        zoom: &set.zoom,
        rotation: &set.rotation,
        parent: set.parent(),
        level: set.level(),
        flip: set.flip(),
        background: color(set.background()),
        eye: set.eye.map(|eye| eye::info(py, eye)).transpose()?,
    }};
    Ok((set.layer.into(), report?))
}

pub fn color(rgba: u32) -> (u8, u8, u8, u8) {
    rgba.to_be_bytes().into()
}

pub fn rgbs(colors: &[u32]) -> Vec<(u8, u8, u8)> {
    colors.iter().map(|&rgba| color(rgba)).map(|(red, green, blue, _)| (red, green, blue)).collect()
}

pub fn triple(point: Option<Vec3>) -> (f64, f64, f64) {
    <[f64; 3]>::from(point.unwrap_or_default()).into()
}

pub fn pair(point: Option<Vec2>) -> (f64, f64) {
    point.map_or((0.0, 0.0), |Vec2 { x, y }| (x, y))
}
