//! What all the rows of a batch of figures share.

use std::sync::Arc;

use multiplane_proto::{BatchKind, Cap, Error, ErrorCode, SetStyle, Tiling};

use super::Scene;
use super::font::Fonts;
use crate::decode::{colors, emitter, known};

/// The most fonts that a style may list. Each is tried for every character that the last lacks.
const MOST_FONTS: u64 = 64;

#[derive(Clone, Default)]
pub(crate) struct Style {
    /// As it was set and changed.
    pub set: SetStyle,
    /// Straight-alpha RGBA, as in the `tint` column, unless it has the default.
    pub colors: Option<Arc<[u32; 256]>>,
}

impl Style {
    pub fn fonts(&self) -> &[u32] {
        self.set.fonts.as_ref().map_or(&[], |fonts| &fonts.fonts)
    }
}

impl Scene {
    pub fn set_style(&mut self, set: SetStyle, fonts: &Fonts) -> Result<(), Error> {
        let batch = self.batch_mut("batch", set.batch)?;
        check_fields(&set, batch.kind)?;
        let style = Arc::make_mut(batch.style.get_or_insert_default());
        if let Some(map) = &set.colors {
            let is_default = map.name.is_empty() && map.colors.is_empty();
            style.colors = (!is_default)
                .then(|| colors::colors(map))
                .transpose()
                .map_err(|error| error.within("colors"))?;
        }
        set.emitter.as_ref().map_or(Ok(()), emitter::check).map_err(|error| error.within("emitter"))?;
        let old = std::mem::take(&mut style.set);
        style.set = SetStyle {
            batch: set.batch,
            pixel_size: set.pixel_size.or(old.pixel_size),
            pixel_stroke: set.pixel_stroke.or(old.pixel_stroke),
            cap: known::<Cap>("cap", set.cap)?.map_or(old.cap, Into::into),
            colors: set.colors.or(old.colors),
            tiling: known::<Tiling>("tiling", set.tiling)?.map_or(old.tiling, Into::into),
            fonts: set.fonts.or(old.fonts),
            emitter: set.emitter.or(old.emitter),
        };
        Error::check_limit("fonts", "fonts in a style", style.fonts().len() as u64, MOST_FONTS)?;
        match style.fonts().iter().find(|&&font| fonts.get(font).is_none()) {
            Some(&font) => Err(Error::unknown("fonts", "font", font)),
            None => Ok(()),
        }
    }
}

fn check_fields(set: &SetStyle, kind: BatchKind) -> Result<(), Error> {
    use BatchKind::*;
    let is_figure = !matches!(kind, Sprites | Nodes) && !kind.is_3d();
    let fields = [
        ("pixel_size", set.pixel_size.is_some(), is_figure),
        ("pixel_stroke", set.pixel_stroke.is_some(), is_figure),
        ("cap", set.cap != 0, matches!(kind, Circles | Rectangles | Lines | Arrows | Polylines | Polygons)),
        ("colors", set.colors.is_some(), matches!(kind, Heatmaps | Bars | Emitters)),
        ("tiling", set.tiling != 0, kind == Heatmaps),
        ("fonts", set.fonts.is_some(), kind == Texts),
        ("emitter", set.emitter.is_some(), kind == Emitters),
    ];
    fields
        .into_iter()
        .find(|&(_, given, allowed)| given && !allowed)
        .map_or(Ok(()), |(field, ..)| Err(foreign(field, kind)))
}

/// For a field or a column that a kind of batch lacks.
pub(super) fn foreign(field: &str, kind: BatchKind) -> Error {
    Error::new(ErrorCode::Conflict, field, format!("a batch of {} has no `{field}`", kind.name()))
}
