//! Reading some of a batch's rows as they are at the time that is drawn.

use std::ops::Range;

use multiplane_proto::columns::Attribute;

use crate::state::{Batch, COLUMNS, FRESH, GLIDING, Page, WAS, shortest_turn};

pub(super) type Pages<'a> = [Page<'a>; COLUMNS];

/// With `fraction`, the rows are that far along from where they were.
pub(super) fn read<'a>(
    batch: &'a Batch,
    places: Range<usize>,
    fraction: Option<f64>,
    [scattered, moved]: &'a mut [Vec<u32>; 2],
) -> Pages<'a> {
    let mut pages = match batch.by_world().and_then(|by_world| by_world.rows.get(places.clone())) {
        Some(rows) => gather(batch, rows, if fraction.is_some() { COLUMNS } else { WAS }, scattered),
        None => std::array::from_fn(|at| batch.columns[at].page(places.start)),
    };
    if let Some(fraction) = fraction {
        glide(&mut pages, places.len(), fraction, moved);
    }
    pages
}

/// Copies rows that are scattered through a batch into pages of their own, in the first `columns` columns.
fn gather<'a>(batch: &'a Batch, rows: &[u32], columns: usize, buffer: &'a mut Vec<u32>) -> Pages<'a> {
    let varying = |at: usize| {
        at < columns && at != Attribute::World as usize && batch.columns[at].only_value().is_none()
    };
    buffer.clear();
    for at in (0..COLUMNS).filter(|&at| varying(at)) {
        buffer.extend(rows.iter().flat_map(|&row| batch.columns[at].get(row as usize)));
    }
    let mut pages = buffer.chunks(2 * rows.len()).map(Page::of_pairs);
    std::array::from_fn(|at| {
        varying(at).then(|| pages.next()).flatten().unwrap_or_else(|| batch.columns[at].page(0))
    })
}

fn glide<'a>(pages: &mut Pages<'a>, rows: usize, fraction: f64, buffer: &'a mut Vec<u32>) {
    let (fresh, teleport) = (pages[FRESH], pages[Attribute::Teleport as usize]);
    let moving = std::array::from_fn::<_, { GLIDING.len() }, _>(|at| {
        !pages[WAS + at].is(&pages[GLIDING[at] as usize])
    });
    let attributes = || GLIDING.into_iter().enumerate().filter(|&(at, _)| moving[at]);
    buffer.clear();
    for (at, attribute) in attributes() {
        let (was, is) = (pages[WAS + at], pages[attribute as usize]);
        buffer.extend((0..rows).flat_map(|row| {
            let back = if fresh.word(row) | teleport.word(row) == 0 { 1.0 - fraction } else { 0.0 };
            let (from, to) = (was.pair(row).map(f64::from), is.pair(row).map(f64::from));
            let change = |axis: usize| {
                if attribute == Attribute::Rotation {
                    shortest_turn(from[axis], to[axis])
                } else {
                    to[axis] - from[axis]
                }
            };
            // A scale that changes sign is a flip, which would otherwise pass through nothing.
            let flips = |axis: usize| attribute == Attribute::Scale && from[axis] * to[axis] < 0.0;
            [0, 1].map(|axis| {
                ((to[axis] - if flips(axis) { 0.0 } else { change(axis) * back }) as f32).to_bits()
            })
        }));
    }
    for ((_, attribute), values) in attributes().zip(buffer.chunks(2 * rows)) {
        pages[attribute as usize] = Page::of_pairs(values);
    }
}
