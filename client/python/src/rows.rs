//! From keyword arguments to columns.

use bytemuck::NoUninit;
use multiplane_client::proto::columns::{Attribute, Element, ListAttribute};
use multiplane_client::{BatchKind, Rows, Values};
use numpy::PyArrayDyn;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};

use crate::argument::Argument;
use crate::error::{BadType, BadValue};
use crate::narrow::Narrow;
use crate::numbers::Numbers;
use crate::{Given, colors, lists, names};

/// Columns whose lengths agree.
pub struct Table {
    pub rows: Rows,
    /// As stated, or else the length of the first column that has one value a row.
    pub count: Option<usize>,
    one_point: bool,
}

/// The columns that a caller can give. A heat map's `cells` come from the shape of its `values`.
fn attributes(kind: BatchKind) -> impl Iterator<Item = Attribute> {
    kind.attributes().filter(|&attribute| attribute != Attribute::Cells)
}

pub fn column_names(kind: BatchKind) -> Vec<&'static str> {
    let own = attributes(kind).map(|attribute| attribute.layout().name);
    own.chain(kind.list().map(ListAttribute::name)).collect()
}

impl Table {
    /// `columns` has the others by name. `None` is not given.
    pub fn read(
        kind: BatchKind,
        xy: Given,
        columns: &Bound<PyDict>,
        count: Option<usize>,
    ) -> PyResult<Table> {
        let mut table = Table { rows: Rows::new(), count, one_point: false };
        if let Some(xy) = xy {
            table.add(Attribute::Xy, xy)?;
        }
        for (name, value) in columns {
            let name = name.cast::<PyString>()?.to_string_lossy();
            let attribute = attributes(kind).find(|attribute| attribute.layout().name == name);
            match (attribute, kind.list().filter(|list| list.name() == name)) {
                (None, None) => {
                    let (kind, known) = (kind.name(), column_names(kind).join(", "));
                    return Err(BadType::new_err(format!(
                        "{name} is not a column of {kind}, which have {known}"
                    )));
                }
                _ if value.is_none() => {}
                (Some(attribute), _) => table.add(attribute, &value)?,
                (_, Some(list)) => table.add_list(list, &value)?,
            }
        }
        Ok(table)
    }

    fn add(&mut self, attribute: Attribute, value: &Bound<PyAny>) -> PyResult<()> {
        use Attribute::*;
        let layout = attribute.layout();
        let argument = |expected| Argument::new(layout.name, expected);
        let whole = argument("a whole number, or an array of shape (N,)");
        match (attribute, layout.element, layout.widths) {
            (Tint | Fill | Stroke | Back, ..) => {
                let colors = argument("one RGBA or RGB colour, or an array of shape (N, 4) or (N, 3)");
                self.add_color(attribute, colors, value)
            }
            (Align, ..) if value.is_instance_of::<PyString>() => {
                self.all(attribute, names::ALIGN.read(value)?)
            }
            (Align, ..) if value.get_item(0).is_ok_and(|first| first.is_instance_of::<PyString>()) => {
                let aligns =
                    value.try_iter()?.map(|name| names::ALIGN.read(&name?)).collect::<PyResult<Vec<_>>>()?;
                self.each(attribute, whole, &[aligns.len()], &aligns)
            }
            (_, Element::Float | Element::Between(..), [4]) => {
                let number = argument("a number, or an array of shape (N,)").or_booleans();
                self.add_single::<f32>(attribute, number, value)
            }
            (_, Element::Float | Element::Between(..), [8]) => {
                self.add_pair(attribute, argument("an array of shape (N, 2), or one point"), value)
            }
            (_, Element::Float | Element::Between(..), _) => {
                let expected = match attribute {
                    Scale => "a number, or an array of shape (N,) or (N, 2)",
                    _ => "a number, a tuple of two, or an array of shape (N,) or (N, 2)",
                };
                self.add_one_or_two(attribute, argument(expected).or_booleans(), value)
            }
            (_, Element::Integer(1), _) => {
                let flag = argument("a boolean, or an array of shape (N,)").or_booleans().at_most(1);
                self.add_single::<u8>(attribute, flag, value)
            }
            (_, Element::Integer(most), [1]) => {
                self.add_single::<u8>(attribute, whole.or_booleans().at_most(most as u8), value)
            }
            // The protocol takes these narrow types as they are.
            (_, Element::Integer(_), [_, 2, 1]) if value.is_instance_of::<PyArrayDyn<u8>>() => {
                self.add_single::<u8>(attribute, whole, value)
            }
            (_, Element::Integer(_), [_, 2, 1]) if value.is_instance_of::<PyArrayDyn<u16>>() => {
                self.add_single::<u16>(attribute, whole, value)
            }
            (_, Element::Integer(_), _) => self.add_single::<u32>(attribute, whole.or_booleans(), value),
            // False would be clip or layer 0, where it is meant as none.
            (_, Element::Index | Element::Layer, _) => self.add_single::<i32>(attribute, whole, value),
            (_, Element::Tick, _) => self.add_single::<i64>(attribute, whole.or_booleans(), value),
        }
    }

    fn add_list(&mut self, list: ListAttribute, value: &Bound<PyAny>) -> PyResult<()> {
        let rows = std::mem::take(&mut self.rows);
        let length;
        (length, self.rows) = match list {
            ListAttribute::Text => lists::text(value).map(|text| (text.rows(), rows.text(text)))?,
            ListAttribute::Points => {
                lists::points(value).map(|points| (points.rows(), rows.points(points)))?
            }
            ListAttribute::Values => {
                let (values, cells) = lists::values(value)?;
                let cells =
                    if values.rows().is_some() { Values::Each(&cells) } else { Values::All(cells[0]) };
                (values.rows(), rows.cells(cells).values(values))
            }
        };
        match length.map(|length| (length, *self.count.get_or_insert(length))) {
            Some((length, count)) if length != count => {
                let name = list.name();
                Err(BadValue::new_err(format!(
                    "{name} must have one entry for each of {count} rows, not {length}"
                )))
            }
            _ => Ok(()),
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

    fn add_pair(&mut self, attribute: Attribute, argument: Argument, value: &Bound<PyAny>) -> PyResult<()> {
        let numbers = Numbers::<f32>::read(argument, value)?;
        let pairs = numbers.values().as_chunks::<2>().0;
        match numbers.shape[..] {
            [2] => {
                self.one_point |= attribute == Attribute::Xy;
                self.all(attribute, pairs[0])
            }
            [0] | [_, 2] => self.each(attribute, argument, &[pairs.len(), 2], pairs),
            _ => Err(argument.wrong_shape(&numbers.shape)),
        }
    }

    fn add_one_or_two(
        &mut self,
        attribute: Attribute,
        argument: Argument,
        value: &Bound<PyAny>,
    ) -> PyResult<()> {
        let numbers = Numbers::<f32>::read(argument, value)?;
        let (shape, pairs) = (&numbers.shape[..], numbers.values().as_chunks::<2>().0);
        match shape {
            [] => self.all(attribute, numbers.values()[0]),
            [2] if attribute != Attribute::Scale && value.is_instance_of::<PyTuple>() => {
                self.all(attribute, pairs[0])
            }
            [2] if attribute != Attribute::Scale && self.count.map_or(self.one_point, |count| count != 2) => {
                Err(argument.wrong_value("a list or an array of two: a pair for all rows is a tuple"))
            }
            // With one point and no count, this is far more likely one sprite's x and y than two sprites.
            [2] if self.count.is_none() && self.one_point => {
                Err(argument.wrong_value("a pair beside one point: write [[x, y]] to scale each axis"))
            }
            [_] => self.each(attribute, argument, shape, numbers.values()),
            [1, 2] => self.all(attribute, pairs[0]),
            [_, 2] => self.each(attribute, argument, shape, pairs),
            _ => Err(argument.wrong_shape(shape)),
        }
    }

    fn add_color(&mut self, attribute: Attribute, argument: Argument, value: &Bound<PyAny>) -> PyResult<()> {
        let numbers = colors::read(argument, value)?;
        let (shape, values) = (&numbers.shape[..], numbers.values());
        match *shape {
            [0] => self.each::<[u8; 4]>(attribute, argument, &[0, 4], &[]),
            [channels @ (3 | 4)] => self.all(attribute, colors::rgba(values, channels)[0]),
            [_, channels @ (3 | 4)] => self.each(attribute, argument, shape, &colors::rgba(values, channels)),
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
