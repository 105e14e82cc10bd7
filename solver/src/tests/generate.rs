//! Seeded small worlds, and specs over the whole language.

use world_model::{Rng, World};

const ONE: &[&str] = &[
    "A.coin >= 3",
    "2 < A.coin <= 8",
    "A.brave",
    "not A.brave or A.coin > 6",
    "A.job in ['smith', 'miller']",
    "A.job != 'monk'",
    "has_tag(A, 'old')",
    "not has_tag(A, 'guard')",
    "len(links(A, 'knows')) >= 2",
    "not any(has_tag(x, 'guard') for x in near(A, 3))",
    "len(near(A, 4)) > 1",
    "A.coin % 2 == 0 or A.job == 'smith'",
    "A.id != 'n0'",
    "A.id == 'n1' or A.id == 'n2' or A.brave",
    "A != entity('n3')",
    "inside(A, entity('p0'))",
    "A.brave or linked(A, 'knows', entity('gone'))",
    "not (A.coin > 4 and dist(A, entity('gone')) < 3)",
    "A.idol.coin > 2",
    "A.mood > 0.25 + hour",
    "max([x.coin for x in links(A, 'likes')], default=5) > 3",
    "all(any(y.brave for y in links(x, 'knows')) for x in links(A, 'knows'))",
    "floor(A.coin / 3) != 1",
    "rich(A)",
];

const TWO: &[&str] = &[
    "linked(A, 'knows', B)",
    "not linked(A, 'knows', B)",
    "linked(A, 'likes', B)",
    "linked(A, 'likes', B) or linked(B, 'likes', A) or dist(A, B) < 3",
    "B in links(A, 'knows')",
    "B in backlinks(A, 'likes')",
    "B in near(A, 7)",
    "weight(A, 'likes', B) > 0.25",
    "weight(A, 'likes', B) <= 0",
    "-0.5 > weight(A, 'likes', B)",
    "dist(A, B) < 6.5",
    "dist(A, B) >= 4",
    "dist(A, B) <= A.coin",
    "not dist(A, B) > 1e308 * 10",
    "A.coin > B.coin",
    "abs(A.coin - B.coin) <= 3",
    "A.coin / (B.coin - 4) < 1",
    "A.job != B.job",
    "A.job == B.job and A.brave != B.brave",
    "A.id < B.id",
    "A.idol == B",
    "linked(A.idol, 'knows', B)",
    "reachable(A, 'likes', B, 2)",
    "not reachable(A, 'knows', B, 1.5)",
    "any(linked(x, 'knows', B) for x in links(A, 'knows'))",
    "any(x == B for x in near(A, 5) if x.coin > 1)",
    "(A.coin if B.brave else 9 - A.coin) > 3",
    "all(x.coin > 1 for x in [A, B])",
    "min(A.coin, B.coin, 6) + max(A.mood, B.mood) > 3",
];

const GROUP: &[&str] = &[
    "all(linked(x, 'knows', y) for x in G for y in G if x != y)",
    "all(x.job != y.job for x in G for y in G if x != y)",
    "all(x == y or linked(x, 'likes', y) or x.coin > y.coin for x in G for y in G)",
    "not any(linked(x, 'likes', y) for x in G for y in G)",
    "all(x.coin + y.coin > 5 for x in G for y in G)",
    "all(x.coin + y.coin != z.coin for x in G for y in G for z in G if x != y)",
    "all(any(linked(x, 'knows', y) for y in G) for x in G)",
    "any(all(x == y or linked(x, 'knows', y) for y in G) for x in G)",
    "all(x.brave for x in G if x.idol.coin > 3)",
    "all(y.coin > 1 for x in G if x.idol.brave for y in G)",
    "all(not y.brave or y.coin > 2 for x in G for y in links(x, 'likes'))",
    "sum(x.coin for x in G) >= 8",
    "sum(x.coin for x in G) <= 9",
    "sum(x.coin - 5 for x in G) == 1",
    "sum(x.mood for x in G) >= 0.6",
    "sum(x.coin for x in G) / len(G) > 4",
    "sum(weight(x, 'likes', y) for x in G for y in G) >= 0.5",
    "sum(x.brave for x in G) == 1",
    "len([x for x in G if x.job == 'smith']) >= 1",
    "max(x.coin for x in G) - min(x.coin for x in G) <= 3",
    "min(x.coin - 5 for x in G if x.brave) >= 0",
    "max([x.coin for x in G], default=9) > 6",
    "any(x.brave for x in G)",
    "not all(x.brave for x in G)",
    "len(G) != 1",
    "len(G) % 2 == 0 or any(has_tag(x, 'old') for x in G)",
    "entity('n2') in G",
    "G[0].coin > 2",
    "max(G, key=lambda x: x.coin).brave",
];

const GROUP_AND_ONE: &[&str] = &[
    "all(linked(A, 'knows', x) for x in G)",
    "any(linked(x, 'likes', A) for x in G)",
    "all(dist(x, y) < 9 for x in G + [A] for y in G + [A])",
    "sum(x.coin for x in G) > A.coin",
    "sum(dist(x, A) for x in G) < 14",
    "len(G) >= A.coin / 4",
    "any(x in G for x in links(A, 'knows'))",
    "all(x not in G for x in links(A, 'likes'))",
    "A.brave or all(x.coin < 7 for x in G)",
];

const TWO_GROUPS: &[&str] = &[
    "abs(len(G) - len(H)) <= 1",
    "len(G) == len(H)",
    "sum(x.coin for x in G) > sum(x.coin for x in H)",
    "not any(linked(x, 'knows', y) for x in G for y in H)",
    "all(any(linked(x, 'knows', y) for y in H) for x in G)",
    "all(x.coin >= y.coin for x in G if x.idol.brave for y in H)",
    "sum(x.coin for x in G + H) < 15",
];

const SCORE_ONE: &[&str] = &[
    "A.coin",
    "-A.coin / 2",
    "3 if A.brave else -1",
    "len(backlinks(A, 'likes')) - 1",
    "A.coin * A.coin - 20",
    "A.idol.coin - 3",
];
const SCORE_TWO: &[&str] =
    &["weight(A, 'likes', B)", "A.coin - 2 * B.coin", "-min(dist(A, B), 20)", "A.coin * (B.coin - 5)", "-dist(A, B)"];
const SCORE_GROUP: &[&str] = &[
    "len(G)",
    "4 - 2 * len(G)",
    "sum(x.coin - 4 for x in G if not x.brave)",
    "sum(weight(x, 'likes', y) for x in G for y in G)",
    "min(x.coin for x in G)",
    "-max(x.coin for x in G)",
    "-abs(sum(x.coin for x in G) - 11)",
    "sum(x.coin for x in G) / len(G)",
];

pub fn world(rng: &mut Rng, size: usize) -> World {
    let mut entities = vec![
        "{id: p0, kind: place, pos: [-3, 0], radius: 5}".to_owned(),
        "{id: p1, kind: place, pos: [3, 0], radius: 5}".into(),
    ];
    let mut links = Vec::new();
    for a in 0..size {
        let tags: Vec<_> = ["guard", "old"].into_iter().filter(|_| rng.chance(0.35)).collect();
        let (job, idol) = (rng.pick(&["smith", "miller", "monk"]), rng.below(size));
        let (coin, mood, brave) = (rng.below(10), rng.below(8), rng.chance(0.5));
        let mut attrs = vec![
            format!("coin: {coin}"),
            format!("mood: 0.{mood}"),
            format!("brave: {brave}"),
            format!("job: {job}"),
            format!("idol: n{idol}"),
        ];
        attrs.retain(|_| rng.chance(0.9));
        let pos = if rng.chance(0.9) {
            format!(", pos: [{}, {}]", rng.below(11) as i32 - 5, rng.below(11) as i32 - 5)
        } else {
            String::new()
        };
        entities.push(format!("{{id: n{a}, tags: [{}], attrs: {{{}}}{pos}}}", tags.join(", "), attrs.join(", ")));
        for b in 0..size {
            if b < a && rng.chance(0.5f64.min(4.0 / size as f64)) {
                links.push(format!("{{from: n{a}, type: knows, to: n{b}}}"));
            }
            if rng.chance(0.3f64.min(3.0 / size as f64)) {
                links.push(format!(
                    "{{from: n{a}, type: likes, to: n{b}, weight: {}}}",
                    rng.below(9) as f64 / 4.0 - 1.0
                ));
            }
        }
    }
    world_model::testing::world(&format!(
        "attributes:
  coin: {{type: number, default: 4}}
  mood: {{type: number, min: 0, max: 1}}
  brave: {{type: bool}}
  job: {{type: text}}
  idol: {{type: entity}}
link_types: {{knows: {{symmetric: true}}, likes: {{}}}}
conditions: {{rich: {{params: [x], where: x.coin > 3}}}}
entities: [{}]
links: [{}]",
        entities.join(", "),
        links.join(", ")
    ))
}

fn fill(rng: &mut Rng, forms: &[&str], names: &[(char, &str)]) -> String {
    let name = |letter: char| {
        names.iter().find(|(capital, _)| *capital == letter).map_or(letter.to_string(), |(_, name)| name.to_string())
    };
    format!("\"{}\"", rng.pick(forms).chars().map(name).collect::<String>())
}

/// A spec whose casts have `most` NPCs at most.
pub fn spec(rng: &mut Rng, most: usize) -> String {
    let mut roles: Vec<(&str, String)> = Vec::new();
    let mut seats = most;
    for group in ["g", "h"] {
        let (count, max) =
            *rng.pick(&[("1", 1), ("2", 2), ("3", 3), ("[0, 1]", 1), ("[0, 2]", 2), ("[1, 3]", 3), ("[2, 4]", 4)]);
        if max <= seats && rng.chance(if group == "g" { 0.7 } else { 0.35 }) {
            roles.push((group, format!("count: {count}, ")));
            seats -= max;
        }
    }
    let groups: Vec<_> = roles.iter().map(|(name, _)| *name).collect();
    let singles = &["a", "b", "c"][..(rng.below(3) + usize::from(groups.is_empty())).min(seats)];
    roles.extend(singles.iter().map(|name| (*name, String::new())));

    // An expression that the role may have as its own: there, a group's name is one member.
    let expression = |rng: &mut Rng, owner: Option<&str>, scores: bool| loop {
        let mut members: Vec<_> = singles.iter().copied().chain(owner.filter(|owner| groups.contains(owner))).collect();
        let mut lists: Vec<_> = groups.iter().copied().filter(|group| Some(*group) != owner).collect();
        rng.shuffle(&mut members);
        rng.shuffle(&mut lists);
        let forms = match (rng.below(7), scores) {
            (0, false) if !members.is_empty() => ONE,
            (1 | 2, false) if members.len() > 1 => TWO,
            (3 | 4, false) if !lists.is_empty() => GROUP,
            (5, false) if !lists.is_empty() && !members.is_empty() => GROUP_AND_ONE,
            (6, false) if lists.len() > 1 => TWO_GROUPS,
            (0..=2, true) if !members.is_empty() => SCORE_ONE,
            (3 | 4, true) if members.len() > 1 => SCORE_TWO,
            (5 | 6, true) if !lists.is_empty() => SCORE_GROUP,
            _ => continue,
        };
        let names: Vec<_> = "AB".chars().zip(members).chain("GH".chars().zip(lists)).collect();
        break fill(rng, forms, &names);
    };
    let keys = |rng: &mut Rng, owner: Option<&str>| {
        let conditions: Vec<_> = (0..*rng.pick(&[0, 1, 1, 2])).map(|_| expression(rng, owner, false)).collect();
        let score = if rng.chance(0.5) { format!(", score: {}", expression(rng, owner, true)) } else { String::new() };
        format!("where: [{}]{score}", conditions.join(", "))
    };
    let mut written = Vec::new();
    for (name, count) in &roles {
        let tags = if rng.chance(0.1) { "tags: [old], " } else { "" };
        written.push(format!("{name}: {{{count}{tags}{}}}", keys(rng, Some(name))));
    }
    if !singles.is_empty() && rng.chance(0.2) {
        written.push("p: {kind: place, where: \"inside(a, p)\"}".into());
    }
    rng.shuffle(&mut written);
    format!("{{roles: {{{}}}, {}}}", written.join(", "), keys(rng, None))
}
