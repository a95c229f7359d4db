//! Telling what a machine drew at random from words that a person joined.

const SHORTEST_RANDOM: usize = 10;
/// From this length on, how a string is chopped up says enough by itself.
const SHORTEST_CHOPPY: usize = 16;
const MOST_WORDS_IN_A_KEY: usize = 3;

/// Whether it holds a string that was drawn from both cases.
pub(super) fn is_random(value: &str) -> bool {
    value.len() >= SHORTEST_RANDOM && runs(value).any(|run| has_both_cases(run) && is_wordless(run))
}

/// Whether most of it was drawn from digits and the letters of one case.
pub(super) fn is_opaque(value: &str) -> bool {
    let is_drawn = |run: &str| count(run, u8::is_ascii_digit) > 1 && count(run, u8::is_ascii_alphabetic) > 2;
    let is_mostly_drawn = runs(value).any(|run| run.len() * 2 > value.len() && is_drawn(run) && is_wordless(run));
    // After this many words, it is the digest in the name of a cache or a build.
    let is_described = || runs(value).filter(|run| run.len() > 2 && !has_digit(run)).count() > MOST_WORDS_IN_A_KEY;
    is_uuid(value) || (is_mostly_drawn && !is_described())
}

pub(super) fn is_uuid(value: &str) -> bool {
    value.len() == 36 && value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

pub(super) fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// The stretches of letters and digits.
pub(super) fn runs(value: &str) -> impl Iterator<Item = &str> {
    value.split(|letter: char| !letter.is_ascii_alphanumeric())
}

fn count(run: &str, test: fn(&u8) -> bool) -> usize {
    run.bytes().filter(test).count()
}

fn has_both_cases(run: &str) -> bool {
    // One capital is no evidence: it starts a word, or parts a date from its time.
    count(run, u8::is_ascii_uppercase) > 1 && count(run, u8::is_ascii_lowercase) > 0 && !run.starts_with("0x")
}

fn is_wordless(run: &str) -> bool {
    if run.len() < SHORTEST_RANDOM {
        return false;
    }
    let share = |part: usize| part as f64 / run.len() as f64;
    let pieces = run.as_bytes().chunk_by(|last, next| is_same_kind(last, next) || continues_word(last, next)).count();
    let words = run.as_bytes().chunk_by(continues_word).filter(|stretch| is_pronounceable(stretch));
    let in_words = share(words.map(<[u8]>::len).sum());
    let is_choppy = (has_digit(run) && share(pieces) > 0.33) || share(count(run, u8::is_ascii_uppercase)) > 0.35;
    let most_in_words = if has_digit(run) { 0.55 } else { 0.45 };
    // A name with an acronym or a number in it has few words too, but also few pieces.
    pieces >= 4 && (in_words < most_in_words || (is_choppy && run.len() >= SHORTEST_CHOPPY && in_words < 0.7))
}

fn continues_word(last: &u8, next: &u8) -> bool {
    last.is_ascii_alphabetic() && next.is_ascii_lowercase()
}

fn is_same_kind(one: &u8, other: &u8) -> bool {
    (one.is_ascii_digit(), one.is_ascii_uppercase()) == (other.is_ascii_digit(), other.is_ascii_uppercase())
}

/// A pronounceable stretch has a vowel, and neither a pile of consonants nor several rare letters.
fn is_pronounceable(stretch: &[u8]) -> bool {
    let is_vowel = |letter: &u8| b"aeiouyAEIOU".contains(letter);
    let rare_letters = stretch.iter().filter(|letter| b"jqxzJQXZ".contains(letter)).count();
    let has_pile = stretch.split(is_vowel).any(|consonants| consonants.len() > 4);
    stretch.len() >= 3 && stretch.iter().any(is_vowel) && !has_pile && rare_letters < 2
}
