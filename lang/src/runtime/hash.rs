//! Structural hashing, with a stack of its own. Values that are `==` have one hash, on every machine.

use super::Runtime;
use super::refusal::make_room_to_push;
use super::trap::Outcome;
use crate::value::table::nth_pair;
use crate::value::{Kind, Value};

/// What a value holds that has no hash, as a noun phrase.
pub type Unhashable = &'static str;

/// What to do with a box, a hash table or a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Identities {
    Refuse,
    /// Go by its address, which is right until the next collection. All functions get one hash.
    Take,
}

/// What is still to be hashed.
enum Later {
    Value(Value),
    /// The fields of an object, from this index on.
    Fields(Value, usize),
    /// The pairs of a table, from this index on.
    Pairs(Value, usize),
}

#[derive(Default)]
struct Hasher {
    mixed: u64,
    /// The latest word, which is not mixed in yet.
    latest: u64,
}

impl Hasher {
    /// The golden ratio's fraction, in 64 bits: an odd number whose bits have no pattern.
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    /// The lowest six bits of a small Integer.
    const NEARBY: u64 = 0b111_1110;

    /// Multiplying carries each bit upward only, so the upper half is folded down.
    fn add(&mut self, word: u64) {
        let product = (self.mixed ^ self.latest).wrapping_add(1).wrapping_mul(Self::MULTIPLIER);
        *self = Self { mixed: product ^ product >> 32, latest: word };
    }

    /// Keys that end in neighbouring numbers get neighbouring hashes. A search often takes them one after
    /// another, and then finds their buckets in the processor's cache.
    fn finish(mut self) -> u32 {
        let offset = (self.latest & Self::NEARBY) >> 1;
        self.latest &= !Self::NEARBY;
        self.add(0);
        ((self.mixed.wrapping_mul(Self::MULTIPLIER) >> 32) + offset) as u32
    }
}

impl Runtime {
    /// It pays as it goes: shared parts can make a small heap a long walk.
    #[inline(always)]
    pub(super) fn hash(&mut self, value: Value, identities: Identities) -> Outcome<Result<u32, Unhashable>> {
        match self.hash_flat(value) {
            Some((hash, steps)) => self.meter.pay(steps).map(|()| Ok(hash)),
            None => self.hash_nested(value, identities),
        }
    }

    /// The usual key is a number, or a tuple or list of numbers and characters, and needs no stack.
    #[inline(always)]
    fn hash_flat(&self, mut value: Value) -> Option<(u32, u64)> {
        let (mut hasher, mut steps) = (Hasher::default(), 0);
        let mut add = |word: Value| {
            steps += 1;
            (!word.is_pointer()).then(|| hasher.add(word.0))
        };
        if value.is_object() && self.heap.header(value).is_kind(Kind::Tuple) {
            self.heap.fields(value).iter().try_for_each(|&it| add(it))?;
        } else if value.is_cell() {
            while let Some(member) = self.heap.next_member(&mut value) {
                add(member)?;
            }
        } else {
            add(value)?;
        }
        Some((hasher.finish(), steps))
    }

    #[inline(never)]
    fn hash_nested(&mut self, value: Value, identities: Identities) -> Outcome<Result<u32, Unhashable>> {
        let (mut hasher, mut later) = (Hasher::default(), Vec::new());
        let mut next = Some(Later::Value(value));
        while let Some(work) = next {
            // An empty stack is left without memory, which most keys never need.
            if !later.is_empty() {
                make_room_to_push(&mut later, 2)?;
            }
            next = match work {
                Later::Value(it) if let Some((noun, word)) = self.identity(it) => {
                    if identities == Identities::Refuse {
                        return Ok(Err(noun));
                    }
                    hasher.add(word);
                    None
                }
                Later::Value(object) if object.is_object() => match self.heap.header(object).kind() {
                    Kind::Table => Some(Later::Pairs(object, 0)),
                    Kind::Real | Kind::BigInteger => self.hash_number(object, &mut hasher).map(|()| None)?,
                    _ => {
                        hasher.add(self.kind_and_length(object));
                        self.hash_fields(object, 0, &mut hasher, &mut later)?
                    }
                },
                Later::Value(other) => self.hash_cells(other, &mut hasher, &mut later)?,
                Later::Fields(object, from) => self.hash_fields(object, from, &mut hasher, &mut later)?,
                Later::Pairs(table, index) => {
                    self.meter.pay(2)?;
                    hasher.add(index as u64);
                    nth_pair(&self.heap, table, index).map(|[key, value]| {
                        later.extend([Later::Pairs(table, index + 1), Later::Value(value)]);
                        Later::Value(key)
                    })
                }
            }
            .or_else(|| later.pop());
        }
        Ok(Ok(hasher.finish()))
    }

    /// What the value is, and a word to stand for it, unless its parts decide what it is equal to.
    fn identity(&self, value: Value) -> Option<(Unhashable, u64)> {
        let first_member =
            |index| (self.heap.header(value).length() > index).then(|| self.heap.member(value, index));
        let holder = match self.heap.kind(value) {
            Some(Kind::Closure) => return Some(("a function", 0)),
            Some(Kind::HashTable) => return Some(("a hash table", value.0)),
            Some(Kind::Array) => first_member(0)?,
            Some(Kind::Matrix) => first_member(2)?,
            _ => value,
        };
        holder.is_box().then_some(("a box", holder.0))
    }

    /// The header, without the tag by which one empty array can differ from another.
    fn kind_and_length(&self, object: Value) -> u64 {
        let header = self.heap.header(object);
        if header.is_kind(Kind::Variant) {
            header.0
        } else {
            Value::header(header.kind(), 0, header.length()).0
        }
    }

    /// Goes through the fields up to one that is on the heap, and gives that.
    #[inline]
    fn hash_fields(
        &mut self,
        object: Value,
        from: usize,
        hasher: &mut Hasher,
        later: &mut Vec<Later>,
    ) -> Outcome<Option<Later>> {
        let fields = &self.heap.fields(object)[from..];
        let flat = fields.iter().take_while(|it| !it.is_pointer()).inspect(|it| hasher.add(it.0)).count();
        self.meter.pay(flat as u64 + 1)?;
        if flat + 1 < fields.len() {
            later.push(Later::Fields(object, from + flat + 1));
        }
        Ok(fields.get(flat).map(|&field| Later::Value(field)))
    }

    /// Likewise for a list, or for a value that is not on the heap.
    #[inline]
    fn hash_cells(
        &mut self,
        mut list: Value,
        hasher: &mut Hasher,
        later: &mut Vec<Later>,
    ) -> Outcome<Option<Later>> {
        let mut cells = 0;
        while let Some(member) = self.heap.next_member(&mut list) {
            cells += 1;
            if member.is_pointer() {
                // Marks where a member starts, or `[[], [[]]]` would be like `[[[]], []]`.
                hasher.add(Value::ABSENT.0);
                later.push(Later::Value(list));
                return self.meter.pay(cells).map(|()| Some(Later::Value(member)));
            }
            hasher.add(member.0);
        }
        hasher.add(list.0);
        self.meter.pay(cells).map(|()| None)
    }

    fn hash_number(&mut self, number: Value, hasher: &mut Hasher) -> Outcome<()> {
        match self.heap.real(number) {
            // Adding zero turns -0.0 into 0.0, to which it is equal.
            Some(real) => hasher.add((real + 0.0).to_bits()),
            None => {
                self.meter.pay(self.heap.digit_count(number))?;
                hasher.add(self.heap.header(number).0);
                self.heap.fields(number).iter().for_each(|digit| hasher.add(digit.0));
            }
        }
        Ok(())
    }
}
