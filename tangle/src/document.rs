//! The crate's entry point: a document is read once, and can then be tangled from any root chunk.

use std::ops::Range;

use crate::chunks::{Chunks, OutputFile};
use crate::decode::{Decoded, Storage, decode, not_text};
use crate::diagnostic::Findings;
use crate::listing::{Listing, Reader};
use crate::written::Written;
use crate::{Code, Diagnostic, Format, MAX_DOCUMENT_BYTES, Strings, html, markdown, text};

/// A decoded document, with its code found. Every place is a byte range of [`Document::text`].
#[derive(Debug)]
pub struct Document {
    text: String,
    pub(crate) storage: Storage,
    pub(crate) format: Format,
    pub(crate) strings: Strings,
    pub(crate) listing: Listing,
    chunks: Chunks,
    diagnostics: Vec<Diagnostic>,
    /// Whether it has no error but in how its chunks use each other.
    is_read_whole: bool,
}

impl Document {
    /// Decodes a document and finds its code.
    ///
    /// # Errors
    ///
    /// If the bytes are not text, or exceed [`MAX_DOCUMENT_BYTES`]. Mistakes within a readable
    /// document are among its [`diagnostics`](Self::diagnostics).
    pub fn read(bytes: &[u8], format: Format, strings: &Strings) -> Result<Self, Diagnostic> {
        if bytes.len() > MAX_DOCUMENT_BYTES {
            let limit = MAX_DOCUMENT_BYTES >> 20;
            return Err(Diagnostic::error(format!("this file is larger than the limit of {limit} MiB")));
        }
        if let Some(other) = not_text(bytes) {
            return Err(other.into_error());
        }
        let Decoded { text, storage, is_damaged } = decode(bytes, format);
        let mut findings = Findings::default();
        if is_damaged {
            findings.warn(|| damaged(&text, storage));
        }

        let mut reader = Reader::new(&text, strings, findings);
        let mut page = html::Page::new();
        match format {
            Format::Html => html::read(&text, 0, &mut page, &mut reader),
            Format::Markdown => markdown::read(&mut page, &mut reader),
            Format::Text => text::read(&mut reader),
            Format::Source => text::read_source(&mut reader),
        }
        let (listing, mut findings) = reader.finish();
        if let Some(refusal) = page.refusal {
            findings.error(|| refusal);
        }

        if format == Format::Text
            && let Some(place) = html::opening_of_page(&text)
        {
            findings.warn(|| {
                Diagnostic::warning("this looks like a web page, but is read as plain text")
                    .label(place, "tags and entities such as `&lt;` are taken as typed")
                    .help("Make the file's name end in `.html`.")
            });
        }
        if listing.code.text().trim().is_empty() {
            findings.error(|| no_code(&text, format));
        }
        let is_read_whole = !findings.has_errors();
        let chunks = Chunks::gather(&listing, strings, &mut findings);
        Ok(Self {
            text,
            storage,
            format,
            strings: *strings,
            listing,
            chunks,
            diagnostics: findings.finish(),
            is_read_whole,
        })
    }

    /// The decoded text, without a byte order mark. Its line ends are the file's own.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The format in which it was read.
    #[doc(hidden)]
    pub fn format(&self) -> Format {
        self.format
    }

    /// What is wrong with the document, whichever root is tangled. After an error here tangling
    /// still works, and leaves out the faulty lines. Past a few of each kind, a last warning counts the rest.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// A warning for each chunk that is neither used nor a file. They are apart from the other
    /// diagnostics because such a chunk is a root to a caller of [`Self::tangle_chunk`].
    pub fn unused_chunks(&self) -> Vec<Diagnostic> {
        self.chunks.unused(&self.listing)
    }

    /// The code that stands outside any chunk or in `<<*>>=`, with the chunks that it names filled in.
    ///
    /// Look at the [`diagnostics`](Self::diagnostics) first: a line that names an unknown chunk, or
    /// one that uses itself, is an error there and is left out here.
    ///
    /// ```
    /// # use astarte_tangle::{Document, Format, Strings};
    /// let notes = "%+ while hungry:\n%+     <<eat>>\n\n%+ <<eat>>=\n%+ bite()\n%+ chew()\n";
    /// let document = Document::read(notes.as_bytes(), Format::Text, &Strings::NONE)?;
    /// assert_eq!(document.tangle()?.text(), "while hungry:\n    bite()\n    chew()\n");
    /// assert_eq!(document.tangle_chunk("eat")?.text(), "bite()\nchew()\n");
    /// # Ok::<(), astarte_tangle::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If all the code is in chunks, or past [`MAX_EXPANSION_BYTES`](crate::MAX_EXPANSION_BYTES).
    pub fn tangle(&self) -> Result<Code, Diagnostic> {
        self.chunks.expand_main(&self.listing)
    }

    /// One chunk, with the chunks that it names filled in.
    ///
    /// # Errors
    ///
    /// If there is no such chunk, or past [`MAX_EXPANSION_BYTES`](crate::MAX_EXPANSION_BYTES).
    pub fn tangle_chunk(&self, name: &str) -> Result<Code, Diagnostic> {
        self.chunks.expand_named(name, &self.listing)
    }

    /// Whether no error among the [`diagnostics`](Self::diagnostics) bears on this chunk.
    #[doc(hidden)]
    pub fn is_chunk_sound(&self, name: &str) -> bool {
        self.is_read_whole && self.chunks.is_sound(name)
    }

    /// Every `<<file: path>>=` chunk, in the document's order.
    ///
    /// ```
    /// # use astarte_tangle::{Document, Format, Strings};
    /// let document = Document::read(b"%+ <<file: bin/hi.sh>>=\n%+ echo hi", Format::Text, &Strings::NONE)?;
    /// let files = document.tangle_files()?;
    /// assert_eq!((files[0].path.as_str(), files[0].code.text()), ("bin/hi.sh", "echo hi\n"));
    /// # Ok::<(), astarte_tangle::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If together they go past [`MAX_EXPANSION_BYTES`](crate::MAX_EXPANSION_BYTES).
    pub fn tangle_files(&self) -> Result<Vec<OutputFile>, Diagnostic> {
        self.chunks.expand_files(&self.listing)
    }

    /// The place and decoded text of each unmarked line that touches a marked one in the same block.
    /// Only a compiler can tell which of them are code that lost its mark.
    #[doc(hidden)]
    pub fn unmarked_neighbours(&self) -> &[(Range<usize>, String)] {
        &self.listing.neighbours
    }

    /// The code in the order written, for showing it.
    #[doc(hidden)]
    pub fn as_written(&self) -> Written<'_> {
        Written::of(&self.listing, &self.strings)
    }
}

fn damaged(text: &str, storage: Storage) -> Diagnostic {
    let first = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
    Diagnostic::warning(format!(
        "this file says that it is {}, but not all of it is",
        storage.encoding.name()
    ))
    .label(first..text.ceil_char_boundary(first + 1), "the first character that could not be read")
    .help("Type the character again, and save the file as UTF-8.")
}

fn no_code(text: &str, format: Format) -> Diagnostic {
    let error = Diagnostic::error("there is no code in this file");
    if format == Format::Source {
        return error;
    }
    let help = "Start each line of code with the mark `%+`; a file of nothing but code needs no marks \
                if its name ends in `.ast`.";
    let error = match text.find("%+") {
        Some(at) => error.label(at..at + 2, "this mark does not start a line of code"),
        None if let Some(at) = text.find("%> ").or(text.find("%&gt; ")) => error
            .label(at..at + 1, "the mark `%>` belongs to Astarte 0.8, and this language does not have it"),
        None => error,
    };
    error.help(help)
}
