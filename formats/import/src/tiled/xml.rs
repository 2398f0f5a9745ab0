//! TMX, TSX and TX. Only XML's own five entities are known, so nothing expands.

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::element::{Allowance, Element, Fault};

pub fn parse(text: &str, allowance: &mut Allowance) -> Result<Element, Fault> {
    let mut reader = Reader::from_str(text);
    let mut open: Vec<Element> = Vec::new();
    loop {
        let at = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| damaged(&open, at, error))?;
        let closed = match (event, open.last_mut()) {
            // A layer can have millions of these, so they become CSV as they are read.
            (Event::Empty(tag), Some(data)) if is_cell(&tag, data) => {
                add_cell(&tag, data).map_err(|error| damaged(&open, at, error))?;
                false
            }
            (Event::Start(tag), Some(data)) if is_cell(&tag, data) => {
                let read = add_cell(&tag, data).and_then(|()| reader.read_to_end(tag.name()));
                read.map_err(|error| damaged(&open, at, error))?;
                false
            }
            (ref event @ (Event::Start(ref tag) | Event::Empty(ref tag)), _) => {
                open.push(start(tag, at, open.len(), allowance)?);
                matches!(event, Event::Empty(_))
            }
            (Event::End(_), _) => true,
            (Event::Eof, _) => return Err(damaged(&open, at, "the file ends too early")),
            (event, Some(element)) => {
                add_text(event, &mut element.text).map_err(|rule| damaged(&open, at, rule))?;
                false
            }
            (_, None) => false,
        };
        if closed && let Some(mut element) = open.pop() {
            if !element.children.is_empty() && element.text.trim_start().is_empty() {
                element.text = String::new();
            }
            match open.last_mut() {
                Some(parent) => parent.children.push(element),
                None => return Ok(element),
            }
        }
    }
}

fn damaged(open: &[Element], at: usize, cause: impl std::fmt::Display) -> Fault {
    let named = open.iter().rev().find(|element| element.get("name").is_some()).or(open.last());
    let within = named.map(|element| format!(" in {}", element.label())).unwrap_or_default();
    Fault::new(at, format!("the XML is damaged{within}: {cause}"))
}

fn start(tag: &BytesStart, at: usize, depth: usize, allowance: &mut Allowance) -> Result<Element, Fault> {
    let mut element = allowance.element(tag.name().0, at, depth)?;
    for attribute in tag.attributes() {
        let read = attribute.map_err(quick_xml::Error::from).and_then(|attribute| {
            Ok((attribute.key.0, attribute.normalized_value(XmlVersion::Implicit1_0)?))
        });
        let (key, value) = read.map_err(|error| damaged(std::slice::from_ref(&element), at, error))?;
        allowance.set(&mut element, key, value)?;
    }
    Ok(element)
}

fn is_cell(tag: &BytesStart, parent: &Element) -> bool {
    tag.name().0 == "tile" && matches!(parent.name.as_str(), "data" | "chunk")
}

fn add_cell(tag: &BytesStart, data: &mut Element) -> Result<(), quick_xml::Error> {
    data.text.truncate(data.text.trim_end().len());
    let gid = tag.try_get_attribute("gid")?;
    data.text += gid.as_ref().map_or("0", |gid| &gid.value);
    data.text.push(',');
    Ok(())
}

fn add_text(event: Event, text: &mut String) -> Result<(), String> {
    match event {
        Event::Text(part) => *text += &part.xml10_content(),
        Event::CData(part) => *text += &part.xml10_content(),
        Event::GeneralRef(entity) => match entity.resolve_char_ref().map_err(|error| error.to_string())? {
            Some(character) => text.push(character),
            None => {
                *text += resolve_xml_entity(&entity).ok_or_else(|| format!("&{}; is unknown", &*entity))?
            }
        },
        _ => {}
    }
    Ok(())
}
