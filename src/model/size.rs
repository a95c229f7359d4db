//! Token figures as people type and read them.

use super::{Figure, Tokens};

/// The smallest window that the client accepts.
pub(crate) const SMALLEST_WINDOW: Tokens = Tokens(100_000);

/// Parses `200000`, `200,000`, `500k`, `150.5K` or `1M`.
pub(crate) fn parse(text: &str) -> Result<Tokens, String> {
    let plain = text.trim().replace([',', '_'], "").to_ascii_lowercase();
    let (digits, scale) = match (plain.strip_suffix('k'), plain.strip_suffix('m')) {
        (Some(digits), _) => (digits, 1e3),
        (_, Some(digits)) => (digits, 1e6),
        _ => (plain.as_str(), 1.0),
    };
    let is_decimal = digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    match digits.parse::<f64>() {
        Ok(number) if is_decimal && number * scale <= 1e12 => Ok(Tokens::from_float((number * scale).round())),
        _ => Err("write a size such as 200000, 500k or 1M".to_owned()),
    }
}

/// Parses a window as `/autocompact` does: a bare number from 100 to 1000 counts thousands.
pub(crate) fn parse_window(text: &str) -> Result<Tokens, String> {
    match parse(text)? {
        thousands @ Tokens(100..=1000) if !text.ends_with(['k', 'K', 'm', 'M']) => Ok(thousands * 1000),
        tokens if tokens >= SMALLEST_WINDOW => Ok(tokens),
        _ => Err("a window is at least 100k; write it as 250k, 250 or 1M".to_owned()),
    }
}

/// `840`, `1.9k`, `341k` or `1.2M`.
pub(crate) fn short(Tokens(tokens): Tokens) -> Figure {
    let scaled = |unit: f64, suffix: char| {
        let figure = format!("{:.1}", tokens as f64 / unit);
        format!("{}{suffix}", figure.trim_end_matches(".0"))
    };
    Figure(match tokens {
        0..1000 => tokens.to_string(),
        1000..9950 => scaled(1e3, 'k'),
        9950..999_500 => format!("{}k", (tokens + 500) / 1000),
        999_500..999_950_000 => scaled(1e6, 'M'),
        _ => scaled(1e9, 'B'),
    })
}

/// As [`short`], with a minus sign when negative.
pub(crate) fn short_signed(tokens: i64) -> Figure {
    let sign = if tokens < 0 { "-" } else { "" };
    Figure(format!("{sign}{}", short(Tokens(tokens.unsigned_abs()))))
}

/// `26,900`.
pub(crate) fn grouped(number: impl Into<u64>) -> Figure {
    let number = number.into();
    Figure(match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    })
}

/// `42%`, `0.4%` or `<0.1%`.
pub(crate) fn percent<T: Into<u64>>(part: T, whole: T) -> Figure {
    let (part, whole) = (part.into(), whole.into());
    let share = 100.0 * part as f64 / whole.max(1) as f64;
    Figure(match share {
        _ if part == 0 => "0%".to_owned(),
        ..0.05 => "<0.1%".to_owned(),
        ..9.95 => format!("{share:.1}%"),
        _ => format!("{share:.0}%"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_parse_as_the_client_takes_them() {
        let accepted =
            [("200", 200_000), ("250K", 250_000), ("0.3M", 300_000), ("150.5k", 150_500), ("200,000", 200_000)];
        for (text, tokens) in accepted {
            assert_eq!(parse_window(text), Ok(Tokens(tokens)));
        }
        for text in ["50k", "99", "1001", "", "1e9", "-200k", "nan"] {
            assert!(parse_window(text).is_err(), "{text}");
        }
    }

    #[test]
    fn figures_shorten_without_a_false_digit() {
        let shown =
            [999, 1000, 1949, 9960, 341_400, 999_600, 1_250_000].map(|tokens| short(Tokens(tokens)).to_string());
        assert_eq!(shown, ["999", "1k", "1.9k", "10k", "341k", "1M", "1.2M"]);
        assert_eq!(grouped(Tokens(1_026_900)).as_str(), "1,026,900");
    }
}
