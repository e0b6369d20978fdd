//! Many new boxes at once: `count` of them, or `rows` rows of `count`.

use crate::runtime::Runtime;
use crate::runtime::trap::Outcome;
use crate::value::{Heap, Kind, Value};

/// The most words that one box takes.
const BOX_WORDS: u64 = 3;

impl Runtime {
    pub(super) fn list_of_boxes(
        &mut self,
        rows: Option<Value>,
        count: Value,
        content: Value,
        is_shared: Value,
    ) -> Outcome {
        let (rows, count) = self.sizes(rows, count)?;
        let words_in_row = count.saturating_mul(BOX_WORDS + 2).saturating_add(2);
        self.afford_list(rows.unwrap_or(1).saturating_mul(words_in_row) / 2)?;
        let row = |heap: &mut Heap| {
            let boxes = new_boxes(heap, count as usize, content, is_shared);
            heap.list(boxes)
        };
        Ok(match rows {
            None => row(&mut self.heap),
            Some(rows) => (0..rows).fold(Value::NIL, |rest, _| {
                let row = row(&mut self.heap);
                self.heap.cons(row, rest)
            }),
        })
    }

    /// An array, or with `rows` a matrix.
    pub(super) fn array_of_boxes(
        &mut self,
        rows: Option<Value>,
        count: Value,
        content: Value,
        is_shared: Value,
    ) -> Outcome {
        let (rows, count) = self.sizes(rows, count)?;
        // A matrix with no rows has no columns either.
        let (columns, total) =
            (if rows == Some(0) { 0 } else { count }, rows.unwrap_or(1).saturating_mul(count));
        self.afford_list(
            total.saturating_mul(BOX_WORDS + 1).saturating_add(rows.unwrap_or(0).saturating_mul(2)) / 2 + 2,
        )?;
        self.reserve_object(total + 2)?;
        let boxes = new_boxes(&mut self.heap, total as usize, content, is_shared);
        Ok(match rows {
            None => self.heap.object(Kind::Array, 0, boxes),
            Some(rows) => {
                let sizes = [rows, columns].map(|size| Value::index(size as usize));
                self.heap.object(Kind::Matrix, 0, sizes.into_iter().chain(boxes))
            }
        })
    }

    fn sizes(&self, rows: Option<Value>, count: Value) -> Outcome<(Option<u64>, u64)> {
        let rows = rows.map(|rows| self.size(rows, "the number of rows")).transpose()?;
        Ok((rows, self.size(count, "the number of boxes")?))
    }
}

/// Makes the boxes side by side, so that going through them stays in the processor's cache.
fn new_boxes(
    heap: &mut Heap,
    count: usize,
    content: Value,
    is_shared: Value,
) -> impl Iterator<Item = Value> + use<> {
    let start = heap.top();
    let words = if is_shared == Value::TRUE {
        let new_box = [Value::header(Kind::SharedBox, 0, 1), content];
        heap.words.extend(std::iter::repeat_n(new_box, count).flatten());
        new_box.len()
    } else {
        let new_box = [Value::header(Kind::NonsharedBox, 0, 2), content, Value::ZERO];
        heap.words.extend(std::iter::repeat_n(new_box, count).flatten());
        new_box.len()
    };
    (0..count).map(move |index| Value::object_at(start + index * words))
}
