//! Writes what a reader has typed into a document, and reads it back from the saved file.
//!
//! A page holds its document's bytes, and shows the marked lines as *listings*, each in an editor. Saving
//! changes only the lines that differ, so all else stays byte for byte.
//!
//! Whether a line of HTML reads back as it was meant can depend on its neighbours. So the result is read again,
//! to see that it tangles to what was typed. This is why a page's Check can judge the listings, whose line
//! numbers the student sees, and still give the score that the saved file will get.

mod answers;
mod lines;
mod markup;
mod matching;
mod open;
mod sections;
mod signpost;
mod source;

use std::ops::Range;

use crate::decode::is_plainly_unicode;
use crate::written::{ChunkName, Written};
use crate::{Document, Format};
use lines::{Care, Rewriter};
pub use open::Opened;
pub use signpost::signpost_in;
use source::Source;

/// A document as it was handed out, and the parts of it that a reader may change.
pub struct Template<'a> {
    bytes: &'a [u8],
    source: Source<'a>,
    listings: &'a [Range<usize>],
    questions: &'a [String],
}

/// What a reader has made of a [`Template`].
#[derive(Clone, Debug, PartialEq)]
pub struct Edits {
    /// The code of each listing, in the form of [`Written::as_one_run`].
    pub listings: Vec<String>,
    /// The answer to each question, in prose. It may be empty.
    pub answers: Vec<String>,
}

/// New text for a range of the document's decoded text.
struct Splice {
    range: Range<usize>,
    text: String,
}

/// A line of code that the saved document must have.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    text: &'a str,
    chunk: Option<&'a ChunkName>,
}

/// The answer that a page has saved in `document`, and where it stands with its heading.
pub fn answer_in(document: &Document, question: &str) -> Option<(Range<usize>, String)> {
    let find = |is_unicode| answers::find(document.text(), document.format, question, is_unicode);
    find(true).or_else(|| find(false))
}

impl<'a> Template<'a> {
    /// `document` was read from `bytes`. `listings` share out its marked lines in order, and `questions`
    /// are the names under which answers are saved.
    pub fn new(
        document: &'a Document,
        bytes: &'a [u8],
        listings: &'a [Range<usize>],
        questions: &'a [String],
    ) -> Result<Self, String> {
        let source = Source::of(document);
        let end = listings.iter().try_fold(0, |at, it| (it.start == at && !it.is_empty()).then_some(it.end));
        if end != Some(source.written.lines.len()) {
            return Err("the listings are not those of this document".into());
        }
        Ok(Self { bytes, source, listings, questions })
    }

    /// The document with the edits in it. The error names a line that its format cannot hold.
    pub fn save(&self, edits: &Edits) -> Result<Vec<u8>, String> {
        if edits.listings.len() != self.listings.len() || edits.answers.len() != self.questions.len() {
            return Err("the edits are not those of this document".into());
        }
        let typed = self.listings.iter().zip(&edits.listings).map(|(lines, code)| {
            let is_edited = *code != self.source.written.as_one_run(lines.clone());
            is_edited.then(|| self.read_typed(code)).transpose()
        });
        let typed: Vec<Option<Document>> = typed.collect::<Result<_, _>>()?;
        let typed: Vec<Option<Written>> = typed.iter().map(|it| Some(it.as_ref()?.as_written())).collect();
        let attempt = |care| self.write(&typed, &edits.answers, care);
        attempt(Care::Sparing).or_else(|_| attempt(Care::Guarded))
    }

    /// Reads an editor's text as the compiler would, which finds its chunks and mends its no-break spaces.
    fn read_typed(&self, code: &str) -> Result<Document, String> {
        let (format, mark) =
            if self.source.is_plain() { (Format::Source, "") } else { (Format::Text, "%+ ") };
        let mut text = String::from('\u{feff}');
        for line in code.replace("\r\n", "\n").split(['\n', '\r']) {
            if line.contains('\0') {
                return Err(format!("the line {line:?} holds a zero byte, which no document may"));
            }
            text.extend([mark, line, "\n"]);
        }
        Document::read(text.as_bytes(), format, &self.source.document.strings).map_err(|error| error.message)
    }

    /// `typed` has nothing for a listing that is unchanged.
    fn write(&self, typed: &[Option<Written>], answers: &[String], care: Care) -> Result<Vec<u8>, String> {
        let Source { document, written, .. } = &self.source;
        let is_unicode = is_plainly_unicode(self.bytes, document.storage);
        let (mut rewriter, mut wanted) = (Rewriter::new(&self.source, care, is_unicode), Vec::new());
        for (lines, typed) in self.listings.iter().zip(typed) {
            let Some(typed) = typed else {
                wanted.extend(lines.clone().map(|line| Wanted::line_of(written, line)));
                continue;
            };
            for section in sections::share_out(&self.source, lines.clone(), typed, care) {
                rewriter.rewrite(section.old, &Vec::from_iter(section.new.iter().map(|line| line.text)));
                wanted.extend(section.new);
            }
        }
        let mut splices = rewriter.finish();
        splices.extend(answers::splice(&self.source, self.questions, answers, is_unicode));
        let saved = self.spliced(&splices);
        let read_again = self.read_like(&saved)?;
        // Plain source has no markup to be misread.
        if !self.source.is_plain() {
            check(&read_again.as_written(), &wanted)?;
        }
        Ok(saved)
    }

    fn spliced(&self, splices: &[Splice]) -> Vec<u8> {
        if splices.is_empty() {
            return self.bytes.to_vec();
        }
        let (document, mut text, mut copied) = (self.source.document, String::new(), 0);
        for splice in splices {
            text.extend([&document.text()[copied..splice.range.start], &splice.text]);
            copied = splice.range.end;
        }
        document.storage.encode(&(text + &document.text()[copied..]))
    }

    fn read_like(&self, bytes: &[u8]) -> Result<Document, String> {
        let Document { format, strings, .. } = self.source.document;
        Document::read(bytes, *format, strings).map_err(|error| error.message)
    }
}

impl<'a> Wanted<'a> {
    fn line_of(written: &'a Written, line: usize) -> Self {
        Self { text: written.text(line), chunk: written.owner(&written.lines[line]) }
    }
}

fn check(saved: &Written, wanted: &[Wanted]) -> Result<(), String> {
    let is_there = |index: usize, line: &Wanted| {
        let found = (index < saved.lines.len()).then(|| Wanted::line_of(saved, index));
        found.is_some_and(|found| {
            found.text == line.text && (found.chunk == line.chunk || line.text.is_empty())
        })
    };
    match wanted.iter().enumerate().find(|(index, line)| !is_there(*index, line)) {
        Some((_, line)) => Err(format!("this document's markup cannot hold the line {:?}", line.text)),
        None if saved.lines.len() > wanted.len() => Err("the edits would turn some prose into code".into()),
        None => Ok(()),
    }
}
