//! A stock gRPC client, with default settings and no SDK.

use multiplane_client::Address;
use multiplane_proto::command::Kind;
use multiplane_proto::render_service_client::RenderServiceClient;
use multiplane_proto::*;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::{Channel, Endpoint};
use tonic::{Status, Streaming};

pub async fn channel(address: &Address) -> Channel {
    Endpoint::try_from(format!("unix://{}", address.path().display())).unwrap().connect().await.unwrap()
}

pub async fn client(address: &Address) -> RenderServiceClient<Channel> {
    RenderServiceClient::new(channel(address).await)
}

pub fn frame(commands: impl IntoIterator<Item = Kind>) -> Frame {
    Frame { commands: commands.into_iter().map(Into::into).collect(), ..Frame::default() }
}

/// Draws view 0.
pub fn drawn(commands: impl IntoIterator<Item = Kind>) -> Frame {
    Frame { render: vec![0], ..frame(commands) }
}

pub fn set_view(width: u32, height: u32) -> Kind {
    Kind::SetView(SetView { width: Some(width), height: Some(height), ..SetView::default() })
}

pub fn raw_sheet(width: u32, height: u32, rgba: Vec<u8>) -> SetSheet {
    SetSheet {
        image: Some(set_sheet::Image::Raw(RawImage { width, height, rgba: rgba.into() })),
        ..SetSheet::default()
    }
}

/// Sheet 0, of two white frames of 2x2; batch 0, which uses it; and view 0.
pub fn set_up(width: u32, height: u32) -> [Kind; 3] {
    let sheet = SetSheet {
        grid: Some(Grid { cell_width: 2, cell_height: 2, ..Grid::default() }),
        ..raw_sheet(4, 2, vec![255; 32])
    };
    [
        Kind::SetSheet(sheet.into()),
        Kind::SetBatch(SetBatch { sheet: Some(0), ..SetBatch::default() }),
        set_view(width, height),
    ]
}

pub struct Stream {
    pub frames: Option<mpsc::Sender<StreamRequest>>,
    pub responses: Streaming<StreamResponse>,
}

impl Stream {
    pub async fn open(address: &Address) -> Stream {
        Stream::on(client(address).await).await
    }

    pub async fn on(mut client: RenderServiceClient<Channel>) -> Stream {
        let (frames, requests) = mpsc::channel(1);
        let responses = client.stream(ReceiverStream::new(requests)).await.unwrap().into_inner();
        Stream { frames: Some(frames), responses }
    }

    pub async fn send(&self, frame: Frame) {
        self.frames.as_ref().unwrap().send(StreamRequest { frame: Some(frame) }).await.unwrap();
    }

    pub async fn receive(&mut self) -> Result<Option<(Outcome, Vec<u8>)>, Status> {
        let Some(first) = self.responses.message().await? else { return Ok(None) };
        let (outcome, mut payload) = (first.outcome.unwrap(), first.data.to_vec());
        while payload.len() < outcome.payload_bytes as usize {
            let piece = self.responses.message().await?.unwrap();
            assert!(piece.outcome.is_none());
            payload.extend_from_slice(&piece.data);
        }
        assert_eq!(payload.len() as u64, outcome.payload_bytes);
        Ok(Some((outcome, payload)))
    }

    pub async fn ask(&mut self, frame: Frame) -> (Outcome, Vec<u8>) {
        self.send(frame).await;
        self.receive().await.unwrap().unwrap()
    }
}
