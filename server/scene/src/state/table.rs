//! A map that can take back its changes. This is what makes a frame a transaction.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use multiplane_proto::{Error, limits};

/// The first change to an entry in a transaction saves a clone of it, so values must be cheap to
/// clone. The cost of a transaction follows what it touches, not what the table holds.
pub(crate) struct Table<K, V> {
    entries: BTreeMap<K, V>,
    before: BTreeMap<K, Option<V>>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Table { entries: BTreeMap::new(), before: BTreeMap::new() }
    }
}

impl<K: Ord + Copy, V: Clone> Table<K, V> {
    pub fn get(&self, key: K) -> Option<&V> {
        self.entries.get(&key)
    }

    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        let value = self.entries.get_mut(&key)?;
        self.before.entry(key).or_insert_with(|| Some(value.clone()));
        Some(value)
    }

    /// Adds or replaces an entry. `what` names the entries, should there be too many.
    pub fn insert(&mut self, key: K, value: V, what: &str) -> Result<(), Error> {
        let old = self.entries.insert(key, value);
        self.before.entry(key).or_insert(old);
        Error::check_limit("id", what, self.entries.len() as u64, limits::OBJECTS)
    }

    /// For a table that has a limit of its own, which `make` checks.
    pub fn get_or_make(&mut self, key: K, make: impl FnOnce() -> Result<V, Error>) -> Result<&mut V, Error> {
        let (entry, before) = (self.entries.entry(key), self.before.entry(key));
        match entry {
            Entry::Occupied(entry) => {
                before.or_insert_with(|| Some(entry.get().clone()));
                Ok(entry.into_mut())
            }
            Entry::Vacant(entry) => {
                before.or_insert(None);
                Ok(entry.insert(make()?))
            }
        }
    }

    /// The entries from `first` on.
    pub fn from(&self, first: K) -> impl Iterator<Item = (K, &V)> {
        self.entries.range(first..).map(|(key, value)| (*key, value))
    }

    /// Returns whether there was such an entry.
    pub fn remove(&mut self, key: K) -> bool {
        let Some(old) = self.entries.remove(&key) else { return false };
        self.before.entry(key).or_insert(Some(old));
        true
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.entries.iter().map(|(key, value)| (*key, value))
    }

    /// The entries touched in this transaction, as they were and as they are.
    pub fn changes(&self) -> impl Iterator<Item = (K, Option<&V>, Option<&V>)> {
        self.before.iter().map(|(key, before)| (*key, before.as_ref(), self.entries.get(key)))
    }

    pub fn change_where(&mut self, test: impl Fn(&V) -> bool, change: impl Fn(&mut V)) {
        for (key, value) in self.entries.iter_mut().filter(|(_, value)| test(value)) {
            self.before.entry(*key).or_insert_with(|| Some(value.clone()));
            change(value);
        }
    }

    pub fn for_each_changed(&mut self, mut visit: impl FnMut(K, &mut V)) {
        for key in self.before.keys() {
            self.entries.get_mut(key).into_iter().for_each(|value| visit(*key, value));
        }
    }

    /// Ends the transaction, keeping its changes or taking them back.
    pub fn finish(&mut self, keep: bool) {
        for (key, before) in std::mem::take(&mut self.before).into_iter().filter(|_| !keep) {
            match before {
                Some(value) => self.entries.insert(key, value),
                None => self.entries.remove(&key),
            };
        }
    }
}
