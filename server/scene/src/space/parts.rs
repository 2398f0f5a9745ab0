//! From the rows that were found to sorted draws.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use multiplane_proto::{Error, limits};

use super::finder::{Space, Standing};
use super::postures::{INSTANCES, Postures, Time, rows_of};
use super::{Extent, Frustum, Volume};
use crate::draw::{Alpha, Draw, Geometry, Instance, Shots, Topology};
use crate::ordered::ordered;

/// The parts that one pass draws.
#[derive(Default)]
pub(super) struct Parts {
    /// In the world, for each.
    pub extents: Vec<Extent>,
    instances: Vec<Instance>,
    order: Vec<Place>,
    /// By instance, for those whose clips change their shapes.
    morphed: HashMap<u32, (Time, Arc<Geometry>)>,
    /// Parts that were tested by themselves since this was last taken.
    pub tested: u64,
}

/// Places compare in the order of drawing. Nothing in that depends on which other parts there are, so culling changes no pixel.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// 0 unless it is blended, and then larger for what is nearer.
    turn: u32,
    look: Look,
    depth: u32,
    instance: u32,
}

/// What the instances of a draw share, besides the time of any that are morphed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Look {
    mesh: u32,
    material: Option<u32>,
    part: u32,
    mirrored: bool,
}

/// What parts are gathered for.
#[derive(Clone, Copy)]
pub(super) struct Purpose<'a> {
    pub space: Space<'a>,
    pub world: u32,
    pub frustum: &'a Frustum,
    pub volume: &'a Volume,
    /// More that they must touch, which the search does not know of.
    pub hull: &'a [Volume],
    pub casting: bool,
}

impl Parts {
    pub fn clear(&mut self) {
        self.extents.clear();
        self.instances.clear();
        self.order.clear();
        self.morphed.clear();
    }

    /// Adds those of a row's parts that touch the volume, and returns whether the row does.
    #[inline]
    pub fn add(
        &mut self,
        Purpose { space, world, frustum, volume, hull, casting }: Purpose,
        standing: &Standing,
        postures: &mut Postures,
        shots: &mut Shots,
    ) -> Result<bool, Error> {
        let (batch, alpha) = (standing.batch.1, standing.tint >> 24);
        let Some(mesh) = space.stage.mesh_of(batch).filter(|mesh| !mesh.bounds.is_empty()) else {
            return Ok(false);
        };
        let to_world = standing.transform();
        let touches = |extent| volume.touches(&extent) && hull.iter().all(|volume| volume.touches(&extent));
        let whole = mesh.bounds.extent().under(&to_world);
        if !touches(whole) || casting && alpha < 128 {
            return Ok(false);
        }
        let (posture, first_joint) = postures.of((space, world), mesh, standing, &mut shots.joints)?;
        let (to_eye, dress) =
            (frustum.seen(&to_world), batch.material.and_then(|id| space.stage.materials.get(id)));
        let mut morphing = Vec::new();
        for (part, within) in mesh.parts.iter().zip(&posture.parts) {
            let extent = if mesh.parts.len() == 1 { whole } else { part.bounds.extent().under(&to_world) };
            let transform = (to_eye * within.as_daffine3()).as_affine3a();
            if mesh.parts.len() > 1 && (!touches(extent) || part.bounds.is_empty())
                || !transform.is_finite()
                || casting && part.geometry.topology != Topology::Triangles
            {
                continue;
            }
            let material = dress.map_or(&part.material, |(material, _)| material);
            let depth = ordered(-frustum.point(extent.middle).z as f32);
            let blended = !casting && (material.alpha == Alpha::Blend || alpha < 255);
            let mirrored = (to_world.matrix3.determinant() < 0.0) != (within.matrix3.determinant() < 0.0);
            self.order.push(Place {
                turn: if blended { (!depth).max(1) } else { 0 },
                look: Look {
                    mesh: batch.mesh.unwrap_or(0),
                    material: batch.material,
                    part: part.like,
                    mirrored,
                },
                depth: if casting { 0 } else { depth },
                instance: self.instances.len() as u32,
            });
            if part.morph.is_some() {
                morphing.push((self.instances.len() as u32, part));
            }
            let (tint, id, joints) = (standing.tint, standing.id, first_joint + part.joints.unwrap_or(0));
            self.instances.push(Instance { rows: rows_of(&transform), tint, id, joints, cover: 0.0 });
            self.extents.push(extent);
        }
        for (instance, part) in morphing {
            self.morphed
                .extend(postures.morphed((space, world), mesh, standing, part)?.map(|it| (instance, it)));
        }
        self.tested += mesh.parts.len().saturating_sub(1) as u64;
        Error::check_limit("render", "rows in a frame", self.tested, limits::FRAME_ROWS)?;
        let count = shots.instances.len() + shots.lamps.len() + self.instances.len();
        Error::check_limit("render", INSTANCES, count as u64 + postures.work, limits::FRAME_INSTANCES)
            .map(|()| true)
    }

    /// Sorts them into the list. Returns their draws, and how many triangles those have.
    pub fn finish(
        &mut self,
        Space { stage, .. }: Space,
        shots: &mut Shots,
        cover: impl Fn(&Extent) -> f64,
    ) -> (Range<usize>, u64) {
        let (first, mut triangles) = (shots.draws.len(), 0);
        self.order.sort_unstable();
        for alike in self.order.chunk_by_mut(|a, b| (a.look, a.turn == 0) == (b.look, b.turn == 0)) {
            let Place { look, turn, .. } = alike[0];
            let Some(part) = stage.meshes.get(look.mesh).map(|mesh| &mesh.parts[look.part as usize]) else {
                continue;
            };
            let dress = look.material.and_then(|id| stage.materials.get(id));
            triangles += (alike.len() * part.geometry.primitives()) as u64;
            let morphed = |place: &Place| self.morphed.get(&place.instance);
            let time = |place: &Place| morphed(place).map(|&(time, _)| time);
            if part.morph.is_some() && turn == 0 {
                // It is stable, and a time is a row's own, so this order too is the same whatever else was found.
                alike.sort_by_cached_key(time);
            }
            for same in alike.chunk_by(|a, b| part.morph.is_none() || time(a) == time(b)) {
                let start = shots.instances.len() as u32;
                shots.instances.extend(same.iter().map(|place| place.instance as usize).map(|at| Instance {
                    cover: cover(&self.extents[at]).min(1.0) as f32,
                    ..self.instances[at]
                }));
                shots.draws.push(Draw {
                    geometry: Arc::clone(morphed(&same[0]).map_or(&part.geometry, |(_, geometry)| geometry)),
                    material: Arc::clone(dress.map_or(&part.material, |(material, _)| material)),
                    instances: start..shots.instances.len() as u32,
                    mirrored: look.mirrored,
                    blended: turn != 0,
                    skinned: part.joints.is_some(),
                });
            }
        }
        self.morphed.clear();
        (first..shots.draws.len(), triangles)
    }
}
