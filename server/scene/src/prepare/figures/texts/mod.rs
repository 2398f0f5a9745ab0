//! Texts. A row is laid out once, in ems, and each of its glyphs is a quad whose texels were rasterised for its
//! size on screen. Upright text starts on a whole pixel, so it looks the same wherever it is.

mod layout;
mod paragraph;
mod press;
mod raster;
mod stamps;
mod strike;
mod words;

use glam::DVec2;
use multiplane_proto::columns::Attribute::*;

use self::layout::{Layout, Setting};
use self::press::Press;
use self::strike::Strike;
use self::words::Fonts;
use super::{Figures, Posed};
use crate::draw::{Blend, Quad};
use crate::prepare::members::{Look, premultiplied};
use crate::prepare::sink::Sink;
use crate::state::{Turn, cover};

/// No byte is thought to make a text's box or its ink more than this many ems wider or taller. So a text that is far out of
/// view need not be laid out.
const EMS_A_BYTE: f64 = 12.0;
/// Pixels to an em, or in an outline, past which nothing is drawn. Their squares must fit an f64.
const LARGEST: f64 = 1e100;

pub(super) fn draw(figures: &Figures, sink: &mut Sink) {
    let uploaded = figures.style.fonts().iter().filter_map(|&id| figures.context.stage.fonts.get(id));
    let fonts = Fonts::new(uploaded.map(|font| &**font));
    let mut press = Press::new(&fonts, figures.projection);
    for row in 0..figures.count {
        if let Some(posed) = figures.begin(row, sink) {
            draw_row(figures, row, &posed, &mut press, sink);
        }
    }
}

fn draw_row(figures: &Figures, row: usize, posed: &Posed, press: &mut Press, sink: &mut Sink) {
    let (style, projection, list) = (&figures.style.set, figures.projection, figures.list(row));
    let units = if style.pixel_size() { figures.facing(posed) } else { posed.upright() };
    let (size, anchor, wrap) = (figures.pair(Size, row), figures.pair(Anchor, row), figures.float(Wrap, row));
    let (axes, width) = (units.scaled(size), figures.float(Width, row));
    // An outline is as wide in every direction on screen.
    let stroke_units =
        if style.pixel_stroke() { Turn::NONE.scaled(projection.pixel) } else { posed.upright() };
    let outline = if width > 0.0 { width * stroke_units.determinant().abs().sqrt() } else { 0.0 };
    let fits = |length: DVec2| length.abs().cmplt(DVec2::splat(LARGEST)).all();
    if !(fits(axes.x) && fits(axes.y) && outline < LARGEST) || axes.determinant() == 0.0 {
        return;
    }
    let bytes = list.text().len();
    let ems =
        (DVec2::splat(EMS_A_BYTE * (bytes + 1) as f64) + DVec2::X * wrap / size.x) * (1.0 + anchor.abs());
    let [low, high] = cover([-ems, ems], |corner| posed.at + axes.of(corner));
    let margin = outline + 2.0 * projection.pixel;
    // The charge does not depend on what is remembered, so neither does whether a frame is refused.
    if (high.cmplt(-margin) | low.cmpgt(projection.size + margin)).any()
        || !sink.charge(bytes * (3 + press.fonts.list.len()))
    {
        return;
    }

    let wrap = if wrap > 0.0 { (wrap / size.x) as f32 } else { f32::INFINITY };
    let setting = Setting { fonts: press.fonts.key, wrap, align: figures.page(Align).word(row) };
    let layout = list
        .made(|layout: &Layout| layout.setting == setting, || Layout::new(list.text(), press.fonts, setting));
    let corner = posed.at - axes.of(anchor * layout.size.as_dvec2());
    let inked = |attribute| {
        let color = premultiplied(figures.page(attribute).word(row).to_le_bytes());
        Quad { tint: Look { tint: Some(posed.blank.tint), ..figures.look }.tinted(color), ..posed.blank }
    };
    let fill = inked(Fill);
    // Under an opaque fill an outline is whole, or what is behind would show along the join.
    let strike = Strike::exact(axes, outline, fill.tint[3] < u16::MAX || fill.blend() != Blend::Normal);
    if strike.outline > 0.0 {
        press.print(&layout, corner, axes, strike, inked(Stroke), sink);
    }
    press.print(&layout, corner, axes, Strike { outline: 0.0, hollow: false, ..strike }, fill, sink);
}
