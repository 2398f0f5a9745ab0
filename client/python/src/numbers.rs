//! From anything array-like to a slice of one type.
//!
//! Plain arrays, numbers and flat sequences are read here, since they come on every frame. The rest
//! first go through `multiplane._arrays.plain`.

use bytes::Bytes;
use numpy::prelude::*;
use numpy::{Element, PyArray2, PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyTuple};

use crate::argument::Argument;
use crate::narrow::{Narrow, Wide, narrow_all, narrow_rows};
use crate::scratch::Scratch;

pub struct Numbers<'py, T: Narrow> {
    pub shape: Vec<usize>,
    /// Whether they were given as floats.
    pub were_floats: bool,
    values: Values<'py, T>,
}

enum Values<'py, T: Narrow> {
    /// It is contiguous and aligned.
    InPlace(PyReadonlyArrayDyn<'py, T>),
    Narrowed(Scratch<T>),
}

impl<'py, T: Narrow> Numbers<'py, T> {
    pub fn read(argument: Argument, value: &Bound<'py, PyAny>) -> PyResult<Self> {
        static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let numbers = match Self::read_plain(argument, value)? {
            Some(numbers) => numbers,
            None => {
                let plain = PLAIN.import(value.py(), "multiplane._arrays", "plain")?;
                let array = plain.call1((argument.name, argument.expected, value))?;
                Self::read_plain(argument, &array)?.ok_or_else(|| argument.wrong_type("such an array"))?
            }
        };
        if let Some(most) = argument.most {
            let over = |&number: &T| matches!(number.into(), Wide::Whole(number) if number > most.into());
            let values = numbers.values();
            if values.iter().fold(false, |any, number| any | over(number)) {
                let at = values.iter().position(over).unwrap_or(0);
                return Err(argument.out_of_range::<T>(&numbers.shape, at, values[at].into()));
            }
        }
        Ok(numbers)
    }

    pub fn values(&self) -> &[T] {
        match &self.values {
            Values::InPlace(array) => array.as_slice().unwrap_or_default(),
            Values::Narrowed(scratch) => scratch.values(),
        }
    }

    pub fn into_bytes(self) -> Bytes {
        match self.values {
            Values::Narrowed(scratch) => scratch.into_bytes(),
            Values::InPlace(_) => Bytes::copy_from_slice(bytemuck::cast_slice(self.values())),
        }
    }

    fn read_plain(argument: Argument, value: &Bound<'py, PyAny>) -> PyResult<Option<Self>> {
        // A subclass may carry a mask.
        if let Ok(array) = value.cast_exact::<PyUntypedArray>() {
            return Self::read_array(argument, array);
        }
        let number = |item: Bound<PyAny>| number(argument, &item);
        let (numbers, is_sequence): (Option<Vec<Wide>>, _) = if let Ok(tuple) = value.cast_exact::<PyTuple>()
        {
            (tuple.iter().map(number).collect(), true)
        } else if let Ok(list) = value.cast_exact::<PyList>() {
            (list.iter().map(number).collect(), true)
        } else {
            (number(value.clone()).map(|number| vec![number]), false)
        };
        let Some(numbers) = numbers else { return Ok(None) };
        let were_floats = numbers.iter().any(|number| matches!(number, Wide::Float(_)));
        let shape = if is_sequence { vec![numbers.len()] } else { Vec::new() };
        Self::narrowed(argument, shape, were_floats, &numbers).map(Some)
    }

    fn read_array(argument: Argument, array: &Bound<'py, PyUntypedArray>) -> PyResult<Option<Self>> {
        if !array.is_aligned() {
            return Ok(None);
        }
        if !array.is_c_contiguous() {
            return Ok(Self::read_strided::<f64>(array).or_else(|| Self::read_strided::<f32>(array)));
        }
        let dtype = array.dtype();
        if let Ok(same) = array.cast::<PyArrayDyn<T>>() {
            let (shape, were_floats) = (array.shape().to_vec(), dtype.kind() == b'f');
            return Ok(Some(Numbers { shape, were_floats, values: Values::InPlace(same.try_readonly()?) }));
        }
        match (dtype.kind(), dtype.itemsize()) {
            (b'b', _) if !argument.booleans => Err(argument.wrong_type("booleans")),
            (b'b', _) => {
                let bytes = array.call_method1(intern!(array.py(), "view"), (u8::get_dtype(array.py()),))?;
                Self::read_plain(argument, &bytes)
            }
            (b'f', 4) => Self::read_as::<f32>(argument, array),
            (b'f', 8) => Self::read_as::<f64>(argument, array),
            (b'i', 1) => Self::read_as::<i8>(argument, array),
            (b'i', 2) => Self::read_as::<i16>(argument, array),
            (b'i', 4) => Self::read_as::<i32>(argument, array),
            (b'i', 8) => Self::read_as::<i64>(argument, array),
            (b'u', 1) => Self::read_as::<u8>(argument, array),
            (b'u', 2) => Self::read_as::<u16>(argument, array),
            (b'u', 4) => Self::read_as::<u32>(argument, array),
            _ => Ok(None),
        }
    }

    /// For vectors cut from a wider table, such as `state[:, :3]`. NumPy is slow to pack such short rows.
    fn read_strided<S: Element + Copy + Into<Wide>>(array: &Bound<'py, PyUntypedArray>) -> Option<Self> {
        let narrow = match array.shape() {
            [_, 2] => narrow_rows::<S, T, 2>,
            [_, 3] => narrow_rows::<S, T, 3>,
            [_, 4] => narrow_rows::<S, T, 4>,
            _ => return None,
        };
        let source = array.cast::<PyArray2<S>>().ok()?.try_readonly().ok()?;
        let (shape, mut scratch) = (array.shape().to_vec(), Scratch::new(array.len()));
        narrow(source.as_array(), scratch.values_mut()).then(|| Numbers {
            shape,
            were_floats: true,
            values: Values::Narrowed(scratch),
        })
    }

    /// `None` for the other byte order.
    fn read_as<S: Element + Copy + Into<Wide>>(
        argument: Argument,
        array: &Bound<'py, PyUntypedArray>,
    ) -> PyResult<Option<Self>> {
        let Ok(source) = array.cast::<PyArrayDyn<S>>() else { return Ok(None) };
        let (shape, were_floats) = (array.shape().to_vec(), array.dtype().kind() == b'f');
        Self::narrowed(argument, shape, were_floats, source.try_readonly()?.as_slice()?).map(Some)
    }

    fn narrowed<S: Copy + Into<Wide>>(
        argument: Argument,
        shape: Vec<usize>,
        were_floats: bool,
        source: &[S],
    ) -> PyResult<Self> {
        let mut scratch = Scratch::new(source.len());
        narrow_all(source, scratch.values_mut())
            .map_err(|(at, number)| argument.out_of_range::<T>(&shape, at, number))?;
        Ok(Numbers { shape, were_floats, values: Values::Narrowed(scratch) })
    }
}

fn number(argument: Argument, value: &Bound<PyAny>) -> Option<Wide> {
    if let Ok(float) = value.cast::<PyFloat>() {
        return Some(Wide::Float(float.value()));
    }
    let is_whole =
        value.is_exact_instance_of::<PyInt>() || argument.booleans && value.is_instance_of::<PyBool>();
    is_whole.then(|| value.extract().ok().map(Wide::Whole)).flatten()
}
