//! The calls of `RenderService`.

use std::pin::Pin;
use std::time::Duration;

use bytes::Bytes;
use multiplane_proto::grpc::ERROR_TRAILER;
use multiplane_proto::render_service_server::RenderService;
use multiplane_proto::*;
use prost::Message;
use tokio::task::JoinSet;
use tokio_stream::Stream;
use tonic::metadata::MetadataValue;
use tonic::{Request, Response, Status, Streaming};

use super::leases::Leases;
use super::replies::{Reply, open_session};
use crate::inlet::{Ended, Inlet};
use crate::render::Sessions;

/// A streamed piece of a payload stays in the cache while it is copied to the socket and out again.
const STREAM_PIECE: usize = 256 << 10;
/// A unary piece costs a call.
const UNARY_PIECE: usize = 1_000_000;
const DEFAULT_LEASE_MS: u32 = 60_000;

type Answer<T> = Result<Response<T>, Status>;

pub(super) struct Service {
    sessions: Sessions,
    handshake: HandshakeResponse,
    leases: Leases,
}

impl Service {
    pub fn new(sessions: Sessions, handshake: HandshakeResponse) -> Service {
        Service { sessions, handshake, leases: Leases::default() }
    }
}

#[tonic::async_trait]
impl RenderService for Service {
    type StreamStream = Pin<Box<dyn Stream<Item = Result<StreamResponse, Status>> + Send>>;

    async fn handshake(&self, _: Request<HandshakeRequest>) -> Answer<HandshakeResponse> {
        Ok(Response::new(self.handshake.clone()))
    }

    async fn stream(&self, request: Request<Streaming<StreamRequest>>) -> Answer<Self::StreamStream> {
        let (inlet, mut replies) = open_session(&self.sessions)?;
        // The set stops the reader when the response is dropped.
        let mut reader = JoinSet::new();
        reader.spawn(read_frames(request.into_inner(), inlet));
        Ok(Response::new(Box::pin(async_stream::try_stream! {
            while let Some(Reply { outcome, payload }) = replies.next().await {
                yield StreamResponse { outcome: Some(outcome), data: piece(&payload, 0, STREAM_PIECE) };
                for offset in (STREAM_PIECE..payload.len()).step_by(STREAM_PIECE) {
                    yield StreamResponse { outcome: None, data: piece(&payload, offset, STREAM_PIECE) };
                }
            }
            // If the client is still sending, it was the daemon that ended the session.
            reader.try_join_next().and_then(Result::ok).unwrap_or_else(|| Err(Ended.into()))?;
        })))
    }

    async fn open_session(&self, request: Request<OpenSessionRequest>) -> Answer<OpenSessionResponse> {
        let lease_ms =
            Some(request.into_inner().lease_ms).filter(|&lease| lease > 0).unwrap_or(DEFAULT_LEASE_MS);
        Error::check_limit("lease_ms", "milliseconds", lease_ms.into(), limits::LEASE_MS)
            .map_err(rejection)?;
        let (inlet, replies) = open_session(&self.sessions)?;
        let session = self.leases.open(inlet, replies, Duration::from_millis(lease_ms.into()));
        Ok(Response::new(OpenSessionResponse { session, lease_ms }))
    }

    async fn submit(&self, request: Request<SubmitRequest>) -> Answer<SubmitResponse> {
        let SubmitRequest { session, frame } = request.into_inner();
        let mut session = self.leases.get(&session).await?;
        let Some(frame) = frame else { return Ok(Response::new(SubmitResponse::default())) };
        if frame.delivery() == Delivery::Latest {
            return Err(rejection(Error::new(
                ErrorCode::Conflict,
                "delivery",
                "latest delivery needs the Stream call",
            )));
        }
        let session = &mut *session.0;
        session.kept = None;
        // Replies to calls that were cancelled come first. They are dropped as they come, since
        // they may be what holds this frame up.
        let number = {
            let mut submit = std::pin::pin!(session.inlet.submit(frame));
            loop {
                tokio::select! {
                    biased;
                    number = &mut submit => break number?,
                    stale = session.replies.next() => drop(stale.ok_or(Ended)?),
                }
            }
        };
        let Reply { outcome, payload } = loop {
            match session.replies.next().await.ok_or(Ended)? {
                reply if reply.outcome.frame == number => break reply,
                _ => {}
            }
        };
        if let Some(error) = outcome.error {
            return Err(rejection(error));
        }
        let data = piece(&payload, 0, UNARY_PIECE);
        session.kept = Some((number, payload));
        Ok(Response::new(SubmitResponse { outcome: Some(outcome), data }))
    }

    async fn read(&self, request: Request<ReadRequest>) -> Answer<ReadResponse> {
        let ReadRequest { session, frame, offset } = request.into_inner();
        let session = self.leases.get(&session).await?;
        let Some((_, payload)) = session.0.kept.as_ref().filter(|(kept, _)| *kept == frame) else {
            return Err(Status::failed_precondition(format!(
                "frame {frame} is not the session's last accepted frame"
            )));
        };
        if offset > payload.len() as u64 {
            return Err(Status::out_of_range(format!(
                "offset {offset} is past the payload's {} bytes",
                payload.len()
            )));
        }
        Ok(Response::new(ReadResponse { data: piece(payload, offset as usize, UNARY_PIECE) }))
    }

    async fn close_session(&self, request: Request<CloseSessionRequest>) -> Answer<CloseSessionResponse> {
        self.leases.close(&request.into_inner().session)?;
        Ok(Response::new(CloseSessionResponse {}))
    }
}

async fn read_frames(mut requests: Streaming<StreamRequest>, mut inlet: Inlet) -> Result<(), Status> {
    while let Some(request) = requests.message().await? {
        inlet.submit(request.frame.unwrap_or_default()).await?;
    }
    Ok(())
}

fn piece(payload: &Bytes, offset: usize, most: usize) -> Bytes {
    payload.slice(offset..payload.len().min(offset + most))
}

fn rejection(error: Error) -> Status {
    let mut status = Status::invalid_argument(error.to_string());
    status.metadata_mut().insert_bin(ERROR_TRAILER, MetadataValue::from_bytes(&error.encode_to_vec()));
    status
}

impl From<Ended> for Status {
    fn from(Ended: Ended) -> Status {
        Status::unavailable("the daemon ended the session: it is stopping, or its log says what failed")
    }
}
