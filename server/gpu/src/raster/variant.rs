//! What sets one pipeline apart from another, and the source of its shaders. Each has only the code and the inputs that
//! it needs, since a software adapter runs both sides of every branch.

use multiplane_scene::draw::{Alpha, Draw, Geometry, Shot, Topology};

use super::steps::Pass;

const MESH_SOURCE: &str = concat!(
    include_str!("shaders/bindings.wgsl"),
    include_str!("shaders/mesh.wgsl"),
    include_str!("shaders/surface.wgsl"),
    include_str!("shaders/light.wgsl"),
    include_str!("shaders/shadow.wgsl"),
);
const WIPE_SOURCE: &str = concat!(include_str!("shaders/bindings.wgsl"), include_str!("shaders/wipe.wgsl"));

bitflags::bitflags! {
    /// The shaders' `#if` lines name these.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(super) struct Variant: u64 {
        /// The passes. One that wipes puts nothing in a window of ids and depths.
        const CAST = 1;
        const COLORS = 1 << 1;
        const IDS = 1 << 2;
        const WIPE = 1 << 3;
        const MULTISAMPLED = 1 << 4;
        const SHADOWS = 1 << 5;
        const SECOND_CASCADE = 1 << 6;
        const THIRD_CASCADE = 1 << 7;
        const FOURTH_CASCADE = 1 << 8;
        const ORTHOGRAPHIC = 1 << 9;
        const MORE_SUNS = 1 << 10;
        const LAMPS = 1 << 31;
        /// For software adapters: vertices pass uniforms on to fragments.
        const RELAYED = 1 << 32;

        const LINES = 1 << 11;
        const POINTS = 1 << 12;
        const MIRRORED = 1 << 13;
        /// Which sides of triangles are drawn.
        const FRONTS = 1 << 14;
        const BACKS = 1 << 15;

        /// The vertices' lists that are read, besides their positions.
        const LIT = 1 << 16;
        const FIRST_UVS = 1 << 17;
        const SECOND_UVS = 1 << 18;
        const TANGENTS = 1 << 19;
        const VERTEX_COLORS = 1 << 20;
        const SKINNED = 1 << 21;

        const COLOR_MAP = 1 << 22;
        const METAL_MAP = 1 << 23;
        const NORMAL_MAP = 1 << 24;
        const OCCLUSION_MAP = 1 << 25;
        const EMISSIVE = 1 << 26;
        const EMISSIVE_MAP = 1 << 27;
        /// What is under the material's cutoff is left out.
        const MASKED = 1 << 28;
        /// By the tint's alpha, and by the material's too.
        const BLENDED = 1 << 29;
        const TRANSLUCENT = 1 << 30;
    }
}

impl Variant {
    /// `None` if the pass leaves it out. Nothing that culling changes may decide it, such as whether there are lamps,
    /// since two variants need not round alike.
    pub fn of(pass: Pass, shot: &Shot, draw: &Draw, hardware: bool) -> Option<Variant> {
        let (Geometry { topology, normals, uvs, tangents, colors, .. }, material) =
            (&*draw.geometry, &draw.material);
        let (casts, paints, triangles) =
            (matches!(pass, Pass::Cast(_)), pass == Pass::Colors, *topology == Topology::Triangles);
        let lit = paints && !material.unlit && !normals.is_empty();
        let masked = material.alpha == Alpha::Mask || !paints && material.alpha == Alpha::Blend;
        let emissive = lit && material.emissive != glam::Vec3::ZERO;
        let maps = [paints || masked, lit, lit && triangles, lit, emissive];
        let maps: [_; 5] = std::array::from_fn(|map| material.maps[map].as_ref().filter(|_| maps[map]));
        let reads = |set: usize| !uvs[set].is_empty() && maps.iter().flatten().any(|map| map.uvs == set);
        let flags = [
            (Variant::CAST, casts),
            (Variant::COLORS, paints),
            (Variant::IDS, pass == Pass::Ids),
            (Variant::MULTISAMPLED, paints && shot.samples > 1),
            (Variant::SHADOWS, lit && !shot.cascades.is_empty()),
            (Variant::SECOND_CASCADE, lit && shot.cascades.len() > 1),
            (Variant::THIRD_CASCADE, lit && shot.cascades.len() > 2),
            (Variant::FOURTH_CASCADE, lit && shot.cascades.len() > 3),
            (Variant::ORTHOGRAPHIC, lit && shot.orthographic),
            (Variant::MORE_SUNS, lit && shot.suns.len() > 1),
            (Variant::LAMPS, lit && shot.may_have_lamps),
            (Variant::RELAYED, lit && !hardware),
            (Variant::LINES, *topology == Topology::Lines),
            (Variant::POINTS, *topology == Topology::Points),
            (Variant::MIRRORED, draw.mirrored),
            (Variant::FRONTS, true),
            (Variant::BACKS, triangles && material.double_sided),
            (Variant::LIT, lit),
            (Variant::FIRST_UVS, reads(0)),
            (Variant::SECOND_UVS, reads(1)),
            (Variant::TANGENTS, maps[2].is_some() && !tangents.is_empty()),
            (Variant::VERTEX_COLORS, (paints || masked) && !colors.is_empty()),
            (Variant::SKINNED, draw.skinned),
            (Variant::COLOR_MAP, maps[0].is_some()),
            (Variant::METAL_MAP, maps[1].is_some()),
            (Variant::NORMAL_MAP, maps[2].is_some()),
            (Variant::OCCLUSION_MAP, maps[3].is_some()),
            (Variant::EMISSIVE, emissive),
            (Variant::EMISSIVE_MAP, maps[4].is_some()),
            (Variant::MASKED, masked),
            (Variant::BLENDED, paints && draw.blended),
            (Variant::TRANSLUCENT, paints && draw.blended && material.alpha == Alpha::Blend),
        ];
        (triangles || !casts)
            .then(|| flags.into_iter().filter(|&(_, set)| set).map(|(flag, _)| flag).collect())
    }

    /// If it blends both sides of triangles: one for their backs, and one for their fronts.
    pub fn sides(self) -> Option<[Variant; 2]> {
        self.contains(Variant::BLENDED | Variant::BACKS)
            .then_some([self - Variant::FRONTS, self - Variant::BACKS])
    }

    /// The lists of a geometry that it reads, by their locations in `mesh.wgsl`.
    pub fn lists(self) -> impl Iterator<Item = usize> {
        use Variant as V;
        let needs = [
            V::empty(),
            V::LIT,
            V::FIRST_UVS,
            V::SECOND_UVS,
            V::TANGENTS,
            V::VERTEX_COLORS,
            V::SKINNED,
            V::SKINNED,
        ];
        (0..needs.len()).filter(move |&list| self.contains(needs[list]))
    }

    /// Lines between `#if` and `#else` or `#end` are kept if it has any of the flags that are named.
    pub fn source(self) -> String {
        let whole = if self == Variant::WIPE { WIPE_SOURCE } else { MESH_SOURCE };
        let has = |name| self.contains(Variant::from_name(name).expect("a shader names a flag"));
        let (mut source, mut kept) = (String::new(), Vec::new());
        for line in whole.lines() {
            let mut words = line.split_whitespace();
            match words.next() {
                Some("#if") => kept.push(words.any(has)),
                Some("#else") => kept.iter_mut().rev().take(1).for_each(|last| *last = !*last),
                Some("#end") => _ = kept.pop(),
                _ if kept.contains(&false) => {}
                _ => source.extend([line, "\n"]),
            }
        }
        source
    }
}
