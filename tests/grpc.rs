//! The protocol, from a stock client with default settings.

use std::time::Duration;

use multiplane_client::Rows;
use multiplane_proto::command::Kind;
use multiplane_proto::grpc::ERROR_TRAILER;
use multiplane_proto::render_service_client::RenderServiceClient;
use multiplane_proto::*;
use prost::Message;
use tonic::transport::Channel;
use tonic::{Code, Status};

use crate::support::art;
use crate::support::raw::{self, Stream, drawn, frame, raw_sheet, set_up, set_view};
use crate::support::staged::set_rows;
use crate::support::studio::{assert_same_bytes, shared_address};

struct Unary {
    client: RenderServiceClient<Channel>,
    session: String,
}

impl Unary {
    async fn open(lease_ms: u32) -> Unary {
        let mut client = raw::client(&shared_address()).await;
        let session =
            client.open_session(OpenSessionRequest { lease_ms }).await.unwrap().into_inner().session;
        Unary { client, session }
    }

    async fn submit(&mut self, frame: Option<Frame>) -> Result<SubmitResponse, Status> {
        Ok(self.client.submit(SubmitRequest { session: self.session.clone(), frame }).await?.into_inner())
    }

    async fn read(&mut self, frame: u64, offset: u64) -> Result<Vec<u8>, Status> {
        Ok(self
            .client
            .read(ReadRequest { session: self.session.clone(), frame, offset })
            .await?
            .into_inner()
            .data
            .into())
    }
}

#[tokio::test]
async fn the_handshake_reports_version_adapter_and_limits() {
    let info =
        raw::client(&shared_address()).await.handshake(HandshakeRequest {}).await.unwrap().into_inner();
    assert_eq!(
        (info.version.as_str(), info.backend(), info.hardware),
        (env!("CARGO_PKG_VERSION"), Backend::Cpu, false)
    );
    assert!(info.adapter.contains("thread"));
    assert_eq!(info.limits, Some(limits::ALL));
}

#[tokio::test]
async fn a_large_sheet_goes_up_and_a_4k_image_comes_down() {
    let image = art::numbered(3840, 2160);
    let request = drawn([
        Kind::SetSheet(raw_sheet(3840, 2160, image.to_vec()).into()),
        Kind::SetBatch(SetBatch { sheet: Some(0), ..SetBatch::default() }),
        set_rows(0, Rows::new().xy(&[[1920.0, 1080.0]])),
        set_view(3840, 2160),
    ]);
    assert_same_bytes(
        &Stream::open(&shared_address()).await.ask(request.clone()).await.1,
        &image,
        "stream and sheet",
    );

    let mut unary = Unary::open(0).await;
    let response = unary.submit(Some(request)).await.unwrap();
    let (outcome, mut payload) = (response.outcome.unwrap(), response.data.to_vec());
    while (payload.len() as u64) < outcome.payload_bytes {
        payload.extend(unary.read(outcome.frame, payload.len() as u64).await.unwrap());
    }
    assert_same_bytes(&payload, &image, "unary calls and sheet");
    assert!(unary.read(outcome.frame, outcome.payload_bytes).await.unwrap().is_empty());
    assert_eq!(unary.read(outcome.frame, u64::MAX).await.unwrap_err().code(), Code::OutOfRange);
    unary.submit(Some(frame([]))).await.unwrap();
    assert_eq!(unary.read(outcome.frame, 0).await.unwrap_err().code(), Code::FailedPrecondition);
}

#[tokio::test]
async fn a_unary_session_outlives_its_connection_until_it_is_closed() {
    let mut unary = Unary::open(0).await;
    unary.submit(Some(frame(set_up(3, 2)))).await.unwrap();
    unary.client = raw::client(&shared_address()).await;
    assert_eq!(unary.submit(Some(drawn([]))).await.unwrap().data.len(), 24);

    let status = unary.submit(Some(frame([set_view(0, 1)]))).await.unwrap_err();
    let error = Error::decode(status.metadata().get_bin(ERROR_TRAILER).unwrap().to_bytes().unwrap()).unwrap();
    assert_eq!(
        (status.code(), status.message(), error.code()),
        (Code::InvalidArgument, &*error.to_string(), ErrorCode::OutOfRange)
    );

    unary.client.close_session(CloseSessionRequest { session: unary.session.clone() }).await.unwrap();
    assert_eq!(unary.submit(None).await.unwrap_err().code(), Code::NotFound);
}

#[tokio::test]
async fn a_lease_is_renewed_by_use_and_runs_out_without() {
    let (mut used, mut idle) = (Unary::open(2000).await, Unary::open(2000).await);
    for _ in 0..30 {
        tokio::time::sleep(Duration::from_millis(100)).await;
        used.submit(None).await.unwrap();
    }
    assert_eq!(idle.submit(None).await.unwrap_err().code(), Code::NotFound);
}

#[tokio::test]
async fn a_cancelled_call_does_not_confuse_the_next() {
    let mut unary = Unary::open(0).await;
    unary.submit(Some(frame(set_up(4000, 4000)))).await.unwrap();
    for _ in 0..4 {
        _ = tokio::time::timeout(Duration::from_millis(2), unary.submit(Some(drawn([])))).await;
    }
    assert_eq!(unary.submit(Some(drawn([set_view(1, 1)]))).await.unwrap().data.len(), 4);
}

#[tokio::test]
async fn sessions_see_only_their_own_things() {
    let client = raw::client(&shared_address()).await;
    let (mut ours, mut theirs) = (Stream::on(client.clone()).await, Stream::on(client).await);
    let commands = set_up(4, 4).into_iter().chain([set_rows(0, Rows::new().count(5))]);
    let listing = ours.ask(Frame { list: true, ..frame(commands) }).await.0.listing.unwrap();
    assert_eq!((listing.sheets[0].frames, listing.batches[0].rows), (2, 5));
    assert_eq!(listing.views[0].camera.unwrap().center, Some([2.0, 2.0].into()));

    let listing = theirs.ask(Frame { list: true, ..frame([]) }).await.0.listing.unwrap();
    assert_eq!(
        listing,
        Listing {
            scenes: vec![0],
            lighting: Some(Default::default()),
            scene: Some(SetScene {
                culling: multiplane_proto::Culling::Auto.into(),
                y_up: Some(false),
                worlds: Some(1),
                tick_rate: Some(60.0),
                isometric: None,
                interpolate: Some(false)
            }),
            ..Listing::default()
        }
    );
    assert_eq!(theirs.ask(drawn([])).await.0.error.unwrap().code(), ErrorCode::UnknownId);
}

#[tokio::test]
async fn a_flood_of_tiny_commands_is_refused_before_it_is_decoded() {
    let mut stream = Stream::open(&shared_address()).await;
    stream
        .send(Frame { commands: vec![Command::default(); limits::MESSAGE_ITEMS as usize + 1], ..frame([]) })
        .await;
    let status = stream.receive().await.unwrap_err();
    assert_eq!(status.code(), Code::ResourceExhausted, "{status}");
}

#[tokio::test]
async fn health_and_reflection_are_served() {
    use tonic_health::pb::{
        HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
    };
    use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
    use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
    use tonic_reflection::pb::v1::{ServerReflectionRequest, server_reflection_response::MessageResponse};

    let channel = raw::channel(&shared_address()).await;
    for service in ["", "multiplane.v1.RenderService"] {
        let health =
            HealthClient::new(channel.clone()).check(HealthCheckRequest { service: service.into() }).await;
        assert_eq!(health.unwrap().into_inner().status(), ServingStatus::Serving);
    }
    let symbol = MessageRequest::FileContainingSymbol("multiplane.v1.RenderService".into());
    let request = ServerReflectionRequest { host: String::new(), message_request: Some(symbol) };
    let responses =
        ServerReflectionClient::new(channel).server_reflection_info(tokio_stream::once(request)).await;
    let response = responses.unwrap().into_inner().message().await.unwrap().unwrap().message_response;
    assert!(
        matches!(response, Some(MessageResponse::FileDescriptorResponse(files)) if !files.file_descriptor_proto.is_empty())
    );
}
