use world_model::{EntityId, Name, Time, World};

/// What a plot asks for: one scene.
#[derive(Clone, Debug, PartialEq)]
pub struct SceneRequest {
    pub plot: Name,
    pub situation: Name,
    pub pins: Vec<(Name, Vec<EntityId>)>,
    /// `None` leaves the situation's own.
    pub priority: Option<i64>,
    pub from: Time,
    pub deadline: Time,
}

/// Where plots ask for scenes. They learn what came of it from the events `ticket_cast`, `ticket_expired`,
/// `ticket_withdrawn` and `scene_ended`.
pub trait SceneRequester {
    /// The ticket's id, or why there is none.
    fn request(&mut self, world: &mut World, scene_request: SceneRequest) -> Result<Name, String>;

    /// Does nothing if the ticket has already ended.
    fn withdraw(&mut self, world: &mut World, plot: &Name, ticket: &Name);
}
