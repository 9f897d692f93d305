//! The variants of loops, through which traces pass each other virtual objects.
//!
//! Tracing a variant costs as much as tracing its loop did. So a variant starts as a *stub*, which
//! builds the objects, jumps to the loop and counts; its guard fails once the variant is hot.

use std::cell::Cell;
use std::rc::Rc;

use keelback_trace::*;

use crate::control::Step;
use crate::machine::Machine;
use crate::state::Engine;
use crate::trees::Unit;

pub struct Variant {
    pub base: LoopId,
    /// The calls until it is hot. The stub has its address.
    countdown: Rc<Cell<i64>>,
}

impl Engine {
    pub fn add_variant(&self, base: LoopId, params: &[Kind]) -> Option<LoopId> {
        let threshold = Some(self.params(base).variant_threshold).filter(|&it| it > 0)?;
        let variant = Variant { base, countdown: Rc::new(Cell::new(threshold)) };
        let id = self.loops.borrow_mut().insert_variant(variant);
        self.backend.borrow_mut().declare(id, params);
        Some(id)
    }

    /// The loop itself, unless it is a variant.
    pub fn base_of(&self, target: LoopId) -> LoopId {
        self.loops.borrow()[target].variant.as_ref().map_or(target, |variant| variant.base)
    }

    /// Has a loop or a variant that has no code traced when it is next reached.
    pub fn reheat(&self, target: LoopId) {
        let entry = &self.loops.borrow()[target];
        match &entry.variant {
            Some(variant) if entry.code.is_none() => variant.countdown.set(0),
            Some(_) => {}
            None => self.jit.counters.borrow().reheat(entry.hash),
        }
    }

    /// Runs a variant that has no code, or whose stub has been left.
    pub fn call_variant(&'static self, target: LoopId, args: &[u64]) -> Step {
        let countdown = self.loops.borrow()[target].variant.as_ref().map(|it| it.countdown.clone());
        let countdown = countdown.expect("it is a variant");
        let is_hot = countdown.get() <= 0;
        if is_hot {
            countdown.set(self.params(target).variant_threshold);
        }
        if !self.has_code(target) {
            self.compile_stub(target, countdown.as_ptr() as u64);
        }
        let traces = is_hot && self.loops.borrow_mut()[target].backoff.begin();
        if traces {
            self.prepare_to_record(target);
        }
        Machine::with(self, |machine| machine.run_variant(target, args, traces))
    }

    /// If there is no room for it, each call of the variant comes here.
    fn compile_stub(&self, target: LoopId, countdown: u64) {
        let mut stub = Trace::default();
        self.optimizer.borrow().expand_variant(target, &mut stub, |stub| {
            let values = stub.add_span((0..stub.insts.len()).map(Val::of_inst));
            let exit =
                stub.snapshots.push(Snapshot { parent: None, place: 0, values, fatal: false });
            let [address, zero, one] = [countdown, 0, 1].map(|it| stub.add_constant(Kind::Int, it));
            let mut int = |op, args: &[Val]| stub.push(op, args, Some(Kind::Int), None);
            let before = int(Op::RawLoad(Storage::I64), &[address, zero]);
            let after = int(Op::Scalar(Scalar::IntSub), &[before, one]);
            stub.push(Op::RawStore(Storage::I64), &[address, zero, after], None, None);
            let is_cold =
                stub.push(Op::Scalar(Scalar::IntLt), &[zero, after], Some(Kind::Int), None);
            stub.push(Op::Guard(Test::True), &[is_cold], None, Some(exit));
        });
        let (id, program) = (self.trees.borrow().next_id(), &self.loaded.program);
        if self.backend.borrow_mut().compile(program, &stub, id, Origin::Entry(target)).is_ok() {
            let objects = stub.constants.iter().filter(|it| it.kind == Kind::Ref && it.bits != 0);
            self.trees.borrow_mut().insert(Unit {
                is_stub: true,
                references: objects.map(|object| object.bits).collect(),
                mentions: vec![self.base_of(target)],
                ..Unit::new(id, target)
            });
            self.set_code(target, id);
        }
    }
}
