//! The 200 situations of a living town: drawn patterns, with pacing, phases and effects.

use serde_json::json;
use stage::Json;
use world_model::Rng;

use crate::pattern::{Pattern, role_name};

const SITUATIONS: usize = 200;
/// These lists are drawn from evenly.
const SEATS: [usize; 10] = [2, 2, 3, 3, 3, 4, 4, 5, 6, 8];
const EVERY: [&str; 10] = ["10s", "1m", "1m", "1m", "5m", "5m", "5m", "15m", "15m", "15m"];
const COOLDOWNS: [&str; 4] = ["4h", "12h", "1d", "3d"];
const PRIORITIES: [i64; 10] = [0, 0, 0, 0, 0, 0, 0, 1, 1, 5];

pub(super) fn draw(seed: u64) -> Json {
    let mut rng = Rng::new(seed).and(SITUATIONS as u64);
    (0..SITUATIONS).map(|number| (format!("situation_{number}"), situation(&mut rng))).collect()
}

fn situation(rng: &mut Rng) -> Json {
    let pattern = Pattern::draw(*rng.pick(&SEATS), rng);
    let mut spec = pattern.spec(rng.chance(0.3));
    let players: Vec<_> = pattern.npc_roles().map(role_name).collect();
    let lead = &players[0];
    spec["every"] = json!(rng.pick(&EVERY));
    spec["priority"] = json!(rng.pick(&PRIORITIES));
    spec["weight"] = json!(1 + rng.below(5));
    spec["cooldown"] = json!({"for": rng.pick(&COOLDOWNS), "each": players});
    if rng.chance(0.5) {
        let from = 5 + rng.below(14);
        spec["when"] = json!(format!("{from} <= hour < {}", from + 2 + rng.below(5)));
    }
    if rng.chance(0.2) {
        spec["keep"] = json!(format!("{lead}.{}", rng.pick(&["courage > 2", "hunger < 98"])));
    }
    if rng.chance(0.1) {
        spec["where"] = json!(format!("not any(has_tag(x, \"guard\") for x in near({lead}, 10))"));
    }
    let gather = players[1..].iter().map(|role| {
        (role.as_str(), json!({"sequence": [{"do": format!("go_to({lead})")}, {"do": format!("say({lead})")}]}))
    });
    let mut act: Json = players.iter().map(|role| (role.as_str(), json!({"do": "gesture()"}))).collect();
    if rng.chance(0.15) {
        spec["roles"]["crowd"] = json!({"count": [0, 4], "where": format!("dist(crowd, {lead}) <= 8")});
        act["crowd"] = json!({"do": "watch()"});
    }
    spec["phases"] = json!([{"name": "gather", "play": gather.collect::<Json>()}, {"name": "act", "play": act}]);
    if rng.chance(0.3) {
        spec["cleanup"] = json!({lead: {"do": "settle()"}});
    }
    let change = rng.pick(&["boredom -= 5", "coin += 2", "coin -= 2", "courage += 1", "courage -= 1", "piety += 1"]);
    spec["effects"] = json!(format!("{lead}.{change}"));
    spec
}
