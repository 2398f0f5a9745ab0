//! Reading some of a batch's rows as they are at the time that is drawn.

use std::ops::Range;

use multiplane_proto::BatchKind;
use multiplane_proto::columns::Attribute::{self, Effect, Group, Layer, Parent, Teleport, World};

use super::{Column, GLIDING, LIST, MEMORY, Page, remembered, shortest_turn};

const WAS: usize = LIST + 1;

/// Each attribute, the places of lists, and then what is remembered.
pub(crate) type Pages<'a> = [Page<'a>; WAS + MEMORY];

/// `order` has the row at each place, or nothing if each is at its own. With a slot and a fraction, the rows are that far along from where that slot remembers them.
pub(crate) fn read<'a>(
    kind: BatchKind,
    columns: &'a [Column],
    order: &[u32],
    places: Range<usize>,
    gliding: Option<(usize, f64)>,
    [scattered, moved]: &'a mut [Vec<u32>; 2],
) -> Pages<'a> {
    let memory = gliding.map(|(slot, _)| &columns[remembered(slot)]);
    let bit = |attribute| 1u64 << attribute as usize;
    let placing = [World, Teleport, Parent, Layer, Group, Effect].into_iter().map(bit).sum::<u64>();
    let needed = kind.attributes().map(bit).sum::<u64>() & !placing | 1 << LIST;
    // `None` for those that are not needed.
    let column = |at: usize| match at.checked_sub(WAS) {
        None => (needed >> at & 1 == 1).then(|| &columns[at]),
        Some(past) => memory?.get(past),
    };
    let mut pages = match order.get(places.clone()) {
        Some(rows) => gather(column, rows, scattered),
        None => std::array::from_fn(|at| column(at).map_or(Page::ZEROS, |column| column.page(places.start))),
    };
    if let Some((_, fraction)) = gliding {
        glide(&mut pages, places.len(), fraction, moved);
    }
    pages
}

/// Copies rows that are scattered through a batch into pages of their own.
fn gather<'a>(
    column: impl Fn(usize) -> Option<&'a Column>,
    rows: &[u32],
    buffer: &'a mut Vec<u32>,
) -> Pages<'a> {
    buffer.clear();
    for column in (0..WAS + MEMORY).filter_map(&column).filter(|column| column.only_value().is_none()) {
        buffer.extend(rows.iter().flat_map(|&row| column.get(row as usize)));
    }
    let mut pages = buffer.chunks(2 * rows.len()).map(Page::of_pairs);
    std::array::from_fn(|at| match column(at) {
        Some(column) if column.only_value().is_some() => column.page(0),
        column => column.and_then(|_| pages.next()).unwrap_or(Page::ZEROS),
    })
}

fn glide<'a>(pages: &mut Pages<'a>, rows: usize, fraction: f64, buffer: &'a mut Vec<u32>) {
    let fresh = pages[WAS + GLIDING.len()];
    let moving = std::array::from_fn::<_, { GLIDING.len() }, _>(|at| {
        !pages[WAS + at].is(&pages[GLIDING[at] as usize])
    });
    let attributes = || GLIDING.into_iter().enumerate().filter(|&(at, _)| moving[at]);
    buffer.clear();
    for (at, attribute) in attributes() {
        let (was, is) = (pages[WAS + at], pages[attribute as usize]);
        buffer.extend((0..rows).flat_map(|row| {
            let back = if fresh.word(row) == 0 { 1.0 - fraction } else { 0.0 };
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
