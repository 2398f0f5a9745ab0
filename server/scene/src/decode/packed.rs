//! A column as it arrives, checked against its layout.

use bytes::Bytes;
use multiplane_proto::column::Values;
use multiplane_proto::columns::{Element, Layout, NO_LAYER};
use multiplane_proto::{Column, Error, ErrorCode};

use super::fields::{LAYERS, no_such_layer, not_finite, zero};

pub(crate) struct Packed {
    pub bytes: Bytes,
    pub width: usize,
    /// It has one value, for all rows.
    pub uniform: bool,
    signed: bool,
}

impl Packed {
    pub fn new(layout: Layout, column: Column, count: usize) -> Result<Packed, Error> {
        let wrong_length = |rule| Err(Error::new(ErrorCode::WrongLength, layout.name, rule));
        let width = layout.width(&column);
        if !layout.widths.contains(&width) {
            return wrong_length(format!(
                "the width is {width} bytes, and must be one of {:?}",
                layout.widths
            ));
        }
        let (bytes, values, uniform) = match column.values {
            Some(Values::Each(bytes)) => (bytes, count, false),
            Some(Values::All(bytes)) => (bytes, 1, true),
            None => return Err(Error::new(ErrorCode::Missing, layout.name, "needs either `each` or `all`")),
        };
        let expected = values * width as usize;
        if bytes.len() != expected {
            let what = if uniform { "one value for all rows".to_owned() } else { format!("{count} rows") };
            let (given, whole) = (bytes.len(), bytes.len() / width as usize);
            return wrong_length(format!(
                "has {given} bytes, and needs {expected} for {what} of width {width}: its length is {whole}, not {values}"
            ));
        }
        let packed = Packed {
            bytes,
            width: width as usize,
            uniform,
            signed: matches!(layout.element, Element::Index | Element::Layer),
        };
        let name = layout.name;
        let out_of_range = |rule| Error::new(ErrorCode::OutOfRange, name, rule);
        match layout.element {
            Element::Float | Element::NotZero => packed.check(
                |bits| !f32::from_bits(bits).is_finite(),
                |bits| not_finite(name, f32::from_bits(bits).into()),
            ),
            Element::Between(least, most) => packed.check(
                |bits| !(least..=most).contains(&f32::from_bits(bits)),
                |bits| match f32::from_bits(bits) {
                    value if !value.is_finite() => not_finite(name, value.into()),
                    value if most == f32::MAX => out_of_range(format!("{value} is less than {least}")),
                    value => out_of_range(format!("{value} is not between {least} and {most}")),
                },
            ),
            Element::Layer => packed.check(
                |value| value as i32 != NO_LAYER && !LAYERS.contains(&(value as i32)),
                |value| no_such_layer(name, value as i32),
            ),
            Element::Integer(u32::MAX) | Element::Tick => Ok(()),
            Element::Integer(most) => packed.check(
                |value| value > most,
                |value| out_of_range(format!("{value} is not between 0 and {most}")),
            ),
            Element::Index => packed.check(
                |value| (value as i32) < -1,
                |value| out_of_range(format!("{} is below -1, which stands for none", value as i32)),
            ),
        }?;
        let is_zero = |value: &[u8]| value.as_chunks().0.iter().all(|&bits| f32::from_le_bytes(bits) == 0.0);
        let mut values =
            packed.bytes.chunks_exact(packed.width).take_while(|_| layout.element == Element::NotZero);
        match values.position(is_zero) {
            Some(row) => Err(zero(name).at_row_unless(uniform, row)),
            None => Ok(packed),
        }
    }

    /// Fails at the first row that has an element for which `is_bad` holds.
    pub fn check(&self, is_bad: impl Fn(u32) -> bool, error: impl Fn(u32) -> Error) -> Result<(), Error> {
        let element_bytes = self.width.min(4);
        let mut words = [0; 256];
        for first in (0..self.bytes.len() / element_bytes).step_by(words.len()) {
            let words = &mut words[..(self.bytes.len() / element_bytes - first).min(256)];
            self.widen(first, words);
            // The fold has no early exit, so it vectorises.
            if words.iter().fold(false, |found, &word| found | is_bad(word))
                && let Some(at) = words.iter().position(|&word| is_bad(word))
            {
                return Err(
                    error(words[at]).at_row_unless(self.uniform, (first + at) * element_bytes / self.width)
                );
            }
        }
        Ok(())
    }

    /// The values of rows from `first` on, in a column whose values are single elements.
    pub fn read(&self, first: usize, out: &mut [u32]) {
        if self.uniform {
            let mut value = [0];
            self.widen(0, &mut value);
            out.fill(value[0]);
        } else {
            self.widen(first, out);
        }
    }

    /// What copies `COUNT` elements of each value, from element `FROM`, for the rows from one on. Values have `WORDS`.
    pub fn part<const WORDS: usize, const FROM: usize, const COUNT: usize>(
        &self,
    ) -> impl Fn(usize, &mut [u32]) {
        |first, out| {
            let values = &self.bytes.as_chunks::<4>().0.as_chunks::<WORDS>().0[first..];
            for (out, value) in out.as_chunks_mut::<COUNT>().0.iter_mut().zip(values) {
                *out = std::array::from_fn(|at| u32::from_le_bytes(value[FROM + at]));
            }
        }
    }

    /// Elements from `first` on, each as a word.
    #[inline]
    pub fn widen(&self, first: usize, out: &mut [u32]) {
        fn convert<const N: usize>(
            bytes: &[u8],
            first: usize,
            out: &mut [u32],
            word: impl Fn([u8; N]) -> u32,
        ) {
            out.iter_mut().zip(&bytes.as_chunks().0[first..]).for_each(|(out, &bytes)| *out = word(bytes));
        }
        match self.width {
            1 => convert(&self.bytes, first, out, |[byte]| byte.into()),
            2 if self.signed => convert(&self.bytes, first, out, |half| i16::from_le_bytes(half) as u32),
            2 => convert(&self.bytes, first, out, |half| u16::from_le_bytes(half).into()),
            _ => convert(&self.bytes, first, out, u32::from_le_bytes),
        }
    }
}
