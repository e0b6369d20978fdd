//! Numbers the places in the user's code, so that what happens at each can be counted in an array.

use rustc_hash::FxHashMap;

use super::Position;
use crate::Program;
use crate::ir::{Role, Site};
use crate::source::Span;

/// The number of a place.
pub type PlaceId = u32;

#[derive(Clone, Default)]
pub struct Places {
    /// By number. The entries have places, the library's too.
    pub sites: Vec<Site>,
    numbers: FxHashMap<Span, PlaceId>,
    /// For each instruction, the innermost of the user's places that it came from, or was inlined at.
    of_instructions: Vec<Option<PlaceId>>,
}

impl Places {
    pub fn of(program: &Program) -> Self {
        let (code, mut places) = (program.code(), Self::default());
        for entry in &code.entries {
            places.add(Site { span: entry.span, role: Role::Plain, owner: entry.span });
        }
        for origin in &code.origins {
            let mut sites = code.data.sites.chain(origin.site);
            let place = sites.find(|site| !program.is_library(site.span.file)).map(|site| places.add(site));
            places.of_instructions.push(place);
        }
        places
    }

    pub fn of_entry(&self, span: Span) -> PlaceId {
        self.numbers[&span]
    }

    /// None in the library's own code.
    #[inline(always)]
    pub fn of_instruction(&self, position: Position) -> Option<PlaceId> {
        self.of_instructions[position.address as usize]
    }

    fn add(&mut self, site: Site) -> PlaceId {
        let number = *self.numbers.entry(site.span).or_insert(self.sites.len() as PlaceId);
        match self.sites.get_mut(number as usize) {
            None => self.sites.push(site),
            Some(known) if known.role == Role::Plain => known.role = site.role,
            Some(_) => {}
        }
        number
    }
}
