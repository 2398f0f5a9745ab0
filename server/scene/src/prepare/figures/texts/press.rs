//! From a layout to quads.

use foldhash::HashMap;
use glam::{DVec2, IVec2};

use super::layout::{Glyph, Layout};
use super::stamps::{self, Stamp, TILE};
use super::strike::Strike;
use super::words::Fonts;
use crate::draw::{Paint, Quad, Region};
use crate::prepare::camera::Projection;
use crate::prepare::shape::{self, Window, round, snap};
use crate::prepare::sink::Sink;
use crate::state::Turn;

/// The places within a pixel that a glyph can have, along each axis.
const PHASES: i32 = 4;
/// No glyph is thought to reach further than this many ems from its origin.
const REACH: f64 = 16.0;
/// In pixels. Further from the view than this, a glyph's origin would not fit fixed point.
const FAR: f64 = (1 << 20) as f64;

/// A stamp that the frame has.
#[derive(Clone, Copy)]
enum Loaded {
    Blank,
    Texels { texture: u16, region: Region, corner: IVec2 },
    Large,
}

/// Prints the rows of one piece. It asks the shared cache for each of its glyphs only once.
pub(super) struct Press<'a> {
    pub fonts: &'a Fonts<'a>,
    projection: &'a Projection,
    size: IVec2,
    strikes: HashMap<Strike, u16>,
    /// By the strike's number, font, glyph and phase.
    loaded: HashMap<u64, Loaded>,
}

/// The fill or the outline of a row.
struct Coat {
    strike: Strike,
    number: u16,
    blank: Quad,
}

impl<'a> Press<'a> {
    pub fn new(fonts: &'a Fonts<'a>, projection: &'a Projection) -> Press<'a> {
        let (strikes, loaded) = Default::default();
        Press { fonts, projection, size: projection.size.as_ivec2(), strikes, loaded }
    }

    /// `corner` is the top left of the box, and `axes` are those of `strike` before they were rounded.
    pub fn print(
        &mut self,
        layout: &Layout,
        corner: DVec2,
        axes: Turn,
        strike: Strike,
        blank: Quad,
        sink: &mut Sink,
    ) {
        if blank.tint[3] == 0 {
            return;
        }
        let (size, reach) =
            (self.projection.size, REACH * (axes.x.abs() + axes.y.abs()) + strike.outline + 2.0);
        let near = |corner: DVec2| {
            let placed =
                layout.glyphs.iter().map(move |glyph| (glyph, corner + axes.of(glyph.at.as_dvec2())));
            placed.filter(move |(_, origin)| (origin.cmpgt(-reach) & origin.cmplt(size + reach)).all())
        };
        let (exact, steps) =
            (self.coat(strike, blank), strike.phased().map(|phased| if phased { PHASES } else { 1 }));
        if let Some(upright) = strike.upright() {
            let coat = self.coat(upright, Quad { paint: Paint::Linear as u8, ..blank });
            let from_texels = axes.scaled(upright.axes.lengths().recip());
            for (glyph, origin) in near(corner) {
                if !self.add_sampled(&coat, glyph, origin, from_texels, sink) {
                    self.add_tiles(&exact, glyph, origin, sink);
                }
            }
            return;
        }
        let corner = match (strike.baseline(), self.projection.snap) {
            (None, _) => corner,
            (_, true) => self.projection.whole(corner, 0.5),
            (_, false) => (corner + 0.5).floor(),
        };
        let (scale, stride) = (IVec2::from(steps).as_dvec2(), PHASES / IVec2::from(steps));
        for (glyph, origin) in near(corner) {
            if origin.abs().max_element() > FAR {
                self.add_tiles(&exact, glyph, origin, sink);
                continue;
            }
            let fine = IVec2::new(round(origin.x * scale.x), round(origin.y * scale.y)) * stride;
            let loaded = self.load(&exact, glyph, fine & (PHASES - 1), sink);
            match loaded {
                Loaded::Large => self.add_tiles(&exact, glyph, fine.as_dvec2() / f64::from(PHASES), sink),
                _ => self.add_copy(loaded, fine >> PHASES.ilog2(), blank, sink),
            }
        }
    }

    fn coat(&mut self, strike: Strike, blank: Quad) -> Coat {
        let count = self.strikes.len() as u16;
        Coat { strike, number: *self.strikes.entry(strike).or_insert(count), blank }
    }

    #[inline(always)]
    fn add_copy(&self, loaded: Loaded, at: IVec2, blank: Quad, sink: &mut Sink) {
        let Loaded::Texels { texture, region, corner } = loaded else { return };
        let (corner, size) = (at.wrapping_add(corner), IVec2::from(region.size.map(|side| side as i32)));
        let (low, high) = (corner.max(IVec2::ZERO), corner.wrapping_add(size).min(self.size));
        if low.cmplt(high).all() {
            let (bounds, cut) = ([low.x as u16, low.y as u16, high.x as u16, high.y as u16], low - corner);
            let texel = region.texel + (cut.y * size.x + cut.x) as u32;
            sink.add(1, |run| run.add_copy(Quad { bounds, texel, texture, ..blank.of(&region) }));
        }
    }

    /// Returns false if the glyph is too large for this.
    fn add_sampled(
        &mut self,
        coat: &Coat,
        glyph: &Glyph,
        origin: DVec2,
        from_texels: Turn,
        sink: &mut Sink,
    ) -> bool {
        let loaded = self.load(coat, glyph, IVec2::ZERO, sink);
        if let Loaded::Texels { texture, region, corner } = loaded {
            let [width, height] = region.size.map(f64::from);
            let corners = [(0.0, 0.0), (width, 0.0), (width, height), (0.0, height)].map(|offset| {
                let at = origin + from_texels.of(corner.as_dvec2() + DVec2::from(offset));
                IVec2::new(snap(at.x), snap(at.y))
            });
            let quad = Quad { texture, ..coat.blank.of(&region) };
            sink.add(1, |run| _ = shape::add(quad, corners, &Window::whole(&region), self.size, run));
        }
        !matches!(loaded, Loaded::Large)
    }

    /// The tiles move with the glyph, so that scrolling by whole pixels finds them in the cache.
    #[inline(never)]
    fn add_tiles(&self, coat: &Coat, glyph: &Glyph, origin: DVec2, sink: &mut Sink) {
        let Some([from, to]) = self.fetch(coat, glyph, DVec2::ZERO, false, sink).corners() else { return };
        let (low, high) =
            ((origin + from).floor().max(DVec2::ZERO), (origin + to).ceil().min(self.projection.size));
        if low.cmpge(high).any() {
            return;
        }
        let anchor = (origin.floor() + from).rem_euclid(DVec2::splat(TILE));
        let (first, end) = ((((low - anchor) / TILE).floor() * TILE + anchor).as_ivec2(), high.as_ivec2());
        for y in (first.y..end.y).step_by(TILE as usize) {
            for at in (first.x..end.x).step_by(TILE as usize).map(|x| IVec2::new(x, y)) {
                let stamp = self.fetch(coat, glyph, origin - at.as_dvec2(), true, sink);
                self.add_copy(Loaded::new(stamp, sink), at, coat.blank, sink);
            }
        }
    }

    #[inline(always)]
    fn load(&mut self, coat: &Coat, glyph: &Glyph, phase: IVec2, sink: &mut Sink) -> Loaded {
        let parts = [coat.number, glyph.font, glyph.glyph, (phase.y * PHASES + phase.x) as u16];
        let key = bytemuck::cast(parts);
        if let Some(&loaded) = self.loaded.get(&key) {
            return loaded;
        }
        let loaded =
            Loaded::new(self.fetch(coat, glyph, phase.as_dvec2() / f64::from(PHASES), false, sink), sink);
        self.loaded.insert(key, loaded);
        loaded
    }

    #[inline(never)]
    fn fetch(&self, coat: &Coat, glyph: &Glyph, origin: DVec2, tile: bool, sink: &mut Sink) -> Stamp {
        if !sink.charge(0) {
            return Stamp::Blank;
        }
        let font = self.fonts.list[usize::from(glyph.font)];
        let (stamp, curves) = stamps::stamp(font, glyph.glyph, coat.strike, origin, tile);
        // It is charged even if it was in the cache, since the frame keeps its texels alive.
        sink.charge(8 + curves + if tile { (TILE * TILE) as usize } else { stamp.texels() } / 4);
        stamp
    }
}

impl Loaded {
    fn new(stamp: Stamp, sink: &Sink) -> Loaded {
        match stamp {
            Stamp::Blank => Loaded::Blank,
            Stamp::Large(_) => Loaded::Large,
            Stamp::Texels { texture, region, corner } => {
                Loaded::Texels { texture: sink.texture(&texture), region, corner: corner.as_ivec2() }
            }
        }
    }
}
