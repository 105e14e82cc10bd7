//! The exact choice where there are few needs, however many items: what each set of needs can yield is worked out once.

use rustc_hash::FxHashMap;

use super::{PackValue, Packing};

const MOST_NEEDS: usize = 20;
/// Each limited owner's room takes this many bits of a state, after the needs.
const ROOM_BITS: usize = 5;
const MOST_LIMITS: usize = (64 - MOST_NEEDS) / ROOM_BITS;
const ROOM: u64 = (1 << ROOM_BITS) - 1;
const NEEDS: u64 = (1 << MOST_NEEDS) - 1;

/// A state is a bit for each need that is still open, and the owners' rooms.
struct SubsetItem {
    item: usize,
    value: PackValue,
    needs: u64,
    /// One unit of its owner's room, or 0.
    turn: u64,
}

struct Subsets {
    /// By the lowest of their needs.
    choices: Vec<Vec<SubsetItem>>,
    /// The best that a state can yield, and which choice gives it. With none, its lowest need goes unused.
    known: FxHashMap<u64, (PackValue, Option<usize>)>,
    effort: u64,
}

/// Makes the best choice in a whole part. `None`, with nothing changed, if it is too large.
pub(super) fn solve(packing: &mut Packing, part: &[usize], effort: u64) -> Option<()> {
    let (mut bits, mut turns, mut state) = (FxHashMap::default(), FxHashMap::default(), 0);
    let mut choices: Vec<Vec<SubsetItem>> = (0..MOST_NEEDS).map(|_| Vec::new()).collect();
    for &item in part {
        let (owner, mut needs) = (packing.items[item].owner, 0u64);
        // An item with no needs gets one of its own, to be chosen once.
        let own = packing.items[item].needs.is_empty().then_some(Err(item));
        for need in packing.items[item].needs.iter().map(|&need| Ok(need)).chain(own) {
            let next = bits.len();
            needs |= 1 << Some(*bits.entry(need).or_insert(next)).filter(|bit| *bit < MOST_NEEDS)?;
        }
        let limit =
            packing.room(owner).map(|room| room + packing.chosen_of(owner).len()).filter(|limit| *limit < MOST_NEEDS);
        let mut turn = 0;
        if let Some(limit) = limit {
            let next = turns.len();
            turn = 1
                << (MOST_NEEDS
                    + ROOM_BITS * Some(*turns.entry(owner).or_insert(next)).filter(|place| *place < MOST_LIMITS)?);
            state |= turn * limit as u64;
        }
        state |= needs;
        choices[needs.trailing_zeros() as usize].push(SubsetItem {
            item,
            value: packing.items[item].value,
            needs,
            turn,
        });
    }
    let mut subsets = Subsets { choices, known: FxHashMap::default(), effort };
    subsets.best(state)?;
    part.iter().for_each(|&item| packing.take(item));
    while let Some(&(_, choice)) = subsets.known.get(&state) {
        let choice = choice.map(|choice| &subsets.choices[state.trailing_zeros() as usize][choice]);
        packing.fill(choice.map(|choice| choice.item));
        state = choice.map_or(state & (state - 1), |choice| state - choice.needs - choice.turn);
    }
    Some(())
}

impl Subsets {
    fn best(&mut self, state: u64) -> Option<PackValue> {
        if state & NEEDS == 0 {
            return Some(PackValue::default());
        }
        self.effort = self.effort.checked_sub(2)?;
        if let Some(&(value, _)) = self.known.get(&state) {
            return Some(value);
        }
        let (lowest, mut best) = (state.trailing_zeros() as usize, (self.best(state & (state - 1))?, None));
        self.effort = self.effort.checked_sub(self.choices[lowest].len() as u64 / 4)?;
        for index in 0..self.choices[lowest].len() {
            let SubsetItem { value, needs, turn, .. } = self.choices[lowest][index];
            if state & needs == needs && (turn == 0 || state & (turn * ROOM) != 0) {
                let value = value + self.best(state - needs - turn)?;
                if value > best.0 {
                    best = (value, Some(index));
                }
            }
        }
        self.known.insert(state, best);
        Some(best.0)
    }
}
