use director::Booking;
use scenes::{Refusal, Request, Scenes, ticket_id, ticket_number};
use world_model::{Cause, Name, World};

/// Passes the plots' wishes on to the scenes, which the director's crate does not know.
pub(crate) struct Desk<'a>(&'a mut Scenes);

impl<'a> Desk<'a> {
    pub(crate) fn new(scenes: &'a mut Scenes) -> Self {
        Self(scenes)
    }
}

impl director::Desk for Desk<'_> {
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
