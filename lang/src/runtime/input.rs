//! The program's input: text that is pulled from the streams only as far as it is looked at.

use super::refusal;
use super::settings::Limit;
use super::trap::{Outcome, Trap, fault_with_help};
use crate::world::{Input, Streams};

#[derive(Clone, Default)]
pub struct Reader {
    text: String,
    /// How much of `text` the program has taken.
    taken: usize,
    /// Bytes after `text` that do not make a character yet.
    undecoded: Vec<u8>,
    has_started: bool,
    has_ended: bool,
    is_invalid: bool,
}

/// Looks ahead in the input, and takes nothing until it is [committed](Reader::take).
pub struct Scanner<'run> {
    reader: &'run mut Reader,
    streams: &'run mut dyn Streams,
    longest: usize,
    /// How many bytes it has passed.
    pub passed: usize,
}

impl Reader {
    /// A scanner that looks no more than `longest` bytes ahead.
    pub fn scan<'run>(&'run mut self, streams: &'run mut dyn Streams, longest: u64) -> Scanner<'run> {
        if self.taken > self.text.len() / 2 {
            self.text.drain(..std::mem::take(&mut self.taken));
        }
        Scanner { reader: self, streams, longest: usize::try_from(longest).unwrap_or(usize::MAX), passed: 0 }
    }

    pub fn take(&mut self, bytes: usize) {
        self.taken += bytes;
    }

    fn receive(&mut self, bytes: Vec<u8>) -> Outcome<()> {
        self.undecoded.extend(bytes);
        let valid = match std::str::from_utf8(&self.undecoded) {
            Ok(all) => all.len(),
            Err(error) => {
                self.is_invalid = error.error_len().is_some();
                error.valid_up_to()
            }
        };
        let text = String::from_utf8_lossy(&self.undecoded[..valid]);
        refusal::ask(|| self.text.try_reserve(text.len()))?;
        self.text += if self.has_started { &text } else { text.strip_prefix('\u{FEFF}').unwrap_or(&text) };
        self.has_started |= valid > 0;
        self.undecoded.drain(..valid);
        Ok(())
    }
}

impl Scanner<'_> {
    /// The next character, or None at the end of the input.
    pub fn peek(&mut self) -> Outcome<Option<char>> {
        loop {
            let reader = &mut *self.reader;
            if self.passed > self.longest {
                return Err(Trap::Limit(Limit::Memory));
            } else if let Some(next) = reader.text[reader.taken + self.passed..].chars().next() {
                return Ok(Some(next));
            } else if reader.is_invalid || reader.has_ended && !reader.undecoded.is_empty() {
                return fault_with_help("the input is not UTF-8 text", "Save it as UTF-8.");
            } else if reader.has_ended {
                return Ok(None);
            }
            match self.streams.read_input() {
                Input::Bytes(bytes) if !bytes.is_empty() => reader.receive(bytes)?,
                Input::Bytes(_) | Input::Pending => return Err(Trap::NeedsInput),
                Input::End => reader.has_ended = true,
            }
        }
    }

    /// Passes the next character if it is `wanted`.
    pub fn pass_if(&mut self, wanted: impl Fn(char) -> bool) -> Outcome<Option<char>> {
        let next = self.peek()?.filter(|&next| wanted(next));
        self.passed += next.map_or(0, char::len_utf8);
        Ok(next)
    }

    /// Passes characters while they are `wanted`, and gives them.
    pub fn pass_while(&mut self, wanted: impl Fn(char) -> bool) -> Outcome<&str> {
        let start = self.passed;
        while self.pass_if(&wanted)?.is_some() {}
        Ok(self.since(start))
    }

    pub fn since(&self, start: usize) -> &str {
        &self.reader.text[self.reader.taken..][start..self.passed]
    }
}
