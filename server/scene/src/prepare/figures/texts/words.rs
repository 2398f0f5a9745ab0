//! From a word to glyphs: choosing fonts, shaping, and remembering the result.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use cosmic_text::ShapeWord;
use foldhash::fast::FixedState;
use glam::Vec2;
use skrifa::charmap::Charmap;
use unicode_segmentation::UnicodeSegmentation;
use xxhash_rust::xxh3::xxh3_128;

use crate::state::{Font, guarded};

/// The words that a thread remembers, and the most bytes in one.
const SLOTS: usize = 4096;
const SHORT: usize = 32;
/// Only a damaged font makes more glyphs than this of a byte, and it can make thousands.
const GLYPHS_A_BYTE: usize = 4;
/// Of the built-in font's box, in ems.
const BOX_ADVANCE: f32 = 0.6;

/// A batch's fonts in order, and then the built-in one.
pub(super) struct Fonts<'a> {
    pub list: Vec<&'a Font>,
    /// Stands for the list.
    pub key: u128,
    charmaps: OnceCell<Vec<Option<Charmap<'a>>>>,
}

/// Lengths are in ems, with y down.
#[derive(Clone, Copy)]
pub(super) struct Shaped {
    /// A place in the list of fonts.
    pub font: u16,
    pub glyph: u16,
    pub advance: f32,
    pub offset: Vec2,
    /// Whether it belongs with the glyph before it, as an accent does.
    pub joined: bool,
}

#[derive(Clone, Default)]
struct Slot {
    fonts: u128,
    rtl: bool,
    text: String,
    glyphs: Vec<Shaped>,
}

/// A word has one slot that it can be in, and takes it from whichever was there.
pub(super) struct Words {
    slots: Vec<Slot>,
    scratch: ShapeWord,
}

impl<'a> Fonts<'a> {
    pub fn new(uploaded: impl Iterator<Item = &'a Font>) -> Fonts<'a> {
        let list: Vec<_> = uploaded.chain([Font::built_in()]).collect();
        let serials: Vec<_> = list.iter().map(|font| font.serial).collect();
        Fonts { list, key: xxh3_128(bytemuck::cast_slice(&serials)), charmaps: OnceCell::new() }
    }

    fn built_in(&self) -> usize {
        self.list.len() - 1
    }

    /// The first that has all of a character with its accents, or else the first that has the character.
    fn choose(&self, cluster: &str) -> usize {
        let charmaps = self.charmaps.get_or_init(|| self.list.iter().map(|font| font.charmap()).collect());
        // A font of symbols has a space too, but one as wide as they are.
        let cluster = if cluster == " " { " n" } else { cluster };
        let has = |charmap: &Option<Charmap>, count| {
            let is_drawn = |each: &char| !matches!(each, '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}');
            let mut needed = cluster.chars().filter(is_drawn).take(count);
            guarded(|| needed.all(|each| charmap.as_ref().and_then(|it| it.map(each)).is_some()))
                == Some(true)
        };
        let first = |count| charmaps.iter().position(|charmap| has(charmap, count));
        first(usize::MAX).or_else(|| first(1)).unwrap_or(self.built_in())
    }
}

impl Default for Words {
    fn default() -> Words {
        Words { slots: vec![Slot::default(); SLOTS], scratch: ShapeWord { blank: false, glyphs: Vec::new() } }
    }
}

impl Words {
    /// Adds a word's glyphs to `out`, in the order of reading.
    pub fn shape(&mut self, fonts: &Fonts, text: &str, rtl: bool, out: &mut Vec<Shaped>) {
        if text.len() > SHORT {
            return shape(fonts, text, rtl, &mut self.scratch, out);
        }
        let slot = &mut self.slots[FixedState::default().hash_one((fonts.key, rtl, text)) as usize % SLOTS];
        if (slot.fonts, slot.rtl, slot.text.as_str()) != (fonts.key, rtl, text) {
            (slot.fonts, slot.rtl) = (fonts.key, rtl);
            text.clone_into(&mut slot.text);
            slot.glyphs.clear();
            shape(fonts, text, rtl, &mut self.scratch, &mut slot.glyphs);
        }
        out.extend_from_slice(&slot.glyphs);
    }
}

/// cosmic-text's own fallback is not used: it takes time with the square of a word's length, and would keep
/// every font of a list alive for as long as any.
fn shape(fonts: &Fonts, text: &str, rtl: bool, scratch: &mut ShapeWord, out: &mut Vec<Shaped>) {
    let (mut start, mut font) = (0, fonts.built_in());
    if fonts.list.len() > 1 {
        for (at, cluster) in text.grapheme_indices(true) {
            let chosen = fonts.choose(cluster);
            if chosen != font && at > start {
                shape_in(fonts, font, &text[start..at], rtl, scratch, out);
                start = at;
            }
            font = chosen;
        }
    }
    shape_in(fonts, font, &text[start..], rtl, scratch, out);
}

fn shape_in(
    fonts: &Fonts,
    font: usize,
    text: &str,
    rtl: bool,
    scratch: &mut ShapeWord,
    out: &mut Vec<Shaped>,
) {
    let missing = Shaped {
        font: fonts.built_in() as u16,
        glyph: 0,
        advance: BOX_ADVANCE,
        offset: Vec2::ZERO,
        joined: false,
    };
    if !fonts.list[font].shape(text, rtl, scratch) || scratch.glyphs.len() > GLYPHS_A_BYTE * text.len() {
        return out.extend(text.chars().map(|_| missing));
    }
    if rtl {
        scratch.glyphs.reverse();
    }
    let mut cluster = None;
    out.extend(scratch.glyphs.iter().map(|each| {
        let joined = cluster.replace(each.start) == Some(each.start);
        let offset = Vec2::new(each.x_offset, -each.y_offset);
        match each.glyph_id {
            0 => missing,
            glyph => Shaped { font: font as u16, glyph, advance: each.x_advance, offset, joined },
        }
    }));
}
