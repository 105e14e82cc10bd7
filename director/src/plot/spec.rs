use std::collections::BTreeMap;
use std::sync::Arc;

use world_model::document::Keys;
use world_model::document::forms::{Conditions, Named, Word};
use world_model::{Diagnostics, Eval, Fault, Formula, Name, Node, Schema, Scope, Time, Type, Value, World};

use super::SceneRequest;
use crate::effects::Effects;
use crate::frame::Parameters;
use crate::model::{Model, ModelKeys, ModelKind, RuleActionKeys, SceneRequestKeys};

world_model::keys! {
    pub struct PlotKeys {
        /// Whether it begins without a request. Default: auto.
        start: PlotStart = true,
        /// An id for each of `params`.
        args: Named<Word>,
        /// Several runs at once, each with its name and its own `args`.
        runs: Named<Named<Word>>,
        /// What it waits for before it begins.
        when: Conditions,
        ..model: ModelKeys,
    }
}

world_model::forms! {
    pub PlotStart -> bool: "start" ["auto" => true, "manual" => false];
}

pub(crate) struct Plot {
    pub(crate) model: Model<PlotAction>,
    pub(crate) auto: bool,
    pub(super) when: Option<Formula>,
    /// The id that each parameter has unless the plot is started with another.
    pub(crate) args: BTreeMap<Name, Name>,
    pub(crate) runs: BTreeMap<Name, BTreeMap<Name, Name>>,
}

/// What one of a plot's own rules does.
pub(crate) struct PlotAction {
    pub(super) request: Option<SceneRequestSpec>,
    /// Run when the scene has completed, or at once if there is none.
    pub(super) effects: Effects,
    /// How long to wait for the cast, or without a request for the world to answer the effects.
    pub(super) within: Time,
}

pub(super) struct SceneRequestSpec {
    situation: Name,
    pins: Vec<(Name, Formula)>,
    priority: Option<i64>,
    after: Time,
}

impl Plot {
    pub(crate) fn read(node: &Node, schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let PlotKeys { start: auto, args, runs, when, model, .. } = Keys::of(node, diags);
        let action = |keys: &RuleActionKeys, params: &Parameters, diags: &mut Diagnostics| {
            let scope = params.scope(schema);
            PlotAction {
                request: keys.request.and_then(|node| SceneRequestSpec::read(node, &scope, diags)),
                effects: Effects::read(keys.effects, &scope, diags),
                within: keys.within.and_then(|node| node.duration(diags)).unwrap_or(Time::HOUR),
            }
        };
        let model = Model::read(&model, ModelKind::Plot, schema, diags, action);
        let when = when.map(|node| model.params.scope(schema).conjunction(node, diags));
        let read_args = |given: &[Node], diags: &mut Diagnostics| -> BTreeMap<Name, Name> {
            given
                .iter()
                .filter_map(|entry| {
                    diags
                        .find_key(entry, "parameter", model.params.names())
                        .and(Some(entry.key()).zip(entry.name(diags)))
                })
                .collect()
        };
        let args = read_args(args, diags);
        let check = |node: &Node, own: &BTreeMap<Name, Name>, diags: &mut Diagnostics| {
            if let Some(name) =
                model.params.names().find(|name| auto && !args.contains_key(*name) && !own.contains_key(*name))
            {
                let hint = format!("add `args: {{{name}: ID}}`, or `start: manual`");
                diags
                    .error(node, "missing_key", format!("a plot that starts by itself needs to be told its `{name}`"))
                    .hint(hint);
            }
        };
        if runs.is_empty() {
            check(node, &args, diags);
        }
        let read_run = |entry: &Node| {
            let own = read_args(entry.entries(diags), diags);
            check(entry, &own, diags);
            (entry.key_node().name(diags).unwrap_or_default(), own)
        };
        let runs = runs.iter().map(read_run).collect();
        Self { model, auto, when, args, runs }
    }
}

impl SceneRequestSpec {
    /// Reads a situation's name, or a map.
    fn read(node: &Node, scope: &Scope, diags: &mut Diagnostics) -> Option<Self> {
        if !node.is_map() {
            let situation = read_situation(node, scope.schema(), diags)?;
            return Some(Self { situation, pins: Vec::new(), priority: None, after: Time::ZERO });
        }
        let SceneRequestKeys { situation, pin, priority, after, .. } = Keys::of(node, diags);
        let situation = situation.and_then(|node| read_situation(node, scope.schema(), diags));
        let spec =
            situation.as_ref().and_then(|name| scope.schema().definitions.situation(name, &mut Diagnostics::default()));
        let roles =
            spec.as_ref().and_then(|spec| spec.get("roles")).map(|roles| roles.entries(&mut Diagnostics::default()));
        let mut pins = Vec::new();
        for entry in pin {
            if let Some(roles) = roles {
                diags.find_key(entry, "role", roles.iter().map(Node::key));
            }
            let members = scope.expression(entry, &Type::Unknown, diags);
            if [Type::Entity, Type::list(Type::Entity)].iter().all(|ty| ty.unify(&members.ty).is_none()) {
                entry.expected::<()>("an entity or a list of entities", "entity(\"ada\")", diags);
            }
            pins.push((entry.key(), members));
        }
        Some(Self { situation: situation?, pins, priority, after })
    }

    pub(super) fn scene_request(
        &self,
        plot: &Name,
        frame: &[Value],
        within: Time,
        world: &World,
    ) -> Result<SceneRequest, String> {
        let pin = |(role, formula): &(Name, Formula)| {
            let members = Eval::new(world, frame).evaluate(formula).and_then(|value| {
                let members = world.coerce(&value, &Type::list(Type::Entity)).unwrap_or_default();
                let members: Vec<_> = members.items().iter().map(Value::entity).collect();
                let missing = value == Value::default() || members.iter().any(|member| !world.exists(*member));
                if missing { Err(Fault::Missing) } else { Ok(members) }
            });
            members
                .map(|members| (role.clone(), members))
                .map_err(|fault| format!("`{role}` cannot be pinned: {fault}"))
        };
        let (pins, from) = (self.pins.iter().map(pin).collect::<Result<_, _>>()?, world.now() + self.after);
        let (plot, situation) = (plot.clone(), self.situation.clone());
        Ok(SceneRequest { plot, situation, pins, priority: self.priority, from, deadline: from + within })
    }
}

fn read_situation(node: &Node, schema: &Schema, diags: &mut Diagnostics) -> Option<Name> {
    let name = schema.reference(node, "situations", "situation", diags)?;
    let spec = schema.definitions.situation(&name, &mut Diagnostics::default())?;
    let has = |key| spec.get(key).and_then(|flag| flag.bool(&mut Diagnostics::default())) == Some(true);
    if has("abstract") {
        diags
            .error(node, "contradiction", format!("`{name}` is abstract, so it never plays"))
            .hint("ask for one that extends it");
    }
    if has("quiet") {
        let message = format!("`{name}` is quiet, so the plot would never hear how its scene ended");
        diags.error(node, "contradiction", message).hint("remove `quiet` from the situation");
    }
    Some(name)
}
