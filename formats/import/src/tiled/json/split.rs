//! One level of a JSON value, with what it holds left as text.

use std::fmt;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// The members of an object, or the items of an array with empty keys.
pub type Members<'a> = Vec<(String, &'a RawValue)>;

/// Takes one level apart, into at most this many members.
pub struct Split(pub usize);

impl Split {
    fn collect<'a, E: de::Error>(
        self,
        next: impl FnMut() -> Option<Result<(String, &'a RawValue), E>>,
    ) -> Result<Members<'a>, E> {
        let members: Members = std::iter::from_fn(next).take(self.0 + 1).collect::<Result<_, _>>()?;
        if members.len() > self.0 { Err(E::custom("it has too many values")) } else { Ok(members) }
    }
}

impl<'a> Visitor<'a> for Split {
    type Value = Members<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Members<'a>, A::Error> {
        self.collect(|| map.next_entry().transpose())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Members<'a>, A::Error> {
        self.collect(|| Some(items.next_element().transpose()?.map(|item| (String::new(), item))))
    }
}
