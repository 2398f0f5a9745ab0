//! Changing the type of numbers, and noticing when one loses its meaning.

use bytemuck::Pod;
use numpy::Element;
use numpy::ndarray::ArrayView2;

/// Any number that a caller can give.
#[derive(Clone, Copy, Debug)]
pub enum Wide {
    Whole(i64),
    Float(f64),
}

impl std::fmt::Display for Wide {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Wide::Whole(number) => write!(f, "{number}"),
            Wide::Float(number) => write!(f, "{number:?}"),
        }
    }
}

macro_rules! widen {
    ($variant:ident: $($source:ty),*) => {$(
        impl From<$source> for Wide {
            fn from(number: $source) -> Wide {
                Wide::$variant(number.into())
            }
        }
    )*};
}
widen!(Whole: u8, u16, u32, i8, i16, i32, i64);
widen!(Float: f32, f64);

/// A type that the protocol takes.
pub trait Narrow: Pod + Element + Into<Wide> {
    /// The least and the most, for a whole number.
    const RANGE: Option<(i64, i64)>;

    /// The nearest value, and whether it still means the same.
    fn narrow(number: Wide) -> (Self, bool);

    /// As `narrow`, but it may doubt a value that does mean the same.
    #[inline]
    fn narrow_quickly(number: Wide) -> (Self, bool) {
        Self::narrow(number)
    }
}

macro_rules! whole {
    ($($target:ty),*) => {$(
        impl Narrow for $target {
            const RANGE: Option<(i64, i64)> = Some((<$target>::MIN as i64, <$target>::MAX as i64));

            #[inline]
            fn narrow(number: Wide) -> (Self, bool) {
                match number {
                    Wide::Whole(number) => (number as Self, i64::from(number as Self) == number),
                    Wide::Float(number) => (number as Self, number as Self as f64 == number),
                }
            }
        }
    )*};
}
whole!(u8, u16, u32, i16, i32, i64);

/// Rounding is expected, and overflow is not. NaN and infinities are left for the daemon to judge.
impl Narrow for f32 {
    const RANGE: Option<(i64, i64)> = None;

    #[inline]
    fn narrow(number: Wide) -> (f32, bool) {
        match number {
            Wide::Whole(number) => (number as f32, true),
            Wide::Float(number) => {
                (number as f32, (number as f32).abs() != f32::INFINITY || number.is_infinite())
            }
        }
    }

    #[inline]
    fn narrow_quickly(number: Wide) -> (f32, bool) {
        let narrowed = Self::narrow(number).0;
        (narrowed, narrowed.abs() != f32::INFINITY)
    }
}

impl Narrow for f64 {
    const RANGE: Option<(i64, i64)> = None;

    #[inline]
    fn narrow(number: Wide) -> (f64, bool) {
        match number {
            Wide::Whole(number) => (number as f64, true),
            Wide::Float(number) => (number, true),
        }
    }
}

/// Fills `target`, or fails with the place and the value of the first number that does not fit.
pub fn narrow_all<S: Copy + Into<Wide>, T: Narrow>(
    source: &[S],
    target: &mut [T],
) -> Result<(), (usize, Wide)> {
    // No early exit, so that the loop is vectorised.
    let mut misfits = 0;
    for (&number, target) in source.iter().zip(target) {
        let fits;
        (*target, fits) = T::narrow_quickly(number.into());
        misfits |= u32::from(!fits);
    }
    if misfits == 0 {
        return Ok(());
    }
    let mut numbers = source.iter().map(|&number| number.into()).enumerate();
    numbers.find(|&(_, number)| !T::narrow(number).1).map_or(Ok(()), Err)
}

/// Fills `target` from rows of `N` numbers with any strides, and says whether all of them surely fit.
pub fn narrow_rows<S: Copy + Into<Wide>, T: Narrow, const N: usize>(
    source: ArrayView2<S>,
    target: &mut [T],
) -> bool {
    let mut all_fit = true;
    for (row, target) in target.as_chunks_mut::<N>().0.iter_mut().enumerate() {
        for (column, target) in target.iter_mut().enumerate() {
            let fits;
            (*target, fits) = T::narrow_quickly(source[[row, column]].into());
            all_fit &= fits;
        }
    }
    all_fit
}
