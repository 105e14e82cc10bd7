use world_model::{Diagnostics, Fields, Formula, Name, Node, Scope, Value};

use super::atom::Mention;
use super::premise::Premise;
use super::spec::{Context, Purpose};
use crate::frame::Params;
use crate::planner::Actor;

pub(crate) struct Rule<A> {
    pub(crate) name: Name,
    pub(super) by: Actor,
    pub(crate) premise: Premise,
    /// What happens however it turns out. Its `takes` are also needed.
    pub(super) exchange: Exchange,
    /// At least one.
    pub(super) outcomes: Vec<Outcome>,
    pub(super) effort: Formula,
    pub(super) rate: Formula,
    /// Only the planner's own rules have one; the others are forecasts.
    pub(crate) action: Option<A>,
}

#[derive(Default)]
pub(super) struct Exchange {
    pub(super) takes: Vec<Mention>,
    pub(super) gives: Vec<Mention>,
}

pub(super) struct Outcome {
    pub(super) weight: Formula,
    pub(super) exchange: Exchange,
    /// How to tell afterwards that it was this one: by the scene's named outcome, or by a condition.
    pub(super) ending: Option<Name>,
    pub(super) condition: Option<Formula>,
}

fn number(fields: &mut Fields, key: &'static str, default: f64, scope: &Scope, diags: &mut Diagnostics) -> Formula {
    let Some(node) = fields.get(key) else { return Formula::constant(Value::Number(default)) };
    if node.spelling().and_then(|text| text.parse::<f64>().ok()).is_some() {
        node.number_in(0.0, f64::MAX, diags);
    }
    scope.number(node, diags)
}

impl<A> Rule<A> {
    pub(super) fn read(
        node: &Node,
        context: &Context,
        diags: &mut Diagnostics,
        action: &mut impl FnMut(&mut Fields, &Params, &mut Diagnostics) -> A,
    ) -> Self {
        let mut fields = node.fields(diags);
        let agents = context.actors.iter().enumerate().map(|(number, name)| (name.as_str(), Actor::Agent(number)));
        let actors: Vec<_> = agents.chain([("chance", Actor::Chance)]).collect();
        let by = fields.get("by").and_then(|node| node.choice("actor", &actors, diags)).unwrap_or(Actor::PLANNER);
        let (premise, scope) = Premise::read(&mut fields, context, diags);
        let exchange = Exchange::read(&mut fields, by, &scope, context, diags);
        let listed = fields.items("outcomes").iter();
        let mut outcomes: Vec<_> = listed.map(|node| Outcome::read(node, by, &scope, context, diags)).collect();
        if outcomes.is_empty() {
            let weight = Formula::constant(Value::Number(1.0));
            outcomes.push(Outcome { weight, exchange: Exchange::default(), ending: None, condition: None });
        }
        let effort = number(&mut fields, "effort", 0.0, &scope, diags);
        let rate = number(&mut fields, "rate", 1.0, &scope, diags);
        let action = (by == Actor::PLANNER).then(|| action(&mut fields, &premise.params, diags));
        fields.finish(diags);
        if ["takes", "gives", "outcomes"].iter().all(|key| node.get(key).is_none()) {
            diags.warning(node, "never_used", "this rule changes no atom, so it is never used").hint("add `gives`");
        }
        Self { name: node.key(), by, premise, exchange, outcomes, effort, rate, action }
    }
}

impl Exchange {
    fn read(fields: &mut Fields, by: Actor, scope: &Scope, context: &Context, diags: &mut Diagnostics) -> Self {
        let [takes, gives] = [("takes", false), ("gives", true)].map(|(key, adding)| {
            let mentions = Mention::read_all(fields.items(key), scope, context, diags);
            let mut atoms = mentions.iter().map(|mention| &context.atoms[mention.atom]);
            if let Some(atom) = atoms.find(|atom| by != Actor::PLANNER && atom.obeys_rules(adding)) {
                let message = format!("this rule only foresees a change to `{}`, and nothing makes it", atom.name);
                let hint = "give the atom `follows`, or in a plot `gained` and `lost`";
                diags.warning(&fields.items(key)[0], "never_happens", message).hint(hint);
            }
            mentions
        });
        Self { takes, gives }
    }
}

impl Outcome {
    fn read(node: &Node, by: Actor, scope: &Scope, context: &Context, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let weight = number(&mut fields, "weight", 1.0, scope, diags);
        let exchange = Exchange::read(&mut fields, by, scope, context, diags);
        let (mut ending, mut condition) = (None, None);
        if by == Actor::PLANNER {
            condition = fields.get("if").map(|node| scope.conjunction(node, diags));
            if context.purpose == Purpose::Plot {
                ending = fields.get("ending").and_then(|node| node.name(diags));
            }
        }
        fields.finish(diags);
        Self { weight, exchange, ending, condition }
    }
}
