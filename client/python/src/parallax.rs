//! Layers that slide against the camera.

use multiplane_client::{self as sdk, ParallaxOptions};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::argument::{Argument, flag, pair, whole};
use crate::batch::Batch;
use crate::error::BadValue;
use crate::keywords::Keywords;
use crate::session::{Session, call};
use crate::sheet::Sheet;
use crate::tilemap::Tilemap;
use crate::view::View;
use crate::{colors, names};

#[pyclass(frozen, module = "multiplane._native")]
pub struct Parallax {
    pub session: Session,
    pub parallax: sdk::Parallax,
}

#[pymethods]
impl Parallax {
    #[getter]
    fn id(&self) -> u32 {
        self.parallax.id()
    }

    fn replace(&self, py: Python, source: Source, settings: Keywords) -> PyResult<()> {
        let (source, options) = (source.read(&settings)?, options(&settings)?);
        call(py, || self.parallax.replace(source, options))
    }

    fn configure(&self, settings: Keywords) -> PyResult<()> {
        self.session.check()?;
        let (uv, offset) = (settings.get("uv", pair)?, settings.get("offset", pair)?);
        let (tint, enabled) = (settings.get("tint", colors::one)?, settings.get("enabled", flag)?);
        uv.inspect(|&[u, v]| self.parallax.set_uv(u, v));
        offset.inspect(|&[x, y]| self.parallax.set_offset(x, y));
        tint.inspect(|&tint| self.parallax.set_tint(tint));
        enabled.inspect(|&enabled| self.parallax.enable(enabled));
        Ok(())
    }

    fn uv(&self, py: Python) -> PyResult<(f64, f64)> {
        call(py, || self.parallax.uv()).map(Into::into)
    }

    fn offsets(&self, py: Python, view: &View) -> PyResult<Vec<[f64; 2]>> {
        call(py, || self.parallax.offsets(&view.view))
    }

    fn offset_at(&self, py: Python, camera: &Bound<PyAny>) -> PyResult<[f64; 2]> {
        let camera = Argument::new("camera", "a view, or a point (x, y)").exactly(camera)?;
        call(py, || self.parallax.offset_at(camera))
    }

    fn free(&self, py: Python) -> PyResult<()> {
        call(py, || self.parallax.free())
    }
}

#[derive(FromPyObject)]
pub enum Source<'py> {
    Sheet(Bound<'py, Sheet>),
    Tilemap(Bound<'py, Tilemap>),
    Batch(Bound<'py, Batch>),
}

impl Source<'_> {
    pub fn read(&self, settings: &Keywords) -> PyResult<sdk::Source<'_>> {
        let rect =
            settings.get("rect", |name, rect| Argument::new(name, "(x, y, width, height)").exactly(rect))?;
        match (self, settings.given("frame")?, rect) {
            (Source::Sheet(sheet), frame, rect) => {
                let sheet = &sheet.get().sheet;
                let frame =
                    frame.map(|frame| crate::sheet::frame("frame", &frame, |name| Ok(sheet.frame(name))));
                Ok(sdk::Source::Image { sheet, frame: frame.transpose()?.unwrap_or(0), rect })
            }
            (Source::Tilemap(tilemap), None, None) => Ok((&tilemap.get().tilemap).into()),
            (Source::Batch(batch), None, None) => Ok((&batch.get().batch).into()),
            _ => Err(BadValue::new_err("frame and rect must be None unless the source is a sheet")),
        }
    }
}

pub fn options(settings: &Keywords) -> PyResult<ParallaxOptions> {
    let applied = settings
        .onto(ParallaxOptions::new())
        .choose(&names::PRESET, ParallaxOptions::preset)?
        .set("layer", whole, ParallaxOptions::layer)?
        .set_xy("factor", pair, ParallaxOptions::factor)?
        .set_xy("center", pair, ParallaxOptions::center)?
        .set_xy("offset", pair, ParallaxOptions::offset)?
        .set_xy("size", pair, ParallaxOptions::size)?
        .set_xy("repeat", repeat, ParallaxOptions::repeat)?
        .set_xy("scroll", pair, ParallaxOptions::scroll)?
        .choose(&names::BLEND, ParallaxOptions::blend)?
        .set("tint", colors::one, ParallaxOptions::tint)?
        .set("enabled", flag, ParallaxOptions::enabled)?
        .set("parent", whole, ParallaxOptions::parent)?
        .set("plane", flag, ParallaxOptions::plane)?;
    Ok(applied.options)
}

fn repeat(name: &'static str, value: &Bound<PyAny>) -> PyResult<[bool; 2]> {
    let argument =
        Argument::new(name, "True, False, 'x', 'y' or a pair of booleans").or_booleans().at_most(1);
    match value.cast::<PyString>() {
        Ok(axis) if axis == "x" || axis == "y" => Ok([axis == "x", axis == "y"]),
        Ok(_) => Err(argument.wrong_value(value.repr()?)),
        Err(_) => Ok(argument.both::<u8>(value)?.map(|repeats| repeats == 1)),
    }
}
