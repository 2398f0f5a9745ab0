//! Decoding at bounded cost. A repeated item can be two bytes on the wire and hundreds in memory,
//! so a message's items are counted, with no allocation, before any of them is decoded.

use std::collections::HashMap;
use std::sync::LazyLock;

use bytes::Bytes;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost::{Message, Name};
use prost_types::FileDescriptorSet;
use prost_types::field_descriptor_proto::{Label, Type};

use crate::limits::MESSAGE_ITEMS;

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("the message is not valid protobuf: {0}")]
    Malformed(#[from] prost::DecodeError),
    #[error("the message has over {MESSAGE_ITEMS} commands and other repeated items")]
    TooManyItems,
}

/// Decodes a message that may come from anyone. Its `bytes` fields share the buffer.
pub fn decode<M: Name + Default>(bytes: Bytes) -> Result<M, DecodeError> {
    count_items::<M>(&bytes)?;
    Ok(M::decode(bytes)?)
}

/// The number of repeated items in an encoded `M`, at any depth, unless that is over the limit.
fn count_items<M: Name>(bytes: &[u8]) -> Result<u64, DecodeError> {
    let mut items = 0;
    // Only what clients send has a limit.
    if !M::NAME.ends_with("Response")
        && let Some(&message) = SCHEMA.by_name.get(M::NAME)
    {
        count(message, bytes, &mut items)?;
    }
    Ok(items)
}

#[derive(Clone, Copy, Default)]
struct Field {
    repeated: bool,
    /// Whether it holds numbers, of which many can share one length.
    packed: bool,
    /// The bytes in each of those, unless they are varints.
    width: Option<usize>,
    message: Option<usize>,
}

struct Schema {
    by_name: HashMap<String, usize>,
    /// For each message, its fields by number.
    fields: Vec<Vec<Field>>,
}

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let set = FileDescriptorSet::decode(crate::DESCRIPTORS).expect("the build script encoded it");
    let messages: Vec<_> = set.file.iter().flat_map(|file| &file.message_type).collect();
    let by_name: HashMap<_, _> = messages.iter().zip(0..).map(|(m, at)| (m.name().to_owned(), at)).collect();
    let fields = messages.iter().map(|message| {
        let mut fields = Vec::new();
        for field in &message.field {
            let number = field.number() as usize;
            fields.resize(fields.len().max(number + 1), Field::default());
            fields[number] = Field {
                repeated: field.label() == Label::Repeated,
                packed: !matches!(field.r#type(), Type::Message | Type::String | Type::Bytes),
                width: match field.r#type() {
                    Type::Double | Type::Fixed64 | Type::Sfixed64 => Some(8),
                    Type::Float | Type::Fixed32 | Type::Sfixed32 => Some(4),
                    _ => None,
                },
                message: field.type_name().rsplit('.').next().and_then(|name| by_name.get(name)).copied(),
            };
        }
        fields
    });
    Schema { fields: fields.collect(), by_name }
});

/// No message of the protocol contains itself, so the recursion is as shallow as the schema.
fn count(message: usize, mut bytes: &[u8], items: &mut u64) -> Result<(), DecodeError> {
    while !bytes.is_empty() {
        let (number, wire) = decode_key(&mut bytes)?;
        let mut value = bytes;
        skip_field(wire, number, &mut bytes, DecodeContext::default())?;
        value = &value[..value.len() - bytes.len()];
        let field = SCHEMA.fields[message].get(number as usize).copied().unwrap_or_default();
        let delimited = wire == WireType::LengthDelimited;
        if delimited {
            decode_varint(&mut value)?;
        }
        if field.repeated && field.packed && delimited {
            // Each varint ends in a byte below 128.
            let varints =
                || value.iter().filter(|&&byte| byte < 128).take(MESSAGE_ITEMS as usize + 1).count();
            *items += field.width.map_or_else(varints, |width| value.len() / width) as u64;
        } else if field.repeated {
            *items += 1;
        }
        if *items > MESSAGE_ITEMS {
            return Err(DecodeError::TooManyItems);
        }
        if let (Some(inner), true) = (field.message, delimited) {
            count(inner, value, items)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Clip, Command, Frame, SetSheet, SheetFrame, StreamRequest, command::Kind};

    fn items(frame: Frame) -> Result<u64, DecodeError> {
        count_items::<StreamRequest>(&StreamRequest { frame: Some(frame) }.encode_to_vec())
    }

    #[test]
    fn items_are_counted_at_every_depth() {
        let sheet = SetSheet { frames: vec![SheetFrame::default(); 5], ..Default::default() };
        let commands = vec![Kind::SetSheet(sheet.into()).into(), Command::default()];
        assert_eq!(
            items(Frame { commands, render: vec![1, 300, 70_000], ..Default::default() }).unwrap(),
            10
        );
    }

    #[test]
    fn doubles_count_one_each_whatever_their_bytes() {
        let clip =
            Clip { durations: vec![0.0, f64::from_bits(0x8888_8888_8888_8888), 1.5], ..Default::default() };
        let commands =
            vec![Kind::SetSheet(SetSheet { clips: vec![clip], ..Default::default() }.into()).into()];
        assert_eq!(items(Frame { commands, ..Default::default() }).unwrap(), 5);
    }

    #[test]
    fn the_limit_is_exact() {
        let frame = |count| Frame { render: vec![0; count as usize], ..Default::default() };
        assert_eq!(items(frame(MESSAGE_ITEMS)).unwrap(), MESSAGE_ITEMS);
        assert!(matches!(items(frame(MESSAGE_ITEMS + 1)), Err(DecodeError::TooManyItems)));
    }
}
