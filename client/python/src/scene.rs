//! A scene, and its frames.

use std::path::PathBuf;

use multiplane_client::{self as sdk, BatchKind, MapOptions, Moment, SceneOptions, Tick};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyString};

use crate::argument::{self, Argument, flag, number, whole};
use crate::batch::{self, Batch};
use crate::error::exception;
use crate::image::Rendered;
use crate::keywords::Keywords;
use crate::map::{self, Map};
use crate::parallax::{self, Parallax};
use crate::pending::Pending;
use crate::session::{Session, call};
use crate::sheet::Sheet;
use crate::tilemap::{self, Tilemap};
use crate::view::{self, View};
use crate::{Given, layer, lighting, listing, names, style};

#[pyclass(frozen, module = "multiplane._native")]
pub struct Scene {
    pub session: Session,
    pub scene: sdk::Scene,
    #[pyo3(get)]
    pub worlds: Option<u32>,
}

#[pymethods]
impl Scene {
    #[getter]
    fn id(&self) -> u32 {
        self.scene.id()
    }

    fn view(&self, py: Python, settings: Keywords) -> PyResult<View> {
        let (options, cameras) = view::options(&settings)?;
        let cameras = cameras.or(self.worlds.map(|worlds| worlds as usize));
        Ok(View {
            session: self.session.clone(),
            view: call(py, || self.scene.view(options))?,
            stacked: cameras.is_some(),
            cameras: cameras.unwrap_or(1).into(),
        })
    }

    fn batch(&self, py: Python, kind: &str, sheet: Option<&Sheet>, settings: Keywords) -> PyResult<Batch> {
        let kind =
            BatchKind::from_str_name(&format!("BATCH_KIND_{}", kind.to_uppercase())).unwrap_or_default();
        let (options, style) = (batch::options(&settings)?, style::style(&settings)?);
        let (mesh, material) =
            (batch::mesh(&settings)?, batch::material(&settings, &self.session)?.flatten());
        let batch = call(py, || match mesh {
            Some(mesh) => self.scene.meshes(&mesh, material.as_ref(), options),
            None => self.scene.batch(kind, sheet.map(|sheet| &sheet.sheet), options, style),
        })?;
        Ok(Batch { session: self.session.clone(), batch })
    }

    fn tilemap(&self, py: Python, sheet: &Sheet, settings: Keywords, cells: Keywords) -> PyResult<Tilemap> {
        let (options, (at, size, tiles)) = (tilemap::options(&settings)?, tilemap::rectangle(&cells)?);
        let tilemap = call(py, || self.scene.filled_tilemap(&sheet.sheet, options, at, size, tiles))?;
        Ok(Tilemap { session: self.session.clone(), tilemap })
    }

    fn parallax(&self, py: Python, source: parallax::Source, settings: Keywords) -> PyResult<Parallax> {
        let (source, options) = (source.read(&settings)?, parallax::options(&settings)?);
        let parallax = call(py, || self.scene.parallax(source, options))?;
        Ok(Parallax { session: self.session.clone(), parallax })
    }

    fn load(&self, py: Python, path: PathBuf, settings: Keywords) -> PyResult<Map> {
        let options = map::options(py.detach(|| MapOptions::file(path)).map_err(exception)?, &settings)?;
        Ok(Map { session: self.session.clone(), map: call(py, || self.scene.load(options))? })
    }

    fn layer(&self, py: Python, settings: Keywords) -> PyResult<()> {
        let (number, options) = (settings.need("layer", whole)?, layer::options(&settings)?);
        let effect = Some(layer::effect(&settings)?).filter(|effect| !effect.is_empty());
        call(py, || self.scene.layer_with(number, Some(options), effect, None))
    }

    fn clear_layer_effect(&self, py: Python, layer: &Bound<PyAny>) -> PyResult<()> {
        let layer = whole("layer", layer)?;
        call(py, || self.scene.clear_layer_effect(layer))
    }

    fn layer_camera(&self, py: Python, settings: Keywords) -> PyResult<()> {
        let (number, options) = (settings.need("layer", whole)?, layer::options(&settings)?);
        let camera = layer::camera(&settings)?;
        call(py, || self.scene.layer_with(number, Some(options), None, Some(camera)))
    }

    fn clear_layer_camera(&self, py: Python, layer: &Bound<PyAny>) -> PyResult<()> {
        let layer = whole("layer", layer)?;
        call(py, || self.scene.clear_layer_camera(layer))
    }

    fn effect(&self, py: Python, id: u32, settings: Keywords) -> PyResult<()> {
        let effect = layer::effect(&settings)?;
        call(py, || self.scene.effect(id, effect))
    }

    fn clear_effect(&self, py: Python, id: u32) -> PyResult<()> {
        call(py, || self.scene.clear_effect(id))
    }

    fn group(&self, py: Python, settings: Keywords) -> PyResult<()> {
        let (group, layer) = (settings.need("group", whole)?, settings.get("layer", whole)?);
        call(py, || self.scene.group(group, layer))
    }

    fn configure(&self, settings: Keywords) -> PyResult<()> {
        self.session.check()?;
        self.scene.configure(options(&settings)?);
        Ok(())
    }

    fn lighting(&self, settings: Keywords) -> PyResult<()> {
        self.session.check()?;
        self.scene.lighting(lighting::lighting(&settings)?);
        Ok(())
    }

    fn reset(&self, worlds: &Bound<PyAny>, clear: &Bound<PyAny>) -> PyResult<()> {
        self.session.check()?;
        self.scene.reset(&argument::worlds("worlds", worlds)?, flag("clear", clear)?);
        Ok(())
    }

    fn render(
        &self,
        py: Python,
        views: Vec<Bound<View>>,
        tick: Given,
        fraction: Given,
    ) -> PyResult<Rendered> {
        let (moment, views) = (moment(tick, fraction)?, handles(&views));
        call(py, || self.scene.render_at(moment, &views)).map(Rendered)
    }

    fn submit(&self, py: Python, views: Vec<Bound<View>>, tick: Given, fraction: Given) -> PyResult<Pending> {
        self.session.check()?;
        let (moment, views) = (moment(tick, fraction)?, handles(&views));
        Ok(Pending::new(self.session.clone(), py.detach(|| self.scene.render_at(moment, &views))))
    }

    fn offer(&self, py: Python, views: Vec<Bound<View>>, tick: Given, fraction: Given) -> PyResult<()> {
        let (moment, views) = (moment(tick, fraction)?, handles(&views));
        call(py, || self.scene.offer_at(moment, &views))
    }

    /// Dropping it unanswered takes nothing from the scene.
    fn next_latest(&self) -> Pending {
        Pending::new(self.session.clone(), self.scene.next_latest())
    }

    fn list<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        listing::listing(py, call(py, || self.scene.list())?)
    }

    fn free(&self, py: Python) -> PyResult<()> {
        call(py, || self.scene.free())
    }
}

fn handles<'a>(views: &'a [Bound<View>]) -> Vec<&'a sdk::View> {
    views.iter().map(|view| &view.get().view).collect()
}

pub fn options(settings: &Keywords) -> PyResult<SceneOptions> {
    let applied = settings
        .onto(SceneOptions::new())
        .set("worlds", whole, SceneOptions::worlds)?
        .set("y_up", flag, SceneOptions::y_up)?
        .set("tick_rate", number, SceneOptions::tick_rate)?
        .set("interpolate", flag, SceneOptions::interpolate)?
        .choose(&names::CULLING, SceneOptions::culling)?;
    let (options, Some(isometric)) = (applied.options, settings.given("isometric")?) else {
        return Ok(applied.options);
    };
    const ISOMETRIC: Argument = Argument::new(
        "isometric",
        "True, False, (tile_width, tile_height) or (tile_width, tile_height, z_height)",
    );
    let numbers = ISOMETRIC.or_booleans().list::<f64>(&isometric)?;
    match (&numbers.shape[..], numbers.values()) {
        ([], [0.0]) => Ok(options),
        ([], [1.0]) => Ok(options.isometric(64.0, 32.0)),
        (_, &[width, height]) => Ok(options.isometric(width, height)),
        (_, &[width, height, z]) => Ok(options.isometric(width, height).z_height(z)),
        (shape, _) => Err(ISOMETRIC.wrong_shape(shape)),
    }
}

pub fn moment(tick: Given, fraction: Given) -> PyResult<Moment> {
    let fraction = fraction.map(|fraction| number("fraction", fraction)).transpose()?;
    Ok(Moment { tick: read_tick(tick)?, fraction })
}

fn read_tick(tick: Given) -> PyResult<Tick> {
    const TICK: Argument = Argument::new("tick", "an integer from 0 to 2**64 - 1, 'keep' or None");
    let Some(tick) = tick else { return Ok(Tick::Next) };
    if tick.cast::<PyString>().is_ok_and(|text| text == "keep") {
        return Ok(Tick::Keep);
    }
    match tick.extract() {
        Ok(number) if !tick.is_instance_of::<PyBool>() => Ok(Tick::At(number)),
        _ => Err(TICK.wrong_value(tick.repr()?)),
    }
}
