//! Finding an adapter.

use wgpu::{Adapter, Backends, DeviceType, Instance, InstanceDescriptor, InstanceFlags};

#[derive(Clone, Debug)]
pub struct AdapterInfo {
    /// With its API, such as "NVIDIA L4 (Vulkan)".
    pub name: String,
    /// False for software Vulkan.
    pub hardware: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    Hardware,
    /// Hardware if there is any.
    Any,
}

/// Every adapter that can run the compositor, best first.
pub fn adapters() -> Vec<AdapterInfo> {
    all().iter().map(describe).collect()
}

pub(crate) fn find(want: Want) -> Option<Adapter> {
    if want == Want::Hardware && !may_have_hardware() {
        return None;
    }
    all().into_iter().find(|adapter| want == Want::Any || describe(adapter).hardware)
}

pub(crate) fn describe(adapter: &Adapter) -> AdapterInfo {
    let info = adapter.get_info();
    AdapterInfo {
        name: format!("{} ({:?})", info.name, info.backend),
        hardware: info.device_type != DeviceType::Cpu,
    }
}

fn all() -> Vec<Adapter> {
    let descriptor = InstanceDescriptor {
        flags: InstanceFlags::empty(),
        ..InstanceDescriptor::new_without_display_handle()
    };
    let mut adapters = pollster::block_on(Instance::new(descriptor).enumerate_adapters(Backends::PRIMARY));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::Cpu => 2,
        _ => 1,
    });
    adapters
}

/// Listing adapters loads every driver, and Mesa's software one costs tens of milliseconds and
/// megabytes. On Linux, no device file means no hardware, and that can be spared.
fn may_have_hardware() -> bool {
    let devices = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/mali0", "/dev/kgsl-3d0", "/dev/nvgpu"];
    !cfg!(target_os = "linux") || devices.iter().any(|device| std::path::Path::new(device).exists())
}
