//! The gRPC transport.

mod leases;
mod replies;
mod service;

use std::time::Duration;

use multiplane_proto::grpc::{
    CONNECTION_WINDOW_BYTES, HTTP2_FRAME_BYTES, SEND_BUFFER_BYTES, STREAM_WINDOW_BYTES,
};
use multiplane_proto::render_service_server::RenderServiceServer;
use multiplane_proto::{DESCRIPTORS, HandshakeResponse, limits};
use tokio::sync::Notify;

use self::service::Service;
use crate::Error;
use crate::render::Sessions;
use crate::socket::Listener;

/// With this many paused streams, a connection's window is still not full.
const STREAMS: u32 = CONNECTION_WINDOW_BYTES / STREAM_WINDOW_BYTES - 1;
/// How long clients have to hear that the daemon is stopping.
const FAREWELL: Duration = Duration::from_millis(500);

pub(crate) async fn serve(
    listener: Listener,
    sessions: Sessions,
    handshake: HandshakeResponse,
    stop: impl Future<Output = ()>,
) -> Result<(), Error> {
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_serving::<RenderServiceServer<Service>>().await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let render = RenderServiceServer::new(Service::new(sessions, handshake));
    let connections = async_stream::stream! {
        loop {
            let socket = listener.accept().await;
            // The system's cap on this only costs speed.
            _ = rustix::net::sockopt::set_socket_send_buffer_size(&socket, SEND_BUFFER_BYTES);
            yield Ok::<_, std::io::Error>(socket);
        }
    };
    let stopping = Notify::new();
    let server = tonic::transport::Server::builder()
        .max_frame_size(HTTP2_FRAME_BYTES)
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        .max_concurrent_streams(STREAMS)
        .add_service(render.max_decoding_message_size(limits::MESSAGE_BYTES as usize))
        .add_service(health)
        .add_service(reflection().build_v1().map_err(Box::from)?)
        // Many stock tools still speak only this version.
        .add_service(reflection().build_v1alpha().map_err(Box::from)?)
        .serve_with_incoming_shutdown(connections, stopping.notified());
    let farewell = async {
        stop.await;
        stopping.notify_one();
        tokio::time::sleep(FAREWELL).await;
    };
    tokio::select! {
        served = server => Ok(served.map_err(Box::from)?),
        () = farewell => Ok(()),
    }
}
