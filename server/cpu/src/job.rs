//! Running one of a list's jobs.

use fearless_simd::{Level, dispatch};
use multiplane_scene::DrawList;
use multiplane_scene::draw::Work;

use crate::bin::{Painter, Task};
use crate::scratch::Target;
use crate::{filter, resample};

pub(crate) fn run(
    level: Level,
    painter: &mut Painter,
    list: &DrawList,
    target: &mut Target,
    shortcuts: bool,
) {
    let job = target.job;
    match job.work {
        Work::Draw { corner, ref entries, background, role } => {
            let ([left, top], [width, height]) = (corner.map(usize::from), job.area.size);
            let task = Task {
                list,
                entries: &list.entries()[entries.start as usize..entries.end as usize],
                bounds: [left, top, left + width as usize, top + height as usize],
                background,
                ids: job.ids.then_some(list.jobs.no_id),
                role,
                scratch: target.source,
                destination: target.destination(),
                shortcuts,
            };
            painter.paint(level, &task);
            dispatch!(level, simd => painter.keep(simd, target));
        }
        Work::Matrix(matrix) => {
            let factors = list.jobs.factors(matrix as usize);
            dispatch!(level, simd => filter::matrix(simd, target, &factors));
        }
        Work::Mask { mask, invert } => dispatch!(level, simd => filter::mask(simd, target, mask, invert)),
        Work::Convolve { from, down, first, step, ref weights } => {
            let weights = &list.jobs.weights()[weights.start as usize..weights.end as usize];
            let taps = resample::Taps { first: first as isize, step: step as usize, weights };
            match down {
                true => dispatch!(level, simd => resample::convolve_down(simd, target, from, taps)),
                false => dispatch!(level, simd => resample::convolve_across(simd, target, from, taps)),
            }
        }
        Work::Stretch { from, down: true, first, shift } => {
            dispatch!(level, simd => resample::stretch_down(simd, target, from, first, shift));
        }
        Work::Stretch { from, down: false, first, shift } => {
            dispatch!(level, simd => resample::stretch_across(simd, target, from, first, shift));
        }
    }
}
