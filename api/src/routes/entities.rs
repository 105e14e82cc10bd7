//! What is in a world.

use stage::{EntitiesRequest, LinksRequest, PageRequest, Stage};

use crate::http::Route;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/v1/worlds/{w}/entities", "list_entities", "Entities, by filter")
            .query::<EntitiesRequest>()
            .query::<PageRequest>()
            .read(Stage::entities),
        Route::get("/v1/worlds/{w}/entities/{id}", "get_entity", "One entity, with every attribute's present value")
            .read(Stage::entity),
        Route::get("/v1/worlds/{w}/entities/{id}/why", "explain_entity", "Why an NPC does what it does")
            .read(Stage::explain),
        Route::get("/v1/worlds/{w}/links", "list_links", "Links, by filter")
            .query::<LinksRequest>()
            .query::<PageRequest>()
            .read(Stage::links),
        Route::get("/v1/worlds/{w}/variables", "get_variables", "The world's variables").read(Stage::variables),
    ]
}
