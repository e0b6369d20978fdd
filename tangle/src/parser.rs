//! html5ever's tokenizer, fed a piece at a time, and guarded against the inputs that make it slow or panic. The
//! weaver parses its pages through this too.

use std::cell::Cell;

use encoding_rs::Encoding;
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};
use html5ever::{TokenizerResult, local_name};

/// The most attributes in a tag. html5ever compares each with all those before it, which takes quadratic time.
const MAX_ATTRIBUTES: usize = 1000;
const MAX_PIECE_BYTES: usize = 1024;

pub struct Parser<Sink: TokenSink> {
    tokenizer: Tokenizer<Relay<Sink>>,
    input: BufferQueue,
    unfinished: String,
}

/// Passes tokens on to the sink.
struct Relay<Sink> {
    sink: Sink,
    has_passed_token: Cell<bool>,
    encoding: Cell<Option<&'static Encoding>>,
}

impl<Sink: TokenSink> Parser<Sink> {
    pub fn new(sink: Sink) -> Self {
        let relay = Relay { sink, has_passed_token: Cell::new(false), encoding: Cell::new(None) };
        let options = TokenizerOpts { discard_bom: false, ..TokenizerOpts::default() };
        let tokenizer = Tokenizer::new(relay, options);
        Self { tokenizer, input: BufferQueue::default(), unfinished: String::new() }
    }

    /// The error says why the page is refused.
    pub fn feed(&mut self, mut html: &str) -> Result<(), String> {
        while !html.is_empty() {
            // A `<` is fed alone, so that it is known where a tag starts.
            let most = &html[..html.floor_char_boundary(MAX_PIECE_BYTES)];
            let piece;
            (piece, html) = html.split_at(most.find('<').unwrap_or(most.len()).max(1));
            self.input.push_back(piece.into());
            while !matches!(self.tokenizer.feed(&self.input), TokenizerResult::Done) {}

            let (has_passed_token, before) =
                (self.tokenizer.sink.has_passed_token.take(), self.unfinished.len());
            // `</>` is the one piece of markup that gives no token.
            if has_passed_token || self.unfinished == "</>" {
                self.unfinished.clear();
            }
            if !has_passed_token || piece == "<" {
                self.unfinished += piece;
            }
            // Counting only when the length has doubled keeps the time linear.
            if self.unfinished.len() > before.max(MAX_PIECE_BYTES)
                && before.leading_zeros() != self.unfinished.len().leading_zeros()
                && !self.is_in_comment()
                && attributes_in(&self.unfinished) > MAX_ATTRIBUTES
            {
                return Err(format!("a tag has more than the limit of {MAX_ATTRIBUTES} attributes"));
            }
        }
        Ok(())
    }

    /// What has been fed of a tag or a comment that is not yet closed.
    pub fn unfinished(&self) -> &str {
        &self.unfinished
    }

    pub fn is_in_comment(&self) -> bool {
        self.unfinished.starts_with("<!") || self.unfinished.starts_with("<?")
    }

    /// The first encoding that a `<meta>` has declared.
    pub fn encoding(&self) -> Option<&'static Encoding> {
        self.tokenizer.sink.encoding.get()
    }

    pub fn sink(&self) -> &Sink {
        &self.tokenizer.sink.sink
    }

    pub fn finish(self) -> Sink {
        self.tokenizer.end();
        self.tokenizer.sink.sink
    }
}

impl<Sink: TokenSink> TokenSink for Relay<Sink> {
    type Handle = Sink::Handle;

    fn process_token(&self, mut token: Token, line: u64) -> TokenSinkResult<Self::Handle> {
        let is_meta = matches!(&token, Token::TagToken(tag) if tag.name == local_name!("meta"));
        match &mut token {
            Token::ParseError(_) => return TokenSinkResult::Continue,
            // html5ever 0.39 panics if `content` ends with the word `charset`.
            Token::TagToken(tag) if tag.attrs.iter().any(|it| it.name.local == local_name!("http-equiv")) => {
                let contents = tag.attrs.iter_mut().filter(|it| it.name.local == local_name!("content"));
                contents.for_each(|content| content.value.push_char(';'));
            }
            _ => {}
        }
        self.has_passed_token.set(true);
        let result = self.sink.process_token(token, line);
        if is_meta && let TokenSinkResult::EncodingIndicator(label) = &result {
            self.encoding.update(|first| first.or(Encoding::for_label_no_replacement(label.as_bytes())));
        }
        result
    }

    fn end(&self) {
        self.sink.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.sink.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

/// How many attributes the start of a tag has.
fn attributes_in(tag: &str) -> usize {
    let is_gap = |c: char| c.is_ascii_whitespace() || c == '/';
    let mut rest = tag.trim_start_matches(['<', '/']).trim_start_matches(|c| !is_gap(c));
    let mut count = 0;
    while let Some(name) = rest.trim_start_matches(is_gap).strip_prefix(|_| true) {
        count += 1;
        rest = name.trim_start_matches(|c| !is_gap(c) && c != '=').trim_ascii_start();
        if let Some(value) = rest.strip_prefix('=').map(str::trim_ascii_start) {
            rest = match value.chars().next() {
                Some(quote @ ('"' | '\'')) => value[1..].split_once(quote).map_or("", |(_, after)| after),
                _ => value.trim_start_matches(|c: char| !c.is_ascii_whitespace()),
            };
        }
    }
    count
}
