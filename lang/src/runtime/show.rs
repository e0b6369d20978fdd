//! Values as a program would write them, with a stack of its own.

use std::fmt::Write;

use super::Runtime;
use super::meter::product_cost;
use crate::ir::Look;
use crate::value::table::nth_pair;
use crate::value::{Heap, Kind, Shape, ShapeId, Shapes, Value, View};

/// How much of a value a message shows, in bytes.
pub const BRIEF: usize = 200;
/// How many of a curried call's arguments a message shows.
const LISTED_ARGUMENTS: usize = 8;

/// A value's text, as far as it was written.
pub struct Shown {
    pub text: String,
    pub is_whole: bool,
    /// Whether it has something in it whose text says nothing, such as a box or a function.
    pub is_opaque: bool,
    /// What working out the digits of big numbers takes, those that were left out too.
    pub steps: u64,
}

impl Runtime {
    /// Stops after some `longest` bytes, or before it would take more than `most_steps`.
    pub(super) fn show(&self, value: Value, shape: ShapeId, longest: usize, most_steps: u64) -> Shown {
        let mut writer = Writer {
            heap: &self.heap,
            shapes: self.program.shapes(),
            variants: &self.code().data.variants,
            arguments: vec![Vec::new()],
            later: vec![Later::Value(value, Typed { shape, arguments: 0 })],
            text: String::new(),
            is_opaque: false,
            longest,
            steps: 0,
            most_steps,
        };
        while writer.text.len() <= writer.longest
            && let Some(next) = writer.later.pop()
        {
            writer.write(next);
        }
        let Writer { text, is_opaque, longest, steps, .. } = writer;
        Shown { is_whole: text.len() <= longest, is_opaque, text, steps }
    }

    /// The text of `value`, cut short for a message.
    pub(super) fn brief(&self, value: Value) -> String {
        self.cut_short(value, ShapeId::UNKNOWN, BRIEF)
    }

    /// How a program would write a call whose arguments are these operands, in tuples of these widths.
    pub(super) fn written_call(&self, name: &str, widths: &[usize], operands: &[Value]) -> String {
        let mut operands = operands.iter().map(|&operand| self.brief(operand));
        let argument =
            |&width: &usize| format!("({})", Vec::from_iter(operands.by_ref().take(width)).join(", "));
        name.to_owned() + &widths.iter().take(LISTED_ARGUMENTS).map(argument).collect::<String>()
    }

    pub(super) fn cut_short(&self, value: Value, shape: ShapeId, longest: usize) -> String {
        let Shown { text, is_whole, .. } = self.show(value, shape, longest, u64::MAX);
        if is_whole { text } else { format!("{}...", &text[..text.floor_char_boundary(longest)]) }
    }
}

/// The shortest digits that read back.
fn real_text(real: f64) -> String {
    let is_plain = real == 0.0 || (1e-4..1e16).contains(&real.abs());
    let text = if is_plain { format!("{real}") } else { format!("{real:e}") };
    match text.find('e') {
        _ if text.contains('.') => text,
        Some(exponent) => format!("{}.0{}", &text[..exponent], &text[exponent..]),
        None => text + ".0",
    }
}

/// A shape, and what the parameters in it stand for: an index of [`Writer::arguments`].
#[derive(Clone, Copy)]
struct Typed {
    shape: ShapeId,
    arguments: usize,
}

const UNTYPED: Typed = Typed { shape: ShapeId::UNKNOWN, arguments: 0 };

enum Later {
    Text(&'static str),
    Value(Value, Typed),
    /// The rest of a list after its first member, and the type of the members.
    Rest(Value, Typed),
    /// The fields of an object from one index up to another, each after a comma, and their type.
    Fields(Value, usize, usize, Typed),
    /// The rows of a matrix from this one on, and the type of the members.
    Rows(Value, usize, Typed),
    /// The pairs of a table from this one on, and the type of the table.
    Pairs(Value, usize, Typed),
    /// The keys of a table from this one on, and their type.
    Keys(Value, usize, Typed),
}

struct Writer<'run> {
    heap: &'run Heap,
    shapes: &'run Shapes,
    variants: &'run [Look],
    /// The type arguments of the species met so far.
    arguments: Vec<Vec<Typed>>,
    later: Vec<Later>,
    text: String,
    is_opaque: bool,
    longest: usize,
    steps: u64,
    most_steps: u64,
}

impl Writer<'_> {
    fn write(&mut self, next: Later) {
        let heap = self.heap;
        match next {
            Later::Text(text) => self.text += text,
            Later::Value(value, typed) => self.value(value, typed),
            Later::Rest(list, member) if list.is_cell() => {
                self.text += ",";
                self.later
                    .extend([Later::Rest(heap.tail(list), member), Later::Value(heap.head(list), member)]);
            }
            Later::Fields(object, index, end, member) if index < end => {
                self.text += ",";
                self.later.extend([
                    Later::Fields(object, index + 1, end, member),
                    Later::Value(heap.member(object, index), member),
                ]);
            }
            Later::Rows(matrix, row, member) if row < heap.field(matrix, 0).as_index() => {
                let columns = heap.field(matrix, 1).as_index();
                self.text += if row == 0 { "" } else { "," };
                self.later.push(Later::Rows(matrix, row + 1, member));
                self.fields_as_list(matrix, 2 + row * columns, columns, member);
            }
            Later::Pairs(table, index, typed) if let Some(pair) = nth_pair(heap, table, index) => {
                self.text += if index == 0 { "table[" } else { "," };
                self.later.push(Later::Pairs(table, index + 1, typed));
                self.tuple(&pair, |this, index| this.part(typed, index));
            }
            Later::Keys(table, index, member) if let Some([key, _]) = nth_pair(heap, table, index) => {
                self.text += if index == 0 { "[" } else { "," };
                self.later.extend([Later::Keys(table, index + 1, member), Later::Value(key, member)]);
            }
            Later::Rest(..) | Later::Fields(..) | Later::Rows(..) | Later::Pairs(..) | Later::Keys(..) => {
                self.text += "]"
            }
        }
    }

    fn value(&mut self, value: Value, typed: Typed) {
        match value.view() {
            View::Small(integer) => drop(write!(self.text, "{integer}")),
            View::Real(real) => self.text += &real_text(real),
            View::Boolean(truth) => drop(write!(self.text, "{truth}")),
            View::Char(character) => self.quoted('\'', [character].into_iter()),
            View::Unit => self.text += "()",
            View::Variant(number) => self.variant(number, &[], typed),
            View::EmptyTable => self.text += "table[]",
            View::Input | View::Absent => self.text += "<input>",
            View::Nil => self.empty_list(self.part(typed, 0)),
            View::Cell if matches!(self.heap.head(value).view(), View::Char(_)) => {
                self.quoted('"', self.heap.characters(value))
            }
            View::Cell => {
                let member = self.part(typed, 0);
                self.text += "[";
                self.later.extend([
                    Later::Rest(self.heap.tail(value), member),
                    Later::Value(self.heap.head(value), member),
                ]);
            }
            View::Box => self.opaque("box"),
            View::Object => self.object(value, typed),
        }
    }

    fn object(&mut self, object: Value, typed: Typed) {
        let (heap, header) = (self.heap, self.heap.header(object));
        match header.kind() {
            Kind::Real => self.text += &real_text(heap.real(object).unwrap_or_default()),
            Kind::BigInteger => self.big_integer(object),
            Kind::Closure => self.opaque("function"),
            Kind::Boxes => self.opaque("box"),
            Kind::HashTable => self.opaque("hash table"),
            Kind::Tuple => self.tuple(heap.fields(object), |this, index| this.part(typed, index)),
            Kind::Variant => self.variant(header.tag(), heap.fields(object), typed),
            Kind::Array => {
                self.text += "array";
                self.fields_as_list(object, 0, header.length(), self.part(typed, 0));
            }
            Kind::Matrix => {
                self.text += "matrix[";
                self.later.push(Later::Rows(object, 0, self.part(typed, 0)));
            }
            Kind::Table => self.later.push(Later::Pairs(object, 0, typed)),
        }
    }

    fn variant(&mut self, number: u32, parts: &[Value], typed: Typed) {
        match &self.variants[number as usize] {
            Look::Written(name) if parts.is_empty() => self.text += name,
            Look::Written(name) => {
                self.text += name;
                let (shapes, arguments) = (self.shapes.variant_parts(number), self.arguments_of(typed));
                self.tuple(parts, |this, index| this.resolved(Typed { shape: shapes[index], arguments }));
            }
            &Look::Library { ref noun, shown: Some(index) } if self.is_table(parts[index]) => {
                self.text += noun;
                let (shape, arguments) = (self.shapes.variant_parts(number)[index], self.arguments_of(typed));
                self.keys_as_list(parts[index], self.part(Typed { shape, arguments }, 0));
            }
            Look::Library { noun, .. } => self.opaque(noun),
        }
    }

    fn is_table(&self, value: Value) -> bool {
        value == Value::EMPTY_TABLE || self.heap.kind(value) == Some(Kind::Table)
    }

    fn keys_as_list(&mut self, table: Value, member: Typed) {
        let heap = self.heap;
        let keys = (0..).map_while(|index| nth_pair(heap, table, index)).map(|[key, _]| key);
        match keys.clone().next() {
            None => self.empty_list(member),
            Some(first) if matches!(first.view(), View::Char(_)) => {
                self.quoted('"', keys.map(Value::as_char))
            }
            Some(_) => self.later.push(Later::Keys(table, 0, member)),
        }
    }

    fn opaque(&mut self, noun: &str) {
        self.text.extend(["<", noun, ">"]);
        self.is_opaque = true;
    }

    /// Writing digits out takes quadratic time, so those that cannot fit or be paid for are not started.
    fn big_integer(&mut self, integer: Value) {
        let words = self.heap.digit_count(integer);
        self.steps = self.steps.saturating_add(product_cost(words, words));
        if words as usize <= self.longest / 19 + 1 && self.steps <= self.most_steps {
            return self.text += &self.heap.integer(integer).to_string();
        }
        let highest = self.heap.fields(integer).last().map_or(0, |it| it.0);
        let bits = 64 * words - u64::from(highest.leading_zeros());
        self.text += &format!("<an Integer of about {} digits>", bits * 30103 / 100_000 + 1);
        self.longest = 0;
    }

    fn tuple(&mut self, members: &[Value], type_of: impl Fn(&Self, usize) -> Typed) {
        self.later.push(Later::Text(")"));
        for (index, &member) in members.iter().enumerate().rev() {
            self.later.extend([
                Later::Value(member, type_of(self, index)),
                Later::Text(if index == 0 { "(" } else { "," }),
            ]);
        }
    }

    fn fields_as_list(&mut self, object: Value, start: usize, count: usize, member: Typed) {
        match &self.heap.fields(object)[start..start + count] {
            [] => self.empty_list(member),
            all if matches!(self.heap.member(object, start).view(), View::Char(_)) => {
                self.quoted('"', all.iter().map(|it| it.as_char()))
            }
            _ => {
                self.text += "[";
                self.later.extend([
                    Later::Fields(object, start + 1, start + count, member),
                    Later::Value(self.heap.member(object, start), member),
                ]);
            }
        }
    }

    fn empty_list(&mut self, member: Typed) {
        self.text += if let Shape::Char = self.shapes.get(member.shape) { "\"\"" } else { "[]" };
    }

    fn quoted(&mut self, quote: char, characters: impl Iterator<Item = char>) {
        self.text.push(quote);
        for character in characters.take(self.longest.saturating_add(1)) {
            match character {
                '\n' => self.text += "\\n",
                '\t' => self.text += "\\t",
                '\r' => self.text += "\\r",
                _ if character == quote || character == '\\' => self.text.extend(['\\', character]),
                _ => self.text.push(character),
            }
        }
        self.text.push(quote);
    }

    fn part(&self, whole: Typed, index: usize) -> Typed {
        match self.shapes.get(whole.shape) {
            Shape::Parts(parts) if let Some(&shape) = parts.get(index) => {
                self.resolved(Typed { shape, ..whole })
            }
            _ => UNTYPED,
        }
    }

    fn resolved(&self, typed: Typed) -> Typed {
        match self.shapes.get(typed.shape) {
            Shape::Parameter(index) => {
                self.arguments[typed.arguments].get(*index).copied().unwrap_or(UNTYPED)
            }
            _ => typed,
        }
    }

    /// Records the type arguments of a species, and gives their index.
    fn arguments_of(&mut self, species: Typed) -> usize {
        match self.shapes.get(species.shape) {
            Shape::Parts(parts) if !parts.is_empty() => {
                self.arguments.push((0..parts.len()).map(|index| self.part(species, index)).collect());
                self.arguments.len() - 1
            }
            _ => 0,
        }
    }
}
