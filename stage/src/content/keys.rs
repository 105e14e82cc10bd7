//! The keys of a whole content document. Each crate declares the sections that it gives meaning to.

use director::DirectorSections;
use npc_runtime::NpcSections;
use scenes::SituationSections;
use world_model::document::forms::{At, Unread, Whole};
use world_model::expr::ExpressionSections;
use world_model::schema::DeclarationSections;
use world_model::world::{EntitySpecKeys, LinkSpecKeys};

use crate::reading::StrictList;

world_model::keys! {
    /// What a document holds besides definitions.
    pub struct PopulationKeys {
        /// The version of the format.
        format: At<Whole<1>>,
        /// The NPCs, places, objects and facts that the world starts with.
        entities: Unread<StrictList<EntitySpecKeys<'n>>>,
        /// The links that the world starts with.
        links: Unread<StrictList<LinkSpecKeys<'n>>>,
    }

    /// A content document.
    pub struct ContentKeys {
        ..population: PopulationKeys,
        ..declarations: DeclarationSections,
        ..expressions: ExpressionSections,
        ..npcs: NpcSections,
        ..situations: SituationSections,
        ..director: DirectorSections,
    }
}
