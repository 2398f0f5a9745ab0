//! The step after the compositor for views that are drawn larger than they are.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::average::{Averager, Source};
use super::{DrawList, Pass, WHITE};

/// Rows of the result in one task.
const BAND: usize = 32;

impl DrawList {
    /// The length of what the client gets. It is less than [`DrawList::bytes`] if any view is
    /// supersampled, and then [`DrawList::finish`] is needed.
    pub fn payload_bytes(&self) -> usize {
        self.pictures.last().map_or(0, |picture| picture.offset + picture.bytes())
    }

    /// Averages the supersampled passes of a compositor's output down into its start, which is then
    /// the payload.
    pub fn finish(&self, output: &mut [u8]) {
        let (mut payload, large) = output.split_at_mut(self.payload_bytes());
        let first_large = payload.len();
        let mut ids = payload
            .split_off_mut(..self.pictures.first().map_or(0, |first| first.offset))
            .unwrap_or_default();
        let mut bands = Vec::new();
        for (pass, picture) in self.passes.iter().zip(&self.pictures) {
            let out = payload.split_off_mut(..picture.bytes()).unwrap_or_default();
            let id_bytes = picture.ids.map_or(0, |_| 4 * picture.width * picture.height);
            let id_out = ids.split_off_mut(..id_bytes).unwrap_or_default();
            let Some(start) = pass.offset.checked_sub(first_large) else { continue };
            let size = [pass.width, pass.height];
            let source =
                |start: usize| Source { pixels: large[start..].as_chunks().0, stride: pass.width, size };
            if let Some(start) = pass.ids {
                pick_ids(source(start - first_large), picture, id_out.as_chunks_mut().0);
            }
            let row_bytes = picture.row(0, 0, 0..picture.width).len();
            let planes = out.chunks_mut(row_bytes * picture.height);
            let mut planes: Vec<_> = planes.map(|plane| plane.chunks_mut(row_bytes * BAND)).collect();
            for top in (0..picture.height).step_by(BAND) {
                bands.push((
                    source(start),
                    picture,
                    top,
                    planes.iter_mut().flat_map(Iterator::next).collect(),
                ));
            }
        }
        bands.into_par_iter().for_each(|(source, picture, top, planes)| {
            dispatch!(Level::new(), _simd => average_band(source, picture, top, planes));
        });
    }
}

#[inline(always)]
fn average_band(source: Source, picture: &Pass, top: usize, mut planes: Vec<&mut [u8]>) {
    let mut averager = Averager::new(source.size, [picture.width, picture.height]);
    let (mut pixels, row_bytes) = (vec![0; picture.width], picture.row(0, 0, 0..picture.width).len());
    for y in top..picture.height.min(top + BAND) {
        averager.row(source, y, picture.background[3] != WHITE, &mut pixels);
        for (plane, out) in planes.iter_mut().enumerate() {
            picture.pack(plane, &pixels, &mut out[(y - top) * row_bytes..][..row_bytes]);
        }
    }
}

/// The drawn pixel that is in the middle of one of a view's, given the two sizes along that axis.
pub(crate) fn middle(at: usize, [short, long]: [usize; 2]) -> usize {
    (2 * at + 1) * long / (2 * short)
}

fn pick_ids(source: Source, picture: &Pass, out: &mut [[u8; 4]]) {
    let columns: Vec<_> = (0..picture.width).map(|x| middle(x, [picture.width, source.size[0]])).collect();
    for (y, out) in out.chunks_mut(picture.width).enumerate() {
        let row = &source.pixels[middle(y, [picture.height, source.size[1]]) * source.stride..];
        out.iter_mut().zip(&columns).for_each(|(out, &x)| *out = row[x]);
    }
}
