//! What can be called, for editors.

use super::Function;
use super::calls::NATIVES;
use super::commands::COMMANDS;
use super::lexer::is_name;

/// One form of a built-in function or statement.
pub struct Signature {
    /// A field's starts with a dot.
    pub name: &'static str,
    /// Each written `name: type`.
    pub params: &'static [&'static str],
    /// None for a statement.
    pub result: Option<&'static str>,
}

/// Those that the compiler checks by hand.
const BY_HAND: [Signature; 11] = [
    Signature { name: "random", params: &["low: number", "high: number"], result: Some("number") },
    Signature { name: "choice", params: &["list: list"], result: Some("any") },
    Signature { name: "influence", params: &["map: text", "at: position"], result: Some("number") },
    Signature { name: "line", params: &["set: text"], result: Some("text") },
    Signature { name: "spawn", params: &["template: text", "at: position"], result: None },
    Signature { name: "kill", params: &["a: entity"], result: None },
    Signature { name: "min", params: &["list: list"], result: Some("number") },
    Signature { name: "max", params: &["list: list"], result: Some("number") },
    Signature { name: "sorted", params: &["list: list"], result: Some("list") },
    Signature { name: "emit", params: &["event: text"], result: None },
    Signature { name: "transfer", params: &["from: number", "to: number", "amount: number"], result: None },
];

pub fn signatures() -> impl Iterator<Item = Signature> {
    let natives = NATIVES.into_iter().map(|(name, params, result, _)| Signature { name, params, result: Some(result) });
    let functions = Function::all().filter(|function| is_name(function.name.trim_start_matches('.')));
    let functions = functions.map(|form| Signature { name: form.name, params: form.params, result: Some(form.result) });
    let commands = COMMANDS.iter().map(|form| Signature { name: form.name, params: form.params, result: None });
    natives.chain(functions).chain(commands).chain(BY_HAND)
}
