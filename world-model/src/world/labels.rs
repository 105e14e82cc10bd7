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
    pub endings: Vec<Name>,
}

#[derive(Clone, Default)]
pub(super) struct Labels {
    numbers: SharedMap<Name, Label>,
    stem_numbers: SharedMap<Name, u32>,
    stems: OrdMap<u32, Shared<Stem>>,
}

impl Labels {
    pub fn get(&self, name: &Name) -> Option<Label> {
        self.numbers.get(name).copied()
    }

    pub fn stem(&self, number: u32) -> &Stem {
        &self.stems[&number]
    }

    /// A new stem's is above all others.
    pub fn number_stem(&mut self, name: &str) -> u32 {
        *self.stem_numbers.get_or_insert_with(name.into(), || {
            let number = self.stems.len() as u32;
            self.stems.insert(number, Shared::new(Stem { name: name.into(), endings: Vec::new() }));
            number
        })
    }

    /// As `get`, and gives it numbers if it has none.
    pub fn number(&mut self, name: &Name) -> Label {
        if let Some(label) = self.get(name) {
            return label;
        }
        let (stem, ending) = name.split_at(name.rfind(['.', ':']).unwrap_or(name.len()));
        let stem = self.number_stem(stem);
        let endings = &mut Shared::make_mut(self.stems.get_mut(&stem).expect("it has a number")).endings;
        let label = Label { stem, ending: endings.len() as u32 };
        endings.push(ending.into());
        self.numbers.insert(name.clone(), label);
        label
    }
}
