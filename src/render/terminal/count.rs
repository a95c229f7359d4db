//! `ctxplan count` as text.

use super::Draw;
use super::screen::{BOLD, Screen, ScreenCell};
use crate::model::figure::plural;
use crate::model::{Tokenizer, Tokens, size};
use crate::report::count::{Count, CountedFile};

impl Draw for Count {
    fn draw(&self, screen: &mut Screen) {
        let vocabulary = match self.tokenizer {
            Tokenizer::ClaudeV3 | Tokenizer::ClaudeV47 => &self.model,
            Tokenizer::O200k => "OpenAI's o200k",
            Tokenizer::Cl100k => "OpenAI's cl100k",
        };
        let total =
            format!("{} {}", size::grouped(self.total), if self.total == Tokens(1) { "token" } else { "tokens" });
        if self.files.len() == 1 {
            return screen.paragraph(0, BOLD, &format!("{total}, counted for {vocabulary}"));
        }
        screen.paragraph(
            0,
            BOLD,
            &format!("{total} in {}, counted for {vocabulary}", plural(self.files.len(), "file")),
        );
        let row = |file: &CountedFile| {
            let name = match file.path.as_str() {
                CountedFile::STANDARD_INPUT => "standard input".to_owned(),
                path => screen.short_path(path, &self.project),
            };
            let share = size::percent(file.tokens, self.total);
            vec![ScreenCell::right(size::grouped(file.tokens)), ScreenCell::right(share), ScreenCell::path(name)]
        };
        let rows: Vec<_> = self.files.iter().map(row).collect();
        screen.table(2, &rows);
    }
}
