//! Finished timelines, kept in the user's cache folder so that each transcript is read once.
//!
//! An entry is a [`EntryHeader`] and then a timeline with its notices. Whatever goes wrong with one, the transcript is read.

use std::hash::{BuildHasher, Hash};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use etcetera::BaseStrategy;
use foldhash::HashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::agents::locate;
use crate::cli::context::Context;
use crate::cli::write;
use crate::model::message::WithRoles;
use crate::model::text::{FilePath, Name};
use crate::model::{Agent, Message, Notice, Notices, Result};
use crate::read::files;
use crate::timeline::{Costs, Depth, Loader, Timeline};

/// No header is longer, since no path is.
const HEADER_BYTES: usize = 4200;

/// A depth of timeline that the cache can hold.
pub(crate) trait Cached: Depth + Serialize + DeserializeOwned {
    /// The extension of its entries.
    const KIND: &str;

    fn unmasked(&self) -> impl Iterator<Item = &str>;
}

impl Cached for Timeline {
    const KIND: &str = "calls";

    fn unmasked(&self) -> impl Iterator<Item = &str> {
        self.unmasked_names()
    }
}

impl Cached for Costs {
    const KIND: &str = "costs";

    fn unmasked(&self) -> impl Iterator<Item = &str> {
        self.unmasked_names()
    }
}

#[derive(Serialize, Deserialize)]
struct EntryHeader<'a> {
    /// It comes first, so that every release can tell when an entry's transcript is gone.
    #[serde(borrow)]
    transcript: &'a Path,
    /// The hash of all that the timeline depends on.
    inputs: u64,
    checksum: u64,
}

/// A notice with nothing left out, which its JSON form does not promise.
#[derive(Serialize, Deserialize)]
struct StoredNotice(String, #[serde(with = "WithRoles")] Message, Option<FilePath>, Option<usize>, Option<String>);

/// Loads timelines, through the cache where there is one.
pub(crate) struct CachingLoader<'a> {
    context: &'a Context,
    cache: Option<CacheFolder>,
}

struct CacheFolder {
    folder: PathBuf,
    /// The hash of the program, the facts and the flags that a timeline depends on.
    edition: u64,
    /// The stems of the entries whose transcripts this run has seen.
    seen: Mutex<HashSet<String>>,
    /// The names that are known to hold no secret. Sessions have many in common.
    harmless: Mutex<HashSet<u64>>,
}

impl<'a> CachingLoader<'a> {
    pub(crate) fn new(context: &'a Context) -> Self {
        Self { context, cache: CacheFolder::open(context) }
    }

    pub(crate) fn load<D: Cached>(&self, path: &Path, notices: &mut Notices) -> Result<D> {
        let loader = self.context.of(Agent::of(path))?.loader();
        let timeline = match &self.cache {
            Some(cache) => cache.load(loader, path, notices)?,
            None => D::read(loader, path, notices)?,
        };
        Ok(loader.complete(timeline, notices))
    }

    /// Removes the entries whose transcripts are gone.
    pub(crate) fn finish(self) {
        let Some(CacheFolder { folder, seen, .. }) = self.cache else { return };
        let seen = seen.into_inner().unwrap_or_else(PoisonError::into_inner);
        let unseen = files::entries(&folder).filter(|entry| !seen.contains(&locate::id_of(entry)));
        unseen.filter(|entry| has_transcript(entry) != Some(true)).for_each(|entry| drop(write::remove(&entry)));
    }
}

impl CacheFolder {
    fn open(context: &Context) -> Option<Self> {
        if context.options.no_cache || context.options.is_demo {
            return None;
        }
        let program = files::stamp(&std::env::current_exe().ok()?)?;
        let facts = format!("{:?}", (context.config.overrides().ok()?, context.options.tokenizer));
        Some(Self {
            folder: etcetera::base_strategy::choose_native_strategy().ok()?.cache_dir().join("ctxplan/timelines"),
            edition: hash((program, facts)),
            seen: Mutex::default(),
            harmless: Mutex::default(),
        })
    }

    fn load<D: Cached>(&self, loader: Loader, transcript: &Path, notices: &mut Notices) -> Result<D> {
        // The stamps are taken before the reading, so that a write in between makes the entry stale and not wrong.
        let others: Vec<_> = loader.facts.agent.draws_on(transcript).iter().map(|file| files::stamp(file)).collect();
        let stamps = (files::stamp(transcript), others);
        let inputs = hash((self.edition, transcript.as_os_str(), stamps));
        let stem = format!("{:016x}", hash(transcript.as_os_str()));
        let entry = self.folder.join(format!("{stem}.{}", D::KIND));
        if let Some((timeline, stored)) = stored::<D>(&entry, inputs) {
            self.seen.lock().unwrap_or_else(PoisonError::into_inner).insert(stem);
            notices.extend(stored.into_iter().map(Notice::from));
            return Ok(timeline);
        }
        let mut own = Notices::default();
        let outcome = D::read(loader, transcript, &mut own);
        let storable = outcome.as_ref().ok().filter(|timeline| self.has_no_secret(*timeline));
        let bytes = storable.and_then(|timeline| encoded(timeline, &own, transcript, inputs));
        if bytes.is_some_and(|bytes| write::disposable(&entry, &bytes).is_ok()) {
            self.seen.lock().unwrap_or_else(PoisonError::into_inner).insert(stem);
        } else {
            let _ = write::remove(&entry);
        }
        notices.extend(own);
        outcome
    }

    /// A timeline holds paths and names as they are, so one with a secret among them is not stored.
    fn has_no_secret(&self, timeline: &impl Cached) -> bool {
        let path = timeline.as_ref().path.to_string_lossy();
        let mut names: foldhash::HashMap<u64, &str> =
            timeline.unmasked().chain([&*path]).map(|name| (hash(name), name)).collect();
        let harmless = || self.harmless.lock().unwrap_or_else(PoisonError::into_inner);
        let known = harmless();
        names.retain(|name, _| !known.contains(name));
        drop(known);
        let is_harmless = names.values().all(|name| Name::new(name).as_str() == *name);
        harmless().extend(names.into_keys().filter(|_| is_harmless));
        is_harmless
    }
}

/// It is the same in every run of one program, and no other program uses that one's entries.
fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

fn encoded(timeline: &impl Cached, notices: &Notices, transcript: &Path, inputs: u64) -> Option<Vec<u8>> {
    let notices: Vec<StoredNotice> = notices.iter().cloned().map(StoredNotice::from).collect();
    let body = postcard::to_stdvec(&(timeline, notices)).ok()?;
    let header = postcard::to_stdvec(&EntryHeader { transcript, inputs, checksum: hash(&body[..]) }).ok()?;
    Some([header, body].concat())
}

fn stored<D: Cached>(entry: &Path, inputs: u64) -> Option<(D, Vec<StoredNotice>)> {
    let bytes = files::read_bytes(entry).ok()?;
    let (header, body): (EntryHeader, _) = postcard::take_from_bytes(&bytes).ok()?;
    let is_valid = header.inputs == inputs && header.checksum == hash(body);
    is_valid.then(|| postcard::from_bytes(body).ok())?
}

/// Gives `None` for a file that is no entry, such as the draft of a run that was killed.
fn has_transcript(entry: &Path) -> Option<bool> {
    let mut start = Vec::with_capacity(HEADER_BYTES);
    files::open(entry).ok()?.take(HEADER_BYTES as u64).read_to_end(&mut start).ok()?;
    let (transcript, _): (&Path, _) = postcard::take_from_bytes(&start).ok()?;
    Some(entry.extension().is_some() && transcript.is_file())
}

impl From<Notice> for StoredNotice {
    fn from(Notice { code, message, path, line, flaw }: Notice) -> Self {
        Self(code.into(), message, path, line, flaw.map(String::from))
    }
}

impl From<StoredNotice> for Notice {
    fn from(StoredNotice(code, message, path, line, flaw): StoredNotice) -> Self {
        Self { code: code.into(), message, path, line, flaw: flaw.map(Into::into) }
    }
}
