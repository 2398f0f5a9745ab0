//! Texels as the compositors read them.

use super::Shape;

/// The least number of texels before the first region and after the last, so that a whole vector
/// can be read from any texel in either direction. The end also has one more row of the widest region.
pub const PADDING: usize = 16;

/// Premultiplied RGBA8. Each region's rows lie together, so a small frame is a few cache lines.
pub struct Texture {
    pub texels: Vec<u32>,
    /// The first tells nothing, and stands for any region.
    pub outlines: Vec<Outline>,
    /// Whether its texels are directions, as in [`Role::Normals`](super::Role::Normals).
    pub normals: bool,
}

/// What a region is like in each of 16x16 cells, a row to a word. Bit x says that every sample in
/// the cell is opaque, and bit 16 + x that every one is transparent. A compositor may use this to
/// skip work; it never changes a pixel.
pub type Outline = [u32; 16];

/// A rectangle of texels with no gaps between its rows.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub texel: u32,
    pub size: [u32; 2],
    pub outline: u32,
    /// Whether all of its texels are.
    pub opaque: bool,
}

impl Texture {
    /// Has room for regions of this many texels in all, the widest of which is `widest`.
    pub(crate) fn with_room(texels: usize, widest: usize) -> Texture {
        let mut texels = Vec::<u32>::with_capacity(3 * PADDING + texels + widest);
        // Starting on a cache line saves frames of the common sizes a second line for every row.
        texels.resize(PADDING + texels.as_ptr().addr().wrapping_neg() % 64 / 4, 0);
        Texture { texels, outlines: vec![[0; 16]], normals: false }
    }

    /// Adds a region, which is clear until `fill` writes to it.
    pub(crate) fn add(&mut self, size: [u32; 2], linear: bool, fill: impl FnOnce(&mut [u32])) -> Region {
        let first = self.texels.len();
        self.texels.resize(first + (size[0] * size[1]) as usize, 0);
        fill(&mut self.texels[first..]);
        self.outlines.push(outline(&self.texels[first..], size, linear));
        let opaque = self.texels[first..].iter().all(|texel| texel >> 24 == 255);
        Region { texel: first as u32, size, outline: self.outlines.len() as u32 - 1, opaque }
    }

    pub(crate) fn of(&self, region: Region) -> &[u32] {
        &self.texels[region.texel as usize..][..(region.size[0] * region.size[1]) as usize]
    }

    /// Makes it the normal map of a texture with the same regions, which may have more or less padding before them.
    pub(crate) fn into_normals_of(mut self, colors: &Texture) -> Texture {
        let (own, theirs) = (self.texels.len(), colors.texels.len());
        self.texels.splice(..own.saturating_sub(theirs), std::iter::repeat_n(0, theirs.saturating_sub(own)));
        Texture { normals: true, ..self }
    }

    /// Adds the padding at the end.
    pub(crate) fn close(&mut self, widest: usize) {
        self.texels.resize(self.texels.len() + widest + PADDING, 0);
    }
}

pub(crate) fn premultiply([r, g, b, a]: [u8; 4]) -> u32 {
    let scale = |channel: u8| (u32::from(channel) * u32::from(a) + 127) / 255;
    scale(r) | scale(g) << 8 | scale(b) << 16 | u32::from(a) << 24
}

fn outline(texels: &[u32], [width, height]: [u32; 2], linear: bool) -> Outline {
    let side = 1 << 26u32.saturating_sub(Shape::shift_for(width, height));
    // A bilinear sample also reads the next texel to the right and the next below.
    let reach = side + usize::from(linear);
    let (width, height) = (width as usize, height as usize);
    let mut outline = [0; 16];
    for (word, top) in outline.iter_mut().zip((0..height).step_by(side)) {
        for (cell, left) in (0..width).step_by(side).enumerate() {
            let rows = texels[top * width..].chunks_exact(width).take(reach);
            let (all, any) = rows
                .flat_map(|row| &row[left..width.min(left + reach)])
                .fold((u32::MAX, 0), |(all, any), texel| (all & texel, any | texel));
            *word |= u32::from(all >> 24 == 255) << cell | u32::from(any == 0) << (16 + cell);
        }
    }
    outline
}
