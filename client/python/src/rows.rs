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
    /// Whether it has a column whose length is the batch's.
    pub is_placed: bool,
    kind: BatchKind,
    /// Such a column that is a single point.
    one_point: Option<Attribute>,
}

/// The columns that a caller can give. A heat map's `cells` come from the shape of its `values`.
fn attributes(kind: BatchKind) -> impl Iterator<Item = Attribute> {
    kind.attributes().filter(|&attribute| attribute != Attribute::Cells)
}

pub fn column_names(kind: BatchKind) -> Vec<&'static str> {
    let own = attributes(kind).map(|attribute| attribute.layout().name);
    own.chain(kind.list().map(ListAttribute::name)).chain(has_yaw(kind).then_some(YAW)).collect()
}

/// It is sent as an orientation.
const YAW: &str = "yaw";

fn has_yaw(kind: BatchKind) -> bool {
    kind.attributes().any(|attribute| attribute == Attribute::Orientation)
}

impl Table {
    /// `columns` has the others by name. `None` is not given.
    pub fn read(
        kind: BatchKind,
        xy: Given,
        columns: &Bound<PyDict>,
        count: Option<usize>,
    ) -> PyResult<Table> {
        let mut table = Table { rows: Rows::new(), count, is_placed: false, kind, one_point: None };
        // These come first, since the other columns must be as long as they are.
        let place = if kind == BatchKind::Suns { Attribute::Direction } else { Attribute::Position };
        let given = |name| PyResult::Ok(columns.get_item(name)?.filter(|value| !value.is_none()));
        for (attribute, value) in [(Attribute::Xy, xy), (place, given(place.layout().name)?.as_ref())] {
            if let Some(value) = value {
                table.add(attribute, value)?;
                table.is_placed = true;
            }
        }
        for (name, value) in columns {
            let name = name.cast::<PyString>()?.to_string_lossy();
            let attribute = attributes(kind).find(|attribute| attribute.layout().name == name);
            match (attribute, kind.list().filter(|list| list.name() == name)) {
                _ if attribute == Some(place) => {}
                (None, None) if name == YAW && has_yaw(kind) => match given("orientation")? {
                    _ if value.is_none() => {}
                    None => table.add_yaw(&value)?,
                    Some(_) => return Err(BadType::new_err("give yaw or orientation, not both")),
                },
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
                self.add_vector::<2>(attribute, argument("an array of shape (N, 2), or one point"), value)
            }
            (Orientation, ..) => self.add_vector::<4>(
                attribute,
                argument("an array of shape (N, 4), or one (x, y, z, w)"),
                value,
            ),
            (Position, ..) | (_, Element::NotZero, _) => {
                self.add_vector::<3>(attribute, argument("an array of shape (N, 3), or one (x, y, z)"), value)
            }
            (_, Element::Float | Element::Between(..), _) => {
                let expected = match (attribute, self.kind) {
                    (Scale, BatchKind::Meshes) => {
                        "a number, a tuple of three, or an array of shape (N,) or (N, 3)"
                    }
                    (Scale, BatchKind::Nodes) => "a number, or an array of shape (N,), (N, 2) or (N, 3)",
                    (Scale, _) => "a number, or an array of shape (N,) or (N, 2)",
                    _ => "a number, a tuple of two, or an array of shape (N,) or (N, 2)",
                };
                self.add_by_axis(attribute, argument(expected).or_booleans(), value)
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

    fn add_vector<const N: usize>(
        &mut self,
        attribute: Attribute,
        argument: Argument,
        value: &Bound<PyAny>,
    ) -> PyResult<()> {
        let numbers = Numbers::<f32>::read(argument, value)?;
        let vectors = numbers.values().as_chunks::<N>().0;
        match numbers.shape[..] {
            [length] if length == N => {
                if matches!(attribute, Attribute::Xy | Attribute::Position) {
                    self.one_point = Some(attribute);
                }
                self.all(attribute, vectors[0])
            }
            [0] => self.each(attribute, argument, &[0, N], vectors),
            [_, length] if length == N => self.each(attribute, argument, &numbers.shape, vectors),
            _ => Err(argument.wrong_shape(&numbers.shape)),
        }
    }

    fn add_yaw(&mut self, value: &Bound<PyAny>) -> PyResult<()> {
        let argument = Argument::new(YAW, "a number, or an array of shape (N,)");
        let numbers = argument.list::<f32>(value)?;
        self.check_length(argument, &numbers.shape)?;
        let yaws = numbers.values();
        let yaws = if numbers.shape.is_empty() { Values::All(yaws[0]) } else { Values::Each(yaws) };
        self.rows = std::mem::take(&mut self.rows).yaw(yaws);
        Ok(())
    }

    fn add_by_axis(
        &mut self,
        attribute: Attribute,
        argument: Argument,
        value: &Bound<PyAny>,
    ) -> PyResult<()> {
        let numbers = Numbers::<f32>::read(argument, value)?;
        let (shape, pairs) = (&numbers.shape[..], numbers.values().as_chunks::<2>().0);
        let is_mesh = self.kind == BatchKind::Meshes;
        let takes_three = attribute == Attribute::Scale && (is_mesh || self.kind == BatchKind::Nodes);
        let triples = numbers.values().as_chunks::<3>().0;
        match shape {
            [] => self.all(attribute, numbers.values()[0]),
            [3] if is_mesh && value.is_instance_of::<PyTuple>() => self.all(attribute, triples[0]),
            [3] if takes_three && self.count.is_none() && self.one_point == Some(Attribute::Position) => {
                Err(argument
                    .wrong_value("three numbers beside one point: write [[x, y, z]] to scale each axis"))
            }
            [1, 3] if takes_three => self.all(attribute, triples[0]),
            [_, 3] if takes_three => self.each(attribute, argument, shape, triples),
            [_, 2] if is_mesh => Err(argument.wrong_shape(shape)),
            [2] if attribute != Attribute::Scale && value.is_instance_of::<PyTuple>() => {
                self.all(attribute, pairs[0])
            }
            [2] if attribute != Attribute::Scale
                && self.count.map_or(self.one_point.is_some(), |count| count != 2) =>
            {
                Err(argument.wrong_value("a list or an array of two: a pair for all rows is a tuple"))
            }
            // With one point and no count, this is far more likely one sprite's x and y than two sprites.
            [2] if self.count.is_none() && self.one_point.is_some() && !is_mesh => {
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
        self.check_length(argument, shape)?;
        self.put(attribute, Values::Each(values));
        Ok(())
    }

    /// A single value fits any number of rows.
    fn check_length(&mut self, argument: Argument, shape: &[usize]) -> PyResult<()> {
        match shape.first().map(|&length| (length, *self.count.get_or_insert(length))) {
            Some((length, count)) if length != count => Err(argument.wrong_length(shape, count, "row")),
            _ => Ok(()),
        }
    }

    fn put<T: NoUninit>(&mut self, attribute: Attribute, values: Values<T>) {
        self.rows = std::mem::take(&mut self.rows).column(attribute, values);
    }
}
