//! Reading an accessor's values, of any type, with any stride, sparse or not.

use std::fmt::Display;

use bytemuck::Pod;
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::{self, Index};
use multiplane_proto::Error;
use prost::bytes::Bytes;

use super::sources::Sources;
use super::{Gltf, Notes};

/// An accessor whose ranges lie within its buffers.
pub struct Accessor<'a> {
    file: Gltf<'a>,
    index: usize,
    pub count: usize,
    /// Components in an element.
    pub width: usize,
    component: ComponentType,
    pub normalized: bool,
    /// With its stride. Without it, all is 0.
    dense: Option<(Bytes, usize)>,
    sparse: Option<Sparse>,
}

struct Sparse {
    places: Bytes,
    place_bytes: usize,
    values: Bytes,
}

/// Which elements are wanted: these, which are in order and are all there, or else all.
pub type Rows<'a> = Option<&'a [u32]>;

impl<'a> Accessor<'a> {
    /// The accessor that `user` points at, which needs one of these types.
    pub fn new(
        sources: &Sources<'a>,
        user: impl Display,
        index: Index<json::Accessor>,
        types: &[Type],
    ) -> Result<Accessor<'a>, Error> {
        let (file, given) = (sources.file, sources.file.get(&user, index)?);
        let element = format_args!("accessors[{index}]");
        let kind = file.valid(format_args!("{element}.type"), given.type_)?;
        if !types.contains(&kind) {
            let name = |kind: &Type| format!("{kind:?}").to_uppercase();
            let needed: Vec<_> = types.iter().map(name).collect();
            return Err(
                file.bad(user, format!("{element} is {}, and must be {}", name(&kind), needed.join(" or ")))
            );
        }
        let component = file.valid(format_args!("{element}.componentType"), given.component_type)?.0;
        let (width, count) = (kind.multiplicity(), given.count.0);
        file.check_limit(element, "elements", count, u32::MAX.into())?;
        let size = width * component.size();
        let run = |part: &str, view, start: u64, count: u64, size: usize, strided: bool| {
            let element = format_args!("{element}{part}");
            let (bytes, stride) = sources.view(element, view)?;
            let stride = stride.filter(|_| strided).unwrap_or(size);
            if stride < size {
                return Err(file.bad(
                    element,
                    format!(
                        "its elements have {size} bytes, and the stride of bufferViews[{view}] is {stride}"
                    ),
                ));
            }
            let length = count
                .checked_sub(1)
                .map_or(0, |last| last.saturating_mul(stride as u64).saturating_add(size as u64));
            match start.saturating_add(length) {
                end if end <= bytes.len() as u64 => Ok((bytes.slice(start as usize..end as usize), stride)),
                end => Err(file.bad(
                    element,
                    format!("ends at byte {end} of bufferViews[{view}], which has {}", bytes.len()),
                )),
            }
        };
        let dense = given
            .buffer_view
            .map(|view| run("", view, given.byte_offset.unwrap_or_default().0, count, size, true));
        let sparse =
            given.sparse.as_ref().map(|json::accessor::sparse::Sparse { count, indices, values, .. }| {
                let place_bytes = file
                    .valid(format_args!("{element}.sparse.indices.componentType"), indices.component_type)?
                    .0
                    .size();
                let places = run(
                    ".sparse.indices",
                    indices.buffer_view,
                    indices.byte_offset.0,
                    count.0,
                    place_bytes,
                    false,
                )?
                .0;
                let values =
                    run(".sparse.values", values.buffer_view, values.byte_offset.0, count.0, size, false)?.0;
                Ok::<_, Error>(Sparse { places, place_bytes, values })
            });
        let (dense, sparse) = (dense.transpose()?, sparse.transpose()?);
        Ok(Accessor {
            file,
            index: index.value(),
            count: count as usize,
            width,
            component,
            normalized: given.normalized,
            dense,
            sparse,
        })
    }

    /// Counts what reading so many of its elements will take.
    pub fn counted(self, rows: usize, notes: &mut Notes) -> Result<Accessor<'a>, Error> {
        let sparse = self.sparse.as_ref().map_or(0, |sparse| sparse.places.len() + sparse.values.len());
        let bytes = size_of::<Accessor>() + rows.min(self.count) * self.width * 4 + sparse;
        notes.take(format_args!("accessors[{}]", self.index), bytes as u64)?;
        Ok(self)
    }

    pub fn bad(&self, rule: impl Display) -> Error {
        self.file.bad(format_args!("accessors[{}]", self.index), rule)
    }

    /// They are finite.
    pub fn floats(&self, rows: Rows) -> Result<Vec<f32>, Error> {
        let scaled = |value: f32, most: f32| if self.normalized { (value / most).max(-1.0) } else { value };
        match self.component {
            ComponentType::I8 => self.read(rows, |bytes| scaled(i8::from_le_bytes(bytes).into(), 127.0)),
            ComponentType::U8 => self.read(rows, |[byte]| scaled(byte.into(), 255.0)),
            ComponentType::I16 => self.read(rows, |bytes| scaled(i16::from_le_bytes(bytes).into(), 32767.0)),
            ComponentType::U16 => self.read(rows, |bytes| scaled(u16::from_le_bytes(bytes).into(), 65535.0)),
            ComponentType::U32 => {
                self.read(rows, |bytes| scaled(u32::from_le_bytes(bytes) as f32, u32::MAX as f32))
            }
            ComponentType::F32 => {
                let floats = self.read(rows, f32::from_le_bytes)?;
                self.check_finite(bytemuck::cast_slice(&floats), rows).map(|()| floats)
            }
        }
    }

    /// The same, packed. Where the file has them so, they are not copied.
    pub fn packed_floats(&self, rows: Rows) -> Result<Bytes, Error> {
        match (&self.dense, &self.sparse, rows, self.component) {
            (Some((bytes, stride)), None, None, ComponentType::F32) if *stride == 4 * self.width => {
                self.check_finite(bytes, rows).map(|()| bytes.clone())
            }
            _ => self.floats(rows).map(packed),
        }
    }

    pub fn integers(&self, rows: Rows) -> Result<Vec<u32>, Error> {
        match self.component {
            ComponentType::U8 => self.read(rows, |[byte]| byte.into()),
            ComponentType::U16 => self.read(rows, |bytes| u16::from_le_bytes(bytes).into()),
            ComponentType::U32 => self.read(rows, u32::from_le_bytes),
            _ => Err(self.bad("must hold unsigned integers")),
        }
    }

    fn check_finite(&self, floats: &[u8], rows: Rows) -> Result<(), Error> {
        let floats = floats.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
        // The fold has no early exit, so it vectorises.
        let all = floats.clone().fold(true, |all, value| all & value.is_finite());
        let Some((at, value)) = floats.enumerate().take_while(|_| !all).find(|(_, value)| !value.is_finite())
        else {
            return Ok(());
        };
        let row = rows.map_or(at / self.width, |rows| rows[at / self.width] as usize);
        Err(self.bad(format!("element {row} has {value}, which is not a finite number")))
    }

    fn read<T: Copy + Default, const N: usize>(
        &self,
        rows: Rows,
        convert: impl Fn([u8; N]) -> T,
    ) -> Result<Vec<T>, Error> {
        let width = self.width;
        let mut all = vec![T::default(); rows.map_or(self.count, <[u32]>::len) * width];
        let fill = |out: &mut [T], bytes: &[u8]| {
            out.iter_mut().zip(bytes.as_chunks().0).for_each(|(out, &bytes)| *out = convert(bytes))
        };
        match (&self.dense, rows) {
            (None, _) => {}
            (Some((bytes, stride)), None) if *stride == N * width => fill(&mut all, bytes),
            (Some((bytes, stride)), _) => all.chunks_exact_mut(width).enumerate().for_each(|(at, out)| {
                fill(out, &bytes[rows.map_or(at, |rows| rows[at] as usize) * stride..]);
            }),
        }
        let Some(Sparse { places, place_bytes, values }) = &self.sparse else { return Ok(all) };
        for (place, value) in places.chunks_exact(*place_bytes).zip(values.chunks_exact(N * width)) {
            let place = place.iter().rev().fold(0, |high, &byte| high << 8 | u32::from(byte));
            if place as usize >= self.count {
                return Err(self.bad(format!("its sparse index {place} is past its {} elements", self.count)));
            }
            if let Ok(at) = rows.map_or(Ok(place as usize), |rows| rows.binary_search(&place)) {
                fill(&mut all[at * width..][..width], value);
            }
        }
        Ok(all)
    }
}

/// With no copy.
pub fn packed<T: Pod + Send>(values: Vec<T>) -> Bytes {
    struct Owner<T>(Vec<T>);
    impl<T: Pod> AsRef<[u8]> for Owner<T> {
        fn as_ref(&self) -> &[u8] {
            bytemuck::cast_slice(&self.0)
        }
    }
    Bytes::from_owner(Owner(values))
}
