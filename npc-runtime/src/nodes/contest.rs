//! `contest`: plays one side of a contest, each move as an action. It succeeds when that is over, whoever has won, and
//! fails if the other side leaves. Its frame's `mark` is the number of its open action, or 0.

use std::sync::Arc;

use world_model::document::forms::{Or, Text, Unread};
use world_model::expr::Actor;
use world_model::{Aspect, Cause, EntityId, Json, Name, Node, Time, Topic, Type, Value};

use crate::contest::Contest;
use crate::state::{ActionResult, Bout, Frame, NodeStage};
use crate::tree::{ChildWaits, ContestCall, EndsWhen, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, Syntax, Traits};
use crate::turn::{Behaviour, Lookahead, NodeStatus, Tick};

world_model::keys! {
    pub struct ContestCallKeys {
        /// One of `contests`, with its sides: duel(a, b).
        play!: Unread<Text>,
        /// The variable or attribute that takes the score, which is its worth to the first side.
        into: Unread<Text>,
    }
}

pub type ContestForm<'n> = Or<Text, ContestCallKeys<'n>>;

impl Syntax for ContestCall {
    const KINDS: &[NodeKind] =
        &[NodeKind::new::<ContestForm>("contest", "Plays a contest by looking ahead: name(first, second).", read)];

    fn traits(&self, _: ChildWaits) -> Traits {
        Traits { writes: true, ends: EndsWhen::ByPlan, ..Traits::lasting(None) }
    }
}

fn read(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let ContestCallKeys { play, into, .. } = reader.keys_or_value(node, "play");
    let (call, definitions) = (reader.scope.call(play?, reader.diags)?, &reader.scope.schema().definitions);
    let Some(definition) = definitions.get("contests", &call.name) else {
        reader.diags.unknown(play?, "contest", &call.name, definitions.section("contests").map(|(name, _)| name));
        return None;
    };
    let named = definition.get("sides").map_or(&[][..], Node::items).iter().filter_map(Node::spelling).cloned();
    let mut params: Vec<_> = named.take(2).map(|name| (name, Type::Entity)).collect();
    if params.is_empty() {
        params = ["first", "second"].map(|name| (Name::fixed(name), Type::Entity)).into();
    }
    let into = into.and_then(|node| {
        let target = reader.scope.target(node, reader.diags)?;
        if target.ty.unify(&Type::Number).is_some() {
            Some(target)
        } else {
            node.expected("something that holds a number", "result", reader.diags)
        }
    });
    draft.text = play?.spelling().cloned();
    let (contest, sides) = (call.name.clone(), call.arrange(&params, play?, reader.diags)?);
    Some(NodeOp::ContestCall(Box::new(ContestCall { contest, sides, into, bout: reader.hidden("bout", draft) })))
}

impl Behaviour for ContestCall {
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        let queries = tick.turn.schedule_queries;
        let played = match queries.library.contests.get(&self.contest) {
            Some(contest) if tick.frame(id).phase != NodeStage::Stopping => self.play(tick, id, contest),
            _ => Err("was given up".into()),
        };
        let score = match played {
            Ok(None) => return NodeStatus::Running,
            Ok(Some(score)) => Some(score),
            Err(why) if tick.frame(id).phase != NodeStage::Stopping => {
                tick.mishap(id, why);
                tick.frame(id).phase = NodeStage::Stopping;
                None
            }
            Err(_) => None,
        };
        let frame = *tick.frame(id);
        if !self.quiet(tick, id, frame) {
            return NodeStatus::Running;
        }
        self.release(tick, Frame { mark: 0, ..frame });
        if let Some((target, score)) = self.into.as_ref().zip(score) {
            target.assign(Value::Number(score), tick.turn.world, &mut tick.state.variables, tick.context.scene);
        }
        NodeStatus::of(score.is_some())
    }

    fn foresee(&self, _: &mut Tick, _: NodeId, _: Lookahead) -> NodeStatus {
        NodeStatus::Running
    }

    fn quiet(&self, tick: &mut Tick, id: NodeId, frame: Frame) -> bool {
        let is_quiet = frame.mark == 0 || tick.turn.cancel(frame.mark).is_some();
        if is_quiet {
            tick.frame(id).mark = 0;
        }
        is_quiet
    }

    /// A side that leaves before the end gives the bout up. The last to leave takes it away.
    fn release(&self, tick: &mut Tick, frame: Frame) {
        if frame.mark != 0 {
            tick.turn.disown(frame.mark);
        }
        let Value::Number(key) = std::mem::take(&mut tick.state.variables[self.bout]) else { return };
        let (key, me) = (key as u64, tick.turn.me);
        let Some(mut bout) = tick.turn.shared.tables.bouts.get(&key).map(|bout| Bout::clone(bout)) else { return };
        bout.attends = [0, 1].map(|side| bout.attends[side] && bout.sides[side] != me);
        bout.is_given_up |= bout.score.is_none();
        tick.turn.shared.tables.bouts.set(&key, bout.attends.contains(&true).then(|| Arc::new(bout)));
        tick.turn.world.touch_global(Bout::aspect(key));
    }
}

impl ContestCall {
    /// Joins the bout of these sides, or begins it. `None` while their last one is still being left.
    fn join(&self, tick: &mut Tick, contest: &Contest) -> Result<Option<(u64, Bout)>, String> {
        let given: Vec<_> = tick.values(&self.sides).map_err(|fault| format!("has no sides: {fault}"))?;
        let (sides, me) = ([0, 1].map(|side| given.get(side).map(Value::entity).unwrap_or_default()), tick.turn.me);
        let side = sides
            .iter()
            .position(|side| *side == me)
            .filter(|_| sides[0] != sides[1])
            .ok_or("needs this NPC as one side, and another as the other")?;
        if given.iter().any(|side| !tick.turn.world.exists(side.entity())) {
            return Err("has a side that is missing".into());
        }
        let key = Bout::key(&contest.name, sides);
        tick.turn.reads().add(Topic::global(Bout::aspect(key)));
        let mut bout = match tick.turn.shared.tables.bouts.get(&key) {
            Some(bout) if bout.attends[side] => return Err("is already being played by this NPC".into()),
            Some(bout) if bout.score.is_some() || bout.is_given_up => return Ok(None),
            Some(bout) => Bout::clone(bout),
            None => Bout {
                contest: contest.name.clone(),
                sides,
                position: contest.start(tick.turn.world, sides, 0, |_| None),
                ..Bout::default()
            },
        };
        bout.attends[side] = true;
        tick.state.variables[self.bout] = Value::Number(key as f64);
        Ok(Some((key, bout)))
    }

    /// The score, once there is one.
    fn play(&self, tick: &mut Tick, id: NodeId, contest: &Contest) -> Result<Option<f64>, String> {
        // A task that resumes still has the key of the bout that it gave up.
        if tick.begins(id) {
            tick.state.variables[self.bout] = Value::default();
        }
        let joined = match tick.state.variables[self.bout] {
            Value::Number(key) => {
                Some((key as u64, Bout::clone(tick.turn.shared.tables.bouts.get(&(key as u64)).ok_or("was lost")?)))
            }
            _ => self.join(tick, contest)?,
        };
        let Some((key, mut bout)) = joined else { return Ok(None) };
        let played = Self::play_on(tick, id, contest, &mut bout);
        if tick.turn.shared.tables.bouts.get(&key).is_none_or(|before| **before != bout) {
            tick.turn.shared.tables.bouts.insert(key, Arc::new(bout));
            tick.turn.world.touch_global(Bout::aspect(key));
        }
        tick.turn.reads().add(Topic::global(Bout::aspect(key)));
        played
    }

    fn play_on(tick: &mut Tick, id: NodeId, contest: &Contest, bout: &mut Bout) -> Result<Option<f64>, String> {
        let (me, scene) = (tick.turn.me, tick.context.scene);
        let (side, actor) = (
            usize::from(bout.sides[0] != me),
            Actor { board: scene, cause: scene.map_or(Cause::Entity(me), Cause::Scene), depth: tick.context.chain },
        );
        let other = bout.sides[1 - side];
        tick.turn.reads().add(Topic::of(other, Aspect::LIFE));
        while bout.score.is_none() {
            if bout.is_given_up
                || (other != EntityId::NOBODY && (!tick.turn.world.exists(other) || tick.turn.world.is_dead(other)))
            {
                return Err("was left by the other side".into());
            }
            if let (Some(play), Some((one, _))) =
                (bout.in_play[side].as_mut().filter(|play| !play.is_played), &bout.position.under_way[side])
            {
                if tick.frame(id).mark == 0 {
                    let action = &contest
                        .moves
                        .iter()
                        .find(|spec| spec.name == one.name)
                        .ok_or("no longer has this move")?
                        .action;
                    let args = [Value::Entity(other)].into_iter().chain(one.args.iter().cloned()).collect();
                    let index = tick.turn.start(action, args, (play.ends - tick.turn.now).max(Time::ZERO));
                    tick.turn.play(index);
                    tick.frame(id).mark = tick.turn.body.started;
                }
                let number = tick.frame(id).mark;
                if let Some((result, named)) = tick.turn.take_ended(number) {
                    (play.is_played, play.has_failed, tick.frame(id).mark) =
                        (true, result != ActionResult::Succeeded, 0);
                    play.outcome = named.as_deref().and_then(Json::as_str).map(Name::new);
                }
            }
            if !tick.turn.advance_bout(contest, bout, &actor)? {
                break;
            }
        }
        Ok(bout.score)
    }
}
