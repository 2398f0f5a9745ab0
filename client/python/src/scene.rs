//! A scene, and its frames.

use multiplane_client::{self as sdk, Tick};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyString};

use crate::argument::{Argument, flag};
use crate::image::Rendered;
use crate::pending::Pending;
use crate::session::{Session, call};
use crate::sheet::Sheet;
use crate::sprites::{self, Sprites};
use crate::view::{self, View};
use crate::{Given, listing, names};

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

    fn view(&self, py: Python, settings: view::Settings) -> PyResult<View> {
        let (options, cameras) = settings.read()?;
        let cameras = cameras.or(self.worlds.map(|worlds| worlds as usize));
        Ok(View {
            session: self.session.clone(),
            scene: self.scene.clone(),
            view: call(py, || self.scene.view(options))?,
            stacked: cameras.is_some(),
            cameras: cameras.unwrap_or(1).into(),
        })
    }

    fn sprites(&self, py: Python, sheet: &Sheet, settings: sprites::Settings) -> PyResult<Sprites> {
        let options = settings.read()?;
        let sprites = call(py, || self.scene.sprites(&sheet.sheet, options))?;
        Ok(Sprites { session: self.session.clone(), sprites })
    }

    fn sort_layer(&self, py: Python, layer: &Bound<PyAny>, sort: &Bound<PyAny>) -> PyResult<()> {
        let (layer, sort) = (Argument::whole("layer").one(layer)?, names::SORT.read(sort)?);
        call(py, || self.scene.sort_layer(layer, sort))
    }

    fn reset(&self, worlds: &Bound<PyAny>, clear: &Bound<PyAny>) -> PyResult<()> {
        self.session.check()?;
        let worlds =
            Argument::new("worlds", "world numbers of shape (N,), or a boolean mask").indices(worlds)?;
        self.scene.reset(worlds.values(), flag("clear", clear)?);
        Ok(())
    }

    fn render(&self, py: Python, views: Vec<Bound<View>>, tick: Given) -> PyResult<Rendered> {
        let (tick, views) = (read_tick(tick)?, handles(&views));
        call(py, || self.scene.render_at(tick, &views)).map(Rendered)
    }

    fn submit(&self, py: Python, views: Vec<Bound<View>>, tick: Given) -> PyResult<Pending> {
        self.session.check()?;
        let (tick, views) = (read_tick(tick)?, handles(&views));
        Ok(Pending::new(self.session.clone(), py.detach(|| self.scene.render_at(tick, &views))))
    }

    fn offer(&self, py: Python, views: Vec<Bound<View>>, tick: Given) -> PyResult<()> {
        let (tick, views) = (read_tick(tick)?, handles(&views));
        call(py, || self.scene.offer_at(tick, &views))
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

pub fn read_tick(tick: Given) -> PyResult<Tick> {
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
