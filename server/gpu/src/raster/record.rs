//! Recording and submitting a slice of a film's steps. Where a slice ends changes no pixel.

use std::ops::Range;
use std::time::Instant;

use foldhash::HashMap;
use multiplane_scene::DrawList;
use multiplane_scene::draw::{Draw, Shot};
use wgpu::{CommandEncoder, LoadOp, Operations, RenderPass, StoreOp, TextureView};

use super::film::SLICE_STEPS;
use super::readback::{self, Home};
use super::steps::{Cursor, Pass, Step};
use super::targets::Kind;
use super::variant::Variant;
use super::view::{VIEW_BYTES, View};
use super::{Film, Kit};
use crate::Error;

/// The work in a slice, in triangles. Other sessions' work on the same device waits behind it, and drivers end a
/// submission that runs too long. Each cut costs a round trip.
const SLICE_WORK: u64 = 1 << 26;
const SOFTWARE_SLICE_WORK: u64 = 1 << 21;
/// An instance costs as much as this many triangles, or if it takes calls of its own this many.
const INSTANCE_WORK: u64 = 16;
const SHELL_WORK: u64 = 4096;
/// A triangle costs as much as this many pixels that are cleared, or this many that are drawn.
const CLEARED_PER_WORK: u64 = 16;
const PIXELS_PER_WORK: u64 = 4;
/// A pixel costs as much again for so many lamps in the fullest cell.
const LAMPS_PER_PIXEL: u64 = 16;

pub(super) struct Recorder<'a> {
    kit: &'a mut Kit,
    film: &'a mut Film,
    list: &'a DrawList,
    /// Without it, colours and ids are read back.
    scratch: Option<&'a wgpu::Buffer>,
    views: Vec<View>,
    /// By their shadow maps.
    groups: HashMap<Option<TextureView>, wgpu::BindGroup>,
    work_left: u64,
}

impl<'a> Recorder<'a> {
    pub fn new(
        kit: &'a mut Kit,
        film: &'a mut Film,
        list: &'a DrawList,
        scratch: Option<&'a wgpu::Buffer>,
    ) -> Recorder<'a> {
        let work_left = if film.gpu.info.hardware { SLICE_WORK } else { SOFTWARE_SLICE_WORK };
        Recorder { kit, film, list, scratch, views: Vec::new(), groups: HashMap::default(), work_left }
    }

    /// It always draws something, and starts no more once `deadline` has passed.
    pub fn submit(mut self, deadline: Instant) -> Result<(), Error> {
        let gpu = self.film.gpu.clone();
        let coming = self.film.steps[self.film.cursor.step..].iter().take(SLICE_STEPS);
        let bytes = coming.map(|step| self.bytes_read_back(step)).sum();
        self.film.readback.reserve(&gpu.device, bytes)?;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        while let Some(step) = self.film.steps.get(self.film.cursor.step).cloned()
            && self.film.readback.has_room(self.bytes_read_back(&step))
            && self.draw(&mut encoder, &step, deadline)
        {
            self.keep(&mut encoder, &step);
            self.film.cursor = Cursor { step: self.film.cursor.step + 1, ..Cursor::default() };
            let ends_shot =
                self.film.steps.get(self.film.cursor.step).is_none_or(|next| next.shot != step.shot);
            let dropped = ends_shot && self.film.targets.end_shot();
            if dropped || self.views.len() == SLICE_STEPS || self.work_left == 0 || Instant::now() > deadline
            {
                break;
            }
        }
        gpu.queue.write_buffer(&self.film.views.raw, 0, bytemuck::cast_slice(&self.views));
        let submitted = gpu.queue.submit([encoder.finish()]);
        self.film.submitted = Some(submitted.ok_or_else(|| Error::Failed("it took no work".into()))?);
        self.film.readback.map();
        Ok(())
    }

    fn shot(&self, step: &Step) -> &'a Shot {
        &self.list.shots.all[step.shot]
    }

    fn target(&mut self, kind: Kind, step: &Step) -> TextureView {
        self.film.targets.get(&self.film.gpu.device, kind, step.tile.size.into()).whole
    }

    /// Returns whether the step is finished.
    fn draw(&mut self, encoder: &mut CommandEncoder, step: &Step, deadline: Instant) -> bool {
        let Some(mut pass) = self.begin(encoder, step) else { return true };
        let (shot, draws) = (self.shot(step), &self.list.shots.draws[step.draws.clone()]);
        let lamps =
            if step.pass == Pass::Colors { self.film.clusters.grids[step.shot].deepest.into() } else { 0 };
        while let Some(draw) = draws.get(self.film.cursor.draw) {
            let first = draw.instances.start + self.film.cursor.instance;
            let variant = Variant::of(step.pass, shot, draw, self.film.gpu.info.hardware);
            // A blended shell looks right only if its inside is drawn before its outside. A quad has no inside.
            let sides = variant.and_then(Variant::sides).filter(|_| draw.geometry.primitives() > 2);
            let each =
                draw.geometry.primitives() as u64 + if sides.is_some() { SHELL_WORK } else { INSTANCE_WORK };
            let mut count = 0;
            for instance in &self.list.shots.instances[first as usize..draw.instances.end as usize] {
                let pixels = (instance.cover * step.tile.pixels() as f32) as u64;
                let filling = pixels.min(step.window.pixels()) * (LAMPS_PER_PIXEL + lamps) / LAMPS_PER_PIXEL;
                (count, self.work_left) =
                    (count + 1, self.work_left.saturating_sub(each + filling / PIXELS_PER_WORK));
                if self.work_left == 0 {
                    break;
                }
            }
            if let Some(variant) = variant {
                self.issue(&mut pass, draw, first..first + count, variant, sides);
            }
            let cursor = &mut self.film.cursor;
            cursor.instance += count;
            if first + count == draw.instances.end {
                (cursor.draw, cursor.instance) = (cursor.draw + 1, 0);
            }
            if cursor.draw < draws.len() && (self.work_left == 0 || Instant::now() > deadline) {
                return false;
            }
        }
        true
    }

    fn issue(
        &mut self,
        pass: &mut RenderPass,
        draw: &Draw,
        instances: Range<u32>,
        variant: Variant,
        sides: Option<[Variant; 2]>,
    ) {
        let (gpu, Kit { layouts, pipelines, geometries, materials }) = (&self.film.gpu, &mut *self.kit);
        geometries.bind(gpu, pass, &draw.geometry, variant);
        pass.set_bind_group(1, materials.group(gpu, layouts, &draw.material), &[]);
        let mut call = |variant, instances| {
            pass.set_pipeline(pipelines.get(&gpu.device, layouts, variant));
            pass.draw_indexed(0..draw.geometry.indices.len() as u32, 0, instances);
        };
        match sides {
            Some(sides) => instances.for_each(|at| sides.into_iter().for_each(|side| call(side, at..at + 1))),
            None => call(variant, instances),
        }
    }

    /// Starts the step's pass, or goes on with it. Returns `None` if it has no pixels to draw.
    fn begin<'e>(&mut self, encoder: &'e mut CommandEncoder, step: &Step) -> Option<RenderPass<'e>> {
        let (shot, Cursor { draw, instance, .. }) = (self.shot(step), self.film.cursor);
        let fresh = draw == 0 && instance == 0;
        // Clearing takes the whole target, which for a pick would be most of the work.
        let wipes = fresh && step.pass == Pass::Ids && 8 * step.window.pixels() < step.tile.pixels();
        let clears = fresh && !wipes;
        let maps = (step.pass != Pass::Ids && !shot.cascades.is_empty()).then(|| {
            self.film.targets.get(
                &self.film.gpu.device,
                Kind::Shadows(shot.cascades.len()),
                [shot.shadow_size; 2],
            )
        });
        let (colors, depth) = match step.pass {
            Pass::Cast(layer) => (vec![], maps.as_ref()?.layers[layer].clone()),
            Pass::Colors => (
                vec![(self.target(Kind::Colors(shot.samples), step), 0)],
                self.target(Kind::DepthBuffer(shot.samples), step),
            ),
            Pass::Ids => (
                vec![
                    (self.target(Kind::Ids, step), self.list.jobs.no_id),
                    (self.target(Kind::Depths, step), f32::INFINITY.to_bits()),
                ],
                self.target(Kind::DepthBuffer(1), step),
            ),
        };
        let colors = colors.iter().map(|(view, nothing)| {
            let ops = operations(clears, wgpu::Color { r: f64::from(*nothing), ..wgpu::Color::TRANSPARENT });
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colors.collect::<Vec<_>>(),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(operations(clears, 0.0)),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        let (film, window) = (&*self.film, step.window);
        let offset = (self.views.len() * VIEW_BYTES) as u32;
        self.views.push(View::new(self.list, step, &film.clusters.grids[step.shot]));
        self.work_left = self
            .work_left
            .saturating_sub(if clears { step.tile } else { window }.pixels() / CLEARED_PER_WORK);
        if window.pixels() == 0 {
            return None;
        }
        let read = maps.filter(|_| step.pass == Pass::Colors).map(|maps| maps.whole);
        let group =
            self.groups.entry(read).or_insert_with_key(|maps| self.kit.layouts.group(film, maps.as_ref()));
        pass.set_bind_group(0, &*group, &[offset]);
        pass.set_scissor_rect(window.corner.x, window.corner.y, window.size.x, window.size.y);
        pass.set_vertex_buffer(0, film.instances.raw.slice(..));
        if wipes {
            pass.set_pipeline(self.kit.pipelines.get(&film.gpu.device, &self.kit.layouts, Variant::WIPE));
            pass.draw(0..3, 0..1);
        }
        Some(pass)
    }

    fn bytes_read_back(&self, step: &Step) -> usize {
        let read =
            step.results(self.list).filter(|(_, home, _)| *home == Home::Output || self.scratch.is_none());
        read.count() * readback::bytes(step.window)
    }

    fn keep(&mut self, encoder: &mut CommandEncoder, step: &Step) {
        // In a pass of its own, so that a step that is cut into slices is resolved once.
        if let (Pass::Colors, samples @ 2..) = (step.pass, self.shot(step).samples) {
            let [view, resolved] = [samples, 1].map(|samples| self.target(Kind::Colors(samples), step));
            let ops = operations(false, wgpu::Color::TRANSPARENT);
            let colors = wgpu::RenderPassColorAttachment {
                view: &view,
                depth_slice: None,
                resolve_target: Some(&resolved),
                ops,
            };
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(colors)],
                ..Default::default()
            });
        }
        for (kind, home, place) in step.results(self.list) {
            let target = self.target(kind, step);
            match (home, self.scratch) {
                (Home::Scratch, Some(scratch)) => {
                    readback::copy(encoder, target.texture(), step.window, scratch, place)
                }
                _ => self.film.readback.add(encoder, target.texture(), step, home, place),
            }
        }
    }
}

fn operations<T>(clears: bool, nothing: T) -> Operations<T> {
    Operations { load: if clears { LoadOp::Clear(nothing) } else { LoadOp::Load }, store: StoreOp::Store }
}
