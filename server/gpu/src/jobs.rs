//! A list's jobs as the shader reads them, in batches.

use bytemuck::{Pod, Zeroable};
use multiplane_scene::draw::{self, Area, Jobs, Role, Work};

use crate::compositor::{DEPTH, GROUP};

/// `Job` in the shader.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Job {
    area: [u32; 4],
    /// What it reads besides: normals, a mask or the image to resample.
    other: [u32; 4],
    background: [u16; 4],
    /// The workgroups of the batch's jobs before it.
    first_group: u32,
    /// The place of its work among the kinds of [`Work`].
    kind: u32,
    has_ids: u32,
    /// The place of its role among those of [`Role`], or whether it inverts, or whether it goes down.
    mode: u32,
    /// The first of its entries, factors or weights, and how many it has.
    list: u32,
    count: u32,
    first: i32,
    /// For stretching, the shift.
    step: u32,
    corner: [u16; 2],
    first_unfinished: u32,
}

/// The jobs of a batch that are in one wave.
pub(crate) struct Wave {
    pub jobs: [u32; 2],
    pub groups: u32,
    /// The most entries that any draws.
    pub deepest: u32,
}

/// Jobs that are submitted at once.
#[derive(Default)]
pub(crate) struct Batch {
    pub jobs: Vec<Job>,
    pub waves: Vec<Wave>,
    /// The texels of the jobs that take more than one dispatch.
    pub unfinished: usize,
}

impl Batch {
    /// Takes the jobs from `first` on, until it has this many workgroups.
    pub fn fill(&mut self, jobs: &Jobs, first: usize, most_groups: u32) {
        self.jobs.clear();
        self.waves.clear();
        self.unfinished = 0;
        let mut groups = 0;
        for jobs in jobs.all()[first..].chunk_by(|a, b| a.wave == b.wave) {
            let (first_job, first_group, mut deepest) = (self.jobs.len() as u32, groups, 0);
            for job in jobs {
                if groups >= most_groups {
                    break;
                }
                let ([width, height], first_unfinished) = (job.area.size, self.unfinished as u32);
                self.jobs.push(Job { first_group: groups, first_unfinished, ..describe(job) });
                groups += width.div_ceil(GROUP as u32) * height.div_ceil(GROUP as u32);
                let depth = if let Work::Draw { entries, .. } = &job.work { entries.len() as u32 } else { 0 };
                self.unfinished += if depth > DEPTH { (width * height) as usize } else { 0 };
                deepest = deepest.max(depth);
            }
            self.waves.push(Wave {
                jobs: [first_job, self.jobs.len() as u32],
                groups: groups - first_group,
                deepest,
            });
            if groups >= most_groups {
                break;
            }
        }
    }
}

fn describe(job: &draw::Job) -> Job {
    let words = |Area { texel, stride, size: [width, height] }| [texel, stride, width, height];
    let blank = Job { area: words(job.area), has_ids: job.ids.into(), ..Job::default() };
    match job.work {
        Work::Draw { corner, ref entries, background, role } => {
            let (mode, other) = match role {
                Role::Colors => (0, [0; 4]),
                Role::Normals => (1, [0; 4]),
                Role::Lit(normals) => (2, words(normals)),
            };
            Job {
                kind: 0,
                other,
                background,
                mode,
                list: entries.start,
                count: entries.len() as u32,
                corner,
                ..blank
            }
        }
        Work::Matrix(matrix) => Job { kind: 1, list: 20 * matrix, ..blank },
        Work::Mask { mask, invert } => Job { kind: 2, other: words(mask), mode: invert.into(), ..blank },
        Work::Convolve { from, down, first, step, ref weights } => {
            let (list, count) = (weights.start, weights.len() as u32);
            Job { kind: 3, other: words(from), mode: down.into(), list, count, first, step, ..blank }
        }
        Work::Stretch { from, down, first, shift } => {
            Job { kind: 4, other: words(from), mode: down.into(), first: first as i32, step: shift, ..blank }
        }
    }
}
