//! Reading some of a batch's rows as they are at the time that is drawn.

use std::ops::Range;
use std::sync::LazyLock;

use glam::DQuat;
use multiplane_proto::BatchKind;
use multiplane_proto::columns::Attribute::{self, Effect, Group, Layer, Parent, Teleport, World};

use super::{Column, GLIDING, LIST, MEMORY, Page, WIDE, remembered, rest_of, shortest_turn, slerp};

const WAS: usize = LIST + 1;

/// Each attribute, the rests of the wide ones, the places of lists, and then what is remembered.
pub(crate) type Pages<'a> = [Page<'a>; WAS + MEMORY];

/// For each kind, the columns that drawing reads.
static NEEDED: LazyLock<Vec<Vec<usize>>> = LazyLock::new(|| {
    let draws = |attribute: &Attribute| ![World, Teleport, Parent, Layer, Group, Effect].contains(attribute);
    let columns = |kind: BatchKind| {
        let rests = kind.attributes().filter(|it| WIDE.contains(it)).map(rest_of);
        kind.attributes()
            .filter(draws)
            .map(|it| it as usize)
            .chain(rests)
            .chain(kind.list().map(|_| LIST))
            .collect()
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
        glide(&mut pages, &NEEDED[kind as usize], places.len(), fraction, moved);
    }
    pages
}

fn glide<'a>(pages: &mut Pages<'a>, needed: &[usize], rows: usize, fraction: f64, buffer: &'a mut Vec<u32>) {
    const TURN: usize = GLIDING.len() - 2;
    let fresh = pages[WAS + GLIDING.len()];
    let moves = |at: usize| needed.contains(&GLIDING[at]) && !pages[WAS + at].is(&pages[GLIDING[at]]);
    let moving: [bool; GLIDING.len()] =
        std::array::from_fn(|at| if at < TURN { moves(at) } else { moves(TURN) || moves(TURN + 1) });
    let columns = || GLIDING.into_iter().enumerate().filter(|&(at, _)| moving[at]);
    let back = |row| if fresh.word(row) == 0 { 1.0 - fraction } else { 0.0 };
    buffer.clear();
    for (at, column) in columns().filter(|&(at, _)| at < TURN) {
        let (was, is) = (pages[WAS + at], pages[column]);
        let is_scale = [Attribute::Scale as usize, rest_of(Attribute::Scale)].contains(&column);
        buffer.extend((0..rows).flat_map(|row| {
            let (from, to) = (was.pair(row).map(f64::from), is.pair(row).map(f64::from));
            let change = |axis: usize| {
                if column == Attribute::Rotation as usize {
                    shortest_turn(from[axis], to[axis])
                } else {
                    to[axis] - from[axis]
                }
            };
            // A scale that changes sign is a flip, which would otherwise pass through nothing.
            let flips = |axis: usize| is_scale && from[axis] * to[axis] < 0.0;
            [0, 1].map(|axis| {
                ((to[axis] - if flips(axis) { 0.0 } else { change(axis) * back(row) }) as f32).to_bits()
            })
        }));
    }
    if moving[TURN] {
        let first = buffer.len();
        buffer.resize(first + 4 * rows, 0);
        for row in 0..rows {
            let [is, was] =
                [[GLIDING[TURN], GLIDING[TURN + 1]], [WAS + TURN, WAS + TURN + 1]].map(|halves| {
                    let [[x, y], [z, w]] = halves.map(|half| pages[half].pair(row).map(f64::from));
                    DQuat::from_xyzw(x, y, z, w).normalize()
                });
            let now = slerp(is, was, back(row)).as_quat().to_array().map(f32::to_bits);
            buffer[first + 2 * row..][..2].copy_from_slice(&now[..2]);
            buffer[first + 2 * (rows + row)..][..2].copy_from_slice(&now[2..]);
        }
    }
    for ((_, column), values) in columns().zip(buffer.chunks(2 * rows)) {
        pages[column] = Page::of_pairs(values);
    }
}
