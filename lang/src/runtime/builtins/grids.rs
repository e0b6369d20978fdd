//! `#`, arrays and matrices.

use crate::runtime::Runtime;
use crate::runtime::trap::{Outcome, fault, fault_with_help};
use crate::value::{Kind, Value};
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

    /// The fields count from 1.
    pub(super) fn fields_as_list(&mut self, grid: Value, [first, last, stride]: [usize; 3]) -> Outcome {
        let mut numbers = (first..last + 1).step_by(stride);
        self.afford_list(numbers.len() as u64)?;
        Ok(self.heap.build_list(Value::NIL, |heap| Some(heap.member(grid, numbers.next()? - 1))))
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
    pub(super) fn out_of_range<T>(
        &self,
        number: Value,
        length: usize,
        part: &str,
        whole: &str,
    ) -> Outcome<T> {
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
