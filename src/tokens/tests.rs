use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::marking::Edges;
use super::vocabulary::{V3, V4_7, Vocabulary};
use super::{Counter, memo, plain};
use crate::model::{Tokenizer, Tokens};

/// Fragments that meet at every kind of edge that the marking and the cuts tell apart.
#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    " ", " ", " ", "    ", "\n", "\t", "\r", "\0", "'", "'", "’", "“", ".", "=", "(", "1", "123456", "s", "ll", "the",
    "The", "HTTP", "WiFi", "getElementsByTagName", "é", "É", "e\u{301}", "\u{338}", "İ", "ẞ", "Привет", "क", "ा", "्",
    "\u{E4D}", "\u{E32}", "\u{E38}", "\u{1100}", "\u{1161}", "한", "文", "。", "？", "→", "⚖", "\u{FE0F}", "😀", "²", "١",
    "२", "\u{A0}", "\u{3000}", "\u{E000}", "\u{200D}",
];

fn texts() -> impl Strategy<Value = String> {
    let fragment = prop_oneof![
        20 => prop::sample::select(FRAGMENTS).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(fragment, 0..80).prop_map(|fragments| fragments.concat())
}

fn count_plainly(vocabulary: &Vocabulary, text: &str) -> u64 {
    plain::count(vocabulary, text, Edges::default(), &mut Vec::new())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn the_memo_equals_the_plain_counter(text in texts()) {
        for vocabulary in [&V3, &V4_7] {
            let expected = count_plainly(vocabulary, &text);
            prop_assert_eq!(memo::count(vocabulary, &text), expected);
            prop_assert_eq!(memo::count(vocabulary, &text), expected, "from a warm memo");
        }
    }

    #[test]
    fn counts_add_up_across_a_line_break(first in texts(), second in texts()) {
        let mut counter = Counter::new(Tokenizer::ClaudeV47);
        let (first, second) = (first + "\n", format!("#{second}"));
        prop_assert_eq!(counter.count(&format!("{first}{second}")), counter.count(&first) + counter.count(&second));
    }
}

/// The expected counts are ctok 1.3.0's, less its message frame.
#[test]
fn counts_equal_ctok() {
    let cases = [
        ("Hello, world!", 4, 6),
        ("It's the user's 'own' WiFi, ISN'T it?", 18, 21),
        ("fn total(cents: u64) -> u64 {\r\n    cents * 1_000 / 12345\r\n}", 28, 32),
        ("L’été dernier, Éloïse a reçu « deux œufs » à 3 €.", 27, 29),
        ("Le re\u{301}sume\u{301}", 4, 5),
        ("请把购物车的金额四舍五入到分，然后运行测试。", 23, 23),
        ("Done ✅ 👩\u{200D}💻 ⚠️ 🇫🇷", 26, 27),
        ("x\n    12→const MAX_RETRIES = 3;", 15, 19),
    ];
    for (text, v3, v4_7) in cases {
        assert_eq!(Counter::new(Tokenizer::ClaudeV3).count(text).0, v3, "v3: {text}");
        assert_eq!(Counter::new(Tokenizer::ClaudeV47).count(text).0, v4_7, "v4.7: {text}");
    }
}

#[test]
fn every_group_of_three_digits_is_one_token() {
    for digits in (1..=3).flat_map(|width| (0..10_u32.pow(width)).map(move |n| format!("{n:00$}", width as usize))) {
        assert_eq!((count_plainly(&V3, &digits), count_plainly(&V4_7, &digits)), (1, 1), "{digits}");
    }
}

#[test]
fn a_long_run_costs_its_longest_pieces() {
    assert_eq!(Counter::new(Tokenizer::ClaudeV3).count(&"\n".repeat(128 * 100)), Tokens(100));
    assert_eq!(Counter::new(Tokenizer::ClaudeV47).count(&" ".repeat(16 * 1000)), Tokens(1000));
}

#[test]
fn openai_vocabularies_survive_a_million_spaces() {
    let mut counter = Counter::new(Tokenizer::O200k);
    assert_eq!(counter.count("hello world"), Tokens(2));
    // Its longest piece is 128 spaces.
    assert_eq!(counter.count(&" ".repeat(1 << 20)).0, (1 << 20) / 128);
}

#[test]
fn openai_chunks_add_up_to_the_whole() {
    let pieces = ["a", "It", "s", "'", "7", "1234", " ", "  ", "\n", "\r\n", "\t", "/", ".", "(", "é", "语", "\u{a0}"];
    let libraries = [
        (Tokenizer::O200k, tiktoken_rs::o200k_base_singleton()),
        (Tokenizer::Cl100k, tiktoken_rs::cl100k_base_singleton()),
    ];
    for number in 0..pieces.len().pow(4) {
        let text: String = (0..4).map(|place| pieces[number / pieces.len().pow(place) % pieces.len()]).collect();
        for (tokenizer, library) in libraries {
            assert_eq!(Counter::new(tokenizer).count(&text).0, library.encode_ordinary(&text).len() as u64, "{text:?}");
        }
    }
}
