//! Bringing every frame's pixels into memory.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use bevy::camera::CameraOutputMode;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::ViewTarget;
use bevy::render::{Render, RenderApp, RenderSystems};
use multiplane_workloads::city::VIEW;

const ROW_BYTES: u32 = VIEW[0] * 4;
// The readback has no padding to strip.
const _: () = assert!(RenderDevice::align_copy_bytes_per_row(ROW_BYTES as usize) == ROW_BYTES as usize);

/// Whether this frame's picture is the one to save.
#[derive(Clone, Resource, ExtractResource)]
pub struct Keep(pub bool);

/// Both worlds have it.
#[derive(Clone, Default, Resource)]
pub struct Progress {
    /// Frames in a row for which no pipeline was missing.
    complete: Arc<AtomicU32>,
    kept: Arc<OnceLock<Vec<u8>>>,
}

impl Progress {
    /// Assets take a few frames to reach the render world, and ask for their pipelines only then.
    pub fn is_settled(&self) -> bool {
        self.complete.load(Relaxed) >= 4
    }

    pub fn kept(&self) -> Option<&[u8]> {
        self.kept.get().map(Vec::as_slice)
    }
}

/// `lag` is how many frames the adapter may still be drawing when the next is begun.
pub fn install(app: &mut App, lag: usize) {
    let progress = Progress::default();
    app.insert_resource(progress.clone()).insert_resource(Keep(false));
    app.add_plugins(ExtractResourcePlugin::<Keep>::default());
    let (mut flying, mut spare) = (VecDeque::new(), None);
    let read = move |view: Single<&ViewTarget>,
                     device: Res<RenderDevice>,
                     queue: Res<RenderQueue>,
                     keep: Res<Keep>,
                     progress: Res<Progress>|
          -> Result {
        let buffer = spare.take().unwrap_or_else(|| new_buffer(&device));
        let submission = queue.submit([copy(view.main_texture(), &buffer, &device).finish()]);
        flying.push_back((buffer, submission, keep.0));
        if flying.len() > lag
            && let Some((buffer, submission, keep)) = flying.pop_front()
        {
            device.poll(PollType::Wait { submission_index: Some(submission), timeout: None })?;
            let pixels = buffer.get_mapped_range(..);
            if keep {
                progress.kept.get_or_init(|| pixels.to_vec());
            }
            drop(pixels);
            buffer.unmap();
            spare = Some(buffer);
        }
        Ok(())
    };
    app.sub_app_mut(RenderApp)
        .insert_resource(progress)
        .add_systems(Render, skip_output.in_set(RenderSystems::PrepareBindGroups))
        .add_systems(Render, (read, count).after(RenderSystems::Render).before(RenderSystems::Cleanup));
}

/// Pixels are read from where the samples are resolved, which saves Bevy's last pass: a copy to the camera's target.
/// A camera that is told so from the start cannot clear.
fn skip_output(mut camera: Single<&mut ExtractedCamera>) {
    camera.output_mode = CameraOutputMode::Skip;
}

fn count(_view: Single<&ViewTarget>, pipelines: Res<PipelineCache>, progress: Res<Progress>) {
    let missing = pipelines.waiting_pipelines().next().is_some();
    progress.complete.store(if missing { 0 } else { progress.complete.load(Relaxed) + 1 }, Relaxed);
}

fn new_buffer(device: &RenderDevice) -> Buffer {
    let (size, usage) = (u64::from(ROW_BYTES * VIEW[1]), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    device.create_buffer(&BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

fn copy(texture: &Texture, buffer: &Buffer, device: &RenderDevice) -> CommandEncoder {
    let mut encoder = device.create_command_encoder(&default());
    let layout = TexelCopyBufferLayout { bytes_per_row: Some(ROW_BYTES), ..default() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    // A failure to map shows in `get_mapped_range`.
    encoder.map_buffer_on_submit(buffer, MapMode::Read, .., |_| ());
    encoder
}
