//! Reading some of a batch's rows as they are at the time that is drawn.

use std::ops::Range;
use std::sync::LazyLock;

use multiplane_proto::BatchKind;
use multiplane_proto::columns::Attribute::{self, Effect, Group, Layer, Parent, Teleport, World};

use super::{Column, GLIDING, LIST, MEMORY, Page, remembered, shortest_turn};

const WAS: usize = LIST + 1;

/// Each attribute, the places of lists, and then what is remembered.
pub(crate) type Pages<'a> = [Page<'a>; WAS + MEMORY];

/// For each kind, the columns that drawing reads.
static NEEDED: LazyLock<Vec<Vec<usize>>> = LazyLock::new(|| {
    let draws = |attribute: &Attribute| ![World, Teleport, Parent, Layer, Group, Effect].contains(attribute);
    let columns = |kind: BatchKind| {
        kind.attributes().filter(draws).map(|it| it as usize).chain(kind.list().map(|_| LIST)).collect()
    };
    (0..).map_while(|number| BatchKind::try_from(number).ok()).map(columns).collect()
});

/// `order` has the row at each place, or nothing if each is at its own. With a slot and a fraction, the rows are that far along from where that slot remembers them.
#[inline]
pub(crate) fn read<'a>(
    kind: BatchKind,
    columns: &'a [Column],
    order: &[u32],
    places: Range<usize>,
    gliding: Option<(usize, f64)>,
    [scattered, moved]: &'a mut [Vec<u32>; 2],
) -> Pages<'a> {
    let memory = gliding.map_or(0..0, |(slot, _)| remembered(slot));
    let needed = NEEDED[kind as usize]
        .iter()
        .map(|&at| (at, &columns[at]))
        .chain((WAS..).zip(memory.map(|at| &columns[at])));
    let mut pages = [Page::ZEROS; WAS + MEMORY];
    needed
        .clone()
        .for_each(|(at, column)| pages[at] = column.page(if order.is_empty() { places.start } else { 0 }));
    if let Some(rows) = order.get(places.clone()) {
        // Rows that are scattered through a batch are copied into pages of their own.
        let varied = needed.filter(|(_, column)| column.only_value().is_none());
        scattered.clear();
        for (_, column) in varied.clone() {
            scattered.extend(rows.iter().flat_map(|&row| column.get(row as usize)));
        }
        varied
            .zip(scattered.chunks(2 * rows.len()))
            .for_each(|((at, _), pairs)| pages[at] = Page::of_pairs(pairs));
    }
    if let Some((_, fraction)) = gliding {
        glide(&mut pages, places.len(), fraction, moved);
    }
    pages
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
