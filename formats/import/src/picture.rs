//! PNG, JPEG, WebP, BMP and GIF.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, metadata::Orientation};
use multiplane_proto::RawImage;
use multiplane_proto::limits::{SHEET_SIDE, SHEET_TEXELS};

#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    #[error("the file is not a PNG, JPEG, WebP, BMP or GIF image")]
    UnknownFormat,
    #[error("the image is damaged: {0}")]
    Damaged(#[from] ImageError),
    #[error("the image is damaged: the file ends too early")]
    CutShort,
    #[error("the image is damaged: it has no pixels")]
    Empty,
    #[error("{0}x{1} texels is over the limit of {SHEET_SIDE} a side and {SHEET_TEXELS} in all")]
    TooLarge(u32, u32),
}

/// Fails if no sheet may have this size.
pub fn check_size(width: u32, height: u32) -> Result<(), PictureError> {
    let fits =
        u64::from(width.max(height)) <= SHEET_SIDE && u64::from(width) * u64::from(height) <= SHEET_TEXELS;
    if fits { Ok(()) } else { Err(PictureError::TooLarge(width, height)) }
}

/// Decodes an image file, turned upright as its metadata says. A GIF gives its first frame.
pub fn read_picture(file: &[u8]) -> Result<RawImage, PictureError> {
    let (mut picture, orientation) = decode(file)?;
    picture.apply_orientation(orientation);
    Ok(raw(picture))
}

/// As `read_picture`, but never turned, which is how Tiled, the packers and glTF count an image's pixels.
pub fn read_as_stored(file: &[u8]) -> Result<RawImage, PictureError> {
    decode(file).map(|(picture, _)| raw(picture))
}

/// The width and the height that `read_as_stored` would give, from the header alone.
pub fn picture_size(file: &[u8]) -> Result<[u32; 2], PictureError> {
    open(file).map(|(decoder, _)| decoder.dimensions().into())
}

/// The size in the header is checked before any memory is taken for the pixels.
fn open(file: &[u8]) -> Result<(impl ImageDecoder, ImageFormat), PictureError> {
    let format = image::guess_format(file).ok().filter(|format| format.reading_enabled());
    let format = format.ok_or(PictureError::UnknownFormat)?;
    let decoder = ImageReader::with_format(Cursor::new(file), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    if width == 0 || height == 0 {
        return Err(PictureError::Empty);
    }
    Ok((decoder, format))
}

fn decode(file: &[u8]) -> Result<(DynamicImage, Orientation), PictureError> {
    let (mut decoder, format) = open(file)?;
    if format == ImageFormat::Jpeg && !jpeg_is_whole(file) {
        return Err(PictureError::CutShort);
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok((DynamicImage::from_decoder(decoder)?, orientation))
}

fn raw(picture: DynamicImage) -> RawImage {
    let picture = picture.into_rgba8();
    RawImage { width: picture.width(), height: picture.height(), rgba: picture.into_raw().into() }
}

/// Whether an end marker follows the first scan. The decoder fills a missing rest with grey and
/// reports nothing. Segments are stepped over, since a thumbnail has an end marker of its own.
fn jpeg_is_whole(file: &[u8]) -> bool {
    let mut rest = file;
    loop {
        rest = match rest {
            [0xff, 0xda, scans @ ..] => return scans.windows(2).any(|pair| pair == [0xff, 0xd9]),
            [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, after @ ..] => after,
            [] => return false,
        }
    }
}
