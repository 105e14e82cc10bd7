//! Bringing stored values in line with new declarations.

use std::sync::Arc;

use super::attributes::Cell;
use super::{Aspect, Edge, World};
use crate::base::{EntityId, Name, Time};
use crate::document::Diagnostics;
use crate::schema::{Attribute, LinkType, LinkTypeId, Schema};

/// What a cell becomes, so that the value goes on from where it stands. One that was never set follows the new default,
/// unless it has been drifting.
fn carried(cell: Option<&Cell>, old: Option<&Attribute>, new: &Attribute, born: Time, now: Time) -> Option<Cell> {
    match old.filter(|old| old.ty == new.ty) {
        Some(old) if cell.is_some() || (old.drifts() && born != now) => {
            Some(Cell::new(new, Cell::read(cell, old, || born, now), now))
        }
        _ => (new.drifts() && born != now).then(|| Cell::new(new, new.default.clone(), now)),
    }
}

impl World {
    /// Makes `schema`, which was read with the present one as `previous`, the world's. If that would strand stored data
    /// it is reported, and the world, which should be a copy, must be thrown away.
    pub fn install(&mut self, schema: Arc<Schema>, diags: &mut Diagnostics) {
        let old = self.schema.clone();
        let terms = |of: &LinkType| (of.symmetric, of.min, of.max, of.half_life);
        let turned = old.link_types().filter(|(id, link_type)| terms(link_type) != terms(schema.link_type(*id)));
        let lifted: Vec<_> = turned.map(|(id, _)| (id, self.lift_links(id))).collect();
        self.adopt(schema.clone());
        for (link_type, links) in lifted {
            let traits = schema.link_type(link_type);
            let since = if traits.fades() { self.now } else { Time::ZERO };
            for (from, edge) in links.into_iter().rev() {
                self.set_edge(
                    from,
                    link_type,
                    edge.other,
                    Some(Edge { weight: traits.clamp(edge.weight), since, ..edge }),
                );
            }
        }
        if old.shapes != schema.shapes {
            let shaped = self.everyone().iter().filter(|entity| self.profile(*entity).shape.is_some());
            shaped.collect::<Vec<_>>().into_iter().for_each(|entity| {
                self.set_profile(entity, self.profile(entity).clone());
                self.touch(entity, Aspect::POS);
            });
        }
        if old.ground.digest != schema.ground.digest {
            self.touch_global(Aspect::GROUND);
        }
        let mut strand = |section, name: &Name, message: String, hint: &str| {
            if let Some(node) = schema.definitions.get(section, name) {
                diags.error(node, "strands_data", message).hint(hint);
            }
        };
        let everyone = self.everyone().clone();
        for (id, new) in schema.attributes() {
            let before = old.attribute_id(&new.name).map(|id| old.attribute(id));
            // Nobody has a value in a new attribute, and nothing has read one.
            if before == Some(new) || (before.is_none() && !new.drifts()) {
                continue;
            }
            let cells = self.attributes.tables[id.0].clone();
            if let Some(before) = before.filter(|before| before.ty != new.ty)
                && let Some(holder) = everyone.iter().find(|entity| cells.get(*entity).is_some())
            {
                let message = format!(
                    "`{}` cannot become {}: `{}` has {} stored in it",
                    new.name,
                    new.ty,
                    self.id(holder),
                    before.ty
                );
                strand("attributes", &new.name, message, "declare an attribute with another name");
            }
            for entity in everyone.iter() {
                let (cell, born) = (cells.get(entity), *self.entities.born.get(entity));
                let cell = if self.follows_curve(entity, id) {
                    cell
                } else {
                    carried(cell.as_ref(), before, new, born, self.now)
                };
                self.set_cell(entity, id, cell.clone());
                // Even a cell that stays the same may drift at another rate now.
                self.attributes.tables[id.0].set(entity, cell, new);
                self.touch(entity, Aspect::attribute(&new.name));
            }
        }
        for (id, new) in schema.variables() {
            let (before, cell) =
                (old.variable_id(&new.name).map(|id| old.variable(id)), self.attributes.variables[id.0].clone());
            if let Some(before) = before.filter(|before| before.ty != new.ty && cell.is_some()) {
                let message = format!("`{}` cannot become {}: it has {} stored in it", new.name, new.ty, before.ty);
                strand("variables", &new.name, message, "declare a variable with another name");
            }
            if before != Some(new) {
                self.set_variable_cell(id, carried(cell.as_ref(), before, new, Time::ZERO, self.now));
                self.touch_global(Aspect::variable(&new.name));
            }
        }
        for (id, new) in schema
            .link_types()
            .filter(|(id, new)| old.link_type_id(&new.name).is_some_and(|_| old.link_type(*id) != *new))
        {
            if let Some(entity) =
                everyone.iter().take_while(|_| new.exclusive).find(|entity| self.links(*entity, id).len() > 1)
            {
                let message =
                    format!("`{}` cannot become exclusive: `{}` has several such links", new.name, self.id(entity));
                strand("link_types", &new.name, message, "unlink all but one first");
            }
            if let Some(entity) = new.acyclic.then(|| self.find_circle(id)).flatten() {
                let message = format!(
                    "`{}` cannot become acyclic: such links lead from `{}` back to it",
                    new.name,
                    self.id(entity)
                );
                strand("link_types", &new.name, message, "break the circle first");
            }
        }
    }

    /// Takes a schema as it is, with room for all that it declares.
    pub(super) fn adopt(&mut self, schema: Arc<Schema>) {
        let [attributes, variables, link_types] = schema.sizes();
        self.attributes.tables.resize_with(attributes, Default::default);
        self.attributes.variables.resize(variables, None);
        self.links.resize_with(link_types, Default::default);
        self.schema = schema;
    }

    /// Takes out every link of a type. A symmetric one is returned from both ends.
    fn lift_links(&mut self, link_type: LinkTypeId) -> Vec<(EntityId, Edge)> {
        let links: Vec<_> =
            self.everyone().iter().flat_map(|from| self.edges(from, link_type).map(move |edge| (from, edge))).collect();
        links.iter().for_each(|(from, edge)| self.unlink(*from, link_type, edge.other));
        links
    }

    /// Why the definition `name` of `section` cannot be deleted, if stored data needs it.
    pub fn depends_on(&self, section: &str, name: &Name) -> Option<String> {
        let schema = &self.schema;
        let user = |uses: &dyn Fn(EntityId) -> bool| {
            self.everyone().iter().find(|entity| uses(*entity)).map(|entity| self.id(entity))
        };
        match section {
            "attributes" => {
                let cells = &self.attributes.tables[schema.attribute_id(name)?.0];
                user(&|entity| cells.get(entity).is_some()).map(|id| format!("`{id}` has a value stored in it"))
            }
            "variables" => self.attributes.variables[schema.variable_id(name)?.0]
                .as_ref()
                .map(|_| "it has a value stored in it".into()),
            "link_types" => {
                let link_type = schema.link_type_id(name)?;
                user(&|entity| !self.links(entity, link_type).is_empty()).map(|id| format!("`{id}` has such a link"))
            }
            "schedules" => {
                user(&|entity| self.profile(entity).schedules.contains(name)).map(|id| format!("`{id}` follows it"))
            }
            "shapes" => {
                user(&|entity| self.profile(entity).shape.as_ref() == Some(name)).map(|id| format!("`{id}` has it"))
            }
            "brains" => user(&|entity| self.profile(entity).brains.contains(name)).map(|id| format!("`{id}` has it")),
            "types" => user(&|entity| self.profile(entity).object_type.as_ref() == Some(name))
                .map(|id| format!("`{id}` is of this type")),
            _ => None,
        }
    }
}
