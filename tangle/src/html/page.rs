//! A page as far as it has been fed to html5ever, which says where each text and tag lands.

use std::cell::RefCell;
use std::ops::Range;

use encoding_rs::Encoding;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{Tag, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::TreeBuilder;

use super::element::Element;
use super::tree::{Context, Tree};
use crate::Diagnostic;
use crate::listing::Reader;
use crate::parser::Parser;

/// How many elements may be looked at: at first, and for each byte. The parser looks through the open
/// elements for each tag, so a page that never closes them would take quadratic time.
const FREE_WORK: usize = 32 << 20;
const WORK_PER_BYTE: usize = 32;
/// The work of comparing an attribute, which the parser does with each open `<b>` or `<font>`.
const ATTRIBUTE_WORK: usize = 8;

pub struct Page {
    parser: Parser<Watcher>,
    allowed_work: usize,
    /// Set once the page is refused, after which nothing more is read.
    pub refusal: Option<Diagnostic>,
}

pub enum Event {
    Text(StrTendril),
    Tag(Tag),
}

/// Notes each token with the context that it leaves the parser in.
struct Watcher {
    builder: TreeBuilder<usize, Tree>,
    events: RefCell<Vec<(Event, Context)>>,
    context: RefCell<Context>,
}

impl Page {
    pub fn new() -> Self {
        let builder = TreeBuilder::new(Tree::new(), Default::default());
        let watcher = Watcher { builder, events: RefCell::default(), context: RefCell::default() };
        Self { parser: Parser::new(watcher), allowed_work: FREE_WORK, refusal: None }
    }

    /// The encoding that a page which starts with `head` declares.
    pub fn encoding_of(head: &str) -> Option<&'static Encoding> {
        let mut page = Self::new();
        page.feed(head, 0);
        page.parser.encoding()
    }

    /// Goes on with `html`, which stands for what is at `start` in the document.
    pub fn feed(&mut self, html: &str, start: usize) -> Vec<(Event, Context)> {
        if self.refusal.is_some() {
            return Vec::new();
        }
        if self.parser.unfinished().is_empty() {
            self.tree().token_start.set(start);
        }
        self.allowed_work += WORK_PER_BYTE * html.len();
        let refusal = self.parser.feed(html).err().or_else(|| {
            (self.tree().work.get() > self.allowed_work).then(|| "too many elements are left open".to_owned())
        });
        self.refusal =
            refusal.map(|why| Diagnostic::error(why).label(start..start, "the page was read only this far"));
        self.parser.sink().events.take()
    }

    /// Where in the document the tag or the comment starts that was fed last.
    pub fn token_start(&self) -> usize {
        self.tree().token_start.get()
    }

    pub fn context(&self) -> Context {
        self.parser.sink().context.borrow().clone()
    }

    pub fn is_within(&self, element: Element) -> bool {
        self.tree().is_within(&self.parser.sink().context.borrow(), element)
    }

    /// Warns of a mark that was just fed, and that no reader sees.
    pub fn warn_of_hidden(&self, mark: Range<usize>, reader: &mut Reader) {
        let (start, unfinished) = (self.token_start(), self.parser.unfinished());
        let opener = start..start + if unfinished.starts_with("<!--") { "<!--" } else { "<" }.len();
        if self.parser.is_in_comment() {
            reader.hidden_mark(mark, "a comment", opener);
        } else if unfinished.is_empty() {
            let opener = self.context().hidden_by.unwrap_or(opener);
            reader.hidden_mark(mark, "a hidden element", opener);
        } else {
            // Sites keep a copy of a listing in a `data-` attribute or a `value`, for their "copy" button. That
            // gets no warning.
            let head = &unfinished[..unfinished.floor_char_boundary(1024)];
            if !head.contains("data-") && !head.contains("value=") {
                reader.hidden_mark(mark, "a tag", opener);
            }
        }
    }

    fn tree(&self) -> &Tree {
        &self.parser.sink().builder.sink
    }
}

impl TokenSink for Watcher {
    type Handle = usize;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<usize> {
        let (event, attributes) = match &token {
            Token::CharacterTokens(text) => (Event::Text(text.clone()), 0),
            Token::TagToken(tag) => (Event::Tag(tag.clone()), tag.attrs.len()),
            _ => return self.builder.process_token(token, line),
        };
        let tree = &self.builder.sink;
        tree.cursor.take();
        tree.text_parent.take();
        let result = self.builder.process_token(token, line);
        // html5ever does not say which element is open, so we feed it a comment and see where that lands. The
        // comment also makes it place any text that it is holding back in a table. Within a `<script>` or the
        // like, a comment would be text, so none is fed there.
        let needs_probe = match &event {
            Event::Text(text) => tree.text_parent.get().is_none() && !text.trim_ascii().is_empty(),
            // Whether it ends a line depends on where it lands itself.
            Event::Tag(tag) if matches!(&*tag.name, "br" | "hr") => false,
            Event::Tag(_) => !matches!(result, TokenSinkResult::RawData(_) | TokenSinkResult::Plaintext),
        };
        if needs_probe {
            let _ = self.builder.process_token(Token::CommentToken(StrTendril::new()), line);
        }
        let landed = if matches!(event, Event::Text(_)) { &tree.text_parent } else { &tree.cursor };
        let mut context = self.context.borrow_mut();
        if let Some(node) = landed.get() {
            *context = tree.context(node);
        }
        tree.work.update(|work| work + context.depth * (1 + ATTRIBUTE_WORK * attributes));
        self.events.borrow_mut().push((event, context.clone()));
        result
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}
