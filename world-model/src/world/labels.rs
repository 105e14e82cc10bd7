//! The numbers that labels have in entities' tallies. Content gives all such labels, so they are few, and are kept for good.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::{Damaged, Name, Records, SharedMap, Table};

/// `duel`, `duel.winner` and `duel:completed` have one stem and three endings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Label {
    pub stem: u32,
    pub ending: u32,
}

#[derive(Clone, Default)]
pub(super) struct Labels {
    numbers: SharedMap<Name, Label>,
    stem_numbers: SharedMap<Name, u32>,
    stems: Table<u64, Arc<Stem>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Stem {
    name: Name,
    endings: Vec<Name>,
}

crate::stored! { Labels: "stem" => stems, }

impl Labels {
    pub fn get(&self, name: &Name) -> Option<Label> {
        self.numbers.get(name).copied()
    }

    /// For each stem, how many endings it has.
    pub fn counts(&self) -> Vec<usize> {
        self.stems.values().map(|stem| stem.endings.len()).collect()
    }

    /// As `get`, and gives it numbers if it has none.
    pub fn number(&mut self, name: &Name) -> Label {
        if let Some(label) = self.get(name) {
            return label;
        }
        let (stem, ending) = name.split_at(name.rfind(['.', ':']).unwrap_or(name.len()));
        let stem = *self.stem_numbers.get_or_insert_with(stem.into(), || {
            let number = self.stems.next_key();
            self.stems.insert(number, Arc::new(Stem { name: stem.into(), endings: Vec::new() }));
            number as u32
        });
        let endings = &mut Arc::make_mut(self.stems.edit(&stem.into()).expect("it has a number")).endings;
        let label = Label { stem, ending: endings.len() as u32 };
        endings.push(ending.into());
        self.numbers.insert(name.clone(), label);
        label
    }

    pub fn restore(records: &Records) -> Result<Self, Damaged> {
        let (mut stored, mut labels) = (Self::default(), Self::default());
        stored.read_tables(records)?;
        for (number, stem) in stored.stems.iter() {
            for (place, ending) in (0..).zip(&stem.endings) {
                let label = labels.number(&format!("{}{ending}", stem.name).into());
                if (u64::from(label.stem), label.ending) != (*number, place) {
                    return Err(Damaged::misfit("stem", number));
                }
            }
        }
        Ok(labels)
    }
}
