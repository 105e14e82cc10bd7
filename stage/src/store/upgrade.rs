//! Brings the records of earlier formats up to the present one. Nothing else knows what they looked like.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use world_model::{Damaged, Json, Name, Records, Time};

type Object = serde_json::Map<String, Json>;
/// Who, how often, and when last.
type Partner = (u32, u32, Time);

/// The batch that turns a world of format 1 into one of format 2.
pub(super) fn from_format_1(records: &Records) -> Result<Records, Damaged> {
    let mut batch = Records::default();
    history(records, &mut batch)?;
    brains(records, &mut batch)?;
    matches(records, &mut batch)?;
    Ok(batch)
}

/// Partners were kept beside the tallies, and only the latest. What one of a pair has lost, the other may still have.
fn history(records: &Records, batch: &mut Records) -> Result<(), Damaged> {
    const PAGE: u32 = 256;
    let entities = records.all::<Json>("entity")?.into_iter();
    let living: BTreeSet<u32> = entities
        .filter(|(_, entity)| entity.get("profile").is_some())
        .filter_map(|(name, _)| name.parse().ok())
        .collect();
    let mut pages = BTreeMap::<_, BTreeMap<u32, (u32, Time)>>::new();
    for (name, memories) in records.all::<Vec<(Name, u64, Time, Vec<Partner>)>>("history")? {
        let Some(entity) = name.parse().ok().filter(|entity| living.contains(entity)) else { continue };
        let tallies: Vec<_> = memories.iter().map(|(label, times, last, _)| (label, times, last)).collect();
        batch.put("history", name, &tallies);
        for (label, _, _, partners) in &memories {
            for &(partner, times, last) in partners.iter().filter(|(partner, ..)| living.contains(partner)) {
                for (one, other) in [(entity, partner), (partner, entity)] {
                    let known = pages.entry((one, other / PAGE, label.clone())).or_default().entry(other).or_default();
                    *known = (known.0.max(times), known.1.max(last));
                }
            }
        }
    }
    for ((entity, page, label), partners) in pages {
        let partners: Vec<Partner> = partners.into_iter().map(|(other, (times, last))| (other, times, last)).collect();
        batch.put("partners", format_args!("{entity}/{page}/{label}"), &partners);
    }
    Ok(())
}

/// The matches of a story or a watch were in its own record.
fn matches(records: &Records, batch: &mut Records) -> Result<(), Damaged> {
    for (kind, field) in [("story", "tellings"), ("watch", "matches")] {
        for (name, mut record) in records.all::<Object>(kind)? {
            let matches = record.remove(field).unwrap_or_default();
            for (number, found) in matches.as_array().into_iter().flatten().enumerate() {
                let key = if kind == "story" { json!(number) } else { members(found) };
                batch.put(&format!("{kind}-match/{}", json!(name)), key, found);
            }
            batch.put(kind, name, &record);
        }
    }
    Ok(())
}

/// For each of a match's roles, the numbers of its members.
fn members(roles: &Json) -> Json {
    let numbers = |role: &Json| -> Json {
        let members = role[1].as_array().map_or(std::slice::from_ref(&role[1]), Vec::as_slice);
        members.iter().map(|member| member["entity"].clone()).collect()
    };
    roles.as_array().into_iter().flatten().map(numbers).collect()
}

fn brains(records: &Records, batch: &mut Records) -> Result<(), Damaged> {
    let now = records.get::<Json>("world", "")?.unwrap_or_default()["now"].clone();
    for (name, mut brain) in records.all::<Object>("brain")? {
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
        batch.put("brain", name, &brain);
    }
    Ok(())
}
