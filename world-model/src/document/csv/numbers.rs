//! Numbers as spreadsheets in any country write them.

/// The decimal mark of a table, which decides what `1,234` and `1.234` mean. None if that cannot be told.
pub(super) fn decimal_mark<'a>(cells: impl Iterator<Item = &'a str>, separator: u8) -> Option<char> {
    let (mut point, mut comma) = (false, false);
    for cell in cells {
        let (with_point, with_comma) = (read(cell, '.').is_some(), read(cell, ',').is_some());
        point |= with_point && !with_comma;
        comma |= with_comma && !with_point;
    }
    match (point, comma) {
        (true, false) => Some('.'),
        // A table with commas between its cells is more likely to hold a stray "1,5" than to mean it throughout.
        (false, true) if separator != b',' => Some(','),
        _ => None,
    }
}

/// The number in a cell, if it is one and has only one meaning.
pub(super) fn number(cell: &str, mark: Option<char>, separator: u8) -> Option<f64> {
    match (read(cell, '.'), read(cell, ',')) {
        (Some(with_point), Some(with_comma)) if with_point != with_comma => match mark {
            Some(',') => Some(with_comma),
            Some(_) => Some(with_point),
            // Semicolons are what spreadsheets use where the comma is the decimal mark.
            None => (separator != b';' && !cell.contains(',')).then_some(with_point),
        },
        (with_point, with_comma) => with_point.or(with_comma),
    }
}

/// Whether `text` is a number with either decimal mark.
pub(in crate::document) fn is_ambiguous(text: &str) -> bool {
    matches!((read(text, '.'), read(text, ',')), (Some(with_point), Some(with_comma)) if with_point != with_comma)
}

/// The number, if `mark` is the decimal mark and any other marks stand between thousands.
fn read(cell: &str, mark: char) -> Option<f64> {
    if cell.len() > 1000 || !cell.starts_with(|c: char| c.is_ascii_digit() || "+-−.,".contains(c)) {
        return None;
    }
    if cell.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-' || (byte == b'.' && mark == '.')) {
        return cell.parse().ok().filter(|number: &f64| number.is_finite());
    }
    let (cell, percent) = cell.strip_suffix('%').map_or((cell, false), |rest| (rest.trim_end(), true));
    let (sign, cell) =
        cell.strip_prefix(['-', '−']).map_or(("", cell.strip_prefix('+').unwrap_or(cell)), |rest| ("-", rest));
    let (digits, exponent) = cell.split_once(['e', 'E']).unwrap_or((cell, "0"));
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split(['.', ',', ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let (first, thousands) = groups.split_first()?;
    let grouped =
        matches!(first.len(), 1..=3) && !first.starts_with('0') && thousands.iter().all(|group| group.len() == 3);
    let all_digits = groups.iter().chain([&fraction]).all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
    if !all_digits || !(grouped || thousands.is_empty()) {
        return None;
    }
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - if percent { 2 } else { 0 };
    format!("{sign}{}.{fraction}e{exponent}", groups.concat()).parse().ok().filter(|number: &f64| number.is_finite())
}
