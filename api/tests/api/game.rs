//! A game that keeps count, for the tests that break things under it.

use serde_json::{Value, json};

use crate::support::{Client, Reply};

const DT: u64 = 7;

/// Steps the world `town`, and remembers what has been acknowledged.
#[derive(Default)]
pub struct Game {
    pub seq: u64,
    last_reply: Value,
}

impl Game {
    fn send(node: &Client, seq: u64) -> Option<Reply> {
        node.world("town").try_send("POST", "/step", json!({"seq": seq, "dt": DT}).to_string().as_bytes()).ok()
    }

    /// Sends the next step. Gives the refusal if there was one, or else None for a broken connection.
    pub fn step(&mut self, node: &Client) -> Result<(), Option<Reply>> {
        let reply = Self::send(node, self.seq + 1).ok_or(None)?;
        if matches!(reply.status, 307 | 503) {
            return Err(Some(reply));
        }
        (self.seq, self.last_reply) = (self.seq + 1, reply.ok());
        // A step that was lost or applied twice would put the time out.
        assert_eq!(self.last_reply["time"].as_f64(), Some((self.seq * DT) as f64));
        Ok(())
    }

    /// Checks that `node` has every acknowledged step, and at most the one more that was under way. Then goes on.
    pub fn resume(&mut self, node: &Client) {
        let stored = node.world("town").get("").ok()["seq"].as_u64().unwrap();
        assert!([self.seq, self.seq + 1].contains(&stored), "{} were acknowledged, {stored} stored", self.seq);
        if stored == self.seq && stored > 0 {
            assert_eq!(Self::send(node, stored).unwrap().ok(), self.last_reply);
        }
        self.step(node).unwrap();
    }

    /// Checks the whole state against a twin that nothing has happened to.
    pub fn compare(&self, node: &Client) {
        let twin = node.town("twin");
        for hour in (0..self.seq * DT).step_by(3600).chain([self.seq * DT]) {
            twin.post("/step", json!({"time": hour})).ok();
        }
        assert_eq!(node.world("town").get("").ok()["hash"], twin.get("").ok()["hash"]);
    }
}

/// Times to let the game run before each blow: `CALLBOARD_TEST_KILLS` of them, or a few.
pub fn rounds() -> impl Iterator<Item = std::time::Duration> {
    let rounds = std::env::var("CALLBOARD_TEST_KILLS").map_or(4, |count| count.parse().unwrap());
    (0..rounds).map(|round: u64| std::time::Duration::from_micros(10_000 + round * 37_813 % 140_000))
}
