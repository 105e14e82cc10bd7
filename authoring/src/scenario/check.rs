//! Holding a world to an expectation, and saying what there is instead.

use world_model::document::Content;
use world_model::{Diagnostics, Json, Node};

use super::expectation::{Expectation, Subject};
use super::pattern::{Captures, asked_for, matches, show};
use super::play::{Played, ScenarioRun, failure, reading};

/// How many scenes or events a failure lists.
const MOST_LISTED: usize = 8;
/// The keys of a `cast` expectation that make its request. The rest are a pattern for the reply.
const CAST_KEYS: [&str; 7] = ["situation", "pin", "live", "mode", "seed", "limit", "budget"];

/// What is known of the events that fit a pattern: up to where the log has been read, and which did.
#[derive(Default)]
pub(super) struct Scan {
    read: usize,
    fitting: Vec<usize>,
}

impl ScenarioRun<'_> {
    /// Whether all hold, each seeing what those before it capture. The captures are kept only if all do.
    pub(super) fn all_hold(&mut self, expectations: &[Expectation], scans: &mut Vec<Scan>) -> Played<bool> {
        scans.resize_with(expectations.len(), Scan::default);
        let before = self.names.clone();
        for (expectation, scan) in expectations.iter().zip(scans) {
            // What was found under other captures says nothing about these.
            let scan = if self.names == before { scan } else { &mut Scan::default() };
            if !self.is_met(expectation, scan)? {
                self.names = before;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Fails at the first that does not hold. `when` qualifies the word "expected".
    pub(super) fn require(&mut self, expectations: &[Expectation], when: &str) -> Played {
        for expectation in expectations {
            if !self.is_met(expectation, &mut Scan::default())? {
                let (expected, found, details) = self.describe(expectation)?;
                let mut failed =
                    failure(&expectation.node, "expectation_failed", format!("expected{when} {expected}, but {found}"));
                failed[0].hint = (!details.is_empty()).then(|| details.join("\n"));
                return Err(failed);
            }
        }
        Ok(())
    }

    fn is_met(&mut self, expectation: &Expectation, scan: &mut Scan) -> Played<bool> {
        reading(|diags| self.known_names.check(expectation, diags))?;
        let Expectation { node, subject } = expectation;
        Ok(match *subject {
            Subject::Condition => self.holds(node)?,
            Subject::Scenes(least, most) => {
                let scenes = self.running_scenes(node)?;
                let fitting = self.fitting(node, &scenes, &mut Scan::default());
                self.settle_count(node, &scenes, &fitting, least..=most)
            }
            Subject::Events(least, most) => {
                let events = std::mem::take(&mut self.events);
                let fitting = self.fitting(node, &events, scan);
                let is_met = self.settle_count(node, &events, &fitting, least..=most);
                self.events = events;
                is_met
            }
            Subject::Doing => {
                let (expected, doing) = self.doing(node)?;
                matches(&expected, &doing, &mut self.names)
            }
            Subject::Assignment | Subject::Cast => {
                let (pattern, found) = self.ask(node, *subject)?;
                matches(&pattern, &found, &mut self.names)
            }
        })
    }

    fn fitting(&self, pattern: &Node, items: &[Json], scan: &mut Scan) -> Vec<usize> {
        let fresh = (scan.read..items.len()).filter(|&index| fits(pattern, &items[index], &mut self.names.clone()));
        scan.fitting.extend(fresh);
        scan.read = items.len();
        scan.fitting.clone()
    }

    /// Whether the count is right. If so, the first that fits gives its captures.
    fn settle_count(
        &mut self,
        pattern: &Node,
        items: &[Json],
        fitting: &[usize],
        count: std::ops::RangeInclusive<usize>,
    ) -> bool {
        count.contains(&fitting.len())
            && fitting.first().is_none_or(|&first| fits(pattern, &items[first], &mut self.names))
    }

    fn running_scenes(&mut self, pattern: &Node) -> Played<Vec<Json>> {
        let (mut scenes, mut after) = (Vec::new(), Json::Null);
        loop {
            let request = Node::from_json(&serde_json::json!({"limit": 1000, "after": after}));
            let mut page = self.call("list_scenes", pattern, &request)?;
            scenes.append(page["scenes"].as_array_mut().unwrap_or(&mut Vec::new()));
            after = page["next"].take();
            if after.is_null() {
                return Ok(scenes);
            }
        }
    }

    pub(super) fn assignment(&mut self, npc: &Node) -> Played<Json> {
        Ok(self.call("list_assignments", npc, &npc.with_map([npc.keyed("npc")]))?["assignments"][0].take())
    }

    /// The actions that are expected, as a list, and those that are open.
    fn doing(&mut self, node: &Node) -> Played<(Node, Json)> {
        let assignment = self.assignment(&node.key_node())?;
        let name = |action: &Json| {
            let name = action["name"].as_str().unwrap_or_default();
            if action["state"] == "cancel" { format!("cancel {name}") } else { name.into() }
        };
        let expected = if node.is_map() { node.clone() } else { node.with(Content::List(node.items().into())) };
        Ok((expected, assignment["actions"].as_array().into_iter().flatten().map(name).collect()))
    }

    /// The pattern in an `assignment` or `cast`, and the reply that it is held against.
    fn ask(&mut self, node: &Node, subject: Subject) -> Played<(Node, Json)> {
        if subject == Subject::Cast {
            let (request, pattern) = node.split(&CAST_KEYS);
            let cast = [node.with_text("cast").keyed("status")];
            let pattern = if pattern.children().is_empty() { node.with_map(cast) } else { pattern };
            return Ok((pattern, self.call("preview_cast", node, &request)?));
        }
        let npc = node.get("npc").ok_or_else(|| failure(node, "missing_key", "`npc` is missing".into()))?;
        Ok((node.clone(), self.assignment(npc)?))
    }

    /// What was expected, what there is, and some lines of detail.
    fn describe(&mut self, Expectation { node, subject }: &Expectation) -> Played<(String, String, Vec<String>)> {
        let pattern = self.shown(node);
        Ok(match *subject {
            Subject::Condition => {
                (format!("`{}`", node.spelling().map_or("", |text| text.trim())), self.explain(node)?, Vec::new())
            }
            Subject::Scenes(least, most) => {
                let scenes = self.running_scenes(node)?;
                let (found, mut details) = self.describe_count(node, &scenes, "running");
                let situation = node.get("situation").filter(|name| {
                    !scenes.iter().any(|scene| fits(name, &scene["situation"], &mut self.names.clone()))
                });
                details.extend(situation.map(|situation| self.why_no_scene(situation)).unwrap_or_default());
                (format!("{} like {pattern}", amount(least, most, "running scene")), found, details)
            }
            Subject::Events(least, most) => {
                let (found, details) = self.describe_count(node, &self.events, "logged");
                (format!("{} like {pattern}", amount(least, most, "event")), found, details)
            }
            Subject::Doing => {
                let ((expected, doing), npc) = (self.doing(node)?, self.assignment(&node.key_node())?);
                let expected = format!("{} to be doing {}", show(&npc["npc"]), self.shown(&expected));
                (expected, format!("its actions are {}", show(&doing)), vec![format!("its assignment: {}", show(&npc))])
            }
            Subject::Assignment => (
                format!("the assignment {pattern}"),
                format!("it is {}", show(&self.ask(node, *subject)?.1)),
                Vec::new(),
            ),
            Subject::Cast => {
                let (pattern, reply) = self.ask(node, *subject)?;
                let found = format!("it has {}", show(&asked_for(&pattern, &reply)));
                (
                    format!("a preview with {}", self.shown(&pattern)),
                    found,
                    crate::rehearsal::reasons(&reply["why_not"]),
                )
            }
        })
    }

    /// How many fit; then those, or else the nearest misses.
    fn describe_count(&self, pattern: &Node, items: &[Json], state: &str) -> (String, Vec<String>) {
        let fitting = self.fitting(pattern, items, &mut Scan::default());
        let likeness = |item: &Json| {
            let agrees = |entry: &&Node| matches(&pattern.with_map([(*entry).clone()]), item, &mut self.names.clone());
            pattern.children().iter().filter(agrees).count()
        };
        let best = items.iter().map(likeness).max().unwrap_or(0);
        let (label, listed): (_, Vec<&Json>) = match fitting.len() {
            0 => {
                (if best > 0 { "nearest" } else { state }, items.iter().filter(|item| likeness(item) == best).collect())
            }
            _ => ("found", fitting.iter().map(|&index| &items[index]).collect()),
        };
        let latest = &listed[listed.len().saturating_sub(MOST_LISTED)..];
        let found = match fitting.len() {
            0 => "there is none".into(),
            1 => "there is 1".into(),
            count => format!("there are {count}"),
        };
        (found, latest.iter().map(|item| format!("{label}: {}", show_item(item))).collect())
    }

    /// How its last scene ended, and what keeps another from starting.
    fn why_no_scene(&mut self, situation: &Node) -> Vec<String> {
        let is_its_end = |event: &&Json| {
            event["kind"] == "scene_ended" && fits(situation, &event["situation"], &mut self.names.clone())
        };
        let mut lines: Vec<_> = self
            .events
            .iter()
            .rfind(is_its_end)
            .map(|event| format!("its last: {}", show_item(event)))
            .into_iter()
            .collect();
        if let Ok(preview) = self.call("preview_cast", situation, &situation.with_map([situation.clone()])) {
            lines.extend((preview["status"] == "cast").then(|| "it could be cast now".into()));
            lines.extend(
                crate::rehearsal::reasons(&preview["why_not"]).iter().map(|reason| format!("why not: {reason}")),
            );
        }
        lines
    }

    /// A pattern with what its names stand for.
    pub(super) fn shown(&self, pattern: &Node) -> String {
        show(&super::pattern::substitute(pattern, &self.names, &mut Diagnostics::default()).to_json())
    }
}

/// As `matches`, and a bare name fits an event with that name or of that kind.
fn fits(pattern: &Node, item: &Json, captures: &mut Captures) -> bool {
    if pattern.is_map() || !item.is_object() {
        return matches(pattern, item, captures);
    }
    matches(pattern, &item["kind"], captures)
        || (item["kind"] == "emitted" && matches(pattern, &item["name"], captures))
}

fn amount(least: usize, most: usize, noun: &str) -> String {
    match (least, most) {
        (0, 0) => format!("no {noun}"),
        (1, usize::MAX) => format!("{} {noun}", if noun.starts_with('e') { "an" } else { "a" }),
        (1, 1) => format!("exactly one {noun}"),
        _ if least == most => format!("{least} {noun}s"),
        _ => format!("{least} to {most} {noun}s"),
    }
}

/// An event with its time as a clock shows it, and without what only programs need.
fn show_item(item: &Json) -> String {
    let mut shown = item.as_object().cloned().unwrap_or_default();
    shown.retain(|key, _| !["cursor", "cause", "time"].contains(&key.as_str()));
    let time = item["time"].as_f64().map(|seconds| format!(" at {}", world_model::Time::from_seconds(seconds).clock()));
    show(&shown.into()) + &time.unwrap_or_default()
}
