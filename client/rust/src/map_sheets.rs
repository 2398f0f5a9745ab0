//! The sheets that a scene's maps made. The daemon keeps sheets by session, so it is the SDK that frees
//! these with their scene.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, Pending, Scene, Sheet};

/// By id, or `None` once the scene is freed.
type Sheets = Option<HashMap<u32, Sheet>>;

pub(crate) struct MapSheets(Mutex<Sheets>);

impl Default for MapSheets {
    fn default() -> MapSheets {
        MapSheets(Mutex::new(Some(HashMap::new())))
    }
}

impl Scene {
    pub(crate) fn map_sheets(&self) -> Result<MutexGuard<'_, Sheets>, Error> {
        // A fork may have been made while another thread held the lock.
        self.connection.mailbox()?;
        Ok(self.map_sheets.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Frees those that are still there, and that nothing uses.
pub(crate) fn release(sheets: &HashMap<u32, Sheet>) -> Pending<()> {
    let sent: Vec<_> = sheets.values().filter_map(Sheet::free_unless_queued).collect();
    Pending::new(async {
        for answer in sent {
            match answer.await {
                Ok(_) | Err(Error::Rejected(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    })
}
