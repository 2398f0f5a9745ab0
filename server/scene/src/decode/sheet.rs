//! From an uploaded image to a sheet.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::DVec2;
use multiplane_import::{PictureError, check_size, read_picture};
use multiplane_proto::set_sheet::Image;
use multiplane_proto::{self as proto, Error, ErrorCode, Filter, Grid, RawImage, SetSheet, Vec2, limits};

use super::{known, point};
use crate::draw::Texture;
use crate::state::{Sheet, SheetFrame};

/// Further out than this, f64 could not tell a frame's corners apart.
const FURTHEST_PIVOT: f64 = 1e6;

/// `[x, y, width, height]` and a pivot.
type Cut = ([u32; 4], DVec2);

pub(super) fn decode(set: SetSheet) -> Result<Sheet, Error> {
    let linear = known("filter", set.filter)? == Some(Filter::Linear);
    let pivot = pivot_or(set.pivot, DVec2::splat(0.5))?;
    let image = pixels(set.image.ok_or(Error::missing("image"))?)?;
    let size = [image.width, image.height];
    let cuts = match (set.grid, set.frames.as_slice()) {
        (None, []) => vec![([0, 0, size[0], size[1]], pivot)],
        (Some(grid), []) => cells(grid, size, pivot)?,
        (None, frames) => listed(frames, size, pivot)?,
        (Some(_), _) => {
            return Err(Error::new(ErrorCode::Conflict, "frames", "give a grid or frames, not both"));
        }
    };

    // Packers give identical frames one rectangle, and so they share their texels here.
    let mut distinct = Vec::new();
    let mut places = HashMap::new();
    for &(rectangle, _) in &cuts {
        places.entry(rectangle).or_insert_with(|| {
            distinct.push(rectangle);
            distinct.len() - 1
        });
    }
    let texels = distinct.iter().map(|&[_, _, w, h]| u64::from(w * h)).sum();
    Error::check_limit("frames", "texels in a sheet's frames", texels, limits::SHEET_TEXELS)?;
    let (texture, regions) = Texture::cut(&image.rgba, size[0], &distinct, linear);

    let frames = cuts.iter().map(|(rectangle, pivot)| {
        let region = regions[places[rectangle]];
        let size = DVec2::from(region.size.map(f64::from));
        // On a fine binary grid, so that both corners are exact, and a pivot of 0.7 on ten texels is 7.
        let top_left = (-*pivot * size * 65536.0).round() / 65536.0;
        SheetFrame { region, corners: [top_left, top_left + size] }
    });
    let frames: Vec<_> = frames.collect();
    let frames_alike = frames.iter().all(|frame| frame.corners == frames[0].corners);
    let names = set.frames.into_iter().map(|frame| frame.name).collect();
    Ok(Sheet { size, linear, texture: Arc::new(texture), frames, frames_alike, names })
}

fn pixels(image: Image) -> Result<RawImage, Error> {
    let reject = |field, error: PictureError| {
        let code =
            if matches!(error, PictureError::TooLarge(..)) { ErrorCode::Limit } else { ErrorCode::BadImage };
        Error::new(code, field, error.to_string())
    };
    let (field, raw) = match image {
        Image::File(file) => ("file", read_picture(&file).map_err(|error| reject("file", error))?),
        Image::Raw(raw) => ("raw", raw),
    };
    let RawImage { width, height, .. } = raw;
    check_size(width, height).map_err(|error| reject(field, error))?;
    let expected = width as usize * height as usize * 4;
    if expected == 0 {
        return Err(Error::new(
            ErrorCode::OutOfRange,
            field,
            format!("a {width}x{height} image has no texels"),
        ));
    }
    if raw.rgba.len() != expected {
        let rule = format!("has {} bytes, and needs {expected} for {width}x{height} RGBA", raw.rgba.len());
        return Err(Error::new(ErrorCode::WrongLength, "raw.rgba", rule));
    }
    Ok(raw)
}

fn pivot_or(given: Option<Vec2>, default: DVec2) -> Result<DVec2, Error> {
    let pivot = given.map_or(Ok(default), |pivot| point("pivot", pivot))?;
    if pivot.abs().max_element() > FURTHEST_PIVOT {
        let rule = format!("{pivot} is more than {FURTHEST_PIVOT:e} frames from its frame");
        return Err(Error::new(ErrorCode::OutOfRange, "pivot", rule));
    }
    Ok(pivot)
}

fn cells(grid: Grid, [width, height]: [u32; 2], pivot: DVec2) -> Result<Vec<Cut>, Error> {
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
    Ok(rows
        .iter()
        .flat_map(|&y| columns.iter().map(move |&x| ([x, y, cell_width, cell_height], pivot)))
        .collect())
}

fn listed(frames: &[proto::SheetFrame], size: [u32; 2], pivot: DVec2) -> Result<Vec<Cut>, Error> {
    Error::check_limit("frames", "frames", frames.len() as u64, limits::SHEET_FRAMES)?;
    let mut names = HashSet::new();
    let cuts = frames.iter().enumerate().map(|(at, frame)| {
        let &proto::SheetFrame { x, y, width, height, .. } = frame;
        let fits = |start: u32, length: u32, side| length > 0 && start.saturating_add(length) <= side;
        let check = || {
            Error::check_limit("name", "bytes in a name", frame.name.len() as u64, limits::NAME_BYTES)?;
            if !(fits(x, width, size[0]) && fits(y, height, size[1])) {
                let rule = format!(
                    "{width}x{height} at ({x}, {y}) is empty or leaves the {}x{} image",
                    size[0], size[1]
                );
                return Err(Error::new(ErrorCode::OutOfRange, "", rule));
            }
            pivot_or(frame.pivot, pivot)
        };
        let pivot = check().map_err(|error| error.within("frames").at_row(at))?;
        if !frame.name.is_empty() && !names.insert(&frame.name) {
            let rule = format!("an earlier frame is also named {:?}", frame.name);
            return Err(Error::new(ErrorCode::Conflict, "frames.name", rule).at_row(at));
        }
        Ok(([x, y, width, height], pivot))
    });
    cuts.collect()
}
