//! Pictures of a scene, and their cameras.

use std::sync::atomic::{AtomicUsize, Ordering};

use multiplane_client::{self as sdk, Camera, Cameras, Values, ViewOptions};
use pyo3::prelude::*;

use crate::argument::{Argument, flag};
use crate::error::{BadType, BadValue};
use crate::image::{Image, picture};
use crate::numbers::Numbers;
use crate::scene::read_tick;
use crate::session::{Session, call};
use crate::{Given, colors, names};

#[pyclass(frozen, module = "multiplane._native")]
pub struct View {
    pub session: Session,
    pub scene: sdk::Scene,
    pub view: sdk::View,
    /// Whether its arrays have an axis for the cameras.
    #[pyo3(get)]
    pub stacked: bool,
    /// How many it has. After a change that may have been rejected this is 0, and the daemon checks.
    pub cameras: AtomicUsize,
}

#[pymethods]
impl View {
    #[getter]
    fn id(&self) -> u32 {
        self.view.id()
    }

    fn configure(&self, settings: Settings) -> PyResult<()> {
        self.session.check()?;
        let (options, cameras) = settings.read()?;
        if let Some(cameras) = cameras {
            if !self.stacked {
                let rule = "cameras can change only in a view made with cameras=, or of a scene with worlds=";
                return Err(BadValue::new_err(rule));
            }
            _ = self
                .cameras
                .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |had| (had != cameras).then_some(0));
        }
        self.view.configure(options);
        Ok(())
    }

    fn camera(&self, center: Given, zoom: Given, rotation: Given, snap: Given) -> PyResult<()> {
        self.session.check()?;
        let snap = snap.map(|snap| flag("snap", snap)).transpose()?;
        let mut cameras = Cameras::new();
        if let Some(center) = center {
            let argument = Argument::new("center", "a point (x, y), or an array of shape (cameras, 2)");
            let numbers = Numbers::<f64>::read(argument, center)?;
            let points = numbers.values().as_chunks::<2>().0;
            cameras = cameras.center(match numbers.shape[..] {
                [2] => Values::All(points[0]),
                [_, 2] => self.each(argument, &numbers.shape, points)?,
                _ => return Err(argument.wrong_shape(&numbers.shape)),
            });
        }
        let number = |name| Argument::new(name, "a number, or an array of shape (cameras,)");
        if let Some(zoom) = zoom {
            cameras = cameras.zoom(self.column(number("zoom"), &number("zoom").list(zoom)?)?);
        }
        if let Some(rotation) = rotation {
            cameras = cameras.rotation(self.column(number("rotation"), &number("rotation").list(rotation)?)?);
        }
        self.view.cameras(cameras);
        if let Some(snap) = snap {
            self.view.camera(Camera::new().snap(snap));
        }
        Ok(())
    }

    /// The pixels, or the pixels and the ids, with nothing else of the frame: the quickest way.
    fn render<'py>(&self, py: Python<'py>, tick: Given, copy: bool) -> PyResult<Bound<'py, PyAny>> {
        let tick = read_tick(tick)?;
        let rendered = call(py, || self.scene.render_at(tick, &[&self.view]))?;
        let image = rendered.images.first().ok_or_else(|| crate::error::Error::new_err("no image came"))?;
        picture(py, image, self.stacked, copy)
    }

    fn redraw(&self, py: Python) -> PyResult<Image> {
        call(py, || self.view.redraw()).map(Image)
    }

    fn free(&self, py: Python) -> PyResult<()> {
        call(py, || self.view.free())
    }
}

impl View {
    fn column<'a>(&self, argument: Argument, numbers: &'a Numbers<f64>) -> PyResult<Values<'a, f64>> {
        match numbers.shape[..] {
            [] => Ok(Values::All(numbers.values()[0])),
            _ => self.each(argument, &numbers.shape, numbers.values()),
        }
    }

    fn each<'a, T>(&self, argument: Argument, shape: &[usize], values: &'a [T]) -> PyResult<Values<'a, T>> {
        match self.cameras.load(Ordering::Relaxed) {
            count if count == 0 || count == values.len() => Ok(Values::Each(values)),
            count => Err(argument.wrong_length(shape, count, "camera")),
        }
    }
}

/// Size, format, background, layers, layers_except, cameras, ids, channels_first and encoding.
#[derive(FromPyObject)]
pub struct Settings<'py>([Option<Bound<'py, PyAny>>; 9]);

impl Settings<'_> {
    /// Also gives the number of cameras, if they are set.
    pub fn read(&self) -> PyResult<(ViewOptions, Option<usize>)> {
        let [size, format, background, layers, except, cameras, ids, channels_first, encoding] = &self.0;
        let (mut options, mut count) = (ViewOptions::new(), None);
        if let Some(size) = size {
            let side = |name, at| Argument::whole(name).one(&size.get_item(at)?);
            options = options.size(side("width", 0)?, side("height", 1)?);
        }
        if let Some(format) = format {
            options = options.format(names::FORMAT.read(format)?);
        }
        if let Some(background) = background {
            let argument = Argument::new("background", "an RGBA or RGB colour, of shape (4,) or (3,)");
            let color = colors::read(argument, background)?;
            let [channels @ (3 | 4)] = color.shape[..] else {
                return Err(argument.wrong_shape(&color.shape));
            };
            options = options.background(colors::rgba(color.values(), channels)[0]);
        }
        let list = |name, layers| {
            Argument::new(name, "a list of layer numbers")
                .list::<i32>(layers)
                .map(|list| list.values().to_vec())
        };
        options = match (layers, except) {
            (Some(_), Some(_)) => return Err(BadType::new_err("give layers or layers_except, not both")),
            (Some(layers), None) => options.layers(list("layers", layers)?),
            (None, Some(except)) => options.layers_except(list("layers_except", except)?),
            (None, None) => options,
        };
        if let Some(cameras) = cameras {
            let argument = Argument::new("cameras", "the world of each camera, of shape (cameras,)");
            let worlds = Numbers::<u32>::read(argument, cameras)?;
            // A single number could be meant as a count.
            let [length] = worlds.shape[..] else { return Err(argument.wrong_shape(&worlds.shape)) };
            (options, count) = (options.cameras(worlds.values().iter().copied()), Some(length));
        }
        if let Some(ids) = ids {
            options = options.ids(flag("ids", ids)?);
        }
        if let Some(channels_first) = channels_first {
            options = options.channels_first(flag("channels_first", channels_first)?);
        }
        if let Some(encoding) = encoding {
            options = options.encoding(names::ENCODING.read(encoding)?);
        }
        Ok((options, count))
    }
}
