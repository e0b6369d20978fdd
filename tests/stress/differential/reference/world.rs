//! What all threads share: the boxes, the output, and a count of the work done.

use std::cell::{Cell, RefCell};

use super::threads::{Stop, Store};
use super::value::Value;

const MOST_EVALUATIONS: usize = 5000;

#[derive(Default)]
pub struct World<'tree> {
    /// The content of each shared box, and the first content of each nonshared one.
    boxes: RefCell<Vec<Value<'tree>>>,
    pub output: RefCell<String>,
    evaluations: Cell<usize>,
}

impl<'tree> World<'tree> {
    pub fn count_evaluation(&self) -> Result<(), Stop> {
        self.evaluations.update(|count| count + 1);
        if self.evaluations.get() > MOST_EVALUATIONS { Err(Stop::TooMuchWork) } else { Ok(()) }
    }

    pub fn print(&self, text: &Value, ending: &str) {
        *self.output.borrow_mut() += &(text.characters() + ending);
    }

    pub fn new_box(&self, is_shared: bool, content: Value<'tree>) -> Value<'tree> {
        let mut boxes = self.boxes.borrow_mut();
        boxes.push(content);
        Value::Holder { index: boxes.len() - 1, is_shared }
    }

    pub fn content(&self, holder: &Value, store: &Store<'tree>) -> Value<'tree> {
        let Value::Holder { index, .. } = holder else { unreachable!() };
        store.get(index).unwrap_or(&self.boxes.borrow()[*index]).clone()
    }

    /// Gives the thread's store after the assignment.
    pub fn assign(&self, holder: &Value, content: Value<'tree>, store: &Store<'tree>) -> Store<'tree> {
        let mut store = store.clone();
        match *holder {
            Value::Holder { index, is_shared: true } => self.boxes.borrow_mut()[index] = content,
            Value::Holder { index, is_shared: false } => drop(store.insert(index, content)),
            _ => unreachable!(),
        }
        store
    }
}
