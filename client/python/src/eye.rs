//! From keyword arguments to what cameras are to 3D.

use multiplane_client::proto::eye::{Aim, Lens};
use multiplane_client::proto::{self, Pinhole, Quaternion};
use multiplane_client::{Eye, Eyes, View};
use pyo3::prelude::*;

use crate::argument::Argument;
use crate::error::{BadType, BadValue};
use crate::keywords::Keywords;
use crate::listing::triple;
use crate::narrow::Narrow;
use crate::numbers::Numbers;
use crate::report::report;

/// How many cameras an array may have rows for.
#[derive(Clone, Copy)]
pub enum Count {
    /// There may be no such arrays.
    One,
    /// The first array says.
    Unknown,
    Known(usize),
}

/// The settings of some cameras' eyes.
pub struct EyeTable {
    /// What holds for all of them.
    shared: Eye,
    /// What differs between them: once as columns, and once camera by camera.
    columns: Vec<Box<dyn FnOnce(Eyes) -> Eyes>>,
    each: Vec<Box<dyn Fn(Eye, usize) -> Eye>>,
    count: Count,
}

impl EyeTable {
    pub fn read(settings: &Keywords, count: Count) -> PyResult<EyeTable> {
        for rivals in [&["target", "orientation"][..], &["fov", "height", "pinhole"]] {
            let given = rivals.iter().filter(|name| settings.given(name).is_ok_and(|value| value.is_some()));
            if given.count() > 1 {
                return Err(BadType::new_err(format!("give only one of {}", rivals.join(", "))));
            }
        }
        let mut table = EyeTable { shared: Eye::new(), columns: Vec::new(), each: Vec::new(), count };
        let point = |name| Argument::new(name, "(x, y, z), or an array of shape (cameras, 3)");
        let number = |name| Argument::new(name, "a number, or an array of shape (cameras,)");
        let quaternion = Argument::new("orientation", "(x, y, z, w), or an array of shape (cameras, 4)");
        if let Some(each) = table.add(settings, point("position"), Eye::position)? {
            table.columns.push(Box::new(move |eyes| eyes.position(&each)));
        }
        if let Some(each) = table.add(settings, point("target"), Eye::target)? {
            table.columns.push(Box::new(move |eyes| eyes.target(&each)));
        }
        if let Some(each) = table.add(settings, quaternion, Eye::orientation)? {
            table.columns.push(Box::new(move |eyes| eyes.orientation(&each)));
        }
        if let Some(each) = table.add(settings, number("fov"), |eye, [fov]| eye.fov(fov))? {
            table.columns.push(Box::new(move |eyes| eyes.fov(each.as_flattened())));
        }
        table.add(settings, point("up"), Eye::up)?;
        table.add(settings, number("height"), |eye, [height]| eye.height(height))?;
        table.add(settings, number("near"), |eye, [near]| eye.near(near))?;
        table.add(settings, number("far"), |eye, [far]| eye.far(far))?;
        table.add(settings, number("parent"), |eye, [node]| eye.parent(node))?;
        if let Some(pinhole) = settings.given("pinhole")? {
            let (shape, values) = pinholes(&pinhole)?;
            table.put(PINHOLE, &shape, values, |eye, [fx, fy, cx, cy]| eye.pinhole(fx, fy, cx, cy))?;
        }
        Ok(table)
    }

    /// All of it, with [`Count::One`].
    pub fn shared(&self) -> Eye {
        self.shared
    }

    /// It is one command, unless the cameras differ in something that the protocol has no column for.
    pub fn queue(self, view: &View, cameras: Option<&[u32]>, teleport: bool) {
        match self.count {
            Count::Known(count) if self.each.len() > self.columns.len() => {
                for at in 0..count {
                    let eye = self.each.iter().fold(self.shared, |eye, set| set(eye, at));
                    let camera = cameras.map_or(at as u32, |cameras| cameras[at]);
                    view.steer(Some(&[camera])).eye(Eyes::from(eye).teleport(teleport));
                }
            }
            _ => {
                let eyes = self.columns.into_iter().fold(Eyes::from(self.shared), |eyes, set| set(eyes));
                view.steer(cameras).eye(eyes.teleport(teleport));
            }
        }
    }

    /// Gives the values back if there is one for each camera.
    fn add<T: Narrow, const N: usize>(
        &mut self,
        settings: &Keywords,
        argument: Argument,
        set: fn(Eye, [T; N]) -> Eye,
    ) -> PyResult<Option<Vec<[T; N]>>> {
        let Some(value) = settings.given(argument.name)? else { return Ok(None) };
        let numbers = Numbers::<T>::read(argument, &value)?;
        self.put(argument, &numbers.shape, numbers.values().as_chunks().0.to_vec(), set)
    }

    fn put<T: Narrow, const N: usize>(
        &mut self,
        argument: Argument,
        shape: &[usize],
        values: Vec<[T; N]>,
        set: fn(Eye, [T; N]) -> Eye,
    ) -> PyResult<Option<Vec<[T; N]>>> {
        let one: &[usize] = if N == 1 { &[] } else { &[N] };
        match (shape.strip_suffix(one), self.count) {
            (Some([]), _) => {
                self.shared = set(self.shared, values[0]);
                Ok(None)
            }
            (Some([_]), Count::One) => {
                Err(BadValue::new_err(format!("{} must be one value in a layer's eye", argument.name)))
            }
            (Some(&[length]), Count::Known(count)) if length != count => {
                Err(argument.wrong_length(shape, count, "camera"))
            }
            (Some(&[length]), _) => {
                let each = values.clone();
                self.count = Count::Known(length);
                self.each.push(Box::new(move |eye, at| set(eye, each[at])));
                Ok(Some(values))
            }
            _ => Err(argument.wrong_shape(shape)),
        }
    }
}

const PINHOLE: Argument =
    Argument::new("pinhole", "(fx, fy, cx, cy) or a 3x3 matrix, or an array with one for each camera");

/// With the shape that they would have if none were a matrix.
fn pinholes(value: &Bound<PyAny>) -> PyResult<(Vec<usize>, Vec<[f64; 4]>)> {
    let numbers = Numbers::<f64>::read(PINHOLE, value)?;
    let Some(cameras @ ([] | [_])) = numbers.shape.strip_suffix(&[3, 3]) else {
        return Ok((numbers.shape.clone(), numbers.values().as_chunks().0.to_vec()));
    };
    let pinholes = numbers.values().as_chunks().0.iter().map(|&matrix| match matrix {
        [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0] => Ok([fx, fy, cx, cy]),
        _ => {
            Err(BadValue::new_err("pinhole must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] if it is a matrix"))
        }
    });
    Ok(([cameras, &[4]].concat(), pinholes.collect::<PyResult<_>>()?))
}

/// A `multiplane.Eye`.
pub fn info<'py>(py: Python<'py>, eye: proto::Eye) -> PyResult<Bound<'py, PyAny>> {
    let point = |point| triple(Some(point));
    let (target, orientation) = match eye.aim {
        Some(Aim::Target(target)) => (Some(point(target)), None),
        Some(Aim::Orientation(Quaternion { x, y, z, w })) => (None, Some((x, y, z, w))),
        None => (None, None),
    };
    let (fov, height, pinhole) = match eye.lens {
        Some(Lens::Fov(fov)) => (Some(fov), None, None),
        Some(Lens::Height(height)) => (None, Some(height), None),
        Some(Lens::Pinhole(Pinhole { fx, fy, cx, cy })) => (None, None, Some((fx, fy, cx, cy))),
        None => (None, None, None),
    };
    report! { py, Eye {
        position: eye.position.map(point),
        target: target,
        orientation: orientation,
        up: eye.up.map(point),
        fov: fov,
        height: height,
        pinhole: pinhole,
        near: eye.near,
        far: eye.far,
        parent: eye.parent,
    }}
}
