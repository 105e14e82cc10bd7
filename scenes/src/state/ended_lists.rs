//! How far back the lists of past scenes and ended tickets are whole. They are trimmed, and no save has them.

use super::Scenes;

/// How many past scenes are kept, and as many ended tickets.
pub(crate) const KEPT: usize = 1000;

/// One of the two lists.
#[derive(Clone, Copy)]
pub enum Ended {
    Scenes,
    Tickets,
}

impl Ended {
    fn key(self) -> world_model::Name {
        world_model::Name::fixed(match self {
            Self::Scenes => "scenes",
            Self::Tickets => "tickets",
        })
    }
}

impl Scenes {
    /// The highest number that the list may lack.
    pub fn trimmed_up_to(&self, list: Ended) -> u64 {
        let (made, known) = match list {
            Ended::Scenes => (self.counters.scenes, self.running.len() + self.past.len()),
            Ended::Tickets => (self.counters.tickets, self.tickets.pending.len() + self.tickets.finished.len()),
        };
        // With no row, either none has ended or the world has been loaded since.
        self.trimmed.get(&list.key()).copied().unwrap_or(if made > known as u64 { made } else { 0 })
    }

    /// To be called before one ends, and again with the number of each that is dropped.
    pub(crate) fn note_trimmed(&mut self, list: Ended, dropped: u64) {
        let highest = self.trimmed_up_to(list).max(dropped);
        if self.trimmed.get(&list.key()) != Some(&highest) {
            self.trimmed.insert(list.key(), highest);
        }
    }

    /// Ends a pending ticket, and returns it with its cause.
    pub(crate) fn finish_ticket(
        &mut self,
        number: u64,
        end: super::TicketEnd,
    ) -> Option<(super::Ticket, world_model::Cause)> {
        self.tickets.pending.get(&number)?;
        self.note_trimmed(Ended::Tickets, 0);
        let ticket = self.tickets.take(number)?;
        if let Some((dropped, ..)) = self.tickets.finished.push_bounded((number, ticket.clone(), end), KEPT) {
            self.note_trimmed(Ended::Tickets, dropped);
        }
        Some((ticket, self.tickets.causes.remove(&number).unwrap_or_default()))
    }
}
