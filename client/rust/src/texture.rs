//! The images of materials.

use std::path::Path;

use bytes::Bytes;
use multiplane_proto::limits::MESSAGE_BYTES;
use multiplane_proto::texture::Image;
use multiplane_proto::{self as proto, Filter, RawImage, TextureMap, Wrap};

use crate::{Error, document};

/// An image, and how it lies on a surface. By default it is filtered, and repeats.
#[derive(Clone, Debug)]
#[must_use]
pub struct Texture {
    image: proto::Texture,
    map: TextureMap,
}

impl Texture {
    /// Straight-alpha RGBA, top row first.
    pub fn rgba(width: u32, height: u32, rgba: impl Into<Bytes>) -> Texture {
        Texture::new(Image::Raw(RawImage { width, height, rgba: rgba.into() }))
    }

    /// The bytes of a PNG, JPEG, WebP, BMP or GIF file.
    pub fn encoded(file: impl Into<Bytes>) -> Texture {
        Texture::new(Image::File(file.into()))
    }

    pub fn file(path: impl AsRef<Path>) -> Result<Texture, Error> {
        document::read(path.as_ref(), MESSAGE_BYTES).map(Texture::encoded)
    }

    pub fn filter(mut self, filter: Filter) -> Self {
        self.map.set_filter(filter);
        self
    }

    pub fn wrap(mut self, u: Wrap, v: Wrap) -> Self {
        self.map.set_wrap_u(u);
        self.map.set_wrap_v(v);
        self
    }

    /// Multiplies the texture coordinates, so that the image repeats this often.
    pub fn scale(mut self, u: f64, v: f64) -> Self {
        self.map.scale = Some([u, v].into());
        self
    }

    /// Turns the texture coordinates, once they are scaled.
    pub fn rotation(mut self, radians: f64) -> Self {
        self.map.rotation = radians;
        self
    }

    /// Added to the texture coordinates, last.
    pub fn offset(mut self, u: f64, v: f64) -> Self {
        self.map.offset = Some([u, v].into());
        self
    }

    /// Lays it by the geometry's second texture coordinates.
    pub fn second_uvs(mut self, second_uvs: bool) -> Self {
        self.map.second_uvs = second_uvs;
        self
    }

    fn new(image: Image) -> Texture {
        Texture { image: proto::Texture { image: Some(image) }, map: TextureMap::default() }
    }

    /// Adds its image to a material's, unless that has it already.
    pub(crate) fn among(self, images: &mut Vec<proto::Texture>) -> TextureMap {
        let place = images.iter().position(|image| *image == self.image).unwrap_or(images.len());
        if place == images.len() {
            images.push(self.image);
        }
        TextureMap { texture: place as u32, ..self.map }
    }
}
