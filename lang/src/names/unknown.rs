//! What to say about a name that is unknown, ambiguous or misused.

use super::BindingKind;
use super::body::Resolver;
use super::scope::{Entry, Origin};
use crate::limits::MAX_ERRORS;
use crate::source::Span;
use crate::syntax::ast::{Item, Name, Pattern, PatternKind};
use crate::wording::{near, nearest};
use crate::{Problem, catalogue};

/// The reserved words that can be mistyped and still parse, as a name or the call of a procedure.
const KEYWORDS: [&str; 11] =
    ["Let", "Match", "Stream", "Try", "Unique", "true", "false", "and", "not", "else", "when"];
/// The mender checks the whole program again for each.
const MOST_RESPELLINGS: usize = 5;

impl<'ast> Resolver<'_, 'ast> {
    pub(super) fn report_unknown_value(&mut self, name: &'ast Name) {
        if !self.is_news(name) {
            return;
        }
        let text = &*name.text;
        let problem = Problem::error(format!("`{text}` is not defined")).label(name.span, "unknown name");
        let problem = if let Some(later) = self.later_definition(name) {
            defined_too_late(name, later)
        } else if let Some(&earlier) = self.past_locals.get(text) {
            Problem::error(format!("`{text}` cannot be seen from here"))
                .label(name.span, "outside the body that defines it")
                .label(earlier, "this one lasts only to the end of its own body")
                .help(format!(
                    "Have that body give it as its value, as in `Let {text} = If ... then a else b %If.` Or make a \
                     box further out, and `Assign` to it."
                ))
        } else if let Some(&kept) = self.package.withheld.get(text) {
            problem
                .label(kept, "defined here, but not exported")
                .help("`Expect` it in that package's `export` part.")
        } else if let respellings @ [(_, nearest), ..] = &self.respellings(&problem, name)[..] {
            self.names.respellings.insert(name.span, respellings.to_vec());
            nearest.clone()
        } else if text.starts_with(char::is_uppercase) {
            problem.help(format!("Define it as a procedure: `Define {text} ?x. = ... %Define`."))
        } else {
            problem.help(format!(
                "Define it with `Let` or `Define`, or bind it with `?` in a pattern. If the word itself is meant, write the string `\"{text}\"`."
            ))
        };
        self.problems.push(problem);
    }

    /// The problem as worded for each name that may have been meant, with the number of slips between the two,
    /// the nearest first. A wrong letter is one slip, and so is a missing `Import`.
    fn respellings(&self, problem: &Problem, name: &Name) -> Vec<(usize, Problem)> {
        let visible = self.locals.names().chain(self.package.values.iter().map(|(name, _)| name));
        let in_scope = near(&name.text, visible.chain(KEYWORDS));
        let importable = catalogue::offers().filter(|it| it.needs_import());
        let mut in_library = near(&name.text, importable.map(|it| it.name.as_str()));
        in_library.retain(|it| !in_scope.contains(it));
        let imported = |&(letters, near): &(usize, &str)| {
            let package = catalogue::offering(near)?;
            let problem = self.with_import(problem.clone(), package);
            let help = format!("Did you mean `{near}`? It needs `Import \"{package}\".`");
            Some((
                letters + 1,
                if *near == *name.text { problem } else { respelt(problem, name, near).help(help) },
            ))
        };
        let own = |&(letters, near): &(usize, &str)| (letters, respelt(problem.clone(), name, near));
        let mut all = Vec::from_iter(in_library.iter().take(MOST_RESPELLINGS).filter_map(imported));
        all.extend(in_scope.iter().take(MOST_RESPELLINGS).map(own));
        all.sort_by_key(|&(slips, _)| slips);
        all.truncate(MOST_RESPELLINGS);
        all
    }

    pub(super) fn report_unknown_type(&mut self, name: &'ast Name) {
        if !self.is_news(name) {
            return;
        }
        let text = &*name.text;
        let problem = Problem::error(format!("there is no type `{text}`")).label(name.span, "unknown type");
        if let Some(package) = catalogue::offering_type(text) {
            return self.problems.push(self.with_import(problem, package));
        }
        let problem = match nearest(text, self.package.types.iter().map(|(name, _)| name)) {
            Some(near) => respelt(problem, name, near),
            None => problem.help("Define it with `Species` or `Abbrev`. A type variable is written `a."),
        };
        self.problems.push(problem);
    }

    /// Where a body that is being resolved is yet to define this name.
    fn later_definition(&self, name: &Name) -> Option<Span> {
        let defines = |item: &'ast Item| -> Vec<&'ast Name> {
            match item {
                Item::Definition(definition) => vec![&definition.name],
                Item::Match(pattern, _) => pattern.binders(),
                Item::Extract(extract) => extract.targets().flat_map(Pattern::binders).collect(),
                _ => Vec::new(),
            }
        };
        let mut later = self.items_left.iter().rev().flat_map(|items| items.iter().flat_map(defines));
        later.find(|it| it.text == name.text).map(|it| it.span)
    }

    fn with_import(&self, problem: Problem, package: &str) -> Problem {
        let place = match self.package.is_probe {
            true => "in the test's `setup`, since a test does not see the program's imports",
            false => "at the top of the program",
        };
        problem.help(format!("The library has it. Write `Import \"{package}\".` {place}.")).fix(
            format!("Import \"{package}\""),
            self.package.start,
            format!("Import \"{package}\".\n"),
        )
    }

    /// `name` stands before the `:=` in `s{name := value}`.
    pub(super) fn report_unknown_part(&mut self, name: &'ast Name) {
        let text = &*name.text;
        let existing = self.package.values.get(text).map(|entry| self.names.binding(entry.meaning));
        if existing.is_some_and(|it| matches!(it.kind, BindingKind::Broken)) || !self.is_news(name) {
            return;
        }
        let parts = self
            .package
            .values
            .iter()
            .filter(|&(_, id)| self.names.binding(id).is_part())
            .map(|(name, _)| name);
        let problem = Problem::error(format!("no species has a part named `{text}`"))
            .label(name.span, "in braces after a value, `:=` replaces a part");
        self.problems.push(match nearest(text, parts) {
            Some(near) => respelt(problem, name, near),
            None => problem.help(format!(
                "Name the parts where the species is defined: `Species T = t({text}: Integer, ...).` \
                 To change a box, write `Assign {text} := ... .`"
            )),
        });
    }

    pub(super) fn report_unbound_in_pattern(&mut self, name: &'ast Name) {
        // If the previous name in the pattern lacks its `?` too, as in `(a, b)`, both go in one message.
        if let Some([last]) = self.latest_missing_binder.and_then(|index| self.problems.get_mut(index..))
            && last.labels.last().is_some_and(|it| {
                it.place.file == name.span.file && name.span.start.abs_diff(it.place.end) <= 4
            })
        {
            let label = format!("and `?{}`", name.text);
            self.names.respellings.remove(&last.labels[0].place);
            *last = std::mem::replace(last, Problem::error("")).label(name.span, label).fix(
                "Write `?` before these names",
                name.span.at_start(),
                "?",
            );
            return;
        }
        let text = &name.text;
        let is_variant = |id| matches!(self.names.binding(id).kind, BindingKind::Variant { .. });
        let variants = self.package.values.iter().filter(|&(_, id)| is_variant(id)).map(|(name, _)| name);
        let near = if self.problems.len() < MAX_ERRORS { nearest(text, variants) } else { None };
        let problem = Problem::error(format!("`{text}` needs a `?` to get its value from this pattern"))
            .label(name.span, format!("write `?{text}`"));
        let mut problem = problem
            .fix(format!("Write `?{text}`"), name.span.at_start(), "?")
            .help("In a pattern, `?x` names a value. A bare `x` only compares with an `x` that exists.");
        // A misspelt variant compiles with a `?` too, and then matches everything.
        if let Some(variant) = near {
            let unknown =
                Problem::error(format!("there is no variant `{text}`")).label(name.span, "unknown name");
            problem = problem.help(format!("Or did you mean the variant `{variant}`?"));
            let readings = vec![(1, respelt(unknown, name, variant)), (1, problem.clone())];
            self.names.respellings.insert(name.span, readings);
        }
        self.latest_missing_binder = Some(self.problems.len());
        self.problems.push(problem);
    }

    pub(super) fn warn_of_bare_parameters(&mut self, parameter: &Pattern, is_only_case: bool) {
        // When there are several cases, a name in a tuple is often meant as a comparison, so it gets no
        // warning.
        let members = match &parameter.kind {
            PatternKind::Tuple(members) if is_only_case => &members[..],
            _ => std::slice::from_ref(parameter),
        };
        for member in members {
            if let PatternKind::Name(name) = &member.kind
                && self.names.is_repeat(name)
                && self.names.variant(name).is_none()
            {
                let text = &name.text;
                let problem = Problem::warning(format!("this parameter matches only the existing `{text}`"))
                    .label(name.span, "a `?` is probably missing")
                    .help(format!("To name the argument, write `?{text}`."))
                    .fix(format!("Write `?{text}`"), name.span.at_start(), "?");
                let existing = self.names.lookup(name).map(|id| self.names.binding(id));
                self.problems.push(match existing.is_some_and(|it| it.name.span.file != name.span.file) {
                    true => problem.note(format!("`{text}` is imported, or the library's. For a constant of your own, write `Species T = {text} | ... .`")),
                    false => problem,
                });
            }
        }
    }

    pub(super) fn refuse_variant_as_name(&mut self, name: &Name) {
        let Some(entry) = self.package.values.get(&name.text) else { return };
        let existing = self.names.binding(entry.meaning);
        // The author of a test cannot know which variants a student's program has, so a probe may reuse their
        // names.
        let may_hide = self.package.is_probe && existing.name.span.file != name.span.file;
        if matches!(existing.kind, BindingKind::Variant { .. }) && !may_hide {
            let problem =
                Problem::error(format!("`{}` is a variant, so it cannot name something else", name.text))
                    .label(name.span, "this would hide the variant")
                    .label(existing.name.span, "the variant is defined here")
                    .help("Choose another name. To match the variant, write it with no `?`.");
            self.problems.push(problem);
        }
    }

    /// Reports a name that two imports define differently, and says whether this is one.
    pub(super) fn is_ambiguous<T>(&mut self, name: &'ast Name, entry: Entry<T>) -> bool {
        let (Origin::Library(first) | Origin::File(first), Some(second)) = (entry.origin, entry.rival) else {
            return false;
        };
        if self.reported.insert(&name.text) {
            let problem = Problem::error(format!("two imported packages define `{}`", name.text))
                .label(name.span, "I cannot tell which is meant")
                .label(first, "this defines one")
                .label(second, "and this another")
                .help("Rename one of them, or leave it out of its package's `export` part.");
            self.problems.push(problem);
        }
        true
    }

    fn is_news(&mut self, name: &'ast Name) -> bool {
        let errors = self.reported.len();
        !self.package.is_incomplete && errors <= MAX_ERRORS && self.reported.insert(&name.text)
    }
}

fn respelt(problem: Problem, name: &Name, near: &str) -> Problem {
    // The span of `_f_` includes the underscores, so the replacement needs them too.
    let spelt = if name.span.range().len() > name.text.len() { format!("_{near}_") } else { near.to_owned() };
    problem.help(format!("Did you mean `{near}`?")).fix(format!("Write `{near}`"), name.span, spelt)
}

fn defined_too_late(name: &Name, definition: Span) -> Problem {
    let text = &name.text;
    if definition.start < name.span.start {
        return Problem::error(format!("`{text}` is used in its own definition"))
            .label(name.span, "it has no value yet")
            .label(definition, "this is what is being defined")
            .help(format!("Only a function can use itself, and its parameters stand before the `=`: `Let {text}(?x) = ... .`"));
    }
    Problem::error(format!("`{text}` is defined further down"))
        .label(name.span, "used here")
        .label(definition, "defined only here")
        .help("Move the definition up. A body's definitions run in order, those after a `|` too, and each sees only the earlier ones.")
}
