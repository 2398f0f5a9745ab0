//! What comes back from a frame.

use std::path::Path;

use bytes::Bytes;
use image::{ExtendedColorType, ImageFormat};
use multiplane_proto::{self as proto, Encoding, Format, Listing, Outcome, Stats};

use crate::Error;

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
    pub(crate) listing: Option<Listing>,
}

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
    /// The camera that it was drawn with.
    pub camera: proto::Camera,
    /// A PNG file, or pixels: top row first, with no padding.
    pub data: Bytes,
}

impl Rendered {
    pub(crate) fn new(outcome: Outcome, payload: &Bytes) -> Result<Rendered, Error> {
        let Outcome { frame, tick, skipped, listing, .. } = outcome;
        let images = outcome.images.iter().map(|image| {
            let range = image.offset as usize..image.offset.saturating_add(image.length) as usize;
            let data =
                payload.get(range).ok_or_else(|| Error::Ended("the daemon sent a short payload".into()))?;
            Ok(Image {
                view: image.view,
                frame,
                tick,
                width: image.width,
                height: image.height,
                format: image.format(),
                encoding: image.encoding(),
                camera: image.camera.unwrap_or_default(),
                data: payload.slice_ref(data),
            })
        });
        let images = images.collect::<Result<_, _>>()?;
        Ok(Rendered { frame, tick, images, skipped, stats: outcome.stats.unwrap_or_default(), listing })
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
    /// The channels of one pixel of a raw image.
    pub fn pixel(&self, x: u32, y: u32) -> &[u8] {
        assert!(
            self.encoding == Encoding::Raw && x < self.width && y < self.height,
            "there is no such raw pixel"
        );
        let channels = self.format.channels();
        &self.data[(y as usize * self.width as usize + x as usize) * channels..][..channels]
    }

    /// Writes a PNG file.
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
        image::save_buffer_with_format(path, &self.data, self.width, self.height, color, ImageFormat::Png)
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
