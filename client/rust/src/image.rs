//! What comes back from a frame.

use std::path::Path;

use bytes::Bytes;
use image::{ExtendedColorType, ImageFormat};
use multiplane_proto::{
    self as proto, Axes, Encoding, Format, Listing, MapInfo, MeshInfo, Outcome, Picked, SheetInfo, Stats,
};

use crate::lens::drawn;
use crate::{DrawnCamera, Error, Lens, Sight};

/// An accepted frame.
#[derive(Clone, Debug)]
pub struct Rendered {
    /// Its number among the session's frames.
    pub frame: u64,
    pub tick: u64,
    /// In the order in which the views were given.
    pub images: Vec<Image>,
    /// How many offered frames were never seen, because this one overtook them.
    pub skipped: u64,
    pub stats: Stats,
    /// The adapter that drew the frame's meshes, if it drew any.
    pub adapter: Option<Adapter>,
    pub(crate) listing: Option<Listing>,
    pub(crate) located: Vec<proto::Image>,
    pub(crate) maps: Vec<MapInfo>,
    pub(crate) sheets: Vec<SheetInfo>,
    pub(crate) picked: Vec<Picked>,
    pub(crate) meshes: Vec<MeshInfo>,
    pub(crate) visible: Vec<proto::Visible>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adapter {
    pub name: String,
    /// Whether it is a real GPU.
    pub hardware: bool,
}

/// A view's pictures, one for each of its cameras.
///
/// Over a ring its bytes are in shared memory, and hold their slot until they are dropped. When few
/// slots are left, images are copies instead, so any number can be kept.
#[derive(Clone)]
pub struct Image {
    /// [`View::id`](crate::View::id) of the view that it shows.
    pub view: u32,
    pub frame: u64,
    pub tick: u64,
    pub width: u32,
    pub height: u32,
    pub format: Format,
    pub encoding: Encoding,
    /// The number of pictures.
    pub count: u32,
    pub channels_first: bool,
    /// The first camera as it drew.
    pub camera: proto::Camera,
    /// A PNG file, or the pictures' pixels, one after another: top row first, with no padding.
    pub data: Bytes,
    /// If the view asked: the id on top at each pixel of each picture, as little-endian u32.
    pub ids: Option<Bytes>,
    /// If the view asked: how far along the line of sight the nearest mesh is at each pixel of each picture, or
    /// infinity, as little-endian f32.
    pub depths: Option<Bytes>,
    cameras: Bytes,
    eyes: Bytes,
    axes: Axes,
}

impl Rendered {
    pub(crate) fn new(outcome: Outcome, payload: &Bytes) -> Result<Rendered, Error> {
        let Outcome { frame, tick, skipped, listing, located, maps, sheets, picked, meshes, visible, .. } =
            outcome;
        let part = |offset: u64, length: u64| {
            let part = payload.get(offset as usize..offset.saturating_add(length) as usize);
            part.map(|part| payload.slice_ref(part))
                .ok_or_else(|| Error::Ended("the daemon sent a short payload".into()))
        };
        let images = outcome.images.iter().map(|image| {
            let pixels = u64::from(image.count) * u64::from(image.width) * u64::from(image.height);
            Ok(Image {
                view: image.view,
                frame,
                tick,
                width: image.width,
                height: image.height,
                format: image.format(),
                encoding: image.encoding(),
                camera: image.camera.unwrap_or_default(),
                count: image.count,
                channels_first: image.channels_first,
                data: part(image.offset, image.length)?,
                ids: image.ids_offset.map(|offset| part(offset, 4 * pixels)).transpose()?,
                depths: image.depth_offset.map(|offset| part(offset, 4 * pixels)).transpose()?,
                cameras: image.cameras.clone(),
                eyes: image.eyes.clone(),
                axes: image.axes.unwrap_or_default(),
            })
        });
        let images = images.collect::<Result<_, _>>()?;
        let stats = outcome.stats.unwrap_or_default();
        let adapter = Some(Adapter { name: outcome.adapter, hardware: outcome.hardware })
            .filter(|adapter| !adapter.name.is_empty());
        Ok(Rendered {
            frame,
            tick,
            images,
            skipped,
            stats,
            adapter,
            listing,
            located,
            maps,
            sheets,
            picked,
            meshes,
            visible,
        })
    }

    /// Takes over from an outcome that nobody looked at, keeping the views that only that one shows.
    pub(crate) fn superseding(mut self, older: Option<Rendered>) -> Rendered {
        let Some(mut older) = older else { return self };
        let had = older.images.len();
        older.images.retain(|old| self.images.iter().all(|new| new.view != old.view));
        self.skipped += older.skipped + u64::from(older.images.len() < had);
        self.images.append(&mut older.images);
        self
    }
}

impl Image {
    /// Each camera as it drew, with its world's clock.
    pub fn cameras(&self) -> impl ExactSizeIterator<Item = DrawnCamera> + '_ {
        drawn(&self.cameras)
    }

    /// Maps between the world and each picture.
    pub fn lenses(&self) -> impl ExactSizeIterator<Item = Lens> + '_ {
        self.cameras().map(|camera| Lens::new(camera, self.width, self.height, self.axes))
    }

    /// Maps between the world and the first picture.
    pub fn lens(&self) -> Lens {
        self.lenses().next().expect("a view has at least one camera")
    }

    /// Maps between 3D and each picture. There are none unless the scene has 3D or an eye has been set.
    pub fn sights(&self) -> impl ExactSizeIterator<Item = Sight> + '_ {
        Sight::all(&self.eyes)
    }

    /// Maps between 3D and the first picture.
    pub fn sight(&self) -> Option<Sight> {
        self.sights().next()
    }

    /// The bytes of one picture of a raw image.
    pub fn picture(&self, camera: u32) -> &[u8] {
        assert!(self.encoding == Encoding::Raw && camera < self.count, "there is no such raw picture");
        let bytes = self.data.len() / self.count as usize;
        &self.data[camera as usize * bytes..][..bytes]
    }

    /// The channels of a pixel of the first picture, which must be raw and have its channels last.
    pub fn pixel(&self, x: u32, y: u32) -> &[u8] {
        assert!(!self.channels_first && x < self.width && y < self.height, "there is no such pixel");
        let channels = self.format.channels();
        &self.picture(0)[(y as usize * self.width as usize + x as usize) * channels..][..channels]
    }

    /// The id on top at a pixel of the first picture, if there is such a pixel in an id image.
    pub fn id(&self, x: u32, y: u32) -> Option<u32> {
        self.word(self.ids.as_ref()?, x, y).map(u32::from_le_bytes)
    }

    /// The depth at a pixel of the first picture, if there is such a pixel in a depth image.
    pub fn depth(&self, x: u32, y: u32) -> Option<f32> {
        self.word(self.depths.as_ref()?, x, y).map(f32::from_le_bytes)
    }

    /// If there is a depth image: the point in the world at each pixel of each picture, or NaN where no mesh is.
    pub fn points(&self) -> Option<Vec<[f32; 3]>> {
        let depths: Vec<f32> = bytemuck::pod_collect_to_vec(self.depths.as_ref()?);
        let (width, pixels) = (self.width as usize, self.width as usize * self.height as usize);
        let mut points = vec![[f32::NAN; 3]; depths.len()];
        for (sight, (depths, points)) in
            self.sights().zip(depths.chunks(pixels).zip(points.chunks_mut(pixels)))
        {
            sight.write_points(depths, width, points);
        }
        Some(points)
    }

    fn word(&self, words: &[u8], x: u32, y: u32) -> Option<[u8; 4]> {
        let word = words.as_chunks().0.get(y as usize * self.width as usize + x as usize);
        word.copied().filter(|_| x < self.width && y < self.height)
    }

    /// Writes a PNG file, with the pictures stacked from the top.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let failed = |error: &dyn std::error::Error| Error::File(path.to_owned(), error.to_string());
        if self.encoding == Encoding::Png {
            return std::fs::write(path, &self.data).map_err(|error| failed(&error));
        }
        let color = match self.format {
            Format::Unspecified | Format::Rgba => ExtendedColorType::Rgba8,
            Format::Rgb => ExtendedColorType::Rgb8,
            Format::Gray => ExtendedColorType::L8,
        };
        let (channels, plane) = (self.format.channels(), self.width as usize * self.height as usize);
        let interleave = |picture| {
            (0..plane * channels).map(move |at| self.picture(picture)[at % channels * plane + at / channels])
        };
        let pixels = if self.channels_first {
            (0..self.count).flat_map(interleave).collect()
        } else {
            self.data.clone()
        };
        image::save_buffer_with_format(
            path,
            &pixels,
            self.width,
            self.height * self.count,
            color,
            ImageFormat::Png,
        )
        .map_err(|error| failed(&error))
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "Image({}x{} {:?} of view {}, frame {})",
            self.width, self.height, self.format, self.view, self.frame
        )
    }
}
