//! Items as the cache stores them. Many share a topic, which is written once and is shared again when it is read.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Item, Topic};

/// Stands in until an item is given its own topic.
pub(super) fn no_topic() -> Arc<Topic> {
    static NONE: LazyLock<Arc<Topic>> = LazyLock::new(Arc::default);
    Arc::clone(&NONE)
}

pub(super) fn serialize<S: Serializer>(items: &[Item], serializer: S) -> Result<S::Ok, S::Error> {
    let (mut topics, mut places) = (Vec::new(), HashMap::default());
    let place_of = |item: &Item| {
        *places.entry(Arc::as_ptr(&item.topic)).or_insert_with(|| {
            topics.push(Arc::clone(&item.topic));
            topics.len() - 1
        })
    };
    let places: Vec<usize> = items.iter().map(place_of).collect();
    (topics, places, items).serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Item>, D::Error> {
    let (topics, places, mut items) = <(Vec<Arc<Topic>>, Vec<usize>, Vec<Item>)>::deserialize(deserializer)?;
    for (item, place) in items.iter_mut().zip(places) {
        item.topic = Arc::clone(topics.get(place).ok_or_else(|| D::Error::custom("an item has no topic"))?);
    }
    Ok(items)
}
