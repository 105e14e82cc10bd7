//! What a world declares: attributes, variables, link types, named conditions and settings.

mod attribute;
mod definitions;
mod link_type;
mod settings;
mod shape;
mod variants;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use attribute::Attribute;
pub use definitions::Definitions;
pub use link_type::LinkType;
pub use settings::Settings;
pub use shape::Shape;

use crate::base::Name;
use crate::document::forms::{Conditions, Expression, Named, Or, Params, Unread};
use crate::document::{Diagnostics, Node};
use crate::ground::{Ground, GroundKeys};

crate::keys! {
    /// The content sections that this crate gives meaning to, besides `entities` and `links`.
    pub struct DeclarationSections {
        /// The world's time-outs and bounds.
        settings: Unread<settings::SettingsKeys<'n>>,
        /// Values that every entity has, read as a.coin.
        attributes: Named<attribute::AttributeKeys<'n>>,
        /// Values of the whole world, read by their bare names.
        variables: Named<attribute::AttributeKeys<'n>>,
        /// The kinds of link between entities.
        link_types: Named<link_type::LinkTypeKeys<'n>>,
        /// Named conditions and values that any expression can call.
        conditions: Named<Or<Conditions, ConditionKeys<'n>>>,
        /// Walls, which ways go round and sight does not.
        ground: Named<GroundKeys<'n>>,
        /// Boxes and polygons, for places that are not circles.
        shapes: Named<shape::PlaceShapeKeys<'n>>,
    }

    pub struct ConditionKeys {
        /// Names of entities that its expressions may use, or a map from names to types.
        params: Params,
        /// The conditions that it stands for.
        conditions as "where": Conditions,
        /// Instead of `where`: the value that it stands for.
        value: Expression,
    }
}

/// An attribute's or a world variable's number. It holds within one process and is never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttrId(pub(crate) usize);

/// A link type's number. It holds within one process and is never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkTypeId(pub(crate) usize);

/// Declarations by number and by name. A name keeps its number from one schema to the next, so that code compiled
/// for an older one still runs.
#[derive(Clone, Debug)]
struct Declarations<T> {
    items: Vec<T>,
    numbers: BTreeMap<Name, usize>,
}

impl<T> Default for Declarations<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: BTreeMap::new() }
    }
}

impl<T: Clone> Declarations<T> {
    fn after<'n>(
        previous: &Self,
        nodes: impl Iterator<Item = (&'n Name, &'n Node)>,
        mut read: impl FnMut(&Name, &Node) -> T,
    ) -> Self {
        let mut table = Self { items: previous.items.clone(), numbers: BTreeMap::new() };
        for (name, node) in nodes {
            let number = previous.numbers.get(name).copied().unwrap_or(table.items.len());
            match table.items.get_mut(number) {
                Some(item) => *item = read(name, node),
                None => table.items.push(read(name, node)),
            }
            table.numbers.insert(name.clone(), number);
        }
        table
    }

    fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.numbers.values().map(|&number| (number, &self.items[number]))
    }
}

/// The declarations of one edition of a world's content.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    attributes: Declarations<Attribute>,
    variables: Declarations<Attribute>,
    link_types: Declarations<LinkType>,
    pub settings: Settings,
    pub ground: Ground,
    pub shapes: BTreeMap<Name, Shape>,
    /// A digest of `definitions`, which names this edition in records.
    pub edition: Name,

    /// The source of every section, for looking up names.
    pub definitions: Arc<Definitions>,
}

impl Schema {
    /// Reads the declarations. Names that `previous` has keep their numbers.
    pub fn read(definitions: Arc<Definitions>, previous: &Self, diags: &mut Diagnostics) -> Self {
        let section = |name| definitions.section(name);
        Self {
            attributes: Declarations::after(&previous.attributes, section("attributes"), |name, node| {
                Attribute::read(name, node, diags)
            }),
            variables: Declarations::after(&previous.variables, section("variables"), |name, node| {
                Attribute::read(name, node, diags)
            }),
            link_types: Declarations::after(&previous.link_types, section("link_types"), |name, node| {
                LinkType::read(name, node, diags)
            }),
            settings: Settings::read(&definitions, diags),
            ground: Ground::read(section("ground"), &previous.ground, diags),
            shapes: section("shapes").map(|(name, node)| (name.clone(), Shape::read(node, diags))).collect(),
            edition: blake3::hash(definitions.to_json().to_string().as_bytes()).to_hex()[..16].into(),

            definitions: definitions.clone(),
        }
    }

    #[inline]
    pub fn attribute(&self, id: AttrId) -> &Attribute {
        &self.attributes.items[id.0]
    }

    pub fn attribute_id(&self, name: &Name) -> Option<AttrId> {
        self.attributes.numbers.get(name).copied().map(AttrId)
    }

    /// In order of name, as are the other lists.
    pub fn attributes(&self) -> impl Iterator<Item = (AttrId, &Attribute)> {
        self.attributes.iter().map(|(number, attribute)| (AttrId(number), attribute))
    }

    pub(crate) fn variable(&self, id: AttrId) -> &Attribute {
        &self.variables.items[id.0]
    }

    pub fn variable_id(&self, name: &Name) -> Option<AttrId> {
        self.variables.numbers.get(name).copied().map(AttrId)
    }

    pub fn variables(&self) -> impl Iterator<Item = (AttrId, &Attribute)> {
        self.variables.iter().map(|(number, variable)| (AttrId(number), variable))
    }

    #[inline]
    pub fn link_type(&self, id: LinkTypeId) -> &LinkType {
        &self.link_types.items[id.0]
    }

    pub fn link_type_id(&self, name: &Name) -> Option<LinkTypeId> {
        self.link_types.numbers.get(name).copied().map(LinkTypeId)
    }

    pub fn link_types(&self) -> impl Iterator<Item = (LinkTypeId, &LinkType)> {
        self.link_types.iter().map(|(number, link_type)| (LinkTypeId(number), link_type))
    }

    /// Whether `inside` is a matter of distance alone.
    pub fn has_only_circles(&self) -> bool {
        self.shapes.is_empty() && !self.ground.has_spaces()
    }

    /// How many numbers attributes, variables and link types have taken.
    pub(crate) fn sizes(&self) -> [usize; 3] {
        [self.attributes.items.len(), self.variables.items.len(), self.link_types.items.len()]
    }

    /// Reads the name of something that `section` must define; `what` is its singular, for the message.
    pub fn reference(&self, node: &Node, section: &str, what: &str, diags: &mut Diagnostics) -> Option<Name> {
        let name = node.name(diags)?;
        if self.definitions.get(section, &name).is_some() {
            return Some(name);
        }
        let known = self.definitions.section(section).map(|(name, _)| name);
        let diagnostic = diags.unknown(node, what, &name, known);
        if self.definitions.section(section).next().is_none() {
            diagnostic.hint(format!("declare it under `{section}`"));
        }
        None
    }
}
