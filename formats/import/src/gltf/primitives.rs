//! Which geometries a model needs. Primitives that would give the same one share it.

use std::collections::HashMap;

use gltf::json::accessor::Type;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use multiplane_proto::{Error, Geometry, limits};

use super::Notes;
use super::accessor::Accessor;
use super::sources::Sources;
use super::vertices::{Plan, Slot};

/// All that decides a geometry.
#[derive(PartialEq, Eq, Hash)]
struct Recipe {
    mode: u32,
    indices: Option<Index<json::Accessor>>,
    attributes: Vec<(Slot, Index<json::Accessor>)>,
    /// With the bits of their weights.
    morphs: Vec<(Slot, Index<json::Accessor>, u32)>,
    /// The positions and the normals of those that are not baked.
    targets: Vec<[Option<Index<json::Accessor>>; 2]>,
}

/// How a node shows a primitive.
pub struct Use<'a> {
    /// The sets of texture coordinates that its material reads.
    pub uvs: [u32; 2],
    pub skinned: bool,
    /// A clip moves its weights, so only its tangents are baked.
    pub morphed: bool,
    /// The morph targets whose weights are not 0, in order.
    pub weights: &'a [(usize, f32)],
}

#[derive(Default)]
pub struct Primitives<'a> {
    places: HashMap<Recipe, u32>,
    plans: Vec<Plan<'a>>,
}

impl<'a> Primitives<'a> {
    /// The place of a primitive's geometry and whether a skin moves it, unless it has nothing to draw.
    pub fn add(
        &mut self,
        sources: &Sources<'a>,
        element: &str,
        primitive: &Primitive,
        used: Use,
        notes: &mut Notes,
    ) -> Result<Option<(u32, bool)>, Error> {
        let (file, targets) = (sources.file, primitive.targets.as_deref().unwrap_or_default());
        // Even one that is known already, or has nothing to draw, takes time to look through.
        notes.take(
            element,
            (size_of::<Geometry>() + 64 * (primitive.attributes.len() + targets.len())) as u64,
        )?;
        let find = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
        let Some(positions) = find(Semantic::Positions) else {
            notes.ignore("primitives with no positions");
            return Ok(None);
        };
        let plain = [
            (Slot::Positions, Semantic::Positions),
            (Slot::Normals, Semantic::Normals),
            (Slot::Tangents, Semantic::Tangents),
            (Slot::Uvs, Semantic::TexCoords(used.uvs[0])),
            (Slot::SecondUvs, Semantic::TexCoords(used.uvs[1])),
            (Slot::Colors, Semantic::Colors(0)),
        ];
        let mut attributes: Vec<_> =
            plain.into_iter().filter_map(|(slot, semantic)| Some((slot, find(semantic)?))).collect();
        let sets = (0..).map_while(|set| {
            Some([
                (Slot::Joints, find(Semantic::Joints(set))?),
                (Slot::Weights, find(Semantic::Weights(set))?),
            ])
        });
        let sets: Vec<_> = sets.take_while(|_| used.skinned).collect();
        if sets.len() > 1 {
            notes.ignore("all but the four strongest joints of a vertex");
        }
        attributes.extend(sets.iter().flatten());
        let morphs =
            used.weights.iter().map_while(|&(at, weight)| Some((targets.get(at)?, weight))).flat_map(
                |(target, weight)| {
                    let moved = [
                        (Slot::Positions, target.positions),
                        (Slot::Normals, target.normals),
                        (Slot::Tangents, target.tangents),
                    ];
                    moved.into_iter().filter_map(move |(slot, index)| Some((slot, index?, weight.to_bits())))
                },
            );
        let mode = file.valid(format_args!("{element}.mode"), primitive.mode)?;
        let recipe = Recipe {
            mode: mode.as_gl_enum(),
            indices: primitive.indices,
            attributes,
            morphs: morphs.filter(|&(slot, ..)| !used.morphed || slot == Slot::Tangents).collect(),
            targets: targets
                .iter()
                .take_while(|_| used.morphed)
                .map(|it| [it.positions, it.normals])
                .collect(),
        };
        if let Some(&place) = self.places.get(&recipe) {
            return Ok(Some((place, !sets.is_empty())));
        }

        let vertices = Accessor::new(sources, element, positions, Slot::Positions.types(false))?.count;
        let indices = recipe
            .indices
            .map(|index| Accessor::new(sources, format_args!("{element}.indices"), index, &[Type::Scalar]))
            .transpose()?;
        let corners = indices.as_ref().map_or(vertices, |indices| indices.count);
        // Where primitives share vertices, each takes only its own.
        let rows = vertices.min(corners);
        file.check_limit(element, "vertices", rows as u64, limits::GEOMETRY_VERTICES)?;
        let (least, times) = match mode {
            Mode::Points | Mode::Lines | Mode::Triangles => (1, 1),
            Mode::LineLoop | Mode::LineStrip => (2, 2),
            Mode::TriangleStrip | Mode::TriangleFan => (3, 3),
        };
        if corners < least {
            return Ok(None);
        }
        file.check_limit(element, "indices", (times * corners) as u64, 6 * limits::GEOMETRY_VERTICES)?;
        notes.take(element, (4 * times * corners) as u64)?;
        let mut attribute = |slot: Slot, index, morph| {
            let user =
                format_args!("{element}.{}.{}", if morph { "targets" } else { "attributes" }, slot.name());
            let accessor = Accessor::new(sources, user, index, slot.types(morph))?;
            if accessor.count != vertices {
                return Err(file.bad(
                    user,
                    format!(
                        "accessors[{index}] has {} elements, and there are {vertices} positions",
                        accessor.count
                    ),
                ));
            }
            accessor.counted(rows, notes)
        };
        let attributes =
            recipe.attributes.iter().map(|&(slot, index)| Ok((slot, attribute(slot, index, false)?)));
        let attributes = attributes.collect::<Result<_, Error>>()?;
        let morphs = recipe
            .morphs
            .iter()
            .map(|&(slot, index, weight)| Ok((slot, attribute(slot, index, true)?, f32::from_bits(weight))));
        let morphs = morphs.collect::<Result<_, Error>>()?;
        let targets = recipe.targets.iter().map(|&[positions, normals]| {
            let mut offsets =
                |slot, index: Option<_>| index.map(|index| attribute(slot, index, true)).transpose();
            Ok([offsets(Slot::Positions, positions)?, offsets(Slot::Normals, normals)?])
        });
        let targets: Vec<_> = targets.collect::<Result<_, Error>>()?;
        notes.take(element, size_of_val(&targets[..]) as u64)?;
        let indices = indices.map(|indices| indices.counted(0, notes)).transpose()?;
        let place = self.plans.len();
        notes.origins.note("geometries", place, element);
        self.plans.push(Plan { mode, vertices, indices, attributes, morphs, targets });
        self.places.insert(recipe, place as u32);
        Ok(Some((place as u32, !sets.is_empty())))
    }

    pub fn read(self) -> Result<Vec<Geometry>, Error> {
        self.plans.into_iter().map(Plan::read).collect()
    }
}
