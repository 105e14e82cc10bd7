//! What a search has noted of each entity in each role.

use std::cell::RefCell;

use world_model::EntityId;

#[derive(Clone, Copy)]
pub(super) enum Note {
    /// It passes the role's cheap tests, or it does not.
    Suits = 1,
    Unsuited = 2,
    /// It passes the costly ones.
    Vetted = 4,
    /// It must not be tried: it failed those, or an earlier branch has tried it.
    Shut = 8,
}

/// Blank sheets are kept for the next search, which then pays only for what it writes and not for the world's size.
const MOST_SHEETS: usize = 4;
const LARGEST_SHEET: usize = 1 << 23;

thread_local! {
    static SHEETS: RefCell<Vec<Sheet>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
struct Sheet {
    bytes: Vec<u8>,
    written: Vec<usize>,
}

/// A row for each role, and a last one for who is seated. It takes entities that exist.
pub(super) struct Marks {
    sheet: Sheet,
    width: usize,
    roles: usize,
}

impl Marks {
    pub fn new(roles: usize, numbered: usize) -> Self {
        let mut sheet = SHEETS.with_borrow_mut(Vec::pop).unwrap_or_default();
        if sheet.bytes.len() < (roles + 1) * numbered {
            sheet.bytes = vec![0; ((roles + 1) * numbered).next_power_of_two()];
        }
        Self { sheet, width: numbered, roles }
    }

    #[inline]
    pub fn has(&self, role: usize, entity: EntityId, note: Note) -> bool {
        self.sheet.bytes[role * self.width + entity.index()] & note as u8 != 0
    }

    /// Returns whether that is a change.
    #[inline]
    pub fn set(&mut self, role: usize, entity: EntityId, note: Note, present: bool) -> bool {
        /// Stays once set, so that a place is listed as written only once.
        const WRITTEN: u8 = 128;
        let place = role * self.width + entity.index();
        let before = self.sheet.bytes[place];
        if before == 0 {
            self.sheet.written.push(place);
        }
        self.sheet.bytes[place] = WRITTEN | if present { before | note as u8 } else { before & !(note as u8) };
        (before & note as u8 != 0) != present
    }

    #[inline]
    pub fn is_seated(&self, entity: EntityId) -> bool {
        self.has(self.roles, entity, Note::Shut)
    }

    #[inline]
    pub fn seat(&mut self, entity: EntityId, seated: bool) {
        self.set(self.roles, entity, Note::Shut, seated);
    }
}

impl Drop for Marks {
    fn drop(&mut self) {
        let mut sheet = std::mem::take(&mut self.sheet);
        SHEETS.with_borrow_mut(|sheets| {
            if sheets.len() < MOST_SHEETS && sheet.bytes.len() <= LARGEST_SHEET {
                sheet.written.drain(..).for_each(|place| sheet.bytes[place] = 0);
                sheets.push(sheet);
            }
        });
    }
}
