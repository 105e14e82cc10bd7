//! A town as a content document.

use anyhow::Result;
use serde_json::json;
use stage::Json;

use super::{ATTRIBUTES, LINK_TYPES, Npc, Place, Town, situations};
use crate::local::yaml;

impl Town {
    /// With its 200 situations.
    pub fn content(&self) -> Result<Json> {
        let mut content = yaml(include_str!("life.yaml"))?;
        let places = self.places.iter().enumerate().map(|(number, Place { pos, tag, radius })| {
            json!({"id": format!("p{number}"), "kind": "place", "tags": [tag], "pos": pos, "radius": radius})
        });
        let npcs = self.npcs.iter().enumerate().map(|(number, npc)| self.npc(number, npc));
        let links = self.links.iter().map(|&(from, link_type, to)| {
            json!({"from": format!("n{from}"), "type": LINK_TYPES[link_type].name, "to": format!("n{to}")})
        });
        content["entities"] = npcs.chain(places).collect();
        content["links"] = links.collect();
        content["situations"] = situations::draw(self.seed);
        Ok(content)
    }

    fn npc(&self, number: usize, npc: &Npc) -> Json {
        let numbers = ATTRIBUTES.into_iter().zip(npc.attributes.map(Json::from));
        let places = ["home", "workplace", "haunt"].into_iter().zip(npc.places.map(|place| json!(format!("p{place}"))));
        json!({
            "id": format!("n{number}"),
            "tags": npc.tags,
            "pos": npc.pos,
            "attrs": numbers.chain(places).collect::<Json>(),
            "schedules": [npc.schedule],
            "embodied": number < self.embodied,
        })
    }
}
