//! Meshes out of boxes and turned profiles. They are not Multiplane's built-in shapes, so that every renderer
//! gets the same triangles.

use std::f32::consts::TAU;

use super::block::turned;

/// Triangles, whose fronts are counter-clockwise.
#[derive(Default)]
pub struct Geometry {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    /// Empty if its material has no map.
    pub uvs: Vec<[f32; 2]>,
    /// Linear RGBA.
    pub colors: Vec<[f32; 4]>,
    pub indices: Vec<u32>,
}

impl Geometry {
    /// An upright box with no bottom, whose `base` is the middle of its underside.
    pub(super) fn cuboid(mut self, base: [f32; 3], size: [f32; 3], color: [f32; 3]) -> Geometry {
        let wall = [[-0.5, 0.0, 0.5], [0.5, 0.0, 0.5], [0.5, 1.0, 0.5], [-0.5, 1.0, 0.5]];
        let walls = (0..4).map(|side| (wall.map(|at| turned(at, side)), turned([0.0, 0.0, 1.0], side)));
        let top = ([0, 1, 2, 3].map(|side| turned(wall[3], side)), [0.0, 1.0, 0.0]);
        for (corners, normal) in walls.chain([top]) {
            let first = self.positions.len() as u32;
            self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
            for corner in corners {
                self.push([0, 1, 2].map(|axis| base[axis] + corner[axis] * size[axis]), normal, color);
            }
        }
        self
    }

    /// Maps a lone box. `uv` is given a face, of which 4 is the top, and a corner of the unit square.
    pub(super) fn mapped(mut self, uv: impl Fn(u32, [f32; 2]) -> [f32; 2]) -> Geometry {
        let corners = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
        self.uvs = (0..5).flat_map(|face| corners.map(|corner| uv(face, corner))).collect();
        self
    }

    /// Turns a profile of radii and heights, from the bottom up, about y. A point given twice is a sharp edge.
    pub(super) fn lathe(self, profile: &[[f32; 2]], sides: u32, color: [f32; 3]) -> Geometry {
        self.revolve(profile, sides, color, [0.0; 3], |point| point)
    }

    /// The same about a line along z.
    pub(super) fn wheel(self, middle: [f32; 3], profile: &[[f32; 2]], color: [f32; 3]) -> Geometry {
        self.revolve(profile, 8, color, middle, |[x, y, z]| [x, -z, y])
    }

    fn revolve(
        mut self,
        profile: &[[f32; 2]],
        sides: u32,
        color: [f32; 3],
        origin: [f32; 3],
        lay: fn([f32; 3]) -> [f32; 3],
    ) -> Geometry {
        for (at, &[radius, height]) in profile.iter().enumerate() {
            let (below, above) = (profile[at.saturating_sub(1)], profile[(at + 1).min(profile.len() - 1)]);
            let slope = [above[1] - below[1], below[0] - above[0]];
            let [out, up] = slope.map(|part| part / libm::hypotf(slope[0], slope[1]));
            let ring = self.positions.len() as u32;
            for side in 0..sides {
                let (sin, cos) = libm::sincosf(TAU * side as f32 / sides as f32);
                let point = lay([radius * sin, height, radius * cos]);
                self.push(
                    [0, 1, 2].map(|axis| origin[axis] + point[axis]),
                    lay([out * sin, up, out * cos]),
                    color,
                );
                if below != [radius, height] {
                    let [left, right] = [ring + side, ring + (side + 1) % sides];
                    self.indices
                        .extend([left - sides, right - sides, right].iter().filter(|_| below[0] > 0.0));
                    self.indices.extend([left - sides, right, left].iter().filter(|_| radius > 0.0));
                }
            }
        }
        self
    }

    fn push(&mut self, position: [f32; 3], normal: [f32; 3], [red, green, blue]: [f32; 3]) {
        self.positions.push(position);
        self.normals.push(normal);
        self.colors.push([red, green, blue, 1.0]);
    }
}
