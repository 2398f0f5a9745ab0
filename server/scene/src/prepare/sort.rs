//! Sorting and merging the items of a bin.

use super::bins::Item;
use crate::draw::Entry;

/// Fewer items than this are sorted by comparison, since a radix pass has a fixed cost.
const RADIX_ITEMS: usize = 48;

/// Merges items that are a few sorted stretches, one after another. Returns whichever slice holds the result.
pub(super) fn merge_sorted<'a>(mut items: &'a mut [Item], mut spare: &'a mut [Item]) -> &'a mut [Item] {
    while !items.is_sorted() {
        let (mut stretches, mut out) = (items.chunk_by(|a, b| a <= b), spare.iter_mut());
        while let Some(mut first) = stretches.next() {
            let mut second = stretches.next().unwrap_or_default();
            while let (Some(a), Some(b)) = (first.first(), second.first()) {
                out.next().into_iter().for_each(|out| *out = *a.min(b));
                (first, second) = (&first[usize::from(a <= b)..], &second[usize::from(a > b)..]);
            }
            first.iter().chain(second).zip(&mut out).for_each(|(item, out)| *out = *item);
        }
        std::mem::swap(&mut items, &mut spare);
    }
    items
}

/// Both are sorted. A tile goes before anything else of its key.
pub(super) fn merge(mut tiles: &[Item], mut others: &[Item], out: &mut [Entry]) {
    let mut out = out.iter_mut();
    let mut copy_while = |items: &mut &[Item], below: u64| {
        while let Some(item) = items.first().filter(|item| u64::from(item.key()) < below) {
            out.next().into_iter().for_each(|entry| *entry = item.entry());
            *items = &items[1..];
        }
    };
    while let Some(tile) = tiles.first() {
        copy_while(&mut others, tile.key().into());
        copy_while(&mut tiles, others.first().map_or(u64::MAX, |other| u64::from(other.key()) + 1));
    }
    out.zip(others).for_each(|(entry, item)| *entry = item.entry());
}

/// A stable sort by key. It makes one pass for each byte of the bits in which the keys differ, and
/// the keys of one bin are usually close. Returns whichever slice holds the result.
pub(super) fn sort<'a>(mut items: &'a mut [Item], mut spare: &'a mut [Item]) -> &'a mut [Item] {
    if items.len() < RADIX_ITEMS {
        items.sort_unstable();
        return items;
    }
    let (least, most, any) = items
        .iter()
        .map(|item| item.key())
        .fold((u32::MAX, 0, 0), |(least, most, any), key| (least.min(key), most.max(key), any | key));
    let lowest = any.trailing_zeros();
    let digits = |item: &Item| ((item.key() - least) >> (lowest % 32)).to_le_bytes();
    let passes = (32 - (most - least).leading_zeros()).saturating_sub(lowest).div_ceil(8) as usize;
    let mut next = [[0u32; 256]; 4];
    for item in &*items {
        next.iter_mut()
            .zip(digits(item))
            .take(passes)
            .for_each(|(next, digit)| next[usize::from(digit)] += 1);
    }
    for (next, shift) in next.iter_mut().zip((lowest..32).step_by(8)).take(passes) {
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for item in &*items {
            let next = &mut next[usize::from(((item.key() - least) >> shift) as u8)];
            spare[*next as usize] = *item;
            *next += 1;
        }
        std::mem::swap(&mut items, &mut spare);
    }
    items
}
