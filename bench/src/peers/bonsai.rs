//! The tree of `rows/tree.yaml` in bonsai-bt, with conditions and effects as compiled Rust.
//!
//! Only the threat is tested at every tick, by a `While`. Everything else resumes at the running node.

use bonsai_bt::Behavior::{Action, Select, Sequence, WaitForever, While};
use bonsai_bt::{ActionArgs, BT, Behavior, Event, RUNNING, Status, UpdateArgs};

/// An agent's blackboard.
#[derive(Clone, Debug, Default)]
pub struct Agent {
    pub threatened: bool,
    pub hunger: i64,
    pub fatigue: i64,
    pub coin: i64,
    pub goods: i64,
    /// The running action, and the seconds that it has left.
    pub doing: Option<(&'static str, f64)>,
    pub actions_begun: usize,
}

#[derive(Clone, Copy)]
enum Leaf {
    Check(fn(&Agent) -> bool),
    /// Runs until the agent is threatened, and then drops the running action and succeeds.
    UntilThreatened,
    Do(&'static str, f64),
    Set(fn(&mut Agent)),
}

fn tree() -> Behavior<Leaf> {
    let check = |test| Action(Leaf::Check(test));
    let act = |name, seconds| Action(Leaf::Do(name, seconds));
    let set = |effect| Action(Leaf::Set(effect));
    let buy = Sequence(vec![check(|a| a.coin >= 5), act("buy_food", 17.0), set(|a| a.coin -= 5)]);
    let get_food = Select(vec![buy, act("forage", 49.0)]);
    let sell = set(|a| (a.goods, a.coin) = (a.goods - 4, a.coin + 3));
    let toil = set(|a| (a.goods, a.hunger, a.fatigue) = (a.goods + 1, a.hunger + 11, a.fatigue + 9));
    let daily = Select(vec![
        Sequence(vec![check(|a| a.hunger >= 60), get_food, act("eat", 32.0), set(|a| a.hunger -= 55)]),
        Sequence(vec![check(|a| a.fatigue >= 70), act("rest", 58.0), set(|a| a.fatigue -= 65)]),
        Sequence(vec![check(|a| a.goods >= 4), act("haggle", 26.0), sell]),
        Sequence(vec![act("fetch", 19.0), act("craft", 43.0), act("store", 23.0), toil]),
    ]);
    let in_peace = While(Box::new(Action(Leaf::UntilThreatened)), vec![daily]);
    While(Box::new(WaitForever), vec![in_peace, act("flee", 14.0), act("hide", 37.0), set(|a| a.threatened = false)])
}

/// A leaf's status, and the seconds of the tick that it leaves for the next.
fn play(ActionArgs { action, dt, .. }: ActionArgs<Event, Leaf>, agent: &mut Agent) -> (Status, f64) {
    match *action {
        Leaf::Check(test) => (if test(agent) { Status::Success } else { Status::Failure }, dt),
        Leaf::UntilThreatened if !agent.threatened => RUNNING,
        Leaf::UntilThreatened => {
            agent.doing = None;
            (Status::Success, dt)
        }
        Leaf::Do(name, seconds) => {
            agent.actions_begun += usize::from(agent.doing.is_none());
            let left = agent.doing.map_or(seconds, |(_, left)| left) - dt;
            agent.doing = (left > 0.0).then_some((name, left));
            if left > 0.0 { RUNNING } else { (Status::Success, -left) }
        }
        Leaf::Set(effect) => {
            effect(agent);
            (Status::Success, dt)
        }
    }
}

pub struct Crowd(Vec<BT<Leaf, Agent>>);

impl Crowd {
    pub fn new(agents: &[Agent]) -> Self {
        Self(agents.iter().map(|agent| BT::new(tree(), agent.clone())).collect())
    }

    pub fn step(&mut self, threatened: &[usize], dt: f64) {
        for &agent in threatened {
            self.0[agent].blackboard_mut().threatened = true;
        }
        let event = Event::from(UpdateArgs { dt });
        for tree in &mut self.0 {
            tree.tick(&event, &mut play);
        }
    }

    pub fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.0.iter().map(BT::blackboard)
    }
}
