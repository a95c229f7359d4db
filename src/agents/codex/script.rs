//! The tools that a script of the `exec` tool uses, as far as its JavaScript shows that without being run.

use foldhash::HashMap;
use serde_json::{Map, Value};

/// One use of a tool in a script.
pub(super) struct ScriptedUse {
    pub(super) tool: String,
    /// The values that are written out, by their keys. A value without a key is under `input`.
    pub(super) arguments: Map<String, Value>,
}

#[derive(PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Text(String),
    Mark(char),
}

pub(super) fn uses(script: &str) -> Vec<ScriptedUse> {
    let tokens = tokens(script);
    let (mut constants, mut found) = (HashMap::default(), Vec::new());
    for at in 0..tokens.len() {
        match &tokens[at..] {
            [Token::Word(name), Token::Mark('='), Token::Text(text), ..] => _ = constants.insert(*name, text.as_str()),
            [Token::Word("tools"), Token::Mark('.'), Token::Word(tool), Token::Mark('('), rest @ ..] => {
                let end = rest.iter().position(|token| matches!(token, Token::Mark('(' | ')'))).unwrap_or(rest.len());
                found.push(ScriptedUse { tool: (*tool).to_owned(), arguments: arguments(&rest[..end], &constants) });
            }
            _ => {}
        }
    }
    found
}

fn arguments(tokens: &[Token], constants: &HashMap<&str, &str>) -> Map<String, Value> {
    let value = |token: &Token| match token {
        Token::Text(text) => Some(Value::from(text.as_str())),
        Token::Word(word) => {
            word.parse::<u64>().ok().map(Value::from).or_else(|| constants.get(word).copied().map(Value::from))
        }
        Token::Mark(_) => None,
    };
    let member = |part: &[Token]| match part {
        [only] if tokens.len() == 1 => Some(("input".to_owned(), value(only)?)),
        [shorthand @ Token::Word(key)] => Some(((*key).to_owned(), value(shorthand)?)),
        [Token::Word(key), Token::Mark(':'), own] => Some(((*key).to_owned(), value(own)?)),
        [Token::Text(key), Token::Mark(':'), own] => Some((key.clone(), value(own)?)),
        _ => None,
    };
    tokens.split(|token| matches!(token, Token::Mark('{' | '}' | ','))).filter_map(member).collect()
}

fn tokens(script: &str) -> Vec<Token<'_>> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    let (mut rest, mut tokens) = (script.trim_start(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let (token, length) = match first {
            '/' if rest.starts_with("//") => (None, rest.find('\n').unwrap_or(rest.len())),
            '"' | '\'' | '`' => {
                let (text, length) = string(rest, first);
                (Some(Token::Text(text)), length)
            }
            _ if is_in_word(first) => {
                let length = rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
                (Some(Token::Word(&rest[..length])), length)
            }
            _ => (Some(Token::Mark(first)), first.len_utf8()),
        };
        tokens.extend(token);
        rest = rest[length..].trim_start();
    }
    tokens
}

/// Gives the value of the string at the start, and its length in the script.
fn string(source: &str, quote: char) -> (String, usize) {
    let (mut text, mut letters) = (String::new(), source.char_indices().skip(1));
    while let Some((at, letter)) = letters.next() {
        match letter {
            _ if letter == quote => return (text, at + 1),
            '\\' => text.extend(letters.next().map(|(_, escaped)| match escaped {
                'n' => '\n',
                't' => '\t',
                other => other,
            })),
            _ => text.push(letter),
        }
    }
    (text, source.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(script: &str) -> Vec<(String, Value)> {
        uses(script).into_iter().map(|own| (own.tool, own.arguments.into())).collect()
    }

    #[test]
    fn keys_can_be_bare_quoted_or_shorthand() {
        let script =
            r#"const cmd = 'ls "a b"'; await tools.exec_command({cmd, "workdir": `/w`, max_output_tokens: 900});"#;
        let arguments = serde_json::json!({"cmd": "ls \"a b\"", "workdir": "/w", "max_output_tokens": 900});
        assert_eq!(found(script), [("exec_command".to_owned(), arguments)]);
    }

    #[test]
    fn a_tool_that_a_string_names_is_not_used() {
        let script = r#"const patch = "+ tools.push(x)\n"; // tools.web(1)
            text(await tools.apply_patch(patch));"#;
        assert_eq!(found(script), [("apply_patch".to_owned(), serde_json::json!({"input": "+ tools.push(x)\n"}))]);
    }
}
