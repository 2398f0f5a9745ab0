//! Changes to a tilemap's cells.

use glam::IVec2;
use multiplane_proto::columns::{Attribute, TileAttribute};
use multiplane_proto::{Error, ErrorCode, PatchTiles, SetTiles, TileColumns, limits};

use super::{Change, Packed};

/// How far from 0 a cell's x and y may be. Sums of two then fit 32 bits.
const FURTHEST: i64 = 1 << 30;

pub(crate) struct Tiles {
    pub cells: Cells,
    pub columns: Vec<(TileAttribute, Packed)>,
}

pub(crate) enum Cells {
    Rectangle { corner: IVec2, size: IVec2, worlds: Vec<u32>, clear: bool },
    Listed { cells: Vec<IVec2>, world: Option<Packed> },
}

pub(super) fn set(
    SetTiles { tilemap, x, y, width, height, worlds, clear, columns }: SetTiles,
) -> Result<Change, Error> {
    let count = (u64::from(width) * u64::from(height)).saturating_mul(worlds.len().max(1) as u64);
    Error::check_limit("height", "cells in one command", count, limits::FRAME_ROWS)?;
    for (field, start, length) in [("x", x, width), ("y", y, height)] {
        check_reach(field, start.into())?;
        check_reach(field, i64::from(start) + i64::from(length.saturating_sub(1)))?;
    }
    let size = if count == 0 { IVec2::ZERO } else { IVec2::new(width as i32, height as i32) };
    let cells = Cells::Rectangle { corner: IVec2::new(x, y), size, worlds, clear };
    Ok(Change::Tiles(tilemap, Box::new(Tiles { cells, columns: unpack(columns, count as usize)? })))
}

pub(super) fn patch(PatchTiles { tilemap, cells, world, columns }: PatchTiles) -> Result<Change, Error> {
    let (pairs, []) = cells.as_chunks::<8>() else {
        let rule = format!("{} bytes is not a whole number of pairs of i32", cells.len());
        return Err(Error::new(ErrorCode::WrongLength, "cells", rule));
    };
    let cell = |(at, &pair): (usize, &[u8; 8])| {
        let cell: [i32; 2] = bytemuck::cast(pair);
        cell.iter()
            .try_for_each(|&axis| check_reach("cells", axis.into()).map_err(|error| error.at_row(at)))?;
        Ok(IVec2::from(cell))
    };
    let cells: Vec<_> = pairs.iter().enumerate().map(cell).collect::<Result<_, Error>>()?;
    let world = world.map(|world| Packed::new(Attribute::World.layout(), world, cells.len())).transpose()?;
    let columns = unpack(columns, cells.len())?;
    Ok(Change::Tiles(tilemap, Box::new(Tiles { cells: Cells::Listed { cells, world }, columns })))
}

fn check_reach(field: &str, cell: i64) -> Result<(), Error> {
    if cell.abs() <= FURTHEST {
        return Ok(());
    }
    Err(Error::new(ErrorCode::OutOfRange, field, format!("cell {cell} is further than {FURTHEST} from 0")))
}

fn unpack(columns: Option<TileColumns>, count: usize) -> Result<Vec<(TileAttribute, Packed)>, Error> {
    let mut columns = columns.unwrap_or_default();
    let given = TileAttribute::ALL.into_iter().filter_map(|attribute| {
        let column = columns.column_mut(attribute).take()?;
        Some(Packed::new(attribute.layout(), column, count).map(|packed| (attribute, packed)))
    });
    given.collect::<Result<_, _>>().map_err(|error| error.within("columns"))
}
