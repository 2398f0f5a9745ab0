//! Images cut into frames.

use multiplane_client::{self as sdk, SheetOptions};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::argument::{Argument, point};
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

    fn replace(&self, py: Python, source: Source) -> PyResult<()> {
        let options = source.read()?;
        call(py, || self.sheet.replace(options))
    }

    fn free(&self, py: Python) -> PyResult<()> {
        call(py, || self.sheet.free())
    }
}

/// A name, a rectangle and a pivot.
type Frame<'py> = (String, Bound<'py, PyAny>, Option<Bound<'py, PyAny>>);

/// A `multiplane._sheet.Source`.
#[derive(FromPyObject)]
pub struct Source<'py> {
    image: Bound<'py, PyAny>,
    cell: Option<Bound<'py, PyAny>>,
    margin: Bound<'py, PyAny>,
    spacing: Bound<'py, PyAny>,
    frames: Vec<Frame<'py>>,
    pivot: Bound<'py, PyAny>,
    filter: Bound<'py, PyAny>,
}

impl Source<'_> {
    pub fn read(&self) -> PyResult<SheetOptions> {
        let [x, y] = point("pivot", &self.pivot)?;
        let mut options = image(&self.image)?.pivot(x, y).filter(names::FILTER.read(&self.filter)?);
        let margin = Argument::whole("margin").one(&self.margin)?;
        let spacing = Argument::whole("spacing").one(&self.spacing)?;
        const CELL: Argument = Argument::new("cell", "a size (width, height), of shape (2,)");
        if let Some(cell) = &self.cell {
            let [width, height] = CELL.exactly(cell)?;
            options = options.cell(width, height).margin(margin).spacing(spacing);
        } else if (margin, spacing) != (0, 0) {
            return Err(CELL.wrong_value("None, when there is a margin or spacing"));
        }
        for (name, rectangle, pivot) in &self.frames {
            let rectangle = Argument::new("frames", "rectangles (x, y, width, height)").exactly(rectangle)?;
            let pivot = pivot.as_ref().map(|pivot| point("pivots", pivot)).transpose()?;
            options = options.frame(name, rectangle, pivot);
        }
        Ok(options)
    }
}

fn image(image: &Bound<PyAny>) -> PyResult<SheetOptions> {
    const IMAGE: Argument =
        Argument::new("image", "an array of shape (H, W, 4), (H, W, 3) or (H, W), a path, or a file's bytes");
    if let Ok(file) = image.cast::<PyBytes>() {
        return Ok(SheetOptions::encoded(file.as_bytes().to_vec()));
    }
    let texels = colors::read(IMAGE, image)?;
    let (height, width, channels) = match texels.shape[..] {
        [height, width] => (height, width, 1),
        [height, width, channels @ (1 | 3 | 4)] => (height, width, channels),
        _ => return Err(IMAGE.wrong_shape(&texels.shape)),
    };
    let rgba = colors::rgba(texels.values(), channels).into_owned().into_flattened();
    let side = |side: usize| side.try_into().unwrap_or(u32::MAX);
    Ok(SheetOptions::rgba(side(width), side(height), rgba))
}
