//! Every request about one world. To add one, write its keys, reply and handler in one file, and its row here.

use std::sync::LazyLock;

use world_model::{Json, Node};

use super::endpoint::Method::{Delete, Get, Post, Put};
use super::endpoint::YAML;
use super::operation::Workload::{Bulk, Quick, Search};
use super::operation::{Operation, Operations, Writer};
use crate::requests::{assignments, casts, conflicts, contests, definitions, entities, events, scenes, step, world};
use crate::steering::{controls, edits, guards, plots, queries, scene_commands, tickets, watches};
use crate::{Document, PageRequest, Result, Stage};

const DESIGNER: &[Writer] = &[Writer::Designer];
const GAME: &[Writer] = &[Writer::Game];
const DIRECTOR: &[Writer] = &[Writer::Director];
const ANY_WRITER: &[Writer] = &[Writer::Designer, Writer::Game, Writer::Director];

pub static OPERATIONS: LazyLock<Operations> = LazyLock::new(|| {
    Operations::default()
        .with("Worlds", worlds_rows())
        .with("Content", content_rows())
        .with("Play", play_rows())
        .with("Assignments and events", feeds_rows())
        .with("Entities", entities_rows())
        .with("Contests", contests_rows())
        .with("Director", director_rows())
});

impl Stage {
    /// Makes the request of this name.
    pub fn call(&mut self, name: &str, request: &Node) -> Result<Json> {
        OPERATIONS.call(self, name, request)
    }
}

fn worlds_rows() -> Vec<Operation> {
    vec![
        Get.in_world("", "get_world", "A world's time, counts and hash")
            .about("The hash reads the whole world. To follow the time alone, poll `/clock`.")
            .read(Bulk, world::get_world),
    ]
}

fn content_rows() -> Vec<Operation> {
    vec![
        Post.in_world("/content", "post_content", "Merge a content document, whole or not at all")
            .about(
                "A definition replaces its namesake. Of entities and links, only what differs from their last posting \
                 applies. `callboard schema` prints the document's JSON Schema.",
            )
            .query::<definitions::ContentOptions>()
            .body::<Document>()
            .takes(YAML)
            .takes("text/csv")
            .write_document(DESIGNER, definitions::post_content),
        Get.in_world("/content", "get_content", "All definitions, as one document")
            .read(Quick, definitions::get_content),
        Delete
            .in_world("/content/{section}/{name}", "delete_definition", "Delete one definition")
            .about("It is refused while other content or the world's state needs it. Only situations have `ETag`s.")
            .conditional()
            .write(DESIGNER, definitions::delete_definition),
        Put.in_world("/situations/{name}", "put_situation", "Add or replace one situation")
            .about("Running scenes finish on the version that they began with. YAML is kept as written.")
            .conditional()
            .body::<Document>()
            .takes(YAML)
            .write_document(DESIGNER, definitions::put_situation),
        Get.in_world("/situations/{name}", "get_situation", "One situation, with its `ETag`")
            .about("With `Accept: application/yaml`, the text in which it was written, comments included.")
            .conditional()
            .gives(YAML)
            .read(Quick, definitions::get_situation),
        Delete
            .in_world("/situations/{name}", "delete_situation", "Delete one situation")
            .about("Its running scenes play on.")
            .conditional()
            .write(DESIGNER, |stage, request| definitions::delete(stage, "situations", request)),
        Get.in_world("/conflicts", "list_conflicts", "The versions that lost a merge of files")
            .about("Where `--load` or `--watch` and the world changed the same thing, the other version is kept here.")
            .query::<PageRequest>()
            .read(Quick, conflicts::list_conflicts),
        Post.in_world("/conflicts/{id}/restore", "restore_conflict", "Put back the version that lost")
            .write(DESIGNER, conflicts::restore_conflict),
        Delete
            .in_world("/conflicts/{id}", "dismiss_conflict", "Discard the version that lost")
            .write(DESIGNER, conflicts::dismiss_conflict),
    ]
}

fn play_rows() -> Vec<Operation> {
    vec![
        Post.in_world("/step", "step", "The game's one call")
            .about("Applies changes, then reports, then advances the clock. With `seq` it can safely be sent again.")
            .body::<step::StepRequest>()
            .write(GAME, |stage, request| step::take_step(stage, request, false)),
        Get.in_world("/step", "get_step", "Where a game's steps stand")
            .about("For a game that starts, or whose step was refused as stale. Unlike the world's hash, it is quick.")
            .query::<step::ClientRequest>()
            .read(Quick, step::get_step),
        Post.in_world("/changes", "post_changes", "Changes and reports, without the clock")
            .body::<step::ChangesRequest>()
            .write(ANY_WRITER, step::post_changes),
        Post.in_world("/casts", "preview_cast", "Preview a cast, or learn why there is none")
            .about("It changes nothing.")
            .body::<casts::CastRequest>()
            .read(Search, casts::preview_cast),
        Post.in_world("/scenes", "start_scene", "Start a scene now")
            .about("If it cannot be cast, the reply is 409 with the code `not_cast` and `why_not`.")
            .status(201)
            .body::<casts::StartRequest>()
            .steer(ANY_WRITER, casts::start_scene),
        Get.in_world("/scenes", "list_scenes", "Scenes; by default, the running ones")
            .query::<scenes::ScenesRequest>()
            .read(Quick, scenes::list_scenes),
        Get.in_world("/scenes/{id}", "get_scene", "One scene").read(Quick, scenes::get_scene),
    ]
}

fn feeds_rows() -> Vec<Operation> {
    vec![
        Get.in_world("/assignments", "list_assignments", "What each NPC should be doing")
            .about("Pass each reply's `cursor` as the next `since`, with `wait`, to get only what changes.")
            .query::<assignments::AssignmentsRequest>()
            .read(Quick, assignments::list_assignments),
        Get.in_world("/events", "list_events", "What has happened, oldest first")
            .about("Pass each reply's `cursor` as the next `after`, with `wait`, to follow the log.")
            .query::<events::EventsRequest>()
            .read(Quick, events::list_events),
    ]
}

fn entities_rows() -> Vec<Operation> {
    vec![
        Get.in_world("/entities", "list_entities", "Entities, by filter")
            .query::<entities::EntitiesRequest>()
            .read(Quick, entities::list_entities),
        Get.in_world("/entities/{id}", "get_entity", "One entity, with every attribute's present value")
            .read(Quick, entities::get_entity),
        Get.in_world("/entities/{id}/why", "explain_entity", "Why an NPC does what it does")
            .read(Quick, assignments::explain_entity),
        Get.in_world("/bodies", "list_bodies", "Where NPCs are, which way they face, and how they move")
            .query::<entities::BodiesRequest>()
            .read(Quick, entities::list_bodies),
        Get.in_world("/links", "list_links", "Links, by filter")
            .query::<entities::LinksRequest>()
            .read(Quick, entities::list_links),
        Get.in_world("/variables", "get_variables", "The world's variables").read(Quick, world::get_variables),
    ]
}

fn contests_rows() -> Vec<Operation> {
    vec![
        Post.in_world("/contests/{name}/moves", "find_move", "The best move in a position, and why")
            .about("It changes nothing. 409 if the side has no move there.")
            .body::<contests::MoveRequest>()
            .read(Search, contests::find_move),
        Post.in_world("/contests/{name}/plays", "play_move", "Make the player's move")
            .about("It answers a `contest_turn` event, and gives the player's bouts as they then stand.")
            .body::<contests::PlayRequest>()
            .steer(GAME, contests::play_move),
        Get.in_world("/bouts", "list_bouts", "The contests that are being played, with each side's latest decision")
            .read(Quick, contests::list_bouts),
    ]
}

fn director_rows() -> Vec<Operation> {
    vec![
        Post.in_world("/queries", "query", "Match a pattern, and choose values")
            .about("It changes nothing, and ignores who is free to be cast.")
            .body::<director::QueryKeys>()
            .read(Search, queries::query),
        Post.in_world("/siftings", "sift", "Look for a story in the event log")
            .body::<queries::SiftRequest>()
            .read(Search, queries::sift),
        Get.in_world("/entities/{id}/believers", "list_believers", "Who believes a fact, and from whom")
            .query::<PageRequest>()
            .read(Quick, queries::list_believers),
        Get.in_world("/entities/{id}/whereabouts", "get_whereabouts", "Where an NPC's schedules put it at some time")
            .query::<queries::WhereaboutsRequest>()
            .read(Quick, queries::get_whereabouts),
        Get.in_world("/watches", "list_watches", "The standing queries, with their answers")
            .query::<PageRequest>()
            .read(Quick, watches::list_watches),
        Get.in_world("/watches/{name}", "get_watch", "One standing query's answer").read(Quick, watches::get_watch),
        Put.in_world("/watches/{name}", "put_watch", "Set a standing query")
            .about("The body is one entry of the content section `watches`.")
            .body::<Document>()
            .steer(DIRECTOR, |stage, request| definitions::put(stage, "watches", request)),
        Delete
            .in_world("/watches/{name}", "delete_watch", "Delete a standing query")
            .steer(DIRECTOR, |stage, request| definitions::delete(stage, "watches", request)),
        Put.in_world("/stories/{name}", "put_story", "Follow a story pattern")
            .about("The body is one entry of the content section `stories`.")
            .body::<Document>()
            .steer(DIRECTOR, |stage, request| definitions::put(stage, "stories", request)),
        Delete
            .in_world("/stories/{name}", "delete_story", "Stop following a story pattern")
            .steer(DIRECTOR, |stage, request| definitions::delete(stage, "stories", request)),
        Post.in_world("/edits", "edit", "Change the world and inject events, all or nothing")
            .about("412 if a condition does not hold, and 409 if a change or a statement cannot apply.")
            .body::<edits::EditRequest>()
            .steer(DIRECTOR, edits::edit),
        Post.in_world("/tickets", "request_ticket", "Ask for a situation")
            .about("It is tried in the steps that follow, until it is cast or its deadline has passed.")
            .body::<tickets::TicketRequest>()
            .status(201)
            .steer(DIRECTOR, tickets::request_ticket),
        Get.in_world("/tickets", "list_tickets", "Tickets, waiting and ended")
            .query::<tickets::TicketsRequest>()
            .read(Search, tickets::list_tickets),
        Get.in_world("/tickets/{id}", "get_ticket", "One ticket").read(Search, tickets::get_ticket),
        Post.in_world("/tickets/{id}/repin", "repin_ticket", "Change whom a waiting ticket pins")
            .body::<tickets::RepinRequest>()
            .steer(DIRECTOR, tickets::repin_ticket),
        Delete
            .in_world("/tickets/{id}", "withdraw_ticket", "Withdraw a waiting ticket")
            .steer(DIRECTOR, tickets::withdraw_ticket),
        Post.in_world("/decks/{name}/draws", "draw_scene", "Draw one scene from a deck now")
            .about("409 with the code `nothing_to_draw` if none of its situations can be cast.")
            .body::<casts::DrawRequest>()
            .status(201)
            .steer(DIRECTOR, casts::draw_scene),
        Post.in_world("/commits", "commit_cast", "Start a previewed cast")
            .about("409 with `why_not` if it is no longer a good one.")
            .body::<scene_commands::CommitRequest>()
            .status(201)
            .steer(DIRECTOR, scene_commands::commit_cast),
        Post.in_world("/scenes/{id}/cancel", "cancel_scene", "Abort a scene")
            .body::<scene_commands::CancelRequest>()
            .steer(DIRECTOR, scene_commands::cancel_scene),
        Post.in_world("/scenes/{id}/signal", "signal_scene", "Send an event to one scene's exits")
            .body::<scene_commands::SignalRequest>()
            .steer(DIRECTOR, scene_commands::signal_scene),
        Post.in_world("/scenes/{id}/recast", "recast_scene", "Replace a member of a scene")
            .about("409 with `why_not` if nobody fits.")
            .body::<scene_commands::RecastRequest>()
            .steer(DIRECTOR, scene_commands::recast_scene),
        Post.in_world("/stops", "stop_scenes", "Abort running scenes by tag")
            .body::<controls::StopRequest>()
            .steer(DIRECTOR, controls::stop_scenes),
        Get.in_world("/controls", "list_controls", "The controls")
            .query::<PageRequest>()
            .read(Quick, controls::list_controls),
        Put.in_world("/controls/{name}", "put_control", "Enable, weight or cap situations by tag")
            .body::<controls::ControlRequest>()
            .steer(DIRECTOR, controls::put_control),
        Delete
            .in_world("/controls/{name}", "delete_control", "Lift a control")
            .steer(DIRECTOR, controls::delete_control),
        Get.in_world("/guards", "list_guards", "The guards").query::<PageRequest>().read(Quick, guards::list_guards),
        Put.in_world("/guards/{name}", "put_guard", "Limit what an entity is cast in")
            .body::<guards::GuardRequest>()
            .steer(DIRECTOR, guards::put_guard),
        Delete.in_world("/guards/{name}", "delete_guard", "Lift a guard").steer(DIRECTOR, guards::delete_guard),
        Get.in_world("/plots", "list_plots", "The plots, without their graphs")
            .query::<PageRequest>()
            .read(Quick, plots::list_plots),
        Get.in_world("/plots/{name}", "get_plot", "A plot with its graph, values and present plan")
            .query::<plots::RunKeys>()
            .read(Search, plots::get_plot),
        Post.in_world("/plots/{name}/start", "start_plot", "Start a plot afresh")
            .body::<plots::StartPlotRequest>()
            .steer(DIRECTOR, plots::start_plot),
        Post.in_world("/plots/{name}/stop", "stop_plot", "Stop a plot")
            .query::<plots::RunKeys>()
            .steer(DIRECTOR, plots::stop_plot),
    ]
}
