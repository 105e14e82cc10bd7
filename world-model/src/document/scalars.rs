//! Reading one value. Each reader reports a mistake and returns `None`.

use super::csv::is_ambiguous;
use super::place::Style;
use super::{Content, Diagnostics, Node, short_duration};
use crate::base::{Name, Pos, Time, Type};

impl Node {
    /// Reports that `what` was expected here.
    pub fn expected<T>(&self, what: &str, example: &str, diags: &mut Diagnostics) -> Option<T> {
        let found = match (&self.content, self.spelling()) {
            (_, Some(text)) => format!("`{}`", text.chars().take(60).collect::<String>()),
            (Content::List(_), _) => "a list".into(),
            (Content::Map(_), _) => "a map".into(),
            _ => "nothing".into(),
        };
        let is_unspaced_key = |text: &str| {
            text.split_once(':').is_some_and(|(key, _)| key.chars().all(|c| c.is_ascii_lowercase() || c == '_'))
        };
        let is_spelt_out = |text: &&Name| Time::parse_seconds(text).is_none() && text.split_whitespace().count() <= 2;
        let short = self.spelling().filter(is_spelt_out).and_then(|text| short_duration(text));
        let hint = match self.spelling() {
            Some(text) if text.starts_with(['“', '‘', '„']) => "use straight quotes: \"".into(),
            Some(text) if what.starts_with("a duration") && short.is_some() && !text.starts_with('-') => {
                format!("write `{}`", short.unwrap_or_default())
            }
            Some(text) if is_unspaced_key(text) => "a key needs a space after its colon".into(),
            _ => format!("for example: {example}"),
        };
        diags.error(self, "wrong_type", format!("expected {what}, found {found}")).hint(hint);
        None
    }

    /// A map's entries, each with its `key()`. Null has none.
    pub fn entries(&self, diags: &mut Diagnostics) -> &[Node] {
        match &self.content {
            Content::Map(entries) => entries,
            Content::Null => &[],
            _ => self.expected("a map", "{key: value}", diags).unwrap_or_default(),
        }
    }

    /// Any scalar, as it was spelt: `007` and `true` are good ids.
    pub fn text(&self, diags: &mut Diagnostics) -> Option<Name> {
        self.spelling().cloned().or_else(|| self.expected("text", "\"ada\"", diags))
    }

    /// Text that is not empty.
    pub fn name(&self, diags: &mut Diagnostics) -> Option<Name> {
        self.spelling().filter(|text| !text.is_empty()).cloned().or_else(|| self.expected("a name", "ada", diags))
    }

    /// One name or a list of them.
    pub fn names(&self, diags: &mut Diagnostics) -> Vec<Name> {
        self.items().iter().filter_map(|item| item.name(diags)).collect()
    }

    pub(crate) fn number(&self, diags: &mut Diagnostics) -> Option<f64> {
        match &self.content {
            Content::Number(number, _) => Some(*number),
            Content::Text(text) if self.is_in_sheet() && is_ambiguous(text) => {
                let (whole, decimal) = (text.replace([',', '.'], ""), format!("{text}0"));
                let message = format!("`{text}` may have a decimal mark or a mark between thousands");
                diags.error(self, "ambiguous_number", message).hint(format!("write {decimal} or {whole}"));
                return None;
            }
            _ => self.spelling().and_then(|text| text.trim().parse().ok()).filter(|number: &f64| number.is_finite()),
        }
        .or_else(|| self.expected("a number", "2.5", diags))
    }

    /// A number from `low` to `high`, inclusive.
    pub fn number_in(&self, low: f64, high: f64, diags: &mut Diagnostics) -> Option<f64> {
        let number = self.number(diags)?;
        if (low..=high).contains(&number) {
            return Some(number);
        }
        let bound = if number < low { format!("{low} or more") } else { format!("{high} or less") };
        diags.error(self, "out_of_range", format!("{number} is out of range")).hint(format!("use {bound}"));
        None
    }

    /// A whole number, which may be written `41.0`.
    pub fn whole(&self, low: i64, high: i64, diags: &mut Diagnostics) -> Option<i64> {
        if let Some(exact) = self.spelling().and_then(|text| text.parse().ok()).filter(|n| (low..=high).contains(n)) {
            return Some(exact);
        }
        let number = self.number_in(low as f64, high as f64, diags)?;
        if number.fract() == 0.0 { Some(number as i64) } else { self.expected("a whole number", "3", diags) }
    }

    /// Any 64 bits, signed or not.
    pub fn seed(&self, diags: &mut Diagnostics) -> Option<u64> {
        self.spelling()
            .and_then(|text| text.parse().ok())
            .or_else(|| self.whole(i64::MIN, i64::MAX, diags).map(|seed| seed as u64))
    }

    /// Also `yes` and `no`, or `on` and `off`, without quotes, and in a spreadsheet 1 and 0.
    pub fn bool(&self, diags: &mut Diagnostics) -> Option<bool> {
        if let Content::Bool(value, _) = self.content {
            return Some(value);
        }
        match (self.spelling().map(|text| text.to_ascii_lowercase()).as_deref(), &self.place.style) {
            (Some("true"), _) | (Some("yes" | "on"), Style::Plain | Style::Sheet) | (Some("1" | "y"), Style::Sheet) => {
                Some(true)
            }
            (Some("false"), _)
            | (Some("no" | "off"), Style::Plain | Style::Sheet)
            | (Some("0" | "n"), Style::Sheet) => Some(false),
            _ => self.expected("true or false", "true", diags),
        }
    }

    /// Seconds, or `90s`, `5m`, `2h`, `3d`; not negative.
    pub fn duration(&self, diags: &mut Diagnostics) -> Option<Time> {
        let seconds = match &self.content {
            Content::Number(seconds, _) => Some(*seconds),
            _ => self.spelling().and_then(|text| Time::parse_seconds(text)),
        };
        match seconds {
            Some(seconds) if (0.0..=Time::LAST.seconds()).contains(&seconds) => Some(Time::from_seconds(seconds)),
            _ => self.expected("a duration of 0 or more", "90, 90s, 5m, 2h or 3d", diags),
        }
    }

    /// A duration of at least a millisecond.
    pub fn period(&self, diags: &mut Diagnostics) -> Option<Time> {
        let period = self.duration(diags)?;
        if period > Time::ZERO { Some(period) } else { self.expected("a duration above 0", "10s", diags) }
    }

    /// A time of day, up to `24:00`.
    pub fn clock(&self, diags: &mut Diagnostics) -> Option<Time> {
        self.spelling()
            .and_then(|text| Time::parse_clock(text))
            .or_else(|| self.expected("a time of day", "\"08:30\"", diags))
    }

    pub fn pos(&self, diags: &mut Diagnostics) -> Option<Pos> {
        if !matches!(self.items().len(), 2 | 3) {
            return self.expected("2 or 3 coordinates", "[3, 4]", diags);
        }
        let (mut pos, errors) = (Pos::default(), diags.errors());
        for (coordinate, item) in pos.0.iter_mut().zip(self.items()) {
            *coordinate = item.number_in(-Pos::LIMIT, Pos::LIMIT, diags).unwrap_or(0.0);
        }
        (diags.errors() == errors).then_some(pos)
    }

    /// One of a few words; `what` names them in the message.
    pub fn choice<T: Clone>(&self, what: &str, choices: &[(&str, T)], diags: &mut Diagnostics) -> Option<T> {
        let word = self.text(diags)?;
        diags.find(self, what, &word, choices.iter().map(|(name, _)| name)).map(|place| choices[place].1.clone())
    }

    /// As `choice`, for words that stand for themselves.
    pub fn one_of<'w>(&self, what: &str, words: &[&'w str], diags: &mut Diagnostics) -> Option<&'w str> {
        let word = self.text(diags)?;
        diags.find(self, what, &word, words.iter()).map(|place| words[place])
    }

    /// A type's name; a plural is a list.
    pub fn ty(&self, diags: &mut Diagnostics) -> Option<Type> {
        self.one_of("type", &Type::NAMES, diags).and_then(Type::named)
    }
}
