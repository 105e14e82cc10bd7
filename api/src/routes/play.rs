//! The step, casting and scenes.

use stage::{CastRequest, ChangesRequest, PageRequest, ScenesRequest, Stage, StartRequest, StepRequest};

use crate::http::{Lane, Route, Scope};

const SCENES: &str = "/v1/worlds/{w}/scenes";
const WRITERS: &[Scope] = &[Scope::Designer, Scope::Game, Scope::Director];

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::post("/v1/worlds/{w}/step", "step", "The game's one call")
            .about("Applies changes, then reports, then advances the clock. With `seq` it can safely be sent again.")
            .body::<StepRequest>()
            .write(&[Scope::Game], Stage::step),
        Route::post("/v1/worlds/{w}/changes", "post_changes", "Changes and reports, without the clock")
            .body::<ChangesRequest>()
            .write(WRITERS, Stage::changes),
        Route::post("/v1/worlds/{w}/casts", "preview_cast", "Preview a cast, or learn why there is none")
            .about("It changes nothing.")
            .body::<CastRequest>()
            .compute(Lane::Search, Stage::cast),
        Route::post(SCENES, "start_scene", "Start a scene now")
            .about("If it cannot be cast, the reply is 409 with the code `not_cast` and `why_not`.")
            .status(201)
            .body::<StartRequest>()
            .write(WRITERS, Stage::start_once),
        Route::get(SCENES, "list_scenes", "Scenes; by default, the running ones")
            .query::<ScenesRequest>()
            .query::<PageRequest>()
            .read(Stage::scenes),
        Route::get("/v1/worlds/{w}/scenes/{id}", "get_scene", "One scene").read(Stage::scene),
    ]
}
