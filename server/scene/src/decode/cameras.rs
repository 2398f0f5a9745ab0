//! Columns with a row for each of a view's cameras.

use multiplane_proto::column::Values;
use multiplane_proto::{Column, Error, ErrorCode, SetCameras};

use super::{finite, zoom};

pub(crate) struct CameraColumns {
    pub center: Doubles<2>,
    pub zoom: Doubles<2>,
    pub rotation: Doubles<1>,
}

/// A column whose values are each N f64.
pub(crate) enum Doubles<const N: usize> {
    Absent,
    All([f64; N]),
    Each(&'static str, Vec<[f64; N]>),
}

pub(super) fn decode(set: SetCameras) -> Result<CameraColumns, Error> {
    let zoom = match set.zoom {
        pairs @ Some(Column { width: 16, .. }) => {
            Doubles::decode("zoom", pairs, |[x, y]| zoom(x, y).map(drop))?
        }
        single => match Doubles::decode("zoom", single, |[both]| zoom(both, both).map(drop))? {
            Doubles::Absent => Doubles::Absent,
            Doubles::All([both]) => Doubles::All([both; 2]),
            Doubles::Each(name, rows) => Doubles::Each(name, rows.iter().map(|&[both]| [both; 2]).collect()),
        },
    };
    Ok(CameraColumns {
        center: Doubles::decode("center", set.center, |[x, y]| {
            finite("center", x).and(finite("center", y)).map(drop)
        })?,
        zoom,
        rotation: Doubles::decode("rotation", set.rotation, |[value]| finite("rotation", value).map(drop))?,
    })
}

impl<const N: usize> Doubles<N> {
    pub(super) fn decode(
        name: &'static str,
        column: Option<Column>,
        check: impl Fn([f64; N]) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let Some(Column { values, width }) = column else { return Ok(Doubles::Absent) };
        let (Some(Values::All(bytes)) | Some(Values::Each(bytes))) = &values else {
            return Err(Error::new(ErrorCode::Missing, name, "needs either `each` or `all`"));
        };
        let all = matches!(values, Some(Values::All(_)));
        if ![0, 8 * N].contains(&(width as usize))
            || bytes.len() % (8 * N) != 0
            || all && bytes.len() != 8 * N
        {
            let rule = format!("has {} bytes of width {width}, and a value is {N} f64", bytes.len());
            return Err(Error::new(ErrorCode::WrongLength, name, rule));
        }
        let rows: Vec<[f64; N]> = bytes.chunks_exact(8 * N).map(bytemuck::pod_read_unaligned).collect();
        for (at, row) in rows.iter().enumerate() {
            check(*row).map_err(|error| error.at_row_unless(all, at))?;
        }
        Ok(if all { Doubles::All(rows[0]) } else { Doubles::Each(name, rows) })
    }

    pub fn write<T>(&self, cameras: &mut [T], write: impl Fn(&mut T, [f64; N])) -> Result<(), Error> {
        match self {
            Doubles::Absent => {}
            Doubles::All(value) => cameras.iter_mut().for_each(|camera| write(camera, *value)),
            Doubles::Each(name, rows) if rows.len() != cameras.len() => {
                let rule = format!("has {} rows, and the view has {} cameras", rows.len(), cameras.len());
                return Err(Error::new(ErrorCode::WrongLength, name, rule));
            }
            Doubles::Each(_, rows) => {
                cameras.iter_mut().zip(rows).for_each(|(camera, value)| write(camera, *value))
            }
        }
        Ok(())
    }
}
