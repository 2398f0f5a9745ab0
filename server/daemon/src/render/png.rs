//! Encoding the images of views that asked for PNG.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageResult};
use multiplane_proto::{Encoding, Format, Image};

/// Makes a new payload from a raw one, and points `images` into it.
pub(super) fn encode(images: &mut [Image], raw: &[u8]) -> ImageResult<Vec<u8>> {
    // The id images, which come first, stay as they are.
    let mut payload = raw[..images.first().map_or(0, |image| image.offset as usize)].to_vec();
    for image in images {
        let pixels = &raw[image.offset as usize..][..image.length as usize];
        image.offset = payload.len() as u64;
        if image.encoding() == Encoding::Png {
            let color = match image.format() {
                Format::Unspecified | Format::Rgba => ExtendedColorType::Rgba8,
                Format::Rgb => ExtendedColorType::Rgb8,
                Format::Gray => ExtendedColorType::L8,
            };
            let encoder =
                PngEncoder::new_with_quality(&mut payload, CompressionType::Fast, FilterType::Adaptive);
            encoder.write_image(pixels, image.width, image.height * image.count, color)?;
        } else {
            payload.extend_from_slice(pixels);
        }
        image.length = payload.len() as u64 - image.offset;
    }
    Ok(payload)
}
