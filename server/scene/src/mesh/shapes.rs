//! From a `Geometry` message to vertices that the rasteriser can trust.

use std::sync::Arc;

use glam::{Vec3, Vec3A, Vec4};
use multiplane_import::srgb::SRGB;
use multiplane_proto::columns::{Element, Layout};
use multiplane_proto::{self as proto, Column, Error, ErrorCode, limits};

use super::fields::{INTEGERS, LARGEST, MODERATE, Room, count, each, optional, place, values};
use super::targets::{Target, Targets};
use crate::decode::{Packed, known};
use crate::draw::{Geometry, Topology};
use crate::space::Bounds;

/// A geometry, and what bounding it needs. Vertices that no index names count for nothing.
pub struct Shape {
    pub geometry: Arc<Geometry>,
    /// As many as it was given.
    pub vertices: usize,
    pub bounds: Bounds,
    /// For each joint that moves any vertices, in order, the box round those.
    pub moved: Vec<(u16, Bounds)>,
    pub targets: Option<Arc<Targets>>,
    used: Arc<[bool]>,
}

/// How much of everything a geometry has, from the lengths of its fields.
#[derive(Clone, Copy)]
pub struct Counts {
    topology: Topology,
    vertices: usize,
    indices: usize,
    /// It needs normals, so no two triangles can share a vertex.
    flat: bool,
    /// Without its targets.
    bytes: usize,
}

impl Counts {
    pub fn new(given: &proto::Geometry, room: &mut Room) -> Result<Counts, Error> {
        let topology = known("topology", given.topology)?.unwrap_or(Topology::Triangles);
        let vertices = count("positions", &given.positions, 12)?;
        if vertices == 0 && !given.indices.is_empty() {
            return Err(Error::missing("positions"));
        }
        Error::check_limit("positions", "vertices", vertices as u64, limits::GEOMETRY_VERTICES)?;
        let (field, indices) = match count("indices", &given.indices, 4)? {
            0 => ("positions", vertices),
            indices => ("indices", indices),
        };
        Error::check_limit(field, "indices", indices as u64, 6 * limits::GEOMETRY_VERTICES)?;
        let (corners, what) = match topology {
            Topology::Unspecified | Topology::Triangles => (3, "triangles"),
            Topology::Lines => (2, "lines"),
            Topology::Points => (1, "points"),
        };
        if !indices.is_multiple_of(corners) {
            let rule = format!("{indices} {field} do not make whole {what}, which take {corners} each");
            return Err(Error::new(ErrorCode::WrongLength, field, rule));
        }
        let flat = topology == Topology::Triangles && given.normals.is_empty();
        let stored = if flat { indices } else { vertices };
        Error::check_limit(
            field,
            "corners of triangles with no normals",
            stored as u64,
            limits::GEOMETRY_VERTICES,
        )?;
        let fields = [
            &given.positions,
            &given.normals,
            &given.uvs,
            &given.second_uvs,
            &given.tangents,
            &given.joints,
            &given.weights,
        ];
        let widths = fields.iter().zip([12, 12, 8, 8, 16, 8, 16]).filter(|(bytes, _)| !bytes.is_empty());
        let width = widths.map(|(_, width)| width).sum::<usize>()
            + 12 * usize::from(flat)
            + 8 * usize::from(given.colors.is_some());
        let bytes = stored * width + 4 * indices + size_of::<Geometry>();
        let lists = given
            .targets
            .iter()
            .map(|it| usize::from(!it.positions.is_empty()) + usize::from(!flat && !it.normals.is_empty()));
        room.take(bytes + given.targets.len() * size_of::<Target>() + 12 * stored * lists.sum::<usize>())?;
        Ok(Counts { topology, vertices, indices, flat, bytes })
    }
}

impl Shape {
    pub fn new(given: proto::Geometry, counts: Counts) -> Result<Shape, Error> {
        let Counts { topology, vertices, flat, bytes, .. } = counts;
        if given.joints.is_empty() != given.weights.is_empty() {
            let field = if given.joints.is_empty() { "joints" } else { "weights" };
            return Err(Error::new(ErrorCode::Missing, field, "joints and weights go together"));
        }
        let mut geometry = Geometry {
            topology,
            positions: values("positions", MODERATE, &given.positions, vertices)?,
            normals: optional("normals", MODERATE, &given.normals, vertices)?,
            uvs: [
                optional("uvs", MODERATE, &given.uvs, vertices)?,
                optional("second_uvs", MODERATE, &given.second_uvs, vertices)?,
            ],
            tangents: optional("tangents", MODERATE, &given.tangents, vertices)?,
            colors: given.colors.map_or(Ok(Vec::new()), |column| colors(column, vertices))?,
            joints: optional("joints", INTEGERS, &given.joints, vertices)?,
            weights: optional("weights", Element::Between(0.0, LARGEST), &given.weights, vertices)?,
            indices: optional("indices", INTEGERS, &given.indices, counts.indices)?,
        };
        if geometry.indices.is_empty() {
            geometry.indices.extend(0..vertices as u32);
        }
        let mut used = vec![false; vertices];
        for (row, &index) in geometry.indices.iter().enumerate() {
            used[place("indices", index, vertices, "vertices").map_err(|error| error.at_row(row))?] = true;
        }
        geometry.joints.iter_mut().zip(&mut geometry.weights).for_each(share_out);
        let corners = flat.then_some(&geometry.indices[..]);
        let all = each("targets", &given.targets, |target| Target::new(target, vertices, corners))?;
        if flat {
            geometry = flattened(geometry);
            used = vec![true; counts.indices];
        } else {
            normalize(&mut geometry);
        }
        let geometry = Arc::new(geometry);
        let targets =
            (!all.is_empty()).then(|| Arc::new(Targets { base: Arc::clone(&geometry), bytes, flat, all }));
        let shape = Shape {
            geometry,
            vertices,
            bounds: Bounds::NOTHING,
            moved: Vec::new(),
            targets,
            used: used.into(),
        };
        Ok(shape.bounded(|_, point| [point]))
    }

    /// With other vertices at rest, each of which may be anywhere in a box.
    pub fn morphed(&self, geometry: Arc<Geometry>, reach: &[[Vec3; 2]]) -> Shape {
        let (targets, used) = (self.targets.clone(), Arc::clone(&self.used));
        let shape = Shape { geometry, moved: Vec::new(), targets, used, ..*self };
        shape.bounded(|at, _| reach[at].map(Vec3A::from))
    }

    /// The vertices that are drawn, with their places.
    pub fn points(&self) -> impl Iterator<Item = (usize, Vec3A)> {
        let all = self.geometry.positions.iter().zip(self.used.iter()).enumerate();
        all.filter(|(_, (_, used))| **used).map(|(at, (&point, _))| (at, point.into()))
    }

    /// With its boxes, which hold some corners for each vertex.
    fn bounded<const N: usize>(mut self, corners: impl Fn(usize, Vec3A) -> [Vec3A; N]) -> Shape {
        self.bounds = Bounds::of(self.points().flat_map(|(at, point)| corners(at, point)));
        let Some(&last) = self.geometry.joints.as_flattened().iter().max() else { return self };
        let mut boxes = vec![Bounds::NOTHING; usize::from(last) + 1];
        for (at, point) in self.points() {
            for joint in self.geometry.joints[at].map(usize::from) {
                boxes[joint] = boxes[joint].joined(Bounds::of(corners(at, point)));
            }
        }
        self.moved = (0..=last).zip(boxes).filter(|(_, bounds)| !bounds.is_empty()).collect();
        self
    }
}

fn colors(column: Column, vertices: usize) -> Result<Vec<[u16; 4]>, Error> {
    let element = if column.width == 16 { Element::Float } else { INTEGERS };
    let packed =
        Packed::new(Layout { name: "colors", element, widths: &[4, 16], default: 0 }, column, vertices)?;
    let light = &SRGB.light;
    let linear = |value: &[u8]| match *value {
        [red, green, blue, alpha] => Vec3::from([red, green, blue].map(|level| light[usize::from(level)]))
            .extend(f32::from(alpha) / 255.0),
        _ => Vec4::from(bytemuck::pod_read_unaligned::<[f32; 4]>(value)),
    };
    let all = packed.bytes.chunks(packed.width).cycle().take(vertices);
    Ok(all.map(|value| (linear(value) * 65535.0 + 0.5).to_array().map(|level| level as u16)).collect())
}

/// Makes a vertex's weights add up to 1. A joint with no share may be any number, so it gives way to one that has.
fn share_out((joints, weights): (&mut [u16; 4], &mut [f32; 4])) {
    let total: f32 = weights.iter().sum();
    *weights = if total > 0.0 { weights.map(|weight| weight / total) } else { [1.0, 0.0, 0.0, 0.0] };
    let first = joints[weights.iter().position(|&weight| weight > 0.0).unwrap_or(0)];
    *joints = std::array::from_fn(|at| if weights[at] > 0.0 { joints[at] } else { first });
}

/// In f64, where no product of two sides is too small or too large.
#[inline]
fn facing(positions: &[[f32; 3]], triangle: [u32; 3]) -> Option<[f32; 3]> {
    let corner = |at: usize| Vec3::from(positions[triangle[at] as usize]).as_dvec3();
    (corner(1) - corner(0)).cross(corner(2) - corner(0)).try_normalize().map(|normal| normal.as_vec3().into())
}

const UP: [f32; 3] = [0.0, 1.0, 0.0];

/// A value for each index, unless there are no values.
pub fn spread<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    let indices = if values.is_empty() { &[] } else { indices };
    indices.iter().map(|&index| values[index as usize]).collect()
}

/// For each index, that of its triangle.
pub fn flat_normals(positions: &[[f32; 3]], indices: &[u32]) -> Vec<[f32; 3]> {
    let normals =
        indices.as_chunks().0.iter().map(|&triangle| [facing(positions, triangle).unwrap_or(UP); 3]);
    normals.collect::<Vec<_>>().into_flattened()
}

/// With three vertices for each triangle, and its normal in each.
fn flattened(shared: Geometry) -> Geometry {
    let Geometry { positions, indices, .. } = &shared;
    Geometry {
        topology: shared.topology,
        positions: spread(positions, indices),
        normals: flat_normals(positions, indices),
        uvs: shared.uvs.each_ref().map(|uvs| spread(uvs, indices)),
        // They belong to normals that it does not have.
        tangents: Vec::new(),
        colors: spread(&shared.colors, indices),
        joints: spread(&shared.joints, indices),
        weights: spread(&shared.weights, indices),
        indices: (0..indices.len() as u32).collect(),
    }
}

/// Exporters write normals of length 0 where they have none. Those get that of a triangle that they are in.
pub fn normalize(Geometry { topology, positions, normals, indices, .. }: &mut Geometry) {
    const NONE: [f32; 3] = [0.0; 3];
    normals.iter_mut().for_each(|normal| *normal = Vec3::from(*normal).normalize_or_zero().into());
    if !normals.contains(&NONE) {
        return;
    }
    for &triangle in indices.as_chunks::<3>().0.iter().take_while(|_| *topology == Topology::Triangles) {
        for index in triangle.map(|index| index as usize) {
            if normals[index] == NONE {
                normals[index] = facing(positions, triangle).unwrap_or(NONE);
            }
        }
    }
    normals.iter_mut().filter(|normal| **normal == NONE).for_each(|normal| *normal = UP);
}
