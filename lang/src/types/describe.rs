//! Types in words, for messages, and as a program would write them.

use super::Checker;
use super::arena::{Arena, Maker, Node, Type};
use crate::names::Names;

/// A type with its open parts as `` `a ``, `` `b `` and so on.
pub fn signature(arena: &Arena, names: &Names, of: Type) -> String {
    Writer::new(arena, names, Some(Vec::new())).text(of)
}

impl Checker<'_, '_> {
    /// A noun phrase, such as "a list `[Integer]`". Open parts are not given names.
    pub(super) fn describe(&self, of: Type) -> String {
        let arena = &self.arena;
        let (maker, parts) = match arena.node(of) {
            Node::Made(maker, parts) => (*maker, parts),
            Node::Open { is_numeric: true, .. } => return "a number".into(),
            Node::Rigid(name) => return format!("a value of any type `{name}"),
            _ => return "a value of one fixed type".into(),
        };
        let text = Writer::new(arena, self.names, None).text(of);
        let noun = match (maker, parts.len()) {
            _ if arena.is_string(of) => return "a String".into(),
            (Maker::Tuple, 0) => return "`()`, which is no value".into(),
            (Maker::Tuple, 2) => "a pair".into(),
            (Maker::Tuple, members) => format!("a tuple of {members}"),
            (Maker::Function, _) => "a function".into(),
            (Maker::Box, _) => "a box".into(),
            (Maker::ListKind, _) => return "a list".into(),
            (Maker::ArrayKind, _) => return "an array".into(),
            (Maker::MatrixKind, _) => return "a matrix".into(),
            (Maker::Table, _) => "a table".into(),
            (Maker::HashTable, _) => "a hash table".into(),
            (Maker::Collection, _) => match arena.maker(parts[0]) {
                Some(Maker::ListKind) => "a list",
                Some(Maker::ArrayKind) => "an array",
                Some(_) => "a matrix",
                None => return "a list, array or matrix".into(),
            }
            .into(),
            _ if text.starts_with(['A', 'E', 'I', 'O', 'U']) => return format!("an {text}"),
            _ => return format!("a {text}"),
        };
        let is_known = |&part: &Type| matches!(arena.node(part), Node::Made(..) | Node::Rigid(_));
        let says_more = parts.iter().skip(usize::from(maker == Maker::Collection)).any(is_known);
        if says_more { format!("{noun} `{text}`") } else { noun }
    }

    /// The name of a container of the library's that is, or is held in, a value of this type.
    pub(super) fn container_in(&self, of: Type) -> Option<&str> {
        let members = self.arena.parts(of, Maker::Tuple).map_or(vec![of], |members| members.to_vec());
        members.into_iter().find_map(|member| {
            let Node::Made(maker, parts) =
                self.arena.node(self.arena.parts(member, Maker::Box).map_or(member, |it| it[0]))
            else {
                return None;
            };
            match if *maker == Maker::Collection { self.arena.maker(parts[0])? } else { *maker } {
                Maker::Table => Some("Table"),
                Maker::HashTable => Some("HashTable"),
                Maker::ArrayKind => Some("Array"),
                Maker::MatrixKind => Some("Matrix"),
                Maker::Species(index) => {
                    let name = &self.names.types[index].name;
                    self.sources.is_library(name.span.file).then_some(&*name.text)
                }
                _ => None,
            }
        })
    }

    /// Describes two different types, and never in the same words.
    pub(super) fn describe_both(&self, found: Type, expected: Type) -> (String, String) {
        let short = |of| self.describe(of).replace(", which is no value", "");
        let (found, expected) = (short(found), short(expected));
        if found == expected { (format!("{found} of another kind"), expected) } else { (found, expected) }
    }
}

struct Writer<'run> {
    arena: &'run Arena,
    names: &'run Names<'run>,
    /// The open types met so far, if they are to be named.
    variables: Option<Vec<Type>>,
    text: String,
}

impl<'run> Writer<'run> {
    /// The text is cut at this length, since a type can be far longer than anyone would read.
    const LONGEST: usize = 200;

    fn new(arena: &'run Arena, names: &'run Names, variables: Option<Vec<Type>>) -> Self {
        Self { arena, names, variables, text: String::new() }
    }

    fn text(mut self, of: Type) -> String {
        self.write(of);
        self.text
    }

    fn write(&mut self, of: Type) {
        match self.arena.node(of) {
            _ if self.text.len() > Self::LONGEST => self.text += "...",
            _ if self.arena.is_string(of) => self.text += "String",
            Node::Made(maker, parts) => self.made(*maker, parts),
            Node::Rigid(name) => self.text += &format!("`{name}"),
            Node::Open { .. } if let Some(variables) = &mut self.variables => {
                let of = self.arena.find(of);
                let index = variables.iter().position(|&it| it == of).unwrap_or_else(|| {
                    variables.push(of);
                    variables.len() - 1
                });
                self.text += &format!("`{}{}", (b'a' + (index % 26) as u8) as char, "'".repeat(index / 26));
            }
            _ => self.text += "...",
        }
    }

    fn made(&mut self, maker: Maker, parts: &[Type]) {
        match maker {
            Maker::Tuple => self.bracketed("(", parts, ")"),
            Maker::Box => self.bracketed("<:", parts, ":>"),
            Maker::Table => self.bracketed("Table(", parts, ")"),
            Maker::HashTable => self.bracketed("HashTable(", parts, ")"),
            Maker::Collection => match self.arena.maker(parts[0]) {
                Some(Maker::ArrayKind) => self.bracketed("Array(", &parts[1..], ")"),
                Some(Maker::MatrixKind) => self.bracketed("Matrix(", &parts[1..], ")"),
                _ => self.bracketed("[", &parts[1..], "]"),
            },
            Maker::Function => {
                let takes_function = self.arena.maker(parts[0]) == Some(Maker::Function);
                let (open, close) = if takes_function { ("(", ") -> ") } else { ("", " -> ") };
                self.bracketed(open, &parts[..1], close);
                self.write(parts[1]);
            }
            Maker::Species(index) => {
                self.text += &self.names.types[index].name.text;
                if !parts.is_empty() {
                    self.bracketed("(", parts, ")");
                }
            }
            simple => self.text += &format!("{simple:?}"),
        }
    }

    fn bracketed(&mut self, open: &str, parts: &[Type], close: &str) {
        self.text += open;
        for (index, &part) in parts.iter().enumerate() {
            self.text += if index == 0 { "" } else { ", " };
            self.write(part);
            if self.text.len() > Self::LONGEST && index + 1 < parts.len() {
                self.text += ", ...";
                break;
            }
        }
        self.text += close;
    }
}
