use director::Booking;
use scenes::{Refusal, Request, Scenes, ticket_id, ticket_number};
use world_model::{Cause, Name, World};

/// Files the plots' tickets with the scenes, which the director's crate does not know.
pub(crate) struct SceneRequester<'a>(pub(crate) &'a mut Scenes);

impl director::Desk for SceneRequester<'_> {
    fn book(&mut self, world: &mut World, booking: Booking) -> Result<Name, String> {
        let Booking { plot, situation, pins, priority, from, deadline } = booking;
        let request =
            Request { situation, pins: pins.into_iter().collect(), priority, from, deadline, ..Request::default() };
        self.0.request(world, request, Cause::Plot(plot)).map(ticket_id).map_err(|refusal| match refusal {
            Refusal::Invalid(why) => why,
            _ => "its situation is gone".into(),
        })
    }

    fn withdraw(&mut self, world: &mut World, plot: &Name, ticket: &Name) {
        // One that has just ended needs no withdrawing.
        _ = ticket_number(ticket).map(|number| self.0.withdraw(world, number, Cause::Plot(plot.clone())));
    }
}
