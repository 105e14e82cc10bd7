//! The contests that are being played, as requests see them.

use std::sync::Arc;

use world_model::{EntityId, Name, Rng, World};

use super::Brains;
use crate::contest::{Contest, Decision, Game, Move, Position};
use crate::state::Bout;

/// A contest that is being played.
pub struct BoutView<'b> {
    pub contest: &'b Contest,
    pub sides: [EntityId; 2],
    pub position: &'b Position,
    pub decisions: &'b [Option<Decision>; 2],
}

impl Brains {
    pub fn bouts(&self) -> impl Iterator<Item = BoutView<'_>> {
        self.shared.tables.bouts.values().filter_map(|bout| {
            let contest = self.schedule_queries.library.contests.get(&bout.contest)?;
            Some(BoutView { contest, sides: bout.sides, position: &bout.position, decisions: &bout.decisions })
        })
    }

    /// Takes the player's move in the bout that waits for it, or says why not. `outcome` is in place of a draw.
    pub fn offer_move(
        &mut self,
        world: &mut World,
        name: &Name,
        player: EntityId,
        mut one: Move,
        outcome: Option<Name>,
    ) -> Result<(), String> {
        let contest = self.schedule_queries.library.contests.get(name).ok_or("there is no such contest")?;
        let mut own = self
            .shared
            .tables
            .bouts
            .iter()
            .filter(|(_, bout)| bout.contest == contest.name && bout.awaited.is_some() && bout.thought.is_none());
        let waiting = own.find_map(|(key, bout)| {
            let mut game = Game::new(contest, world, bout.sides);
            let mut state = game.load(&bout.position)?;
            let (side, moves) = game
                .play_to_choice(&mut state, &mut Rng::new(0))
                .ok()
                .filter(|(side, _)| bout.sides[*side] == player)?;
            // An entity comes as its id.
            let shown = contest.shown(&one, world);
            one = moves.into_iter().find(|other| contest.shown(other, world) == shown).unwrap_or_else(|| one.clone());
            let fits = game
                .make(&mut state, side, &one)
                .map(|_| outcome.as_ref().is_none_or(|name| game.outcome(&state, side, name).is_some()));
            Some((*key, bout, fits))
        });
        let (key, bout) = match waiting {
            Some((key, bout, Some(true))) => (key, Bout { offered: Some((one, outcome)), ..Bout::clone(bout) }),
            Some((.., Some(false))) => return Err(format!("`{}` has no such outcome", one.name)),
            Some((.., None)) => return Err(format!("`{}` cannot be made now, or not with these arguments", one.name)),
            None => return Err(format!("no `{}` is waiting for a move by {}", contest.name, world.id(player))),
        };
        self.shared.tables.bouts.insert(key, Arc::new(bout));
        world.touch_global(Bout::aspect(key));
        Ok(())
    }
}
