//! Circles, rectangles, lines, arrows, polylines, polygons and bars.
//!
//! What is a box with round corners becomes a *slab*, whose coverage the compositors work out. All else is traced
//! as edges, and the area inside those becomes small masks along them, with flat quads between. A stroke is one such
//! area however many pieces it has, so none of it is drawn twice.

mod arc;
mod boxes;
mod brush;
mod chains;
mod discs;
mod lines;
mod path;
mod pen;
mod polygons;
mod raster;
mod region;
mod rounded;
mod slab;
mod stroker;
mod union;

use multiplane_proto::BatchKind;
use multiplane_proto::columns::Attribute;

pub(super) use self::brush::Brush;
pub(super) use self::discs::disc;
pub(super) use self::raster::Rule;
use super::{Figures, Posed};
use crate::draw::Quad;
use crate::prepare::members::{both_tints, premultiplied};
use crate::prepare::sink::Sink;

pub(super) fn draw(figures: &Figures, sink: &mut Sink) {
    match figures.batch.kind {
        BatchKind::Circles => each_row(figures, sink, boxes::circle),
        BatchKind::Rectangles => each_row(figures, sink, boxes::rectangle),
        BatchKind::Bars => each_row(figures, sink, boxes::bar),
        BatchKind::Lines => each_row(figures, sink, lines::line),
        BatchKind::Arrows => each_row(figures, sink, lines::arrow),
        BatchKind::Polylines => each_row(figures, sink, polygons::polyline),
        _ => each_row(figures, sink, polygons::polygon),
    }
}

fn each_row(figures: &Figures, sink: &mut Sink, draw: impl Fn(&Row, &mut Brush)) {
    let mut brush = Brush::new(sink, figures.projection.size);
    for row in 0..figures.count {
        if let Some(posed) = figures.begin(row, brush.sink) {
            draw(&Row { figures, row, posed }, &mut brush);
        }
    }
}

struct Row<'a> {
    figures: &'a Figures<'a>,
    row: usize,
    posed: Posed,
}

impl Row<'_> {
    #[inline(always)]
    fn float(&self, attribute: Attribute) -> f64 {
        self.figures.float(attribute, self.row)
    }

    #[inline(always)]
    fn pair(&self, attribute: Attribute) -> glam::DVec2 {
        self.figures.pair(attribute, self.row)
    }

    /// Its blank quad in one of its colours, unless that is clear.
    #[inline(always)]
    fn colored(&self, attribute: Attribute) -> Option<Quad> {
        colored(self.posed.blank, self.figures.page(attribute).word(self.row))
    }
}

/// `color` is straight-alpha RGBA.
#[inline(always)]
pub(super) fn colored(blank: Quad, color: u32) -> Option<Quad> {
    let own = premultiplied(color.to_le_bytes());
    let tint = if blank.tint == [u16::MAX; 4] { own } else { both_tints(blank.tint, own) };
    (tint[3] != 0).then_some(Quad { tint, ..blank })
}

/// With a share of its strength, from 0 to 1.
fn faded(blank: Quad, share: f64) -> Quad {
    Quad { tint: blank.tint.map(|channel| (f64::from(channel) * share + 0.5) as u16), ..blank }
}
