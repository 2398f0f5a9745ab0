//! From keyword arguments to columns.

use bytemuck::NoUninit;
use multiplane_client::proto::columns::Attribute;
use multiplane_client::{Rows, Values};
use numpy::PyArrayDyn;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::argument::Argument;
use crate::colors;
use crate::narrow::Narrow;
use crate::numbers::Numbers;

/// Columns whose lengths agree.
pub struct Table {
    pub rows: Rows,
    /// As stated, or else the length of the first column that has one value a row.
    pub count: Option<usize>,
    one_point: bool,
}

impl Table {
    /// `columns` has a value or `None` for each of `Attribute::ALL`.
    pub fn read(columns: &Bound<PyTuple>, count: Option<usize>) -> PyResult<Table> {
        let mut table = Table { rows: Rows::new(), count, one_point: false };
        for (attribute, value) in Attribute::ALL.into_iter().zip(columns.iter_borrowed()) {
            if !value.is_none() {
                table.add(attribute, &value)?;
            }
        }
        Ok(table)
    }

    fn add(&mut self, attribute: Attribute, value: &Bound<PyAny>) -> PyResult<()> {
        let argument = |expected| Argument::new(attribute.layout().name, expected);
        let number = argument("a number, or an array of shape (N,)").or_booleans();
        let whole = argument("a whole number, or an array of shape (N,)").or_booleans();
        match attribute {
            Attribute::Xy => self.add_xy(argument("an array of shape (N, 2), or one point"), value),
            Attribute::Scale => {
                self.add_scale(argument("a number, or an array of shape (N,) or (N, 2)").or_booleans(), value)
            }
            Attribute::Tint => self
                .add_tint(argument("one RGBA or RGB colour, or an array of shape (N, 4) or (N, 3)"), value),
            Attribute::Rotation | Attribute::Key | Attribute::Z => {
                self.add_single::<f32>(attribute, number, value)
            }
            Attribute::Flip => self.add_single::<u8>(attribute, whole.at_most(3), value),
            Attribute::Visible | Attribute::Teleport => {
                let flag = argument("a boolean, or an array of shape (N,)").or_booleans().at_most(1);
                self.add_single::<u8>(attribute, flag, value)
            }
            // False would be the first clip, where it is meant as none.
            Attribute::Clip => {
                self.add_single::<i32>(attribute, Argument { booleans: false, ..whole }, value)
            }
            Attribute::Start => self.add_single::<i64>(attribute, whole, value),
            // The protocol takes these narrow types as they are.
            Attribute::Frame | Attribute::World if value.is_instance_of::<PyArrayDyn<u8>>() => {
                self.add_single::<u8>(attribute, whole, value)
            }
            Attribute::Frame | Attribute::World if value.is_instance_of::<PyArrayDyn<u16>>() => {
                self.add_single::<u16>(attribute, whole, value)
            }
            Attribute::Frame | Attribute::World | Attribute::Id => {
                self.add_single::<u32>(attribute, whole, value)
            }
            _ => Err(whole.wrong_type("given")),
        }
    }

    fn add_single<T: Narrow>(
        &mut self,
        attribute: Attribute,
        argument: Argument,
        value: &Bound<PyAny>,
    ) -> PyResult<()> {
        let numbers = argument.list::<T>(value)?;
        match numbers.shape[..] {
            [] => self.all(attribute, numbers.values()[0]),
            _ => self.each(attribute, argument, &numbers.shape, numbers.values()),
        }
    }

    fn add_xy(&mut self, argument: Argument, value: &Bound<PyAny>) -> PyResult<()> {
        let numbers = Numbers::<f32>::read(argument, value)?;
        let pairs = numbers.values().as_chunks::<2>().0;
        match numbers.shape[..] {
            [2] => {
                self.one_point = true;
                self.all(Attribute::Xy, pairs[0])
            }
            [0] | [_, 2] => self.each(Attribute::Xy, argument, &[pairs.len(), 2], pairs),
            _ => Err(argument.wrong_shape(&numbers.shape)),
        }
    }

    fn add_scale(&mut self, argument: Argument, value: &Bound<PyAny>) -> PyResult<()> {
        let numbers = Numbers::<f32>::read(argument, value)?;
        let (shape, pairs) = (&numbers.shape[..], numbers.values().as_chunks::<2>().0);
        match shape {
            [] => self.all(Attribute::Scale, numbers.values()[0]),
            // With one point and no count, this is far more likely one sprite's x and y than two sprites.
            [2] if self.count.is_none() && self.one_point => {
                Err(argument.wrong_value("a pair beside one point: write [[x, y]] to scale each axis"))
            }
            [_] => self.each(Attribute::Scale, argument, shape, numbers.values()),
            [1, 2] => self.all(Attribute::Scale, pairs[0]),
            [_, 2] => self.each(Attribute::Scale, argument, shape, pairs),
            _ => Err(argument.wrong_shape(shape)),
        }
    }

    fn add_tint(&mut self, argument: Argument, value: &Bound<PyAny>) -> PyResult<()> {
        let numbers = colors::read(argument, value)?;
        let (shape, values) = (&numbers.shape[..], numbers.values());
        match *shape {
            [0] => self.each::<[u8; 4]>(Attribute::Tint, argument, &[0, 4], &[]),
            [channels @ (3 | 4)] => self.all(Attribute::Tint, colors::rgba(values, channels)[0]),
            [_, channels @ (3 | 4)] => {
                self.each(Attribute::Tint, argument, shape, &colors::rgba(values, channels))
            }
            _ => Err(argument.wrong_shape(shape)),
        }
    }

    fn all<T: NoUninit>(&mut self, attribute: Attribute, value: T) -> PyResult<()> {
        self.put(attribute, Values::All(value));
        Ok(())
    }

    fn each<T: NoUninit>(
        &mut self,
        attribute: Attribute,
        argument: Argument,
        shape: &[usize],
        values: &[T],
    ) -> PyResult<()> {
        let count = *self.count.get_or_insert(values.len());
        if values.len() != count {
            return Err(argument.wrong_length(shape, count, "row"));
        }
        self.put(attribute, Values::Each(values));
        Ok(())
    }

    fn put<T: NoUninit>(&mut self, attribute: Attribute, values: Values<T>) {
        self.rows = std::mem::take(&mut self.rows).column(attribute, values);
    }
}
