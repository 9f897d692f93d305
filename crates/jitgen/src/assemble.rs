//! Turns one function into a jitcode.

use indexmap::IndexSet;
use keelback_ir::analysis::{Cfg, Dominators};
use keelback_ir::*;
use keelback_jitcode::*;
use keelback_trace::Op as TraceOp;
use rustc_hash::FxBuildHasher;

use crate::hints::loop_header_of;
use crate::image::Writer;
use crate::policy::{Policy, policy};
use crate::portal::Portal;
use crate::registers::{LiveSets, Registers};

pub fn assemble<'a>(writer: &mut Writer<'a>, id: FuncId) -> Code {
    let function = &writer.module.functions[id];
    let cfg = Cfg::of(function);
    let mut assembler = Assembler {
        portal: writer.portal(id),
        writer,
        function,
        registers: Registers::allocate(function, &cfg),
        dominators: Dominators::of(&cfg),
        promoted_in: SecondaryMap::new(),
        code: Code::default(),
        position: PosId::UNKNOWN,
        literals: IndexSet::default(),
        labels: vec![0; function.blocks.len() + 1],
    };
    let order = cfg.order();
    for (index, &block) in order.iter().enumerate() {
        assembler.block(block, order.get(index + 1).copied());
    }
    assembler.finish()
}

struct Assembler<'a, 'w> {
    writer: &'w mut Writer<'a>,
    function: &'a Function,
    portal: Option<&'a Portal>,
    registers: Registers<'a>,
    dominators: Dominators,
    /// For each value, the last block so far in which it is made a constant.
    promoted_in: SecondaryMap<Value, Option<BlockId>>,
    code: Code,
    /// That of the instructions that are being emitted.
    position: PosId,
    literals: IndexSet<Literal, FxBuildHasher>,
    /// Until the end, jumps name these: the blocks, then the exit for exceptions, then edges.
    labels: Vec<Pc>,
}

impl Assembler<'_, '_> {
    fn finish(mut self) -> Code {
        self.bind(self.unwind_label());
        self.emit(Instr::Raise { exception: Src::register(EXCEPTION), position: 0 });
        for instr in &mut self.code.instrs {
            instr.for_each_target(|target| *target = self.labels[*target as usize]);
        }
        let head = self.portal.map_or(self.function.entry(), |portal| portal.head);
        let params = &self.function.blocks[head].params;
        if let Policy::FollowIfBounded(bounds) = policy(self.writer.module, self.function) {
            self.code.bounds = bounds;
        }
        Code {
            registers: self.registers.count,
            params: params.iter().map(|&param| self.registers.of(param)).collect(),
            driver: self.portal.map(|portal| portal.driver.as_u32()),
            literals: self.literals.into_iter().collect(),
            ..self.code
        }
    }

    fn unwind_label(&self) -> Pc {
        self.function.blocks.len() as Pc
    }

    fn pc(&self) -> Pc {
        self.code.instrs.len() as Pc
    }

    fn bind(&mut self, label: Pc) {
        self.labels[label as usize] = self.pc();
    }

    fn emit(&mut self, instr: Instr) {
        self.code.instrs.push(instr);
        self.code.positions.push(self.position.as_u32());
    }

    fn src(&mut self, operand: Operand) -> Src {
        match operand {
            Operand::Var(value) => Src::register(self.registers.of(value)),
            _ => Src::literal(self.literals.insert_full(self.writer.literal(operand)).0),
        }
    }

    fn srcs(&mut self, operands: &[Operand]) -> Vec<Src> {
        operands.iter().map(|&operand| self.src(operand)).collect()
    }

    fn place(&mut self, pc: Pc, live: &[Value], pos: PosId) -> PlaceIndex {
        let mut live: Vec<Reg> = live.iter().map(|&value| self.registers.of(value)).collect();
        live.extend(self.portal.map(|_| ENTRY_LOOP));
        self.code.places.push(Place { pc, position: pos.as_u32(), live });
        self.code.places.len() as PlaceIndex - 1
    }

    /// The place of the check or branch that comes next.
    fn place_of_test(&mut self, id: BlockId, end: usize, live: &LiveSets, pos: PosId) -> u32 {
        let start = self.registers.start_of_test(id, end);
        self.place(self.pc() - (end - start) as Pc, &live[start], pos)
    }

    /// Most values that are promoted are constants already: a green, or the type of an object.
    fn promote(&mut self, block: BlockId, operands: &[Operand], live: &[Value], pos: PosId) {
        for variable in operands.iter().filter_map(|operand| operand.var()) {
            if self.promoted_in[variable].is_some_and(|it| self.dominators.dominates(it, block)) {
                continue;
            }
            self.promoted_in[variable] = Some(block);
            let (value, place) = (self.src(variable.into()), self.place(self.pc(), live, pos));
            self.emit(Instr::Promote { value, place });
        }
    }

    fn catch(&mut self, raised: Pc, live: &[Value], pos: PosId) {
        let place = self.place(self.pc(), live, pos);
        self.code.places[place as usize].live.push(EXCEPTION);
        let result = self.code.instrs.last().and_then(Instr::result_of_call);
        let waiting = self.place(self.pc(), live, pos);
        self.code.places[waiting as usize].live.retain(|&register| Some(register) != result);
        self.emit(Instr::Catch { raised, place, waiting });
    }

    fn block(&mut self, id: BlockId, next: Option<BlockId>) {
        self.bind(id.as_u32());
        let block = &self.function.blocks[id];
        let live = self.registers.live_sets(id);
        for (index, inst) in block.insts.iter().enumerate() {
            self.position = inst.pos;
            self.inst(id, index, &live);
            let caught = block.caught_call() == Some(index);
            // A native raises nothing, but a `Catch` also says what is live across a call.
            let waits = matches!(inst.op, Op::Call(_) | Op::Dispatch(_))
                || matches!(inst.op, Op::Native(native) if native.walks_the_heap());
            if waits && !caught {
                self.catch(self.unwind_label(), &live[index + 1], inst.pos);
            }
        }
        self.position = block.exit_pos;
        self.exit(id, &live, next);
    }

    fn inst(&mut self, id: BlockId, index: usize, live: &LiveSets) {
        let inst = &self.function.blocks[id].insts[index];
        let (before, pos) = (&live[index], inst.pos);
        let dst = inst.result.map(|value| self.registers.of(value));
        let result = || dst.expect("the operation has a result");
        if let Some(driver) = loop_header_of(inst) {
            return self.emit(Instr::LoopHeader { driver: driver.as_u32() });
        }
        let mut args = self.srcs(&inst.args);
        let instr = match inst.op {
            Op::Scalar(op) => {
                let args = std::array::from_fn(|index| *args.get(index).unwrap_or(&args[0]));
                Instr::Scalar { op, dst: result(), args }
            }
            Op::Check(failure) => {
                let place = self.place_of_test(id, index, live, pos);
                Instr::Check { condition: args[0], failure, place }
            }
            Op::Lookup(table) => Instr::Lookup {
                table: self.writer.lookup_table(table),
                dst: result(),
                key: args[0],
            },
            Op::Call(callee) => {
                let greens = self.writer.portal(callee).map_or(0, |it| self.writer.greens(it));
                self.promote(id, &inst.args[..greens], before, pos);
                Instr::Call { callee: self.writer.callee(callee), dst, args }
            }
            Op::Dispatch(table) => {
                self.promote(id, &inst.args[..1], before, pos);
                let key = args.remove(0);
                Instr::Dispatch { table: self.writer.dispatch_table(table), key, dst, args }
            }
            Op::Native(native) => Instr::Call { callee: self.writer.native(native), dst, args },
            Op::CallC(function) => {
                let params = inst.args.iter().map(|&arg| self.function.kind_of(arg)).collect();
                let result = inst.result.map(|value| self.function.values[value]);
                Instr::Call { callee: self.writer.c_function(function, params, result), dst, args }
            }
            Op::MergePoint(_) => {
                let greens = self.writer.greens(self.portal.expect("only portals have one"));
                self.promote(id, &inst.args[..greens], before, pos);
                self.code.start = self.pc() + 1;
                Instr::MergePoint { place: self.place(self.code.start, before, pos) }
            }
            Op::Hint(Hint::Promote) => return self.promote(id, &inst.args, before, pos),
            Op::Hint(Hint::Unlikely) => return,
            Op::Hint(Hint::WeAreJitted) => {
                Instr::Move { dst: result(), src: self.src(Operand::Int(1)) }
            }
            Op::Hint(Hint::Raised) => Instr::Raised { position: pos.as_u32() },
            Op::Hint(hint) => Instr::Hint { hint, dst, args },
            Op::New(ty) if let Some(callee) = self.writer.allocator(ty) => {
                Instr::Call { callee, dst, args }
            }
            op => {
                if let (Op::TypeOf, Some(ty)) = (op, inst.result) {
                    self.promoted_in[ty] = Some(id);
                }
                let takes_guard = self.writer.note_access(op);
                let place = takes_guard.then(|| self.place(self.pc(), before, pos));
                Instr::Memory { op: memory_op(op), dst, args, place }
            }
        };
        self.emit(instr);
    }

    fn exit(&mut self, id: BlockId, live: &LiveSets, next: Option<BlockId>) {
        let block = &self.function.blocks[id];
        let (end, pos) = (block.insts.len(), block.exit_pos);
        // The edges that need code of their own, which follows the exit.
        let mut detours = Vec::new();
        let mut label = |this: &mut Self, edge: &Edge, first: Option<Instr>| {
            if first.is_none() && this.moves(edge).is_empty() {
                return edge.target.as_u32();
            }
            this.labels.push(0);
            detours.push((this.labels.len() as Pc - 1, edge.clone(), first));
            this.labels.len() as Pc - 1
        };
        let mut falls_into = None;
        match &block.exit {
            Exit::Jump(edge) => falls_into = Some(edge),
            Exit::Branch { condition, then, otherwise } => {
                let (then, otherwise) = (label(self, then, None), label(self, otherwise, None));
                let place = self.place_of_test(id, end, live, pos);
                let condition = self.src(*condition);
                self.emit(Instr::Branch { condition, then, otherwise, place });
            }
            Exit::Switch { value, cases, default } => {
                let mut cases: Vec<_> =
                    cases.iter().map(|it| (it.0, label(self, &it.1, None))).collect();
                cases.sort_unstable();
                let (value, default) = (self.src(*value), label(self, default, None));
                let place = self.place(self.pc(), &live[end], pos);
                self.emit(Instr::Switch { value, cases, default, place });
            }
            Exit::Checked { op, result, args, fits, overflows } => {
                let (op, dst) = (*op, self.registers.of(*result));
                let (args, overflows) = (args.map(|it| self.src(it)), label(self, overflows, None));
                let place = self.place(self.pc(), &live[end], pos);
                self.emit(Instr::Checked { op, dst, args, overflows, place });
                falls_into = Some(fits);
            }
            Exit::Catch { exception, returned, raised } => {
                let keep = Instr::Move {
                    dst: self.registers.of(*exception),
                    src: Src::register(EXCEPTION),
                };
                let keep = self.registers.is_used(*exception).then_some(keep);
                let raised = label(self, raised, keep.clone());
                self.catch(raised, &live[end], block.insts.last().map_or(pos, |call| call.pos));
                if let Some(keep) = keep {
                    self.emit(keep);
                }
                falls_into = Some(returned);
            }
            Exit::Return(value) => {
                let value = value.map(|value| self.src(value));
                self.emit(Instr::Return { value });
            }
            Exit::Raise(exception) => {
                let exception = self.src(*exception);
                self.emit(Instr::Raise { exception, position: pos.as_u32() });
            }
            &Exit::Trap(failure, operand) => {
                let operand = self.src(operand);
                self.emit(Instr::Trap { failure, operand, position: pos.as_u32() });
            }
        }
        if let Some(edge) = falls_into {
            self.follow(edge, next.filter(|_| detours.is_empty()));
        }
        for (label, edge, first) in detours {
            self.bind(label);
            if let Some(first) = first {
                self.emit(first);
            }
            self.follow(&edge, None);
        }
    }

    fn moves(&mut self, edge: &Edge) -> Vec<(Reg, Src)> {
        let mut moves = Vec::new();
        for (&param, &arg) in self.function.blocks[edge.target].params.iter().zip(&edge.args) {
            let (dst, src) = (self.registers.of(param), self.src(arg));
            if self.registers.is_used(param) && src != Src::register(dst) {
                moves.push((dst, src));
            }
        }
        moves
    }

    /// Passes the edge's arguments as if all at once, and jumps unless its target comes next.
    fn follow(&mut self, edge: &Edge, next: Option<BlockId>) {
        let mut moves = self.moves(edge);
        while !moves.is_empty() {
            let is_read = |dst: Reg| moves.iter().any(|other| other.1 == Src::register(dst));
            if let Some(index) = moves.iter().position(|&(dst, _)| !is_read(dst)) {
                let (dst, src) = moves.remove(index);
                self.emit(Instr::Move { dst, src });
            } else {
                let src = Src::register(moves[0].0);
                self.emit(Instr::Move { dst: SCRATCH, src });
                let readers = moves.iter_mut().filter(|other| other.1 == src);
                readers.for_each(|other| other.1 = Src::register(SCRATCH));
            }
        }
        if next != Some(edge.target) {
            self.emit(Instr::Jump { target: edge.target.as_u32() });
        }
    }
}

fn memory_op(op: Op) -> TraceOp {
    match op {
        Op::New(ty) => TraceOp::New(ty),
        Op::NewArray(ty) => TraceOp::NewArray(ty),
        Op::GetField(field) => TraceOp::GetField(field),
        Op::SetField(field) => TraceOp::SetField(field),
        Op::Length => TraceOp::Length,
        Op::GetItem(ty) => TraceOp::GetItem(ty),
        Op::SetItem(ty) => TraceOp::SetItem(ty),
        Op::CopyItems { source, target } => TraceOp::CopyItems { source, target },
        Op::FillItems(ty) => TraceOp::FillItems(ty),
        Op::TypeOf => TraceOp::TypeOf,
        Op::IsInstance(ty) => TraceOp::IsInstance(ty),
        Op::RawLoad(storage) => TraceOp::RawLoad(storage),
        Op::RawStore(storage) => TraceOp::RawStore(storage),
        Op::KeepAlive => TraceOp::KeepAlive,
        Op::Jit(JitOp::IsWatched) => TraceOp::IsWatched,
        _ => unreachable!("traces do not look inside a function with {op:?}"),
    }
}
