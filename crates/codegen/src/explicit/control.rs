//! The walk over the blocks, and their exits.

use keelback_abi::heap::Helper;

use super::*;

impl Lowering<'_> {
    pub fn run(mut self) -> lir::Function {
        for &param in self.function.params() {
            let operand = self.out.add_param(self.out.current, self.function.values[param].into());
            self.define(param, operand);
        }
        self.out.function.frame_size = self.plan.slots.frame_size() as u32;
        self.check_stack_on_entry();
        for &id in self.plan.cfg.order() {
            (self.block, self.out.loop_depth) = (id, self.plan.loops.depth(id));
            if id != self.function.entry() {
                self.start_block();
            }
            let block = &self.function.blocks[id];
            for (index, inst) in block.insts.iter().enumerate() {
                self.index = index;
                self.inst(inst);
            }
            self.exit(&block.exit, block.exit_pos);
        }
        self.out.finish()
    }

    fn start_block(&mut self) {
        let id = self.block;
        let mut arrivals = std::mem::take(&mut self.arrivals[id]);
        let in_loop = self.plan.loop_at(self.function, id);
        let params = if in_loop.is_none() && arrivals.len() == 1 {
            self.resume(arrivals.remove(0))
        } else {
            let (live, cold) = (self.plan.liveness.live_in(id), self.plan.cold.contains(id));
            let (join, params) = self.join(arrivals, live, cold, in_loop.as_ref());
            self.loop_headers.extend(in_loop.map(|_| (id, join)));
            params
        };
        for (&param, operand) in self.function.blocks[id].params.iter().zip(params) {
            self.define(param, operand);
        }
    }

    fn exit(&mut self, exit: &ir::Exit, pos: PosId) {
        self.out.source = pos;
        let exit = match *exit {
            ir::Exit::Jump(ref edge) => return self.follow(edge),
            ir::Exit::Branch { condition, ref then, ref otherwise } => {
                let condition = self.operand(condition);
                Exit::Branch(condition, self.fork(then, false), self.fork(otherwise, false))
            }
            ir::Exit::Switch { value, ref cases, ref default } => {
                let value = self.operand(value);
                let mut forks = FxHashMap::default();
                let mut fork = |edge: &ir::Edge| {
                    let key = (edge.target, edge.args.clone());
                    *forks.entry(key).or_insert_with(|| self.fork(edge, false))
                };
                let cases = cases.iter().map(|(key, edge)| (*key, fork(edge))).collect();
                Exit::Switch { value, cases, default: fork(default) }
            }
            ir::Exit::Checked { op, result: defined, args, ref fits, ref overflows } => {
                let args = args.map(|arg| self.operand(arg));
                let result = self.out.function.values.push(Type::Word);
                self.define(defined, Operand::Var(result));
                let (fits, overflows) = (self.fork(fits, false), self.fork(overflows, true));
                Exit::Checked { op, result, args, fits, overflows }
            }
            ir::Exit::Catch { exception, ref returned, ref raised } => {
                self.define(exception, self.exception);
                let call = self.function.blocks[self.block].insts.last().map_or(pos, |it| it.pos);
                let handler = self.fork(raised, true);
                let noted = self.plan.passes_on.then(|| self.note_call_before(handler, call));
                Exit::Branch(self.exception, noted.unwrap_or(handler), self.fork(returned, false))
            }
            ir::Exit::Return(value) => {
                let mut values: Operands = value.map(|it| self.operand(it)).into_iter().collect();
                values.resize(self.out.function.results.len(), Operand::Int(0));
                self.pop_frame();
                Exit::Return(values)
            }
            ir::Exit::Raise(exception) => {
                let exception = self.operand(exception);
                self.raise(exception, pos)
            }
            ir::Exit::Trap(failure, operand) => {
                let args = [Operand::Int(failure as i64), self.operand(operand)];
                let pos = if failure == Failure::Uncaught {
                    self.note_raise(pos);
                    PosId::UNKNOWN
                } else {
                    pos
                };
                self.out.call_helper(Helper::Trap, &args, pos);
                Exit::Unreachable
            }
        };
        self.out.exit(exit);
    }

    /// Takes an edge from the current block.
    fn follow(&mut self, edge: &ir::Edge) {
        let args = self.operands(&edge.args);
        if let Some(join) = self.loop_headers.remove(&edge.target) {
            self.enter(&join, args);
            self.loop_headers.insert(edge.target, join);
        } else {
            let arrival = self.arrival(args, self.plan.liveness.live_in(edge.target));
            self.arrivals[edge.target].push(arrival);
        }
    }

    /// Takes one of several edges in a block of its own, and comes back.
    fn fork(&mut self, edge: &ir::Edge, unlikely: bool) -> BlockId {
        let (source, path) = (self.out.current, self.path.clone());
        let cold = unlikely || self.out.is_cold() || self.plan.cold.contains(edge.target);
        let block = self.out.add_block(cold);
        self.out.function.blocks[block].loop_depth = self.plan.loops.depth(edge.target);
        self.out.current = block;
        self.follow(edge);
        (self.out.current, self.path) = (source, path);
        block
    }
}
