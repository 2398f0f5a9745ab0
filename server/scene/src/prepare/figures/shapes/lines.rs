//! Lines and arrows.

use glam::DVec2;
use multiplane_proto::Cap;
use multiplane_proto::columns::Attribute::{Size, Stroke, To, Xy};

use super::Row;
use super::brush::Brush;
use super::pen::{Pen, Segment};
use super::rounded::{Rounded, WHOLE};
use crate::state::Turn;

/// The length and width of an arrow's head, in widths of its shaft, unless it says otherwise.
const HEAD: DVec2 = DVec2::new(5.0, 4.0);

pub(super) fn line(row: &Row, brush: &mut Brush) {
    let axes = row.figures.lying(&row.posed);
    let Some(pen) = Pen::of(row, || axes) else { return };
    let line = segment(row, axes, &pen);
    match pen.dash {
        None => fill(&pen, line, brush),
        Some([dash, period]) if period - dash >= 2.0 * pen.overhang() => {
            for (dash, _) in pen.dashes(line, 0.0, brush) {
                if !brush.sink.charge(2) {
                    break;
                }
                fill(&pen, dash, brush);
            }
        }
        // Its caps overlap.
        Some(_) => {
            if start(&pen, line, pen.reach(), brush) {
                trace(&pen, line, brush);
                brush.finish(pen.blank);
            }
        }
    }
}

pub(super) fn arrow(row: &Row, brush: &mut Brush) {
    let axes = row.figures.lying(&row.posed);
    let (Some(pen), Some(whole)) = (Pen::of_any_width(row, axes), row.colored(Stroke)) else { return };
    let pen = Pen { cap: if pen.dash.is_some() { pen.cap } else { Cap::Butt }, ..pen };
    let (arrow, given) = (segment(row, axes, &pen), row.pair(Size));
    let head = DVec2::select(given.cmpgt(DVec2::ZERO), given, HEAD * 2.0 * pen.half);
    // A short arrow is all head, and shrinks with its length.
    let head = head * (arrow.length / head.x).min(1.0);
    let reach = pen.reach() + head.y * pen.stretch;
    if !(head.x > 0.0 && start(&pen, arrow, reach, brush)) {
        return;
    }
    let neck = arrow.to - pen.axes.of(arrow.direction * head.x);
    if arrow.length > head.x {
        trace(&pen, Segment { to: neck, ..arrow }, brush);
    }
    if pen.blank != whole {
        // Its dashes are too fine to see, and have made the shaft fainter than the head.
        brush.finish(pen.blank);
        start(&pen, arrow, reach, brush);
    }
    let barb = pen.axes.of(arrow.direction.perp() * head.y / 2.0);
    brush.ring_of([neck + barb, arrow.to, neck - barb].into_iter());
    brush.finish(whole);
}

fn segment(row: &Row, axes: Turn, pen: &Pen) -> Segment {
    pen.segment(row.posed.at, row.posed.at + axes.of(row.pair(To) - row.pair(Xy)))
}

fn fill(pen: &Pen, Segment { from, to, direction, length }: Segment, brush: &mut Brush) {
    let rounded = Rounded {
        center: (from + to) / 2.0,
        axes: pen.axes.after(Turn::towards(direction)),
        half: DVec2::new(length / 2.0 + pen.overhang(), pen.half),
        radius: DVec2::splat(if pen.cap == Cap::Round { pen.half } else { 0.0 }),
    };
    brush.fill_box(pen.blank, &rounded, WHOLE);
}

fn start(pen: &Pen, Segment { from, to, .. }: Segment, reach: f64, brush: &mut Brush) -> bool {
    brush.start(from.min(to) - reach, from.max(to) + reach, pen.rule())
}

fn trace(pen: &Pen, segment: Segment, brush: &mut Brush) {
    brush.with_path(Some(pen), |brush, path| {
        path.line_to(segment.from);
        path.line_to(segment.to);
        brush.stroke(pen, path, false);
    });
}
