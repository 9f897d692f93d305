//! Finds what an exit needs. The same walk lists an exit's values for the back end and gives them
//! their meaning when it is replayed, so the list is never stored.

use keelback_trace::Val;

use super::{Exit, FrameId, History, Time};

#[derive(Default)]
pub struct Walker {
    /// For each variable, the last walk that met it and its index in `live` or `virtuals`.
    marks: Vec<(u32, u32)>,
    walk: u32,
    time: Time,
    /// The variables that exist at run time, in the order in which they were met.
    pub live: Vec<Val>,
    pub virtuals: Vec<Val>,
    /// Whether a frame holds the exit's condition.
    pub(super) met_condition: bool,
}

impl Walker {
    pub fn start(&mut self, history: &History, time: Time) {
        if self.walk == u32::MAX {
            *self = Walker::default();
        }
        if self.marks.len() < history.lives.len() {
            self.marks.resize(2 * history.lives.len(), (0, 0));
        }
        (self.walk, self.time, self.met_condition) = (self.walk + 1, time, false);
        self.live.clear();
        self.virtuals.clear();
    }

    #[inline]
    pub fn visit(&mut self, history: &History, value: Val) {
        if value.is_constant() || self.marks[value.index()].0 == self.walk {
            return;
        }
        let life = &history.lives[value.index()];
        if life.constant_since > self.time {
            let is_virtual = life.contents.is_some() && self.time < life.real_since;
            let list = if is_virtual { &mut self.virtuals } else { &mut self.live };
            self.marks[value.index()] = (self.walk, list.len() as u32);
            list.push(value);
        }
    }

    /// Visits all that the virtual objects met so far reach.
    pub fn close(&mut self, history: &History) {
        let mut next = 0;
        while let Some(object) =
            self.virtuals.get(next).and_then(|&it| history.virtual_at(it, self.time))
        {
            self.visit(history, object.size);
            for slot in history.slots_at(object, self.time) {
                self.visit(history, slot.value);
            }
            next += 1;
        }
    }

    /// Its index in `live` or in `virtuals`, if it was met.
    pub fn index_of(&self, value: Val) -> Option<usize> {
        let (walk, index) = self.marks[value.index()];
        (walk == self.walk).then_some(index as usize)
    }

    /// The state of the interpreter at an exit.
    pub(super) fn walk_state(&mut self, history: &History, exit: &Exit) {
        self.start(history, exit.time);
        if exit.fatal {
            return;
        }
        self.visit_frames(history, exit, exit.frame);
        if let Some(arguments) = exit.retreat.expand() {
            self.visit_frames(history, exit, arguments);
        }
        for store in &history.stores[exit.stores.range()] {
            for value in [store.object, store.index, store.value] {
                self.visit(history, value);
            }
        }
        self.close(history);
    }

    fn visit_frames(&mut self, history: &History, exit: &Exit, innermost: FrameId) {
        let mut next = Some(innermost);
        while let Some(frame) = next.map(|id| &history.frames[id]) {
            for &value in &history.values[frame.values.range()] {
                match exit.condition {
                    Some(condition) if condition.value == value => {
                        self.met_condition = true;
                        condition.args.into_iter().for_each(|arg| self.visit(history, arg));
                    }
                    _ => self.visit(history, value),
                }
            }
            next = frame.parent.expand();
        }
    }

    /// The values that follow the state, which are settled only once the trace is complete.
    pub fn walk_extras(&mut self, history: &History, exit: &Exit) {
        if !exit.fatal {
            let spares = history.spares.iter().filter(|spare| spare.during.contains(&exit.time));
            for value in exit.promoted.into_iter().chain(spares.map(|spare| spare.value)) {
                self.visit(history, value);
            }
        }
    }

    pub(super) fn walk_exit(&mut self, history: &History, exit: &Exit) {
        self.walk_state(history, exit);
        self.walk_extras(history, exit);
    }
}
