//! The encodings of XML and JSON, and of bytes within them.

use std::borrow::Cow;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use encoding_rs::{Encoding, UTF_8};
use multiplane_proto::{Error, File};

use crate::document::bad;

/// The longest XML declaration that is looked through.
const DECLARATION_BYTES: usize = 256;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A file as text: what its byte order mark or its XML declaration says, or else UTF-8. Bytes that do not
/// fit become U+FFFD.
pub fn read_text(content: &[u8]) -> Cow<'_, str> {
    declared(content).unwrap_or(UTF_8).decode(content).0
}

/// As `read_text`, but bytes that do not fit are an error.
pub(crate) fn text(file: &File) -> Result<Cow<'_, str>, Error> {
    let (text, encoding, damaged) = declared(&file.content).unwrap_or(UTF_8).decode(&file.content);
    if damaged { Err(bad(&file.name, "", format!("is not {} text", encoding.name()))) } else { Ok(text) }
}

/// White space is skipped. The error is a rule for whatever holds the letters.
pub(crate) fn from_base64(letters: &[u8]) -> Result<Vec<u8>, String> {
    let spaced = |_| {
        let mut letters = letters.to_vec();
        letters.retain(|letter| !letter.is_ascii_whitespace());
        BASE64.decode(letters)
    };
    BASE64
        .decode(letters)
        .or_else(spaced)
        .map_err(|error| format!("its base64 is damaged or cut short: {error}"))
}

fn declared(content: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&content[..content.len().min(DECLARATION_BYTES)]);
    let (declaration, _) = start.trim_start().strip_prefix("<?xml")?.split_once("?>")?;
    let label = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    // A declaration that reads as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}
