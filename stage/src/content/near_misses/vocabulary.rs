//! The undeclared names that a world's content brings about.

use std::collections::{BTreeMap, BTreeSet};

use world_model::expr::Subject;
use world_model::{Name, Node};

use super::uses::uses_in;
use crate::Stage;
use crate::event_kinds::{fields_of_kind, kinds};

/// The tags, events, arguments and texts that content gives.
#[derive(Default)]
pub struct Vocabulary {
    given: BTreeMap<Subject, BTreeSet<Name>>,
    /// The names of all roles and parameters, which built-in events have as arguments.
    roles: BTreeSet<Name>,
}

impl Stage {
    /// It reads every definition.
    pub fn vocabulary(&self) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        for (section, name, definition) in self.edition.schema.definitions.all() {
            for mention in uses_in(section, definition).into_iter().map(|used| used.mention).filter(|it| it.gives) {
                vocabulary.given.entry(mention.subject).or_default().insert(mention.text);
            }
            vocabulary.learn_roles(definition);
            if section == "senses" {
                vocabulary.learn_sense(name, definition);
            }
        }
        vocabulary
    }
}

impl Vocabulary {
    fn learn_sense(&mut self, name: &Name, sense: &Node) {
        let learnt = ["seen", "heard"]
            .into_iter()
            .filter_map(|key| sense.get(key))
            .flat_map(Node::items)
            .filter_map(Node::spelling);
        let arguments = learnt.cloned().chain(["witness", "witnesses", "pos", "who"].map(Name::fixed));
        for event in ["seen", "heard"].map(|how| Name::from(format!("{name}_{how}"))) {
            self.given.entry(Subject::Argument(event.clone())).or_default().extend(arguments.clone());
            self.given.entry(Subject::Event).or_default().insert(event);
        }
    }

    fn learn_roles(&mut self, node: &Node) {
        if matches!(node.key().as_str(), "roles" | "params") {
            let name = |child: &Node| if node.is_map() { Some(child.key()) } else { child.spelling().cloned() };
            self.roles.extend(node.children().iter().filter_map(name));
        }
        node.children().iter().for_each(|child| self.learn_roles(child));
    }

    pub(super) fn given(&self, subject: &Subject) -> BTreeSet<Name> {
        self.given.get(subject).cloned().unwrap_or_default()
    }

    pub(super) fn is_passed_about(&self, text: &Name) -> bool {
        self.given.get(&Subject::Other).is_some_and(|texts| texts.contains(text))
    }

    /// Those that content gives, and those that any entity of the world has.
    pub fn tags(&self, stage: &Stage) -> BTreeSet<Name> {
        self.given(&Subject::Tag).into_iter().chain(stage.world.tags_in_use().cloned()).collect()
    }

    /// Those that content emits, and the built-in kinds.
    pub fn events(&self) -> BTreeSet<Name> {
        self.given(&Subject::Event).into_iter().chain(kinds().map(Name::new)).collect()
    }

    pub(super) fn arguments(&self, event: &Name) -> BTreeSet<Name> {
        let Some(fields) = fields_of_kind(event) else { return self.given(&Subject::Argument(event.clone())) };
        let has_roles = fields.iter().any(|field| ["roles", "args", "pin"].contains(field));
        let roles = self.roles.iter().filter(|_| has_roles).cloned();
        fields.iter().map(|field| Name::new(field.trim_start_matches('?'))).chain(roles).collect()
    }
}
