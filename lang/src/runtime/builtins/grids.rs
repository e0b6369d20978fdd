//! `#`, arrays and matrices.

use crate::runtime::Runtime;
use crate::runtime::trap::{Outcome, fault, fault_with_help};
use crate::value::{Kind, OF_BOXES, SHARED, Value};
use crate::wording::counted;

/// A matrix's members follow its numbers of rows and columns.
const FIRST_MEMBER: usize = 2;

impl Runtime {
    pub(super) fn index(&mut self, collection: Value, index: Value) -> Outcome {
        match self.heap.kind(collection) {
            Some(_) => {
                let offset = self.offset(index, self.heap.header(collection).length(), "member", "array")?;
                Ok(self.heap.member(collection, offset))
            }
            None => match index
                .as_offset(usize::MAX)
                .and_then(|offset| Some((offset, self.heap.members(collection).nth(offset)?)))
            {
                Some((offset, member)) => self.meter.pay(offset as u64).map(|()| member),
                None => self.out_of_range(index, self.heap.length(collection) as usize, "member", "list"),
            },
        }
    }

    pub(super) fn matrix_member(&self, matrix: Value, row: Value, column: Value) -> Outcome {
        let (row, column) = self.cell(matrix, row, column)?;
        Ok(self.heap.member(matrix, FIRST_MEMBER + row * self.dimensions(matrix).1 + column))
    }

    pub(super) fn array(&mut self, list: Value) -> Outcome {
        let length = self.length(list)?;
        self.reserve_object(length as u64)?;
        let array = Value::object_at(self.heap.top());
        self.heap.words.push(Value::header(Kind::Array, 0, length));
        self.push_members(list);
        Ok(array)
    }

    pub(super) fn matrix(&mut self, mut rows: Value) -> Outcome {
        let row_count = self.length(rows)?;
        let columns = self.heap.members(rows).next().map_or(0, |first| self.heap.length(first) as usize);
        let size = row_count as u64 * columns as u64;
        self.reserve_object(size + FIRST_MEMBER as u64)?;
        self.meter.pay(size)?;
        for (number, row) in (1..).zip(self.heap.members(rows)) {
            let length = self.heap.length(row) as usize;
            if length != columns {
                let first = counted(columns, "member");
                return fault(format!(
                    "a matrix's rows must be equally long, but row 1 has {first} and row {number} has \
                     {length}"
                ));
            }
        }
        let (matrix, header) =
            (Value::object_at(self.heap.top()), Value::header(Kind::Matrix, 0, FIRST_MEMBER + size as usize));
        self.heap.words.extend([header, Value::index(row_count), Value::index(columns)]);
        while let Some(row) = self.heap.next_member(&mut rows) {
            self.push_members(row);
        }
        Ok(matrix)
    }

    /// Adds the members of `list` to the object that is being made.
    fn push_members(&mut self, mut list: Value) {
        while let Some(member) = self.heap.next_member(&mut list) {
            self.heap.words.push(member);
        }
    }

    pub(super) fn row(&mut self, number: Value, matrix: Value) -> Outcome {
        let (rows, columns) = self.dimensions(matrix);
        let row = self.offset(number, rows, "row", "matrix")?;
        self.fields_as_list(matrix, FIRST_MEMBER + row * columns, 1, columns)
    }

    pub(super) fn column(&mut self, number: Value, matrix: Value) -> Outcome {
        let (rows, columns) = self.dimensions(matrix);
        let column = self.offset(number, columns, "column", "matrix")?;
        self.fields_as_list(matrix, FIRST_MEMBER + column, columns, rows)
    }

    /// The whole diagonal through a cell, from the top, going right or going left.
    pub(super) fn diagonal(&mut self, row: Value, column: Value, matrix: Value, goes_right: bool) -> Outcome {
        let (rows, columns) = self.dimensions(matrix);
        let (row, column) = self.cell(matrix, row, column)?;
        let (left, right) = (column, columns - 1 - column);
        let (behind, ahead, stride) =
            if goes_right { (left, right, columns + 1) } else { (right, left, columns - 1) };
        let (above, below) = (row.min(behind), (rows - 1 - row).min(ahead));
        self.fields_as_list(
            matrix,
            FIRST_MEMBER + row * columns + column - above * stride,
            stride,
            above + 1 + below,
        )
    }

    /// The list of `count` fields of `object`, `stride` apart.
    pub(super) fn fields_as_list(
        &mut self,
        object: Value,
        first: usize,
        stride: usize,
        count: usize,
    ) -> Outcome {
        self.afford_list(count as u64)?;
        let (start, header) = (self.heap.top(), self.heap.header(object));
        self.heap.words.resize(start + 2 * count, Value::NIL);
        let (older, cells) = self.heap.words.split_at_mut(start);
        let fields = &older[object.address() + 1..];
        let (is_of_boxes, is_shared) = (header.tag() & OF_BOXES != 0, header.tag() & SHARED != 0);
        for (offset, cell) in cells.as_chunks_mut().0.iter_mut().enumerate() {
            let index = first + offset * stride;
            let member = if is_of_boxes { object.box_in(index, is_shared) } else { fields[index] };
            *cell = [member, Value::cell_at(start + 2 * offset + 2)];
        }
        Ok(cells.last_mut().map_or(Value::NIL, |last_tail| {
            *last_tail = Value::NIL;
            Value::cell_at(start)
        }))
    }

    fn dimensions(&self, matrix: Value) -> (usize, usize) {
        (self.heap.field(matrix, 0).as_index(), self.heap.field(matrix, 1).as_index())
    }

    fn cell(&self, matrix: Value, row: Value, column: Value) -> Outcome<(usize, usize)> {
        let (rows, columns) = self.dimensions(matrix);
        Ok((self.offset(row, rows, "row", "matrix")?, self.offset(column, columns, "column", "matrix")?))
    }

    #[inline]
    fn offset(&self, number: Value, length: usize, part: &str, whole: &str) -> Outcome<usize> {
        number.as_offset(length).map_or_else(|| self.out_of_range(number, length, part, whole), Ok)
    }

    #[cold]
    fn out_of_range<T>(&self, number: Value, length: usize, part: &str, whole: &str) -> Outcome<T> {
        let message = format!(
            "there is no {part} {} in this {whole}, which has {}",
            self.brief(number),
            counted(length, part)
        );
        match number.as_small() {
            Some(0) => fault_with_help(message, "Counting starts at 1."),
            Some(..0) => fault_with_help(
                message,
                "Counting starts at 1, and never from the end. A list has a `last` member.",
            ),
            _ => fault(message),
        }
    }
}
