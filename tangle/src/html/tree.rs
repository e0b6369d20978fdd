//! What html5ever builds its page into. Only the way up from each element is kept.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};
use std::ops::Range;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{Attribute, QualName, local_name, ns};

use super::element::{Element, Role};
use super::style::Style;

/// The index of the document, which also stands for every comment.
const ROOT: usize = 0;
/// The work that making an element counts for, where looking at one counts for 1.
const ELEMENT_WORK: usize = 32;

pub struct Tree {
    nodes: RefCell<Vec<Node>>,
    /// The element that was last put in the page, or that last got a comment.
    pub cursor: Cell<Option<usize>>,
    /// The element that last got text.
    pub text_parent: Cell<Option<usize>>,
    /// Where in the document the token starts that is being parsed.
    pub token_start: Cell<usize>,
    pub work: Cell<usize>,
}

struct Node {
    name: QualName,
    role: Option<Role>,
    style: Style,
    parent: usize,
    start: usize,
}

/// What the elements around some text together make of it.
#[derive(Clone, Default)]
pub struct Context {
    pub preformatted: bool,
    pub quoted: bool,
    /// The index and the role of the innermost block that is shown.
    pub block: Option<(usize, Role)>,
    /// The start of the tag that hides the text, through its name.
    pub hidden_by: Option<Range<usize>>,
    pub depth: usize,
    node: usize,
}

impl Tree {
    pub fn new() -> Self {
        let name = QualName::new(None, ns!(), local_name!(""));
        let root = Node { name, role: None, style: Style::default(), parent: ROOT, start: 0 };
        let (cursor, text_parent, token_start, work) = Default::default();
        Self { nodes: RefCell::new(vec![root]), cursor, text_parent, token_start, work }
    }

    pub fn context(&self, node: usize) -> Context {
        let (nodes, mut context, mut is_visible) =
            (self.nodes.borrow(), Context { node, ..Context::default() }, None);
        for (index, Node { name, role, style, start, .. }) in ancestors(&nodes, node) {
            context.depth += 1;
            if style.is_removed || is_visible.is_none() && style.is_visible == Some(false) {
                context.hidden_by = Some(*start..start + "<".len() + name.local.len());
            }
            is_visible = is_visible.or(style.is_visible);
            context.quoted |= *role == Some(Role::Quoting);
            if style.is_removed {
                context.block = None;
            } else if let Some(role) = role.filter(|&role| role.ends_line() && role != Role::Break) {
                context.block.get_or_insert((index, role));
                context.preformatted |= style.keeps_spaces || role.is_listing();
            }
        }
        context
    }

    /// Whether such an element is among the nearest around the text of `context`.
    pub fn is_within(&self, context: &Context, element: Element) -> bool {
        const REACH: usize = 64;
        ancestors(&self.nodes.borrow(), context.node).take(REACH).any(|(_, it)| element.is(&it.name.local))
    }
}

fn ancestors(nodes: &[Node], node: usize) -> impl Iterator<Item = (usize, &Node)> {
    let indexes = std::iter::successors(Some(node), |&index| Some(nodes[index].parent));
    indexes.take_while(|&index| index != ROOT).map(|index| (index, &nodes[index]))
}

impl TreeSink for Tree {
    type Handle = usize;
    type Output = ();
    type ElemName<'a> = Ref<'a, QualName>;

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> usize {
        let value =
            |wanted: &str| attributes.iter().find(|it| &*it.name.local == wanted).map(|it| &*it.value);
        // The parser makes an unclosed `<b>` again in each later paragraph, with all its attributes.
        self.work.update(|work| work + ELEMENT_WORK + attributes.len() + value("style").map_or(0, str::len));
        let role = Element::named(&name.local).filter(|_| name.ns == ns!(html)).map(|it| it.role);
        let style = Style::of(&name.local, value);
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(Node { name, role, style, parent: ROOT, start: self.token_start.get() });
        nodes.len() - 1
    }

    fn append(&self, &parent: &usize, child: NodeOrText<usize>) {
        match child {
            NodeOrText::AppendText(_) => self.text_parent.set(Some(parent)),
            NodeOrText::AppendNode(ROOT) => self.cursor.set(Some(parent)),
            NodeOrText::AppendNode(child) => {
                self.nodes.borrow_mut()[child].parent = parent;
                self.cursor.set(Some(child));
            }
        }
    }

    fn append_before_sibling(&self, &sibling: &usize, child: NodeOrText<usize>) {
        let parent = self.nodes.borrow()[sibling].parent;
        self.append(&parent, child);
    }

    fn append_based_on_parent_node(&self, table: &usize, _: &usize, child: NodeOrText<usize>) {
        self.append_before_sibling(table, child);
    }

    fn elem_name<'a>(&'a self, &node: &'a usize) -> Ref<'a, QualName> {
        Ref::map(self.nodes.borrow(), |nodes| &nodes[node].name)
    }

    fn get_template_contents(&self, &template: &usize) -> usize {
        template
    }

    fn same_node(&self, one: &usize, other: &usize) -> bool {
        one == other
    }

    fn get_document(&self) -> usize {
        ROOT
    }

    fn create_comment(&self, _: StrTendril) -> usize {
        ROOT
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> usize {
        ROOT
    }

    // This method and the next two move what has been read already, so they do nothing. If an element that is
    // still open is moved, the parser appends it again.
    fn remove_from_parent(&self, _: &usize) {}
    fn reparent_children(&self, _: &usize, _: &usize) {}
    fn add_attrs_if_missing(&self, _: &usize, _: Vec<Attribute>) {}

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn finish(self) {}
}
