//! Where a text's glyphs go in its box. Lengths are in ems, so a layout holds at any size and zoom.

use std::cell::RefCell;

use glam::Vec2;

use super::paragraph::Paragraph;
use super::words::Fonts;

const JUSTIFIED: u32 = 3;
/// What ends a paragraph.
const BREAKS: [char; 10] =
    ['\n', '\r', '\u{b}', '\u{c}', '\u{1c}', '\u{1d}', '\u{1e}', '\u{85}', '\u{2028}', '\u{2029}'];

#[derive(Clone, Copy)]
pub(super) struct Glyph {
    /// A place in the list of fonts.
    pub font: u16,
    pub glyph: u16,
    /// Its origin, from the box's top left corner.
    pub at: Vec2,
}

/// All that a layout depends on, but for its text.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Setting {
    pub fonts: u128,
    /// Infinite if the box fits the text.
    pub wrap: f32,
    pub align: u32,
}

pub(super) struct Layout {
    pub setting: Setting,
    pub size: Vec2,
    /// Blanks are left out.
    pub glyphs: Vec<Glyph>,
}

#[derive(Default)]
struct Scratch {
    paragraph: Paragraph,
    /// Where each line's glyphs end, and its width.
    lines: Vec<(usize, f32)>,
    /// For each line, the part of its spare width that goes on its left.
    indents: Vec<f32>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Layout {
    /// Every line has the height of the first font's.
    pub fn new(text: &str, fonts: &Fonts, setting @ Setting { wrap, align, .. }: Setting) -> Layout {
        SCRATCH.with_borrow_mut(|Scratch { paragraph, lines, indents }| {
            let mut glyphs = Vec::with_capacity(text.chars().count());
            lines.clear();
            indents.clear();
            for text in paragraphs(text) {
                paragraph.shape(fonts, text, wrap);
                paragraph.set(wrap, align == JUSTIFIED, &mut glyphs, lines);
                let indent =
                    if align == JUSTIFIED { f32::from(paragraph.is_rtl()) } else { align as f32 / 2.0 };
                indents.resize(lines.len(), indent);
            }
            let widest = || lines.iter().map(|&(_, width)| width).fold(0.0, f32::max);
            let (font, mut start) = (fonts.list[0], 0);
            let size = Vec2::new(
                if wrap.is_finite() { wrap } else { widest() },
                lines.len() as f32 * font.line_height,
            );
            for (number, (&(end, width), indent)) in lines.iter().zip(indents).enumerate() {
                let shift =
                    Vec2::new((size.x - width) * *indent, number as f32 * font.line_height + font.ascent);
                glyphs[start..end].iter_mut().for_each(|glyph| glyph.at += shift);
                start = end;
            }
            Layout { setting, size, glyphs }
        })
    }
}

fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some((at, mark)) = text.match_indices(BREAKS).next() else { return Some(text) };
        rest = Some(text[at..].strip_prefix("\r\n").unwrap_or(&text[at + mark.len()..]));
        Some(&text[..at])
    })
}
