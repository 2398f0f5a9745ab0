//! The smaller copies of a texture. Each texel is the mean of the area that it covers, in linear light.

use glam::{Vec3, Vec4};
use multiplane_import::srgb::SRGB;

use crate::draw::Bitmap;

type Texel = [u8; 4];

/// What a texture's bytes mean to a map.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reading {
    pub srgb: bool,
    pub clear: Clear,
}

/// Where a surface is clear, its colour counts for nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Clear {
    Never,
    Partly,
    /// Where alpha is less than this.
    Under(u8),
}

fn sizes(size: [u32; 2]) -> impl Iterator<Item = [usize; 2]> {
    let half = |size: &[usize; 2]| (*size != [1, 1]).then(|| size.map(|side| (side / 2).max(1)));
    std::iter::successors(Some(size.map(|side| side as usize)), half)
}

/// The memory that a bitmap takes.
pub fn bytes(size: [u32; 2]) -> usize {
    sizes(size).map(|[width, height]| 4 * width * height + size_of::<Vec<Texel>>()).sum()
}

pub fn bitmap(size: [u32; 2], texels: Vec<Texel>, Reading { srgb, clear }: Reading) -> Bitmap {
    let weighted = clear != Clear::Never && texels.iter().any(|texel| texel[3] < 255);
    let mut levels = vec![texels];
    for (at, (from, to)) in sizes(size).zip(sizes(size).skip(1)).enumerate() {
        levels.push(match (srgb, weighted) {
            (_, true) => halved::<true, true>(&levels[at], from, to),
            (true, _) => halved::<true, false>(&levels[at], from, to),
            _ => halved::<false, false>(&levels[at], from, to),
        });
    }
    if weighted {
        if let Clear::Under(cutoff @ 1..) = clear {
            let share = shown(&levels[0])[usize::from(cutoff)];
            levels[1..].iter_mut().for_each(|level| keep_coverage(level, cutoff, share));
        }
        levels.iter_mut().zip(sizes(size)).for_each(|(level, size)| bleed(level, size));
    }
    Bitmap { size, srgb, levels }
}

/// The texels along one side that one of the next copy covers, and their shares.
#[inline(always)]
fn taps(at: usize, from: usize, to: usize) -> ([f32; 3], usize) {
    match from {
        1 => ([1.0, 0.0, 0.0], 1),
        _ if from == 2 * to => ([0.5, 0.5, 0.0], 2),
        _ => ([to - at, to, at + 1].map(|share| share as f32 / from as f32), 3),
    }
}

/// Only colours are ever `WEIGHTED` by their alpha.
fn halved<const COLOR: bool, const WEIGHTED: bool>(
    texels: &[Texel],
    from: [usize; 2],
    to: [usize; 2],
) -> Vec<Texel> {
    let srgb = &*SRGB;
    let read = |&[red, green, blue, alpha]: &Texel| {
        if !COLOR {
            return Vec4::from([red, green, blue, alpha].map(f32::from));
        }
        let light = Vec3::from([red, green, blue].map(|level| srgb.light[usize::from(level)]));
        if WEIGHTED { light.extend(1.0) * f32::from(alpha) } else { light.extend(alpha.into()) }
    };
    let write = |mean: Vec4| {
        let rounded = (mean + 0.5).to_array().map(|level| level as u8);
        let [red, green, blue, _] = if WEIGHTED { mean / mean.w } else { mean }.to_array();
        if COLOR { [srgb.level(red), srgb.level(green), srgb.level(blue), rounded[3]] } else { rounded }
    };
    let across: Vec<_> = (0..to[0]).map(|x| taps(x, from[0], to[0])).collect();
    let (mut half, mut line) = (Vec::with_capacity(to[0] * to[1]), vec![Vec4::ZERO; to[0]]);
    for y in 0..to[1] {
        let (shares, rows) = taps(y, from[1], to[1]);
        for (row, &down) in texels[2 * y * from[0]..].chunks(from[0]).zip(&shares[..rows]) {
            if from[0] == 2 * to[0] {
                for (sum, [left, right]) in line.iter_mut().zip(row.as_chunks().0) {
                    *sum += (read(left) + read(right)) * (down / 2.0);
                }
                continue;
            }
            for (x, (sum, (shares, columns))) in line.iter_mut().zip(&across).enumerate() {
                *sum += row[2 * x..]
                    .iter()
                    .zip(&shares[..*columns])
                    .map(|(texel, share)| read(texel) * share)
                    .sum::<Vec4>()
                    * down;
            }
        }
        half.extend(line.iter_mut().map(std::mem::take).map(write));
    }
    half
}

/// For each alpha, the share of texels that have at least that.
fn shown(texels: &[Texel]) -> [f64; 256] {
    let mut counts = [0_u32; 256];
    texels.iter().for_each(|texel| counts[usize::from(texel[3])] += 1);
    (0..255).rev().for_each(|alpha| counts[alpha] += counts[alpha + 1]);
    counts.map(|count| f64::from(count) / texels.len() as f64)
}

/// Scales alpha so that as much passes the cutoff as in the whole texture. Otherwise leaves would thin out with distance.
fn keep_coverage(texels: &mut [Texel], cutoff: u8, share: f64) {
    let shown = shown(texels);
    let miss = |edge: u8| ((shown[usize::from(edge)] - share).abs(), edge.abs_diff(cutoff));
    let edge = (1..=255).fold(cutoff, |best, edge| if miss(edge) < miss(best) { edge } else { best });
    let scaled: [u8; 256] =
        std::array::from_fn(|alpha| (alpha * usize::from(cutoff) / usize::from(edge)).min(255) as u8);
    texels.iter_mut().for_each(|texel| texel[3] = scaled[usize::from(texel[3])]);
}

/// Gives each clear texel the colour of those beside it, since filtering mixes it with theirs.
fn bleed(texels: &mut [Texel], [width, height]: [usize; 2]) {
    let round = |at: usize, side: usize| {
        [if at == 0 { side } else { at } - 1, at, if at + 1 == side { 0 } else { at + 1 }]
    };
    // Of three rows, the alphas of each column ORed together.
    let mut any = vec![0; width];
    for y in 0..height {
        let starts = round(y, height).map(|y| y * width);
        let [above, level, below] = starts.map(|start| &texels[start..][..width]);
        for (((any, above), level), below) in any.iter_mut().zip(above).zip(level).zip(below) {
            *any = above[3] | level[3] | below[3];
        }
        for x in 0..width {
            let columns = round(x, width);
            if texels[starts[1] + x][3] != 0 || columns.iter().all(|&x| any[x] == 0) {
                continue;
            }
            let near =
                starts.iter().flat_map(|start| columns.map(|x| Vec4::from(texels[start + x].map(f32::from))));
            let sum: Vec4 = near.map(|texel| texel.with_w(1.0) * texel.w).sum();
            texels[starts[1] + x] = (sum / sum.w + 0.5).with_w(0.0).to_array().map(|level| level as u8);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn levels(
        size: [u32; 2],
        srgb: bool,
        clear: Clear,
        texel: impl Fn(u32, u32) -> Texel,
    ) -> Vec<Vec<Texel>> {
        let texels = (0..size[0] * size[1]).map(|at| texel(at % size[0], at / size[0])).collect();
        bitmap(size, texels, Reading { srgb, clear }).levels
    }

    #[test]
    fn colours_are_averaged_as_light_and_other_maps_as_numbers() {
        let checks = |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] };
        assert_eq!(levels([2, 2], true, Clear::Never, checks)[1], [[188, 188, 188, 255]]);
        assert_eq!(levels([2, 2], false, Clear::Never, checks)[1], [[128, 128, 128, 255]]);
    }

    #[test]
    fn no_row_or_column_of_an_odd_size_is_lost() {
        for size @ [width, height] in [[5, 1], [1, 7], [7, 6], [3, 11]] {
            let edges = |x, y| [x == 0, x == width - 1, y == 0, y == height - 1].map(|on| 255 * u8::from(on));
            let levels = levels(size, false, Clear::Never, edges);
            assert!(levels.iter().map(Vec::len).eq(sizes(size).map(|[width, height]| width * height)));
            let expected = [width, width, height, height].map(|side| (255 / side) as u8);
            let mean = levels.last().unwrap()[0];
            assert!(
                mean.iter().zip(expected).all(|(level, expected)| level.abs_diff(expected) <= 1),
                "{size:?}: {mean:?}"
            );
        }
    }

    #[test]
    fn clear_texels_lend_no_colour_unless_the_surface_is_opaque() {
        let dot = |x, y| if (x, y) == (3, 3) { [200, 100, 50, 255] } else { [0, 255, 0, 0] };
        let blended = levels([8, 8], true, Clear::Partly, dot);
        assert_eq!(
            (blended[0][2 * 8 + 4], blended[1][5], blended[3][0]),
            ([200, 100, 50, 0], [200, 100, 50, 64], [200, 100, 50, 4])
        );
        let opaque = levels([8, 8], true, Clear::Never, dot);
        assert!(opaque[0][2 * 8 + 4] == [0, 255, 0, 0] && opaque[3][0][1] > 250);
    }

    #[test]
    fn a_mask_covers_as_much_at_a_distance() {
        // A quarter of the texels pass, and their mean is far under the cutoff.
        let mut rng = fastrand::Rng::with_seed(1);
        let alphas = [(); 128 * 128].map(|()| if rng.u8(..4) == 0 { rng.u8(128..) } else { rng.u8(..40) });
        let speckle = |x: u32, y: u32| [255, 255, 255, alphas[(y * 128 + x) as usize]];
        assert!(shown(&levels([128, 128], true, Clear::Partly, speckle)[3])[128] < 0.01);
        for level in &levels([128, 128], true, Clear::Under(128), speckle)[..5] {
            assert!((shown(level)[128] - 0.25).abs() < 0.04, "{}", shown(level)[128]);
        }
    }
}
