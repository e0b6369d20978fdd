//! The boxes that the tracer follows, and the names that the program has for them.
//!
//! A hash table is followed as one box, and an unknown as the box that it shows.

use super::event::{Group, Layout};
use super::texts::without_question_marks;
use super::{Change, Detail, EventKind, Holder, Tracer};
use crate::limits::MAX_TRACED_BOXES;
use crate::runtime::Runtime;
use crate::source::Span;
use crate::value::{Kind, Value, hash_table};

/// Of more assignments than this, the older half can only be taken back all at once.
const LONGEST_HISTORY: usize = 100_000;

#[derive(Clone, Default)]
pub struct Boxes {
    /// By number. The collector keeps these, and failure does not free them.
    values: Vec<Value>,
    /// The content of each, as the events have told it.
    shown: Vec<String>,
    groups: Vec<Named>,
    /// The assignments that have been told, oldest first. The machine's trail would not do: the collector leaves only a
    /// box's first since each fork, and undoing those alone would show states that never were.
    history: Vec<Assignment>,
    /// The history lacks assignments from before this time.
    complete_since: u64,
    has_unseen_changes: bool,
    /// The time of the oldest fork that failure has gone back to since the last review.
    back_to: Option<u64>,
}

#[derive(Clone)]
struct Named {
    group: Group,
    first: usize,
    time: u64,
}

#[derive(Clone)]
struct Assignment {
    number: usize,
    key: Option<String>,
    old_content: String,
    time: u64,
}

impl Boxes {
    pub fn roots(&mut self) -> impl Iterator<Item = &mut Value> {
        self.values.iter_mut()
    }

    pub fn go_back_to(&mut self, fork_time: u64) {
        self.back_to = Some(self.back_to.map_or(fork_time, |it| it.min(fork_time)));
    }

    /// What the program calls this box, if it is followed.
    pub fn name_of(&self, target: Value) -> Option<String> {
        let number = self.number_of(target)?;
        let Named { group, first, .. } = self.group_of(number);
        Some(group.member_name(number - first))
    }

    fn number_of(&self, target: Value) -> Option<usize> {
        self.values.iter().position(|&it| it == target)
    }

    fn group_of(&self, number: usize) -> &Named {
        &self.groups[self.groups.partition_point(|it| it.first <= number) - 1]
    }

    fn remember(&mut self, assignment: Assignment) {
        if self.history.len() == LONGEST_HISTORY {
            self.history.drain(..LONGEST_HISTORY / 2);
            self.complete_since = self.complete_since.max(self.history[0].time);
        }
        self.history.push(assignment);
    }
}

impl Tracer {
    /// Whether to tell of a change to a box.
    pub(super) fn admits_change(&mut self) -> bool {
        let is_told = self.detail == Detail::Boxes && self.admits_event();
        self.boxes.has_unseen_changes |= !is_told;
        is_told
    }
}

impl Runtime {
    /// Names the boxes that `value` is or holds, if they are new. A matrix made of known rows renames them.
    pub(super) fn name_boxes(&mut self, value: Value, name: Span) {
        let is_wanted = self.tracer.detail == Detail::Boxes && self.tracer.thread.is_in_focus;
        let Some((layout, columns, members)) = is_wanted.then(|| boxes_in(self, value)).flatten() else {
            return;
        };
        self.announce_resumption(name);
        self.review_boxes(name);
        let group =
            self.group(without_question_marks(&self.program.excerpt(name)), layout, columns, members[0]);
        let Boxes { values, groups, .. } = &mut self.tracer.boxes;
        let Some(first) = values.iter().position(|&it| it == members[0]) else {
            return self.add_group(group, members, name);
        };
        let rows = groups.iter_mut().find(|it| it.first == first && it.group.layout == Layout::Rows);
        if let Some(rows) = rows.filter(|_| layout == Layout::Matrix && values[first..].starts_with(&members))
        {
            rows.group = group.clone();
            let contents = self.tracer.boxes.shown[first..][..members.len()].to_vec();
            self.record(name, EventKind::Named { first, group, contents });
        }
    }

    /// The number of a box that has just changed. One that is not followed yet is from now on, if it has a `name`.
    pub(super) fn number_to_show(
        &mut self,
        target: Value,
        name: Option<String>,
        span: Span,
    ) -> Option<usize> {
        self.announce_resumption(span);
        self.tracer.boxes.number_of(target).or_else(|| {
            self.add_group(self.group(name?, Layout::Single, 1, target), vec![target], span);
            self.tracer.boxes.number_of(target)
        })
    }

    pub(super) fn show_assignment(&mut self, number: usize, old: Value, span: Span) {
        let (content, old_content) =
            (self.content_text(self.tracer.boxes.values[number]), self.held_text(old));
        self.show_content(number, None, content, Change::Assigned, span);
        self.tracer.boxes.remember(Assignment { number, key: None, old_content, time: self.tracer.time });
    }

    pub(super) fn show_table_change(
        &mut self,
        number: usize,
        key: String,
        value: Option<String>,
        span: Span,
    ) {
        let (content, key) = (self.content_text(self.tracer.boxes.values[number]), Some(key));
        let old_content = self.show_content(number, key.clone(), content, Change::Put(value), span);
        self.tracer.boxes.remember(Assignment { number, key, old_content, time: self.tracer.time });
    }

    /// Tells what failure has done to the boxes, and whatever else has happened to them unseen.
    pub(super) fn review_boxes(&mut self, span: Span) {
        if let Some(fork_time) = self.tracer.boxes.back_to.take() {
            self.take_back(fork_time, span);
            self.forget_groups(fork_time, span);
        }
        if self.tracer.is_in_focus() && std::mem::take(&mut self.tracer.boxes.has_unseen_changes) {
            for number in 0..self.tracer.boxes.values.len() {
                let content = self.content_text(self.tracer.boxes.values[number]);
                if content != self.tracer.boxes.shown[number] {
                    self.show_content(number, None, content, Change::Unseen, span);
                    self.tracer.boxes.complete_since = self.tracer.time;
                }
            }
        }
    }

    /// Goes through the assignments since a fork, newest first.
    fn take_back(&mut self, fork_time: u64, span: Span) {
        let mut kept: Vec<Assignment> = Vec::new();
        while let Some(it) = self.tracer.boxes.history.pop_if(|it| it.time > fork_time) {
            let boxes = &self.tracer.boxes;
            let (shown, is_shared) = (&boxes.shown[it.number], boxes.group_of(it.number).group.is_shared);
            if is_shared && kept.iter().all(|other| other.number != it.number) {
                self.show_content(it.number, None, shown.clone(), Change::Kept, span);
                // It is worth the same remark at an older fork.
                kept.push(Assignment { time: fork_time, ..it });
            } else if !is_shared && (it.old_content != *shown || it.key.is_some()) {
                self.show_content(it.number, it.key, it.old_content, Change::Restored, span);
            }
        }
        let boxes = &mut self.tracer.boxes;
        kept.retain(|it| boxes.group_of(it.number).time <= fork_time);
        boxes.history.extend(kept.into_iter().rev());
        boxes.has_unseen_changes |= fork_time < boxes.complete_since;
        boxes.complete_since = boxes.complete_since.min(fork_time);
    }

    /// Forgets the boxes that got their names since a fork.
    fn forget_groups(&mut self, fork_time: u64, span: Span) {
        let Boxes { values, shown, groups, .. } = &mut self.tracer.boxes;
        let older = groups.partition_point(|it| it.time <= fork_time);
        if let Some(&Named { first, .. }) = groups.get(older) {
            groups.truncate(older);
            values.truncate(first);
            shown.truncate(first);
            self.record(span, EventKind::Forgotten(first));
        }
    }

    /// Gives the content that was shown before.
    fn show_content(
        &mut self,
        number: usize,
        key: Option<String>,
        content: String,
        change: Change,
        span: Span,
    ) -> String {
        let Named { group, first, .. } = self.tracer.boxes.group_of(number);
        let (name, holder) = (group.member_name(number - first), group.holder);
        self.record(span, EventKind::Changed { number, name, holder, key, content: content.clone(), change });
        std::mem::replace(&mut self.tracer.boxes.shown[number], content)
    }

    fn group(&self, name: String, layout: Layout, columns: usize, member: Value) -> Group {
        let holder = self.holder(member);
        let is_shared = match holder {
            Holder::HashTable => hash_table::is_shared(&self.heap, member),
            _ => member.is_shared(),
        };
        Group { name, layout, columns, holder, is_shared }
    }

    fn add_group(&mut self, group: Group, members: Vec<Value>, span: Span) {
        let first = self.tracer.boxes.values.len();
        if first + members.len() > MAX_TRACED_BOXES {
            return;
        }
        let contents: Vec<String> = members.iter().map(|&it| self.content_text(it)).collect();
        let boxes = &mut self.tracer.boxes;
        boxes.values.extend(members);
        boxes.shown.extend(contents.iter().cloned());
        boxes.groups.push(Named { group: group.clone(), first, time: self.tracer.time });
        self.floor = self.heap.top();
        self.record(span, EventKind::Named { first, group, contents });
    }

    fn holder(&self, followed: Value) -> Holder {
        match self.heap.kind(followed) {
            Some(Kind::HashTable) => Holder::HashTable,
            _ if self.caption(self.heap.content(followed)).is_some() => Holder::Unknown,
            _ => Holder::Box,
        }
    }

    /// What to follow for `value`, if it is a box, a hash table or an unknown.
    pub(super) fn as_followed(&self, value: Value) -> Option<Value> {
        let is_followed = value.is_box() || self.heap.kind(value) == Some(Kind::HashTable);
        if is_followed { Some(value) } else { self.shown_box(value) }
    }
}

/// The layout, the number of columns and the boxes, if `value` is a box, or a row or grid of few enough.
pub fn boxes_in(runtime: &Runtime, value: Value) -> Option<(Layout, usize, Vec<Value>)> {
    let heap = &runtime.heap;
    let few = |members: &mut dyn Iterator<Item = Value>| {
        members.take(MAX_TRACED_BOXES + 1).map_while(|it| runtime.as_followed(it)).collect::<Vec<_>>()
    };
    let members_from =
        |first| few(&mut (first..heap.header(value).length()).map(|it| heap.member(value, it)));
    let first_row = heap.members(value).next().filter(|it| it.is_cell());
    let (layout, columns, members) = match (heap.kind(value), first_row) {
        _ if let Some(only) = runtime.as_followed(value) => (Layout::Single, None, vec![only]),
        (Some(Kind::Array), _) => (Layout::Row, None, members_from(0)),
        (Some(Kind::Matrix), _) => (Layout::Matrix, Some(heap.field(value, 1).as_index()), members_from(2)),
        (_, None) => (Layout::Row, None, few(&mut heap.members(value))),
        (_, Some(row)) => {
            let columns = few(&mut heap.members(row)).len();
            let rows =
                heap.members(value).take_while(|&row| heap.members(row).take(columns + 1).count() == columns);
            (Layout::Rows, Some(columns), few(&mut rows.flat_map(|row| heap.members(row))))
        }
    };
    (1..=MAX_TRACED_BOXES)
        .contains(&members.len())
        .then(|| (layout, columns.unwrap_or(members.len()), members))
}
