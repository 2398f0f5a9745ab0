//! Columns of tile attributes.

use bytemuck::NoUninit;
use bytes::Bytes;
use multiplane_proto::columns::TileAttribute;
use multiplane_proto::{Column, TileColumns, column};

use crate::Values;

/// Some columns of a tilemap's cells, each with a value for every cell or one for all. What is not
/// given stays as it is. The values are copied as they are added.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Tiles {
    pub(crate) columns: TileColumns,
    pub(crate) worlds: Option<Vec<u32>>,
}

impl Tiles {
    pub fn new() -> Tiles {
        Tiles::default()
    }

    /// A frame of the tilemap's sheet, or -1 for none.
    pub fn tile<'a>(self, tile: impl Into<Values<'a, i32>>) -> Self {
        match tile.into() {
            // Half as much to hold and to send.
            Values::Each(tiles) if tiles.iter().all(|&tile| i16::try_from(tile).is_ok()) => {
                let narrow: Vec<u8> = tiles.iter().flat_map(|&tile| (tile as i16).to_le_bytes()).collect();
                self.packed(TileAttribute::Tile, narrow.into(), 2)
            }
            tiles => self.column(TileAttribute::Tile, tiles),
        }
    }

    /// Bits: 4 swaps x and y, and after that 1 mirrors left and right, and 2 top and bottom. In a
    /// hexagonal layout, 4 instead turns the mirrored tile clockwise by 60 degrees, and 8 by 120.
    pub fn flip<'a>(self, flip: impl Into<Values<'a, u8>>) -> Self {
        self.column(TileAttribute::Flip, flip.into())
    }

    /// The height of the cell, which lifts its tile.
    pub fn z<'a>(self, z: impl Into<Values<'a, f32>>) -> Self {
        self.column(TileAttribute::Z, z.into())
    }

    /// Straight-alpha RGBA, which multiplies the texels.
    pub fn tint<'a>(self, rgba: impl Into<Values<'a, [u8; 4]>>) -> Self {
        self.column(TileAttribute::Tint, rgba.into())
    }

    /// Changes only these worlds, in a tilemap with cells for each. For [`Tilemap::set`] the columns
    /// then hold a rectangle for each. For [`Tilemap::patch`] give each cell's world, or one for all.
    ///
    /// [`Tilemap::set`]: crate::Tilemap::set
    /// [`Tilemap::patch`]: crate::Tilemap::patch
    pub fn worlds(self, worlds: impl IntoIterator<Item = u32>) -> Self {
        Tiles { worlds: Some(worlds.into_iter().collect()), ..self }
    }

    /// Any column, in any of the layouts that the protocol allows for it.
    pub fn column<T: NoUninit>(mut self, attribute: TileAttribute, values: Values<'_, T>) -> Self {
        *self.columns.column_mut(attribute) = Some(values.into());
        self
    }

    /// As [`Tiles::column`] with no copy: a little-endian value of `width` bytes for each cell.
    pub fn packed(mut self, attribute: TileAttribute, values: Bytes, width: u32) -> Self {
        *self.columns.column_mut(attribute) =
            Some(Column { values: Some(column::Values::Each(values)), width });
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_are_narrowed_only_if_all_fit() {
        let column = |tiles: &[i32]| Tiles::new().tile(tiles).columns.tile;
        assert_eq!(column(&[-1, 32_767]), Some(Values::Each(&[-1_i16, 32_767]).into()));
        assert_eq!(column(&[-1, 32_768]), Some(Values::Each(&[-1, 32_768]).into()));
    }
}
