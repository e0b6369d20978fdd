//! How a hash table is stored.
//!
//! The table's fields are three boxes of its own kind, shared or nonshared: its [`Store`], how many of the store's
//! entries are in use, and how many of those have not been deleted. Entries are only ever added at the
//! store's end, and in a nonshared table each value has a box too. So backtracking undoes every change
//! by restoring boxes. It leaves the newest entries in the store, for the next operation to cut off.

use super::{Heap, Kind, SHARED, Value};

/// The fields of a table.
pub const STORE: usize = 0;
pub const USED: usize = 1;
pub const LIVE: usize = 2;

/// An array of two counts, a bucket for each entry that fits, and the entries in the order in which they came.
/// A bucket leads to its newest entry, and each entry to the one before it in that bucket. The upper half of a
/// bucket's word has a [`flag`] for each hash that has been in it, so that a new key seldom costs a look at an entry.
#[derive(Clone, Copy)]
pub struct Store {
    pub object: Value,
    /// A power of two.
    pub capacity: usize,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub hash: u32,
    pub key: Value,
    /// `ABSENT` once it is deleted. In a nonshared table, a box that holds the value or `ABSENT`.
    pub value: Value,
}

/// A store's words, counted from its header.
const LENGTH: usize = 1;
const DELETIONS: usize = 2;
const BUCKETS: usize = 3;
/// An entry's words. Its link has the hash in the upper half, and in the lower what its bucket led to before.
const LINK: usize = 0;
const KEY: usize = 1;
const VALUE: usize = 2;
const ENTRY_WORDS: usize = 3;

impl Store {
    pub const LEAST_CAPACITY: usize = 4;

    pub const fn field_count(capacity: usize) -> usize {
        BUCKETS - 1 + capacity * (1 + ENTRY_WORDS)
    }

    pub fn new(heap: &mut Heap, capacity: usize) -> Self {
        let fields = std::iter::repeat_n(Value::ZERO, Self::field_count(capacity));
        Self { object: heap.object(Kind::Array, 0, fields), capacity }
    }

    #[inline]
    pub fn of(heap: &Heap, table: Value) -> Self {
        let object = heap.field(table, STORE);
        Self { object, capacity: (heap.header(object).length() - Self::field_count(0)) / (1 + ENTRY_WORDS) }
    }

    pub fn length(self, heap: &Heap) -> usize {
        heap.words[self.object.address() + LENGTH].as_index()
    }

    /// How many deletions there have been since the store was made or last cleared of them, undone ones too.
    pub fn deletions(self, heap: &Heap) -> usize {
        heap.words[self.object.address() + DELETIONS].as_index()
    }

    pub fn set_deletions(self, heap: &mut Heap, count: usize) {
        heap.words[self.object.address() + DELETIONS] = Value::index(count);
    }

    #[inline]
    pub fn entry(self, heap: &Heap, number: usize) -> Entry {
        let words = &heap.words[self.entry_address(number)..][..ENTRY_WORDS];
        Entry { hash: (words[LINK].0 >> 32) as u32, key: words[KEY], value: words[VALUE] }
    }

    pub fn key_address(self, number: usize) -> usize {
        self.entry_address(number) + KEY
    }

    pub fn value_address(self, number: usize) -> usize {
        self.entry_address(number) + VALUE
    }

    /// The number of the newest entry in the bucket of `hash`, unless no entry there can have that hash.
    #[inline]
    pub fn newest(self, heap: &Heap, hash: u32) -> Option<usize> {
        let bucket = heap.words[self.bucket_address(hash)];
        lower_half(bucket).as_index().checked_sub(1).filter(|_| bucket.0 & flag(hash) != 0)
    }

    /// The number of the entry that came into its bucket before this one.
    #[inline]
    pub fn earlier(self, heap: &Heap, number: usize) -> Option<usize> {
        lower_half(heap.words[self.entry_address(number) + LINK]).as_index().checked_sub(1)
    }

    /// There must be room.
    #[inline]
    pub fn push(self, heap: &mut Heap, Entry { hash, key, value }: Entry) {
        let number = self.length(heap);
        let bucket = &mut heap.words[self.bucket_address(hash)];
        let link = with_lower_half(u64::from(hash) << 32, *bucket);
        *bucket = with_lower_half(bucket.0 | flag(hash), Value::index(number + 1));
        heap.words[self.entry_address(number)..][..ENTRY_WORDS].copy_from_slice(&[link, key, value]);
        heap.words[self.object.address() + LENGTH] = Value::index(number + 1);
    }

    /// Takes back each [`Self::push`] after the first `length`.
    #[inline]
    pub fn truncate(self, heap: &mut Heap, length: usize) {
        for number in (length..self.length(heap)).rev() {
            let (address, hash) = (self.entry_address(number), self.entry(heap, number).hash);
            let (bucket, link) = (self.bucket_address(hash), heap.words[address + LINK]);
            heap.words[bucket] = with_lower_half(heap.words[bucket].0, link);
            heap.words[address..][..ENTRY_WORDS].fill(Value::ZERO);
            heap.words[self.object.address() + LENGTH] = Value::index(number);
        }
    }

    fn bucket_address(self, hash: u32) -> usize {
        self.object.address() + BUCKETS + (hash as usize & (self.capacity - 1))
    }

    fn entry_address(self, number: usize) -> usize {
        self.object.address() + BUCKETS + self.capacity + number * ENTRY_WORDS
    }
}

/// The words that [`new`] takes, at most.
pub const EMPTY_WORDS: u64 = 5 + Store::field_count(Store::LEAST_CAPACITY) as u64;

/// An empty table.
pub fn new(heap: &mut Heap, is_shared: bool) -> Value {
    let store = Store::new(heap, Store::LEAST_CAPACITY).object;
    heap.object(Kind::HashTable, Value::tag_of_boxes(is_shared), [store, Value::ZERO, Value::ZERO])
}

#[inline]
pub fn is_shared(heap: &Heap, table: Value) -> bool {
    heap.header(table).tag() & SHARED != 0
}

/// What the table's box [`USED`] or [`LIVE`] holds.
#[inline]
pub fn count(heap: &Heap, table: Value, which: usize) -> usize {
    heap.field(table, which).as_index()
}

/// What an entry's key stands for, unless it is deleted.
#[inline]
pub fn value(heap: &Heap, table: Value, entry: Entry) -> Option<Value> {
    let value = if is_shared(heap, table) { entry.value } else { heap.content(entry.value) };
    (value != Value::ABSENT).then_some(value)
}

fn lower_half(link: Value) -> Value {
    Value(link.0 & u64::from(u32::MAX))
}

fn with_lower_half(word: u64, lower: Value) -> Value {
    Value(word >> 32 << 32 | lower_half(lower).0)
}

/// One bit of a word's upper half, chosen by those bits of the hash that do not choose its bucket.
fn flag(hash: u32) -> u64 {
    1 << (32 + (hash >> 27))
}
