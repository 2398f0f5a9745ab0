//! Bevy's plugins, and the settings that change its speed but not its picture.

use bevy::app::{PluginsState, TaskPoolOptions, TerminalCtrlCHandlerPlugin};
use bevy::light::cluster::GlobalClusterSettings;
use bevy::log::{Level, LogPlugin};
use bevy::pbr::PbrPlugin;
use bevy::prelude::*;
use bevy::render::batching::gpu_preprocessing::{GpuPreprocessingMode, GpuPreprocessingSupport};
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::settings::{InstanceFlags, WgpuSettings};
use bevy::render::{RenderApp, RenderPlugin, RenderStartup, init_gpu_resource};
use bevy::window::ExitCondition;

use crate::{material, readback, scene};

/// On software Vulkan, only the first can make it faster.
#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// Overlap three frames: one being updated, one being encoded, one being drawn. A frame's time is then that
    /// between two pictures
    #[arg(long)]
    pub pipelined: bool,
    /// A StandardMaterial for each prop and tint, in place of a lean shader and a MeshTag
    #[arg(long)]
    pub standard_materials: bool,
    /// Build the instances' uniforms in a compute shader
    #[arg(long)]
    pub gpu_preprocessing: bool,
    /// Draw indirectly, where the adapter can
    #[arg(long, requires = "gpu_preprocessing")]
    pub indirect: bool,
    /// Leave all frustum culling to the adapter
    #[arg(long, requires = "indirect")]
    pub gpu_culling: bool,
    /// Put lights in clusters on the adapter
    #[arg(long)]
    pub gpu_clustering: bool,
    /// Draw depths first
    #[arg(long)]
    pub depth_prepass: bool,
    /// Skip what was hidden in the last frame and still is
    #[arg(long, requires_all = ["depth_prepass", "indirect"])]
    pub occlusion_culling: bool,
}

pub fn start(settings: Settings) -> App {
    // By default half of the cores are kept for loading and for background tasks, of which there are none.
    let mut task_pool_options = TaskPoolOptions::default();
    task_pool_options.compute.min_threads = bevy::tasks::available_parallelism();
    // The default validates indirect draws in a compute shader.
    let wgpu = WgpuSettings { instance_flags: InstanceFlags::empty(), ..default() };
    let mut plugins = DefaultPlugins
        .set(LogPlugin { level: Level::ERROR, ..default() })
        .set(TaskPoolPlugin { task_pool_options })
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin {
            render_creation: wgpu.into(),
            synchronous_pipeline_compilation: true,
            ..default()
        })
        .set(PbrPlugin {
            use_gpu_instance_buffer_builder: settings.gpu_preprocessing,
            add_default_deferred_lighting_plugin: false,
            ..default()
        })
        .disable::<TerminalCtrlCHandlerPlugin>();
    if !settings.pipelined {
        plugins = plugins.disable::<PipelinedRenderingPlugin>();
    }
    let mut app = App::new();
    app.add_plugins(plugins).add_systems(Update, (scene::follow, scene::fly));
    if !settings.standard_materials {
        material::install(&mut app);
    }
    if !settings.gpu_preprocessing {
        // The plugin's own switch leaves the render phases expecting it.
        let none = |mut support: ResMut<GpuPreprocessingSupport>| {
            support.max_supported_mode = GpuPreprocessingMode::None
        };
        app.sub_app_mut(RenderApp)
            .add_systems(RenderStartup, none.after(init_gpu_resource::<GpuPreprocessingSupport>));
    }
    readback::install(&mut app, usize::from(settings.pipelined));
    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
    if !settings.gpu_clustering {
        app.world_mut().resource_mut::<GlobalClusterSettings>().gpu_clustering = None;
    }
    app
}
