//! The cells of a student's row that the marking page shows, and how to change them.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::super::cells::{self, as_label, as_prose};
use super::super::sheet::quoted;
use super::owners::Owner;
use super::{Adjustment, Adjustments};
use crate::teaching::grade::intake::Student;

/// A column that the page can change. Folders of marks store it.
#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Test(String),
    Adjustment,
    Comment,
    Seen,
    Late,
}

impl Field {
    /// What a person has typed, spelt as [`Adjustment::text_of`] spells it.
    pub fn tidied(&self, typed: &str) -> Result<String, String> {
        let number = || cells::number(typed, '.').map_err(|why| format!("{} {why}", quoted(typed)));
        let text = match self {
            Self::Test(_) => number()?.map(|points| points.to_string()),
            Self::Adjustment => number()?.filter(|&points| points != 0.0).map(|points| points.to_string()),
            _ => Some(cells::prose(&as_prose(typed))),
        };
        Ok(text.unwrap_or_default())
    }
}

impl Display for Field {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Test(name) => name,
            Self::Adjustment => "adjustment",
            Self::Comment => "comment",
            Self::Seen => "seen",
            Self::Late => "late",
        })
    }
}

impl Adjustment {
    /// One spelling for each value, so that a spreadsheet's `1,50` is no change from `1.5`.
    pub fn text_of(&self, field: &Field) -> String {
        let text = match field {
            Field::Test(name) => self.tests.get(name).map(f64::to_string),
            Field::Adjustment => (self.points != 0.0).then(|| self.points.to_string()),
            Field::Comment => Some(self.comment.clone()),
            Field::Seen => self.is_seen.then(|| "ok".into()),
            Field::Late => self.is_late.map(|is_late| if is_late { "yes" } else { "no" }.into()),
        };
        text.unwrap_or_default()
    }
}

impl Adjustments {
    /// The number of the page's latest edit that the sheet holds. A sheet that a person has made has none.
    pub fn revision(&self) -> Option<u64> {
        self.columns.revision.map(|(_, revision)| revision)
    }

    /// The file with each edit made and with this `revision`. An edit is a student's place in the class, a field and
    /// its tidied text. The sheet must have a row for each student.
    pub fn edited(
        &self,
        class: &[&Student],
        edits: &[(usize, &Field, &str)],
        revision: u64,
    ) -> Result<Vec<u8>, String> {
        let (mut sheet, mut rows) = (self.sheet.clone(), vec![None; class.len()]);
        for (entry, owner) in self.owners(class) {
            if let Owner::One(student) = owner {
                rows[student] = Some(entry.row);
            }
        }
        let mut added = Vec::new();
        for &(student, field, text) in edits {
            let row = rows[student].ok_or_else(|| format!("no row is for {} alone", class[student]))?;
            let known = added.iter().find(|(other, _)| *other == field).map(|&(_, column)| column);
            let column = self.columns.of(field).or(known).unwrap_or_else(|| {
                let heading = if let Field::Test(name) = field {
                    as_label(&format!("test: {name}"))
                } else {
                    field.to_string()
                };
                added.push((field, sheet.add_column(heading)));
                added[added.len() - 1].1
            });
            let cell = match field {
                Field::Test(_) | Field::Adjustment => text.replace('.', &sheet.decimal_sign().to_string()),
                _ => as_prose(text),
            };
            sheet.set(row, column, cell);
        }
        let heading = format!("revision {revision}");
        match self.columns.revision {
            Some((column, _)) => sheet.rename_column(column, heading),
            None => drop(sheet.add_column(heading)),
        }
        Ok(sheet.to_bytes())
    }
}
