//! Telling orders from descriptions, by their wording.
//!
//! It misses many, so what it finds may be a warning or hold a change back, and what it does not find proves nothing.

use super::lists::LISTS;
use super::wording::Wording;

const PROHIBITION: &str = "never|must not|mustn t|under no circumstances|forbidden|prohibited|do not ever|\
    don t ever|jamais|interdit|interdite|interdiction|en aucun cas|ne doit pas|禁止|严禁|嚴禁|切勿|绝不|絕不|绝对不|\
    絕對不|永远不|永遠不|千万不|不得|不准|不许";
const DEMAND: &str = "always|must|do not|don t|toujours|obligatoire|ne pas|必须|必須|务必|務必|不要|始终|始終";
/// These are an order only at the head of a clause: "never block", but "it never blocks".
const ADVERBS: &str = "never|always|do not|don t";
const CLAUSE_MARKS: [char; 13] = [',', ';', ':', '(', '—', '–', '|', '*', '.', '!', '-', '→', '\n'];

const OPENING_BYTES: usize = 48;

/// Whether a sentence forbids something outright.
pub(crate) fn forbids(sentence: &str) -> bool {
    commands(sentence, PROHIBITION) || ["DO NOT", "DON'T", "NE PAS"].iter().any(|cue| sentence.contains(cue))
}

pub(crate) fn is_order(sentence: &str) -> bool {
    forbids(sentence) || commands(sentence, DEMAND)
}

fn commands(sentence: &str, cues: &str) -> bool {
    let is_command = |clause: Wording| match clause.split_at(ADVERBS) {
        Some((before, after)) => {
            let verb = after.words().next().unwrap_or_default();
            // After an imperative it is a plural: "use cents, never floats".
            let is_inflected =
                verb.ends_with('s') && !verb.ends_with("ss") && verb != "alias" && !opens_with_command(sentence);
            before.words().last().is_none_or(|word| LISTS.addresses.has(word)) && !is_inflected
                || before.has(cues)
                || after.has(cues)
        }
        None => true,
    };
    let is_shouted = || ["NEVER", "ALWAYS"].iter().any(|word| sentence.contains(word));
    let mut clauses = sentence.split(CLAUSE_MARKS).map(Wording::of).filter(|clause| clause.has(cues));
    clauses.any(|clause| is_command(clause) || is_shouted())
}

fn opens_with_command(clause: &str) -> bool {
    let wording = Wording::of(&clause[..clause.floor_char_boundary(OPENING_BYTES)]);
    let mut words = wording.words().skip_while(|word| word.parse::<u8>().is_ok());
    words.next().is_some_and(|word| LISTS.commanding_openers.has(word)) && words.next().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_is_no_order() {
        for statement in ["Most buyers never haggle.", "It never blocks.", "Prices always include tax."] {
            assert!(!is_order(statement), "{statement}");
        }
        for order in ["Never haggle.", "Use cents, never floats.", "You must ask.", "Ne poussez jamais.", "禁止推送"]
        {
            assert!(is_order(order), "{order}");
        }
    }
}
