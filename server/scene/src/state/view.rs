//! A picture of a scene, and its camera.

use glam::DVec2;
use multiplane_proto::{Camera, Encoding, Error, ErrorCode, Format, LayerChoice, SetView, limits};

use crate::decode::{finite, known, layer_number, point};

/// Outside of this, a position times a scale times the zoom could leave the range of f64.
const ZOOMS: std::ops::RangeInclusive<f64> = 1e-12..=1e12;

#[derive(Clone)]
pub(crate) struct View {
    pub size: [u32; 2],
    /// 0xRRGGBBAA.
    pub background: u32,
    pub format: Format,
    pub encoding: Encoding,
    /// Its list is sorted.
    pub layers: LayerChoice,
    center: Option<DVec2>,
    pub zoom: f64,
    pub rotation: f64,
    pub snap: bool,
}

impl View {
    pub fn new(set: &SetView) -> Result<View, Error> {
        Ok(View {
            size: [set.width.ok_or(Error::missing("width"))?, set.height.ok_or(Error::missing("height"))?],
            background: 0x0000_00ff,
            format: Format::Rgba,
            encoding: Encoding::Raw,
            layers: LayerChoice { layers: Vec::new(), except: true },
            center: None,
            zoom: 1.0,
            rotation: 0.0,
            snap: false,
        })
    }

    pub fn set(&mut self, set: SetView) -> Result<(), Error> {
        for (side, given, field) in [(0, set.width, "width"), (1, set.height, "height")] {
            self.size[side] = given.unwrap_or(self.size[side]);
            if self.size[side] == 0 {
                return Err(Error::new(ErrorCode::OutOfRange, field, "a view needs at least 1 pixel a side"));
            }
            Error::check_limit(field, "pixels a side", self.size[side].into(), limits::VIEW_SIDE)?;
        }
        Error::check_limit("height", "pixels in a view", self.pixels(), limits::FRAME_PIXELS)?;
        self.background = set.background.unwrap_or(self.background);
        self.format = known("format", set.format)?.unwrap_or(self.format);
        self.encoding = known("encoding", set.encoding)?.unwrap_or(self.encoding);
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

    pub fn set_camera(&mut self, camera: Camera) -> Result<(), Error> {
        if let Some(center) = camera.center {
            self.center = Some(point("center", center)?);
        }
        self.zoom = finite("zoom", camera.zoom.unwrap_or(self.zoom))?;
        if !ZOOMS.contains(&self.zoom) {
            let rule = format!("{:?} is not between {:e} and {:e}", self.zoom, ZOOMS.start(), ZOOMS.end());
            return Err(Error::new(ErrorCode::OutOfRange, "zoom", rule));
        }
        self.rotation = finite("rotation", camera.rotation.unwrap_or(self.rotation))?;
        self.snap = camera.snap.unwrap_or(self.snap);
        Ok(())
    }

    pub fn half_size(&self) -> DVec2 {
        DVec2::from(self.size.map(f64::from)) / 2.0
    }

    pub fn center(&self) -> DVec2 {
        self.center.unwrap_or(self.half_size())
    }

    /// The camera with every field set, about this centre.
    pub fn camera(&self, center: DVec2) -> Camera {
        Camera {
            center: Some(center.to_array().into()),
            zoom: Some(self.zoom),
            rotation: Some(self.rotation),
            snap: Some(self.snap),
        }
    }

    pub fn pixels(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    pub fn shows(&self, layer: i32) -> bool {
        self.layers.layers.binary_search(&layer).is_ok() != self.layers.except
    }
}
