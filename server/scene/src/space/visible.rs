//! Telling a client what is in view, with no picture.

use glam::DAffine2;
use multiplane_proto::{BatchKind, Error, Stats, Visible, limits};

use super::finder::{Finder, Space, Standing};
use super::{Cast, Extent, Frustum};
use crate::state::{Batch, Stage};

impl Stage {
    /// As `Outcome.visible`. What it costs is added to `stats`.
    pub fn visible(&self, scene: u32, views: &[u32], stats: &mut Stats) -> Result<Vec<Visible>, Error> {
        let (scene, mut cast, mut finder) = (self.scene(scene)?, Cast::default(), Finder::default());
        let view = |(at, &id): (usize, &u32)| {
            Ok((id, scene.views.get(id).ok_or_else(|| Error::unknown("visible", "view", id).at_row(at))?))
        };
        let views = views.iter().enumerate().map(view).collect::<Result<Vec<_>, Error>>()?;
        let cameras = views.iter().map(|(_, view)| view.cameras.len()).sum::<usize>();
        Error::check_limit("visible", "cameras in a frame", cameras as u64, limits::OBJECTS)?;
        cast.find(self, scene);
        let space = Space {
            stage: self,
            scene,
            cast: &cast,
            places: &scene.places(),
            transforms: &scene.transforms(),
        };
        // For each view, camera and batch, its rows and their ids.
        let (mut all, mut count) = (Vec::<([u32; 3], [Vec<u8>; 2])>::new(), 0);
        for (id, view) in views {
            let (layers, size) = (cast.shown_by(scene, view), 2.0 * view.half_size());
            let wanted = |batch: &Batch| {
                batch.kind == BatchKind::Lamps || layers.binary_search(&batch.place.layer).is_ok()
            };
            for (at, camera) in view.cameras.iter().enumerate() {
                let Some(gaze) = scene.gaze(space.places, view, at, size) else { continue };
                let (volume, first, mut counts) =
                    (Frustum::new(gaze, DAffine2::IDENTITY, size).volume(0.0), all.len(), [0; 2]);
                finder.search(space, camera.world, &volume, cameras)?;
                finder.visit(space, camera.world, wanted, |standing| {
                    if self.extent_of(standing).is_some_and(|extent| volume.touches(&extent)) {
                        let key = [id, at as u32, standing.batch.0];
                        if all[first..].last().is_none_or(|(last, _)| *last != key) {
                            all.push((key, Default::default()));
                        }
                        let lists = all.last_mut().into_iter().flat_map(|(_, lists)| lists);
                        lists
                            .zip([standing.row, standing.id])
                            .for_each(|(list, it)| list.extend(it.to_le_bytes()));
                        counts[usize::from(standing.batch.1.kind == BatchKind::Lamps)] += 1;
                        count += 1;
                    }
                    Error::check_limit("visible", "bytes in an outcome", 8 * count, limits::OUTCOME_BYTES)
                })?;
                (finder.stats.visible, finder.stats.lights) =
                    (finder.stats.visible + counts[0], finder.stats.lights + counts[1]);
            }
        }
        let (own, cull_ns) = (finder.stats, finder.stats.update_ns + finder.stats.search_ns);
        (stats.cull_ns, stats.prepare_ns) = (stats.cull_ns + cull_ns, stats.prepare_ns + cull_ns);
        // If the frame is drawn too, the counts are those of its pictures.
        stats.space.get_or_insert(own);
        let visible = |([view, camera, batch], [rows, ids]): ([u32; 3], [Vec<u8>; 2])| Visible {
            view,
            camera,
            batch,
            rows: rows.into(),
            ids: ids.into(),
        };
        Ok(all.into_iter().map(visible).collect())
    }

    /// The box of a mesh or a lamp in the world, unless it has none.
    fn extent_of(&self, standing: &Standing) -> Option<Extent> {
        let Some(mesh) = self.mesh_of(standing.batch.1) else {
            let [position, direction] = standing.rows.aim(standing.at, standing.parent);
            return Some(standing.rows.shine(standing.at).extent(position, direction));
        };
        (!mesh.bounds.is_empty()).then(|| mesh.bounds.extent().under(&standing.transform()))
    }
}
