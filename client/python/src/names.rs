//! The strings that stand for the protocol's enums.

use multiplane_client::{Backend, Blend, Encoding, Filter, Format, Sort, Transport};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::error::{BadType, BadValue};

/// An argument's name, and its choices.
pub struct Names<T: 'static>(&'static str, &'static [(&'static str, T)]);

pub const BACKEND: Names<Option<Backend>> =
    Names("backend", &[("auto", None), ("cpu", Some(Backend::Cpu)), ("gpu", Some(Backend::Gpu))]);
pub const BLEND: Names<Blend> = Names(
    "blend",
    &[
        ("normal", Blend::Normal),
        ("additive", Blend::Additive),
        ("multiply", Blend::Multiply),
        ("screen", Blend::Screen),
    ],
);
pub const ENCODING: Names<Encoding> = Names("encoding", &[("raw", Encoding::Raw), ("png", Encoding::Png)]);
pub const FILTER: Names<Filter> =
    Names("filter", &[("nearest", Filter::Nearest), ("linear", Filter::Linear)]);
pub const FORMAT: Names<Format> = Names(
    "format",
    &[("rgba", Format::Rgba), ("rgb", Format::Rgb), ("gray", Format::Gray), ("grey", Format::Gray)],
);
pub const SORT: Names<Sort> = Names("sort", &[("none", Sort::None), ("y", Sort::Y), ("key", Sort::Key)]);
pub const TRANSPORT: Names<Transport> =
    Names("transport", &[("auto", Transport::Auto), ("ring", Transport::Ring), ("grpc", Transport::Grpc)]);

impl<T: Copy + PartialEq> Names<T> {
    pub fn read(&self, value: &Bound<PyAny>) -> PyResult<T> {
        let Names(argument, choices) = self;
        let text = value.cast::<PyString>().ok().map(|text| text.to_string_lossy());
        if let Some(&(_, choice)) = choices.iter().find(|(name, _)| Some(*name) == text.as_deref()) {
            return Ok(choice);
        }
        let names: Vec<_> = choices.iter().map(|(name, _)| format!("'{name}'")).collect();
        let message = format!("{argument} must be one of {}, not {}", names.join(", "), value.repr()?);
        Err(if text.is_some() { BadValue::new_err(message) } else { BadType::new_err(message) })
    }

    /// The protocol's "unspecified" is the first choice.
    pub fn name(&self, value: T) -> &'static str {
        self.1.iter().find(|&&(_, choice)| choice == value).unwrap_or(&self.1[0]).0
    }
}
