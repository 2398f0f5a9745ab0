//! Pictures of a scene, and their cameras.

use std::sync::Arc;

use glam::DVec2;
use multiplane_proto::{self as proto, Encoding, Error, ErrorCode, Format, LayerChoice, SetView, limits};

use crate::decode::{CameraColumns, finite, known, layer_number, point, world_number, zoom};

#[derive(Clone)]
pub(crate) struct View {
    pub size: [u32; 2],
    /// 0xRRGGBBAA.
    pub background: u32,
    pub format: Format,
    pub encoding: Encoding,
    pub channels_first: bool,
    pub ids: bool,
    /// Its list is sorted.
    pub layers: LayerChoice,
    /// One for each picture. There is always at least one.
    pub cameras: Arc<Vec<Camera>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Camera {
    pub world: u32,
    /// `None` follows the view's size.
    pub center: Option<DVec2>,
    pub zoom: f64,
    pub rotation: f64,
    pub snap: bool,
}

impl Camera {
    fn on(world: u32) -> Camera {
        Camera { world, center: None, zoom: 1.0, rotation: 0.0, snap: false }
    }

    /// With every field set, about this centre.
    pub fn message(&self, center: DVec2) -> proto::Camera {
        let Camera { zoom, rotation, snap, .. } = *self;
        proto::Camera {
            center: Some(center.to_array().into()),
            zoom: Some(zoom),
            rotation: Some(rotation),
            snap: Some(snap),
        }
    }
}

impl View {
    pub fn new(set: &SetView, worlds: u32) -> Result<View, Error> {
        Ok(View {
            size: [set.width.ok_or(Error::missing("width"))?, set.height.ok_or(Error::missing("height"))?],
            background: 0x0000_00ff,
            format: Format::Rgba,
            encoding: Encoding::Raw,
            channels_first: false,
            ids: false,
            layers: LayerChoice { layers: Vec::new(), except: true },
            cameras: Arc::new((0..if set.cameras.is_some() { 0 } else { worlds }).map(Camera::on).collect()),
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
            self.aim(&cameras.worlds, worlds)?;
        }
        Error::check_limit("height", "pixels in a view", self.pixels(), limits::FRAME_PIXELS)?;
        self.background = set.background.unwrap_or(self.background);
        self.format = known("format", set.format)?.unwrap_or(self.format);
        self.encoding = known("encoding", set.encoding)?.unwrap_or(self.encoding);
        self.ids = set.ids.unwrap_or(self.ids);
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
        let zoom = set.zoom.map(zoom).transpose()?;
        let rotation = set.rotation.map(|rotation| finite("rotation", rotation)).transpose()?;
        for camera in Arc::make_mut(&mut self.cameras) {
            camera.center = center.or(camera.center);
            camera.zoom = zoom.unwrap_or(camera.zoom);
            camera.rotation = rotation.unwrap_or(camera.rotation);
            camera.snap = set.snap.unwrap_or(camera.snap);
        }
        Ok(())
    }

    pub fn set_cameras(&mut self, columns: &CameraColumns) -> Result<(), Error> {
        let cameras = Arc::make_mut(&mut self.cameras);
        columns.center.write(cameras, |camera, center| camera.center = Some(center.into()))?;
        columns.zoom.write(cameras, |camera, [zoom]| camera.zoom = zoom)?;
        columns.rotation.write(cameras, |camera, [rotation]| camera.rotation = rotation)
    }

    pub fn half_size(&self) -> DVec2 {
        DVec2::from(self.size.map(f64::from)) / 2.0
    }

    pub fn center(&self, camera: &Camera) -> DVec2 {
        camera.center.unwrap_or(self.half_size())
    }

    /// In all of its pictures.
    pub fn pixels(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1]) * self.cameras.len() as u64
    }

    pub fn shows(&self, layer: i32) -> bool {
        self.layers.layers.binary_search(&layer).is_ok() != self.layers.except
    }

    fn aim(&mut self, chosen: &[u32], worlds: u32) -> Result<(), Error> {
        const FIELD: &str = "cameras.worlds";
        if chosen.is_empty() {
            return Err(Error::new(ErrorCode::OutOfRange, FIELD, "a view needs at least one camera"));
        }
        Error::check_limit(FIELD, "cameras in a view", chosen.len() as u64, limits::OBJECTS)?;
        let cameras = Arc::make_mut(&mut self.cameras);
        cameras.resize(chosen.len(), Camera::on(0));
        for (at, (camera, &world)) in cameras.iter_mut().zip(chosen).enumerate() {
            camera.world = world_number(FIELD, world, worlds).map_err(|error| error.at_row(at))?;
        }
        Ok(())
    }
}
