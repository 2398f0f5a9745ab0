//! Pictures of a scene, and their cameras.

use std::sync::Arc;

use glam::DVec2;
use multiplane_proto::{self as proto, Encoding, Error, ErrorCode, Format, LayerChoice, SetView, limits};

use super::{Camera, Eye, Moment, Past};
use crate::decode::{
    CameraColumns, between, finite, known, layer_number, pair_or, point, world_number, zoom,
};

#[derive(Clone)]
pub(crate) struct View {
    pub size: [u32; 2],
    /// 0xRRGGBBAA.
    pub background: u32,
    pub format: Format,
    pub encoding: Encoding,
    pub channels_first: bool,
    pub ids: bool,
    pub depth: bool,
    pub samples: u32,
    /// Its list is sorted.
    pub layers: LayerChoice,
    /// One for each picture. There is always at least one.
    pub cameras: Arc<Vec<Camera>>,
    pub supersample: DVec2,
    pub was: Past<Arc<Vec<Camera>>>,
    /// Of the first cameras. The others have the default.
    pub eyes: Arc<Vec<Eye>>,
    pub eyes_were: Past<Arc<Vec<Eye>>>,
    /// If not, no camera follows anything.
    pub may_follow: bool,
}

impl View {
    pub fn new(set: &SetView, worlds: u32, now: Moment) -> Result<View, Error> {
        Ok(View {
            size: [set.width.ok_or(Error::missing("width"))?, set.height.ok_or(Error::missing("height"))?],
            background: 0x0000_00ff,
            format: Format::Rgba,
            encoding: Encoding::Raw,
            channels_first: false,
            ids: false,
            depth: false,
            samples: 4,
            layers: LayerChoice { layers: Vec::new(), except: true },
            cameras: Arc::new((0..if set.cameras.is_some() { 0 } else { worlds }).map(Camera::on).collect()),
            supersample: DVec2::ONE,
            was: Past::new(now),
            eyes: Arc::default(),
            eyes_were: Past::new(now),
            may_follow: false,
        })
    }

    pub fn set(&mut self, set: SetView, worlds: u32) -> Result<(), Error> {
        for (side, given, field) in [(0, set.width, "width"), (1, set.height, "height")] {
            self.size[side] = given.unwrap_or(self.size[side]);
            if self.size[side] == 0 {
                return Err(Error::new(ErrorCode::OutOfRange, field, "a view needs at least 1 pixel a side"));
            }
            Error::check_limit(field, "pixels a side", self.size[side].into(), limits::VIEW_SIDE)?;
        }
        if let Some(cameras) = set.cameras {
            self.choose_worlds(&cameras.worlds, worlds)?;
        }
        self.supersample = pair_or("supersample", set.supersample, self.supersample, |axis, value| {
            between(axis, value, 1.0, 8.0)
        })?;
        let longest = self.drawn_size().into_iter().max().unwrap_or(0);
        Error::check_limit("supersample", "pixels a side", longest.into(), limits::VIEW_SIDE)?;
        Error::check_limit("height", "pixels in a view", self.pixels(), limits::FRAME_PIXELS)?;
        self.background = set.background.unwrap_or(self.background);
        self.format = known("format", set.format)?.unwrap_or(self.format);
        self.encoding = known("encoding", set.encoding)?.unwrap_or(self.encoding);
        self.ids = set.ids.unwrap_or(self.ids);
        self.depth = set.depth.unwrap_or(self.depth);
        self.samples = set.samples.unwrap_or(self.samples);
        if ![1, 4].contains(&self.samples) {
            return Err(Error::new(
                ErrorCode::OutOfRange,
                "samples",
                format!("{} is not 1 or 4", self.samples),
            ));
        }
        self.channels_first = set.channels_first.unwrap_or(self.channels_first);
        if self.channels_first && self.encoding == Encoding::Png {
            return Err(Error::new(ErrorCode::Conflict, "channels_first", "a PNG has its channels last"));
        }
        if let Some(mut choice) = set.layers {
            for (at, &layer) in choice.layers.iter().enumerate() {
                layer_number("layers.layers", layer).map_err(|error| error.at_row(at))?;
            }
            choice.layers.sort_unstable();
            choice.layers.dedup();
            self.layers = choice;
        }
        Ok(())
    }

    pub fn set_camera(&mut self, set: proto::Camera) -> Result<(), Error> {
        let center = set.center.map(|center| point("center", center)).transpose()?;
        let zoom = set.zoom.map(|across| zoom(across, set.zoom_y.unwrap_or(across))).transpose()?;
        if zoom.is_none() && set.zoom_y.is_some() {
            return Err(Error::new(ErrorCode::Missing, "zoom", "must be given with `zoom_y`"));
        }
        let rotation = set.rotation.map(|rotation| finite("rotation", rotation)).transpose()?;
        for camera in Arc::make_mut(&mut self.cameras) {
            center.into_iter().for_each(|center| camera.aim(center));
            camera.zoom = zoom.unwrap_or(camera.zoom);
            camera.rotation = rotation.unwrap_or(camera.rotation);
            camera.snap = set.snap.unwrap_or(camera.snap);
        }
        Ok(())
    }

    pub fn set_cameras(&mut self, columns: &CameraColumns) -> Result<(), Error> {
        let cameras = Arc::make_mut(&mut self.cameras);
        columns.center.write(cameras, |camera, center| camera.aim(center.into()))?;
        columns.zoom.write(cameras, |camera, zoom| camera.zoom = zoom.into())?;
        columns.rotation.write(cameras, |camera, [rotation]| camera.rotation = rotation)
    }

    pub fn camera(&self, field: &str, place: u32) -> Result<&Camera, Error> {
        self.cameras.get(place as usize).ok_or_else(|| {
            let rule = format!("camera {place} is past the view's last, {}", self.cameras.len() - 1);
            Error::new(ErrorCode::OutOfRange, field, rule)
        })
    }

    /// The places of the cameras that a command lists, or with none of all of them.
    pub fn chosen(&self, listed: &[u32]) -> Result<Vec<u32>, Error> {
        for (at, &place) in listed.iter().enumerate() {
            self.camera("cameras", place).map_err(|error| error.at_row(at))?;
        }
        Ok(if listed.is_empty() { (0..self.cameras.len() as u32).collect() } else { listed.to_vec() })
    }

    pub fn half_size(&self) -> DVec2 {
        DVec2::from(self.size.map(f64::from)) / 2.0
    }

    /// The size at which its pictures are drawn.
    pub fn drawn_size(&self) -> [u32; 2] {
        (self.half_size() * 2.0 * self.supersample).round().as_uvec2().into()
    }

    /// That are drawn, in all of its pictures.
    pub fn pixels(&self) -> u64 {
        self.drawn_size().map(u64::from).iter().product::<u64>() * self.cameras.len() as u64
    }

    fn choose_worlds(&mut self, chosen: &[u32], worlds: u32) -> Result<(), Error> {
        const FIELD: &str = "cameras.worlds";
        if chosen.is_empty() {
            return Err(Error::new(ErrorCode::OutOfRange, FIELD, "a view needs at least one camera"));
        }
        Error::check_limit(FIELD, "cameras in a view", chosen.len() as u64, limits::OBJECTS)?;
        let cameras = Arc::make_mut(&mut self.cameras);
        cameras.resize(chosen.len(), Camera::on(0));
        Arc::make_mut(&mut self.eyes).truncate(chosen.len());
        for (at, (camera, &world)) in cameras.iter_mut().zip(chosen).enumerate() {
            camera.world = world_number(FIELD, world, worlds).map_err(|error| error.at_row(at))?;
        }
        Ok(())
    }
}
