//! The meshes and lamps that a view sees.

use multiplane_proto::Frame;

use crate::connection::timeless;
use crate::{Pending, View};

/// The rows of one batch whose boxes are in one camera's view. Others may be in front of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visible {
    /// A place in the view's list of cameras.
    pub camera: u32,
    /// [`Batch::id`](crate::Batch::id) of a batch of meshes or lamps.
    pub batch: u32,
    /// Row numbers, in order.
    pub rows: Vec<u32>,
    /// What each of them is in an id image.
    pub ids: Vec<u32>,
}

impl View {
    /// Sends the scene's queued changes, and lists what is then in view, by camera and then by batch. It ends
    /// no tick, and needs no picture and no adapter.
    pub fn visible(&self) -> Pending<Vec<Visible>> {
        let frame = Frame { visible: vec![self.id], ..timeless(self.scene.id, Vec::new()) };
        let unpack = |bytes: &[u8]| bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        self.scene.connection.frame(frame).map(move |answer| {
            let lists = answer.visible.iter().map(|list| Visible {
                camera: list.camera,
                batch: list.batch,
                rows: unpack(&list.rows),
                ids: unpack(&list.ids),
            });
            lists.collect()
        })
    }
}
