//! Telling a client what it has.

use multiplane_proto::{
    BatchInfo, CameraWorlds, Error, Filter, Listing, SetBatch, SetLayer, SetView, SheetInfo, ViewInfo,
};

use super::Stage;

impl Stage {
    /// What the session and one of its scenes hold.
    pub fn list(&self, scene: u32) -> Result<Listing, Error> {
        let scene = self.scene(scene)?;
        let sheets = self.sheets.iter().map(|(id, sheet)| SheetInfo {
            id,
            width: sheet.size[0],
            height: sheet.size[1],
            frames: sheet.frames.len() as u32,
            filter: if sheet.linear { Filter::Linear } else { Filter::Nearest }.into(),
            names: sheet.names.clone(),
        });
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
                channels_first: Some(view.channels_first),
            }),
            camera: Some(view.cameras[0].message(view.center(&view.cameras[0]))),
        });
        let batches = scene.batches.iter().map(|(id, batch)| BatchInfo {
            batch: Some(SetBatch {
                id,
                sheet: Some(batch.sheet),
                layer: Some(batch.layer),
                sort: scene.sort(batch.layer).into(),
                blend: batch.blend.into(),
                origin: Some(batch.origin.to_array().into()),
                visible: Some(batch.visible),
            }),
            rows: batch.rows() as u32,
        });
        Ok(Listing {
            scenes: self.scenes.keys().copied().collect(),
            sheets: sheets.collect(),
            views: views.collect(),
            batches: batches.collect(),
            layers: scene.layers.iter().map(|(layer, &sort)| SetLayer { layer, sort: sort.into() }).collect(),
            y_up: scene.settings.y_up,
            worlds: scene.settings.worlds,
        })
    }
}
