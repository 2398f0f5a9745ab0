//! What batches and tilemaps have in common.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use multiplane_proto::{Blend, Error, ErrorCode, SetBatch};

use super::scene::Sheets;
use super::{Ground, Past, Scene, Sheet};
use crate::decode::{finite, known, layer_number, pair_or};

#[derive(Clone, Copy)]
pub(crate) struct Placement {
    /// Orders what is in a layer by when it was made.
    pub serial: u64,
    pub sheet: Option<u32>,
    /// 0 if it names none.
    pub layer: i32,
    pub named: Named,
    pub blend: Blend,
    pub origin: DVec2,
    pub origin_3d: DVec3,
    pub was_at: Past<DVec2>,
    pub shift: DVec2,
    pub visible: bool,
    pub plane: bool,
}

/// How a layer was named.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Named {
    Nothing,
    Layer,
    Group(u32),
}

impl Sheets {
    pub fn of(&self, place: &Placement) -> Option<&Arc<Sheet>> {
        self.get(place.sheet?)
    }
}

impl Scene {
    /// That of something on a layer.
    pub fn ground_of(&self, place: &Placement, layer: i32) -> Ground {
        self.settings.ground.unless(place.plane || self.layer(layer).screen)
    }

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
                sheet: None,
                layer: 0,
                named: Named::Nothing,
                blend: Blend::Normal,
                origin: DVec2::ZERO,
                origin_3d: DVec3::ZERO,
                was_at: Past::new(self.now),
                shift: DVec2::ZERO,
                visible: true,
                plane: false,
            },
        };
        let (layer, named) = match (set.layer, set.group) {
            (Some(_), Some(1..)) => {
                return Err(Error::new(ErrorCode::Conflict, "group", "give a layer or a group, not both"));
            }
            (Some(layer), _) => (layer_number("layer", layer)?, Named::Layer),
            (None, Some(0)) => (0, Named::Nothing),
            (None, Some(group)) => (self.layer_of_group("group", group)?, Named::Group(group)),
            (None, None) => (old.layer, old.named),
        };
        Ok(Placement {
            serial: old.serial,
            was_at: old.was_at,
            origin_3d: old.origin_3d,
            sheet: set.sheet.or(old.sheet),
            layer,
            named: if named == Named::Nothing && set.sort != 0 { Named::Layer } else { named },
            blend: known("blend", set.blend)?.unwrap_or(old.blend),
            origin: pair_or("origin", set.origin, old.origin, finite)?,
            shift: pair_or("shift", set.shift, old.shift, finite)?,
            visible: set.visible.unwrap_or(old.visible),
            plane: set.plane.unwrap_or(old.plane),
        })
    }
}
