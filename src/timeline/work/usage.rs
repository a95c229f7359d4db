//! Ranking by use, where older uses count for less.

use foldhash::HashMap;

/// A use counts half after this many tool calls.
const HALF_LIFE: f64 = 40.0;
const MOST_ENTRIES: usize = 1000;

#[derive(Debug)]
pub(super) struct UseCounts<T> {
    entries: HashMap<String, UseCount<T>>,
    now: f64,
}

#[derive(Debug)]
struct UseCount<T> {
    /// The logarithm of the weight, in half-lives since the start, so that no entry needs ageing.
    level: f64,
    latest: T,
}

impl<T> Default for UseCounts<T> {
    fn default() -> Self {
        Self { entries: HashMap::default(), now: 0.0 }
    }
}

impl<T> UseCounts<T> {
    pub(super) fn tick(&mut self) {
        self.now += 1.0 / HALF_LIFE;
    }

    pub(super) fn note(&mut self, key: &str, latest: T) {
        if self.entries.len() >= MOST_ENTRIES {
            let mut levels: Vec<f64> = self.entries.values().map(|entry| entry.level).collect();
            let middle = *levels.select_nth_unstable_by(MOST_ENTRIES / 2, f64::total_cmp).1;
            self.entries.retain(|_, entry| entry.level > middle);
        }
        let weight = self.entries.get(key).map_or(0.0, |entry| (entry.level - self.now).exp2());
        self.entries.insert(key.to_owned(), UseCount { level: self.now + (weight + 1.0).log2(), latest });
    }

    pub(super) fn knows(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub(super) fn forget(&mut self, key: &str) {
        self.entries.remove(key);
    }

    /// The most used first.
    pub(super) fn ranked(&self) -> impl Iterator<Item = (&str, &T)> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by(|one, other| other.1.level.total_cmp(&one.1.level).then(one.0.cmp(other.0)));
        entries.into_iter().map(|(key, entry)| (key.as_str(), &entry.latest))
    }
}
