//! What batches and tilemaps have in common.

use glam::DVec2;
use multiplane_proto::{Blend, Error, SetBatch};

use super::scene::Sheets;
use super::{Past, Scene};
use crate::decode::{finite, known, layer_number, pair_or};

#[derive(Clone, Copy)]
pub(crate) struct Placement {
    /// Orders what is in a layer by when it was made.
    pub serial: u64,
    pub sheet: u32,
    pub layer: i32,
    pub blend: Blend,
    pub origin: DVec2,
    pub was_at: Past<DVec2>,
    pub shift: DVec2,
    pub visible: bool,
    pub plane: bool,
}

impl Scene {
    /// `old` with the fields that `set` gives.
    pub(super) fn place(
        &mut self,
        old: Option<Placement>,
        set: &SetBatch,
        sheets: &Sheets,
    ) -> Result<Placement, Error> {
        if let Some(sheet) = set.sheet.filter(|&sheet| sheets.get(sheet).is_none()) {
            return Err(Error::unknown("sheet", "sheet", sheet));
        }
        let old = match old {
            Some(old) => old,
            None => Placement {
                serial: self.next_serial(),
                sheet: set.sheet.ok_or(Error::missing("sheet"))?,
                layer: 0,
                blend: Blend::Normal,
                origin: DVec2::ZERO,
                was_at: Past::new(self.now),
                shift: DVec2::ZERO,
                visible: true,
                plane: false,
            },
        };
        Ok(Placement {
            serial: old.serial,
            was_at: old.was_at,
            sheet: set.sheet.unwrap_or(old.sheet),
            layer: layer_number("layer", set.layer.unwrap_or(old.layer))?,
            blend: known("blend", set.blend)?.unwrap_or(old.blend),
            origin: pair_or("origin", set.origin, old.origin, finite)?,
            shift: pair_or("shift", set.shift, old.shift, finite)?,
            visible: set.visible.unwrap_or(old.visible),
            plane: set.plane.unwrap_or(old.plane),
        })
    }
}
