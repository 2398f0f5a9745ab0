//! Reading a primitive's vertices and indices.

use gltf::json::accessor::Type;
use gltf::json::mesh::Mode;
use multiplane_proto::column::Values;
use multiplane_proto::{Column, Error, Geometry, MorphTarget, Topology};
use prost::bytes::Bytes;

use super::accessor::{Accessor, Rows, packed};

/// What an accessor is to a primitive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    Positions,
    Normals,
    Tangents,
    Uvs,
    SecondUvs,
    Colors,
    Joints,
    Weights,
}

impl Slot {
    pub fn name(self) -> &'static str {
        ["POSITION", "NORMAL", "TANGENT", "TEXCOORD", "TEXCOORD", "COLOR", "JOINTS", "WEIGHTS"][self as usize]
    }

    pub fn types(self, morph: bool) -> &'static [Type] {
        match self {
            Slot::Positions | Slot::Normals => &[Type::Vec3],
            Slot::Tangents if morph => &[Type::Vec3],
            Slot::Tangents | Slot::Joints | Slot::Weights => &[Type::Vec4],
            Slot::Uvs | Slot::SecondUvs => &[Type::Vec2],
            Slot::Colors => &[Type::Vec3, Type::Vec4],
        }
    }
}

/// A primitive that has been checked and counted. Each attribute has an element for each vertex.
pub struct Plan<'a> {
    pub mode: Mode,
    pub vertices: usize,
    pub indices: Option<Accessor<'a>>,
    /// Each set of joints is followed by its weights.
    pub attributes: Vec<(Slot, Accessor<'a>)>,
    /// Those that are baked, with their weights.
    pub morphs: Vec<(Slot, Accessor<'a>, f32)>,
    /// The positions and the normals of the others.
    pub targets: Vec<[Option<Accessor<'a>>; 2]>,
}

impl Plan<'_> {
    pub fn read(self) -> Result<Geometry, Error> {
        let mut indices =
            self.indices.as_ref().map(|accessor| checked_indices(accessor, self.vertices)).transpose()?;
        let rows =
            indices.as_mut().filter(|indices| indices.len() < self.vertices).map(|indices| renumber(indices));
        let rows = rows.as_deref();
        let (topology, indices) = unroll(self.mode, indices, self.vertices);
        let mut geometry =
            Geometry { topology: topology.into(), indices: packed(indices), ..Geometry::default() };
        let (mut joints, mut strongest) = (Vec::new(), Vec::new());
        for (slot, mut accessor) in self.attributes {
            // Integers can mean nothing else there, whatever the file says.
            accessor.normalized |= matches!(slot, Slot::Colors | Slot::Weights);
            let morphed = || morphed(&accessor, self.morphs.iter().filter(|morph| morph.0 == slot), rows);
            match slot {
                Slot::Positions => geometry.positions = morphed()?,
                Slot::Normals => geometry.normals = morphed()?,
                Slot::Tangents => geometry.tangents = morphed()?,
                Slot::Uvs => geometry.uvs = morphed()?,
                Slot::SecondUvs => geometry.second_uvs = morphed()?,
                Slot::Colors => {
                    geometry.colors =
                        Some(Column { values: Some(Values::Each(colors(&accessor, rows)?)), width: 16 })
                }
                Slot::Joints => joints = accessor.integers(rows)?,
                Slot::Weights => keep_strongest(&mut strongest, &joints, &accessor.floats(rows)?),
            }
        }
        for target in self.targets {
            let [positions, normals] =
                target.map(|it| it.map_or(Ok(Bytes::new()), |it| it.packed_floats(rows)));
            geometry.targets.push(MorphTarget { positions: positions?, normals: normals? });
        }
        let (joints, weights): (Vec<_>, Vec<_>) = strongest.into_flattened().into_iter().unzip();
        Ok(Geometry { joints: packed(joints), weights: packed(weights), ..geometry })
    }
}

fn checked_indices(accessor: &Accessor, vertices: usize) -> Result<Vec<u32>, Error> {
    let indices = accessor.integers(None)?;
    match indices.iter().position(|&index| index as usize >= vertices) {
        Some(at) => Err(accessor.bad(format!(
            "element {at} is the index {}, which is past the {vertices} vertices",
            indices[at]
        ))),
        None => Ok(indices),
    }
}

/// Returns the vertices that some indices name, and makes those name places among them.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut rows = indices.to_vec();
    rows.sort_unstable();
    rows.dedup();
    indices.iter_mut().for_each(|index| *index = rows.partition_point(|row| row < index) as u32);
    rows
}

/// Strips, fans and loops as lists. A list may have no indices.
fn unroll(mode: Mode, indices: Option<Vec<u32>>, vertices: usize) -> (Topology, Vec<u32>) {
    let all = |indices: Option<Vec<u32>>| indices.unwrap_or_else(|| (0..vertices as u32).collect());
    match mode {
        Mode::Points => (Topology::Points, indices.unwrap_or_default()),
        Mode::Lines => (Topology::Lines, indices.unwrap_or_default()),
        Mode::Triangles => (Topology::Triangles, indices.unwrap_or_default()),
        Mode::LineStrip | Mode::LineLoop => {
            let mut path = all(indices);
            path.extend(path.first().copied().filter(|_| mode == Mode::LineLoop));
            (Topology::Lines, path.windows(2).flatten().copied().collect())
        }
        Mode::TriangleStrip | Mode::TriangleFan => {
            let path = all(indices);
            let triangle = |(at, &[a, b, c]): (usize, &[u32; 3])| match mode {
                Mode::TriangleFan => [b, c, path[0]],
                _ if at % 2 == 1 => [a, c, b],
                _ => [a, b, c],
            };
            (Topology::Triangles, path.array_windows().enumerate().flat_map(triangle).collect())
        }
    }
}

fn morphed<'a>(
    base: &Accessor,
    morphs: impl Iterator<Item = &'a (Slot, Accessor<'a>, f32)>,
    rows: Rows,
) -> Result<Bytes, Error> {
    let mut morphs = morphs.peekable();
    if morphs.peek().is_none() {
        return base.packed_floats(rows);
    }
    let mut values = base.floats(rows)?;
    for (_, morph, weight) in morphs {
        for (value, change) in values.chunks_mut(base.width).zip(morph.floats(rows)?.chunks(morph.width)) {
            value.iter_mut().zip(change).for_each(|(value, change)| *value += weight * change);
        }
    }
    Ok(packed(values))
}

fn colors(accessor: &Accessor, rows: Rows) -> Result<Bytes, Error> {
    if accessor.width == 4 {
        return accessor.packed_floats(rows);
    }
    Ok(packed(
        accessor
            .floats(rows)?
            .as_chunks()
            .0
            .iter()
            .map(|&[red, green, blue]| [red, green, blue, 1.0])
            .collect(),
    ))
}

/// Takes one more set of joints and weights into each vertex's four.
fn keep_strongest(strongest: &mut Vec<[(u16, f32); 4]>, joints: &[u32], weights: &[f32]) {
    // No skin has so many joints that the last of u16 is not past them.
    let pair = |at: usize| (joints[at].min(u16::MAX.into()) as u16, weights[at].max(0.0));
    let sets = (0..joints.len() / 4).map(|vertex| std::array::from_fn(|at| pair(4 * vertex + at)));
    if strongest.is_empty() {
        return strongest.extend(sets);
    }
    for (kept, more) in strongest.iter_mut().zip(sets) {
        let mut both = [*kept, more];
        both.as_flattened_mut().sort_by(|a, b| b.1.total_cmp(&a.1));
        *kept = both[0];
    }
}
