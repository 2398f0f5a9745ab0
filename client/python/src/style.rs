//! From keyword arguments to what holds for all the rows of a batch.

use multiplane_client::proto::{SetStyle, Vec2};
use multiplane_client::{Colors, Emitter, Style};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use crate::argument::{Argument, flag, number, pair, point, whole};
use crate::error::BadValue;
use crate::font::Font;
use crate::keywords::Keywords;
use crate::report::report;
use crate::{colors, listing, names};

pub fn style(settings: &Keywords) -> PyResult<Style> {
    let steps = settings.get("steps", flag)?;
    if steps.is_some() && settings.given("colors")?.is_none_or(|colors| colors.is_instance_of::<PyString>()) {
        return Err(BadValue::new_err("steps must go with a list of colours as colors"));
    }
    let mut style = settings
        .onto(Style::new())
        .set("pixel_size", flag, Style::pixel_size)?
        .set("pixel_stroke", flag, Style::pixel_stroke)?
        .choose(&names::CAP, Style::cap)?
        .choose(&names::TILING, Style::tiling)?
        .set("colors", |name, value| color_map(name, value, steps == Some(true)), Style::colors)?
        .set("emitter", |_, value| emitter(&value.extract()?), Style::emitter)?
        .options;
    if let Some(fonts) = settings.given("fonts")? {
        style = style.fonts(fonts.extract::<Vec<Bound<Font>>>()?.iter().map(|font| &font.get().font));
    }
    Ok(style)
}

fn color_map(name: &'static str, value: &Bound<PyAny>, steps: bool) -> PyResult<Colors> {
    if let Ok(name) = value.cast::<PyString>() {
        return Ok(Colors::named(name.to_string_lossy()));
    }
    let argument = Argument::new(name, "a name, or RGBA or RGB colours of shape (N, 4) or (N, 3)");
    let list = colors::several(argument, value)?;
    Ok(if steps { Colors::steps(list) } else { Colors::gradient(list) })
}

fn emitter(settings: &Keywords) -> PyResult<Emitter> {
    let range = |name, value: &Bound<PyAny>| Argument::new(name, "a number, or (least, most)").both(value);
    let applied = settings
        .onto(Emitter::new())
        .set("rate", number, Emitter::rate)?
        .set("burst", whole, Emitter::burst)?
        .set_xy("life", range, Emitter::life)?
        .set_xy("speed", range, Emitter::speed)?
        .set("spread", number, Emitter::spread)?
        .set_xy("area", pair, Emitter::area)?
        .set_xy("gravity", point, Emitter::gravity)?
        .set("drag", number, Emitter::drag)?
        .set_xy("size", range, Emitter::size)?
        .set("growth", number, Emitter::growth)?
        .set_xy("spin", range, Emitter::spin)?
        .set("frames", whole, Emitter::frames)?;
    Ok(applied.options)
}

/// A `multiplane.StyleInfo`.
pub fn info<'py>(py: Python<'py>, set: &SetStyle) -> PyResult<Bound<'py, PyAny>> {
    let map = set.colors.clone().unwrap_or_default();
    let colors = match (map.name.is_empty(), map.colors.is_empty()) {
        (true, true) => py.None(),
        (false, _) => map.name.into_py_any(py)?,
        (true, false) => PyTuple::new(py, map.colors.into_iter().map(listing::color))?.into_py_any(py)?,
    };
    let range = |range: Option<Vec2>| range.map(|range| (range.x, range.y));
    let emitter = set.emitter.map(|emitter| {
        report! { py, Emitter {
            rate: emitter.rate,
            burst: emitter.burst,
            life: range(emitter.life),
            speed: range(emitter.speed),
            spread: emitter.spread,
            area: range(emitter.area),
            gravity: range(emitter.gravity),
            drag: emitter.drag,
            size: range(emitter.size),
            growth: emitter.growth,
            spin: range(emitter.spin),
            frames: emitter.frames.max(1),
        }}
    });
    report! { py, StyleInfo {
        pixel_size: set.pixel_size(),
        pixel_stroke: set.pixel_stroke(),
        cap: names::CAP.name(set.cap()),
        colors: colors,
        steps: map.steps,
        tiling: names::TILING.name(set.tiling()),
        fonts: PyTuple::new(py, set.fonts.clone().unwrap_or_default().fonts)?,
        emitter: emitter.transpose()?,
    }}
}
