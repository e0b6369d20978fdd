//! Answers the marking pages, and keeps them up to date.
//!
//! A field's value goes straight into `adjustments.csv`. The pages and the reports on disk are made again when that or
//! the record has changed, whoever changed it. No lock is held in between, so a class can be regraded meanwhile.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::Args;
use crate::exercise::Exercise;
use crate::publishing::book::http::Response;
use crate::system::files::{self, Stamp, stamp};
use crate::teaching::grade::authorship::Handout;
use crate::teaching::grade::folder::{Folder, Order, Written};
use crate::teaching::grade::record::{self, Edition};
use crate::teaching::grade::report;
use crate::teaching::grade::sheets::Field;
use crate::teaching::grade::typed::{ADJUSTMENTS, Roll};

/// How often the folder is looked at. The reports are made again once it has been still for so long.
const POLL: Duration = Duration::from_secs(1);
/// How often an edit is tried while others keep saving.
const MOST_TRIES: usize = 50;

pub struct Desk<'a> {
    args: &'a Args,
    /// Whoever holds this is making the pages.
    course: Mutex<Option<Course>>,
    /// The latest that could be made.
    pages: Mutex<Option<Arc<Pages>>>,
}

/// An exercise that is ready to grade with.
struct Course {
    exercise: Exercise,
    handout: Handout,
    flags: record::Flags,
    sources: Vec<PathBuf>,
    stamps: Vec<Stamp>,
}

struct Pages {
    files: BTreeMap<String, Vec<u8>>,
    roll: Roll,
    /// By each student's stem.
    editions: BTreeMap<String, Edition>,
    made_from: [Vec<u8>; 2],
}

/// What a page sends when a field has changed.
#[derive(Deserialize)]
struct Change {
    stem: String,
    edition: Edition,
    field: Field,
    /// What the page believes the sheet to hold.
    old: String,
    new: String,
}

impl<'a> Desk<'a> {
    pub fn open(args: &'a Args) -> Result<Self, String> {
        let desk = Self { args, course: Mutex::default(), pages: Mutex::default() };
        // A spreadsheet that opens the sheet from now on cannot undo the page's edits.
        let pages = desk.current()?;
        let mut typed = pages.roll.read()?;
        typed.edit(&[]).and_then(|()| typed.save())?;
        Ok(desk)
    }

    pub fn page(&self, name: &str) -> Response {
        let kind = if name.ends_with(".html") { "text/html" } else { "text/plain" };
        match self.current().map(|pages| pages.files.get(name).cloned()) {
            Ok(Some(bytes)) => Response::found(kind, bytes),
            Ok(None) => Response::refusal("404 Not Found"),
            Err(why) => Response {
                status: "409 Conflict",
                ..Response::found("text/html", report::trouble(&why).into())
            },
        }
    }

    pub fn change(&self, json: &[u8]) -> Result<serde_json::Value, String> {
        let Change { stem, edition, field, old, new } =
            serde_json::from_slice(json).map_err(|it| it.to_string())?;
        // Typing does not wait for the pages to be made again, unless the record has changed.
        let latest = locked(&self.pages).clone().filter(|it| it.made_from[0] == self.read(record::FILE));
        let pages = latest.map_or_else(|| self.current(), Ok)?;
        let place = pages.roll.students.iter().position(|(known, _)| *known == stem);
        let (student, current) = place
            .zip(pages.editions.get(&stem).filter(|current| current.work == edition.work))
            .ok_or("this student's work has been replaced. Copy what you typed, and reload the page")?;
        if matches!(field, Field::Seen | Field::Adjustment) && current.doubts != edition.doubts {
            return Ok(json!({ "has_other_doubts": true }));
        }
        let new = field.tidied(&new)?;
        for _ in 0..MOST_TRIES {
            let mut typed = pages.roll.read()?;
            if typed.was_empty() {
                thread::sleep(POLL / 50);
                continue;
            }
            let now = typed.of(student).text_of(&field);
            if now != old && now != new {
                return Ok(json!({ "theirs": now }));
            }
            typed.edit(&[(student, &field, &new)])?;
            if typed.save()? {
                return Ok(json!({ "saved": typed.of(student).text_of(&field) }));
            }
        }
        Err(pages.roll.about("another program is writing it".into()))
    }

    /// Keeps the reports on disk up to date. The page that is asked for next tells of any trouble.
    pub fn watch(&self) {
        let stamps = || [record::FILE, ADJUSTMENTS].map(|name| stamp(&self.args.folder.join(name)));
        let (mut previous, mut handled) = (stamps(), None);
        loop {
            thread::sleep(POLL);
            let now = stamps();
            if now == previous && handled.replace(now) != Some(now) {
                let _ = self.current();
            }
            previous = now;
        }
    }

    fn current(&self) -> Result<Arc<Pages>, String> {
        let mut course = locked(&self.course);
        let now = [record::FILE, ADJUSTMENTS].map(|name| self.read(name));
        if let Some(pages) = locked(&self.pages).clone().filter(|pages| pages.made_from == now) {
            return Ok(pages);
        }
        let flags = record::Flags::in_record(&now[0]);
        let known = course.take().filter(|it| it.flags == flags && it.stamps == stamps_of(&it.sources));
        let Course { exercise, handout, sources, .. } =
            course.insert(known.map_or_else(|| Course::load(&self.args.exercise, flags), Ok)?);
        let folder = Folder::open(&self.args.folder, exercise, Some(handout))?;
        let Written { register, news, roll, made_from } =
            folder.grade_and_write(&Order { sources, ..Order::default() })?;
        news.tell_of_changes();
        let editions = register.rows.iter().map(|row| (row.stem.clone(), row.edition.clone())).collect();
        let files = register.with_fields().files().into_iter().collect();
        Ok(Arc::clone(locked(&self.pages).insert(Arc::new(Pages { files, roll, editions, made_from }))))
    }

    fn read(&self, name: &str) -> Vec<u8> {
        files::read_regular(&self.args.folder.join(name)).unwrap_or_default()
    }
}

impl Course {
    fn load(path: &Path, flags: record::Flags) -> Result<Self, String> {
        let mut exercise = Exercise::load(path)?;
        let sources = exercise.all_files();
        let stamps = stamps_of(&sources);
        flags.apply_to(&mut exercise);
        exercise.calibrate()?;
        Ok(Self { handout: Handout::of(&exercise), exercise, flags, sources, stamps })
    }
}

fn stamps_of(paths: &[PathBuf]) -> Vec<Stamp> {
    paths.iter().map(|path| stamp(path)).collect()
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
