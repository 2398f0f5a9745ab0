//! Reading the numbers of a layer or a chunk, a few at a time. No more is unpacked than is asked for.

use std::io::{self, Cursor, Read};

use flate2::bufread::{GzDecoder, ZlibDecoder};
use multiplane_proto::Error;
use ruzstd::decoding::StreamingDecoder;

use super::element::Node;
use crate::text::from_base64;

/// An element's text, decoded.
pub fn base64(node: Node) -> Result<Vec<u8>, Error> {
    from_base64(node.text().as_bytes()).map_err(|rule| node.bad(rule))
}

enum Stream<'a> {
    Csv(&'a [u8]),
    Binary(Box<dyn Read>),
}

/// Global tile ids, with their flags.
pub struct Gids<'a> {
    node: Node<'a>,
    stream: Stream<'a>,
    size: [u32; 2],
}

impl<'a> Gids<'a> {
    /// The `size` cells in the text of `node`, which is `data` or one of its chunks.
    pub fn new(data: Node, node: Node<'a>, size: [u32; 2]) -> Result<Gids<'a>, Error> {
        if data.choice("encoding", &[("csv", false), ("base64", true)])? != Some(true) {
            return Ok(Gids { node, stream: Stream::Csv(node.text().as_bytes()), size });
        }
        let zstd = data.choice("compression", &[("gzip", false), ("zlib", false), ("zstd", true)])?;
        let bytes = Cursor::new(base64(node)?);
        let reader: Box<dyn Read> = match zstd {
            None => Box::new(bytes),
            Some(true) => Box::new(StreamingDecoder::new(bytes).map_err(|error| damaged(node, error))?),
            // Tiled takes either of these under either name.
            Some(false) if bytes.get_ref().starts_with(&[0x1f, 0x8b]) => Box::new(GzDecoder::new(bytes)),
            Some(false) => Box::new(ZlibDecoder::new(bytes)),
        };
        Ok(Gids { node, stream: Stream::Binary(reader), size })
    }

    pub fn read(&mut self, gids: &mut [u32]) -> Result<(), Error> {
        let (node, [width, height]) = (self.node, self.size);
        let short = || node.bad(format!("it is cut short, with fewer than {width}x{height} cells"));
        match &mut self.stream {
            Stream::Binary(reader) => reader.read_exact(bytemuck::cast_slice_mut(gids)).map_err(|error| {
                if error.kind() == io::ErrorKind::UnexpectedEof { short() } else { damaged(node, error) }
            }),
            Stream::Csv(rest) => gids.iter_mut().try_for_each(|gid| {
                (*gid, *rest) = split_gid(rest).ok_or_else(|| match rest.trim_ascii() {
                    [] => short(),
                    rest => {
                        let word = rest.split(|&letter| letter == b',').next().unwrap_or_default();
                        node.bad(format!(
                            "{:?} is not a tile id",
                            String::from_utf8_lossy(&word[..word.len().min(24)])
                        ))
                    }
                })?;
                Ok(())
            }),
        }
    }

    /// Fails if there is more.
    pub fn finish(self) -> Result<(), Error> {
        let more = match self.stream {
            Stream::Csv(rest) => !rest.trim_ascii().is_empty(),
            Stream::Binary(mut reader) => {
                reader.read(&mut [0]).map_err(|error| damaged(self.node, error))? > 0
            }
        };
        let [width, height] = self.size;
        if more { Err(self.node.bad(format!("it holds more than {width}x{height} cells"))) } else { Ok(()) }
    }
}

fn damaged(node: Node, cause: impl std::fmt::Display) -> Error {
    node.bad(format!("its compressed data is damaged or cut short: {cause}"))
}

/// The first number, and what follows its comma.
fn split_gid(csv: &[u8]) -> Option<(u32, &[u8])> {
    let start = csv.trim_ascii_start();
    let (mut rest, mut gid) = (start, 0_u32);
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        (gid, rest) = (gid.checked_mul(10)?.checked_add(u32::from(digit - b'0'))?, after);
    }
    // Scripts that keep cells as floats write them so.
    match rest.strip_prefix(b".0").unwrap_or(rest).trim_ascii_start() {
        _ if rest.len() == start.len() => None,
        [b',', after @ ..] | after @ [] => Some((gid, after)),
        _ => None,
    }
}
