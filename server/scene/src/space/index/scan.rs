//! Testing every box of a world.

use std::ops::Range;

use fearless_simd::Simd;

use super::Object;
use super::block::{Block, LANES, ones, prefetch_all};
use super::boxes::Boxes;
use super::planes::Planes;
use crate::draw::RUN;

/// Blocks that are tested together, so that each plane is loaded once for all of them.
const ABREAST: usize = 4;
/// The scan asks for memory this many blocks before it needs it.
const AHEAD: usize = 12;

/// Tests the rows at some places of a batch's order.
#[inline(always)]
pub(super) fn scan<S: Simd>(
    simd: S,
    planes: &Planes,
    boxes: &Boxes,
    places: Range<usize>,
    found: &mut Vec<Object>,
) {
    let (batch, all) = (boxes.id, planes.all());
    if let Some(rows) = boxes.order().get(places.clone()) {
        let ask = |rows: &[u32]| rows.iter().for_each(|&row| prefetch_all(boxes.block(row)));
        let mut later = rows.chunks(LANES);
        later.by_ref().take(2).for_each(ask);
        for rows in rows.chunks(LANES) {
            ask(later.next().unwrap_or_default());
            let mut block = Block::EMPTY;
            for (lane, &row) in rows.iter().enumerate() {
                block.set(lane, boxes.get(row));
            }
            found.extend(
                ones(planes.touch(simd, all, &[block])).map(|lane| Object { batch, row: rows[lane] }),
            );
        }
        return;
    }
    let mut first = places.start / LANES * LANES;
    while first < places.end {
        let (blocks, left) = (&boxes.pages[first / RUN][first % RUN / LANES..], places.end - first);
        if let Some(later) = blocks.get(AHEAD..).and_then(<[Block]>::first_chunk::<ABREAST>) {
            prefetch_all(later);
        }
        let (bits, count) = match blocks.first_chunk::<ABREAST>() {
            Some(blocks) if left >= ABREAST * LANES => (planes.touch(simd, all, blocks), ABREAST * LANES),
            _ => {
                (planes.touch(simd, all, std::array::from_ref(&blocks[0])) & !(!0 << left.min(LANES)), LANES)
            }
        };
        let mut bits = bits & !0 << places.start.saturating_sub(first);
        // An iterator whose length is known makes room once.
        found.extend((0..bits.count_ones()).map(|_| {
            let row = first as u32 + bits.trailing_zeros();
            bits &= bits - 1;
            Object { batch, row }
        }));
        first += count;
    }
}
