//! The strings that stand for the protocol's enums.

use multiplane_client::{
    Align, Alpha, Backend, Blend, Cap, Culling, Encoding, Filter, Format, Order, Orientation, Play, Preset,
    SolidKind, Sort, Stagger, Tiling, Topology, Transport, Wrap,
};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::error::{BadType, BadValue};

/// An argument's name, and its choices.
pub struct Names<T: 'static>(&'static str, &'static [(&'static str, T)]);

pub const ALIGN: Names<Align> = Names(
    "align",
    &[("left", Align::Left), ("center", Align::Center), ("right", Align::Right), ("justify", Align::Justify)],
);
pub const ALPHA: Names<Alpha> =
    Names("alpha", &[("opaque", Alpha::Opaque), ("mask", Alpha::Mask), ("blend", Alpha::Blend)]);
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
pub const CAP: Names<Cap> =
    Names("cap", &[("butt", Cap::Butt), ("round", Cap::Round), ("square", Cap::Square)]);
pub const CULLING: Names<Culling> = Names(
    "culling",
    &[("auto", Culling::Auto), ("bvh", Culling::Bvh), ("scan", Culling::Scan), ("off", Culling::Off)],
);
pub const ENCODING: Names<Encoding> = Names("encoding", &[("raw", Encoding::Raw), ("png", Encoding::Png)]);
pub const FILTER: Names<Filter> =
    Names("filter", &[("nearest", Filter::Nearest), ("linear", Filter::Linear)]);
pub const FORMAT: Names<Format> = Names(
    "format",
    &[("rgba", Format::Rgba), ("rgb", Format::Rgb), ("gray", Format::Gray), ("grey", Format::Gray)],
);
pub const ORDER: Names<Order> = Names(
    "order",
    &[
        ("right-down", Order::RightDown),
        ("right-up", Order::RightUp),
        ("left-down", Order::LeftDown),
        ("left-up", Order::LeftUp),
    ],
);
pub const ORIENTATION: Names<Orientation> = Names(
    "orientation",
    &[
        ("orthogonal", Orientation::Orthogonal),
        ("isometric", Orientation::Isometric),
        ("staggered", Orientation::Staggered),
        ("hexagonal", Orientation::Hexagonal),
    ],
);
pub const PLAY: Names<Play> =
    Names("play", &[("loop", Play::Loop), ("once", Play::Once), ("ping-pong", Play::PingPong)]);
pub const PRESET: Names<Preset> = Names(
    "preset",
    &[
        ("background", Preset::Background),
        ("midground", Preset::Midground),
        ("foreground", Preset::Foreground),
    ],
);
pub const SOLID: Names<SolidKind> = Names(
    "kind",
    &[
        ("box", SolidKind::Box),
        ("sphere", SolidKind::Sphere),
        ("cylinder", SolidKind::Cylinder),
        ("capsule", SolidKind::Capsule),
        ("plane", SolidKind::Plane),
    ],
);
pub const SORT: Names<Sort> = Names(
    "sort",
    &[
        ("none", Sort::None),
        ("y", Sort::Y),
        ("key", Sort::Key),
        ("depth", Sort::Depth),
        ("distance", Sort::Distance),
        ("any", Sort::Any),
    ],
);
pub const STAGGER: Names<Stagger> = Names(
    "stagger",
    &[
        ("odd-rows", Stagger::OddRows),
        ("even-rows", Stagger::EvenRows),
        ("odd-columns", Stagger::OddColumns),
        ("even-columns", Stagger::EvenColumns),
    ],
);
pub const TILING: Names<Tiling> = Names(
    "tiling",
    &[
        ("square", Tiling::Square),
        ("smooth", Tiling::Smooth),
        ("hex-rows", Tiling::HexRows),
        ("hex-columns", Tiling::HexColumns),
    ],
);
pub const TOPOLOGY: Names<Topology> = Names(
    "topology",
    &[("triangles", Topology::Triangles), ("lines", Topology::Lines), ("points", Topology::Points)],
);
pub const TRANSPORT: Names<Transport> =
    Names("transport", &[("auto", Transport::Auto), ("ring", Transport::Ring), ("grpc", Transport::Grpc)]);
pub const WRAP: Names<Wrap> =
    Names("wrap", &[("repeat", Wrap::Repeat), ("clamp", Wrap::Clamp), ("mirror", Wrap::Mirror)]);

/// "point" for "MAP_SHAPE_POINT": the name of a value that is only ever reported.
pub fn last_word(constant: &str) -> String {
    constant.rsplit('_').next().unwrap_or_default().to_lowercase()
}

impl<T: Copy + PartialEq> Names<T> {
    pub fn argument(&self) -> &'static str {
        self.0
    }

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
