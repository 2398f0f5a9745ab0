//! Rows that are drawn in 2D at a point of 3D. They become plain rows on the screen, so every kind can be pinned.

use glam::DVec2;
use multiplane_proto::columns::Attribute::{Id, Key, Tint, To, Xy};

use super::plan::Context;
use crate::space::{Gaze, Rows};
use crate::state::pages::Pages;
use crate::state::{Batch, NONE, Page};

/// Some rows of a pinned batch.
pub(super) struct Pins<'a> {
    pub batch: &'a Batch,
    pub world: u32,
    pub count: usize,
    /// Each row's parent, if any has one.
    pub slots: Option<&'a [u32]>,
    pub gaze: Gaze,
}

impl Pins<'_> {
    /// Gives their pages the places, tints, ids and keys that they have on screen, parents and all.
    pub fn pin<'a>(
        &self,
        Context { scene, places, transforms, .. }: Context,
        pages: &mut Pages<'a>,
        buffer: &'a mut Vec<u32>,
    ) {
        let (place, count) = (&self.batch.place, self.count);
        let rows = Rows { pages, origin: scene.origin_3d(self.batch, self.world) };
        let origin = scene.glided(&place.was_at, place.origin, self.world) + place.shift;
        let has_keys = self.batch.column(Key).only_value() != Some([0; 2]);
        buffer.clear();
        buffer.resize(10 * count, 0);
        for row in 0..count {
            let slot = self.slots.map_or(NONE, |slots| slots[row]);
            let Some((at, depth)) = self.gaze.project(places.of(slot).transform_point3(rows.position(row)))
            else {
                continue;
            };
            let [at, to] = [Xy, To]
                .map(|it| (at + origin + DVec2::from(pages[it as usize].pair(row).map(f64::from))).as_vec2());
            let id = Some(pages[Id as usize].word(row))
                .filter(|&id| id != 0)
                .unwrap_or(scene.tree.node(slot).name.id);
            let key = if has_keys { pages[Key as usize].float(row) } else { -depth.min(1e30) as f32 };
            let tint = transforms.of(slot).tinted(pages[Tint as usize].word(row));
            let values = [bytemuck::cast(at), bytemuck::cast(to), [tint; 2], [id; 2], [key.to_bits(); 2]];
            for (column, value) in values.iter().enumerate().take_while(|_| at.is_finite() && to.is_finite())
            {
                buffer[2 * (column * count + row)..][..2].copy_from_slice(value);
            }
        }
        for (attribute, values) in [Xy, To, Tint, Id, Key].into_iter().zip(buffer.chunks(2 * count)) {
            pages[attribute as usize] = Page::of_pairs(values);
        }
    }
}
