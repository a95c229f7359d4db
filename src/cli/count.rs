//! `ctxplan count`.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rayon::prelude::*;

use super::context::Context;
use super::options::Options;
use crate::agents::locate;
use crate::facts::models::ModelSpec;
use crate::model::error::describe;
use crate::model::text::{FilePath, Name};
use crate::model::{Notice, Notices, Result, Tokenizer, paths};
use crate::read::files;
use crate::report::count::{Count, CountedFile};
use crate::tokens::Counter;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan count CLAUDE.md docs/*.md       Each file, and the total
  git diff | ctxplan count                Standard input
  ctxplan count --model claude-opus-4-6   With the vocabulary of models before 4.7")]
pub(super) struct Args {
    /// Files to count; - is standard input [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub(super) fn run(Args { mut files }: Args, options: Options) -> Result<ExitCode> {
    if files.is_empty() {
        if io::stdin().is_terminal() {
            bail!("there is nothing to count; name a file, or pipe text in");
        }
        files.push(CountedFile::STANDARD_INPUT.into());
    }
    let mut notices = Notices::default();
    let context = Context::open(options, &mut notices)?;
    let model = choose_model(&context, &mut notices);
    let tokenizer = context.tokenizer(&model);

    let count = |file: &PathBuf| count_file(file, tokenizer, &context.env.cwd);
    // One file is not worth starting the threads for.
    let results = if let [file] = &files[..] { vec![count(file)] } else { files.par_iter().map(count).collect() };
    if let Some(Err(error)) = results.first().filter(|_| results.iter().all(Result::is_err)) {
        bail!("cannot count {}: {}", files[0], describe(error));
    }
    let mut counted = Vec::new();
    for (file, result) in files.iter().zip(results) {
        match result {
            Ok((file, notice)) => {
                counted.push(file);
                notices.extend(notice);
            }
            Err(error) => notices.push(locate::unreadable(&context.env.cwd.join(file), &error.into())),
        }
    }
    let total = counted.iter().map(|file| file.tokens).sum();
    let report =
        Count { model: Name::new(model.id), tokenizer, project: FilePath::of(&context.env.cwd), total, files: counted };
    context.show(&context.seal(report, notices))?;
    Ok(ExitCode::SUCCESS)
}

fn choose_model(context: &Context, notices: &mut Notices) -> ModelSpec {
    let settings = context.settings(Some(&context.env.cwd), notices);
    let asked = context.options.model.as_deref().map(|name| settings.resolve_alias(name)).or_else(|| settings.model());
    let model = context.facts.model(asked.as_deref().unwrap_or("default"));
    notices.extend(model.notice());
    model
}

fn count_file(file: &Path, tokenizer: Tokenizer, cwd: &Path) -> io::Result<(CountedFile, Option<Notice>)> {
    let (path, bytes) = if file == Path::new(CountedFile::STANDARD_INPUT) {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes)?;
        (CountedFile::STANDARD_INPUT.to_owned(), bytes)
    } else {
        (paths::resolve(&paths::text(file), &paths::text(cwd)), files::read_bytes(file)?)
    };
    let (content, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    let message = "some bytes are not UTF-8, and count as replacement characters; if it is text, save it as UTF-8";
    let notice = is_damaged.then(|| Notice::new("invalid-encoding", message).in_file(&path));
    Ok((CountedFile { path: FilePath::new(path), tokens: Counter::new(tokenizer).count(&content) }, notice))
}
