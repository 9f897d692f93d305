//! Turns a finished recording into code.

use std::cell::Cell;
use std::time::Instant;

use keelback_trace::*;
use keelback_traceopt::{Optimized, Request};

use crate::call::call;
use crate::heap;

use crate::recorder::Recorder;
use crate::report::Abort;
use crate::roots;
use crate::slot::{Slot, Slots};
use crate::state::Engine;
use crate::trees::{Exit, Unit};

/// The heap as the optimiser sees it, with the trace's constants held as roots.
struct Folder<'a> {
    engine: &'a Engine,
    kept: Slots,
    /// The collector may have run, so what the recorder observed may be no more.
    is_stale: Cell<bool>,
}

impl Heap for Folder<'_> {
    fn load(&self, object: u64, offset: usize, storage: Storage) -> u64 {
        let load = || heap::load(object.wrapping_add(offset as u64), storage);
        if storage == Storage::Ref && heap::can_move(load()) {
            self.is_stale.set(true);
            keelback_gc::collect_young();
        }
        load()
    }

    fn observed_length(&self, array: u64) -> Option<u64> {
        (!self.is_stale.get()).then(|| heap::length(array))
    }

    fn call(&mut self, id: CallId, args: &[u64]) -> Option<u64> {
        let info = &self.engine.loaded.program.calls[id];
        // Either would re-enter the JIT while the optimiser is at work.
        if info.effects.runs_portals || info.effects.can_invalidate {
            return None;
        }
        *self.is_stale.get_mut() |= info.effects.can_collect || info.result == Some(Kind::Ref);
        let outcome = roots::protect(&mut self.kept, || call(info, args));
        if info.result != Some(Kind::Ref) || outcome.exception != 0 {
            return (outcome.exception == 0).then_some(outcome.result);
        }
        self.kept.push(Slot::constant(Kind::Ref, outcome.result));
        if heap::can_move(outcome.result) {
            roots::protect(&mut self.kept, keelback_gc::collect_young);
        }
        self.kept.last().map(|result| result.bits)
    }

    fn add_variant(&mut self, base: LoopId, params: &[Kind]) -> Option<LoopId> {
        self.engine.add_variant(base, params)
    }
}

impl Engine {
    /// It can collect.
    pub fn compile(&self, recorder: &mut Recorder) -> Result<(), Abort> {
        if recorder.backoff.awaits_settling() && !recorder.folded_calls_are_unchanged() {
            return Err(Abort::Unsettled);
        }
        let started = Instant::now();
        if recorder.constant_objects().any(heap::can_move) {
            roots::protect(recorder, keelback_gc::collect_young);
        }
        let (origin, target) = (recorder.origin, recorder.target);
        let id = self.trees.borrow().next_id();
        self.check_premises(recorder)?;
        self.verify(&recorder.trace);
        let stub = self.loops.borrow()[target].code.filter(|_| origin == Origin::Entry(target));
        stub.into_iter().for_each(|stub| self.retire(stub));
        let mut optimized = self.optimize(recorder, id)?;
        self.verify(&optimized.trace);
        let optimized_at = Instant::now();

        let program = &self.loaded.program;
        let size = self.check_premises(recorder).and_then(|()| {
            if optimized.never_repeats && self.loops.borrow_mut()[target].spend_retrace() {
                return Err(Abort::UnusualTurn);
            }
            let mut backend = self.backend.borrow_mut();
            backend.compile(program, &optimized.trace, id, origin).map_err(|_| Abort::NoRoom)
        });
        let size = size.inspect_err(|_| self.optimizer.borrow_mut().forget(id))?;
        let times = [optimized_at - started, optimized_at.elapsed()];
        self.jit.statistics.borrow_mut().add_unit(origin, &optimized, size, times);

        self.measure_function(recorder, &optimized.trace);

        self.add_unit(recorder, &mut optimized, id);
        self.loops.borrow_mut().now += 1;

        if origin == Origin::Entry(target) {
            self.set_code(target, id);
            self.jit.note_compiled_loop();
        }
        self.log_unit(recorder, &optimized.trace, id);
        self.profile_unit(recorder, &optimized, id, size);
        Ok(())
    }

    /// Enters new code in its tree, with all that it depends on.
    fn add_unit(&self, recorder: &Recorder, optimized: &mut Optimized, id: UnitId) {
        let mut mentions = recorder.mentioned_loops();
        for inst in &optimized.trace.insts {
            if let Op::CallLoop(variant) | Op::Jump(variant) = inst.op
                && !mentions.contains(&variant)
            {
                mentions.push(variant);
            }
        }
        let mut trees = self.trees.borrow_mut();
        let (tree, promotion) = match recorder.origin {
            Origin::Entry(_) => (id, None),
            Origin::Bridge(exit) => {
                trees.joins(exit.unit).add_bridge(&recorder.crossings, recorder.guards);
                let promotion =
                    self.optimizer.borrow().promoted(exit).map(|_| trees.first_promotion(exit));
                (trees.unit(exit.unit).tree, promotion)
            }
        };
        let goes_to = match optimized.trace.insts.last().map(|inst| inst.op) {
            Some(Op::Goto(unit)) if unit != id => Some(trees.unit(unit).tree),
            _ => None,
        };
        trees.insert(Unit {
            exits: vec![Exit::default(); optimized.trace.snapshots.len()],
            references: std::mem::take(&mut optimized.references),
            watches: recorder.watched_fields(),
            mentions,
            goes_to: goes_to.filter(|&other| other != tree),
            promotion,
            ..Unit::new(tree, recorder.target)
        });
    }

    /// Decides what is tried next, and how soon, once a recording is over.
    pub fn conclude(&self, recorder: &Recorder, status: Result<(), Abort>) {
        if let (Err(Abort::Duplication | Abort::UnusualTurn), Origin::Bridge(exit)) =
            (status, recorder.origin)
        {
            let tree = self.trees.borrow().unit(exit.unit).tree;
            self.retire(tree);
        }
        if let Err(Abort::LeftLoop | Abort::LongLoop | Abort::UnusualTurn) = status {
            // The next turn is likely to do better.
            self.reheat(recorder.target);
        }
        let is_cured = match status {
            Err(Abort::TooLong) => self.shorten(recorder),
            Err(Abort::Duplication | Abort::UnusualTurn | Abort::LongLoop) => true,
            _ => status.is_ok(),
        };
        self.with_backoff(recorder.origin, |backoff| {
            backoff.end();
            if !is_cured {
                backoff.fail();
            }
        });
    }

    /// The program ran while the trace was recorded, and may have undone what the trace relies on.
    fn check_premises(&self, recorder: &Recorder) -> Result<(), Abort> {
        let has_parent = match recorder.origin {
            Origin::Entry(_) => true,
            Origin::Bridge(exit) => self.trees.borrow().unit(exit.unit).valid,
        };
        if has_parent && recorder.folded_fields_are_unchanged() {
            Ok(())
        } else {
            Err(Abort::Invalidated)
        }
    }

    fn optimize(&self, recorder: &Recorder, unit: UnitId) -> Result<Optimized, Abort> {
        let kept = recorder.constant_objects().map(|it| Slot::constant(Kind::Ref, it)).collect();
        let mut folder = Folder { engine: self, kept, is_stale: Cell::new(false) };
        let Recorder { trace, observed, origin, target, .. } = recorder;
        let passes = self.params(*target).enable_opts;
        let request = Request { trace, observed, unit, origin: *origin, passes };
        // Finalizers could re-enter the JIT from a call that is folded.
        let optimize =
            || self.optimizer.borrow_mut().optimize(&self.loaded.program, &mut folder, request);
        keelback_gc::without_finalizers(optimize).map_err(|_| Abort::Contradiction)
    }

    fn verify(&self, trace: &Trace) {
        let program = &self.loaded.program;
        if keelback_runtime::stress().verify
            && let Err(reason) = trace.verify(program)
        {
            panic!("a trace is malformed: {reason}\n{}", trace.display(program));
        }
    }
}
