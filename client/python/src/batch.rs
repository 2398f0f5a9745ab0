//! Batches of every kind.

use multiplane_client::{self as sdk, BatchOptions, Select};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::argument::{Argument, flag, point, whole};
use crate::error::{BadType, BadValue, exception};
use crate::keywords::Keywords;
use crate::layer::unless_false;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::numbers::Numbers;
use crate::rows::{Table, column_names};
use crate::session::{Session, call};
use crate::sheet::Sheet;
use crate::style::style;
use crate::{Given, names};

#[pyclass(frozen, module = "multiplane._native")]
pub struct Batch {
    pub session: Session,
    pub batch: sdk::Batch,
}

#[pymethods]
impl Batch {
    #[getter]
    fn id(&self) -> u32 {
        self.batch.id()
    }

    #[getter]
    fn columns(&self) -> Vec<&'static str> {
        column_names(self.batch.kind())
    }

    fn set(&self, xy: Given, count: Given, columns: &Bound<PyDict>) -> PyResult<()> {
        self.session.check()?;
        let table = Table::read(self.batch.kind(), xy, columns, stated(count)?)?;
        // A single point with nothing longer beside it is one row.
        let resizes = count.is_some() || table.is_placed;
        self.batch.set(if resizes { counted(table) } else { table.rows });
        Ok(())
    }

    fn append(&self, xy: Given, count: Given, columns: &Bound<PyDict>) -> PyResult<()> {
        self.session.check()?;
        self.batch.append(counted(Table::read(self.batch.kind(), xy, columns, stated(count)?)?));
        Ok(())
    }

    fn patch(&self, rows: Given, ids: Given, xy: Given, columns: &Bound<PyDict>) -> PyResult<()> {
        self.session.check()?;
        let chosen = Chosen::read(rows, ids)?;
        let table = Table::read(self.batch.kind(), xy, columns, Some(chosen.numbers.values().len()))?;
        self.batch.patch(chosen.select(), table.rows);
        Ok(())
    }

    fn remove(&self, rows: Given, ids: Given) -> PyResult<()> {
        self.session.check()?;
        self.batch.remove(Chosen::read(rows, ids)?.select());
        Ok(())
    }

    fn configure(&self, sheet: Option<&Sheet>, settings: Keywords) -> PyResult<()> {
        self.session.check()?;
        let (options, style) = (options(&settings)?, style(&settings)?);
        let (mesh, material) = (mesh(&settings)?, material(&settings, &self.session)?);
        if let Some(mesh) = mesh {
            self.batch.set_mesh(&mesh).map_err(exception)?;
        }
        if let Some(material) = material {
            self.batch.set_material(material.as_ref()).map_err(exception)?;
        }
        if let Some(sheet) = sheet {
            self.batch.set_sheet(&sheet.sheet).map_err(exception)?;
        }
        // Only fonts can fail here, and no kind has both those and a sheet.
        self.batch.style(style).map_err(exception)?;
        self.batch.configure(options);
        Ok(())
    }

    fn free(&self, py: Python) -> PyResult<()> {
        call(py, || self.batch.free())
    }
}

pub fn options(settings: &Keywords) -> PyResult<BatchOptions> {
    let applied = settings
        .onto(BatchOptions::new())
        .set("layer", whole, BatchOptions::layer)?
        .set("group", whole, BatchOptions::group)?
        .choose(&names::SORT, BatchOptions::sort)?
        .choose(&names::BLEND, BatchOptions::blend)?
        .set_xy("origin", point, BatchOptions::origin)?
        .set("visible", flag, BatchOptions::visible)?
        .set("plane", flag, BatchOptions::plane)?
        .set_xy("shift", point, BatchOptions::shift)?
        .set("all_worlds", flag, BatchOptions::all_worlds)?
        .set(
            "origin_3d",
            |name, at| Argument::new(name, "a point (x, y, z)").exactly(at),
            BatchOptions::origin_3d,
        )?
        .set("shadows", flag, BatchOptions::shadows)?;
    Ok(applied.options)
}

pub fn mesh(settings: &Keywords) -> PyResult<Option<sdk::Mesh>> {
    settings.get("mesh", |_, mesh| Ok(mesh.cast::<Mesh>()?.get().mesh.clone()))
}

/// False is none. Its session is checked here, so that it cannot fail once a new mesh has been queued.
pub fn material(settings: &Keywords, session: &Session) -> PyResult<Option<Option<sdk::Material>>> {
    let read = |value: &Bound<PyAny>| match value.cast::<Material>()?.get() {
        given if given.session.is(session) => Ok(given.material.clone()),
        _ => Err(BadValue::new_err("the material belongs to another session")),
    };
    settings.get("material", |_, value| unless_false(value, || read(value)))
}

struct Chosen<'py> {
    numbers: Numbers<'py, u32>,
    by_id: bool,
}

impl<'py> Chosen<'py> {
    fn read(rows: Given<'_, 'py>, ids: Given<'_, 'py>) -> PyResult<Chosen<'py>> {
        let numbers = match (rows, ids) {
            (Some(rows), None) => {
                Argument::new("rows", "row numbers of shape (N,), such as numpy.flatnonzero(mask)")
                    .indices(rows)
            }
            (None, Some(ids)) => Argument::new("ids", "ids of shape (N,)").list(ids),
            _ => Err(BadType::new_err("give either rows or ids")),
        };
        Ok(Chosen { numbers: numbers?, by_id: ids.is_some() })
    }

    fn select(&self) -> Select<'_> {
        if self.by_id { Select::Ids(self.numbers.values()) } else { Select::Rows(self.numbers.values()) }
    }
}

fn stated(count: Given) -> PyResult<Option<usize>> {
    count.map(|count| Ok(Argument::whole("count").one::<u32>(count)? as usize)).transpose()
}

fn counted(table: Table) -> sdk::Rows {
    table.rows.count(table.count.unwrap_or(1).try_into().unwrap_or(u32::MAX))
}
