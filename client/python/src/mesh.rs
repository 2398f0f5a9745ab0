//! What the rows of a batch of meshes show.

use std::path::PathBuf;

use multiplane_client::proto::{self, MeshInfo, Model, Vec3};
use multiplane_client::{self as sdk, Geometry, MeshOptions, Solid, Topology};
use pyo3::prelude::*;

use crate::argument::{Argument, float, whole};
use crate::error::{BadValue, exception};
use crate::keywords::Keywords;
use crate::listing::triple;
use crate::numbers::Numbers;
use crate::report::report;
use crate::session::call;
use crate::{colors, names};

#[pyclass(frozen, module = "multiplane._native")]
pub struct Mesh {
    pub mesh: sdk::Mesh,
}

#[pymethods]
impl Mesh {
    #[getter]
    fn id(&self) -> u32 {
        self.mesh.id()
    }

    #[getter]
    fn info<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        info(py, &self.mesh.info())
    }

    fn clip(&self, name: &str) -> Option<i32> {
        self.mesh.clip(name)
    }

    fn replace(&self, py: Python, settings: Keywords) -> PyResult<()> {
        let options = options(py, &settings)?;
        call(py, || self.mesh.replace(options))
    }

    fn free(&self, py: Python) -> PyResult<()> {
        call(py, || self.mesh.free())
    }
}

/// `multiplane._mesh` has named the source by its kind.
pub fn options(py: Python, settings: &Keywords) -> PyResult<MeshOptions> {
    let bytes = |_, value: &Bound<PyAny>| Ok(value.extract::<&[u8]>()?.to_vec());
    let options = if let Some(path) = settings.given("path")? {
        let path: PathBuf = path.extract()?;
        py.detach(|| MeshOptions::file(path)).map_err(exception)?
    } else if let Some(file) = settings.get("file", bytes)? {
        MeshOptions::encoded(file)
    } else if let Some(model) = settings.get("model", bytes)? {
        proto::decode::<Model>(model.into()).map_err(|error| BadValue::new_err(error.to_string()))?.into()
    } else if let Some(settings) = settings.given("solid")? {
        solid(&settings.extract()?)?.into()
    } else {
        geometry(settings)?.into()
    };
    let once = settings.get("once", |_, names| names.extract::<Vec<String>>())?;
    let options = once.into_iter().flatten().fold(options, MeshOptions::once);
    Ok(settings.onto(options).set("brightness", float, MeshOptions::brightness)?.options)
}

fn solid(settings: &Keywords) -> PyResult<Solid> {
    let size = |name, value: &Bound<PyAny>| {
        let argument = Argument::new(name, "(x, y, z), or one number for all three");
        let numbers = argument.list::<f64>(value)?;
        match (&numbers.shape[..], numbers.values()) {
            ([], &[side]) => Ok([side; 3]),
            (_, &[x, y, z]) => Ok([x, y, z]),
            (shape, _) => Err(argument.wrong_shape(shape)),
        }
    };
    let solid = Solid::new(settings.need("kind", |_, kind| names::SOLID.read(kind))?);
    Ok(settings.onto(solid).set("size", size, Solid::size)?.set("segments", whole, Solid::segments)?.options)
}

fn geometry(settings: &Keywords) -> PyResult<Geometry> {
    let positions = settings.need("positions", |_, value| {
        let expected = "a path, a file's bytes, a Solid, or positions of shape (V, 3)";
        vertices(Argument::new("source", expected), value, None)
    })?;
    let count = Some(positions.len());
    let pairs = |name, value: &Bound<PyAny>| vertices(Argument::new(name, "of shape (V, 2)"), value, count);
    let threes = |name, value: &Bound<PyAny>| vertices(Argument::new(name, "of shape (V, 3)"), value, count);
    let fours = |name, value: &Bound<PyAny>| vertices(Argument::new(name, "of shape (V, 4)"), value, count);
    let colors = |name, value: &Bound<PyAny>| {
        let argument = Argument::new(name, "RGBA or RGB colours of shape (V, 4) or (V, 3)");
        let colors = colors::read(argument, value)?;
        match colors.shape[..] {
            [length, channels @ (3 | 4)] if length == positions.len() => {
                Ok(colors::rgba(colors.values(), channels).into_owned())
            }
            [_, 3 | 4] => Err(argument.wrong_length(&colors.shape, positions.len(), "vertex")),
            _ => Err(argument.wrong_shape(&colors.shape)),
        }
    };
    let geometry = settings
        .onto(Geometry::new(&positions))
        .set("normals", threes, |geometry, normals: Vec<_>| geometry.normals(&normals))?
        .set("uvs", pairs, |geometry, uvs: Vec<_>| geometry.uvs(&uvs))?
        .set("second_uvs", pairs, |geometry, uvs: Vec<_>| geometry.second_uvs(&uvs))?
        .set("tangents", fours, |geometry, tangents: Vec<_>| geometry.tangents(&tangents))?
        .set("colors", colors, |geometry, colors: Vec<_>| geometry.colors(&colors))?
        .options;
    let topology = settings.get("topology", |_, name| names::TOPOLOGY.read(name))?;
    let Some(indices) = settings.given("indices")? else {
        return Ok(geometry.topology(topology.unwrap_or_default()));
    };
    // With none, the daemon would take the vertices in order.
    let expected = "at least one triangle, of shape (T, 3), lines of shape (L, 2), or a flat array of either";
    let argument = Argument::new("indices", expected);
    let indices = Numbers::<u32>::read(argument, &indices)?;
    let topology = match (&indices.shape[..], topology) {
        ([(1..)], _) => topology.unwrap_or_default(),
        ([(1..), 3], None | Some(Topology::Triangles)) => Topology::Triangles,
        ([(1..), 2], None | Some(Topology::Lines)) => Topology::Lines,
        ([(1..), 2 | 3], _) => {
            return Err(BadValue::new_err("topology must agree with the shape of indices"));
        }
        (shape, _) => return Err(argument.wrong_shape(shape)),
    };
    Ok(geometry.indices(indices.values()).topology(topology))
}

fn vertices<const N: usize>(
    argument: Argument,
    value: &Bound<PyAny>,
    count: Option<usize>,
) -> PyResult<Vec<[f32; N]>> {
    let numbers = Numbers::<f32>::read(argument, value)?;
    match (&numbers.shape[..], count) {
        (&[_, width], _) if width != N => Err(argument.wrong_shape(&numbers.shape)),
        (&[length, _], Some(count)) if length != count => {
            Err(argument.wrong_length(&numbers.shape, count, "vertex"))
        }
        ([_, _], _) => Ok(numbers.values().as_chunks().0.to_vec()),
        (shape, _) => Err(argument.wrong_shape(shape)),
    }
}

/// A `multiplane.MeshInfo`.
pub fn info<'py>(py: Python<'py>, info: &MeshInfo) -> PyResult<Bound<'py, PyAny>> {
    let corners = |corners: &[Vec3]| corners.iter().map(|&corner| triple(Some(corner))).collect::<Vec<_>>();
    report! { py, MeshInfo {
        least: triple(info.least),
        most: triple(info.most),
        vertices: info.vertices,
        triangles: info.triangles,
        parts: info.parts,
        lights: info.lights,
        clips: &info.clips,
        durations: &info.durations,
        clip_least: corners(&info.clip_least),
        clip_most: corners(&info.clip_most),
        ignored: &info.ignored,
    }}
}
