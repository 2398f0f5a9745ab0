//! From an uploaded normal map to an image that can be cut as its sheet is.

use multiplane_proto::{Error, ErrorCode, RawImage};

/// Each texel's direction as [`Role::Normals`](crate::draw::Role::Normals) has it, with the alpha of the sheet's
/// own texel.
pub(super) fn page(field: &str, map: &RawImage, pages: &[RawImage]) -> Result<RawImage, Error> {
    let conflict = |rule| Err(Error::new(ErrorCode::Conflict, field, rule));
    let [page] = pages else { return conflict(format!("needs a sheet of one page, not {}", pages.len())) };
    if (map.width, map.height) != (page.width, page.height) {
        return conflict(format!(
            "is {}x{}, and the sheet's image is {}x{}",
            map.width, map.height, page.width, page.height
        ));
    }
    let texels = map.rgba.as_chunks().0.iter().zip(page.rgba.as_chunks().0);
    let texels: Vec<[u8; 4]> = texels
        .map(|(&[r, g, b, _], &[_, _, _, alpha])| {
            // Tools write a level surface as 128, and few keep the length at one.
            let [x, y, z] = [r, g, b].map(|channel| f32::from(channel) - 128.0);
            let scale = 128.0 / (x * x + y * y + z.max(0.0) * z.max(0.0)).sqrt().max(1.0);
            let [right, down] = [x, -y].map(|part| (part * scale + 128.5).clamp(1.0, 255.0) as u8);
            [right, down, 255, alpha]
        })
        .collect();
    Ok(RawImage { rgba: texels.into_flattened().into(), ..*page })
}
