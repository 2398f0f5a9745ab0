//! The gRPC transport: one stream, driven by a thread of its own.

use std::error::Error as _;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::sync::Arc;

use bytes::Bytes;
use hyper_util::rt::TokioIo;
use multiplane_proto::grpc::{
    CONNECTION_WINDOW_BYTES, HTTP2_FRAME_BYTES, SEND_BUFFER_BYTES, STREAM_WINDOW_BYTES,
};
use multiplane_proto::payloads::PayloadPool;
use multiplane_proto::render_service_client::RenderServiceClient;
use multiplane_proto::{Address, HandshakeRequest, HandshakeResponse, StreamRequest, StreamResponse};
use tokio::net::UnixStream;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::Endpoint;
use tonic::{Status, Streaming};

use crate::Error;
use crate::link::{LOST, Outgoing, require_trusted};
use crate::mailbox::Mailbox;

/// Dropping it closes the connection.
pub(crate) struct GrpcLink {
    frames: mpsc::UnboundedSender<Outgoing>,
    _alive: oneshot::Sender<()>,
    pub socket: RawFd,
}

impl GrpcLink {
    /// Blocks until the stream is open.
    pub fn connect(address: &Address, mailbox: Arc<Mailbox>) -> Result<(GrpcLink, HandshakeResponse), Error> {
        keep_freed_memory();
        let failed = |cause: String| Error::Connect(address.clone(), cause);
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|error| failed(error.to_string()))?;
        let ((frames, outgoing), (_alive, dropped)) = (mpsc::unbounded_channel(), oneshot::channel());
        let stream = runtime.block_on(dial(address)).map_err(|error| failed(error.to_string()))?;
        let socket = stream.as_raw_fd();
        let (handshake, responses) = runtime.block_on(open(stream, outgoing)).map_err(failed)?;
        let run = async move {
            let reason = tokio::select! {
                received = receive(responses, &mailbox) => received.err().map_or("the daemon closed it".into(), |status| describe(&status)),
                _ = dropped => "it was closed".into(),
            };
            mailbox.end(reason);
        };
        let thread = std::thread::Builder::new().name("multiplane".into());
        thread.spawn(move || runtime.block_on(run)).map_err(|error| failed(error.to_string()))?;
        Ok((GrpcLink { frames, _alive, socket }, handshake))
    }

    /// A lost connection shows in the mailbox.
    pub fn send(&self, outgoing: Outgoing) {
        _ = self.frames.send(outgoing);
    }
}

/// Keeps the allocator from handing each message's memory back to the kernel, which doubles the
/// time that an image takes to send. glibc raises its thresholds to the largest block freed so far,
/// so freeing one is all it takes. The block is never touched.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(6 << 20)));
}

async fn open(
    socket: UnixStream,
    outgoing: mpsc::UnboundedReceiver<Outgoing>,
) -> Result<(HandshakeResponse, Streaming<StreamResponse>), String> {
    let mut socket = Some(socket);
    // A session cannot outlive its connection, so there is never a second one.
    let connector = tower::service_fn(move |_| {
        std::future::ready(
            socket.take().map(TokioIo::new).ok_or(io::Error::from(io::ErrorKind::NotConnected)),
        )
    });
    let endpoint = Endpoint::from_static("http://localhost")
        .max_frame_size(HTTP2_FRAME_BYTES)
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES);
    let channel = endpoint.connect_with_connector(connector).await.map_err(|error| error.to_string())?;
    let mut client = RenderServiceClient::new(channel).max_decoding_message_size(usize::MAX);
    let handshake = client.handshake(HandshakeRequest {}).await.map_err(|status| describe(&status))?;
    let requests = UnboundedReceiverStream::new(outgoing).map(|(frame, taken)| {
        taken.map(|taken| taken.send(()));
        StreamRequest { frame: Some(frame) }
    });
    let responses = client.stream(requests).await.map_err(|status| describe(&status))?;
    Ok((handshake.into_inner(), responses.into_inner()))
}

async fn dial(address: &Address) -> io::Result<UnixStream> {
    let socket = UnixStream::connect(address.path()).await?;
    require_trusted(socket.peer_cred()?.uid())?;
    // The system's cap on this only costs speed.
    _ = rustix::net::sockopt::set_socket_send_buffer_size(&socket, SEND_BUFFER_BYTES);
    Ok(socket)
}

async fn receive(mut responses: Streaming<StreamResponse>, mailbox: &Mailbox) -> Result<(), Status> {
    let pool = PayloadPool::default();
    while let Some(StreamResponse { outcome, mut data }) = responses.message().await? {
        let outcome = outcome.ok_or_else(|| Status::internal("the daemon sent pixels with no outcome"))?;
        let length = outcome.payload_bytes as usize;
        if data.len() >= length {
            mailbox.deliver(outcome, data);
            continue;
        }
        let mut payload = pool.take(length)?;
        let mut rest = &mut payload[..];
        loop {
            rest.write_all(&std::mem::take(&mut data))?;
            if rest.is_empty() {
                break;
            }
            data = responses
                .message()
                .await?
                .ok_or_else(|| Status::internal("the daemon sent half an image"))?
                .data;
        }
        mailbox.deliver(outcome, Bytes::from_owner(payload));
    }
    Ok(())
}

fn describe(status: &Status) -> String {
    match status.source() {
        Some(_) => LOST.into(),
        None => status.message().into(),
    }
}
