//! The numbers that labels have in entities' tallies. They are not stored, so nothing may depend on their order.

use crate::base::{Name, OrdMap, Shared, SharedMap};

/// `duel`, `duel.winner` and `duel:completed` have one stem and three endings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Label {
    pub stem: u32,
    pub ending: u32,
}

#[derive(Clone)]
pub(super) struct Stem {
    pub name: Name,
    /// The first is empty.
    pub endings: Vec<Name>,
}

#[derive(Clone, Default)]
pub(super) struct Labels {
    numbers: SharedMap<Name, Label>,
    stems: OrdMap<u32, Shared<Stem>>,
}

impl Labels {
    pub fn get(&self, name: &Name) -> Option<Label> {
        self.numbers.get(name).copied()
    }

    pub fn stem(&self, number: u32) -> &Stem {
        &self.stems[&number]
    }

    /// As `get`, and gives it numbers if it has none.
    pub fn number(&mut self, name: &Name) -> Label {
        if let Some(label) = self.get(name) {
            return label;
        }
        let label = match name.find(['.', ':']).map(|at| name.split_at(at)) {
            Some((stem, ending)) => {
                let stem = self.number(&stem.into()).stem;
                let endings = &mut Shared::make_mut(self.stems.get_mut(&stem).expect("it has a number")).endings;
                endings.push(ending.into());
                Label { stem, ending: endings.len() as u32 - 1 }
            }
            None => {
                let stem = self.stems.len() as u32;
                self.stems.insert(stem, Shared::new(Stem { name: name.clone(), endings: vec![Name::default()] }));
                Label { stem, ending: 0 }
            }
        };
        self.numbers.insert(name.clone(), label);
        label
    }
}
