//! One list on its way through the rasteriser.

use std::iter::once;
use std::time::Instant;

use multiplane_scene::draw::Shots;
use wgpu::{BufferUsages as Usage, TextureFormat};

use super::Destination;
use super::clusters::Clusters;
use super::readback::Readback;
use super::steps::{self, Cursor, Step};
use super::table::Table;
use super::targets::Targets;
use super::view::VIEW_BYTES;
use super::{residents, targets};
use crate::Error;
use crate::buffer::Buffer;
use crate::device::Gpu;

/// The most steps in a slice. It bounds the buffer of their views.
pub(super) const SLICE_STEPS: usize = 2048;

/// What a list is drawn with, and how far it has come. Each list that is under way needs its own.
pub struct Film {
    pub(super) gpu: Gpu,
    pub(super) steps: Vec<Step>,
    pub(super) cursor: Cursor,
    pub(super) clusters: Clusters,
    pub(super) instances: Buffer,
    pub(super) views: Buffer,
    /// The joints, the clusters' links and the lights, in the order of their bindings.
    pub(super) tables: [Table; 3],
    pub(super) targets: Targets,
    pub(super) readback: Readback,
    /// The slice that the adapter is drawing.
    pub(super) submitted: Option<wgpu::SubmissionIndex>,
    weight: usize,
}

impl Film {
    pub(super) fn new(gpu: &Gpu) -> Film {
        let device = &gpu.device;
        Film {
            gpu: gpu.clone(),
            steps: Vec::new(),
            cursor: Cursor::default(),
            clusters: Clusters::default(),
            instances: Buffer::new(device, "instances", Usage::VERTEX | Usage::COPY_DST),
            views: Buffer::new(device, "cameras", Usage::UNIFORM | Usage::COPY_DST),
            tables: [
                Table::new(device, "joints", TextureFormat::Rgba32Float, 3),
                Table::new(device, "clusters of lamps", TextureFormat::Rg32Uint, 1),
                Table::new(device, "lamps", TextureFormat::Rgba32Float, 3),
            ],
            targets: Targets::default(),
            readback: Readback::new(device),
            submitted: None,
            weight: 0,
        }
    }

    pub(super) fn load(&mut self, shots: &Shots) -> Result<(), Error> {
        let Gpu { device, queue, .. } = &self.gpu;
        let limits = device.limits();
        if shots.draws.iter().any(|draw| residents::bytes(&draw.geometry) > limits.max_buffer_size) {
            return Err(Error::TooLarge("vertices in one geometry"));
        }
        let shadowed = shots.all.iter().filter(|shot| !shot.cascades.is_empty());
        if shadowed.map(|shot| shot.shadow_size).max() > Some(limits.max_texture_dimension_2d) {
            return Err(Error::TooLarge("shadow maps"));
        }
        steps::plan(shots, &mut self.steps);
        self.clusters.fill(shots)?;
        self.instances.upload(device, queue, once(&shots.instances[..]))?;
        self.views.reserve(device, self.steps.len().clamp(1, SLICE_STEPS) * VIEW_BYTES)?;
        let [joints, links, lights] = &mut self.tables;
        joints.upload(&self.gpu, &shots.joints)?;
        links.upload(&self.gpu, &self.clusters.links)?;
        lights.upload(&self.gpu, &self.clusters.lights)?;
        let largest = shots.all.iter().map(targets::weight).max().unwrap_or(0);
        self.weight = largest + 2 * size_of_val(&self.clusters.links[..]);
        self.rewind();
        Ok(())
    }

    /// Roughly the memory that it needs for its list.
    pub fn weight(&self) -> usize {
        self.weight
    }

    /// Goes back to the start of its list, so that it can be drawn somewhere else.
    pub fn rewind(&mut self) {
        self.cursor = Cursor::default();
    }

    pub(super) fn is_recorded(&self) -> bool {
        self.cursor.step == self.steps.len()
    }

    /// Waits for the slice that is being drawn, if there is one, and puts what it read back in place. Returns false if
    /// the deadline came first.
    pub(super) fn collect(
        &mut self,
        destination: &mut Destination,
        out: &mut [u8],
        deadline: Instant,
    ) -> Result<bool, Error> {
        if self.submitted.is_none() {
            return Ok(true);
        }
        if !self.gpu.wait(&mut self.submitted, deadline)? {
            return Ok(false);
        }
        let scratch = match destination {
            Destination::Memory(words) => bytemuck::cast_slice_mut(words),
            Destination::Gpu(_) => &mut [][..],
        };
        self.readback.deliver(scratch, out).map(|()| true)
    }
}
