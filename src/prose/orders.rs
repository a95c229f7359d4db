//! Telling orders from descriptions, by their wording.
//!
//! What is reported to the user must be an order, and what is moved must not be one. So there are two tests: a strict
//! one, [`is_order`], and a generous one, [`force`], which takes in all that the first does.

use super::wording::Wording;
use crate::model::text::is_among;

const PROHIBITION: &str = "never|must not|mustn t|under no circumstances|forbidden|prohibited|do not ever|\
    don t ever|jamais|interdit|interdite|interdiction|en aucun cas|ne doit pas|禁止|严禁|嚴禁|切勿|绝不|絕不|绝对不|\
    絕對不|永远不|永遠不|千万不|不得|不准|不许";
const DEMAND: &str = "always|must|do not|don t|toujours|obligatoire|ne pas|必须|必須|务必|務必|不要|始终|始終";
/// These are an order only at the head of a clause: "never block", but "it never blocks".
const ADVERBS: &str = "never|always|do not|don t";
/// What may stand before such a word in an order.
const ADDRESSES: &str = "you we and but or so then please should must shall may can will ever claude agent agents \
    to just also therefore";
const CLAUSE_MARKS: [char; 13] = [',', ';', ':', '(', '—', '–', '|', '*', '.', '!', '-', '→', '\n'];

const MAY_BIND: &str = "dont|not allowed|not permitted|should not|shouldn t|shall|may not|not to|banned|avoid|\
    off limits|refrain|under any circumstances|mandatory|is required|are required|required to|every time|each time|\
    at all times|before every|before each|before any|after every|after each|after any|every session|each session|\
    every commit|ask before|ask first|make sure|be sure to|no exceptions|non negotiable*|only ever|without asking|\
    without approval|without permission|without explicit|\
    evite*|doit|doivent|dois|devez|il faut|imperati*|interdit*|obligatoire*|systematiquement|proscri*|\
    不能|不可|不应|不應|不允许|不允許|不使用|勿|避免|禁用|总是|總是|一律|一定要|必需|每次|只能|永远|永遠|强制|強制";
const STRESSED: [&str; 9] = ["IMPORTANT", "CRITICAL", "REQUIRED", "ONLY", "NOT ", "STOP", "❌", "🚫", "⛔"];
/// At the start of a sentence.
const DENYING_OPENERS: &str = "no ne n aucun aucune pas 别 別 important critical warning caution attention";
const COMMANDING_OPENERS: &str = "only invoke lead strip use prefer keep run follow write add put place name check ensure ask tell confirm \
    verify read update create call treat return handle validate wrap document test commit push stick favor favour \
    pass import define set make leave remove delete include start stop reply answer respond suggest surface report \
    utilise utiliser utilisez prefere preferer preferez respecter respectez suivre suivez lancer lancez verifier \
    verifiez ecrire ecrivez ajouter ajoutez reponds repondre repondez";
/// An imperative in a sentence that starts so holds whenever its moment comes.
const MOMENTS: &str = "before after whenever every each avant apres chaque";
const CONDITIONS: &str = "when if for to on quand si pour";
const OPENING_BYTES: usize = 48;
const MAY_COMMAND: &str = "should|need to|needs to|have to|devrait|请|請|应该|應該|应当|需要|优先|優先|统一|統一|使用";
/// Under such a heading, everything binds.
const BINDING_HEADINGS: &str = "critical|important|invariant*|must|golden rule*|hard rule*|iron|absolute|\
    guardrail*|routing|trigger*|behaviour|behavior|communication|tone|how to work|safety|policy|required|constraint*|restriction*|donts|don ts|anti pattern*|antipattern*|\
    before you touch|before you start|before starting|read first|read this first|session start|highest priority|\
    critique*|regles d or|contrainte*|触发|必读|必讀|重要|最高优先级|最高優先級|铁律|红线|约束";

/// How much a text may tell the model to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Force {
    Description,
    /// A plain imperative, such as "Use table-driven tests".
    Advice,
    /// A prohibition, or an order that is marked as holding at all times.
    Order,
}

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
                verb.ends_with('s') && !verb.ends_with("ss") && verb != "alias" && !opens(sentence, COMMANDING_OPENERS);
            before.words().last().is_none_or(|word| is_among(word, ADDRESSES)) && !is_inflected
                || before.has(cues)
                || after.has(cues)
        }
        None => true,
    };
    let is_shouted = || ["NEVER", "ALWAYS"].iter().any(|word| sentence.contains(word));
    let mut clauses = sentence.split(CLAUSE_MARKS).map(Wording::of).filter(|clause| clause.has(cues));
    clauses.any(|clause| is_command(clause) || is_shouted())
}

pub(crate) fn force(text: &str) -> Force {
    let wording = Wording::of(text);
    let is_stressed = |bold: &str| opens(bold, "every all") || (bold.ends_with('.') && opens(bold, COMMANDING_OPENERS));
    if may_bind(&wording, text) || text.split("**").skip(1).step_by(2).any(is_stressed) {
        return Force::Order;
    }
    let least = if wording.has(MAY_COMMAND) { Force::Advice } else { Force::Description };
    let sentences =
        text.split(['|', '\n', '。', '，', '?']).flat_map(|part| part.split(". ")).flat_map(|part| part.split("** "));
    sentences.map(force_of_openings).fold(least, Force::max)
}

/// By the first word of a sentence, and of each of its clauses.
fn force_of_openings(sentence: &str) -> Force {
    let parts = || sentence.split([':', ';', '：', '—', '→']);
    let is_conditional = opens(sentence, MOMENTS) || opens(sentence, CONDITIONS);
    let is_imperative = parts().any(|part| opens(part, COMMANDING_OPENERS) || opens(part, DENYING_OPENERS))
        || (is_conditional && sentence.split(',').any(|clause| opens(clause, COMMANDING_OPENERS)));
    if sentence.split([':', '：']).any(|part| opens(part, DENYING_OPENERS))
        || (is_imperative && opens(sentence, MOMENTS))
    {
        Force::Order
    } else if is_imperative {
        Force::Advice
    } else {
        Force::Description
    }
}

fn opens(clause: &str, openers: &str) -> bool {
    let wording = Wording::of(&clause[..clause.floor_char_boundary(OPENING_BYTES)]);
    let mut words = wording.words().skip_while(|word| word.parse::<u8>().is_ok());
    // A lone "No" is a table's answer.
    words.next().is_some_and(|word| is_among(word, openers)) && words.next().is_some()
}

fn may_bind(wording: &Wording, text: &str) -> bool {
    [PROHIBITION, DEMAND, MAY_BIND].iter().any(|cues| wording.has(cues))
        || STRESSED.iter().any(|mark| text.contains(mark))
}

/// In a program only a comment can give an order, and not by marking an example as wrong.
pub(crate) fn binds_in_code(line: &str, language: &str) -> bool {
    let is_prose = is_among(language, "text txt md markdown plaintext") || language.is_empty();
    let comment = || ["#", "//", "-- ", "/*", "<!--"].iter().filter_map(|mark| line.find(mark)).min();
    let said = if is_prose { Some(line) } else { comment().map(|start| &line[start..]) };
    said.is_some_and(|words| may_bind(&Wording::of(words), &words.replace('❌', "")))
}

pub(crate) fn is_binding_heading(title: &str) -> bool {
    let wording = Wording::of(title);
    may_bind(&wording, title) || wording.has(BINDING_HEADINGS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_is_no_order_but_is_kept_like_one() {
        for statement in ["Most buyers never haggle.", "It never blocks.", "Prices always include tax."] {
            assert!(!is_order(statement) && force(statement) == Force::Order, "{statement}");
        }
        for order in ["Never haggle.", "Use cents, never floats.", "You must ask.", "Ne poussez jamais.", "禁止推送"]
        {
            assert!(is_order(order) && force(order) == Force::Order, "{order}");
        }
    }

    #[test]
    fn imperatives_are_advice() {
        let forces = ["- Prefer fakes.", "| Cached | No |", "No default exports.", "Ne pousse rien."].map(force);
        assert_eq!(forces, [Force::Advice, Force::Description, Force::Order, Force::Order]);
    }
}
