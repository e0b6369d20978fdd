//! The memory that values point into. Allocating never collects; the machine decides when to.

use super::{Kind, OF_BOXES, SHARED, Value};

/// Cells and objects, oldest first, so that failure can free the newest by shortening it.
#[derive(Clone, Debug, Default)]
pub struct Heap {
    pub words: Vec<Value>,
}

impl Heap {
    pub fn top(&self) -> usize {
        self.words.len()
    }

    #[inline]
    pub fn cons(&mut self, head: Value, tail: Value) -> Value {
        let cell = Value::cell_at(self.top());
        self.words.extend_from_slice(&[head, tail]);
        cell
    }

    #[inline]
    pub fn object(&mut self, kind: Kind, tag: u32, fields: impl IntoIterator<Item = Value>) -> Value {
        let address = self.top();
        self.words.push(Value::ZERO);
        self.words.extend(fields);
        self.words[address] = Value::header(kind, tag, self.top() - address - 1);
        Value::object_at(address)
    }

    pub fn new_box(&mut self, is_shared: bool, content: Value) -> Value {
        self.object(Kind::Boxes, 0, [content]).box_in(0, is_shared)
    }

    pub fn content(&self, holder: Value) -> Value {
        self.words[holder.address()]
    }

    /// Whether the library has made this box for its own use.
    pub fn is_librarys_box(&self, holder: Value) -> bool {
        self.words[holder.first_address()] == Value::header(Kind::Boxes, 1, 1)
    }

    /// The list of what `next` gives, which may read the heap, followed by `rest`.
    #[inline]
    pub fn build_list(&mut self, rest: Value, mut next: impl FnMut(&Heap) -> Option<Value>) -> Value {
        let start = self.top();
        while let Some(member) = next(self) {
            self.cons(member, Value::cell_at(self.top() + 2));
        }
        match self.words[start..].last_mut() {
            Some(last_tail) => {
                *last_tail = rest;
                Value::cell_at(start)
            }
            None => rest,
        }
    }

    pub fn list(&mut self, members: impl IntoIterator<Item = Value>) -> Value {
        let mut members = members.into_iter();
        self.build_list(Value::NIL, |_| members.next())
    }

    pub fn string(&mut self, text: &str) -> Value {
        self.list(text.chars().map(Value::char))
    }

    pub fn head(&self, cell: Value) -> Value {
        self.words[cell.address()]
    }

    pub fn tail(&self, cell: Value) -> Value {
        self.words[cell.address() + 1]
    }

    /// The head and the tail, by a way that cannot panic.
    #[inline(always)]
    pub fn cell(&self, cell: Value) -> Option<&[Value; 2]> {
        self.words.get(cell.address()..)?.first_chunk()
    }

    /// Takes the first member off `list`.
    #[inline]
    pub fn next_member(&self, list: &mut Value) -> Option<Value> {
        list.is_cell().then(|| {
            let head = self.head(*list);
            *list = self.tail(*list);
            head
        })
    }

    /// The first tail of `list` that is empty, or for which and whose head `is_wanted` holds, and how many
    /// cells come before it.
    #[inline(always)]
    pub fn find_cell(&self, mut list: Value, is_wanted: impl Fn(Value, Value) -> bool) -> (Value, u64) {
        /// Most lists end within so many cells, too soon for the loop below to gain anything.
        const FEW: u64 = 12;
        let mut passed = 0;
        while passed < FEW && list.is_cell() {
            let &[head, tail] = self.cell(list).expect("a cell lies in the heap");
            if is_wanted(list, head) {
                return (list, passed);
            }
            (list, passed) = (tail, passed + 1);
        }
        while list.is_cell() {
            // Cells mostly lie side by side. Reading on as if they did spares waiting for each tail.
            let start = list.address();
            for (offset, &[head, tail]) in self.words[start..].as_chunks().0.iter().enumerate() {
                let address = start + 2 * offset;
                if is_wanted(Value::cell_at(address), head) {
                    return (Value::cell_at(address), passed);
                }
                passed += 1;
                if tail != Value::cell_at(address + 2) {
                    list = tail;
                    break;
                }
            }
        }
        (list, passed)
    }

    #[inline]
    pub fn length(&self, list: Value) -> u64 {
        self.find_cell(list, |_, _| false).1
    }

    pub fn members(&self, mut list: Value) -> impl Iterator<Item = Value> + Clone {
        std::iter::from_fn(move || self.next_member(&mut list))
    }

    pub fn characters(&self, string: Value) -> impl Iterator<Item = char> + Clone {
        self.members(string).map(Value::as_char)
    }

    pub fn header(&self, object: Value) -> Value {
        debug_assert!(object.is_object());
        self.words[object.address()]
    }

    /// The kind of an object, or None for any other value.
    pub fn kind(&self, value: Value) -> Option<Kind> {
        value.is_object().then(|| self.header(value).kind())
    }

    pub fn field(&self, object: Value, index: usize) -> Value {
        debug_assert!(object.is_object());
        self.words[object.address() + 1 + index]
    }

    /// What field `index` of an array, a matrix or a hash table stands for: itself, or the box that holds it.
    #[inline(always)]
    pub fn member(&self, object: Value, index: usize) -> Value {
        match self.header(object).tag() {
            tag if tag & OF_BOXES == 0 => self.field(object, index),
            tag => object.box_in(index, tag & SHARED != 0),
        }
    }

    #[inline(always)]
    pub fn fields(&self, object: Value) -> &[Value] {
        &self.words[object.address() + 1..][..self.header(object).length()]
    }
}
