//! What both ends of a gRPC connection share: the codec, and the settings that make it fast.

use std::marker::PhantomData;

use bytes::Buf;
use prost::{Message, Name};
use tonic::Status;
use tonic::codec::{DecodeBuf, Decoder, EncodeBuf, Encoder};

/// The largest HTTP/2 frame. The default of 16 KiB costs a system call for each.
pub const HTTP2_FRAME_BYTES: u32 = 1 << 20;
/// The HTTP/2 window of a stream.
pub const STREAM_WINDOW_BYTES: u32 = 2 << 20;
/// The HTTP/2 window of a connection: far above a stream's, so that paused streams cannot fill it.
pub const CONNECTION_WINDOW_BYTES: u32 = 1 << 30;
/// The socket's send buffer. The default holds less than one piece of a payload.
pub const SEND_BUFFER_BYTES: usize = 4 << 20;
/// The trailer of a failed `Submit` that holds the encoded `Error`.
pub const ERROR_TRAILER: &str = "multiplane-error-bin";

/// Protobuf, decoded through [`crate::decode`].
pub struct Codec<Out, In>(PhantomData<(Out, In)>);

impl<Out, In> Default for Codec<Out, In> {
    fn default() -> Self {
        Codec(PhantomData)
    }
}

impl<Out: Message + 'static, In: Name + Default + 'static> tonic::codec::Codec for Codec<Out, In> {
    type Encode = Out;
    type Decode = In;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self::default()
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<Out: Message, In> Encoder for Codec<Out, In> {
    type Item = Out;
    type Error = Status;

    fn encode(&mut self, item: Out, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.reserve(item.encoded_len());
        item.encode(buffer).map_err(|error| Status::internal(error.to_string()))
    }
}

impl<Out, In: Name + Default> Decoder for Codec<Out, In> {
    type Item = In;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<In>, Status> {
        crate::decode(buffer.copy_to_bytes(buffer.remaining())).map(Some).map_err(|error| match error {
            crate::DecodeError::Malformed(_) => Status::invalid_argument(error.to_string()),
            crate::DecodeError::TooManyItems => Status::resource_exhausted(error.to_string()),
        })
    }
}
