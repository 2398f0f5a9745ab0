//! A morph for each node whose weights a clip moves. The targets of any other node are baked into its geometry.

use std::collections::HashMap;

use gltf::json::animation::Property;
use gltf::json::validation::Checked;
use gltf::json::{Mesh, Node};
use multiplane_proto::{Error, Morph};

use super::accessor::packed;
use super::{Gltf, Notes};

/// By node, the place of its morph.
pub type Morphed = HashMap<usize, u32>;

/// Those with no clip playing. There may be too few or too many.
pub fn weights<'a>(node: &'a Node, mesh: &'a Mesh) -> &'a [f32] {
    node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default()
}

/// A node or a mesh that is not there is left for others to report.
pub fn read(file: Gltf, notes: &mut Notes) -> Result<(Vec<Morph>, Morphed), Error> {
    let most_targets =
        |mesh: &Mesh| mesh.primitives.iter().filter_map(|it| Some(it.targets.as_ref()?.len())).max();
    let counts: Vec<_> = file.root.meshes.iter().map(|mesh| most_targets(mesh).unwrap_or(0)).collect();
    let (mut morphs, mut morphed) = (Vec::new(), Morphed::new());
    for target in file.root.animations.iter().flat_map(|it| &it.channels).map(|it| &it.target) {
        let at = target.node.value();
        if !matches!(target.path, Checked::Valid(Property::MorphTargetWeights)) || morphed.contains_key(&at) {
            continue;
        }
        let Some(node) = file.root.nodes.get(at) else { continue };
        let has_targets = |&mesh: &usize| counts.get(mesh).is_some_and(|&count| count > 0);
        let Some(mesh) = node.mesh.map(|mesh| mesh.value()).filter(has_targets) else { continue };
        notes.take(format_args!("nodes[{at}]"), 4 * counts[mesh] as u64)?;
        notes.origins.note("morphs", morphs.len(), format_args!("nodes[{at}]"));
        let given = weights(node, &file.root.meshes[mesh]);
        let weights = (0..counts[mesh]).map(|target| given.get(target).copied().unwrap_or(0.0));
        morphed.insert(at, morphs.len() as u32);
        morphs.push(Morph { weights: packed(weights.collect()) });
    }
    Ok((morphs, morphed))
}
