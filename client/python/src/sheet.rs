//! Images cut into frames.

use std::path::PathBuf;

use multiplane_client::proto::{RawImage, SheetFrame, Trim};
use multiplane_client::{self as sdk, Clip, SheetOptions};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::argument::{Argument, flag, pair, point, whole};
use crate::error::{BadValue, exception};
use crate::keywords::Keywords;
use crate::session::call;
use crate::{colors, names};

#[pyclass(frozen, module = "multiplane._native")]
pub struct Sheet {
    pub sheet: sdk::Sheet,
}

#[pymethods]
impl Sheet {
    #[getter]
    fn id(&self) -> u32 {
        self.sheet.id()
    }

    fn frame(&self, name: &str) -> Option<u32> {
        self.sheet.frame(name)
    }

    fn clip(&self, name: &str) -> Option<i32> {
        self.sheet.clip(name)
    }

    fn replace(&self, py: Python, source: Source) -> PyResult<()> {
        let options = source.read(py, &self.sheet.server())?;
        call(py, || self.sheet.replace(options))
    }

    fn free(&self, py: Python) -> PyResult<()> {
        call(py, || self.sheet.free())
    }
}

/// A `multiplane._sheet.Source`.
#[derive(FromPyObject)]
pub struct Source<'py> {
    /// Only one of these three is used: the first that is given.
    path: Option<PathBuf>,
    pages: Option<Vec<Bound<'py, PyAny>>>,
    image: Bound<'py, PyAny>,
    cell: Option<Bound<'py, PyAny>>,
    margin: Bound<'py, PyAny>,
    spacing: Bound<'py, PyAny>,
    frames: Vec<(String, Keywords<'py>)>,
    clips: Vec<(String, Vec<Bound<'py, PyAny>>, Keywords<'py>)>,
    pivot: Option<Bound<'py, PyAny>>,
    filter: Bound<'py, PyAny>,
    /// A path, a file's bytes or an array.
    normals: Option<Bound<'py, PyAny>>,
}

impl Source<'_> {
    pub fn read(&self, py: Python, server: &sdk::Server) -> PyResult<SheetOptions> {
        let (cut, mut trial) = (self.cut(py)?, None);
        let options = self.with_clips(cut.clone(), |name| {
            if self.path.is_none() || !self.frames.is_empty() {
                return Ok(self
                    .frames
                    .iter()
                    .position(|frame| frame.0 == name && !name.is_empty())
                    .map(|at| at as u32));
            }
            // Only the daemon knows the names in a document, so it is sent once without the clips.
            if trial.is_none() {
                trial = Some(call(py, || server.sheet(cut.clone()))?);
            }
            Ok(trial.as_ref().and_then(|sheet| sheet.frame(name)))
        });
        trial.map_or(Ok(()), |sheet| call(py, || sheet.free())).and(options)
    }

    fn with_clips(
        &self,
        mut options: SheetOptions,
        mut named: impl FnMut(&str) -> PyResult<Option<u32>>,
    ) -> PyResult<SheetOptions> {
        for (name, frames, settings) in &self.clips {
            let frames = frames.iter().map(|given| frame("each frame in clips", given, &mut named));
            let applied = settings
                .onto(Clip::new(name, frames.collect::<PyResult<Vec<_>>>()?))
                .set("ms", durations, Clip::milliseconds)?
                .set("ticks", durations, Clip::ticks)?
                .choose(&names::PLAY, Clip::play)?
                .set("tile", |name, tile| frame(name, tile, &mut named), Clip::tile)?;
            options = options.clip(applied.options);
        }
        Ok(options)
    }

    fn cut(&self, py: Python) -> PyResult<SheetOptions> {
        let image = match (&self.path, &self.pages, self.image.cast::<PyBytes>()) {
            (Some(path), ..) => py.detach(|| SheetOptions::file(path)).map_err(exception)?,
            (_, Some(pages), _) => SheetOptions::pages(
                pages.iter().map(|page| raw("image", page)).collect::<PyResult<Vec<_>>>()?,
            ),
            (.., Ok(file)) => SheetOptions::encoded(file.as_bytes().to_vec()),
            _ => raw("image", &self.image).map(|raw| SheetOptions::rgba(raw.width, raw.height, raw.rgba))?,
        };
        let mut options = image.filter(names::FILTER.read(&self.filter)?);
        if let Some(normals) = &self.normals {
            options = match normals.cast::<PyBytes>() {
                Ok(file) => options.normals_encoded(file.as_bytes().to_vec()),
                Err(_) if normals.is_instance_of::<PyString>() => {
                    let path: PathBuf = normals.extract()?;
                    py.detach(|| options.normals_file(path)).map_err(exception)?
                }
                Err(_) => raw("normals", normals)
                    .map(|raw| options.normals_rgba(raw.width, raw.height, raw.rgba))?,
            };
        }
        if let Some(pivot) = &self.pivot {
            let [x, y] = point("pivot", pivot)?;
            options = options.pivot(x, y);
        }
        let margin = Argument::whole("margin").one(&self.margin)?;
        let spacing = Argument::whole("spacing").one(&self.spacing)?;
        const CELL: Argument = Argument::new("cell", "a size (width, height), of shape (2,)");
        if let Some(cell) = &self.cell {
            let [width, height] = CELL.exactly(cell)?;
            options = options.cell(width, height).margin(margin).spacing(spacing);
        } else if (margin, spacing) != (0, 0) {
            return Err(CELL.wrong_value("None, when there is a margin or spacing"));
        }
        for (name, settings) in &self.frames {
            options = options.packed_frame(packed_frame(name, settings)?);
        }
        Ok(options)
    }
}

/// A frame by its number or its name.
pub fn frame(
    argument: &'static str,
    frame: &Bound<PyAny>,
    named: impl FnOnce(&str) -> PyResult<Option<u32>>,
) -> PyResult<u32> {
    let Ok(name) = frame.cast::<PyString>() else {
        return Argument::new(argument, "the number or the name of a frame").one(frame);
    };
    let name = name.to_string_lossy();
    let unknown =
        || BadValue::new_err(format!("{argument} must be in the sheet, which has no frame named '{name}'"));
    named(&name)?.ok_or_else(unknown)
}

fn durations(name: &'static str, value: &Bound<PyAny>) -> PyResult<Vec<f64>> {
    Ok(Argument::new(name, "one duration, or one for each frame").list(value)?.values().to_vec())
}

fn packed_frame(name: &str, settings: &Keywords) -> PyResult<SheetFrame> {
    let rect =
        |name, rect: &Bound<PyAny>| Argument::new(name, "rectangles (x, y, width, height)").exactly(rect);
    let [x, y, width, height] = settings.need("rect", |_, given| rect("frames", given))?;
    Ok(SheetFrame {
        name: name.to_owned(),
        x,
        y,
        width,
        height,
        pivot: settings.get("pivots", point)?.map(Into::into),
        page: settings.get("page", whole)?.unwrap_or(0),
        rotated: settings.get("rotated", flag)?.unwrap_or(false),
        trim: settings.get("trim", rect)?.map(|[x, y, width, height]| Trim { x, y, width, height }),
        scale: settings.get("scale", pair)?.map(Into::into),
        tile_offset: settings.get("tile_offset", point)?.map(Into::into),
    })
}

pub fn raw(name: &'static str, image: &Bound<PyAny>) -> PyResult<RawImage> {
    let argument =
        Argument::new(name, "an array of shape (H, W, 4), (H, W, 3) or (H, W), a path, or a file's bytes");
    let texels = colors::read(argument, image)?;
    let (height, width, channels) = match texels.shape[..] {
        [height, width] => (height, width, 1),
        [height, width, channels @ (1 | 3 | 4)] => (height, width, channels),
        _ => return Err(argument.wrong_shape(&texels.shape)),
    };
    let rgba = colors::rgba(texels.values(), channels).into_owned().into_flattened();
    let side = |side: usize| side.try_into().unwrap_or(u32::MAX);
    Ok(RawImage { width: side(width), height: side(height), rgba: rgba.into() })
}
