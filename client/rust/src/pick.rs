//! The ids at a place in a view.

use multiplane_proto::{self as proto, Frame};

use crate::connection::timeless;
use crate::{Pending, View};

/// Some of a view's pixels, from its top left.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Pick(proto::Pick);

impl Pick {
    pub fn point(x: i32, y: i32) -> Pick {
        Pick::rect(x, y, 1, 1)
    }

    pub fn rect(x: i32, y: i32, width: u32, height: u32) -> Pick {
        Pick(proto::Pick { x, y, width: Some(width), height: Some(height), view: 0, camera: 0 })
    }

    /// A place in the view's list of cameras. The default is the first.
    pub fn camera(self, camera: u32) -> Pick {
        Pick(proto::Pick { camera, ..self.0 })
    }
}

/// A pick is about the last frame that was sent, at the fraction that was last drawn. It ends no tick, and
/// queued changes stay queued.
impl View {
    /// The id on top at a pixel.
    pub fn pick(&self, x: i32, y: i32) -> Pending<Option<u32>> {
        self.pick_rect(x, y, 1, 1).map(|ids| ids.first().copied())
    }

    /// The ids that can be seen in a rectangle: each once, the topmost first.
    pub fn pick_rect(&self, x: i32, y: i32, width: u32, height: u32) -> Pending<Vec<u32>> {
        self.picks([Pick::rect(x, y, width, height)]).map(|mut picked| picked.pop().unwrap_or_default())
    }

    /// As [`View::pick_rect`], for many places and any cameras in one round trip.
    pub fn picks(&self, picks: impl IntoIterator<Item = Pick>) -> Pending<Vec<Vec<u32>>> {
        let picks = picks.into_iter().map(|pick| proto::Pick { view: self.id, ..pick.0 }).collect();
        let answer = self.scene.connection.ask(Frame { picks, ..timeless(self.scene.id, Vec::new()) });
        answer.map(|answer| answer.picked.into_iter().map(|picked| picked.ids).collect())
    }
}
