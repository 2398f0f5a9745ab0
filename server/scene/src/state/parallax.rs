//! Parallax layers, and the commands on them.

use glam::DVec2;
use multiplane_proto::set_parallax::Source;
use multiplane_proto::{Blend, ChangeParallax, Error, ErrorCode, ParallaxImage, Preset, Rect, SetParallax};

use super::scene::Sheets;
use super::{Past, Scene, Sheet, check_frame};
use crate::decode::{finite, known, layer_number, pair, pair_or, point, positive};

#[derive(Clone, Copy)]
pub(crate) struct Parallax {
    pub serial: u64,
    /// With the preset's layer and factor filled in.
    pub set: SetParallax,
    /// The scroll at tick `start`, and what each tick adds.
    uv: DVec2,
    pub(super) start: u64,
    scroll: DVec2,
    pub was_offset: Past<DVec2>,
}

/// Into [0, 1). Subtracting the floor alone gives 1 for a tiny negative number.
fn wrap(uv: DVec2) -> DVec2 {
    uv.map(|x| Some(x - x.floor()).filter(|&wrapped| wrapped < 1.0).unwrap_or(0.0))
}

impl Parallax {
    pub fn offset(&self) -> DVec2 {
        <[f64; 2]>::from(self.set.offset.unwrap_or_default()).into()
    }

    pub fn scrolls(&self) -> bool {
        self.scroll != DVec2::ZERO
    }

    pub fn repeats(&self) -> [bool; 2] {
        [self.set.repeat_x, self.set.repeat_y]
    }
}

impl Scene {
    pub fn set_parallax(&mut self, mut set: SetParallax, sheets: &Sheets) -> Result<(), Error> {
        let layer = known("preset", set.preset)?.and_then(Preset::defaults).map(|(layer, _)| layer);
        set.layer = set.layer.or(layer).map(|layer| layer_number("layer", layer)).transpose()?;
        set.factor = Some(set.resolved_factor().into());
        for (field, given) in [("factor", set.factor), ("center", set.center), ("offset", set.offset)] {
            pair_or(field, given, DVec2::ZERO, finite)?;
        }
        set.size.map(|size| pair("size", size, positive)).transpose()?;
        known::<Blend>("blend", set.blend)?;
        let scroll = pair_or("scroll", set.scroll, DVec2::ZERO, finite)?;
        self.check_source(&set, sheets)?;
        check_scroll("scroll", &set, scroll)?;
        match set.source.filter(|_| set.repeat_x || set.repeat_y) {
            Some(Source::Batch(_)) => {
                return Err(Error::new(ErrorCode::Conflict, "batch", "a batch cannot repeat"));
            }
            Some(Source::Tilemap(_)) if set.size.is_none() => {
                return Err(Error::new(ErrorCode::Missing, "size", "must be set for a tilemap that repeats"));
            }
            _ => {}
        }
        if set.parent != 0 && !matches!(set.source, Some(Source::Image(_))) {
            return Err(Error::new(
                ErrorCode::Conflict,
                "parent",
                "is only for an image: give a tilemap or a batch its own",
            ));
        }
        let serial = self.parallaxes.get(set.id).map(|old| old.serial).unwrap_or_else(|| self.next_serial());
        let parallax = Parallax {
            serial,
            set,
            uv: DVec2::ZERO,
            start: self.now.tick,
            scroll,
            was_offset: Past::new(self.now),
        };
        self.parallaxes.insert(set.id, parallax, "parallax layers")
    }

    pub fn change_parallax(&mut self, change: ChangeParallax) -> Result<(), Error> {
        let unknown = || Error::unknown("id", "parallax layer", change.id);
        let parallax = self.parallaxes.get_mut(change.id).ok_or_else(unknown)?;
        if let Some(uv) = change.uv {
            (parallax.uv, parallax.start) = (wrap(point("uv", uv)?), self.now.tick);
            check_scroll("uv", &parallax.set, parallax.uv)?;
        }
        pair_or("offset", change.offset, DVec2::ZERO, finite)?;
        let offset = parallax.offset();
        parallax.was_offset.keep(self.now, || offset);
        let set = &mut parallax.set;
        (set.enabled, set.tint, set.offset) =
            (change.enabled.or(set.enabled), change.tint.or(set.tint), change.offset.or(set.offset));
        Ok(())
    }

    /// A layer's scroll in a world, at the time that is drawn.
    pub fn uv(&self, parallax: &Parallax, world: u32) -> DVec2 {
        let clock = &self.settings.clock;
        let ticks = clock.since(parallax.start).min(clock.since(self.world_start(world))).max(0.0);
        // Whole turns are left out first, so that a fast scroll is as exact as a slow one.
        let (whole, part) = (parallax.scroll.fract() * ticks.trunc(), parallax.scroll * ticks.fract());
        wrap(parallax.uv + whole.fract() + part.fract())
    }

    pub(super) fn check_source(&self, set: &SetParallax, sheets: &Sheets) -> Result<(), Error> {
        match set.source.ok_or(Error::missing("source"))? {
            Source::Image(image) => {
                let sheet = sheets
                    .get(image.sheet)
                    .ok_or_else(|| Error::unknown("image.sheet", "sheet", image.sheet))?;
                image_texels(image, sheet).map(drop).map_err(|error| error.within("image"))
            }
            Source::Tilemap(id) if self.tilemaps.get(id).is_some() => Ok(()),
            Source::Tilemap(id) => Err(Error::unknown("tilemap", "tilemap", id)),
            Source::Batch(id) => self.check_flat(id),
        }
    }
}

/// The top left and bottom right corners of what a layer shows of its frame, in texels.
pub(crate) fn image_texels(image: ParallaxImage, sheet: &Sheet) -> Result<[DVec2; 2], Error> {
    check_frame("frame", image.frame, sheet.frames.len())?;
    if sheet.details[image.frame as usize].whole != sheet.frames[image.frame as usize].corners {
        let rule =
            "is trimmed, in a sheet that is trimmed too much to restore: pack it untrimmed, or by itself";
        return Err(Error::new(ErrorCode::Conflict, "frame", rule));
    }
    let size = DVec2::from(sheet.frames[image.frame as usize].region.size.map(f64::from));
    let Some(Rect { x, y, width, height }) = image.rect else { return Ok([DVec2::ZERO, size]) };
    let (from, to) = (DVec2::new(x, y), DVec2::new(x + width, y + height));
    if (from.cmpge(DVec2::ZERO) & from.cmplt(to) & to.cmple(size)).all()
        && (from.round(), to.round()) == (from, to)
    {
        return Ok([from, to]);
    }
    let rule = format!(
        "{width}x{height} at ({x}, {y}) is empty, not whole texels, or leaves the {}x{} frame",
        size.x, size.y
    );
    Err(Error::new(ErrorCode::OutOfRange, "rect", rule))
}

fn check_scroll(field: &str, set: &SetParallax, scroll: DVec2) -> Result<(), Error> {
    let leaves = scroll.x != 0.0 && !set.repeat_x || scroll.y != 0.0 && !set.repeat_y;
    if leaves && !matches!(set.source, Some(Source::Image(_))) {
        let rule = "only an image can scroll along an axis on which it does not repeat";
        return Err(Error::new(ErrorCode::Conflict, field, rule));
    }
    Ok(())
}
