//! What the surfaces of meshes look like.

use std::path::PathBuf;

use multiplane_client::{self as sdk, MaterialOptions, Texture, Wrap};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::argument::{flag, float, number, pair, point};
use crate::error::exception;
use crate::keywords::Keywords;
use crate::session::{Session, call};
use crate::sheet::raw;
use crate::{colors, names};

#[pyclass(frozen, module = "multiplane._native")]
pub struct Material {
    pub session: Session,
    pub material: sdk::Material,
}

#[pymethods]
impl Material {
    #[getter]
    fn id(&self) -> u32 {
        self.material.id()
    }

    fn replace(&self, py: Python, settings: Keywords) -> PyResult<()> {
        let options = options(&settings)?;
        call(py, || self.material.replace(options))
    }

    fn free(&self, py: Python) -> PyResult<()> {
        call(py, || self.material.free())
    }
}

pub fn options(settings: &Keywords) -> PyResult<MaterialOptions> {
    let mut options = MaterialOptions::new();
    let (emissive, strength) =
        (settings.get("emissive", colors::one)?, settings.get("emissive_strength", float)?);
    if emissive.is_some() || strength.is_some() {
        let [red, green, blue, _] = emissive.unwrap_or([255; 4]);
        options = options.emissive([red, green, blue], strength.unwrap_or(1.0));
    }
    let applied = settings
        .onto(options)
        .set("color", colors::one, MaterialOptions::color)?
        .set("metallic", float, MaterialOptions::metallic)?
        .set("roughness", float, MaterialOptions::roughness)?
        .set("unlit", flag, MaterialOptions::unlit)?
        .choose(&names::ALPHA, MaterialOptions::alpha)?
        .set("cutoff", float, MaterialOptions::cutoff)?
        .set("double_sided", flag, MaterialOptions::double_sided)?
        .set("color_map", texture, MaterialOptions::color_map)?
        .set("metallic_roughness_map", texture, MaterialOptions::metallic_roughness_map)?
        .set("normal_map", texture, MaterialOptions::normal_map)?
        .set("normal_scale", float, MaterialOptions::normal_scale)?
        .set("occlusion_map", texture, MaterialOptions::occlusion_map)?
        .set("occlusion_strength", float, MaterialOptions::occlusion_strength)?
        .set("emissive_map", texture, MaterialOptions::emissive_map)?;
    Ok(applied.options)
}

/// The fields of a `multiplane.Texture`, whose image is a path, a file's bytes or an array.
fn texture(name: &'static str, value: &Bound<PyAny>) -> PyResult<Texture> {
    let settings: Keywords = value.extract()?;
    let texture = settings.need("image", |_, image| match image.cast::<PyBytes>() {
        Ok(file) => Ok(Texture::encoded(file.as_bytes().to_vec())),
        Err(_) if image.is_instance_of::<PyString>() => {
            let path: PathBuf = image.extract()?;
            image.py().detach(|| Texture::file(path)).map_err(exception)
        }
        Err(_) => raw(name, image).map(|raw| Texture::rgba(raw.width, raw.height, raw.rgba)),
    })?;
    let applied = settings
        .onto(texture)
        .choose(&names::FILTER, Texture::filter)?
        .set_xy("wrap", wraps, Texture::wrap)?
        .set_xy("scale", pair, Texture::scale)?
        .set("rotation", number, Texture::rotation)?
        .set_xy("offset", point, Texture::offset)?
        .set("second_uvs", flag, Texture::second_uvs)?;
    Ok(applied.options)
}

/// A name for each axis, or one for both.
fn wraps(_: &'static str, value: &Bound<PyAny>) -> PyResult<[Wrap; 2]> {
    match value.extract::<(Bound<PyAny>, Bound<PyAny>)>() {
        Ok((u, v)) => Ok([names::WRAP.read(&u)?, names::WRAP.read(&v)?]),
        Err(_) => Ok([names::WRAP.read(value)?; 2]),
    }
}
