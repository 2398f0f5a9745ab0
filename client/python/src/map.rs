//! Maps made with Tiled, as the fields of the classes of `multiplane._map`.

use multiplane_client::proto::map_property::Value;
use multiplane_client::proto::{MapObject, MapProperty, MapTileset};
use multiplane_client::{self as sdk, MapLayer, MapOptions};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::argument::{flag, point, whole};
use crate::batch::Batch;
use crate::keywords::Keywords;
use crate::listing::{color, pair};
use crate::names;
use crate::parallax::Parallax;
use crate::report::{Fields, fields};
use crate::session::{Session, call};
use crate::sheet::Sheet;
use crate::tilemap::Tilemap;

#[pyclass(frozen, module = "multiplane._native")]
pub struct Map {
    pub session: Session,
    pub map: sdk::Map,
}

#[pymethods]
impl Map {
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Fields<'py>> {
        let (info, layout) = (self.map.info(), self.map.info().layout.unwrap_or_default());
        fields! { py,
            size: (info.width, info.height),
            infinite: info.infinite,
            orientation: names::ORIENTATION.name(layout.orientation()),
            cell: pair(layout.cell),
            bounds: self.map.bounds().rect,
            background: info.background.map(color),
            class_name: &info.class_name,
            properties: properties(py, &info.properties)?,
            sheet: self.map.sheet().map(|sheet| Sheet { sheet }),
            layers: self.map.layers().map(|layer| self.layer(py, layer)).collect::<PyResult<Vec<_>>>()?,
            tilesets: info.tilesets.iter().map(|set| tileset(py, set)).collect::<PyResult<Vec<_>>>()?,
            objects: info.objects.iter().map(|found| object(py, found)).collect::<PyResult<Vec<_>>>()?,
        }
    }

    fn free(&self, py: Python) -> PyResult<()> {
        call(py, || self.map.free())
    }
}

impl Map {
    fn layer<'py>(&self, py: Python<'py>, layer: MapLayer) -> PyResult<Fields<'py>> {
        let (info, session) = (layer.info, || self.session.clone());
        let texts = layer.texts.into_iter().map(|batch| Batch { session: session(), batch });
        fields! { py,
            id: info.id,
            name: &info.name,
            path: &info.path,
            kind: names::last_word(info.kind().as_str_name()),
            class_name: &info.class_name,
            visible: info.visible,
            properties: properties(py, &info.properties)?,
            sheet: layer.sheet.map(|sheet| Sheet { sheet }),
            tilemap: layer.tilemap.map(|tilemap| Tilemap { session: session(), tilemap }),
            sprites: layer.sprites.map(|batch| Batch { session: session(), batch }),
            texts: texts.collect::<Vec<_>>(),
            parallax: layer.parallax.map(|parallax| Parallax { session: session(), parallax }),
        }
    }
}

pub fn options(files: MapOptions, settings: &Keywords) -> PyResult<MapOptions> {
    let applied = settings
        .onto(files)
        .set("layer", whole, MapOptions::layer)?
        .choose(&names::FILTER, MapOptions::filter)?
        .set_xy("offset", point, MapOptions::offset)?
        .set("parallax", flag, MapOptions::parallax)?
        .set("data", flag, MapOptions::data)?;
    Ok(applied.options)
}

fn tileset<'py>(py: Python<'py>, tileset: &MapTileset) -> PyResult<Fields<'py>> {
    let tiles = tileset.tiles.iter().map(|tile| {
        fields! { py,
            id: tile.id,
            frame: tile.frame,
            class_name: &tile.class_name,
            properties: properties(py, &tile.properties)?,
        }
    });
    fields! { py,
        name: &tileset.name,
        class_name: &tileset.class_name,
        first_gid: tileset.first_gid,
        first_frame: tileset.first_frame,
        frames: tileset.frames,
        properties: properties(py, &tileset.properties)?,
        tiles: tiles.collect::<PyResult<Vec<_>>>()?,
    }
}

fn object<'py>(py: Python<'py>, object: &MapObject) -> PyResult<Fields<'py>> {
    fields! { py,
        id: object.id,
        name: &object.name,
        class_name: &object.class_name,
        layer: object.layer,
        shape: names::last_word(object.shape().as_str_name()),
        x: object.x,
        y: object.y,
        width: object.width,
        height: object.height,
        rotation: object.rotation,
        visible: object.visible,
        points: object.points.iter().map(|point| (point.x, point.y)).collect::<Vec<_>>(),
        position: pair(object.position),
        cell: pair(object.cell),
        world: pair(object.world),
        frame: object.frame,
        flip: object.flip,
        text: &object.text,
        properties: properties(py, &object.properties)?,
    }
}

fn properties<'py>(py: Python<'py>, properties: &[MapProperty]) -> PyResult<Fields<'py>> {
    let all = PyDict::new(py);
    for MapProperty { name, value } in properties {
        let value = match value {
            Some(Value::Text(text) | Value::File(text)) => text.into_py_any(py),
            Some(Value::Integer(integer)) => integer.into_py_any(py),
            Some(Value::Number(number)) => number.into_py_any(py),
            Some(Value::Flag(flag)) => flag.into_py_any(py),
            Some(Value::Color(rgba)) => color(*rgba).into_py_any(py),
            Some(Value::Object(id)) => id.into_py_any(py),
            None => Ok(py.None()),
        };
        all.set_item(name, value?)?;
    }
    Ok(all)
}
