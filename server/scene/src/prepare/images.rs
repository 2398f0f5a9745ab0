//! Describing a frame's pictures to its client.

use multiplane_proto::columns::DrawnCamera;
use multiplane_proto::{Error, Image, limits};

use super::Preparer;
use crate::draw::DrawList;
use crate::space::Gaze;
use crate::state::{Pose, Scene, Stage, View};

impl Preparer {
    /// Describes the output of the list that was last prepared, for the same scene and views.
    pub fn images(
        &self,
        stage: &Stage,
        scene: u32,
        views: &[u32],
        list: &DrawList,
    ) -> Result<Vec<Image>, Error> {
        let scene = stage.scene(scene)?;
        let mut first = 0;
        let images = views.iter().filter_map(|&id| Some((id, scene.views.get(id)?))).map(|(id, view)| {
            let (picture, planned) = (&list.pictures[first], &self.plan.poses[first..]);
            first += view.cameras.len();
            Image {
                offset: picture.offset as u64,
                length: (picture.bytes() * view.cameras.len()) as u64,
                depth_offset: picture.depth.map(|offset| offset as u64),
                ids_offset: picture.ids.map(|offset| offset as u64),
                ..describe(scene, id, view, |at| planned[at])
            }
        });
        Ok(images.collect())
    }
}

impl Stage {
    /// Describes the images that some views would give, with no place in any payload.
    pub fn locate(&self, scene: u32, views: &[u32]) -> Result<Vec<Image>, Error> {
        let (scene, mut cameras) = (self.scene(scene)?, 0);
        let locate = |(at, &id): (usize, &u32)| {
            let view = scene.views.get(id).ok_or_else(|| Error::unknown("locate", "view", id).at_row(at))?;
            cameras += view.cameras.len() as u64;
            Error::check_limit("locate", "cameras in a frame", cameras, limits::OBJECTS)?;
            Ok(describe(scene, id, view, |at| scene.lens(view, at).0))
        };
        views.iter().enumerate().map(locate).collect()
    }
}

fn describe(scene: &Scene, id: u32, view: &View, pose: impl Fn(usize) -> Pose) -> Image {
    let drawn = view.cameras.iter().enumerate().map(|(at, camera)| {
        let Pose { center, zoom, rotation, .. } = pose(at);
        DrawnCamera {
            center: center.into(),
            zoom: zoom.into(),
            rotation,
            tick: scene.world_tick(camera.world),
        }
    });
    let places = (scene.settings.spatial > 0 || !view.eyes.is_empty()).then(|| scene.places());
    let eyes = places.iter().flat_map(|places| {
        (0..view.cameras.len()).map(|at| Gaze::describe(scene.gaze(places, view, at, 2.0 * view.half_size())))
    });
    Image {
        eyes: bytemuck::cast_slice(&eyes.collect::<Vec<_>>()).to_vec().into(),
        view: id,
        width: view.size[0],
        height: view.size[1],
        format: view.format.into(),
        encoding: view.encoding.into(),
        camera: Some(pose(0).message()),
        count: view.cameras.len() as u32,
        channels_first: view.channels_first,
        cameras: bytemuck::cast_slice(&drawn.collect::<Vec<_>>()).to_vec().into(),
        axes: Some(scene.settings.ground.axes()),
        ..Image::default()
    }
}
