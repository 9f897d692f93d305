//! Calls, the exceptions that come out of them, and the stack checks that go before them.

use keelback_abi::heap::Helper;
use keelback_abi::jit;
use keelback_abi::object::WORD;
use keelback_abi::state::TRAIL_CAPACITY;
use keelback_ir::{JitOp, Op};

use super::*;

impl Lowering<'_> {
    /// Lowers a `Call`, `Dispatch`, `Native` or call to C or the JIT.
    pub fn call(&mut self, inst: &ir::Inst) -> Option<Operand> {
        if !self.path.stack_is_checked && self.may_close_cycle(inst.op) {
            let overflow = self.trap(Failure::StackOverflow, inst.pos);
            self.check_stack(overflow);
        }
        let result = inst.result.map(|value| self.function.values[value]);
        let can_raise = self.program.effects.can_raise(inst.op);
        let mut args = self.operands(&inst.args);
        let runtime = |name| Operand::Symbol(Symbol::Runtime(name));
        let (target, types) = match inst.op {
            Op::Call(callee) => {
                (Operand::Symbol(Symbol::Function(callee)), self.program.results(callee))
            }
            Op::Dispatch(table) => {
                let entry = self.table_entry(table, args.remove(0));
                (self.out.load(entry), results(result, can_raise))
            }
            Op::Native(native) => (runtime(native.info().symbol), results(result, false)),
            Op::CallC(id) | Op::CallCReentrant(id) => {
                (Operand::Symbol(Symbol::C(id)), results(result, false))
            }
            Op::Jit(JitOp::Run) => (runtime(jit::RUN_SYMBOL), [Type::Word; 2].into()),
            _ => (runtime(jit::NOTIFY_SYMBOL), results(None, false)),
        };
        if matches!(inst.op, Op::Jit(_)) {
            args = vec![self.store_as_words(&args)];
        }
        self.prepare_call();
        let returned = self.out.call(target, args, &types, inst.pos);

        self.exception = if can_raise { returned[returned.len() - 1] } else { Operand::Int(0) };
        let is_caught = self.function.blocks[self.block].caught_call() == Some(self.index);
        if can_raise && !is_caught {
            let exit = self.pass_on(self.exception, inst.pos);
            let raised = self.out.cold_block(|out| out.exit(exit));
            self.out.branch_if(self.exception, raised);
        }
        result.map(|kind| match (kind, types[0]) {
            (ir::Kind::Float, Type::Word) => self.out.scalar(Scalar::BitsToFloat, &returned[..1]),
            _ => returned[0],
        })
    }

    fn store_as_words(&mut self, args: &[Operand]) -> Operand {
        let start = self.plan.slots.frame_size();
        let size = &mut self.out.function.frame_size;
        *size = (*size).max((start + args.len().max(1) * WORD) as u32);
        for (index, &arg) in args.iter().enumerate() {
            let is_float = self.out.function.type_of(arg) == Type::Float;
            let storage = if is_float { Storage::F64 } else { Storage::I64 };
            self.out
                .store(Place::new(Operand::Frame, start + index * WORD, storage, Region::Raw), arg);
        }
        self.out.scalar(Scalar::IntAdd, &[Operand::Frame, Operand::size(start)])
    }

    fn may_close_cycle(&self, op: Op) -> bool {
        let Program { calls, ranks, module, .. } = self.program;
        let goes_back =
            |callee| calls.same_component(self.id, callee) && ranks[callee] >= ranks[self.id];
        calls.is_recursive(self.id)
            && match op {
                Op::Call(callee) => goes_back(callee),
                Op::Dispatch(table) => module.tables[table].functions().any(goes_back),
                _ => matches!(op, Op::Jit(JitOp::Run) | Op::CallCReentrant(_)),
            }
    }

    /// An overflow that raises must do so before the function has done anything. One that stops
    /// the program can wait for the first call that needs the check.
    pub fn check_stack_on_entry(&mut self) {
        if self.function.attributes.overflow_raises
            && self.program.calls.is_recursive(self.id)
            && let Some(exception) = self.program.module.stack_overflow
        {
            let entry = &self.function.blocks[self.function.entry()];
            let pos = entry.insts.first().map_or(entry.exit_pos, |inst| inst.pos);
            let (resumed, overflow) = (self.out.current, self.out.add_block(true));
            self.out.current = overflow;
            let exception = self.operand(ir::Operand::Object(exception));
            self.start_trail(pos);
            self.out.exit(return_exception(&self.out, exception));
            self.out.current = resumed;
            self.check_stack(overflow);
        }
    }

    fn check_stack(&mut self, overflow: BlockId) {
        let frame = self.out.define(Type::Word, Inst::FramePointer);
        let limit = self.out.load(state::STACK_LIMIT);
        let overflows = self.out.scalar(Scalar::UintLt, &[frame, limit]);
        self.out.branch_if(overflows, overflow);
        self.path.stack_is_checked = true;
    }

    /// A block that stops the program.
    pub fn trap(&mut self, failure: Failure, pos: PosId) -> BlockId {
        let args = [Operand::Int(failure as i64)];
        let fill = |out: &mut Builder| _ = out.call_helper(Helper::Fail, &args, pos);
        *self.traps.entry((failure, pos)).or_insert_with(|| self.out.cold_block(fill))
    }

    /// Starts the path of a new exception. One with no position is not new.
    pub fn note_raise(&mut self, pos: PosId) {
        if pos != PosId::UNKNOWN {
            self.start_trail(pos);
        }
    }

    pub fn start_trail(&mut self, pos: PosId) {
        self.out.store(state::RAISED_AT, Operand::Int(pos.as_u32().into()));
        self.out.store(state::TRAIL_LENGTH, Operand::Int(0));
    }

    /// A block that adds a call to the path of its exception, and goes to the handler.
    pub fn note_call_before(&mut self, handler: BlockId, call: PosId) -> BlockId {
        self.out.cold_block(|out| {
            extend_trail(out, Operand::Int(call.as_u32().into()));
            out.jump(handler, &[]);
        })
    }

    pub fn raise(&mut self, exception: Operand, pos: PosId) -> Exit {
        self.note_raise(pos);
        self.pop_frame();
        return_exception(&self.out, exception)
    }

    /// Leaves the function with an exception that came out of a call.
    fn pass_on(&mut self, exception: Operand, pos: PosId) -> Exit {
        let args = [exception, Operand::Int(pos.as_u32().into())];
        Exit::Jump(self.unwinder(self.path.is_pushed), args.into())
    }

    fn unwinder(&mut self, pops_frame: bool) -> BlockId {
        if let Some(block) = self.unwinders[usize::from(pops_frame)] {
            return block;
        }
        let without_frame = pops_frame.then(|| self.unwinder(false));
        let block = self.out.cold_block(|out| {
            let [exception, pos] = [(); 2].map(|()| out.add_param(out.current, Type::Word));
            if let Some(without_frame) = without_frame {
                frame::unlink(out);
                return out.jump(without_frame, &[exception, pos]);
            }
            extend_trail(out, pos);
            out.exit(return_exception(out, exception));
        });
        *self.unwinders[usize::from(pops_frame)].insert(block)
    }
}

fn return_exception(out: &Builder, exception: Operand) -> Exit {
    let mut values: Operands = out.function.results.iter().copied().map(Operand::zero).collect();
    *values.last_mut().expect("a function that raises returns an exception") = exception;
    Exit::Return(values)
}

fn extend_trail(out: &mut Builder, pos: Operand) {
    let length = out.load(state::TRAIL_LENGTH);
    let index = out.with_constant(Scalar::IntAnd, length, TRAIL_CAPACITY as i64 - 1);
    out.store(state::TRAIL.indexed(index), pos);
    let length = out.with_constant(Scalar::IntAdd, length, 1);
    out.store(state::TRAIL_LENGTH, length);
}
