//! Taking a scenario's steps.

use std::collections::BTreeMap;

use stage::{Problem, Stage};
use world_model::document::Content;
use world_model::{Diagnostic, Diagnostics, Json, Name, Node, Scope, Severity, Time, Type};

use super::expectation::Expectation;
use super::known_names::KnownNames;
use super::pattern::{Captures, asked_for, matches, show, substitute};
use super::step::{ScenarioStep, StepKind};
use crate::{OPERATIONS, rehearsal};

pub(super) type Played<T = ()> = Result<T, Vec<Diagnostic>>;

/// One run of a scenario.
pub(super) struct ScenarioRun<'s> {
    pub(super) stage: Stage,
    pub(super) names: Captures,
    /// Of the remembered names whose JSON does not tell, since a position looks like a list.
    pub(super) types: BTreeMap<Name, Type>,
    /// All since the start or the last `clear_events`, which may be more than the world's log keeps.
    pub(super) events: Vec<Json>,
    pub(super) known_names: KnownNames,
    cursor: u64,
    saves: BTreeMap<Name, Vec<u8>>,
    always: &'s [Expectation],
}

pub(super) fn failure(node: &Node, code: &str, message: String) -> Vec<Diagnostic> {
    let mut diags = Diagnostics::default();
    diags.error(node, code, message);
    diags.into_vec()
}

/// What `read` gives, unless it reports a mistake.
pub(super) fn reading<T>(read: impl FnOnce(&mut Diagnostics) -> T) -> Played<T> {
    let mut diags = Diagnostics::default();
    let value = read(&mut diags);
    if diags.has_errors() { Err(diags.into_vec()) } else { Ok(value) }
}

/// A refused request, as a failure of the step at `node`.
fn refusal(node: &Node, problem: Problem) -> Vec<Diagnostic> {
    if problem.diagnostics.iter().any(|diagnostic| diagnostic.line.is_some()) {
        return problem.diagnostics;
    }
    let Some(why_not) = &problem.why_not else { return failure(node, "step_failed", problem.detail) };
    let mut failed = failure(node, "step_failed", "this cannot be cast now".into());
    failed[0].hint(rehearsal::reasons(&serde_json::json!(why_not)).join("\n"));
    failed
}

impl<'s> ScenarioRun<'s> {
    pub(super) fn new(stage: Stage, always: &'s [Expectation]) -> Self {
        let (names, types, events, known_names, saves) = Default::default();
        Self { stage, names, types, events, known_names, cursor: 0, saves, always }
    }

    pub(super) fn steps(&mut self, steps: &[ScenarioStep]) -> Played {
        self.observe().and_then(|()| self.take_all(steps)).map_err(|mut failed| {
            failed.retain(|diagnostic| diagnostic.severity == Severity::Error);
            let context = format!("at {}, with seed {}", self.stage.now().clock(), self.stage.world().seed());
            for diagnostic in failed.iter_mut().filter(|diagnostic| diagnostic.code.ends_with("_failed")) {
                diagnostic.hint =
                    Some(diagnostic.hint.take().map_or(context.clone(), |hint| format!("{context}\n{hint}")));
            }
            failed
        })
    }

    fn take_all(&mut self, steps: &[ScenarioStep]) -> Played {
        steps.iter().try_for_each(|step| self.take(step).and_then(|()| self.observe()))
    }

    /// Collects the new events, and holds the world to `always`.
    fn observe(&mut self) -> Played {
        self.known_names.learn(&self.stage);
        let (world, always) = (self.stage.world(), self.always);
        self.events.extend(world.log().after(self.cursor).map(|event| event.to_json(world)));
        self.cursor = world.log().head();
        // What `always` captures is its own, and only for this once.
        let names = self.names.clone();
        self.require(always, " always")?;
        self.names = names;
        Ok(())
    }

    fn take(&mut self, ScenarioStep { node, action }: &ScenarioStep) -> Played {
        match action {
            StepKind::Advance { to, skip } => self.advance(to.from(self.stage.now()), *skip, &[]).map(drop)?,
            StepKind::WaitFor { expectations, within } => {
                if !self.all_hold(expectations, &mut Vec::new())?
                    && !self.advance(self.stage.now() + *within, false, expectations)?
                {
                    self.require(expectations, &format!(" within {within}"))?;
                }
            }
            StepKind::Expect(expectations) => self.require(expectations, "")?,
            StepKind::Change => {
                let node = self.filled(node)?;
                self.send(&node, "changes", node.items().iter().map(|item| change(&node.key(), item)).collect())?;
            }
            StepKind::Changes => self.send(node, "changes", node.items().into())?,
            StepKind::Set => {
                self.run_statements(node)?;
                self.stage.react_to_changes();
            }
            StepKind::Report => {
                let reports: Vec<_> = node.items().iter().map(|report| self.reports(report)).collect::<Played<_>>()?;
                self.send(node, "reports", reports.concat())?;
            }
            StepKind::Start => {
                let request = if node.is_map() { node.clone() } else { node.with_map([node.keyed("situation")]) };
                self.call("start_scene", node, &request)?;
            }
            StepKind::Remember => self.remember(node)?,
            StepKind::Content => {
                _ = self.stage.content(std::slice::from_ref(node), false).map_err(|problem| refusal(node, problem))?
            }
            StepKind::Save(slot) => _ = self.saves.insert(slot.clone(), self.stage.save()),
            StepKind::Load(slot) => {
                let unsaved = || failure(node, "step_failed", format!("nothing has been saved as `{slot}`"));
                self.stage
                    .load(self.saves.get(slot).ok_or_else(unsaved)?, 0)
                    .map_err(|problem| refusal(node, problem))?;
                self.cursor = self.stage.world().log().head();
            }
            StepKind::Call { name, with, reply, refused } => {
                let request = self.filled(with.as_ref().unwrap_or(&node.with_map([])))?;
                let outcome = OPERATIONS.call(&mut self.stage, name, &request);
                self.judge(node, outcome, reply.as_ref(), refused.as_deref())?;
            }
            StepKind::Repeat { times, steps } => (0..*times).try_for_each(|_| self.take_all(steps))?,
            StepKind::ClearEvents => self.events.clear(),
        }
        Ok(())
    }

    /// Plays to `end`, one instant at a time. Stops early, and returns true, once there are expectations and they hold.
    fn advance(&mut self, end: Time, skip: bool, until: &[Expectation]) -> Played<bool> {
        let (mut next, end, mut scans) = (self.stage.now(), end.min(Time::LAST), Vec::new());
        loop {
            self.stage.advance(next - self.stage.now(), skip);
            self.observe()?;
            let (now, is_met) = (self.stage.now(), !until.is_empty() && self.all_hold(until, &mut scans)?);
            if is_met || now >= end {
                return Ok(is_met);
            }
            // A condition may come true by the clock or by drift alone.
            let recheck = now.next_multiple(self.stage.world().schema().settings.recheck);
            let is_watched = !until.is_empty() || !self.always.is_empty();
            next = self.stage.next_instant().min(if is_watched { recheck.min(end) } else { end });
        }
    }

    fn filled(&self, node: &Node) -> Played<Node> {
        reading(|diags| substitute(node, &self.names, diags))
    }

    /// Makes a request on behalf of the step or expectation at `node`.
    pub(super) fn call(&mut self, name: &str, node: &Node, request: &Node) -> Played<Json> {
        let request = self.filled(request)?;
        OPERATIONS.call(&mut self.stage, name, &request).map_err(|problem| refusal(node, problem))
    }

    /// Sends changes or reports. What a game would take for a race is, in a scenario, a mistake.
    fn send(&mut self, node: &Node, key: &str, items: Vec<Node>) -> Played {
        let reply =
            self.call("post_changes", node, &node.with_map([node.with(Content::List(items.into())).keyed(key)]))?;
        reply["notices"][0]["message"]
            .as_str()
            .map_or(Ok(()), |notice| Err(failure(node, "step_failed", notice.into())))
    }

    /// One report for each open action that `{npc, action, status, ...}` means.
    fn reports(&mut self, node: &Node) -> Played<Vec<Node>> {
        let node = self.filled(&if node.is_map() { node.clone() } else { node.with_map([node.keyed("npc")]) })?;
        let (which, rest) = node.split(&["npc", "action"]);
        let npc = which.get("npc").ok_or_else(|| failure(&node, "missing_key", "`npc` is missing".into()))?;
        let (assignment, wanted) = (self.assignment(npc)?, which.get("action").and_then(Node::spelling));
        let open = assignment["actions"].as_array().into_iter().flatten();
        let report = |action: &Json| {
            let status = rest.get("status").is_none().then(|| node.with_text("succeeded").keyed("status"));
            let id = node.with_text(action["id"].as_str().unwrap_or_default()).keyed("action");
            node.with_map(rest.children().iter().cloned().chain(status).chain([id]))
        };
        let reports: Vec<_> =
            open.filter(|action| wanted.is_none_or(|name| action["name"] == name.as_str())).map(report).collect();
        if reports.is_empty() {
            let wanted = wanted.map_or(String::new(), |name| format!(" `{name}`"));
            let message = format!("there is no open action{wanted} to report: the assignment is {}", show(&assignment));
            return Err(failure(&node, "step_failed", message));
        }
        Ok(reports)
    }

    fn remember(&mut self, node: &Node) -> Played {
        for entry in reading(|diags| node.entries(diags))? {
            let Some(name) = reading(|diags| Scope::read_name(&entry.key_node(), diags))? else { continue };
            let (value, ty) = self.evaluate(entry)?;
            self.types.remove(&name);
            self.types.extend([Type::Position, Type::list(Type::Position)].contains(&ty).then(|| (name.clone(), ty)));
            self.names.insert(name, value);
        }
        Ok(())
    }

    /// Holds the outcome of a `call` to its `refused` and its `reply`.
    fn judge(
        &mut self,
        node: &Node,
        outcome: Result<Json, Problem>,
        reply: Option<&Node>,
        refused: Option<&str>,
    ) -> Played {
        let unmet = |node, message| Err(failure(node, "expectation_failed", message));
        let found = match (outcome, refused) {
            (Ok(found), None) => found,
            (Err(problem), None) => return Err(refusal(node, problem)),
            (Err(problem), Some(code)) if problem.code == code => serde_json::json!(problem),
            (Err(problem), Some(code)) => {
                return unmet(node, format!("expected the refusal `{code}`, but it is `{}`: {problem}", problem.code));
            }
            (Ok(found), Some(code)) => {
                return unmet(node, format!("expected the refusal `{code}`, but the reply is {}", show(&found)));
            }
        };
        match reply.filter(|pattern| !matches(pattern, &found, &mut self.names)) {
            Some(pattern) => unmet(
                pattern,
                format!(
                    "expected a reply with {}, but it has {}",
                    self.shown(pattern),
                    show(&asked_for(pattern, &found))
                ),
            ),
            None => Ok(()),
        }
    }
}

/// The change of this kind that `item` describes.
fn change(kind: &str, item: &Node) -> Node {
    let entries = match kind {
        "put" => vec![item.keyed("entity")],
        "remove" if !item.is_map() => vec![item.keyed("id")],
        _ => item.children().iter().filter(|_| item.is_map()).cloned().collect(),
    };
    item.with_map(entries.into_iter().chain([item.with_text(kind).keyed("kind")]))
}
