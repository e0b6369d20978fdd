//! The boxes that the tracer follows, and the names that the program has for them.

use super::{Change, Detail, EventKind, Group, Layout};
use crate::limits::MAX_TRACED_BOXES;
use crate::runtime::{Position, Runtime};
use crate::source::Span;
use crate::value::{Heap, Kind, Value};

#[derive(Clone, Default)]
pub struct Boxes {
    /// By number. The collector keeps these, and failure does not free them.
    pub values: Vec<Value>,
    states: Vec<State>,
    /// Each with the number of its first box, and the time at which it got its name.
    groups: Vec<(Group, usize, u64)>,
}

#[derive(Clone)]
struct State {
    shown: String,
    /// Going back to a fork from before this time may change the box, or is worth a remark.
    assigned_time: u64,
}

impl Runtime {
    /// Names the boxes that `value` is or holds, if they are new. A matrix made of known rows renames them.
    pub(super) fn name_boxes(&mut self, value: Value, name: Span) {
        let found = (self.tracer.detail == Detail::Boxes).then(|| boxes_in(&self.heap, value));
        let Some((layout, columns, members)) = found.flatten() else { return };
        self.announce_resumption(name);
        let is_shared = self.heap.header(members[0]).is_kind(Kind::SharedBox);
        let group = Group { name: self.program.excerpt(name), layout, columns, is_shared };
        let Boxes { values, groups, .. } = &self.tracer.boxes;
        let Some(first) = values.iter().position(|&it| it == members[0]) else {
            return self.add_group(group, members, name);
        };
        let is_same_rows =
            |(known, start, _): &(Group, usize, u64)| *start == first && known.layout == Layout::Rows;
        if let Some(index) = groups
            .iter()
            .position(is_same_rows)
            .filter(|_| layout == Layout::Matrix && values[first..].starts_with(&members))
        {
            self.tracer.boxes.groups[index].0 = group.clone();
            self.record(name, EventKind::Named { first, group, contents: self.contents(&members) });
        }
    }

    pub(super) fn note_assignment(&mut self, target: Value, at: Position) {
        let is_librarys_own = self.heap.header(target).tag() == 1;
        if self.tracer.detail < Detail::Boxes || is_librarys_own {
            return;
        }
        let (span, content) = (self.user_span(at), self.glimpse(self.heap.field(target, 0)));
        self.announce_resumption(span);
        let number = self.tracer.boxes.values.iter().position(|&it| it == target);
        let Some(number) = number else {
            let is_shared = self.heap.header(target).is_kind(Kind::SharedBox);
            let group =
                Group { name: self.program.excerpt(span), layout: Layout::Single, columns: 1, is_shared };
            let known = self.tracer.boxes.values.len();
            self.add_group(group, vec![target], span);
            if self.tracer.boxes.values.len() > known {
                self.note_assignment(target, at);
            }
            return;
        };
        self.record(span, self.change(number, content.clone(), Change::Assigned));
        self.tracer.boxes.states[number] = State { shown: content, assigned_time: self.tracer.time };
    }

    /// After failure: says what has become of the boxes that were assigned since the fork, as the
    /// heap has it, and forgets those that got their names since.
    pub(super) fn review_boxes(&mut self, span: Span) {
        let fork_time = self.tracer.resumed_time;
        for number in 0..self.tracer.boxes.values.len() {
            let (target, state) = (self.tracer.boxes.values[number], &self.tracer.boxes.states[number]);
            if state.assigned_time <= fork_time {
                continue;
            }
            let content = self.glimpse(self.heap.field(target, 0));
            if self.heap.header(target).is_kind(Kind::SharedBox) {
                self.record(span, self.change(number, content.clone(), Change::Kept));
            } else if content != state.shown {
                self.record(span, self.change(number, content.clone(), Change::Restored));
            }
            self.tracer.boxes.states[number] = State { shown: content, assigned_time: fork_time };
        }
        let Boxes { values, states, groups } = &mut self.tracer.boxes;
        let older = groups.partition_point(|&(_, _, time)| time <= fork_time);
        if let Some(&(_, first, _)) = groups.get(older) {
            groups.truncate(older);
            values.truncate(first);
            states.truncate(first);
            self.record(span, EventKind::Forgotten(first));
        }
    }

    fn add_group(&mut self, group: Group, members: Vec<Value>, span: Span) {
        let first = self.tracer.boxes.values.len();
        if first + members.len() > MAX_TRACED_BOXES {
            return;
        }
        let contents = self.contents(&members);
        let boxes = &mut self.tracer.boxes;
        boxes.values.extend(members);
        boxes.states.extend(contents.iter().map(|it| State { shown: it.clone(), assigned_time: 0 }));
        boxes.groups.push((group.clone(), first, self.tracer.time));
        self.floor = self.heap.top();
        self.record(span, EventKind::Named { first, group, contents });
    }

    fn contents(&self, boxes: &[Value]) -> Vec<String> {
        boxes.iter().map(|&it| self.glimpse(self.heap.field(it, 0))).collect()
    }

    fn change(&self, number: usize, content: String, change: Change) -> EventKind {
        let groups = &self.tracer.boxes.groups;
        let (group, first, _) = &groups[groups.partition_point(|&(_, first, _)| first <= number) - 1];
        EventKind::Changed { number, name: group.member_name(number - first), content, change }
    }
}

/// The layout, the number of columns and the boxes, if `value` is a box, or a row or grid of few enough.
fn boxes_in(heap: &Heap, value: Value) -> Option<(Layout, usize, Vec<Value>)> {
    let is_box = |value: Value| matches!(heap.kind(value), Some(Kind::SharedBox | Kind::NonsharedBox));
    let few = |members: &mut dyn Iterator<Item = Value>| {
        members.take(MAX_TRACED_BOXES + 1).take_while(|&it| is_box(it)).collect::<Vec<_>>()
    };
    let first_row = heap.members(value).next().filter(|it| it.is_cell());
    let (layout, columns, members) = match (heap.kind(value), first_row) {
        _ if is_box(value) => (Layout::Single, None, vec![value]),
        (Some(Kind::Array), _) => (Layout::Row, None, few(&mut heap.fields(value).iter().copied())),
        (Some(Kind::Matrix), _) => (
            Layout::Matrix,
            Some(heap.field(value, 1).as_index()),
            few(&mut heap.fields(value)[2..].iter().copied()),
        ),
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
