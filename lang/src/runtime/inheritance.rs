//! Carries the top-level values of one run over to a run of a longer program that has the same start, as each entry
//! at the prompt is.
//!
//! Variants keep their numbers, since they are counted in the order of the files. Functions and top-level values do
//! not, so they are found again by where they stand in the source.

use rustc_hash::FxHashMap;

use super::Runtime;
use super::collector::Extent;
use crate::bytecode::Bytecode;
use crate::value::{Kind, Value};

impl Runtime {
    /// A copy with no thread and no garbage, for [`Self::inherit`].
    pub fn legacy(&self) -> Runtime {
        let mut copy = self.clone();
        copy.commit();
        // A refusal only leaves the garbage there.
        let _ = copy.collect(Extent::Whole);
        copy.heap.words.shrink_to_fit();
        copy.stack = Vec::new();
        copy
    }

    /// Takes the values that `earlier` has made. This runtime must not have run yet.
    pub fn inherit(&mut self, earlier: &Runtime) {
        let (program, data) = (self.program.clone(), &earlier.code().data);
        let (code, start) = (program.code(), self.heap.top());
        // The optimiser may have left some closures with no code, where it has shown that none is made.
        let with_code =
            code.data.closures.iter().filter(|(_, id)| code.starts[id.index()] != Bytecode::EXHAUSTED);
        let by_source: FxHashMap<_, _> = with_code.copied().collect();
        let numbers: FxHashMap<u32, u32> =
            data.closures.iter().filter_map(|(source, id)| Some((id.0, by_source.get(source)?.0))).collect();
        let moved =
            |word: Value| if word.is_pointer() { Value(word.0 + ((start as u64) << 3)) } else { word };

        let mut words = earlier.heap.words.iter().copied();
        while let Some(word) = words.next() {
            if word.is_kind(Kind::Closure) {
                // The code that made a closure is still there. Were it not, having no values is better than a wrong call.
                debug_assert!(numbers.contains_key(&word.tag()), "a closure's code is gone");
                let Some(&number) = numbers.get(&word.tag()) else { return self.heap.words.truncate(start) };
                self.heap.words.push(Value::header(Kind::Closure, number, word.length()));
            } else {
                self.heap.words.push(moved(word));
                self.heap.words.extend(words.by_ref().take(if word.has_raw_fields() {
                    word.length()
                } else {
                    0
                }));
            }
        }
        let made: FxHashMap<_, _> = data.globals.iter().map(|(_, span)| span).zip(&earlier.globals).collect();
        for ((_, span), global) in code.data.globals.iter().zip(&mut self.globals) {
            *global = made.get(span).map_or(*global, |&&value| moved(value));
        }
        (self.floor, self.generations.young) = (self.heap.top(), self.heap.top());
    }
}
