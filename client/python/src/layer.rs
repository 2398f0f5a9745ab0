//! From keyword arguments to the settings, effects and cameras of layers.

use multiplane_client::{Effect, Flip, LayerCamera, LayerOptions, Mask};
use pyo3::prelude::*;
use pyo3::types::PyBool;

use crate::argument::{Argument, flag, point, whole};
use crate::eye::{Count, EyeTable};
use crate::keywords::Keywords;
use crate::narrow::Narrow;
use crate::numbers::Numbers;
use crate::sheet::{Sheet, frame};
use crate::{colors, names, view};

pub fn options(settings: &Keywords) -> PyResult<LayerOptions> {
    let inside = |name, value: &Bound<PyAny>| {
        unless_false(value, || Argument::new(name, "a layer, or False").one(value))
    };
    let focus = |name, value: &Bound<PyAny>| {
        unless_false(value, || Argument::new(name, "a point (x, y), or False").exactly(value))
    };
    let applied = settings
        .onto(LayerOptions::new())
        .choose(&names::SORT, LayerOptions::sort)?
        .set("screen", flag, LayerOptions::screen)?
        .set_xy("anchor", point, LayerOptions::anchor)?
        .set("visible", flag, LayerOptions::visible)?
        .set("inside", inside, |options, outer| outer.map_or(options.outermost(), |at| options.inside(at)))?
        .set("focus", focus, |options, at| at.map_or(options.remove_focus(), |[x, y]| options.focus(x, y)))?;
    Ok(applied.options)
}

pub fn effect(settings: &Keywords) -> PyResult<Effect> {
    let matrix = |name, value: &Bound<PyAny>| {
        by_world(Argument::new(name, "an array of shape (4, 5) or (worlds, 4, 5)"), &[4, 5], value)
    };
    let applied = settings
        .onto(Effect::new())
        .set("opacity", numbers::<f32>, |effect, opacity| effect.opacity(&opacity))?
        .choose(&names::BLEND, Effect::blend)?
        .set("blur", numbers::<f32>, |effect, blur| effect.blur(&blur))?
        .set("matrix", matrix, |effect, matrix: Vec<[f32; 20]>| effect.matrix(&matrix))?
        .set("mask", |_, value| mask(&value.extract()?), Effect::mask)?
        .set("ambient", colors::by_world, |effect, ambient| effect.ambient(&ambient))?;
    Ok(applied.options)
}

pub fn camera(settings: &Keywords) -> PyResult<LayerCamera> {
    let viewport = |name, value: &Bound<PyAny>| Argument::new(name, "(x, y, width, height)").exactly(value);
    let center = |name, value: &Bound<PyAny>| {
        by_world(Argument::new(name, "a point (x, y), or an array of shape (worlds, 2)"), &[2], value)
    };
    let flip = |name, value: &Bound<PyAny>| {
        let flip = Argument::whole(name).or_booleans().at_most(3).one::<u8>(value)?;
        Ok([Flip::None, Flip::Horizontal, Flip::Vertical, Flip::Both][usize::from(flip)])
    };
    let applied = settings
        .onto(LayerCamera::new())
        .set("shows", view::layers, LayerCamera::shows)?
        .set("viewport", viewport, LayerCamera::viewport)?
        .set("center", center, |camera, center: Vec<[f64; 2]>| camera.center(&center))?
        .set("zoom", numbers::<f64>, |camera, zoom| camera.zoom(&zoom))?
        .set("rotation", numbers::<f64>, |camera, rotation| camera.rotation(&rotation))?
        .set("parent", whole, LayerCamera::parent)?
        .set("level", flag, LayerCamera::level)?
        .set("flip", flip, LayerCamera::flip)?
        .set("background", colors::one, LayerCamera::background)?
        .set("eye", |_, eye| Ok(EyeTable::read(&eye.extract()?, Count::One)?.shared()), LayerCamera::eye)?;
    Ok(applied.options)
}

/// `multiplane._effect` has checked that it has only one shape.
fn mask(settings: &Keywords) -> PyResult<Mask> {
    let shape = match (settings.given("sheet")?, settings.get("layer", whole)?) {
        (Some(sheet), _) => {
            let sheet = &sheet.cast::<Sheet>()?.get().sheet;
            let number =
                settings.need("frame", |name, value| frame(name, value, |name| Ok(sheet.frame(name))))?;
            Mask::sprite(sheet, number)
        }
        (None, layer) => layer.map_or_else(Mask::none, Mask::layer),
    };
    let rect = |_, value: &Bound<PyAny>| {
        let expected = "a Mask, False, or a rectangle (x, y, width, height) for all worlds or for each";
        by_world(Argument::new("mask", expected), &[4], value)
    };
    let applied = settings
        .onto(shape)
        .set("rect", rect, |mask, rect: Vec<[f64; 4]>| mask.over(&rect))?
        .set("parent", whole, Mask::parent)?
        .set("invert", flag, Mask::invert)?;
    Ok(applied.options)
}

pub fn unless_false<T>(value: &Bound<PyAny>, read: impl FnOnce() -> PyResult<T>) -> PyResult<Option<T>> {
    if value.cast::<PyBool>().is_ok_and(|value| !value.is_true()) { Ok(None) } else { read().map(Some) }
}

pub fn numbers<T: Narrow>(name: &'static str, value: &Bound<PyAny>) -> PyResult<Vec<T>> {
    let argument = Argument::new(name, "a number, or an array of shape (worlds,)").or_booleans();
    by_world::<T, 1>(argument, &[], value).map(Vec::into_flattened)
}

/// One value of this shape, or one for each world.
fn by_world<T: Narrow, const N: usize>(
    argument: Argument,
    shape: &[usize],
    value: &Bound<PyAny>,
) -> PyResult<Vec<[T; N]>> {
    let numbers = Numbers::<T>::read(argument, value)?;
    match numbers.shape.strip_suffix(shape) {
        Some([] | [(1..)]) => Ok(numbers.values().as_chunks().0.to_vec()),
        _ => Err(argument.wrong_shape(&numbers.shape)),
    }
}
