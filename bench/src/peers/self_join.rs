//! Casting as an SQLite self-join, in memory, with covering indexes and statistics.
//!
//! Each case is written in several ways: with SQLite's own join order and with one from each role, and for each with
//! an R*Tree and with a B-tree over strips of the map. The fastest is the one that counts.

use std::fmt::Write;

use anyhow::Result;

use super::sqlite::{Connection, Statement};
use crate::pattern::{Pattern, Relation, Test};
use crate::timing::mean_over;
use crate::town::{ATTRIBUTES, LINK_TYPES, TAGS, Town, VENUES};

/// The height of a strip of the map.
const STRIP: i64 = 16;
/// A query is given up after so many instructions of SQLite's virtual machine: about a second.
const MOST_STEPS: i32 = 20_000_000;
/// The ways to write a query are all given this many at first, and more until one finishes.
const FIRST_STEPS: i32 = 1_000;

pub struct Database(Connection);

/// A prepared query.
pub struct Query<'d>(Statement<'d>);

impl Query<'_> {
    pub fn cast(&mut self) -> Result<Option<Vec<usize>>> {
        Ok(self.0.first_row()?.map(|row| row[1..].iter().map(|&id| id as usize).collect()))
    }
}

impl Database {
    pub fn new(town: &Town) -> Result<Self> {
        let tags = TAGS.map(|(tag, _)| tag);
        let columns: Vec<_> = ["strip", "x", "y"].into_iter().chain(ATTRIBUTES).chain(tags).collect();
        let all = columns.join(", ");
        let mut sql = format!(
            "BEGIN;
             CREATE TABLE npc (id INTEGER PRIMARY KEY, {} INTEGER);
             CREATE TABLE place (id INTEGER PRIMARY KEY, tag TEXT, strip INTEGER, x INTEGER, y INTEGER);
             CREATE VIRTUAL TABLE npc_box USING rtree_i32(id, x0, x1, y0, y1);
             CREATE VIRTUAL TABLE place_box USING rtree_i32(id, x0, x1, y0, y1);
             CREATE INDEX npc_strip ON npc ({all});
             CREATE INDEX place_strip ON place (tag, strip, x, y);",
            columns.join(" INTEGER, ")
        );
        for attribute in ATTRIBUTES {
            write!(sql, "CREATE INDEX npc_{attribute} ON npc ({attribute}, {all});")?;
        }
        for tag in tags {
            write!(sql, "CREATE INDEX npc_{tag} ON npc ({all}) WHERE {tag} = 1;")?;
        }
        for name in LINK_TYPES.map(|link_type| link_type.name) {
            write!(sql, "CREATE TABLE {name} (a INTEGER, b INTEGER, PRIMARY KEY (a, b)) WITHOUT ROWID;")?;
            write!(sql, "CREATE INDEX {name}_back ON {name} (b, a);")?;
        }
        for (id, npc) in town.npcs.iter().enumerate() {
            let has = tags.map(|tag| i64::from(npc.tags.contains(&tag)));
            let values = [npc.pos[1].div_euclid(STRIP)].into_iter().chain(npc.pos).chain(npc.attributes).chain(has);
            write!(sql, "INSERT INTO npc VALUES ({id}{});", values.map(|n| format!(", {n}")).collect::<String>())?;
        }
        for (id, place) in town.places.iter().enumerate() {
            let [x, y] = place.pos;
            write!(sql, "INSERT INTO place VALUES ({id}, '{}', {}, {x}, {y});", place.tag, y.div_euclid(STRIP))?;
        }
        for &(a, link_type, b) in &town.links {
            let back = if LINK_TYPES[link_type].symmetric { format!(", ({b}, {a})") } else { String::new() };
            write!(sql, "INSERT INTO {} VALUES ({a}, {b}){back};", LINK_TYPES[link_type].name)?;
        }
        sql += "INSERT INTO npc_box SELECT id, x, x, y, y FROM npc;
                INSERT INTO place_box SELECT id, x, x, y, y FROM place;
                COMMIT; ANALYZE; VACUUM;
                -- One read transaction for all queries saves each its own.
                BEGIN; SELECT count(*) FROM npc;";
        let connection = Connection::open(":memory:")?;
        connection.execute(&sql)?;
        Ok(Self(connection))
    }

    /// Whether the pattern has a cast, unless SQLite cannot tell soon.
    pub fn can_cast(&self, pattern: &Pattern) -> Result<Option<bool>> {
        let sql = Join::new(&pattern.spelt_out(), Some(0), false).sql(false);
        let mut statement = self.0.prepare(&sql)?;
        statement.finishes_within(MOST_STEPS)?.then(|| Ok(statement.first_row()?.is_some())).transpose()
    }

    /// The fastest way to ask for any cast or for the best, unless all are given up.
    pub fn fastest(&self, pattern: &Pattern, best: bool) -> Result<Option<Query<'_>>> {
        let flat = pattern.spelt_out();
        let starts = (0..pattern.roles.len()).map(Some).chain([None]);
        let mut ways: Vec<_> =
            starts.flat_map(|start| [false, true].map(|boxes| Join::new(&flat, start, boxes).sql(best))).collect();
        ways.dedup();
        let mut statements = ways.iter().map(|sql| self.0.prepare(sql)).collect::<Result<Vec<_>>>()?;
        let mut most = FIRST_STEPS;
        while !statements.iter_mut().map(|way| way.finishes_within(most)).collect::<Result<Vec<_>>>()?.contains(&true) {
            most *= 4;
            if most > MOST_STEPS {
                return Ok(None);
            }
        }
        let mut finished = Vec::new();
        for mut statement in statements {
            // Instructions differ in cost, but not by so much that a way with many more could win.
            if statement.finishes_within(most * 4)? {
                finished.push((mean_over(0.002, || statement.first_row())?, statement));
            }
        }
        Ok(finished.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, statement)| Query(statement)))
    }
}

/// One way to write a pattern's query.
struct Join<'p> {
    pattern: &'p Pattern,
    /// Whether nearness is looked up in the R*Trees.
    boxes: bool,
    /// Whether the tables must be joined in the order in which they are listed.
    forced: bool,
    tables: Vec<String>,
    terms: Vec<String>,
}

impl<'p> Join<'p> {
    /// From `start`, it follows links before distances, and towards tagged roles first.
    fn new(pattern: &'p Pattern, start: Option<usize>, boxes: bool) -> Self {
        let mut join = Self { pattern, boxes, forced: start.is_some(), tables: Vec::new(), terms: Vec::new() };
        let (mut joined, mut left) = (vec![start.unwrap_or(0)], pattern.relations.clone());
        join.add_role(joined[0]);
        loop {
            let ahead = |relation: &Relation| [relation.a, relation.b].into_iter().find(|role| !joined.contains(role));
            let cost = |relation: &Relation| match ahead(relation) {
                None => Some((0, false)),
                Some(_) if !relation.test.is_narrow() => None,
                Some(_) if !joined.contains(&relation.a) && !joined.contains(&relation.b) => None,
                Some(role) => {
                    Some((1 + u8::from(!matches!(relation.test, Test::Linked(_))), pattern.roles[role].tag.is_none()))
                }
            };
            let next = left.iter().enumerate().filter_map(|(index, relation)| Some((cost(relation)?, index))).min();
            let Some((_, index)) = next else { return join };
            let relation = left.remove(index);
            let role = ahead(&relation);
            join.add_relation(relation, role);
            role.inspect(|&role| join.add_role(role));
            joined.extend(role);
        }
    }

    fn add_role(&mut self, number: usize) {
        let role = &self.pattern.roles[number];
        self.tables.push(format!("{} r{number}", self.table(number)));
        self.terms.extend(role.tag.map(|tag| match role.is_place {
            true => format!("r{number}.tag = '{tag}'"),
            false => format!("r{number}.{tag} = 1"),
        }));
        let filters = role.filters.iter();
        self.terms.extend(filters.map(|f| format!("r{number}.{} {} {}", ATTRIBUTES[f.attribute], f.sign(), f.bound)));
        let others = self.pattern.npc_roles().filter(|&other| other < number);
        self.terms.extend(others.map(|other| format!("r{number}.id <> r{other}.id")));
    }

    fn table(&self, role: usize) -> &'static str {
        if self.pattern.roles[role].is_place { "place" } else { "npc" }
    }

    /// `ahead` is the role that the relation leads to, if it is not joined yet.
    fn add_relation(&mut self, Relation { a, test, b }: Relation, ahead: Option<usize>) {
        let alias = format!("t{}", self.tables.len());
        let term = match test {
            Test::Linked(link_type) => {
                self.tables.push(format!("{} {alias}", LINK_TYPES[link_type].name));
                format!("{alias}.a = r{a}.id AND {alias}.b = r{b}.id")
            }
            Test::NotLinked(link_type) => {
                format!("NOT EXISTS (SELECT 1 FROM {} WHERE a = r{a}.id AND b = r{b}.id)", LINK_TYPES[link_type].name)
            }
            Test::Near(radius) => self.near([a, b], radius, ahead),
            Test::Inside => {
                let venue = VENUES.iter().find(|venue| Some(venue.0) == self.pattern.roles[b].tag);
                self.near([a, b], venue.map_or(0, |venue| venue.2), ahead)
            }
            Test::Exceeds(attribute) => format!("+r{a}.{0} > +r{b}.{0}", ATTRIBUTES[attribute]),
            Test::Precedes => format!("+r{a}.id < +r{b}.id"),
        };
        self.terms.push(term);
    }

    fn near(&mut self, [a, b]: [usize; 2], radius: i64, ahead: Option<usize>) -> String {
        for (to, from) in [(a, b), (b, a)] {
            let span = |axis| format!("BETWEEN r{from}.{axis} - {radius} AND r{from}.{axis} + {radius}");
            if self.boxes && ahead == Some(to) {
                let alias = format!("t{}", self.tables.len());
                self.tables.push(format!("{}_box {alias}", self.table(to)));
                self.terms.push(format!(
                    "{alias}.x0 {} AND {alias}.y0 {} AND {alias}.id = r{to}.id",
                    span('x'),
                    span('y')
                ));
            } else if !self.boxes && (ahead == Some(to) || !self.forced) {
                let reach = (radius + STRIP - 1) / STRIP;
                let strips: Vec<_> = (-reach..=reach).map(|offset| format!("r{from}.strip + {offset}")).collect();
                self.terms.push(format!("r{to}.strip IN ({}) AND r{to}.x {}", strips.join(", "), span('x')));
            }
        }
        let square = |axis| format!("(r{a}.{axis} - r{b}.{axis}) * (r{a}.{axis} - r{b}.{axis})");
        format!("{} + {} <= {}", square('x'), square('y'), radius * radius)
    }

    /// The first column is the best score, or 0; then come the roles' ids.
    fn sql(&self, best: bool) -> String {
        let roles = self.pattern.roles.iter().enumerate();
        let scores: Vec<_> = roles.filter_map(|(n, role)| Some(format!("r{n}.{}", ATTRIBUTES[role.score?]))).collect();
        let score = if best { format!("max({})", scores.join(" + ")) } else { "0".into() };
        let ids: String = (0..self.pattern.roles.len()).map(|role| format!(", r{role}.id")).collect();
        let tables = self.tables.join(if self.forced { " CROSS JOIN " } else { ", " });
        format!("SELECT {score}{ids} FROM {tables} WHERE {} LIMIT 1", self.terms.join(" AND "))
    }
}
