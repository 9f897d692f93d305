//! Which calls of portals traces follow.
//!
//! Following a call lets its frame and arguments stay virtual, so every call is followed until
//! that is seen to cost too much. The cost is tail duplication: a bridge from a guard inside the
//! callee must trace the rest of its callers again, with guards that then get bridges of their own.

use keelback_trace::LoopId;

use crate::recorder::Recorder;
use crate::report::Abort;
use crate::state::Engine;

/// What is known of a loop as a callee. Lengths are in guards, which unlike operations depend
/// little on how the interpreter is written.
#[derive(Clone, Copy, Default)]
pub struct Callee {
    /// It made a trace too long, or it recurses deeply.
    banned: bool,
    /// A trace has seen it make many turns.
    turns_long: bool,
    /// The most that following it has taken.
    length: usize,
    /// How much bridges that began inside it have recorded after it returned.
    duplicated: usize,
}

/// A portal's frame, as a trace saw it.
pub struct Visit {
    pub callee: LoopId,
    /// How many guards the trace had when it made the call, unless it began inside.
    pub entered: Option<usize>,
    pub left: usize,
}

impl Callee {
    /// The shorter a function, the more a call costs beside it, and the more it may duplicate.
    fn duplicates_too_much(self, (l, d): (usize, usize)) -> bool {
        self.duplicated * self.length.min(l).pow(2) >= d * l.pow(2)
    }
}

impl Engine {
    pub fn is_followed(&self, target: LoopId) -> bool {
        let p = self.params(target);
        let callee = self.loops.borrow()[target].callee;
        !callee.banned && !callee.duplicates_too_much((p.xl as usize, p.xd as usize))
    }

    /// Whether an inner loop that has made this many turns may be about to end.
    pub fn may_be_short(&self, target: LoopId, turns: u32, limit: u32) -> bool {
        let callee = &mut self.loops.borrow_mut()[target].callee;
        callee.turns_long |= turns >= limit;
        !callee.turns_long
    }

    /// Says whether that is news.
    pub fn stop_following(&self, target: LoopId) -> bool {
        !std::mem::replace(&mut self.loops.borrow_mut()[target].callee.banned, true)
    }

    /// Learns from the calls that a trace has followed, and refuses it if it is a bridge in a tree
    /// that should have made one of them.
    pub fn review_calls(&self, recorder: &Recorder) -> Result<(), Abort> {
        let p = recorder.params;
        let mut loops = self.loops.borrow_mut();
        let mut status = Ok(());
        for &Visit { callee, entered, left } in &recorder.visits {
            let callee = &mut loops[callee].callee;
            callee.length = callee.length.max(left - entered.unwrap_or(0));
            if entered.is_none() {
                callee.duplicated += recorder.guards - left;
                if callee.duplicates_too_much((p.xl as usize, p.xd as usize)) {
                    status = Err(Abort::Duplication);
                }
            }
        }
        status
    }

    /// After a trace was too long, makes the next one call the longest function that it followed.
    /// Says whether there was one.
    pub fn shorten(&self, recorder: &Recorder) -> bool {
        let lengths =
            recorder.visits.iter().filter_map(|it| Some((it.left - it.entered?, it.callee)));
        lengths.max().is_some_and(|(_, callee)| self.stop_following(callee))
    }
}
