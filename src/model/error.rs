//! What ends a command, as messages: an error is masked and redacted like any other output.

use std::io;

use serde_json::error::Category;

use super::Message;
use super::message::joined;
use super::text::Words;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns an error, given as for `message!`.
macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::model::Error::from(message!($($message)*)))
    };
}

/// Returns an error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            bail!($($message)*);
        }
    };
}

#[derive(Debug)]
pub(crate) struct Error {
    cause: Message,
    /// What was being done, innermost first.
    attempts: Vec<Message>,
    /// The single faults, where there are several.
    pub(crate) details: Vec<Message>,
    pub(crate) is_broken_pipe: bool,
}

impl Error {
    pub(crate) fn listing(cause: Message, details: Vec<Message>) -> Self {
        Self { details, ..cause.into() }
    }

    /// What went wrong, without what was being done.
    pub(crate) fn cause(&self) -> &Message {
        &self.cause
    }

    pub(crate) fn message(&self) -> Message {
        joined(self.attempts.iter().rev().chain([&self.cause]), ": ")
    }
}

impl<E: std::error::Error + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        let error: &(dyn std::error::Error + 'static) = &error;
        let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
        let is_broken_pipe = kind == Some(io::ErrorKind::BrokenPipe);
        Self { cause: describe(error), attempts: Vec::new(), details: Vec::new(), is_broken_pipe }
    }
}

/// An error of the system or of a library. Unless it is known to hold none of its input, it counts as a quotation.
pub(crate) fn describe(error: &(dyn std::error::Error + 'static)) -> Message {
    if let Some(own) = error.downcast_ref::<Message>() {
        return own.clone();
    }
    if let Some(system) = error.downcast_ref::<io::Error>() {
        return system.get_ref().map_or_else(|| Message::fixed(system), |inner| describe(inner));
    }
    match error.downcast_ref::<serde_json::Error>() {
        Some(json) if matches!(json.classify(), Category::Syntax | Category::Eof) => Message::fixed(json),
        _ => Words::new(error.to_string().trim_end()).into(),
    }
}

/// Says what was being done when a result failed, or what is wrong when a value is missing.
pub(crate) trait Explain<T>: Sized {
    fn with_context(self, message: impl FnOnce() -> Message) -> Result<T>;

    fn context(self, own_words: &'static str) -> Result<T> {
        self.with_context(|| own_words.into())
    }
}

impl<T, E: Into<Error>> Explain<T> for Result<T, E> {
    fn with_context(self, message: impl FnOnce() -> Message) -> Result<T> {
        self.map_err(|error| {
            let mut error = error.into();
            error.attempts.push(message());
            error
        })
    }
}

impl<T> Explain<T> for Option<T> {
    fn with_context(self, message: impl FnOnce() -> Message) -> Result<T> {
        self.ok_or_else(|| message().into())
    }
}
