//! Telling a client what it has.

use glam::DVec2;
use multiplane_proto::set_batch::Dressing;
use multiplane_proto::set_layer::{Focusing, Nesting};
use multiplane_proto::{
    BatchInfo, BatchKind, CameraWorlds, Error, Listing, MapInfo, MeshInfo, ParallaxInfo, SetBatch, SetEffect,
    SetGroup, SetLayer, SetLayerCamera, SetScene, SetTilemap, SetView, TilemapInfo, ViewInfo,
};

use super::{Named, Stage};

impl Stage {
    /// Tells the objects of maps that have been loaded where they are in a scene's world.
    pub fn place_objects(&self, scene: u32, maps: &mut [MapInfo]) -> Result<(), Error> {
        let ground = self.scene(scene)?.settings.ground;
        for object in maps.iter_mut().flat_map(|map| &mut map.objects) {
            object.world = object.position.map(|at| ground.world(DVec2::new(at.x, at.y)).to_array().into());
        }
        Ok(())
    }

    /// What the session and one of its scenes hold.
    pub fn list(&self, scene: u32) -> Result<Listing, Error> {
        let scene = self.scene(scene)?;
        let views = scene.views.iter().map(|(id, view)| ViewInfo {
            view: Some(SetView {
                id,
                width: Some(view.size[0]),
                height: Some(view.size[1]),
                background: Some(view.background),
                format: view.format.into(),
                encoding: view.encoding.into(),
                layers: Some(view.layers.clone()),
                cameras: Some(CameraWorlds {
                    worlds: view.cameras.iter().map(|camera| camera.world).collect(),
                }),
                ids: Some(view.ids),
                depth: Some(view.depth),
                samples: Some(view.samples),
                channels_first: Some(view.channels_first),
                supersample: Some(view.supersample.to_array().into()),
            }),
            camera: Some(scene.pose(view, 0).message()),
            eye: Some(view.eyes.first().copied().unwrap_or_default().message()),
        });
        let batches = scene.batches.iter().map(|(id, batch)| BatchInfo {
            batch: Some(SetBatch {
                id,
                kind: batch.kind.into(),
                sheet: batch.place.sheet,
                layer: Some(batch.place.layer),
                group: match batch.place.named {
                    Named::Nothing => Some(0),
                    Named::Layer => None,
                    Named::Group(group) => Some(group),
                },
                sort: scene.sort(scene.layer(batch.place.layer), !batch.place.plane).into(),
                blend: batch.place.blend.into(),
                origin: Some(batch.place.origin.to_array().into()),
                visible: Some(batch.place.visible),
                plane: Some(batch.place.plane),
                shift: Some(batch.place.shift.to_array().into()),
                all_worlds: Some(batch.all_worlds),
                mesh: batch.mesh,
                dressing: batch.material.map(Dressing::Material),
                shadows: matches!(batch.kind, BatchKind::Meshes | BatchKind::Suns).then_some(batch.shadows),
                origin_3d: Some(batch.place.origin_3d.to_array().into()),
            }),
            rows: batch.rows() as u32,
            style: batch.style.as_ref().map(|style| style.set.clone()),
        });
        let tilemaps = scene.tilemaps.iter().map(|(id, tilemap)| TilemapInfo {
            tilemap: Some(SetTilemap {
                id,
                sheet: tilemap.place.sheet,
                parent: Some(tilemap.parent),
                layer: Some(tilemap.place.layer),
                layout: Some(tilemap.grid.layout),
                origin: Some(tilemap.place.origin.to_array().into()),
                scale: Some(tilemap.scale),
                blend: tilemap.place.blend.into(),
                tint: Some(tilemap.tint),
                visible: Some(tilemap.place.visible),
                per_world: Some(tilemap.per_world),
                plane: Some(tilemap.place.plane),
                shift: Some(tilemap.place.shift.to_array().into()),
                tile_id: Some(tilemap.tile_id),
            }),
        });
        let parallaxes = scene.parallaxes.iter().map(|(_, parallax)| ParallaxInfo {
            parallax: Some(parallax.set),
            uv: Some(scene.uv(parallax, 0).to_array().into()),
        });
        let layers = scene.layers.iter().map(|(number, layer)| SetLayer {
            layer: number,
            sort: layer.sort.into(),
            screen: Some(layer.screen),
            anchor: Some(layer.anchor.to_array().into()),
            visible: Some(!layer.hidden),
            nesting: layer.inside.map(Nesting::Inside),
            focusing: layer.focus.map(|focus| Focusing::Focus(focus.to_array().into())),
        });
        let settings = &scene.settings;
        Ok(Listing {
            scenes: self.scenes.keys().copied().collect(),
            sheets: self.sheets.iter().map(|(id, sheet)| sheet.info(id)).collect(),
            views: views.collect(),
            batches: batches.collect(),
            tilemaps: tilemaps.collect(),
            parallaxes: parallaxes.collect(),
            layers: layers.collect(),
            groups: scene
                .groups
                .iter()
                .map(|(group, &layer)| SetGroup { group, layer: Some(layer) })
                .collect(),
            effects: scene.effects.iter().map(|(_, effect)| SetEffect::clone(effect)).collect(),
            layer_cameras: scene
                .layer_cameras
                .iter()
                .map(|(_, camera)| SetLayerCamera::clone(camera))
                .collect(),
            fonts: self.fonts.iter().map(|(id, _)| id).collect(),
            meshes: self.meshes.iter().map(|(id, mesh)| MeshInfo { id, ..mesh.info.clone() }).collect(),
            materials: self.materials.iter().map(|(id, _)| id).collect(),
            lighting: Some(scene.lighting().clone()),
            scene: Some(SetScene {
                culling: settings.culling.into(),
                y_up: Some(settings.ground.is_y_up()),
                worlds: Some(settings.worlds),
                tick_rate: Some(settings.clock.rate),
                isometric: settings.ground.message(),
                interpolate: Some(settings.clock.interpolate),
            }),
        })
    }
}
