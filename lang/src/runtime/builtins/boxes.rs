//! Many new boxes at once: `count` of them, or `rows` rows of `count`. One object holds all their contents.

use std::iter::repeat_n;

use crate::runtime::Runtime;
use crate::runtime::trap::Outcome;
use crate::value::{Heap, Kind, Value};

impl Runtime {
    pub(super) fn list_of_boxes(
        &mut self,
        rows: Option<Value>,
        count: Value,
        content: Value,
        is_shared: Value,
    ) -> Outcome {
        let (rows, count, total) = self.sizes(rows, count)?;
        self.reserve_object(total)?;
        self.afford_list(total.saturating_add(total / 2 + 1).saturating_add(rows.unwrap_or(0)))?;
        let contents = self.heap.object(Kind::Boxes, 0, repeat_n(content, total as usize));
        let row = |heap: &mut Heap, number: u64| {
            let indices = (number * count) as usize..((number + 1) * count) as usize;
            heap.list(indices.map(|index| contents.box_in(index, is_shared == Value::TRUE)))
        };
        Ok(match rows {
            None => row(&mut self.heap, 0),
            Some(rows) => (0..rows).rfold(Value::NIL, |rest, number| {
                let row = row(&mut self.heap, number);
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
        let (rows, count, total) = self.sizes(rows, count)?;
        // Rows with no columns take no room here, but they would as lists.
        self.reserve_object(total.max(rows.unwrap_or(0)).saturating_add(2))?;
        self.meter.pay(total)?;
        let (tag, contents) =
            (Value::tag_of_boxes(is_shared == Value::TRUE), repeat_n(content, total as usize));
        Ok(match rows {
            None => self.heap.object(Kind::Array, tag, contents),
            Some(rows) => {
                // A matrix with no rows has no columns either.
                let sizes = [rows, if rows == 0 { 0 } else { count }].map(|size| Value::index(size as usize));
                self.heap.object(Kind::Matrix, tag, sizes.into_iter().chain(contents))
            }
        })
    }

    /// The numbers of rows, of boxes in each, and of all the boxes.
    fn sizes(&self, rows: Option<Value>, count: Value) -> Outcome<(Option<u64>, u64, u64)> {
        let rows = rows.map(|rows| self.size(rows, "the number of rows")).transpose()?;
        let count = self.size(count, "the number of boxes")?;
        Ok((rows, count, rows.unwrap_or(1).saturating_mul(count)))
    }
}
