//! The textures that a list's quads name, gathered from all threads.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Weak};

use foldhash::HashMap;
use multiplane_proto::Error;

use crate::draw::{DrawList, SCRATCH, Texture};

#[derive(Default)]
pub(super) struct Textures {
    found: Mutex<Found>,
    /// Those of the last list, should it be drawn again.
    last: Vec<Weak<Texture>>,
    /// Those of them that were made for it, which nothing else keeps.
    kept: Vec<Arc<Texture>>,
}

#[derive(Default)]
struct Found {
    all: Vec<Arc<Texture>>,
    by_address: HashMap<usize, u16>,
    made: Vec<Arc<Texture>>,
}

impl Textures {
    pub fn index(&self, texture: &Arc<Texture>) -> u16 {
        let Found { all, by_address, .. } = &mut *self.lock();
        *by_address.entry(Arc::as_ptr(texture).addr()).or_insert_with(|| {
            all.push(Arc::clone(texture));
            (all.len() - 1) as u16
        })
    }

    /// Keeps a place for one that is still being made.
    pub fn reserve(&self) -> usize {
        static BLANK: LazyLock<Arc<Texture>> = LazyLock::new(|| Arc::new(Texture::with_room(0, 0)));
        let all = &mut self.lock().all;
        all.push(Arc::clone(&BLANK));
        all.len() - 1
    }

    pub fn fill(&self, place: usize, texture: Texture) {
        let Found { all, made, .. } = &mut *self.lock();
        all[place] = Arc::new(texture);
        made.push(Arc::clone(&all[place]));
    }

    /// Moves them to a list.
    pub fn finish(&mut self, list: &mut DrawList) -> Result<(), Error> {
        let Found { all, by_address, made } =
            &mut *self.found.get_mut().unwrap_or_else(|poisoned| poisoned.into_inner());
        by_address.clear();
        self.kept = std::mem::take(made);
        list.textures.append(all);
        self.last.clear();
        self.last.extend(list.textures.iter().map(Arc::downgrade));
        Error::check_limit(
            "render",
            "sheets, heat maps and pieces of text in a frame",
            self.last.len() as u64,
            SCRATCH.into(),
        )
    }

    /// Gives the last list its textures back, unless any is gone.
    pub fn restore(&self, list: &mut DrawList) -> bool {
        list.textures.extend(self.last.iter().map_while(Weak::upgrade));
        list.textures.len() == self.last.len()
    }

    fn lock(&self) -> MutexGuard<'_, Found> {
        self.found.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}
