//! Which calls of portals traces follow.
//!
//! Following a call lets its frame and arguments stay virtual, so every call is followed until
//! that is seen to cost too much. The cost is tail duplication: a bridge from a guard inside the
//! callee must trace the rest of its callers again, with guards that then get bridges of their own.

use keelback_trace::{LoopId, Origin, Trace};

use crate::recorder::Recorder;
use crate::report::Abort;
use crate::state::Engine;

// Lengths are in guards, which unlike operations depend little on how the interpreter is written.

/// How much a function of at least [`LONG`] may duplicate before it is called instead. A tree
/// that has needed one cut is likely to need more, and each throws away all its code.
const MAX_DUPLICATED: [usize; 3] = [1000, 250, 120];
const LONG: usize = 40;
/// The most that one bridge counts for, so that one long tail decides nothing.
const MAX_TAIL: usize = 334;
/// A function is *branchy* if its own tree has so many bridges, and it has so many guards.
const BRANCHY: (usize, usize) = (3, 20);
/// A trace this long has much to duplicate, and so calls branchy functions.
const LONG_TRACE: usize = 100;
/// A function is *tiny* if a call of it takes no more optimised operations than this on average.
const TINY: usize = 16;
/// An inner loop is followed while it ends within so many turns and so many guards.
const SHORT_LOOP: (u32, usize) = (3, 64);

/// What is known of a loop as a callee.
#[derive(Clone, Copy, Default)]
pub struct Callee {
    /// It made a trace too long.
    banned: bool,
    /// A trace has seen it go on for long.
    runs_long: bool,
    /// The most that following or tracing it has taken.
    length: usize,
    /// How many bridges have been recorded in its own trees.
    bridges: usize,
    /// The optimised operations of its own traces that follow its recursion, and their frames of it.
    operations: usize,
    frames: usize,
    /// How much bridges that began inside it have recorded after it returned.
    duplicated: usize,
    /// When that grew too much. Older trees that follow it are traced anew if they need a bridge.
    cut_at: Option<u64>,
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
    fn duplicates_too_much(self, cuts: usize) -> bool {
        let limit = MAX_DUPLICATED[cuts.min(MAX_DUPLICATED.len() - 1)];
        self.duplicated * self.length.min(LONG).pow(2) >= limit * LONG.pow(2)
    }
}

impl Engine {
    pub fn is_followed(&self, target: LoopId, recorder: &Recorder) -> bool {
        let loops = self.loops.borrow();
        let callee = loops[target].callee;
        let is_wary = loops[recorder.target].cuts > 0 || recorder.guards >= LONG_TRACE;
        let is_branchy = callee.bridges >= BRANCHY.0 && callee.length >= BRANCHY.1;
        !(callee.banned || callee.cut_at.is_some() || is_wary && is_branchy)
    }

    /// How many levels of a recursive function a trace follows. Calls are most of a tiny one's cost.
    pub fn recursion_limit(&self, target: LoopId, recorder: &Recorder) -> i64 {
        let Callee { operations, frames, .. } = self.loops.borrow()[target].callee;
        let is_tiny = operations < TINY * frames;
        recorder.params.max_unroll_recursion.saturating_add(is_tiny.into())
    }

    /// Learns how large a function is from a trace in one of its trees.
    pub fn measure_function(&self, recorder: &Recorder, optimized: &Trace) {
        let function = self.base_of(recorder.target);
        let is_inner =
            |visit: &&Visit| visit.callee == function && visit.left > visit.entered.unwrap_or(0);
        let inner_frames = recorder.visits.iter().filter(is_inner).count();
        if inner_frames > 0 {
            let callee = &mut self.loops.borrow_mut()[function].callee;
            callee.operations += optimized.insts.len() - optimized.input_count();
            callee.frames += 1 + inner_frames;
        }
    }

    /// Whether no trace has seen an inner loop go on for long.
    pub fn may_be_short(&self, target: LoopId) -> bool {
        !self.loops.borrow()[target].callee.runs_long
    }

    /// Notes that an inner loop has taken this many turns and guards, and says whether that is the
    /// first sign of its being long.
    pub fn proves_long(&self, target: LoopId, turns: u32, length: usize) -> bool {
        let callee = &mut self.loops.borrow_mut()[target].callee;
        let is_long = turns >= SHORT_LOOP.0 || length >= SHORT_LOOP.1;
        is_long && !std::mem::replace(&mut callee.runs_long, true)
    }

    /// Learns from the calls that a trace has followed, and refuses it if it is a bridge in a tree
    /// that should have made one of them.
    pub fn review_calls(&self, recorder: &Recorder) -> Result<(), Abort> {
        let mut loops = self.loops.borrow_mut();
        for &Visit { callee, entered, left } in &recorder.visits {
            let callee = &mut loops[callee].callee;
            callee.length = callee.length.max(left - entered.unwrap_or(0));
        }
        let own = &mut loops[recorder.target].callee;
        match recorder.origin {
            Origin::Entry(_) => own.length = own.length.max(recorder.guards),
            Origin::Bridge(_) => own.bridges += 1,
        }
        let resumed = || recorder.visits.iter().filter(|visit| visit.entered.is_none());
        let compiled_at = Some(loops[recorder.target].compiled_at);
        if resumed().any(|visit| loops[visit.callee].callee.cut_at >= compiled_at) {
            return Err(Abort::Duplication);
        }
        for visit in resumed() {
            loops[visit.callee].callee.duplicated += (recorder.guards - visit.left).min(MAX_TAIL);
        }
        let cuts = loops[recorder.target].cuts;
        let callees = resumed().map(|visit| (visit.callee, loops[visit.callee].callee));
        let culprits =
            callees.filter(|(_, it)| it.cut_at.is_none() && it.duplicates_too_much(cuts));
        let Some((longest, _)) = culprits.max_by_key(|(_, it)| it.length) else { return Ok(()) };
        // One cut may be enough, so the others start afresh.
        resumed().for_each(|visit| loops[visit.callee].callee.duplicated = 0);
        loops[recorder.target].cuts += 1;
        loops[longest].callee.cut_at = Some(loops.now);
        Err(Abort::Duplication)
    }

    /// After a trace was too long, makes the next one call the longest function that it followed.
    /// Says whether there was one.
    pub fn shorten(&self, recorder: &Recorder) -> bool {
        let lengths =
            recorder.visits.iter().filter_map(|it| Some((it.left - it.entered?, it.callee)));
        let ban = |callee: LoopId| {
            !std::mem::replace(&mut self.loops.borrow_mut()[callee].callee.banned, true)
        };
        lengths.max().is_some_and(|(_, callee)| ban(callee))
    }
}
