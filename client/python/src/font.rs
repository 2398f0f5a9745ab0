//! Fonts for texts.

use multiplane_client::{self as sdk, FontFile};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::session::call;

#[pyclass(frozen, module = "multiplane._native")]
pub struct Font {
    pub font: sdk::Font,
}

#[pymethods]
impl Font {
    #[getter]
    fn id(&self) -> u32 {
        self.font.id()
    }

    fn replace(&self, py: Python, source: &Bound<PyAny>) -> PyResult<()> {
        let file = file(source)?;
        call(py, || self.font.replace(file))
    }

    fn free(&self, py: Python) -> PyResult<()> {
        call(py, || self.font.free())
    }
}

/// From bytes or a path.
pub fn file(source: &Bound<PyAny>) -> PyResult<FontFile> {
    match source.cast::<PyBytes>() {
        Ok(bytes) => Ok(bytes.as_bytes().into()),
        Err(_) => source.extract().map(FontFile::Path),
    }
}
