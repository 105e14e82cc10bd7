//! Solves a neighbourhood of the chosen items anew, again and again.
//!
//! A window is too large for exact search. Its linear relaxation, which is mostly whole, says which items to take and
//! which to forget, and exact search decides the few that it leaves fractional. microlp's own integer search is not
//! used, because nothing but a clock can stop it.

use std::collections::BTreeMap;

use good_lp::{Expression, ProblemVariables, Solution, SolverModel, microlp, variable};
use rustc_hash::FxHashSet;
use world_model::Rng;

use super::{Packing, exact};

/// Items in a window.
const WINDOW: usize = 120;
/// What a linear program costs for each item, in the steps that effort counts.
const RELAXING: u64 = 400;
const SEARCHING: u64 = 8_000;

pub(super) fn improve(packing: &mut Packing, part: &[usize], mut effort: u64, rng: &mut Rng) {
    let cost = SEARCHING + RELAXING * WINDOW.min(part.len()) as u64;
    for _ in 0..(2 * part.len()).div_ceil(WINDOW) {
        let Some(left) = effort.checked_sub(cost) else { break };
        effort = left;
        let window = around(packing, *rng.pick(part), WINDOW);
        packing.attempt(&window, |packing| round(packing, &window));
    }
}

/// Some chosen items near `centre`, and about `size` items that only those keep out. From best to worst.
fn around(packing: &Packing, centre: usize, size: usize) -> Vec<usize> {
    let holders = |item: usize| packing.items[item].needs.iter().filter_map(|&need| packing.holder(need));
    let (mut window, mut queued) = (Vec::new(), FxHashSet::default());
    let mut queue: Vec<_> = holders(centre).filter(|&holder| queued.insert(holder)).collect();
    let mut released = FxHashSet::default();
    let mut listed = FxHashSet::default();
    while let Some(&next) = queue.get(released.len()).filter(|_| window.len() < size) {
        released.insert(next);
        window.push(next);
        let rivals = packing.items[next].needs.iter().flat_map(|&need| packing.users(need).iter().take(size));
        for rival in rivals.map(|&rival| rival as usize).filter(|&rival| rival != next) {
            if !holders(rival).all(|holder| released.contains(&holder)) {
                queue.extend(holders(rival).filter(|&holder| queued.insert(holder)));
            } else if window.len() < 2 * size && listed.insert(rival) {
                window.push(rival);
            }
        }
    }
    window.sort_unstable();
    window
}

fn round(packing: &mut Packing, window: &[usize]) {
    window.iter().for_each(|&item| packing.take(item));
    let Some(values) = relax(packing, window) else { return };
    let valued = |low: f64, high: f64| -> Vec<usize> {
        window.iter().zip(&values).filter(|(_, value)| (low..high).contains(value)).map(|(&item, _)| item).collect()
    };
    packing.fill(valued(0.999, f64::INFINITY));
    exact::improve(packing, &valued(0.001, 0.999), SEARCHING);
    packing.fill(window.iter().copied());
}

/// How much of each item the heaviest fractional choice takes.
fn relax(packing: &Packing, window: &[usize]) -> Option<Vec<f64>> {
    let heaviest = packing.weights[*window.first()?];
    let mut variables = ProblemVariables::new();
    let amounts = variables.add_vector(variable().min(0).max(1), window.len());
    let mut objective = Expression::default();
    let (mut needs, mut owners) = (BTreeMap::<u32, Vec<_>>::new(), BTreeMap::<usize, Vec<_>>::new());
    for (&item, &amount) in window.iter().zip(&amounts) {
        objective.add_mul(packing.weights[item] / heaviest, amount);
        packing.items[item].needs.iter().for_each(|&need| needs.entry(need).or_default().push(amount));
        owners.entry(packing.items[item].owner).or_default().push(amount);
    }
    let limited = owners.into_iter().filter_map(|(owner, amounts)| Some((amounts, packing.room(owner)?)));
    let mut program = variables.maximise(objective).using(microlp);
    for (amounts, most) in needs.into_values().map(|amounts| (amounts, 1)).chain(limited) {
        if amounts.len() > most {
            program.add_constraint(amounts.into_iter().sum::<Expression>().leq(most as f64));
        }
    }
    let solution = program.solve().ok()?;
    Some(amounts.into_iter().map(|amount| solution.value(amount)).collect())
}

#[cfg(test)]
mod tests {
    use super::super::tests::item;
    use super::*;

    #[test]
    fn a_window_finds_a_gain_that_takes_many_swaps_at_once() {
        // A path of eleven equal links, of which the five inner ones are chosen.
        let mut packing = Packing::new((0..11).map(|link| item(&[link, link + 1], 0, 1, 0)).collect(), &[None]);
        packing.fill([1, 3, 5, 7, 9]);
        let all: Vec<_> = (0..11).collect();
        improve(&mut packing, &all, 1_000_000, &mut Rng::new(1));
        assert_eq!(packing.chosen_among(&all), [0, 2, 4, 6, 8, 10]);
    }
}
