//! The tree that both of Tiled's formats are read into. Its names are those of the XML.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use glam::DVec2;
use multiplane_proto::{Error, ErrorCode};

use crate::document::bad;

/// Elements and attributes in all the files of a map, at about 100 bytes of memory each. Cells are not
/// counted.
pub const ITEMS: usize = 1 << 22;
/// Attributes are searched one by one. Tiled writes at most about 25.
pub const ATTRIBUTES: usize = 64;
/// Readers recurse, and JSON is scanned once at each level.
pub const DEPTH: usize = 48;
/// Sums of such numbers still fit in an f32.
const LARGEST: f64 = 1e15;

#[derive(Default)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub text: String,
    /// Where it starts in its file's text.
    pub at: usize,
}

/// Why a file is not well formed.
pub struct Fault {
    pub at: usize,
    pub rule: String,
}

impl Fault {
    pub fn new(at: usize, rule: impl Display) -> Fault {
        Fault { at, rule: rule.to_string() }
    }
}

/// The items that may still be read.
pub struct Allowance(pub usize);

impl Allowance {
    pub fn take(&mut self, at: usize) -> Result<(), Fault> {
        let refuse = || Fault::new(at, format!("the map has over {ITEMS} elements and attributes"));
        self.0 = self.0.checked_sub(1).ok_or_else(refuse)?;
        Ok(())
    }

    pub fn element(&mut self, name: &str, at: usize, depth: usize) -> Result<Element, Fault> {
        if depth > DEPTH {
            return Err(Fault::new(at, format!("{name} is nested over {DEPTH} deep")));
        }
        self.take(at)?;
        Ok(Element { name: name.to_owned(), at, ..Element::default() })
    }

    pub fn set(&mut self, element: &mut Element, key: &str, value: impl Into<String>) -> Result<(), Fault> {
        if element.attributes.len() == ATTRIBUTES {
            return Err(Fault::new(element.at, format!("{} has over {ATTRIBUTES} attributes", element.name)));
        }
        self.take(element.at)?;
        element.attributes.push((key.to_owned(), value.into()));
        Ok(())
    }
}

/// A map, a tileset or a template.
pub struct Source {
    pub name: String,
    pub text: String,
    pub root: Element,
}

impl Source {
    pub fn root(&self) -> Node<'_> {
        Node { source: self, element: &self.root, owner: None }
    }
}

pub fn line(text: &str, at: usize) -> usize {
    1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count()
}

/// An element that knows where it is. It displays as that place.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    source: &'a Source,
    element: &'a Element,
    /// The nearest element round it that has a name or an id.
    owner: Option<&'a Element>,
}

impl Element {
    pub fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(name, _)| name == key)?;
        (!value.is_empty()).then_some(value)
    }

    pub fn label(&self) -> String {
        let id = self.get("id").filter(|_| matches!(self.name.as_str(), "object" | "tile"));
        let id = id.map(|id| format!(" {id:.20}")).unwrap_or_default();
        let name = self.get("name").map(|name| format!(" \"{name:.100}\"")).unwrap_or_default();
        format!("{:.20}{id}{name}", self.name)
    }
}

impl<'a> Node<'a> {
    pub fn file(self) -> &'a str {
        &self.source.name
    }

    pub fn name(self) -> &'a str {
        &self.element.name
    }

    pub fn text(self) -> &'a str {
        &self.element.text
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        let owner = self.get("name").or(self.get("id")).map_or(self.owner, |_| Some(self.element));
        self.element.children.iter().map(move |element| Node { element, owner, ..self })
    }

    pub fn all(self, name: &str) -> impl Iterator<Item = Node<'a>> {
        self.children().filter(move |child| child.name() == name)
    }

    pub fn child(self, name: &str) -> Option<Node<'a>> {
        self.all(name).next()
    }

    /// An attribute, unless it is absent or empty.
    pub fn get(self, key: &str) -> Option<&'a str> {
        self.element.get(key)
    }

    pub fn string(self, key: &str) -> String {
        self.get(key).unwrap_or_default().to_owned()
    }

    /// Reads an attribute, if it is there. `expected` says what `parse` accepts.
    pub fn parse<T>(
        self,
        key: &str,
        expected: impl Display,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let read = |text: &str| {
            parse(text.trim()).ok_or_else(|| self.bad(format!("{key} is \"{text:.60}\", not {expected}")))
        };
        self.get(key).map(read).transpose()
    }

    pub fn number(self, key: &str) -> Result<Option<f64>, Error> {
        self.parse(key, format_args!("a number within {LARGEST:e} of 0"), number)
    }

    pub fn pair(self, [x, y]: [&str; 2], default: f64) -> Result<DVec2, Error> {
        Ok(DVec2::new(self.number(x)?.unwrap_or(default), self.number(y)?.unwrap_or(default)))
    }

    pub fn integer<T>(self, key: &str, range: RangeInclusive<T>) -> Result<Option<T>, Error>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        self.parse(key, format_args!("a whole number from {} to {}", range.start(), range.end()), |text| {
            let whole = number(text).filter(|value| value.fract() == 0.0)?;
            T::try_from(whole as i64).ok().filter(|value| range.contains(value))
        })
    }

    /// An integer that must be there.
    pub fn required(self, key: &str, range: RangeInclusive<u32>) -> Result<u32, Error> {
        self.integer(key, range)?.ok_or_else(|| self.bad(format!("{key} is missing")))
    }

    pub fn flag(self, key: &str) -> Result<Option<bool>, Error> {
        self.choice(key, &[("0", false), ("1", true), ("false", false), ("true", true)])
    }

    pub fn choice<T: Copy>(self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>, Error> {
        let names = fmt::from_fn(|f| {
            write!(f, "one of {}", choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(", "))
        });
        self.parse(key, names, |text| choices.iter().find(|choice| choice.0 == text).map(|choice| choice.1))
    }

    /// As 0xRRGGBBAA.
    pub fn color(self, key: &str) -> Result<Option<u32>, Error> {
        self.parse(key, "a colour such as #rrggbb or #aarrggbb", |text| {
            let digits = text.strip_prefix('#').unwrap_or(text);
            let value = u32::from_str_radix(digits, 16).ok()?;
            match digits.len() {
                3 => Some(u32::from_be_bytes(
                    [value >> 8, value >> 4, value, 15].map(|digit| digit as u8 % 16 * 17),
                )),
                6 => Some(value << 8 | 0xff),
                8 => Some(value.rotate_left(8)),
                _ => None,
            }
        })
    }

    pub fn bad(self, rule: impl Display) -> Error {
        bad(self.file(), self, rule)
    }

    pub fn check_limit(self, what: &str, count: u64, limit: u64) -> Result<(), Error> {
        Error::check_limit("", what, count, limit).map_err(|error| self.reject(ErrorCode::Limit, error.rule))
    }

    pub fn reject(self, code: ErrorCode, rule: impl Display) -> Error {
        Error { code: code.into(), ..self.bad(rule) }
    }
}

impl Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let owner = self.owner.map(|owner| format!(" of {}", owner.label())).unwrap_or_default();
        write!(f, "line {}, {}{owner}", line(&self.source.text, self.element.at), self.element.label())
    }
}

pub fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.abs() <= LARGEST)
}
