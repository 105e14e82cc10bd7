//! Problems whose answers are known, written as situations and given the default budget.

use world_model::{Rng, World};

use super::{clique, graph, pattern};
use crate::{CastProblem, DEFAULT_BUDGET, Mode, Solution, Status, solve};

fn answer(world: &World, spec: &str, mode: Mode) -> Solution {
    let solution = solve(&CastProblem::new(&pattern(world, spec), world), mode, DEFAULT_BUDGET);
    println!("{} units of work, {} restarts, SAT {}", solution.work, solution.trace.restarts, solution.trace.sat);
    assert!(solution.complete, "{spec}");
    solution
}

fn status(world: &World, spec: &str) -> Status {
    answer(world, spec, Mode::Any).status()
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// Roles `r0`, `r1` and so on with the keys that `role` gives, and a condition for each two.
fn named(size: usize, role: impl Fn(usize) -> String, tie: impl Fn(usize, usize) -> String) -> String {
    let roles = list((0..size).map(|i| format!("r{i}: {{{}}}", role(i))));
    let ties =
        (0..size).flat_map(|j| (0..j).map(move |i| (i, j))).map(|(i, j)| tie(i, j)).filter(|tie| !tie.is_empty());
    format!("{{roles: {{{roles}}}, where: [{}]}}", list(ties.map(|tie| format!("\"{tie}\""))))
}

#[test]
fn ten_queens_have_724_solutions() {
    let squares = list((0..100).map(|n| format!("{{id: s{n}, attrs: {{x: {}, y: {}}}}}", n / 10, n % 10)));
    let world = world_model::testing::world(&format!(
        "{{attributes: {{x: {{type: number}}, y: {{type: number}}}}, entities: [{squares}]}}"
    ));
    let by_column = named(
        10,
        |i| format!("where: r{i}.x == {i}"),
        |i, j| format!("r{i}.y != r{j}.y and abs(r{i}.y - r{j}.y) != {}", j - i),
    );
    assert_eq!(answer(&world, &by_column, Mode::Count).count, 724);
    let as_a_group = "roles: {g: {count: 10}}
where: all(a.x != b.x and a.y != b.y and abs(a.x - b.x) != abs(a.y - b.y) for a in g for b in g if a != b)";
    assert_eq!(answer(&world, as_a_group, Mode::Count).count, 724);
}

fn assert_largest_clique(world: &World, size: usize) {
    let as_roles = |size| named(size, |_| String::new(), |i, j| format!("linked(r{i}, 'knows', r{j})"));
    for spec in [&clique as &dyn Fn(usize) -> String, &as_roles] {
        assert_eq!(status(world, &spec(size)), Status::Cast);
        assert_eq!(status(world, &spec(size + 1)), Status::Impossible);
    }
    let largest = clique(1).replace("count: 1", "count: [1, 70], score: 1");
    assert_eq!(answer(world, &largest, Mode::Best).casts[0].score, size as f64);
}

#[test]
fn the_largest_clique_of_hamming_6_4_is_4() {
    assert_largest_clique(&graph(64, |a, b| (a ^ b).count_ones() >= 4), 4);
}

#[test]
fn the_largest_clique_of_johnson_8_4_4_is_14() {
    let words: Vec<_> = (0..=u8::MAX).filter(|word| word.count_ones() == 4).collect();
    assert_largest_clique(&graph(70, |a, b| (words[a] ^ words[b]).count_ones() >= 4), 14);
}

#[test]
fn twenty_roles_cannot_go_to_nineteen_people() {
    let nothing = |_, _| String::new();
    assert_eq!(status(&graph(19, |_, _| false), &named(20, |_| String::new(), nothing)), Status::Impossible);
    // Hidden in a crowd, by conditions that differ, and among someone's friends.
    let crowd = graph(300, |a, b| a % 20 != 0 && b == a / 20 * 20);
    assert_eq!(
        status(&crowd, &named(20, |i| format!("where: r{i}.coin < 19 and r{i}.coin != {i}"), nothing)),
        Status::Impossible
    );
    let friends =
        |i, j| if i == 0 { format!("linked(r0, 'knows', r{j}) and r{j}.coin != -{j}") } else { String::new() };
    assert_eq!(status(&crowd, &named(21, |_| String::new(), friends)), Status::Impossible);
    assert_eq!(status(&crowd, &named(20, |_| String::new(), friends)), Status::Cast);
}

#[test]
fn an_impossible_trio_is_found_among_five_loose_roles() {
    // Links only join odd to even, so there is no triangle.
    let rng = &mut Rng::new(1);
    let world = graph(3_000, |a, b| (a + b) % 2 == 1 && rng.chance(0.005));
    let loose = |i: usize| if i < 5 { format!("where: r{i}.coin < {}", 20 + i) } else { String::new() };
    let ties = |i, j| match (i, j) {
        (5.., _) => format!("linked(r{i}, 'knows', r{j})"),
        _ if j == i + 1 => format!("r{i}.coin != r{j}.coin + 1"),
        _ => String::new(),
    };
    assert_eq!(status(&world, &named(8, loose, ties)), Status::Impossible);
}

#[test]
fn three_cannot_each_be_richer_than_the_next() {
    let spec = "{roles: {a: {}, b: {}, c: {}}, where: [a.coin > b.coin, b.coin > c.coin, c.coin > a.coin]}";
    assert_eq!(status(&graph(2_000, |_, _| false), spec), Status::Impossible);
}

#[test]
fn twelve_cannot_all_differ_among_eleven_sorts() {
    let world = graph(110, |_, _| false);
    let group = "roles: {g: {count: 12}}\nwhere: all(a.coin % 11 != b.coin % 11 for a in g for b in g if a != b)";
    assert_eq!(status(&world, group), Status::Impossible);
    assert_eq!(
        status(&world, &named(12, |_| String::new(), |i, j| format!("r{i}.coin % 11 != r{j}.coin % 11"))),
        Status::Impossible
    );
}

#[test]
fn sums_over_a_group_are_bounded_rather_than_tried() {
    let world = graph(2_000, |_, _| false);
    let richest = |total: usize| format!("roles: {{g: {{count: 5}}}}\nwhere: sum(x.coin for x in g) >= {total}");
    assert_eq!(answer(&world, &richest(9_985), Mode::Count).count, 1);
    assert_eq!(status(&world, &richest(9_986)), Status::Impossible);
    let rare = "roles: {g: {count: 4}}\nwhere: [any(x.coin == 7 for x in g), any(x.coin == 1500 for x in g), any(x.coin == 900 for x in g)]";
    assert_eq!(status(&world, rare), Status::Cast);
    assert_eq!(
        answer(&world, "roles: {g: {count: [0, 20], score: g.coin - 1000}}", Mode::Best).casts[0].score,
        19_790.0
    );
    assert_eq!(answer(&world, "roles: {g: {count: 5}}", Mode::Count).count, 265_335_665_000_400);
    assert_eq!(answer(&world, "roles: {g: {count: [1500, 3000]}}", Mode::Any).casts[0].members[0].len(), 2_000);
}

#[test]
fn an_easy_cast_costs_the_same_in_a_world_ten_times_the_size() {
    let spec =
        "roles: {a: {where: a.coin % 3 == 0}, b: {}, c: {}}\nwhere: [linked(a, 'knows', b), linked(b, 'knows', c)]";
    let [small, large] = [300, 3_000].map(|size| answer(&graph(size, |a, b| a - b < 4), spec, Mode::Any).work);
    assert!(small < 500 && large < small + small / 5, "{small} and {large}");
}
