//! Reads format 1 as records of the present format. Nothing else knows what it looked like.
//!
//! It had JSON texts under keys of the form `kind/name`. Fields have kept their names, so most are only encoded anew.

use std::collections::{BTreeMap, BTreeSet};

use miniz_oxide::inflate::decompress_to_vec_with_limit;
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;
use world_model::base::Key;
use world_model::world::{Tally, write_tallies};
use world_model::{Damaged, Definitions, EntityId, Json, Name, Records, Rows, Stored, Time};

use crate::content::Editions;
use crate::posted_entity::PostedEntity;

type Object = serde_json::Map<String, Json>;

/// What a save could unpack to.
const MOST_UNPACKED: usize = 1 << 30;
/// The kinds whose names were numbers, and whose records are as they were.
const NUMBERED: [&str; 12] = [
    "pos",
    "standing",
    "board",
    "inbox",
    "scene",
    "scene-parts",
    "last-cast",
    "ticket",
    "log-event",
    "log-scene",
    "log-ticket",
    "log-ticket-cause",
];
/// The same, where they were texts.
const NAMED: [&str; 9] =
    ["variables", "tally", "situation-standing", "control", "guard", "plot", "log-floor", "log-told", "log-untold"];

/// A save was deflated lines of `["kind/name",record]`.
pub(super) fn from_save(packed: &[u8]) -> Result<Records, Damaged> {
    let lines =
        decompress_to_vec_with_limit(packed, MOST_UNPACKED).map_err(|_| Damaged("it cannot be unpacked".into()))?;
    let pairs = serde_json::Deserializer::from_slice(&lines).into_iter::<(String, &RawValue)>();
    let old = pairs.map(|pair| pair.map(|(key, record)| (key, record.get()))).collect::<Result<_, _>>();
    Old(old.map_err(|error| Damaged(format!("its records cannot be read: {error}")))?).upgrade()
}

/// A row had each key and text behind its length, and all ones in place of a length for a deletion.
pub(super) fn from_rows(mut rest: &[u8]) -> Result<Records, Damaged> {
    fn field<'r>(rest: &mut &'r [u8]) -> Option<Option<&'r str>> {
        match u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?) {
            u32::MAX => Some(None),
            length => str::from_utf8(rest.split_off(..length as usize)?).ok().map(Some),
        }
    }
    let mut old = BTreeMap::new();
    while !rest.is_empty() {
        match field(&mut rest).flatten().zip(field(&mut rest)) {
            Some((key, Some(text))) => old.insert(key.to_owned(), text),
            Some((key, None)) => old.remove(key),
            None => return Err(Damaged("its records are cut short".into())),
        };
    }
    Old(old).upgrade()
}

struct Old<'t>(BTreeMap<String, &'t str>);

impl Old<'_> {
    /// Visits the records of one kind, each with its name as a `K`.
    fn each<K: std::str::FromStr, T: DeserializeOwned>(
        &self,
        kind: &str,
        mut visit: impl FnMut(K, T),
    ) -> Result<(), Damaged> {
        // '0' follows '/'.
        for (key, text) in self.0.range(format!("{kind}/")..format!("{kind}0")) {
            let name = &key[kind.len() + 1..];
            let record = serde_json::from_str(text);
            let record = record.map_err(|error| Damaged(format!("record {key:?} cannot be read: {error}")))?;
            visit(name.parse().map_err(|_| Damaged::misfit(kind, name))?, record);
        }
        Ok(())
    }

    fn only<T: DeserializeOwned + Default>(&self, kind: &str) -> Result<T, Damaged> {
        let mut only = T::default();
        self.each(kind, |_: String, record| only = record).map(|()| only)
    }

    fn upgrade(&self) -> Result<Records, Damaged> {
        let mut records = Records::default();
        for kind in NUMBERED {
            self.each(kind, |number: u64, record: Json| records.put(kind, &number, &record))?;
        }
        for kind in NAMED {
            self.each(kind, |name: String, record: Json| records.put(kind, &name, &record))?;
        }
        let living = self.entities(&mut records)?;
        self.editions(&mut records)?;
        self.world(&mut records)?;
        self.history(&living, &mut records)?;
        self.brains(&mut records)?;
        self.scenes(&mut records)?;
        self.matches(&mut records)?;
        self.replies(&mut records)?;
        Ok(records)
    }

    /// Returns those that exist.
    fn entities(&self, records: &mut Records) -> Result<BTreeSet<u64>, Damaged> {
        let (mut living, mut words, mut head) = (BTreeSet::new(), BTreeSet::new(), self.only::<Object>("world")?);
        let mut numbered = 0;
        self.each("posted", |from: u64, posted: Posted| {
            let text = posted.entity.as_ref().map(Json::to_string);
            words.extend(text.iter().flat_map(|text| text.split('"')).map(str::to_owned));
            records.put("posted", &from, &posted.entity.map(PostedEntity::new));
            for (to, link_type, terms) in posted.links {
                records.put(&format!("posted-link/{link_type}"), Key::Pair(from, to), &terms);
            }
        })?;
        self.each("entity", |number: u64, entity: Json| {
            living.extend(entity.get("profile").map(|_| number));
            // Content that names it in an attribute or a belief may be posted again.
            if entity["id"].as_str().is_some_and(|id| words.contains(id))
                && !self.0.contains_key(&format!("posted/{number}"))
            {
                records.put("posted", &number, &());
            }
            numbered += 1;
            records.put("entity", &number, &entity);
        })?;
        head.insert("numbered".into(), numbered.into());
        records.put("world", "", &head);
        Ok(living)
    }

    /// One record held the whole source of each.
    fn editions(&self, records: &mut Records) -> Result<(), Damaged> {
        let (head, mut sources) = (self.only::<Json>("stage")?, self.only::<BTreeMap<Name, Json>>("editions")?);
        let present = head["edition"].as_str().and_then(|name| sources.remove_entry(&Name::new(name)));
        let present = present.ok_or_else(|| Damaged("its content is missing".into()))?;
        let (mut editions, names) = (Editions::default(), sources.keys().cloned().collect());
        for (name, source) in sources.into_iter().chain([present]) {
            editions.push(&name, &Definitions::from_json(&source).into());
        }
        editions.retain(&names);
        editions.write(Rows::All, records);
        Ok(())
    }

    /// Each entity had one record for all its attributes, one for its links and one for its beliefs.
    fn world(&self, records: &mut Records) -> Result<(), Damaged> {
        self.each("attrs", |entity: u64, cells: Object| {
            cells.iter().for_each(|(name, cell)| records.put(&format!("attr/{name}"), &entity, cell));
        })?;
        self.each("links", |from: u64, links: BTreeMap<Name, Vec<(u64, f64, Option<Time>)>>| {
            for (name, edges) in links {
                let list = records.of(&format!("link/{name}"));
                edges.into_iter().for_each(|(to, weight, expires)| list.put(Key::Pair(from, to), &(weight, expires)));
            }
        })?;
        self.each("beliefs", |believer: u64, beliefs: Vec<Json>| {
            for belief in beliefs {
                records.put("belief", Key::Pair(believer, belief["about"].as_u64().unwrap_or(0)), &belief);
            }
        })
    }

    /// Only the latest partners were kept. What one of a pair has lost, the other may still have.
    fn history(&self, living: &BTreeSet<u64>, records: &mut Records) -> Result<(), Damaged> {
        type Memory = (Name, u64, Time, Vec<(u64, u32, Time)>);
        let mut tallies = BTreeMap::<_, Tally>::new();
        let entity = |number: u64| EntityId::from_index(number as usize);
        let mut note = |one, label: &Name, other, times: u64, last: Time| {
            let known = tallies.entry((one, label.clone(), other)).or_default();
            *known = Tally { times: known.times.max(times), last: known.last.max(last) };
        };
        self.each("history", |one: u64, memories: Vec<Memory>| {
            for (label, times, last, partners) in memories.into_iter().filter(|_| living.contains(&one)) {
                note(entity(one), &label, EntityId::NOBODY, times, last);
                for (other, times, last) in partners.into_iter().filter(|(other, ..)| living.contains(other)) {
                    note(entity(one), &label, entity(other), times.into(), last);
                    note(entity(other), &label, entity(one), times.into(), last);
                }
            }
        })?;
        write_tallies(tallies.into_iter().map(|((one, label, other), tally)| (one, label, other, tally)), records);
        Ok(())
    }

    fn brains(&self, records: &mut Records) -> Result<(), Damaged> {
        let BrainsShared { switched, notices } = self.only("brains")?;
        switched.into_iter().for_each(|(npc, name, until)| records.put("switched", &(npc, name), &until));
        records.put("part-notices", "", &notices);
        let now = self.only::<Json>("world")?["now"].clone();
        self.each("brain", |npc: u64, mut brain: Object| {
            // Nobody knows since when, so its schedules are looked through as far back as they go.
            if let Some(dormant) = brain.get_mut("dormant") {
                *dormant = json!({"since": 0, "needs": []});
            }
            // Schedules are followed anew, for the curves of needs and for entries that only have a place.
            if let Some(wake) = brain.entry("schedule").or_insert(json!({})).as_object_mut() {
                wake.insert("due".into(), now.clone());
            }
            let actions = brain.get_mut("actions").and_then(Json::as_array_mut).into_iter().flatten();
            for action in actions.filter_map(Json::as_object_mut) {
                if let Some(walk) = action.get_mut("walk").and_then(Json::as_object_mut) {
                    let arrival = walk.get("ahead").and_then(|ahead| ahead[0][1].as_i64()).unwrap_or(0);
                    walk.insert("deadline".into(), json!(Time::from_millis(arrival) + Time::MINUTE.times(10)));
                }
                if action.get("progress").is_some_and(|progress| progress["ended"].get("rerouted").is_some()) {
                    action.insert("progress".into(), json!({"ended": "rerouted"}));
                }
            }
            records.put("brain", &npc, &brain);
        })
    }

    fn scenes(&self, records: &mut Records) -> Result<(), Damaged> {
        self.each("scenes", |name: String, record: Json| records.put("scenes", &name, &record))?;
        // JSON has only text for the keys of a map.
        if let Some(inbox) = self.0.get("scenes/inbox") {
            let inbox: ScenesInbox = serde_json::from_str(inbox).map_err(|_| Damaged::misfit("scenes", "inbox"))?;
            records.put("scenes", "inbox", &inbox);
        }
        self.each("situation-starts", |name: String, starts| {
            let page = scenes::starts_record(starts);
            let pair = name.split_once('-').and_then(|(rule, page)| rule.parse().ok().zip(page.parse().ok()));
            records.put("situation-starts", pair.map_or(name.as_str().into(), |(a, b)| Key::Pair(a, b)), &page);
        })
    }

    /// The matches of a story or a watch were in its own record.
    fn matches(&self, records: &mut Records) -> Result<(), Damaged> {
        for (kind, field) in [("story", "tellings"), ("watch", "matches")] {
            self.each(kind, |name: String, mut record: Object| {
                let matches = record.remove(field).unwrap_or_default();
                for (number, found) in (0..).zip(matches.as_array().into_iter().flatten()) {
                    let key = if kind == "story" { Key::Number(number) } else { Key::Text(members(found).into()) };
                    records.put(&format!("{kind}-match/{name}"), key, found);
                }
                records.put(kind, &name, &record);
            })?;
        }
        Ok(())
    }

    /// What is kept as text was in its record as JSON.
    fn replies(&self, records: &mut Records) -> Result<(), Damaged> {
        let as_text = |json: Option<&mut Json>| json.into_iter().for_each(|json| *json = json.to_string().into());
        self.each("log-receipt", |number: u64, mut receipt: Json| {
            as_text(receipt.get_mut("reply"));
            records.put("log-receipt", &number, &receipt);
        })?;
        self.each("log-step", |name: String, mut step: Json| {
            ["/reply/assignments", "/reply/events"].into_iter().for_each(|path| as_text(step.pointer_mut(path)));
            records.put("log-step", &name, &step);
        })
    }
}

#[derive(serde::Deserialize)]
struct Posted {
    entity: Option<Json>,
    links: Vec<(u64, Name, u32)>,
}

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct BrainsShared {
    switched: Vec<(EntityId, Name, Time)>,
    notices: Vec<Json>,
}

#[derive(serde::Serialize, serde::Deserialize)]
struct ScenesInbox {
    scenes: BTreeMap<u64, Json>,
    heard: Json,
    removed: Json,
}

/// For each of a match's roles, the numbers of its members.
fn members(roles: &Json) -> String {
    let numbers = |role: &Json| -> Json {
        let members = role[1].as_array().map_or(std::slice::from_ref(&role[1]), Vec::as_slice);
        members.iter().map(|member| member["entity"].clone()).collect()
    };
    Json::from_iter(roles.as_array().into_iter().flatten().map(numbers)).to_string()
}
