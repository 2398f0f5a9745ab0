//! A map's images, each decoded once.

use std::collections::hash_map::{Entry, HashMap};

use multiplane_proto::{Error, File, RawImage};

use super::element::Node;
use super::encoding::base64;
use super::sources::Sources;

/// An image's file and its colour key.
pub type Key<'a> = (&'a str, Option<u32>);

pub struct Images<'a> {
    sources: &'a Sources<'a>,
    decoded: HashMap<Key<'a>, RawImage>,
}

impl<'a> Images<'a> {
    pub fn new(sources: &'a Sources<'a>) -> Images<'a> {
        Images { sources, decoded: HashMap::new() }
    }

    /// The image of a tileset, a tile or a layer, if it has one. Those with equal keys are the same.
    pub fn read(&mut self, owner: Node) -> Result<Option<(RawImage, Option<Key<'a>>)>, Error> {
        let Some(node) = owner.child("image") else { return Ok(None) };
        // Tiled keys no colour out of the tiles of a collection.
        let clear = if owner.name() == "tile" { None } else { node.color("trans")? };
        let decode = |file: &File| {
            let image =
                self.sources.files.picture(file).map_err(|error| node.reject(error.code(), error.rule))?;
            Ok::<_, Error>(match clear {
                Some(color) => {
                    recolor(
                        &image,
                        |texel| if texel == (color | 0xff).to_be_bytes() { [0; 4] } else { texel },
                    )
                }
                None => image,
            })
        };
        let Some(file) = self.sources.file(node)? else {
            let Some(data) = node.child("data") else { return Ok(None) };
            return Ok(Some((
                decode(&File { name: "its data".to_owned(), content: base64(data)?.into() })?,
                None,
            )));
        };
        let key = (file.name.as_str(), clear);
        let image = match self.decoded.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(decode(file)?),
        };
        Ok(Some((image.clone(), Some(key))))
    }
}

/// What a tinted layer draws in place of an image, if that differs. Tiled tints a texel as if it lay on
/// white, and then gives it its alpha back, so translucent texels come out lighter.
pub fn for_tinting(image: &RawImage) -> Option<RawImage> {
    let translucent =
        image.rgba.as_chunks().0.iter().any(|&[.., alpha]: &[u8; 4]| alpha != 0 && alpha != 255);
    translucent.then(|| {
        recolor(image, |[red, green, blue, alpha]| {
            let on_white = |level: u8| 255 - ((u32::from(255 - level) * u32::from(alpha) + 127) / 255) as u8;
            [on_white(red), on_white(green), on_white(blue), alpha]
        })
    })
}

fn recolor(image: &RawImage, change: impl Fn([u8; 4]) -> [u8; 4]) -> RawImage {
    let texels: Vec<_> = image.rgba.as_chunks().0.iter().map(|&texel| change(texel)).collect();
    RawImage { rgba: texels.into_flattened().into(), ..*image }
}
