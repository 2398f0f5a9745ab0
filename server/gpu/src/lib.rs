//! The wgpu compositor: a compute shader that walks each bin's quads, and one that runs jobs. It gives the bytes of the
//! CPU compositor. The rasteriser, which draws 3D for both, is here too. This is the only crate that names wgpu.

mod adapter;
mod bins;
mod buffer;
mod compositor;
mod device;
mod jobs;
mod raster;
mod texels;

pub use adapter::{AdapterInfo, Want, adapters};
pub use compositor::{Compositor, Scratch};
pub use raster::{Destination, Film, MOST_LAMPS, Rasterizer};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "there is no GPU adapter: install the card's Vulkan driver, or Mesa's (Debian: mesa-vulkan-drivers)"
    )]
    NoAdapter,
    #[error("the adapter would not open: {0}")]
    Open(#[from] wgpu::RequestDeviceError),
    #[error(
        "the adapter cannot clamp depths, which shadows need: update its driver, or use Mesa's software one"
    )]
    NoDepthClamp,
    #[error("the frame's {0} are more than the adapter can hold")]
    TooLarge(&'static str),
    #[error("{0} lamps reach one place in the view, and the limit is {MOST_LAMPS}")]
    Crowded(u32),
    #[error("the GPU failed: {0}")]
    Failed(String),
    #[error("the GPU failed: the device was lost")]
    Lost,
}
