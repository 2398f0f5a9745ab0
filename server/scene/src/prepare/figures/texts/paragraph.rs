//! One paragraph: cutting it into words, and putting those on lines.

use std::ops::Range;
use std::sync::LazyLock;

use cosmic_text::{Align, Hinting, ShapeGlyph, ShapeLine, ShapeSpan, ShapeWord, Wrap};
use glam::Vec2;
use unicode_bidi::{Level, ParagraphBidiInfo};

use super::layout::Glyph;
use super::words::{Fonts, Shaped, Words};
use crate::state::Font;

/// Spaces from one tab stop to the next.
const TAB: f32 = 8.0;
/// A longer word is shaped in parts, since what a font may make of a word grows with its length.
const LONGEST_WORD: usize = 1024;

#[derive(Default)]
pub(super) struct Paragraph {
    shaper: Words,
    rtl: bool,
    /// In the order of reading.
    glyphs: Vec<Shaped>,
    words: Vec<Word>,
    /// On one line.
    width: f32,
}

struct Word {
    glyphs: Range<usize>,
    level: Level,
    blank: bool,
}

impl Paragraph {
    /// A word that is wider than `wrap` becomes several.
    pub fn shape(&mut self, fonts: &Fonts, text: &str, wrap: f32) {
        self.glyphs.clear();
        self.words.clear();
        (self.rtl, self.width) = (false, 0.0);
        if text.is_ascii() {
            return self.add_span(fonts, text, Level::ltr(), wrap);
        }
        let bidi = ParagraphBidiInfo::new(text, None);
        self.rtl = bidi.paragraph_level.is_rtl();
        let levels = bidi.reordered_levels(0..text.len());
        let mut start = 0;
        for end in text.char_indices().map(|(at, each)| at + each.len_utf8()) {
            if levels.get(end) != Some(&levels[start]) {
                // cosmic-text needs an odd level at or above each.
                let level = if levels[start].number() > Level::max_explicit_depth() {
                    Level::ltr()
                } else {
                    levels[start]
                };
                self.add_span(fonts, &text[start..end], level, wrap);
                start = end;
            }
        }
    }

    fn add_span(&mut self, fonts: &Fonts, text: &str, level: Level, wrap: f32) {
        let mut start = 0;
        for (end, _) in unicode_linebreak::linebreaks(text) {
            let mut word = text[start..end].trim_end();
            let blanks = &text[start + word.len()..end];
            while !word.is_empty() {
                let part;
                (part, word) = word.split_at(word.floor_char_boundary(LONGEST_WORD));
                self.add_word(fonts, part, level, false, wrap);
            }
            blanks.split_inclusive(|_| true).for_each(|blank| self.add_word(fonts, blank, level, true, wrap));
            start = end;
        }
    }

    fn add_word(&mut self, fonts: &Fonts, text: &str, level: Level, blank: bool, wrap: f32) {
        let first = self.glyphs.len();
        let (mut start, mut width) = (first, 0.0);
        self.shaper.shape(fonts, text, level.is_rtl(), &mut self.glyphs);
        for at in first..self.glyphs.len() {
            let glyph = &mut self.glyphs[at];
            if text == "\t" && glyph.advance > 0.0 {
                let stop = TAB * glyph.advance;
                glyph.advance = ((self.width / stop).floor() + 1.0) * stop - self.width;
            }
            if width + glyph.advance > wrap && at > start && !glyph.joined {
                self.words.push(Word { glyphs: start..at, level, blank });
                (start, width) = (at, 0.0);
            }
            width += glyph.advance;
            self.width += glyph.advance;
        }
        self.words.push(Word { glyphs: start..self.glyphs.len(), level, blank });
    }

    /// Adds the glyphs, measured from the left end of their own line's baseline. For each line, it adds where
    /// that ends in `out`, and its width.
    pub fn set(&self, wrap: f32, justify: bool, out: &mut Vec<Glyph>, lines: &mut Vec<(usize, f32)>) {
        if self.width <= wrap && self.words.iter().all(|word| word.level == Level::ltr()) {
            // Most labels have nothing to wrap or reorder.
            let mut x = 0.0;
            for word in &self.words {
                for glyph in &self.glyphs[word.glyphs.clone()] {
                    out.extend((!word.blank).then(|| placed(glyph, x)));
                    x += glyph.advance;
                }
            }
            return lines.push((out.len(), x));
        }
        let align = if justify && wrap.is_finite() { Align::Justified } else { Align::Left };
        let wrap = wrap.is_finite().then_some(wrap);
        for line in self.for_cosmic().layout(1.0, wrap, Wrap::Word, Some(align), None, Hinting::Disabled) {
            let left = line.glyphs.iter().map(|glyph| glyph.x).fold(f32::INFINITY, f32::min);
            let inked = line
                .glyphs
                .iter()
                .filter_map(|each| Some(placed(self.glyphs.get(each.metadata)?, each.x - left)));
            out.extend(inked);
            lines.push((out.len(), line.w));
        }
    }

    pub fn is_rtl(&self) -> bool {
        self.rtl
    }

    /// Each glyph's `metadata` is its place here, unless it is blank.
    fn for_cosmic(&self) -> ShapeLine {
        // These have private fields, or many that do not matter here.
        static MODEL: LazyLock<ShapeLine> = LazyLock::new(|| Font::built_in().line(" "));
        let glyph = |at: usize, blank: bool| ShapeGlyph {
            x_advance: self.glyphs[at].advance,
            metadata: if blank { usize::MAX } else { at },
            ..MODEL.spans[0].words[0].glyphs[0]
        };
        let spans = self.words.chunk_by(|a, b| a.level == b.level).map(|span| {
            let level = span[0].level;
            let word = |Word { glyphs, blank, .. }: &Word| ShapeWord {
                blank: *blank,
                glyphs: glyphs.clone().map(|at| glyph(at, *blank)).collect(),
            };
            let mut words: Vec<_> = span.iter().map(word).collect();
            // It wants them in the direction of the paragraph.
            if level.is_rtl() != self.rtl {
                words.reverse();
                words.iter_mut().for_each(|word| word.glyphs.reverse());
            }
            ShapeSpan { level, words, decoration_spans: Vec::new() }
        });
        let mut line = MODEL.clone();
        (line.rtl, line.spans) = (self.rtl, spans.collect());
        line
    }
}

fn placed(&Shaped { font, glyph, offset, .. }: &Shaped, x: f32) -> Glyph {
    Glyph { font, glyph, at: offset + Vec2::new(x, 0.0) }
}
