//! The keys of a scenario file.

use serde_json::json;
use stage::ContentKeys;
use stage::reading::StrictList;
use world_model::Node;
use world_model::document::forms::{
    Anything, Duration, Expression, Flag, Many, Named, Or, Seconds, Statements, Text, Unread, Whole, Word,
};
use world_model::world::EntitySpecKeys;

use crate::rehearsal::Seeds;

world_model::forms! {
    /// A request, or a pattern for a reply.
    pub AnyMap -> &'n Node: |node, _| Some(node), |_| json!({"type": "object"});
    pub ClearEvents -> (): "step" ["clear_events" => ()];
    /// One key, or one with the keys that go with it.
    pub AnyStep -> &'n Node: |node, _| Some(node), |schemas| schemas.refer::<Self>("AnyStep", |schemas| {
        let single = json!({"allOf": [ScenarioStepKeys::schema(schemas), {"maxProperties": 1}]});
        let others = [ClearEvents::schema, WaitStepKeys::schema, CallStepKeys::schema, RepeatStepKeys::schema];
        json!({"anyOf": std::iter::once(single).chain(others.map(|schema| schema(schemas))).collect::<Vec<_>>()})
    });
}

type NameOrMap = Or<Word, AnyMap>;
type Expectations<'n> = Unread<Many<Or<Text, ExpectationKeys<'n>>>>;

world_model::keys! {
    /// A file of scenarios.
    pub struct SuiteKeys {
        /// The content's paths, relative to this file.
        content: Many<Word>,
        /// By title.
        scenarios!: Named<ScenarioKeys<'n>>,
        ..setup: SetupKeys,
    }

    pub struct ScenarioKeys {
        /// What happens, and what is expected.
        steps!: Unread<StrictList<AnyStep>>,
        ..setup: SetupKeys,
    }

    pub struct SetupKeys {
        /// The clock when the world is made: a time on day 0, or a duration.
        at: Seconds,
        /// A number of seeds, or a list. It must pass on each.
        seeds: Seeds,
        /// Whether the content's entities and links are left out.
        empty: Flag,
        /// The situations that start by themselves.
        only: Unread<Many<Word>>,
        /// Content that is put on top.
        given: Unread<ContentKeys<'n>>,
        /// What must hold at every instant.
        always: Expectations<'n>,
    }

    pub struct ExpectationKeys {
        /// A running scene fits this situation's name, or this pattern.
        scene: NameOrMap,
        /// No running scene fits.
        no_scene: NameOrMap,
        /// An event fits this name, or this pattern.
        event: NameOrMap,
        /// No event fits.
        no_event: NameOrMap,
        /// For each NPC, exactly its open actions.
        doing: AnyMap,
        /// A pattern for the assignment of `npc`.
        assignment: AnyMap,
        /// A preview of `situation`, and a pattern for its reply.
        cast: AnyMap,
    }

    /// A step has one of these keys.
    pub struct ScenarioStepKeys {
        /// Sets parts of an entity: {id, attrs, pos, add_tags, held, ...}.
        update: Many<AnyMap>,
        /// Creates or replaces an entity.
        put: Unread<Many<EntitySpecKeys<'n>>>,
        /// Removes entities.
        remove: Many<NameOrMap>,
        /// Makes a link: {from, type, to, weight}.
        link: Many<AnyMap>,
        /// Removes a link: {from, type, to}.
        unlink: Many<AnyMap>,
        /// Plays for a duration, or until a time of day.
        advance: Seconds,
        /// The same, with the service playing embodied NPCs too.
        skip: Seconds,
        /// Plays until these hold, for up to 1h or `within`.
        wait_for: Expectations<'n>,
        /// These must hold now.
        expect: Expectations<'n>,
        /// Any changes that a step takes.
        changes: Many<AnyMap>,
        /// Runs statements, all or none.
        set: Statements,
        /// Reports on an NPC's open actions: {npc, action, status, result}.
        report: Many<NameOrMap>,
        /// Starts a scene: a situation's name, or {situation, pin}.
        start: NameOrMap,
        /// Keeps values under names.
        remember: Named<Expression>,
        /// Posts content.
        content: Unread<ContentKeys<'n>>,
        /// Saves the world under this name.
        save: Word,
        /// Loads the save of this name.
        load: Word,
        /// Makes any request, by its operationId.
        call: Word,
        /// Takes `steps` so many times.
        repeat: Whole<1, 100_000>,
        /// Later expectations see only later events.
        clear_events: Anything,
    }

    pub struct WaitStepKeys {
        /// Plays until these hold.
        wait_for!: Expectations<'n>,
        /// It fails after this long. Default 1h.
        within: Unread<Duration>,
    }

    pub struct CallStepKeys {
        /// Makes any request, by its operationId.
        call!: Unread<Word>,
        /// Its body and parameters.
        with: AnyMap,
        /// A pattern for its reply.
        reply: Anything,
        /// The problem code that is expected.
        refused: Word,
    }

    pub struct RepeatStepKeys {
        /// How many times.
        repeat!: Whole<1, 100_000>,
        /// The steps to repeat.
        steps!: Unread<StrictList<AnyStep>>,
    }
}
