//! `multiplane._native`: the Rust SDK's handles, and the conversion of arguments and images.
//!
//! Defaults, docstrings and result types are in the Python package. Here arguments are positional, or
//! in `Keywords`, and `None` leaves a setting as it is. A call converts all of its arguments before it
//! queues anything, so one that raises has changed nothing.

mod argument;
mod batch;
mod colors;
mod error;
mod eye;
mod font;
mod image;
mod keywords;
mod layer;
mod lens;
mod lighting;
mod listing;
mod lists;
mod map;
mod material;
mod mesh;
mod names;
mod narrow;
mod numbers;
mod parallax;
mod pending;
mod pick;
mod report;
mod rows;
mod scene;
mod scratch;
mod server;
mod session;
mod sheet;
mod sight;
mod steering;
mod style;
mod tilemap;
mod view;

use pyo3::prelude::*;

/// An argument that may be `None`.
type Given<'a, 'py> = Option<&'a Bound<'py, PyAny>>;

// Arrays are read in place, so other threads must not run meanwhile.
#[pymodule(gil_used = true)]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("NO_LAYER", multiplane_client::NO_LAYER)?;
    module.add_class::<batch::Batch>()?;
    module.add_class::<font::Font>()?;
    module.add_class::<image::Image>()?;
    module.add_class::<image::Rendered>()?;
    module.add_class::<lens::Lenses>()?;
    module.add_class::<map::Map>()?;
    module.add_class::<material::Material>()?;
    module.add_class::<mesh::Mesh>()?;
    module.add_class::<parallax::Parallax>()?;
    module.add_class::<pending::Pending>()?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<server::Server>()?;
    module.add_class::<sheet::Sheet>()?;
    module.add_class::<sight::Sights>()?;
    module.add_class::<tilemap::Tilemap>()?;
    module.add_class::<view::View>()
}
