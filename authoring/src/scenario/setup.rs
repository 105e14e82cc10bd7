//! The world in which a scenario begins.

use std::collections::HashSet;

use stage::{SECTIONS, Stage};
use world_model::document::Content;
use world_model::{Definitions, Diagnostic, Diagnostics, Name, Node, Time};

use super::expectation::Expectation;
use super::keys::SetupKeys;
use crate::moment::Moment;
use crate::rehearsal;

const STARTING_KEYS: [&str; 5] = ["start", "trigger", "on_expiry", "deck", "odds"];

#[derive(Clone)]
pub(super) struct Setup {
    /// `None` leaves it to the content's `start_time`.
    at: Option<Time>,
    pub(super) seeds: Vec<u64>,
    empty: bool,
    only: Option<Node>,
    given: Vec<Node>,
    pub(super) always: Vec<Expectation>,
}

impl Default for Setup {
    fn default() -> Self {
        Self { at: None, seeds: vec![1], empty: false, only: None, given: Vec::new(), always: Vec::new() }
    }
}

impl Setup {
    /// With what `keys` say: `given` and `always` add to this, and the other keys replace it.
    pub(super) fn amended(&self, keys: SetupKeys, diags: &mut Diagnostics) -> Self {
        let mut setup = self.clone();
        setup.at = match keys.at.and_then(|node| Moment::read(node, diags)) {
            Some(Moment::After(time) | Moment::Clock(time)) => Some(time),
            None => self.at,
        };
        setup.seeds = keys.seeds.map_or(setup.seeds, |node| rehearsal::read_seeds(node, 1, diags));
        setup.empty = keys.empty.unwrap_or(self.empty);
        setup.only = keys.only.cloned().or(setup.only);
        setup.given.extend(keys.given.cloned());
        setup.always.extend(keys.always.map(|node| Expectation::read_all(node, diags)).unwrap_or_default());
        setup
    }

    pub(super) fn stage(&self, content: &[Node]) -> Result<Stage, Vec<Diagnostic>> {
        let unpeopled = |document: &Node| retain(document, |section| !["entities", "links"].contains(&&*section.key()));
        let mut documents: Vec<Node> =
            content.iter().map(|document| if self.empty { unpeopled(document) } else { document.clone() }).collect();
        for given in &self.given {
            documents = documents.iter().map(|document| without_namesakes(document, given)).collect();
            documents.push(given.clone());
        }
        let mut diags = Diagnostics::default();
        if let Some(only) = &self.only {
            let known: Vec<Name> = documents
                .iter()
                .filter_map(|document| document.get("situations"))
                .flat_map(Node::children)
                .map(Node::key)
                .collect();
            for node in only.items() {
                node.name(&mut diags).and_then(|name| diags.find(node, "situation", &name, known.iter()));
            }
            let only = only.names(&mut diags);
            let mut written = Definitions::default();
            for situation in documents.iter().filter_map(|document| document.get("situations")).flat_map(Node::children)
            {
                written.insert("situations", situation.key(), situation.clone());
            }
            documents = documents.iter().map(|document| starting_only(document, &only, &written)).collect();
        }
        let mut stage = Stage::new("scenario", 1, 0);
        if let Some(at) = self.at {
            stage.world_mut().advance_to(at);
            documents = documents.iter().map(without_start_time).collect();
        }
        if let Err(problem) = stage.content(&documents, false) {
            problem.diagnostics.into_iter().for_each(|diagnostic| _ = diags.push(diagnostic));
        }
        if diags.has_errors() { Err(diags.into_vec()) } else { Ok(stage) }
    }
}

/// A list or map with some children changed and some dropped.
fn rebuilt(node: &Node, change: impl FnMut(&Node) -> Option<Node>) -> Node {
    let changed = node.children().iter().filter_map(change).collect();
    match node.content {
        Content::Map(_) => node.with(Content::Map(changed)),
        Content::List(_) => node.with(Content::List(changed)),
        _ => node.clone(),
    }
}

fn retain(node: &Node, keep: impl Fn(&Node) -> bool) -> Node {
    rebuilt(node, |child| keep(child).then(|| child.clone()))
}

fn without_start_time(document: &Node) -> Node {
    rebuilt(document, |section| {
        Some(retain(section, |child| section.key() != "settings" || child.key() != "start_time"))
    })
}

/// `document` less the definitions and entities that `given` replaces.
fn without_namesakes(document: &Node, given: &Node) -> Node {
    rebuilt(document, |section| {
        let name = |child: &Node| match section.key().as_str() {
            "entities" => child.unpacked().get("id")?.spelling().cloned(),
            key => SECTIONS.contains(&key).then(|| child.key()),
        };
        let replaced: HashSet<Name> =
            given.get(&section.key()).map_or(&[][..], Node::children).iter().filter_map(name).collect();
        Some(retain(section, |child| name(child).is_none_or(|name| !replaced.contains(&name))))
    })
}

/// `document` with every situation but these made manual, and its triggers taken away.
fn starting_only(document: &Node, only: &[Name], written: &Definitions) -> Node {
    // An abstract base stands for its variants.
    let is_named = |situation: &Node| {
        let first = written.get("situations", &situation.key());
        let mut bases =
            std::iter::successors(first, |node| written.get("situations", node.get("extends")?.spelling()?)).take(64);
        only.contains(&situation.key())
            || bases.any(|base| base.get("abstract").is_some() && only.contains(&base.key()))
    };
    let with_start = |situation: &Node| {
        // One of `only` keeps what it would inherit from a base that is made manual.
        let merged = is_named(situation)
            .then(|| written.situation(&situation.key(), &mut Diagnostics::default()).unwrap_or(situation.clone()));
        // A null also takes away what a variant would inherit.
        let value = |key| match &merged {
            None if key == "start" => situation.with_text("manual").keyed(key),
            merged => merged
                .as_ref()
                .and_then(|merged| merged.get(key))
                .cloned()
                .unwrap_or(situation.with(Content::Null).keyed(key)),
        };
        let kept = situation.children().iter().filter(|entry| !STARTING_KEYS.contains(&&*entry.key()));
        situation.with_map(kept.cloned().chain(STARTING_KEYS.map(value)))
    };
    let situations = |section: &Node| rebuilt(section, |situation| Some(with_start(situation)));
    rebuilt(document, |section| Some(if section.key() == "situations" { situations(section) } else { section.clone() }))
}
