//! Pictures of a scene, and their cameras.

use std::sync::atomic::{AtomicUsize, Ordering};

use multiplane_client::{self as sdk, Camera, Cameras, Steering, Values, ViewOptions};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::argument::{Argument, flag, pair, whole};
use crate::batch::Batch;
use crate::error::{BadType, BadValue, exception};
use crate::eye::{Count, EyeTable};
use crate::image::{Image, picture};
use crate::keywords::Keywords;
use crate::lens::Lenses;
use crate::numbers::Numbers;
use crate::scene::moment;
use crate::session::{Session, call};
use crate::sight::Sights;
use crate::{Given, colors, names, pick, steering};

const CAMERAS: Argument = Argument::new("cameras", "camera numbers of shape (N,), or a boolean mask");

#[pyclass(frozen, module = "multiplane._native")]
pub struct View {
    pub session: Session,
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

    #[getter]
    fn cameras(&self) -> usize {
        self.cameras.load(Ordering::Relaxed)
    }

    fn configure(&self, settings: Keywords) -> PyResult<()> {
        self.session.check()?;
        let (options, cameras) = options(&settings)?;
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
        if let Some(zoom) = zoom {
            cameras = self.zoom(cameras, zoom)?;
        }
        if let Some(rotation) = rotation {
            let argument = Argument::new("rotation", "a number, or an array of shape (cameras,)");
            cameras = cameras.rotation(self.column(argument, &argument.list(rotation)?)?);
        }
        self.view.cameras(cameras);
        if let Some(snap) = snap {
            self.view.camera(Camera::new().snap(snap));
        }
        Ok(())
    }

    fn eye(&self, cameras: Given, settings: Keywords) -> PyResult<()> {
        self.session.check()?;
        let chosen = cameras.map(|cameras| CAMERAS.indices(cameras)).transpose()?;
        let chosen = chosen.as_ref().map(Numbers::values);
        let count = chosen.map(<[u32]>::len).or(Some(self.cameras()).filter(|&count| count > 0));
        let table = EyeTable::read(&settings, count.map_or(Count::Unknown, Count::Known))?;
        table.queue(&self.view, chosen, settings.need("teleport", flag)?);
        Ok(())
    }

    /// With no batch, it follows the centre.
    fn follow(&self, cameras: Given, batch: Option<&Batch>, settings: Keywords) -> PyResult<()> {
        let follow = steering::follow(batch, &settings)?;
        self.steer(cameras, |cameras| cameras.follow(follow))?.map_err(exception)
    }

    fn stop_following(&self, cameras: Given) -> PyResult<()> {
        self.steer(cameras, |cameras| cameras.stop_following())
    }

    fn bounds(&self, cameras: Given, rect: Given, plane: bool) -> PyResult<()> {
        match rect.map(|rect| steering::region(rect, plane)).transpose()? {
            Some(region) => self.steer(cameras, |cameras| cameras.bounds(region)),
            None => self.steer(cameras, |cameras| cameras.remove_bounds()),
        }
    }

    fn fit(&self, cameras: Given, rect: &Bound<PyAny>, plane: bool, settings: Keywords) -> PyResult<()> {
        let fit = steering::fit(steering::region(rect, plane)?, &settings)?;
        self.steer(cameras, |cameras| cameras.fit(fit))
    }

    fn shake(&self, cameras: Given, settings: Keywords) -> PyResult<()> {
        let shake = steering::shake(&settings)?;
        self.steer(cameras, |cameras| cameras.shake(shake))
    }

    fn teleport(&self, cameras: Given) -> PyResult<()> {
        self.steer(cameras, |cameras| cameras.teleport())
    }

    fn lenses(&self, py: Python) -> PyResult<Lenses> {
        call(py, || self.view.lenses()).map(Lenses)
    }

    fn sights(&self, py: Python) -> PyResult<Sights> {
        call(py, || self.view.sights()).map(Sights)
    }

    /// The fields of `multiplane.Visible`.
    fn visible<'py>(
        &self,
        py: Python<'py>,
        batch: Option<&Batch>,
    ) -> PyResult<[Bound<'py, PyArray1<u32>>; 4]> {
        let (mut cameras, mut batches, mut rows, mut ids) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for list in call(py, || self.view.visible())? {
            if batch.is_none_or(|batch| batch.batch.id() == list.batch) {
                rows.extend(list.rows);
                ids.extend(list.ids);
                cameras.resize(rows.len(), list.camera);
                batches.resize(rows.len(), list.batch);
            }
        }
        Ok([cameras, batches, rows, ids].map(|column| PyArray1::from_vec(py, column)))
    }

    fn pick_rect(&self, py: Python, settings: Keywords) -> PyResult<Vec<u32>> {
        let pick = pick::rect(&settings)?;
        Ok(call(py, || self.view.picks([pick]))?.concat())
    }

    fn pick_points(&self, py: Python, points: &Bound<PyAny>, camera: &Bound<PyAny>) -> PyResult<Vec<u32>> {
        let picks = pick::points(points, camera)?;
        let picked = call(py, || self.view.picks(picks))?;
        Ok(picked.iter().map(|ids| ids.first().copied().unwrap_or(0)).collect())
    }

    /// The pixels, and any ids and depths, with nothing else of the frame: the quickest way.
    fn render<'py>(
        &self,
        py: Python<'py>,
        tick: Given,
        fraction: Given,
        copy: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let moment = moment(tick, fraction)?;
        picture(py, &call(py, || self.view.render_at(moment))?, self.stacked, copy)
    }

    fn redraw(&self, py: Python) -> PyResult<Image> {
        call(py, || self.view.redraw()).map(Image)
    }

    fn free(&self, py: Python) -> PyResult<()> {
        call(py, || self.view.free())
    }
}

impl View {
    fn steer<T>(&self, cameras: Given, steer: impl FnOnce(Steering) -> T) -> PyResult<T> {
        self.session.check()?;
        let cameras = cameras.map(|cameras| CAMERAS.indices(cameras)).transpose()?;
        Ok(steer(self.view.steer(cameras.as_ref().map(Numbers::values))))
    }

    /// Where there is an axis for the cameras, a flat array is along it, even if there are two of them.
    fn zoom(&self, cameras: Cameras, zoom: &Bound<PyAny>) -> PyResult<Cameras> {
        let argument = Argument::new(
            "zoom",
            if self.stacked {
                "a number, an array of shape (cameras,) or (cameras, 2), or [[x, y]] for all cameras"
            } else {
                "a number, or a pair (x, y)"
            },
        );
        let numbers = Numbers::<f64>::read(argument, zoom)?;
        let (shape, pairs) = (&numbers.shape[..], numbers.values().as_chunks::<2>().0);
        match shape {
            [2] if !self.stacked => Ok(cameras.zoom_xy(pairs[0])),
            [2] if ![0, 2].contains(&self.cameras()) => Err(argument.wrong_shape(shape)),
            [] | [_] => Ok(cameras.zoom(self.column(argument, &numbers)?)),
            [1, 2] => Ok(cameras.zoom_xy(pairs[0])),
            [_, 2] => Ok(cameras.zoom_xy(self.each(argument, shape, pairs)?)),
            _ => Err(argument.wrong_shape(shape)),
        }
    }

    fn column<'a>(&self, argument: Argument, numbers: &'a Numbers<f64>) -> PyResult<Values<'a, f64>> {
        match numbers.shape[..] {
            [] => Ok(Values::All(numbers.values()[0])),
            _ => self.each(argument, &numbers.shape, numbers.values()),
        }
    }

    fn each<'a, T>(&self, argument: Argument, shape: &[usize], values: &'a [T]) -> PyResult<Values<'a, T>> {
        match self.cameras() {
            count if count == 0 || count == values.len() => Ok(Values::Each(values)),
            count => Err(argument.wrong_length(shape, count, "camera")),
        }
    }
}

/// Also gives the number of cameras, if they are set.
pub fn options(settings: &Keywords) -> PyResult<(ViewOptions, Option<usize>)> {
    let mut options = ViewOptions::new();
    if settings.given("width")?.or(settings.given("height")?).is_some() {
        options = options.size(settings.need("width", whole)?, settings.need("height", whole)?);
    }
    if settings.given("layers")?.and(settings.given("layers_except")?).is_some() {
        return Err(BadType::new_err("give layers or layers_except, not both"));
    }
    let cameras = settings.get("cameras", camera_worlds)?;
    let count = cameras.as_ref().map(Vec::len);
    let applied = settings
        .onto(cameras.into_iter().fold(options, ViewOptions::cameras))
        .choose(&names::FORMAT, ViewOptions::format)?
        .set("background", colors::one, ViewOptions::background)?
        .set("layers", layers, ViewOptions::layers)?
        .set("layers_except", layers, ViewOptions::layers_except)?
        .set("ids", flag, ViewOptions::ids)?
        .set("depth", flag, ViewOptions::depth)?
        .set("samples", whole, ViewOptions::samples)?
        .set("channels_first", flag, ViewOptions::channels_first)?
        .choose(&names::ENCODING, ViewOptions::encoding)?
        .set_xy("supersample", pair, ViewOptions::supersample)?;
    Ok((applied.options, count))
}

pub fn layers(name: &'static str, layers: &Bound<PyAny>) -> PyResult<Vec<i32>> {
    Ok(Argument::new(name, "a list of layer numbers").list(layers)?.values().to_vec())
}

fn camera_worlds(name: &'static str, cameras: &Bound<PyAny>) -> PyResult<Vec<u32>> {
    let argument = Argument::new(name, "the world of each camera, of shape (cameras,)");
    let worlds = Numbers::<u32>::read(argument, cameras)?;
    // A single number could be meant as a count.
    if worlds.shape.len() == 1 {
        Ok(worlds.values().to_vec())
    } else {
        Err(argument.wrong_shape(&worlds.shape))
    }
}
