//! A session with a daemon.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use multiplane_client::{self as sdk, Address, Launch};
use pyo3::prelude::*;

use crate::argument::{Argument, whole};
use crate::error::BadValue;
use crate::font::{self, Font};
use crate::keywords::Keywords;
use crate::material::{self, Material};
use crate::mesh::{self, Mesh};
use crate::scene::{self, Scene};
use crate::session::{Session, call};
use crate::sheet::{Sheet, Source};
use crate::{Given, listing, names};

#[pyclass(frozen, module = "multiplane._native")]
pub struct Server {
    session: Session,
    server: sdk::Server,
}

#[pymethods]
impl Server {
    #[staticmethod]
    fn launch(
        py: Python,
        program: PathBuf,
        backend: &Bound<PyAny>,
        transport: &Bound<PyAny>,
        threads: Given,
    ) -> PyResult<Server> {
        const THREADS: Argument = Argument::new("threads", "a whole number above 0, or None");
        let threads = threads.map(|threads| {
            NonZeroUsize::new(THREADS.one::<u16>(threads)?.into()).ok_or_else(|| THREADS.wrong_value(0))
        });
        let launch = Launch {
            backend: names::BACKEND.read(backend)?,
            threads: threads.transpose()?,
            transport: names::TRANSPORT.read(transport)?,
            program: Some(program),
        };
        Ok(Server { session: Session::new(), server: call(py, || sdk::Server::launch(launch))? })
    }

    #[staticmethod]
    fn connect(py: Python, address: Option<&str>, transport: &Bound<PyAny>) -> PyResult<Server> {
        let address = address.map_or_else(|| Ok(Address::default()), str::parse);
        let address = address.map_err(|error| BadValue::new_err(format!("address: {error}")))?;
        let transport = names::TRANSPORT.read(transport)?;
        let server = call(py, || sdk::Server::connect_over(address, transport))?;
        Ok(Server { session: Session::new(), server })
    }

    fn close(&self, py: Python) {
        self.session.close();
        py.detach(|| self.server.close());
    }

    #[getter]
    fn socket(&self) -> i32 {
        self.server.socket()
    }

    #[getter]
    fn info<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        listing::info(py, self.server.info())
    }

    #[getter]
    fn address(&self) -> String {
        self.server.address().to_string()
    }

    #[getter]
    fn transport(&self) -> &'static str {
        names::TRANSPORT.name(self.server.transport())
    }

    #[getter]
    fn pid(&self) -> Option<u32> {
        self.server.daemon_id()
    }

    fn sheet(&self, py: Python, source: Source) -> PyResult<Sheet> {
        let options = source.read(py, &self.server)?;
        Ok(Sheet { sheet: call(py, || self.server.sheet(options))? })
    }

    fn font(&self, py: Python, source: &Bound<PyAny>) -> PyResult<Font> {
        let file = font::file(source)?;
        Ok(Font { font: call(py, || self.server.font(file))? })
    }

    fn mesh(&self, py: Python, settings: Keywords) -> PyResult<Mesh> {
        let options = mesh::options(py, &settings)?;
        Ok(Mesh { mesh: call(py, || self.server.mesh(options))? })
    }

    fn material(&self, py: Python, settings: Keywords) -> PyResult<Material> {
        let options = material::options(&settings)?;
        Ok(Material { session: self.session.clone(), material: call(py, || self.server.material(options))? })
    }

    fn scene(&self, py: Python, settings: Keywords) -> PyResult<Scene> {
        let (worlds, options) = (settings.get("worlds", whole)?, scene::options(&settings)?);
        let scene = call(py, || self.server.scene_with(options))?;
        Ok(Scene { session: self.session.clone(), scene, worlds })
    }
}
