//! Seeded towns. A town is a square of like wards, so its density is the same at every size.

mod content;
mod situations;

use std::collections::HashSet;

use world_model::Rng;

/// The NPCs in a ward, which is also its side in metres.
pub const WARD: usize = 100;
const HOUSEHOLD: usize = 4;

/// Each is a whole number from 0 to 100, so that every peer computes exactly the same. The last three are needs.
pub const ATTRIBUTES: [&str; 8] = ["coin", "strength", "age", "courage", "piety", "hunger", "fatigue", "boredom"];
/// With the share of NPCs that have each.
pub const TAGS: [(&str, f64); 6] =
    [("guard", 0.05), ("trader", 0.08), ("priest", 0.02), ("drinker", 0.3), ("farmer", 0.25), ("gossip", 0.15)];
/// Each public place's tag, how many a ward has, and their radius.
pub const VENUES: [(&str, usize, i64); 5] =
    [("workshop", 8, 5), ("pub", 2, 8), ("market", 1, 14), ("well", 2, 4), ("chapel", 1, 8)];

pub struct LinkType {
    pub name: &'static str,
    pub symmetric: bool,
    /// How many are drawn for a ward. With the 150 between kin, they come to eight for each NPC.
    drawn: usize,
}

pub const LINK_TYPES: [LinkType; 6] = [
    LinkType { name: "kin", symmetric: true, drawn: 0 },
    LinkType { name: "friend", symmetric: true, drawn: 200 },
    LinkType { name: "rival", symmetric: true, drawn: 50 },
    LinkType { name: "knows", symmetric: false, drawn: 200 },
    LinkType { name: "owes", symmetric: false, drawn: 100 },
    LinkType { name: "admires", symmetric: false, drawn: 100 },
];

pub type Pos = [i64; 2];

pub struct Npc {
    pub pos: Pos,
    pub attributes: [i64; ATTRIBUTES.len()],
    pub tags: Vec<&'static str>,
    pub schedule: &'static str,
    /// The numbers of its home, its workplace and its haunt.
    places: [usize; 3],
}

pub struct Place {
    pub pos: Pos,
    pub tag: &'static str,
    pub radius: i64,
}

/// NPCs and places are known by their numbers here, and as `n7` and `p7` in content.
#[derive(Default)]
pub struct Town {
    seed: u64,
    pub npcs: Vec<Npc>,
    pub places: Vec<Place>,
    /// From, type and to. A symmetric link is listed once, from the lower number.
    pub links: Vec<(usize, usize, usize)>,
    known: HashSet<(usize, usize, usize)>,
    /// The first so many NPCs are played by the game.
    pub embodied: usize,
}

/// The number in an id.
pub fn number(id: &str) -> Option<usize> {
    id.get(1..)?.parse().ok()
}

pub fn within(a: Pos, b: Pos, radius: i64) -> bool {
    (a[0] - b[0]).pow(2) + (a[1] - b[1]).pow(2) <= radius * radius
}

impl Town {
    /// The size is rounded up to whole wards. The first ward is the same at every size, but for its links.
    pub fn new(npcs: usize, seed: u64) -> Self {
        let (mut town, mut rng) = (Self { seed, ..Self::default() }, Rng::new(seed));
        let wards = npcs.div_ceil(WARD);
        let across = (wards as f64).sqrt().ceil() as usize;
        for ward in 0..wards {
            town.add_ward([ward % across, ward / across].map(|index| (index * WARD) as i64), &mut rng);
        }
        for ward in 0..wards {
            let neighbours = [1, across, wards - 1, wards - across].map(|offset| (ward + offset) % wards);
            town.draw_links(ward, &neighbours, &mut rng);
        }
        town
    }

    /// The same town with a fiftieth of its NPCs played by the game: 200 of 10,000.
    pub fn with_game(self) -> Self {
        Self { embodied: self.npcs.len() / 50, ..self }
    }

    /// The first ward and the links within it.
    pub fn first_ward(mut self) -> Self {
        self.places.truncate(self.places.len() / (self.npcs.len() / WARD));
        self.npcs.truncate(WARD);
        self.links.retain(|&(from, _, to)| from < WARD && to < WARD);
        self.known = self.links.iter().copied().collect();
        self
    }

    pub fn linked(&self, from: usize, link_type: usize, to: usize) -> bool {
        self.known.contains(&Self::key(from, link_type, to))
    }

    fn key(from: usize, link_type: usize, to: usize) -> (usize, usize, usize) {
        if LINK_TYPES[link_type].symmetric && to < from { (to, link_type, from) } else { (from, link_type, to) }
    }

    fn link(&mut self, from: usize, link_type: usize, to: usize) -> bool {
        let link = Self::key(from, link_type, to);
        let is_new = from != to && self.known.insert(link);
        self.links.extend(is_new.then_some(link));
        is_new
    }

    fn add_place(&mut self, corner: Pos, tag: &'static str, radius: i64, rng: &mut Rng) -> usize {
        self.places.push(Place { pos: corner.map(|least| least + rng.below(WARD) as i64), tag, radius });
        self.places.len() - 1
    }

    fn add_ward(&mut self, corner: Pos, rng: &mut Rng) {
        let kinds = VENUES.iter().flat_map(|&(tag, count, radius)| std::iter::repeat_n((tag, radius), count));
        let venues: Vec<_> = kinds.map(|(tag, radius)| self.add_place(corner, tag, radius, rng)).collect();
        let (workshops, haunts) = venues.split_at(VENUES[0].1);
        for _ in 0..WARD / HOUSEHOLD {
            let (home, eldest) = (self.add_place(corner, "home", 4, rng), self.npcs.len());
            for npc in eldest..eldest + HOUSEHOLD {
                let places = [home, *rng.pick(workshops), *rng.pick(haunts)];
                let Place { pos, radius, .. } = self.places[*rng.pick(&places)];
                self.npcs.push(Npc {
                    pos: pos.map(|middle| middle - radius + rng.below(2 * radius as usize + 1) as i64),
                    attributes: ATTRIBUTES.map(|_| rng.below(101) as i64),
                    tags: TAGS.iter().filter(|(_, share)| rng.chance(*share)).map(|(tag, _)| *tag).collect(),
                    schedule: if rng.chance(0.05) { "by_night" } else { "by_day" },
                    places,
                });
                (eldest..npc).for_each(|kin| _ = self.link(kin, 0, npc));
            }
        }
    }

    /// A fifth of the links lead to a neighbouring ward.
    fn draw_links(&mut self, ward: usize, neighbours: &[usize], rng: &mut Rng) {
        for (link_type, LinkType { drawn, .. }) in LINK_TYPES.iter().enumerate() {
            let mut made = 0;
            while made < *drawn {
                let other = if rng.chance(0.2) { *rng.pick(neighbours) } else { ward };
                let [from, to] = [ward, other].map(|ward| ward * WARD + rng.below(WARD));
                made += usize::from(self.link(from, link_type, to));
            }
        }
    }
}
