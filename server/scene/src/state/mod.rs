//! What a session holds between frames, and how commands change it.

mod batch;
mod column;
mod ids;
mod listing;
mod scene;
mod sheet;
mod stage;
mod table;
mod view;
mod worlds;

pub(crate) use batch::{Batch, Edit, Rows, Selection};
pub(crate) use column::{Column, Page};
pub(crate) use scene::Scene;
pub(crate) use sheet::{Sheet, SheetFrame};
pub use stage::Stage;
pub(crate) use view::{Camera, View};
pub(crate) use worlds::ByWorld;
