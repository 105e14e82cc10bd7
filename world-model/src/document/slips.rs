//! Guessing what was meant, where the guess must seldom be wrong.

/// The name among `known` that `written` is a slip for. It is stricter than `nearest`, since it is for names that need
/// no declaration and so may be right as they are. Of several, it gives the first in the alphabet.
pub fn slip_for<S: AsRef<str>>(written: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    let lower = written.to_lowercase();
    let is_slip = |name: &str| {
        if name == written || name.len().abs_diff(written.len()) > 4 || written.len() > 64 {
            return false;
        }
        let other = name.to_lowercase();
        let is_swap = || strsim::levenshtein(&lower, &other) == 2;
        let is_long = lower.chars().count().max(other.chars().count()) > 3;
        other == lower
            || (strsim::osa_distance(&lower, &other) == 1 && (is_long || is_swap()) && stem(&lower) != stem(&other))
    };
    known.into_iter().filter(|name| is_slip(name.as_ref())).map(|name| name.as_ref().to_owned()).min()
}

/// Without what numbers a series: `guard2` and `team_b` are no slips for `guard1` and `team_a`.
fn stem(name: &str) -> String {
    let lettered = name.rsplit_once(['_', '-', ' ']).filter(|(_, last)| last.chars().count() == 1);
    lettered.map_or(name, |(stem, _)| stem).replace(|c: char| c.is_ascii_digit(), "")
}

/// `10m`, for a text that ends in `10 minutes`.
pub(crate) fn short_duration(text: &str) -> Option<String> {
    const UNITS: [(&str, &[&str]); 4] = [
        ("s", &["s", "sec", "secs", "second", "seconds"]),
        ("m", &["m", "min", "mins", "minute", "minutes"]),
        ("h", &["h", "hr", "hrs", "hour", "hours"]),
        ("d", &["d", "day", "days"]),
    ];
    let before = text.trim_end_matches(char::is_alphabetic);
    let word = text[before.len()..].to_lowercase();
    let (unit, _) = UNITS.iter().find(|(_, words)| words.contains(&word.as_str()))?;
    let number = before.trim_end().rsplit(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    number.parse::<f64>().ok().map(|_| format!("{number}{unit}"))
}
