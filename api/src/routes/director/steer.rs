//! Edits, tickets, stepping into scenes, controls and guards.

use stage::{
    CancelRequest, CommitRequest, ControlSpec, EditRequest, Guard, PageRequest, RecastRequest, RepinRequest,
    SignalRequest, Stage, StopRequest, TicketRequest, TicketsRequest,
};

use super::DIRECTOR;
use crate::http::Route;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::post("/v1/worlds/{w}/edits", "edit", "Change the world and inject events, all or nothing")
            .about("412 if a condition does not hold, and 409 if a change or a statement cannot apply.")
            .body::<EditRequest>()
            .write(DIRECTOR, Stage::edit),
        Route::post("/v1/worlds/{w}/tickets", "request_ticket", "Ask for a situation")
            .about("It is tried in the steps that follow, until it is cast or its deadline has passed.")
            .body::<TicketRequest>()
            .status(201)
            .write(DIRECTOR, Stage::request_ticket),
        Route::get("/v1/worlds/{w}/tickets", "list_tickets", "Tickets, waiting and ended")
            .query::<PageRequest>()
            .query::<TicketsRequest>()
            .read(Stage::tickets),
        Route::get("/v1/worlds/{w}/tickets/{id}", "get_ticket", "One ticket").read(Stage::ticket),
        Route::post("/v1/worlds/{w}/tickets/{id}/repin", "repin_ticket", "Change whom a waiting ticket pins")
            .body::<RepinRequest>()
            .write(DIRECTOR, Stage::repin_ticket),
        Route::delete("/v1/worlds/{w}/tickets/{id}", "withdraw_ticket", "Withdraw a waiting ticket")
            .write(DIRECTOR, Stage::withdraw_ticket),
        Route::post("/v1/worlds/{w}/commits", "commit_cast", "Start a previewed cast")
            .about("409 with `why_not` if it is no longer a good one.")
            .body::<CommitRequest>()
            .status(201)
            .write(DIRECTOR, Stage::commit_cast),
        Route::post("/v1/worlds/{w}/scenes/{id}/cancel", "cancel_scene", "Abort a scene")
            .body::<CancelRequest>()
            .write(DIRECTOR, Stage::cancel_scene),
        Route::post("/v1/worlds/{w}/scenes/{id}/signal", "signal_scene", "Send an event to one scene's exits")
            .body::<SignalRequest>()
            .write(DIRECTOR, Stage::signal_scene),
        Route::post("/v1/worlds/{w}/scenes/{id}/recast", "recast_scene", "Replace a member of a scene")
            .about("409 with `why_not` if nobody fits.")
            .body::<RecastRequest>()
            .write(DIRECTOR, Stage::recast_scene),
        Route::post("/v1/worlds/{w}/stops", "stop_scenes", "Abort running scenes by tag")
            .body::<StopRequest>()
            .write(DIRECTOR, Stage::stop_scenes),
        Route::get("/v1/worlds/{w}/controls", "list_controls", "The controls")
            .query::<PageRequest>()
            .read(Stage::controls),
        Route::put("/v1/worlds/{w}/controls/{name}", "put_control", "Enable, weight or cap situations by tag")
            .body::<ControlSpec>()
            .write(DIRECTOR, Stage::put_control),
        Route::delete("/v1/worlds/{w}/controls/{name}", "delete_control", "Lift a control")
            .write(DIRECTOR, Stage::delete_control),
        Route::get("/v1/worlds/{w}/guards", "list_guards", "The guards").query::<PageRequest>().read(Stage::guards),
        Route::put("/v1/worlds/{w}/guards/{name}", "put_guard", "Limit what an entity is cast in")
            .body::<Guard>()
            .write(DIRECTOR, Stage::put_guard),
        Route::delete("/v1/worlds/{w}/guards/{name}", "delete_guard", "Lift a guard")
            .write(DIRECTOR, Stage::delete_guard),
    ]
}
