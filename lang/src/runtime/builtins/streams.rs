//! Output, input and the program's arguments.

use super::text::{BYTES_PER_CHARACTER, digits_cost, parse_number};
use crate::ir::Wanted;
use crate::runtime::Runtime;
use crate::runtime::input::Scanner;
use crate::runtime::settings::Limit;
use crate::runtime::trap::{Outcome, Trap};
use crate::value::{Kind, Readable, Value};
use crate::world::Streams;

/// Output goes to the host in pieces of about this many bytes, however much one `Write` prints.
const PIECE_BYTES: usize = 1 << 14;
const USUAL_LINE_BYTES: usize = 128;

impl Runtime {
    pub(super) fn write(&mut self, mut strings: Value, ending: &str, streams: &mut dyn Streams) -> Outcome {
        let mut piece = String::with_capacity(USUAL_LINE_BYTES);
        while let Some(mut string) = self.heap.next_member(&mut strings) {
            self.meter.count();
            while let Some(character) = self.heap.next_member(&mut string) {
                piece.push(character.as_char());
                if piece.len() >= PIECE_BYTES {
                    self.send(&std::mem::take(&mut piece), streams)?;
                }
            }
        }
        self.send(&(piece + ending), streams).map(|()| Value::UNIT)
    }

    /// Prints as much of `text` as the limit allows.
    fn send(&mut self, text: &str, streams: &mut dyn Streams) -> Outcome<()> {
        self.meter.pay(text.len() as u64)?;
        let room = self.settings.limits.output.map_or(u64::MAX, |limit| limit - self.output_bytes);
        let allowed = &text[..text.floor_char_boundary(room.min(text.len() as u64) as usize)];
        self.output_bytes += allowed.len() as u64;
        self.trace_output(allowed);
        streams.write_output(allowed).map_err(Trap::Output)?;
        if allowed.len() < text.len() { Err(Trap::Limit(Limit::Output)) } else { Ok(()) }
    }

    pub(super) fn command_line(&mut self) -> Outcome {
        self.afford_list(self.settings.arguments.iter().map(|argument| argument.len() as u64 + 1).sum())?;
        let arguments: Vec<Value> =
            self.settings.arguments.iter().map(|argument| self.heap.string(argument)).collect();
        Ok(self.heap.list(arguments))
    }

    pub(super) fn is_at_end(&mut self, streams: &mut dyn Streams) -> Outcome {
        let mut scanner = self.scanner(streams);
        scanner.pass_while(char::is_whitespace)?;
        let (is_at_end, passed) = (scanner.peek()?.is_none(), scanner.passed);
        self.meter.pay(passed as u64).map(|()| Value::boolean(is_at_end))
    }

    pub(super) fn read_line(&mut self, streams: &mut dyn Streams) -> Outcome {
        let mut scanner = self.scanner(streams);
        let line = scanner.pass_while(|it| it != '\n')?;
        let line = line.strip_suffix('\r').unwrap_or(line).to_owned();
        scanner.pass_if(|_| true)?;
        let passed = scanner.passed;
        if passed == 0 {
            self.why_unread = "the program expected a line of input, but found the end of the input".into();
            return Err(Trap::Fail);
        }
        self.afford_list(passed as u64)?;
        self.input.take(passed);
        Ok(self.heap.string(&line))
    }

    pub(super) fn read_all(&mut self, streams: &mut dyn Streams) -> Outcome {
        let mut scanner = self.scanner(streams);
        let text = scanner.pass_while(|_| true)?.replace("\r\n", "\n");
        let passed = scanner.passed;
        self.afford_list(passed as u64)?;
        self.input.take(passed);
        Ok(self.heap.string(&text))
    }

    pub(super) fn extract(&mut self, extraction: usize, streams: &mut dyn Streams) -> Outcome {
        let program = self.program.clone();
        let mut scanner = self.scanner(streams);
        let mut found = Vec::new();
        for wanted in &program.code().data.extractions[extraction] {
            scanner.pass_while(char::is_whitespace)?;
            let start = scanner.passed;
            if !pass(wanted, &mut scanner)? {
                let passed = std::mem::replace(&mut scanner.passed, start);
                self.why_unread = mismatch(wanted, &mut scanner)?;
                self.meter.pay(passed as u64)?;
                return Err(Trap::Fail);
            }
            if let Wanted::Value(readable) = wanted {
                found.push((*readable, scanner.since(start).to_owned()));
            }
        }
        let passed = scanner.passed;
        self.afford_list((passed + 2 * found.len()) as u64)?;
        let values = found
            .iter()
            .map(|(readable, text)| self.read_value(*readable, text))
            .collect::<Outcome<Vec<_>>>()?;
        self.input.take(passed);
        Ok(self.heap.object(Kind::Tuple, 0, values))
    }

    fn read_value(&mut self, readable: Readable, text: &str) -> Outcome {
        Ok(match readable {
            Readable::Word => self.heap.string(text),
            Readable::Boolean => Value::boolean(text == "true"),
            Readable::Char => text.chars().next().map_or(Value::ZERO, Value::char),
            Readable::Integer | Readable::Natural | Readable::Real => {
                self.meter.pay(digits_cost(text.len()))?;
                parse_number(text, readable == Readable::Real)
                    .map_or(Value::ZERO, |number| self.new_number(number))
            }
        })
    }

    fn scanner<'run>(&'run mut self, streams: &'run mut dyn Streams) -> Scanner<'run> {
        let longest = self.memory_limit() / BYTES_PER_CHARACTER;
        self.input.scan(streams, longest)
    }
}

/// Passes what is wanted, and says whether it was there.
fn pass(wanted: &Wanted, scanner: &mut Scanner) -> Outcome<bool> {
    let start = scanner.passed;
    let is_word = |it: char| !it.is_whitespace();
    let digits = |scanner: &mut Scanner| Ok(!scanner.pass_while(|it| it.is_ascii_digit())?.is_empty());
    let readable = match wanted {
        Wanted::Value(readable) => *readable,
        Wanted::Text(text) => {
            // White space before an item is skipped already.
            for expected in text.trim_start().chars() {
                if scanner.pass_if(|it| it == expected)?.is_none() {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
    };
    match readable {
        Readable::Char => Ok(scanner.pass_if(|_| true)?.is_some()),
        Readable::Word => Ok(!scanner.pass_while(is_word)?.is_empty()),
        Readable::Boolean => Ok(matches!(scanner.pass_while(is_word)?, "true" | "false")),
        Readable::Natural => digits(scanner),
        Readable::Integer => scanner.pass_if(|it| it == '-').and_then(|_| digits(scanner)),
        Readable::Real => {
            scanner.pass_if(|it| it == '-')?;
            if !digits(scanner)? {
                return Ok(false);
            }
            for (introducers, signs) in [(".", ""), ("eE", "+-")] {
                let before = scanner.passed;
                if scanner.pass_if(|it| introducers.contains(it))?.is_some() {
                    scanner.pass_if(|it| signs.contains(it))?;
                    if !digits(scanner)? {
                        scanner.passed = before;
                    }
                }
            }
            Ok(parse_number(scanner.since(start), true).is_some())
        }
    }
}

/// Says what was wanted, and what the scanner has before it instead.
fn mismatch(wanted: &Wanted, scanner: &mut Scanner) -> Outcome<String> {
    const LONGEST_WORD: usize = 40;
    let start = scanner.passed;
    while scanner.passed - start < LONGEST_WORD && scanner.pass_if(|it| !it.is_whitespace())?.is_some() {}
    let found = match scanner.since(start) {
        "" => "the end of the input".to_owned(),
        word => format!("`{word}`"),
    };
    let expected = match wanted {
        Wanted::Text(text) => &format!("`{text}`"),
        Wanted::Value(Readable::Integer) => "an Integer (a whole number, in digits)",
        Wanted::Value(Readable::Natural) => "a Natural (a whole number from 0 up, in digits)",
        Wanted::Value(Readable::Real) => "a Real (a number such as 2.5)",
        Wanted::Value(Readable::Char) => "a character",
        Wanted::Value(Readable::Boolean) => "`true` or `false`",
        Wanted::Value(Readable::Word) => "a word",
    };
    Ok(format!("the program expected {expected}, but found {found}"))
}
