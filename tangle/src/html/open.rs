//! The stack of open elements.

use std::ops::Range;

use super::element::{Element, Role};
use super::token::Tag;

/// The elements that are open at some place in the page, outermost first.
#[derive(Default)]
pub struct OpenElements {
    stack: Vec<Open>,
    /// Opening tags that were dropped from code and that nothing closed, so perhaps were code.
    pub never_closed: Vec<Range<usize>>,
}

struct Open {
    element: Element,
    context: Context,
    /// The tag's place, if it stood in a line of code and quoted nothing, as code might.
    bare_in_code: Option<Range<usize>>,
}

/// What the open elements together make of the text within them.
#[derive(Clone, Default)]
pub struct Context {
    pub preformatted: bool,
    pub quoted: bool,
    /// Whether the innermost block is a `<p>` or `<div>`.
    pub in_paragraph: bool,
    /// The tag that hides this text from the reader.
    pub hidden_by: Option<Range<usize>>,
}

impl OpenElements {
    /// How far down the stack a closing tag looks for its element, which keeps the time linear.
    const REACH: usize = 64;
    /// As in browsers, an element any deeper takes the place of the one before it.
    const MAX_DEPTH: usize = 512;

    pub fn context(&self) -> &Context {
        const OUTSIDE: &Context =
            &Context { preformatted: false, quoted: false, in_paragraph: false, hidden_by: None };
        self.stack.last().map_or(OUTSIDE, |open| &open.context)
    }

    pub fn contains(&self, element: Element) -> bool {
        self.position(|open| open == element).is_some()
    }

    /// Follows a tag that stands at `place`.
    pub fn apply(&mut self, tag: &Tag, place: Range<usize>, in_code: bool) {
        let Some(element) = tag.element else { return };
        if tag.closing {
            self.close(element);
        } else if !matches!(element.role, Role::Void | Role::Break) && !tag.self_closing {
            self.open(element, tag, place, in_code);
        }
    }

    pub fn close_all(&mut self) {
        self.truncate(0);
    }

    fn open(&mut self, element: Element, tag: &Tag, place: Range<usize>, in_code: bool) {
        if element.role.ends_line() {
            self.close_implied_by(element);
        }
        let mut context = self.context().clone();
        context.quoted |= element.role == Role::Quoting;
        if element.role.ends_line() {
            context.in_paragraph = element.role == Role::Paragraph;
            context.preformatted |= matches!(element.role, Role::Preformatted | Role::Literal)
                || tag.style("white-space").is_some_and(|value| value.starts_with("pre"));
        }
        if tag.hides() {
            context.hidden_by.get_or_insert(place.clone());
        }
        let bare_in_code = (in_code && !tag.has_quotes()).then_some(place);
        if self.stack.len() == Self::MAX_DEPTH {
            self.truncate(Self::MAX_DEPTH - 1);
        }
        self.stack.push(Open { element, context, bare_in_code });
    }

    /// A block closes an open `<p>`, and an item or a cell closes the one before it.
    fn close_implied_by(&mut self, block: Element) {
        const SIBLINGS: [&[&str]; 3] = [&["li"], &["dd", "dt"], &["td", "th"]];
        let are_siblings = |open: Element| {
            SIBLINGS.iter().any(|names| [open, block].iter().all(|it| names.iter().any(|name| it.is(name))))
        };
        while let Some(index) = self.position(|open| open.role.ends_line())
            && (self.stack[index].element.is("p") || are_siblings(self.stack[index].element))
        {
            self.truncate(index);
        }
    }

    fn close(&mut self, element: Element) {
        // An inline element's closing tag does not reach out of the block that it stands in.
        let stops = |open: Element| open == element || (open.role.ends_line() && !element.role.ends_line());
        let Some(index) = self.position(stops).filter(|&index| self.stack[index].element == element) else {
            return;
        };
        self.stack[index].bare_in_code = None;
        self.truncate(index);
    }

    fn truncate(&mut self, length: usize) {
        self.never_closed.extend(self.stack.drain(length..).filter_map(|open| open.bare_in_code));
    }

    fn position(&self, wanted: impl Fn(Element) -> bool) -> Option<usize> {
        let floor = self.stack.len().saturating_sub(Self::REACH);
        self.stack[floor..].iter().rposition(|open| wanted(open.element)).map(|index| floor + index)
    }
}
