//! The daemon. Tokio does the I/O on the calling thread, and decodes frames there or on its
//! blocking pool. One render thread owns every scene and the compositor.

mod allocator;
mod grpc;
mod inlet;
mod render;
mod ring;
mod socket;
mod stop;

use std::io;
use std::path::PathBuf;

use multiplane_proto::Address;
pub use render::Hardware;
pub use stop::Parent;

use crate::render::RenderThread;

pub struct Config {
    pub address: Address,
    pub hardware: Hardware,
    /// The daemon stops when this process ends.
    pub parent: Option<Parent>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("a daemon is already listening on {0}")]
    InUse(PathBuf),
    #[error("{0} exists and is not a socket")]
    NotASocket(PathBuf),
    #[error("cannot listen on {0}")]
    Listen(PathBuf, #[source] io::Error),
    #[error(transparent)]
    Gpu(#[from] multiplane_gpu::Error),
    #[error("cannot start the drawing threads")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("the render thread stopped")]
    RenderThread,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the gRPC server failed")]
    Grpc(#[from] Box<dyn std::error::Error + Send + Sync>),
}

/// Serves until SIGINT or SIGTERM. It calls `ready` once clients can connect.
pub fn serve(config: Config, ready: impl FnOnce()) -> Result<(), Error> {
    allocator::keep_freed_memory();
    // More I/O threads only add hand-offs: the time goes into copying, one stream at a time.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let stop = stop::requested(config.parent)?;
        let claim = socket::Claim::new(config.address.clone())?;
        let (render, handshake) = RenderThread::start(config.hardware)?;
        let (listener, ring_listener) = claim.listen()?;
        tokio::spawn(ring::serve(ring_listener, render.sessions(), handshake.clone()));
        tracing::info!(address = %config.address, backend = handshake.backend().name(), adapter = handshake.adapter, "listening");
        ready();
        let stopping = async {
            let reason = stop.await;
            tracing::info!(reason, "stopping");
            render.stop();
        };
        grpc::serve(listener, render.sessions(), handshake, stopping).await
    });
    // An image that is still being decoded has nobody waiting for it.
    runtime.shutdown_background();
    result
}
