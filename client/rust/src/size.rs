//! The limits on one message. The daemon would end the session for these, so they are made into
//! ordinary rejections.

use multiplane_proto::command::Kind;
use multiplane_proto::set_mesh::Source;
use multiplane_proto::set_sheet::Image;
use multiplane_proto::{Error, Frame, Limits, Model};

pub(crate) fn check_size(frame: &Frame, limits: &Limits) -> Result<(), Error> {
    let inner: usize = frame.commands.iter().filter_map(|command| command.kind.as_ref()).map(items).sum();
    let views = frame.render.len() + frame.locate.len() + frame.visible.len();
    let items = views + frame.picks.len() + frame.commands.len() + inner;
    Error::check_limit("commands", "items in a message", items as u64, limits.message_items)?;
    let bytes = prost::encoding::message::encoded_len(1, frame);
    Error::check_limit("commands", "bytes in a message", bytes as u64, limits.message_bytes)
}

/// The repeated items within a command. The daemon counts them in the encoded message, which is not
/// at hand here. Every kind is listed, so that a new one cannot be overlooked.
fn items(command: &Kind) -> usize {
    match command {
        Kind::SetSheet(set) => {
            let images = match &set.image {
                Some(Image::Document(document)) => document.files.len(),
                Some(Image::Pages(pages)) => pages.pages.len(),
                Some(Image::File(_) | Image::Raw(_)) | None => 0,
            };
            let clips = set.clips.iter().map(|clip| 1 + clip.frames.len() + clip.durations.len());
            images + set.frames.len() + clips.sum::<usize>()
        }
        Kind::SetView(set) => {
            set.layers.as_ref().map_or(0, |choice| choice.layers.len())
                + set.cameras.as_ref().map_or(0, |cameras| cameras.worlds.len())
        }
        Kind::ResetWorlds(reset) => reset.worlds.len(),
        Kind::SetTiles(set) => set.worlds.len(),
        Kind::Steer(steer) => steer.cameras.len(),
        Kind::LoadMap(load) => load.document.as_ref().map_or(0, |document| document.files.len()),
        Kind::SetEffect(set) => {
            let rect = set.mask.as_ref().map_or(0, |mask| mask.rect.len());
            set.opacity.len() + set.blur.len() + set.matrix.len() + set.ambient.len() + rect
        }
        Kind::SetLayerCamera(set) => set.shows.len() + set.center.len() + set.zoom.len() + set.rotation.len(),
        Kind::SetStyle(set) => {
            set.colors.as_ref().map_or(0, |map| map.colors.len())
                + set.fonts.as_ref().map_or(0, |fonts| fonts.fonts.len())
        }
        Kind::SetMesh(set) => {
            let source = match &set.source {
                Some(Source::Document(document)) => document.files.len(),
                Some(Source::Model(model)) => model_items(model),
                Some(Source::Geometry(geometry)) => geometry.targets.len(),
                Some(Source::Solid(_)) | None => 0,
            };
            source + set.once.len()
        }
        Kind::SetMaterial(set) => set.textures.len(),
        Kind::SetEye(set) => set.cameras.len(),
        Kind::SetLighting(set) => set.sky.len() + set.ground.len() + set.ambient.len() + set.exposure.len(),
        Kind::FreeMesh(_) | Kind::FreeMaterial(_) => 0,
        Kind::SetGroup(_) | Kind::SetFont(_) | Kind::FreeFont(_) => 0,
        Kind::SetScene(_) | Kind::FreeScene(_) | Kind::FreeSheet(_) | Kind::SetLayer(_) => 0,
        Kind::FreeView(_) | Kind::SetCamera(_) | Kind::SetCameras(_) => 0,
        Kind::SetBatch(_) | Kind::FreeBatch(_) => 0,
        Kind::SetRows(_) | Kind::AppendRows(_) | Kind::PatchRows(_) | Kind::RemoveRows(_) => 0,
        Kind::SetTilemap(_) | Kind::FreeTilemap(_) | Kind::PatchTiles(_) => 0,
        Kind::SetParallax(_) | Kind::ChangeParallax(_) | Kind::FreeParallax(_) => 0,
    }
}

fn model_items(
    Model { parts, geometries, materials, textures, joints, skins, lights, clips, morphs }: &Model,
) -> usize {
    let plain = parts.len() + morphs.len() + materials.len() + textures.len() + joints.len() + lights.len();
    let skins = skins.iter().map(|skin| 1 + skin.joints.len());
    let geometries = geometries.iter().map(|geometry| 1 + geometry.targets.len());
    plain + skins.chain(geometries).chain(clips.iter().map(|clip| 1 + clip.tracks.len())).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use multiplane_proto::{Clip, SetSheet, StreamRequest, decode, limits};
    use prost::Message;

    use super::*;

    #[test]
    fn clips_are_counted_as_the_daemon_counts_them() {
        for over in [0, 1] {
            let frames = vec![0; limits::MESSAGE_ITEMS as usize - 12 + over];
            let clips = vec![Clip { frames, durations: vec![100.0; 10], ..Clip::default() }];
            let commands = vec![Kind::SetSheet(SetSheet { clips, ..SetSheet::default() }.into()).into()];
            let frame = Frame { commands, ..Frame::default() };
            assert_eq!(check_size(&frame, &limits::ALL).is_ok(), over == 0);
            let request = StreamRequest { frame: Some(frame) }.encode_to_vec();
            assert_eq!(decode::<StreamRequest>(request.into()).is_ok(), over == 0);
        }
    }
}
