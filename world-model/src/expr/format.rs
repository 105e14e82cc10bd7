//! f-strings: `f"{a.id} owes {a.debt:,.2f}"`.

use super::compile::Compiler;
use super::syntax::Ast;
use super::{Eval, Expr, Fault, Function};
use crate::base::{Name, Type, Value, json_number};

/// What stands after a field's colon: `[[fill]align][+][0][width][,][.digits][kind]`.
#[derive(Default)]
struct FieldFormat {
    fill: Option<char>,
    align: Option<char>,
    sign: bool,
    zeros: bool,
    width: usize,
    commas: bool,
    digits: Option<usize>,
    kind: Option<char>,
}

impl FieldFormat {
    fn parse(text: &str) -> Option<Self> {
        let (mut format, mut chars) = (Self::default(), text.chars().peekable());
        let is_align = |c: &char| "<>^".contains(*c);
        format.fill = text.chars().nth(1).filter(is_align).and_then(|_| chars.next());
        format.align = chars.next_if(is_align);
        (format.sign, format.zeros) = (chars.next_if_eq(&'+').is_some(), chars.next_if_eq(&'0').is_some());
        let number = |chars: &mut std::iter::Peekable<std::str::Chars>| {
            std::iter::from_fn(|| chars.next_if(char::is_ascii_digit)).take(3).collect::<String>().parse().ok()
        };
        (format.width, format.commas) = (number(&mut chars).unwrap_or(0), chars.next_if_eq(&',').is_some());
        if chars.next_if_eq(&'.').is_some() {
            format.digits = Some(number(&mut chars)?);
        }
        format.kind = chars.next_if(|c| "fd%s".contains(*c));
        let needs_kind = format.digits.is_some() && !matches!(format.kind, Some('f' | '%'));
        (chars.next().is_none() && !needs_kind).then_some(format)
    }

    fn is_numeric(&self) -> bool {
        self.sign || self.zeros || self.commas || matches!(self.kind, Some('f' | 'd' | '%'))
    }

    /// Its sign, and the rest.
    fn number(&self, number: f64) -> (&'static str, String) {
        let (size, digits) = (number.abs(), self.digits.unwrap_or(6));
        let mut text = match self.kind {
            _ if size.is_infinite() => "inf".into(),
            Some('f') => format!("{size:.digits$}"),
            Some('%') => format!("{:.digits$}%", size * 100.0),
            Some('d') => format!("{size:.0}"),
            _ => json_number(size).to_string(),
        };
        let whole = text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len());
        (1..whole).rev().filter(|at| self.commas && (whole - at) % 3 == 0).for_each(|at| text.insert(at, ','));
        (
            if number < 0.0 {
                "-"
            } else if self.sign {
                "+"
            } else {
                ""
            },
            text,
        )
    }

    fn apply(&self, value: &Value, eval: &Eval) -> String {
        let (sign, text) = match value {
            Value::Number(number) => self.number(*number),
            other => ("", shown(other, eval, false)),
        };
        let spare = self.width.saturating_sub(sign.len() + text.chars().count());
        let fill = |count| self.fill.unwrap_or(if self.zeros { '0' } else { ' ' }).to_string().repeat(count);
        let before = match self.align {
            None if self.zeros => return format!("{sign}{}{text}", fill(spare)),
            Some('^') => spare / 2,
            Some('>') => spare,
            None if matches!(value, Value::Number(_)) => spare,
            _ => 0,
        };
        format!("{}{sign}{text}{}", fill(before), fill(spare - before))
    }
}

/// As Python shows it. An entity is its id.
fn shown(value: &Value, eval: &Eval, in_list: bool) -> String {
    match value {
        Value::Number(number) => json_number(*number).to_string(),
        Value::Bool(value) => if *value { "True" } else { "False" }.into(),
        Value::Text(text) if in_list => format!("'{text}'"),
        Value::Text(text) => text.to_string(),
        Value::Entity(entity) if eval.world.exists(*entity) => eval.world.id(*entity).to_string(),
        Value::Entity(_) => "nobody".into(),
        Value::List(items) => {
            format!("[{}]", items.iter().map(|item| shown(item, eval, true)).collect::<Vec<_>>().join(", "))
        }
    }
}

/// Each value is followed by its format.
pub(super) fn run(eval: &mut Eval, args: &[Value]) -> Result<Value, Fault> {
    let mut text = String::new();
    for pair in args.chunks_exact(2) {
        let part =
            pair[1].text().and_then(|format| FieldFormat::parse(format)).unwrap_or_default().apply(&pair[0], eval);
        eval.spend(part.len())?;
        text += &part;
    }
    Ok(Value::Text(text.into()))
}

impl Compiler<'_> {
    pub(super) fn format(&mut self, parts: &[(Ast, Name)]) -> Expr {
        let mut args = Vec::new();
        for (ast, format) in parts {
            let parsed = FieldFormat::parse(format);
            if parsed.is_none() {
                self.error(&ast.span, "syntax", format!("`{format}` is not a format"))
                    .hint("for example: .2f, .0%, 02d, >8 or a comma");
            }
            let is_numeric = parsed.is_some_and(|format| format.is_numeric());
            args.push(self.typed(ast, if is_numeric { &Type::Number } else { &Type::Unknown }));
            args.push(Expr::constant(Value::Text(format.clone())));
        }
        Function::named("f-string").applied(args)
    }
}
