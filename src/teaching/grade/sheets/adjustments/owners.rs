//! Decides which student a row is for, from its name and id.

use std::fmt::{self, Display};

use astarte_lang::wording::printable_line;

use super::super::cells::{bare, folded, plain_id};
use super::super::sheet::quoted;
use crate::teaching::grade::intake::Student;

/// A row's name and id, or a student's.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
pub struct Label {
    name: String,
    folded_name: String,
    id: String,
}

/// Students, by their places in the class.
pub enum Owner {
    Nobody,
    One(usize),
    /// Two or more.
    Either(Vec<usize>),
}

/// How well a cell agrees with a student's name or id.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Likeness {
    Different,
    /// As a spreadsheet may have changed it.
    Altered,
    Same,
}

/// What goes in the `id` column. An address tells namesakes apart when they have no id.
pub fn id_of(student: &Student) -> &str {
    student.id.as_ref().or(student.email.as_ref()).map_or("", String::as_str)
}

impl Label {
    pub fn new(name: &str, id: &str) -> Self {
        Self { name: bare(name).to_owned(), folded_name: folded(name), id: bare(id).to_owned() }
    }

    /// As the row that we write for this student is read.
    pub fn of(student: &Student) -> Self {
        Self::new(&printable_line(&student.name), &printable_line(id_of(student)))
    }

    pub fn has_id(&self) -> bool {
        !self.id.is_empty()
    }

    /// The id decides, and the name chooses among those who share it. A name may be retyped or changed
    /// on the site, so it need not agree with the id; but it must not be someone else's.
    pub fn owner_among(&self, class: &[Self]) -> Owner {
        let likeness =
            |student: usize| (self.name_likeness(&class[student]), self.id_likeness(&class[student]));
        let by_name = || (0..class.len()).filter(|at| self.name_likeness(&class[*at]) > Likeness::Different);
        let mut students: Vec<usize> = match self.has_id() {
            true => {
                (0..class.len()).filter(|at| self.id_likeness(&class[*at]) > Likeness::Different).collect()
            }
            false => by_name().collect(),
        };
        let Some(best) = students.iter().map(|student| likeness(*student)).max() else {
            return Owner::Nobody;
        };
        students.retain(|student| likeness(*student) == best);
        if best.0 == Likeness::Different {
            students.extend(by_name());
        }
        if let [student] = students[..] { Owner::One(student) } else { Owner::Either(students) }
    }

    fn id_likeness(&self, student: &Self) -> Likeness {
        if self.id == student.id {
            Likeness::Same
        } else if plain_id(&self.id) == plain_id(&student.id) {
            Likeness::Altered
        } else {
            Likeness::Different
        }
    }

    fn name_likeness(&self, student: &Self) -> Likeness {
        if self.name.is_empty() {
            Likeness::Different
        } else if self.name == student.name {
            Likeness::Same
        } else if is_same_but_for_lost_letters(&self.folded_name, &student.folded_name)
            || plain_id(&self.name) == plain_id(&student.name)
        {
            Likeness::Altered
        } else {
            Likeness::Different
        }
    }
}

impl Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.name.is_empty(), self.id.is_empty()) {
            (true, true) => write!(formatter, "no name or id"),
            (true, false) => write!(formatter, "id {}", quoted(&self.id)),
            (false, true) => write!(formatter, "{}", quoted(&self.name)),
            (false, false) => write!(formatter, "{}, id {}", quoted(&self.name), quoted(&self.id)),
        }
    }
}

/// Saving in an old code page turns each letter that it lacks into `?`.
fn is_same_but_for_lost_letters(typed: &str, name: &str) -> bool {
    let agree = |(typed, real): (char, char)| typed == real || (typed == '?' && !real.is_ascii());
    typed.chars().zip(name.chars()).all(agree) && typed.chars().count() == name.chars().count()
}
