//! Where a sheet's frames are in its images.

use glam::{DVec2, UVec2};
use multiplane_proto::limits::{FURTHEST_OFFSET, FURTHEST_PIVOT, LARGEST_SCALE};
use multiplane_proto::{self as proto, Error, ErrorCode, Grid, RawImage, Trim, Vec2, limits};

use super::sheet::Names;
use super::{between, pair_or, point};
use crate::draw::premultiply;

/// The texels of a frame. Packers give identical frames the same ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Source {
    page: usize,
    /// x, y, width and height in the page.
    rectangle: [u32; 4],
    rotated: bool,
    /// Where they go in the frame, once upright.
    inset: [u32; 2],
    /// Of what is stored.
    pub size: [u32; 2],
}

#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub source: Source,
    /// The size of the whole frame, and where what is stored lies in it.
    pub whole: [u32; 2],
    pub corner: [u32; 2],
    pub pivot: DVec2,
    pub scale: DVec2,
    pub tile_offset: DVec2,
}

impl Cut {
    pub fn plain(rectangle @ [_, _, width, height]: [u32; 4], pivot: DVec2) -> Cut {
        let source = Source { page: 0, rectangle, rotated: false, inset: [0, 0], size: [width, height] };
        Cut { source, whole: source.size, corner: [0, 0], pivot, scale: DVec2::ONE, tile_offset: DVec2::ZERO }
    }

    /// Without what its packer trimmed away, but for a clear texel on each side that sampling can fade into.
    pub fn cropped(self) -> Cut {
        let Source { rectangle: [_, _, width, height], rotated, inset, .. } = self.source;
        let kept = UVec2::from(if rotated { [height, width] } else { [width, height] });
        let (inset, whole) = (UVec2::from(inset), UVec2::from(self.whole));
        let (from, to) = (inset.saturating_sub(UVec2::ONE), (inset + kept + 1).min(whole));
        let source = Source { inset: (inset - from).into(), size: (to - from).into(), ..self.source };
        Cut { source, corner: from.into(), ..self }
    }
}

impl Source {
    /// Fills in the frame, upright, so that nothing later need know how it was packed.
    pub fn copy(&self, pages: &[RawImage], frame: &mut [u32]) {
        let [left, top, width, height] = self.rectangle.map(|side| side as usize);
        let (page, stride) = (&pages[self.page], self.size[0] as usize);
        let first = self.inset[1] as usize * stride + self.inset[0] as usize;
        for y in (0..height).take_while(|_| width > 0) {
            let row = &page.rgba.as_chunks::<4>().0[(top + y) * page.width as usize + left..][..width];
            let row = row.iter().map(|&texel| premultiply(texel));
            if self.rotated {
                let column = frame[first + y..].iter_mut().step_by(stride);
                column.zip(row.rev()).for_each(|(out, texel)| *out = texel);
            } else {
                frame[first + y * stride..].iter_mut().zip(row).for_each(|(out, texel)| *out = texel);
            }
        }
    }
}

pub(super) fn pivot_or(given: Option<Vec2>, default: DVec2) -> Result<DVec2, Error> {
    let pivot = given.map_or(Ok(default), |pivot| point("pivot", pivot))?;
    if pivot.abs().max_element() > FURTHEST_PIVOT {
        let rule = format!("{pivot} is more than {FURTHEST_PIVOT:e} frames from its frame");
        return Err(Error::new(ErrorCode::OutOfRange, "pivot", rule));
    }
    Ok(pivot)
}

pub(super) fn cells(grid: Grid, [width, height]: [u32; 2], pivot: DVec2) -> Result<Vec<Cut>, Error> {
    let Grid { cell_width, cell_height, margin, spacing } = grid;
    let starts = |side: u32, cell: u32| -> Vec<u32> {
        let last = side.checked_sub(cell).filter(|_| cell > 0);
        last.map_or(Vec::new(), |last| {
            (margin..=last).step_by(cell.saturating_add(spacing) as usize).collect()
        })
    };
    let (columns, rows) = (starts(width, cell_width), starts(height, cell_height));
    if columns.is_empty() || rows.is_empty() {
        let rule = format!(
            "a {width}x{height} image holds no {cell_width}x{cell_height} cell with a margin of {margin}"
        );
        return Err(Error::new(ErrorCode::OutOfRange, "grid", rule));
    }
    Error::check_limit("grid", "frames", (columns.len() * rows.len()) as u64, limits::SHEET_FRAMES)?;
    let row = |&y| columns.iter().map(move |&x| Cut::plain([x, y, cell_width, cell_height], pivot));
    Ok(rows.iter().flat_map(row).collect())
}

pub(super) fn listed(
    frames: &[proto::SheetFrame],
    pages: &[RawImage],
    pivot: DVec2,
) -> Result<Vec<Cut>, Error> {
    Error::check_limit("frames", "frames", frames.len() as u64, limits::SHEET_FRAMES)?;
    let mut names = Names::default();
    let cuts = frames.iter().enumerate().map(|(at, frame)| {
        let mut cut = || {
            names.add(&frame.name, "frame")?;
            let source = source(frame, pages)?;
            Ok(Cut {
                source,
                whole: source.size,
                corner: [0, 0],
                pivot: pivot_or(frame.pivot, pivot)?,
                scale: pair_or("scale", frame.scale, DVec2::ONE, |axis, value| {
                    between(axis, value, 1.0 / LARGEST_SCALE, LARGEST_SCALE)
                })?,
                tile_offset: pair_or("tile_offset", frame.tile_offset, DVec2::ZERO, |axis, value| {
                    between(axis, value, -FURTHEST_OFFSET, FURTHEST_OFFSET)
                })?,
            })
        };
        cut().map_err(|error: Error| error.within("frames").at_row(at))
    });
    cuts.collect()
}

fn source(frame: &proto::SheetFrame, pages: &[RawImage]) -> Result<Source, Error> {
    let &proto::SheetFrame { x, y, width, height, page, rotated, .. } = frame;
    let out_of_range = |field, rule| Err(Error::new(ErrorCode::OutOfRange, field, rule));
    let Some(image) = pages.get(page as usize) else {
        return out_of_range("page", format!("page {page} is past the sheet's last, {}", pages.len() - 1));
    };
    let fits = |start: u32, length: u32, side| start.saturating_add(length) <= side;
    let empty = frame.trim.is_none() && (width == 0 || height == 0);
    if empty || !(fits(x, width, image.width) && fits(y, height, image.height)) {
        let (across, down) = (image.width, image.height);
        return out_of_range(
            "",
            format!("{width}x{height} at ({x}, {y}) is empty or leaves the {across}x{down} image"),
        );
    }
    let [across, down] = if rotated { [height, width] } else { [width, height] };
    let whole = frame.trim.unwrap_or(Trim { x: 0, y: 0, width: across, height: down });
    if whole.width.min(whole.height) == 0
        || !(fits(whole.x, across, whole.width) && fits(whole.y, down, whole.height))
    {
        let Trim { x, y, width, height } = whole;
        return out_of_range(
            "trim",
            format!("a {width}x{height} frame is empty, or does not hold {across}x{down} at ({x}, {y})"),
        );
    }
    Error::check_limit("trim", "texels a side", whole.width.max(whole.height).into(), limits::SHEET_SIDE)?;
    let (inset, size) = ([whole.x, whole.y], [whole.width, whole.height]);
    Ok(Source { page: page as usize, rectangle: [x, y, width, height], rotated, inset, size })
}
