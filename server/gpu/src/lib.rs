//! The wgpu compositor: a compute shader that walks each bin's quads, and one that runs jobs. It gives the bytes of the
//! CPU compositor. This is the only crate that names wgpu.

mod adapter;
mod bins;
mod buffer;
mod compositor;
mod jobs;
mod texels;

pub use adapter::{AdapterInfo, Want, adapters};
pub use compositor::{Compositor, Scratch};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "there is no GPU adapter: install the card's Vulkan driver, or Mesa's (Debian: mesa-vulkan-drivers)"
    )]
    NoAdapter,
    #[error("the adapter would not open: {0}")]
    Open(#[from] wgpu::RequestDeviceError),
    #[error("the frame's {0} are more than the adapter can hold")]
    TooLarge(&'static str),
    #[error("the GPU failed: {0}")]
    Failed(String),
}
