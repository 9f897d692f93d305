//! Takes one trace from its start to its end: which sweeps it gets, and where it goes on.

use keelback_trace::{ExitId, Heap, LoopId, Op, Program, Trace, UnitId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::context::Context;
use crate::loops::{Carry, Contract, PeelFailure};
use crate::passes::Pass;
use crate::resume::{Form, History};
use crate::{Optimized, Optimizer, Outcome, Request};

pub type Contracts = FxHashMap<LoopId, (UnitId, Contract)>;
pub type Finished = (Optimized, History, Option<Contract>);

impl Optimizer {
    pub(crate) fn optimize_entry(
        &mut self,
        program: &Program,
        heap: &mut dyn Heap,
        request: Request,
        target: LoopId,
    ) -> Outcome<Finished> {
        let expansion = self.variants.signature(target).map(|signature| {
            let mut trace = Trace::default();
            signature.open(&mut trace);
            signature.expand(&mut trace);
            trace
        });
        let end = request.trace.insts.last().map(|inst| inst.op);
        let base = self.variants.base(target);
        let is_loop = end == Some(Op::Jump(base));
        // Each attempt to peel the loop carries less round it than the one before.
        let mut carry = (is_loop && request.passes.has(Pass::Unroll)).then_some(Carry::Stores);
        let mut never_repeats = false;
        loop {
            let start = expansion.as_ref().map_or(request, |trace| Request {
                trace,
                observed: &[],
                ..request
            });
            let mut context = Context::new(program, heap, &mut self.variants, start);
            context.history.home = Some(target);
            if expansion.is_some() {
                context.sweep()?;
                context.go_on_with(request);
            }
            context.note_steady_inputs(is_loop);
            context.sweep()?;
            // A variant whose objects all escape in one turn would only repeat its loop's peeled
            // code, and on the path of the first turn, which is often an unusual one.
            let joins_base = base != target
                && self.contracts.contains_key(&base)
                && !context.ends_with_virtuals();
            let Some(attempt) = carry.filter(|_| context.is_worth_peeling() && !joins_base) else {
                context.end(&self.contracts);
                let (optimized, history, contract) = context.finish();
                return Ok((Optimized { never_repeats, ..optimized }, history, contract));
            };
            carry = match context.peel(attempt) {
                Ok(()) => return Ok(context.finish()),
                Err(PeelFailure::Misfit) => attempt.less(),
                Err(PeelFailure::NeverRepeats) => {
                    never_repeats = true;
                    None
                }
            };
        }
    }

    pub(crate) fn optimize_bridge(
        &mut self,
        program: &Program,
        heap: &mut dyn Heap,
        request: Request,
        exit: ExitId,
    ) -> Outcome<Finished> {
        let (parent, walker) = (self.histories.of(exit), self.walker.get_mut());
        let retreat = parent.retreat(exit.snapshot, walker);
        let request =
            retreat.as_ref().map_or(request, |trace| Request { trace, observed: &[], ..request });
        let mut context = Context::new(program, heap, &mut self.variants, request);
        context.history.home = parent.home;
        context.inherit(parent, exit.snapshot, walker)?;
        context.note_steady_inputs(false);
        context.sweep()?;
        if retreat.is_some() {
            context.end_as_recorded();
        } else {
            context.end(&self.contracts);
        }
        Ok(context.finish())
    }
}

impl Context<'_> {
    fn ends_with_virtuals(&mut self) -> bool {
        self.end_operands().into_iter().any(|argument| self.is_virtual(argument))
    }

    /// Ends a jump where it allocates least: at a label if one fits, or else at the start of a
    /// variant of the loop or of the loop itself.
    fn end(&mut self, contracts: &Contracts) {
        let Op::Jump(base) = self.recorded_end().op else { return self.end_as_recorded() };
        let mut tried = SmallVec::<[LoopId; 3]>::new();
        let mut join = |context: &mut Context, target: LoopId| {
            let contract = contracts.get(&target).filter(|_| !tried.contains(&target));
            tried.push(target);
            contract.is_some_and(|(unit, contract)| context.join(*unit, contract))
        };
        let home = self.history.home.filter(|&home| self.variants.base(home) == base);
        let args = self.end_operands();
        // The loop's own label would have a frame allocated.
        let has_array = self
            .reach(args)
            .virtuals
            .iter()
            .any(|&it| matches!(self.form(it), Some(Form::Array(_))));
        if home.is_some_and(|home| join(self, home)) || !has_array && join(self, base) {
            return;
        }
        let (target, _) = self.pass_to_jump(base);
        if !join(self, target) {
            // A join that failed may have forced some of the arguments.
            let (target, args) = self.pass_to_jump(base);
            self.push(Op::Jump(target), &args);
        }
    }
}
