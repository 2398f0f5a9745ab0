//! A file's animations as clips.

use gltf::json::Root;
use gltf::json::accessor::Type;
use gltf::json::animation::{self, Property};
use multiplane_proto::{Channel, Error, Interpolation, Joint, ModelClip, Track};

use super::Notes;
use super::accessor::Accessor;
use super::container::NO_NODE;
use super::morphs::Morphed;
use super::nodes;
use super::sources::Sources;

/// A clip that has been checked and counted. Each track comes with its times and its values.
pub struct Plan<'a> {
    name: String,
    tracks: Vec<(Track, [Accessor<'a>; 2])>,
}

pub fn plan<'a>(sources: &Sources<'a>, morphed: &Morphed, notes: &mut Notes) -> Result<Vec<Plan<'a>>, Error> {
    let (file, mut plans) = (sources.file, Vec::new());
    for (clip, animation) in file.root.animations.iter().enumerate() {
        let (list, mut tracks) = (format!("clips[{clip}].tracks"), Vec::new());
        notes.origins.note("clips", clip, format_args!("animations[{clip}]"));
        for (at, channel) in animation.channels.iter().enumerate() {
            let (element, node) = (format_args!("animations[{clip}].channels[{at}]"), channel.target.node);
            let (moved, kind) = match channel.target.path {
                _ if node.value() == NO_NODE as usize => continue,
                path => match file.valid(format_args!("{element}.target.path"), path)? {
                    Property::Translation => (Channel::Position, Type::Vec3),
                    Property::Rotation => (Channel::Orientation, Type::Vec4),
                    Property::Scale => (Channel::Scale, Type::Vec3),
                    Property::MorphTargetWeights => (Channel::Weights, Type::Scalar),
                },
            };
            file.get(element, node)?;
            let morph = morphed.get(&node.value()).copied();
            if moved == Channel::Weights && morph.is_none() {
                notes.ignore("the animation of weights with no morph targets");
                continue;
            }
            let index = channel.sampler;
            let sampler = animation
                .samplers
                .get(index.value())
                .ok_or_else(|| file.bad(element, format!("there is no samplers[{index}]")))?;
            let element = format_args!("animations[{clip}].samplers[{index}]");
            let interpolation =
                match file.valid(format_args!("{element}.interpolation"), sampler.interpolation)? {
                    animation::Interpolation::Linear => Interpolation::Linear,
                    animation::Interpolation::Step => Interpolation::Step,
                    animation::Interpolation::CubicSpline => Interpolation::Cubic,
                };
            let times =
                Accessor::new(sources, format_args!("{element}.input"), sampler.input, &[Type::Scalar])?
                    .counted(usize::MAX, notes)?;
            let values = Accessor::new(sources, format_args!("{element}.output"), sampler.output, &[kind])?
                .counted(usize::MAX, notes)?;
            notes.origins.note(&list, tracks.len(), element);
            let track = Track {
                joint: node.value() as u32,
                morph: morph.unwrap_or(0),
                channel: moved.into(),
                interpolation: interpolation.into(),
                ..Track::default()
            };
            tracks.push((track, [times, values]));
        }
        let name = animation.name.clone().filter(|name| !name.is_empty());
        plans.push(Plan { name: name.unwrap_or_else(|| format!("animation_{clip}")), tracks });
    }
    Ok(plans)
}

pub fn read(plans: Vec<Plan>, joints: &mut [Joint], root: &Root) -> Result<Vec<ModelClip>, Error> {
    let mut track = |(track, [times, values]): (Track, [Accessor; 2])| {
        // glTF forbids moving a node that has a matrix. Where a file does, it means to replace a part of that.
        let joint = &mut joints[track.joint as usize];
        let matrix = nodes::matrix(&root.nodes[track.joint as usize]);
        if let Some(matrix) = matrix.filter(|_| track.channel() != Channel::Weights) {
            let (scale, orientation, position) = matrix.to_scale_rotation_translation();
            *joint = Joint {
                parent: joint.parent,
                ..nodes::joint(Some(position.into()), Some(orientation.into()), Some(scale.into()))
            };
        }
        Ok(Track { times: times.packed_floats(None)?, values: values.packed_floats(None)?, ..track })
    };
    let clip = |Plan { name, tracks }| {
        Ok(ModelClip { name, tracks: tracks.into_iter().map(&mut track).collect::<Result<_, Error>>()? })
    };
    plans.into_iter().map(clip).collect()
}
