//! Reads what the library's species say of themselves, in their parts named `shown`. See [`Look::Library`].

use crate::ir::Look;
use crate::runtime::Runtime;
use crate::value::{Kind, Value};

impl Runtime {
    /// The box to follow in place of `value`, if it has one.
    pub(super) fn shown_box(&self, value: Value) -> Option<Value> {
        self.shown_part(value).filter(|&part| part.is_box() && !part.is_shared())
    }

    /// The String that `held` is shown as, if it is the content of a shown box.
    pub(super) fn caption(&self, held: Value) -> Option<Value> {
        self.shown_part(held).filter(|&part| part.is_cell() || part == Value::NIL)
    }

    fn shown_part(&self, value: Value) -> Option<Value> {
        self.heap.kind(value).filter(|&kind| kind == Kind::Variant)?;
        match self.code().data.variants[self.heap.header(value).tag() as usize] {
            Look::Library { shown, .. } => Some(self.heap.field(value, shown?)),
            Look::Written(_) => None,
        }
    }
}
