//! Where a packed frame lies in its page, and in the picture that it was trimmed from.

use multiplane_proto::limits::FURTHEST_PIVOT;
use multiplane_proto::{RawImage, SheetFrame, Trim};

use super::json::{Frame, Rectangle};
use crate::check_size;

/// The rectangle, trim and pivot of a frame of `page`, or the rule that it breaks.
pub fn cut(frame: &Frame, page: &RawImage, page_name: &str) -> Result<SheetFrame, String> {
    // Two triangles are the rectangle itself.
    if frame.triangles.as_ref().is_some_and(|triangles| triangles.len() > 2) {
        return Err("is packed as a polygon, which cannot be drawn; set the trim mode to Trim".to_owned());
    }
    let [x, y, w, h] = unpadded(frame);
    let (width, height) = if frame.rotated { (h, w) } else { (w, h) };
    if !fits([x, y, width, height], [page.width, page.height]) {
        let page = format!("{page_name}, which is {}x{}", page.width, page.height);
        return Err(format!("{width}x{height} at ({x}, {y}) leaves {page}"));
    }

    let [left, top, ..] = frame.sprite_source_size.map_or([0; 4], numbers);
    let whole = frame.source_size.map_or([left.saturating_add(w), top.saturating_add(h)], |s| [s.w.0, s.h.0]);
    if whole.contains(&0) {
        return Err(format!("a {}x{} frame has no texels", whole[0], whole[1]));
    }
    check_size(whole[0], whole[1]).map_err(|error| format!("sourceSize: {error}"))?;
    if !fits([left, top, w, h], whole) {
        return Err(format!("{w}x{h} at ({left}, {top}) leaves its sourceSize of {}x{}", whole[0], whole[1]));
    }
    let trim = (whole != [w, h]).then_some(Trim { x: left, y: top, width: whole[0], height: whole[1] });
    let pivot = frame.pivot.or(frame.anchor).map(|pivot| [pivot.x.0, pivot.y.0]);
    if let Some([x, y]) = pivot.filter(|[x, y]| x.abs().max(y.abs()) > FURTHEST_PIVOT) {
        return Err(format!("its pivot of ({x:?}, {y:?}) is more than {FURTHEST_PIVOT:e} frames away"));
    }
    let pivot = pivot.map(Into::into);
    Ok(SheetFrame { x, y, width, height, rotated: frame.rotated, trim, pivot, ..SheetFrame::default() })
}

/// Aseprite counts its inner padding as part of `frame`, but not of `spriteSourceSize`.
fn unpadded(frame: &Frame) -> [u32; 4] {
    let [x, y, w, h] = numbers(frame.frame);
    let [.., inner_w, inner_h] = frame.sprite_source_size.map_or([x, y, w, h], numbers);
    match (w.checked_sub(inner_w), h.checked_sub(inner_h)) {
        (Some(across), Some(down)) if across == down && across % 2 == 0 => {
            [x.saturating_add(across / 2), y.saturating_add(down / 2), inner_w, inner_h]
        }
        _ => [x, y, w, h],
    }
}

fn numbers(Rectangle { x, y, w, h }: Rectangle) -> [u32; 4] {
    [x.0, y.0, w.0, h.0]
}

fn fits([x, y, w, h]: [u32; 4], [width, height]: [u32; 2]) -> bool {
    x.saturating_add(w) <= width && y.saturating_add(h) <= height
}
