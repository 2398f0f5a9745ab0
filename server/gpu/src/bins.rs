//! A list's bins as the shader reads them, and their pixels as it leaves them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use multiplane_scene::DrawList;
use multiplane_scene::draw::Pass;

/// `Bin` in the shader.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Bin {
    bounds: [u16; 4],
    background: [u16; 4],
    first_entry: u32,
    pub entries: u32,
    /// Where its pixels go in the output, row by row.
    first_pixel: u32,
    /// 1 if as many ids follow them, and otherwise 0.
    has_ids: u16,
    pub pass: u16,
}

impl Bin {
    /// What it takes of the output.
    pub fn words(&self) -> usize {
        let [left, top, right, bottom] = self.bounds.map(usize::from);
        (right - left) * (bottom - top) * (1 + usize::from(self.has_ids))
    }
}

pub(crate) fn describe(list: &DrawList, bins: Range<usize>) -> Vec<Bin> {
    let mut first_pixel = 0;
    let describe = |index| {
        let number = list.pass_of(index);
        let (pass, entries) = (&list.passes()[number], list.bin_range(index));
        let bin = Bin {
            bounds: pass.bin_bounds(index - pass.first_bin).map(|side| side as u16),
            background: pass.background,
            first_entry: entries.start as u32,
            entries: entries.len() as u32,
            first_pixel,
            has_ids: pass.ids.is_some().into(),
            pass: number as u16,
        };
        first_pixel += bin.words() as u32;
        bin
    };
    bins.map(describe).collect()
}

/// Moves a bin's pixels and ids to their places in the output.
pub(crate) fn place(bin: &Bin, words: &[u32], pass: &Pass, out: &mut [u8]) {
    let [left, top, right, bottom] = bin.bounds.map(usize::from);
    let mut rows = words[bin.first_pixel as usize..].chunks_exact(right - left);
    for (y, pixels) in (top..bottom).zip(&mut rows) {
        (0..pass.planes())
            .for_each(|plane| pass.pack(plane, pixels, &mut out[pass.row(plane, y, left..right)]));
    }
    for (place, ids) in (top..bottom).map_while(|y| pass.id_row(y, left..right)).zip(rows) {
        out[place].copy_from_slice(bytemuck::cast_slice(ids));
    }
}
