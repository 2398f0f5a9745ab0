//! The built-in shapes. Each is made in a cube of side 1, and then stretched.

use std::f64::consts::{FRAC_PI_2, TAU};

use bytemuck::Pod;
use bytes::Bytes;
use glam::{DVec2, DVec3};
use multiplane_proto::{Error, ErrorCode, Geometry, Solid, SolidKind};

use crate::decode::{known, positive};

const SEGMENTS: std::ops::RangeInclusive<u32> = 3..=1024;

pub fn geometry(solid: Solid) -> Result<Geometry, Error> {
    let kind = known("kind", solid.kind)?.ok_or_else(|| Error::missing("kind"))?;
    let usual = [1.0, if kind == SolidKind::Capsule { 2.0 } else { 1.0 }, 1.0];
    let [x, y, z] = solid.size.map_or(usual, Into::into);
    let y = if kind == SolidKind::Plane { 1.0 } else { y };
    let size = DVec3::new(positive("size.x", x)?, positive("size.y", y)?, positive("size.z", z)?);
    let segments = solid.segments.unwrap_or(32);
    if !matches!(kind, SolidKind::Box | SolidKind::Plane) && !SEGMENTS.contains(&segments) {
        return Err(Error::new(
            ErrorCode::OutOfRange,
            "segments",
            format!("{segments} is not between 3 and 1024"),
        ));
    }
    let mut surface = Surface { size, segments, ..Surface::default() };
    match kind {
        SolidKind::Plane => surface.square(DVec3::Y, DVec3::X, 0.0),
        SolidKind::Unspecified | SolidKind::Box => {
            for (normal, right) in [(DVec3::X, -DVec3::Z), (DVec3::Z, DVec3::X)] {
                surface.square(normal, right, 0.5);
                surface.square(-normal, -right, 0.5);
            }
            surface.square(DVec3::Y, DVec3::X, 0.5);
            surface.square(-DVec3::Y, DVec3::X, 0.5);
        }
        SolidKind::Sphere => surface.pill(0.5),
        SolidKind::Capsule if y < x => {
            let rule = format!("a capsule that is {x:?} wide must be at least as high, and not {y:?}");
            return Err(Error::new(ErrorCode::OutOfRange, "size.y", rule));
        }
        SolidKind::Capsule => surface.pill(x / y / 2.0),
        SolidKind::Cylinder => {
            surface.turn(&[0.5, -0.5].map(|y| Ring { radius: 0.5, y, normal: DVec2::X, v: Some(0.5 - y) }));
            for (y, radii) in [(0.5, [0.0, 0.5]), (-0.5, [0.5, 0.0])] {
                surface.turn(&radii.map(|radius| Ring { radius, y, normal: DVec2::new(0.0, y), v: None }));
            }
        }
    }
    fn bytes<T: Pod>(values: &[T]) -> Bytes {
        Bytes::copy_from_slice(bytemuck::cast_slice(values))
    }
    let Surface { positions, normals, uvs, indices, .. } = &surface;
    Ok(Geometry {
        positions: bytes(positions),
        normals: bytes(normals),
        uvs: bytes(uvs),
        indices: bytes(indices),
        ..Geometry::default()
    })
}

#[derive(Default)]
struct Surface {
    size: DVec3,
    segments: u32,
    positions: Vec<glam::Vec3>,
    normals: Vec<glam::Vec3>,
    uvs: Vec<glam::Vec2>,
    indices: Vec<u32>,
}

/// A point of an outline that is turned about the y axis.
struct Ring {
    radius: f64,
    y: f64,
    /// Outwards and up.
    normal: DVec2,
    /// Without it, the texture lies flat, as on the top or the bottom of a box.
    v: Option<f64>,
}

impl Surface {
    fn vertex(&mut self, position: DVec3, normal: DVec3, uv: DVec2) {
        self.positions.push((position * self.size).as_vec3());
        self.normals.push((normal / self.size).normalize().as_vec3());
        self.uvs.push(uv.as_vec2());
    }

    fn square(&mut self, normal: DVec3, right: DVec3, out: f64) {
        let (first, down) = (self.positions.len() as u32, right.cross(normal));
        for uv in [DVec2::ZERO, DVec2::Y, DVec2::ONE, DVec2::X] {
            self.vertex(normal * out + right * (uv.x - 0.5) + down * (uv.y - 0.5), normal, uv);
        }
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }

    /// Two domes of this height, joined by a tube unless they meet.
    fn pill(&mut self, dome: f64) {
        let (steps, tube) = (self.segments.div_ceil(4), 1.0 - 2.0 * dome);
        // The texture is spread evenly along the outline.
        let arc = dome * FRAC_PI_2;
        let ring = |step: u32, side: f64| {
            let share = f64::from(step) / f64::from(steps);
            let [out, up] = [share, 1.0 - share].map(|share| libm::sin(share * FRAC_PI_2));
            let v = 0.5 - side * (0.5 - share * arc / (2.0 * arc + tube));
            Ring {
                radius: out / 2.0,
                y: side * (tube / 2.0 + dome * up),
                normal: DVec2::new(2.0 * out, side * up / dome),
                v: Some(v),
            }
        };
        let lower = (0..=steps).rev().skip(usize::from(tube == 0.0)).map(|step| ring(step, -1.0));
        self.turn(&(0..=steps).map(|step| ring(step, 1.0)).chain(lower).collect::<Vec<_>>());
    }

    /// The outline runs downwards. The middle of the texture faces +z.
    fn turn(&mut self, outline: &[Ring]) {
        let (first, segments) = (self.positions.len() as u32, self.segments);
        for &Ring { radius, y, normal, v } in outline {
            for column in 0..=segments {
                // Both sides of the seam have the very same positions.
                let (sin, cos) = libm::sincos(f64::from(column % segments) / f64::from(segments) * TAU);
                let out = DVec3::new(-sin, 0.0, -cos);
                let flat = DVec2::new(out.x, out.z * y.signum()) * radius + 0.5;
                let uv = v.map_or(flat, |v| DVec2::new(f64::from(column) / f64::from(segments), v));
                self.vertex(out * radius + DVec3::Y * y, out * normal.x + DVec3::Y * normal.y, uv);
            }
        }
        for (row, [upper, lower]) in (0..).zip(outline.array_windows()) {
            for above in (first + row * (segments + 1)..).take(segments as usize) {
                let below = above + segments + 1;
                self.indices.extend([above, below, below + 1].iter().filter(|_| lower.radius > 0.0));
                self.indices.extend([above, below + 1, above + 1].iter().filter(|_| upper.radius > 0.0));
            }
        }
    }
}
