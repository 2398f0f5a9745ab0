//! Columns whose values differ in length.

use bytemuck::NoUninit;
use bytes::Bytes;
use multiplane_proto as proto;

use crate::rows::bytes_of;

/// Text, points or values: one list for all rows, or one a row.
#[derive(Clone, Debug)]
pub struct Lists<T> {
    items: Vec<T>,
    ends: Option<Vec<u32>>,
}

impl<T: Copy> Lists<T> {
    pub fn all(items: impl Into<Vec<T>>) -> Lists<T> {
        Lists { items: items.into(), ends: None }
    }

    pub fn each(rows: impl IntoIterator<Item: AsRef<[T]>>) -> Lists<T> {
        let mut items = Vec::new();
        let ends = rows.into_iter().map(|row| {
            items.extend_from_slice(row.as_ref());
            u32::try_from(items.len()).unwrap_or(u32::MAX)
        });
        Lists { ends: Some(ends.collect()), items }
    }

    /// All rows' items end to end, and for each row the number of items up to its end. The items are
    /// not copied.
    pub fn packed(items: Vec<T>, ends: Vec<u32>) -> Lists<T> {
        Lists { items, ends: Some(ends) }
    }

    /// `None` if there is one list for all.
    pub fn rows(&self) -> Option<usize> {
        self.ends.as_ref().map(Vec::len)
    }
}

struct Items<T>(Vec<T>);

impl<T: NoUninit> AsRef<[u8]> for Items<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T: NoUninit + Send> From<Lists<T>> for proto::Lists {
    fn from(Lists { items, ends }: Lists<T>) -> proto::Lists {
        proto::Lists { items: Bytes::from_owner(Items(items)), ends: ends.as_deref().map(bytes_of) }
    }
}

/// Lets a slice, or a reference to a `Vec` or an array, of each element stand for lists of an item.
macro_rules! from_slices {
    ($($element:ty => $item:ty, $make:ident;)*) => {$(
        impl From<&[$element]> for Lists<$item> {
            fn from(elements: &[$element]) -> Self {
                Lists::$make(elements)
            }
        }

        impl From<&Vec<$element>> for Lists<$item> {
            fn from(elements: &Vec<$element>) -> Self {
                elements[..].into()
            }
        }

        impl<const N: usize> From<&[$element; N]> for Lists<$item> {
            fn from(elements: &[$element; N]) -> Self {
                elements[..].into()
            }
        }
    )*};
}

from_slices! {
    &str => u8, each;
    String => u8, each;
    [f32; 2] => [f32; 2], all;
    &[[f32; 2]] => [f32; 2], each;
    Vec<[f32; 2]> => [f32; 2], each;
    f32 => f32, all;
    &[f32] => f32, each;
    Vec<f32> => f32, each;
}

impl From<&str> for Lists<u8> {
    fn from(text: &str) -> Self {
        Lists::all(text)
    }
}

impl From<&String> for Lists<u8> {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for Lists<u8> {
    fn from(text: String) -> Self {
        Lists::all(text)
    }
}
