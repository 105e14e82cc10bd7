use director::SceneRequest;
use scenes::{SceneRefusal, Scenes, TicketSpec, ticket_id, ticket_number};
use world_model::{Cause, Name, World};

/// Files the plots' tickets with the scenes, which the director's crate does not know.
pub(crate) struct TicketRequester<'a>(pub(crate) &'a mut Scenes);

impl director::SceneRequester for TicketRequester<'_> {
    fn request(&mut self, world: &mut World, asked: SceneRequest) -> Result<Name, String> {
        let SceneRequest { plot, situation, pins, priority, from, deadline } = asked;
        let request = TicketSpec {
            situation,
            pins: pins.into_iter().collect(),
            priority,
            from,
            deadline,
            ..TicketSpec::default()
        };
        self.0.request(world, request, Cause::Plot(plot)).map(ticket_id).map_err(|refusal| match refusal {
            SceneRefusal::Invalid(why) => why,
            SceneRefusal::Full(_, reached) => reached.into(),
            _ => "its situation is gone".into(),
        })
    }

    fn withdraw(&mut self, world: &mut World, plot: &Name, ticket: &Name) {
        // One that has just ended needs no withdrawing.
        _ = ticket_number(ticket).map(|number| self.0.withdraw(world, number, Cause::Plot(plot.clone())));
    }
}
