//! The operations on hash tables. Each pays for every entry that it looks at, so keys that collide
//! cannot take time that the step limit does not see.

use crate::runtime::Runtime;
use crate::runtime::compare::Purpose;
use crate::runtime::hash::Identities;
use crate::runtime::trap::{Outcome, fault_with_help};
use crate::value::hash_table::{self, Entry, LIVE, STORE, Store, USED, count, is_shared};
use crate::value::{Kind, Value};

/// What a search for a key has found.
pub struct Lookup {
    pub store: Store,
    /// The key's entry and its value.
    pub found: Option<(usize, Value)>,
}

impl Runtime {
    pub(super) fn new_hash_table(&mut self, is_shared: bool) -> Outcome {
        self.reserve(hash_table::EMPTY_WORDS)?;
        Ok(hash_table::new(&mut self.heap, is_shared))
    }

    pub(super) fn get(&mut self, table: Value, key: Value) -> Outcome<Option<Value>> {
        let hash = self.hash_of_key(key)?;
        Ok(self.look_up(table, hash, key)?.found.map(|(_, value)| value))
    }

    pub(super) fn put(&mut self, table: Value, key: Value, value: Value) -> Outcome {
        self.reserve_changes()?;
        let hash = self.hash_of_key(key)?;
        match self.look_up(table, hash, key)? {
            Lookup { store, found: Some((number, _)) } => self.replace(table, store, number, value),
            Lookup { store, found: None } => drop(self.append(table, store, Entry { hash, key, value })?),
        }
        Ok(Value::UNIT)
    }

    pub(super) fn delete(&mut self, table: Value, key: Value) -> Outcome {
        self.reserve_changes()?;
        let hash = self.hash_of_key(key)?;
        let Lookup { store, found: Some((number, _)) } = self.look_up(table, hash, key)? else {
            return Ok(Value::UNIT);
        };
        let (used, live) = (store.length(&self.heap), count(&self.heap, table, LIVE) - 1);
        let deletions = store.deletions(&self.heap) + 1;
        // Backtracking can undo a clearing, and bring the table to the same point again and again. It does
        // not undo the count of deletions, so each clearing has been paid for by many.
        let clears = used > 2 * live + Store::LEAST_CAPACITY && 4 * deletions >= used;
        let cleared = clears.then(|| self.new_store((2 * live).next_power_of_two(), used)).transpose()?;

        self.replace(table, store, number, Value::ABSENT);
        self.assign(self.heap.member(table, LIVE), Value::index(live));
        store.set_deletions(&mut self.heap, if clears { 0 } else { deletions });
        if let Some(cleared) = cleared {
            for number in 0..used {
                let entry = store.entry(&self.heap, number);
                if hash_table::value(&self.heap, table, entry).is_some() {
                    cleared.push(&mut self.heap, entry);
                }
            }
            self.assign(self.heap.member(table, STORE), cleared.object);
            self.assign(self.heap.member(table, USED), Value::index(live));
        }
        Ok(Value::UNIT)
    }

    pub(super) fn entries(&mut self, table: Value) -> Outcome {
        let (store, used) = (Store::of(&self.heap, table), count(&self.heap, table, USED));
        self.reserve(5 * count(&self.heap, table, LIVE) as u64)?;
        self.meter.pay(2 * used as u64)?;
        Ok((0..used).rfold(Value::NIL, |rest, number| {
            let entry = store.entry(&self.heap, number);
            hash_table::value(&self.heap, table, entry).map_or(rest, |value| {
                let pair = self.heap.object(Kind::Tuple, 0, [entry.key, value]);
                self.heap.cons(pair, rest)
            })
        }))
    }

    #[inline(always)]
    pub(super) fn look_up(&mut self, table: Value, hash: u32, key: Value) -> Outcome<Lookup> {
        let (store, used) = (Store::of(&self.heap, table), count(&self.heap, table, USED));
        store.truncate(&mut self.heap, used);
        let mut next = store.newest(&self.heap, hash);
        while let Some(number) = next {
            self.meter.count();
            let entry = store.entry(&self.heap, number);
            // Any older entry for the key has been deleted.
            if entry.hash == hash && self.compare(entry.key, key, Purpose::Equality)?.is_eq() {
                let found = hash_table::value(&self.heap, table, entry).map(|value| (number, value));
                return Ok(Lookup { store, found });
            }
            next = store.earlier(&self.heap, number);
        }
        Ok(Lookup { store, found: None })
    }

    /// Adds an entry for a key that has just been looked up in vain, and gives its number.
    #[inline]
    pub(super) fn append(&mut self, table: Value, mut store: Store, mut entry: Entry) -> Outcome<usize> {
        let number = store.length(&self.heap);
        if number == store.capacity {
            store = self.grown(table, store)?;
        }
        if !is_shared(&self.heap, table) {
            entry.value = self.heap.new_box(false, entry.value);
        }
        store.push(&mut self.heap, Entry { key: Value::ZERO, value: Value::ZERO, ..entry });
        self.store(store.key_address(number), entry.key);
        self.store(store.value_address(number), entry.value);
        self.assign(self.heap.member(table, USED), Value::index(number + 1));
        self.assign(self.heap.member(table, LIVE), Value::index(count(&self.heap, table, LIVE) + 1));
        Ok(number)
    }

    pub(super) fn replace(&mut self, table: Value, store: Store, number: usize, value: Value) {
        if is_shared(&self.heap, table) {
            self.store(store.value_address(number), value);
        } else {
            self.assign(store.entry(&self.heap, number).value, value);
        }
    }

    /// Each entry keeps its number, so the larger store serves every waiting thread too, and is not trailed.
    #[cold]
    fn grown(&mut self, table: Value, store: Store) -> Outcome<Store> {
        let larger = self.new_store(2 * store.capacity, store.capacity)?;
        for number in 0..store.capacity {
            let entry = store.entry(&self.heap, number);
            larger.push(&mut self.heap, entry);
        }
        let deletions = store.deletions(&self.heap);
        larger.set_deletions(&mut self.heap, deletions);
        self.store(self.heap.member(table, STORE).address(), larger.object);
        Ok(larger)
    }

    /// An empty store, into which this many entries are about to be moved.
    fn new_store(&mut self, capacity: usize, moved: usize) -> Outcome<Store> {
        let capacity = capacity.max(Store::LEAST_CAPACITY);
        self.reserve_object(Store::field_count(capacity) as u64)?;
        self.meter.pay((capacity + moved) as u64)?;
        Ok(Store::new(&mut self.heap, capacity))
    }

    #[inline(always)]
    fn hash_of_key(&mut self, key: Value) -> Outcome<u32> {
        self.hash(key, Identities::Refuse)?.or_else(|held| {
            fault_with_help(
                format!("a key of a hash table cannot hold {held}, but this key is {}", self.brief(key)),
                "Make the key of values that never change: numbers, strings, tuples and lists.",
            )
        })
    }
}
