//! Objects with finalizers, which are old from birth.

use std::collections::VecDeque;

use crate::marking::Marker;
use crate::session::heap;
use crate::{Ref, Types};

#[derive(Default)]
pub(crate) struct Finalizers {
    /// Not yet found unreachable, oldest first.
    watched: Vec<Ref>,
    /// Each lives, reached or not, for as long as the object in its first field is reached.
    guardians: Vec<Ref>,
    /// Kept alive until their finalizers have run.
    pub pending: VecDeque<Ref>,
    running: bool,
}

enum Visit {
    Enter(Ref),
    Leave(Ref),
}

impl Finalizers {
    pub fn watch(&mut self, object: Ref) {
        self.watched.push(object);
    }

    /// Turns a watched object into a guardian.
    pub fn guard(&mut self, object: Ref) {
        let place = self.watched.iter().rposition(|&watched| watched == object);
        self.guardians.extend(place.map(|place| self.watched.remove(place)));
    }

    /// Queues the objects that marking missed, and marks all that they lead to. Outside cycles, an
    /// object is finalized before those that it refers to.
    pub fn queue_the_unreached(&mut self, marker: &Marker, types: Types) {
        let is_orphan = |guardian: &mut Ref| !guardian.link().has(marker.mark);
        self.watched.extend(self.guardians.extract_if(.., is_orphan));
        for &guardian in &self.guardians {
            marker.try_mark(guardian);
        }
        let unreached = self.watched.extract_if(.., |object| !object.has(marker.mark));
        let mut stack: Vec<Visit> = unreached.map(Visit::Enter).collect();
        let mut due: rustc_hash::FxHashSet<Ref> = stack.iter().map(Visit::object).collect();
        let mut postorder = Vec::new();
        while let Some(visit) = stack.pop() {
            match visit {
                Visit::Enter(object) if marker.try_mark(object) => {
                    if due.remove(&object) {
                        stack.push(Visit::Leave(object));
                    }
                    types.each_ref(object, |offset| stack.push(Visit::Enter(object.read(offset))));
                }
                Visit::Enter(_) => {}
                Visit::Leave(object) => postorder.push(object),
            }
        }
        self.pending.extend(postorder.into_iter().rev());
    }
}

impl Visit {
    fn object(&self) -> Ref {
        let (Visit::Enter(object) | Visit::Leave(object)) = self;
        *object
    }
}

/// Says whether any finalizer ran. One that allocates does not start another.
#[inline]
pub(crate) fn run_pending() -> bool {
    if heap().finalizers.pending.is_empty() || heap().finalizers.running {
        return false;
    }
    heap().finalizers.running = true;
    while let Some(object) = heap().finalizers.pending.pop_front() {
        let finalize = heap().hooks.finalize;
        finalize(object);
    }
    heap().finalizers.running = false;
    true
}

/// Does something during which finalizers wait, although compiled code may allocate.
pub fn without_finalizers<R>(action: impl FnOnce() -> R) -> R {
    let was_running = std::mem::replace(&mut heap().finalizers.running, true);
    let result = action();
    heap().finalizers.running = was_running;
    result
}
