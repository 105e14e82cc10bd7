use std::collections::BTreeMap;
use std::sync::Arc;

use world_model::{Diagnostics, Eval, Fault, Fields, Formula, Name, Node, Schema, Scope, Time, Type, Value, World};

use super::Booking;
use crate::effects::Effects;
use crate::frame::Params;
use crate::model::{Model, Purpose};

pub(crate) struct Plot {
    pub(crate) model: Model<Action>,
    pub(crate) auto: bool,
    pub(super) when: Option<Formula>,
    /// The id that each parameter has unless the plot is started with another.
    pub(crate) args: BTreeMap<Name, Name>,
}

/// What one of a plot's own rules does.
pub(crate) struct Action {
    pub(super) request: Option<Request>,
    /// Run when the scene has completed, or at once if there is none.
    pub(super) effects: Effects,
    /// How long to wait for the cast, or without a request for the world to answer the effects.
    pub(super) within: Time,
}

pub(super) struct Request {
    situation: Name,
    pins: Vec<(Name, Formula)>,
    priority: Option<i64>,
    after: Time,
}

impl Plot {
    pub(crate) fn read(node: &Node, schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let action = |fields: &mut Fields, params: &Params, diags: &mut Diagnostics| {
            let scope = params.scope(schema);
            Action {
                request: fields.get("request").and_then(|node| Request::read(node, &scope, diags)),
                effects: Effects::read(fields, "effects", &scope, diags),
                within: fields.get("within").and_then(|node| node.duration(diags)).unwrap_or(Time::HOUR),
            }
        };
        let model = Model::read(&mut fields, Purpose::Plot, schema, diags, action);
        let starts = [("auto", true), ("manual", false)];
        let auto = fields.get("start").and_then(|node| node.choice("start", &starts, diags)).unwrap_or(true);
        let when = fields.get("when").map(|node| model.params.scope(schema).conjunction(node, diags));
        let mut args = BTreeMap::new();
        for entry in fields.entries("args", diags) {
            match model.params.slot(&entry.key()) {
                Some(_) => args.extend(entry.name(diags).map(|id| (entry.key(), id))),
                None => _ = diags.unknown(&entry.key_node(), "parameter", &entry.key(), model.params.names()),
            }
        }
        fields.finish(diags);
        if let Some(name) = model.params.names().find(|name| auto && !args.contains_key(*name)) {
            let hint = format!("add `args: {{{name}: ID}}`, or `start: manual`");
            diags
                .error(node, "missing_key", format!("a plot that starts by itself needs to be told its `{name}`"))
                .hint(hint);
        }
        Self { model, auto, when, args }
    }
}

impl Request {
    /// Reads a situation's name, or a map.
    fn read(node: &Node, scope: &Scope, diags: &mut Diagnostics) -> Option<Self> {
        if !node.is_map() {
            let situation = read_situation(node, scope.schema(), diags)?;
            return Some(Self { situation, pins: Vec::new(), priority: None, after: Time::ZERO });
        }
        let mut fields = node.fields(diags);
        let situation = fields.require("situation").and_then(|node| read_situation(node, scope.schema(), diags));
        let spec = situation.as_ref().and_then(|name| scope.schema().definitions.get("situations", name));
        let roles = spec.and_then(|spec| spec.get("roles")).map(|roles| roles.entries(&mut Diagnostics::default()));
        let mut pins = Vec::new();
        for entry in fields.entries("pin", diags) {
            if let Some(roles) = roles.filter(|roles| roles.iter().all(|role| role.key() != entry.key())) {
                diags.unknown(&entry.key_node(), "role", &entry.key(), roles.iter().map(Node::key));
            }
            let members = scope.expression(entry, &Type::Unknown, diags);
            if [Type::Entity, Type::list(Type::Entity)].iter().all(|ty| ty.unify(&members.ty).is_none()) {
                entry.expected::<()>("an entity or a list of entities", "entity(\"ada\")", diags);
            }
            pins.push((entry.key(), members));
        }
        let priority = fields.get("priority").and_then(|node| node.whole(i32::MIN.into(), i32::MAX.into(), diags));
        let after = fields.get("after").and_then(|node| node.duration(diags)).unwrap_or(Time::ZERO);
        fields.finish(diags);
        Some(Self { situation: situation?, pins, priority, after })
    }

    pub(super) fn booking(&self, plot: &Name, frame: &[Value], within: Time, world: &World) -> Result<Booking, String> {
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
        Ok(Booking { plot, situation, pins, priority: self.priority, from, deadline: from + within })
    }
}

fn read_situation(node: &Node, schema: &Schema, diags: &mut Diagnostics) -> Option<Name> {
    let name = schema.reference(node, "situations", "situation", diags)?;
    let quiet = schema.definitions.get("situations", &name)?.get("quiet");
    if quiet.and_then(|quiet| quiet.bool(&mut Diagnostics::default())) == Some(true) {
        let message = format!("`{name}` is quiet, so the plot would never hear how its scene ended");
        diags.error(node, "contradiction", message).hint("remove `quiet` from the situation");
    }
    Some(name)
}
