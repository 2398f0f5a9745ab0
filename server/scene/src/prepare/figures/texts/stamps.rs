//! Glyphs as textures, and the cache of them that all threads and sessions share. A stamp is a function of
//! its key, so what the cache holds changes no pixel.

use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use foldhash::fast::FixedState;
use glam::DVec2;

use super::raster::cover;
use super::strike::Strike;
use crate::draw::{Region, Texture};
use crate::state::{Curve, Font};

/// The longest side of a glyph's texture. A larger glyph is drawn in tiles of this size, where it is in view.
pub(super) const TILE: f64 = 256.0;
const CACHE_BYTES: usize = 64 << 20;
const SHARDS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    font: u64,
    glyph: u16,
    strike: Strike,
    origin: [u64; 2],
    tile: bool,
}

#[derive(Clone)]
pub(super) enum Stamp {
    Blank,
    /// `corner` is its top left, in whole texels.
    Texels {
        texture: Arc<Texture>,
        region: Region,
        corner: DVec2,
    },
    /// It needs tiles, between these corners.
    Large([DVec2; 2]),
}

/// When `young` is full it becomes `old`, so what has not been used since the last time is dropped.
#[derive(Default)]
struct Shard {
    young: HashMap<Key, (Stamp, usize)>,
    old: HashMap<Key, (Stamp, usize)>,
    bytes: usize,
}

static CACHE: LazyLock<[Mutex<Shard>; SHARDS]> = LazyLock::new(Default::default);

/// A glyph with its origin at `origin`: all of it, or the `tile` whose top left is at (0, 0). With it comes its
/// number of curves.
pub(super) fn stamp(font: &Font, glyph: u16, strike: Strike, origin: DVec2, tile: bool) -> (Stamp, usize) {
    let key = Key { font: font.serial, glyph, strike, origin: origin.to_array().map(f64::to_bits), tile };
    let shard = &CACHE[FixedState::default().hash_one(key) as usize % SHARDS];
    let lock = || shard.lock().unwrap_or_else(PoisonError::into_inner);
    let old = {
        let mut shard = lock();
        if let Some(found) = shard.young.get(&key) {
            return found.clone();
        }
        shard.old.remove(&key)
    };
    let made = old.unwrap_or_else(|| {
        let mut curves = font.contours(glyph).unwrap_or_default();
        curves.as_flattened_mut().iter_mut().for_each(|point| *point = strike.axes.of(*point) + origin);
        (make(&mut curves, strike, tile), curves.len())
    });
    let mut shard = lock();
    if shard.bytes > CACHE_BYTES / SHARDS / 2 {
        (shard.old, shard.bytes) = (std::mem::take(&mut shard.young), 0);
    }
    shard.bytes += 512 + 4 * made.0.texels();
    shard.young.entry(key).or_insert(made).clone()
}

impl Stamp {
    pub fn corners(&self) -> Option<[DVec2; 2]> {
        match self {
            Stamp::Blank => None,
            Stamp::Texels { region, corner, .. } => {
                Some([*corner, corner + DVec2::from(region.size.map(f64::from))])
            }
            Stamp::Large(corners) => Some(*corners),
        }
    }

    pub fn texels(&self) -> usize {
        if let Stamp::Texels { texture, .. } = self { texture.texels.len() } else { 0 }
    }
}

fn make(curves: &mut [Curve], Strike { outline, hollow, sampled, .. }: Strike, tile: bool) -> Stamp {
    let points = curves.as_flattened_mut();
    let Some(&first) = points.first() else { return Stamp::Blank };
    let (low, high) =
        points.iter().fold((first, first), |(low, high), &point| (low.min(point), high.max(point)));
    let margin = outline + f64::from(sampled);
    let (mut low, mut high) = ((low - margin).floor(), (high + margin).ceil());
    if tile {
        (low, high) = (low.max(DVec2::ZERO), high.min(DVec2::splat(TILE)));
    } else if (high - low).max_element() > TILE {
        return Stamp::Large([low, high]);
    }
    if low.cmpge(high).any() {
        return Stamp::Blank;
    }
    points.iter_mut().for_each(|point| *point -= low);
    let size = (high - low).to_array().map(|side| side as usize);
    let covered = cover(curves, size, outline, hollow);
    let level = |part: &f32| (part * 255.0 + 0.5) as u32;
    if covered.iter().all(|part| level(part) == 0) {
        return Stamp::Blank;
    }
    let mut texture = Texture::with_room(covered.len(), size[0]);
    let region = texture.add(size.map(|side| side as u32), sampled, |texels| {
        texels.iter_mut().zip(&covered).for_each(|(texel, part)| *texel = level(part) * 0x0101_0101);
    });
    texture.close(size[0]);
    Stamp::Texels { texture: Arc::new(texture), region, corner: low }
}
