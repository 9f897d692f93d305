//! A cursor for writing IR.

use keelback_ir::*;

/// Appends to one block of a function.
pub struct Builder<'a> {
    pub function: &'a mut Function,
    pub block: BlockId,
    pub pos: PosId,
}

pub fn int(value: usize) -> Operand {
    Operand::Int(value as i64)
}

pub fn operands(values: &[Value]) -> Vec<Operand> {
    values.iter().copied().map(Operand::Var).collect()
}

impl Builder<'_> {
    pub fn at(function: &mut Function, block: BlockId, pos: PosId) -> Builder<'_> {
        Builder { function, block, pos }
    }

    pub fn params(&self) -> Vec<Operand> {
        operands(&self.function.blocks[self.block].params)
    }

    pub fn inst(&mut self, op: Op, args: &[Operand], result: Option<Kind>) -> Option<Operand> {
        let result = result.map(|kind| self.function.values.push(kind));
        let inst = Inst { op, args: args.into(), result, pos: self.pos };
        self.function.blocks[self.block].insts.push(inst);
        result.map(Operand::Var)
    }

    pub fn value(&mut self, op: Op, args: &[Operand], kind: Kind) -> Operand {
        self.inst(op, args, Some(kind)).expect("it was given a kind")
    }

    pub fn scalar(&mut self, op: Scalar, args: &[Operand]) -> Operand {
        self.value(Op::Scalar(op), args, op.result())
    }

    pub fn exit(&mut self, exit: Exit) {
        let block = &mut self.function.blocks[self.block];
        (block.exit, block.exit_pos) = (exit, self.pos);
    }

    pub fn jump(&mut self, target: BlockId, args: Vec<Operand>) {
        self.exit(Exit::Jump(Edge { target, args }));
    }

    /// Takes the edge if the condition holds, and goes on in a new block otherwise.
    pub fn leave_if(&mut self, condition: Operand, then: Edge) {
        let next = self.function.add_block(&[]);
        self.exit(Exit::Branch { condition, then, otherwise: Edge::to(next) });
        self.block = next;
    }
}

/// Moves the instructions from `index` on, and the exit, to a new block with these parameters.
pub fn split_block(
    function: &mut Function,
    block: BlockId,
    index: usize,
    params: &[Kind],
) -> BlockId {
    let tail = function.add_block(params);
    let head = &mut function.blocks[block];
    let insts = head.insts.split_off(index);
    let exit = std::mem::replace(&mut head.exit, Exit::Jump(Edge::to(tail)));
    let exit_pos = head.exit_pos;
    let params = std::mem::take(&mut function.blocks[tail].params);
    function.blocks[tail] = Block { params, insts, exit, exit_pos };
    tail
}

/// The first instruction that `wanted` accepts, as its block and its index there.
pub fn find(function: &Function, wanted: impl Fn(&Inst) -> bool) -> Option<(BlockId, usize)> {
    let index = |block: &Block| block.insts.iter().position(&wanted);
    function.blocks.iter().find_map(|(id, block)| Some((id, index(block)?)))
}

/// Empties the blocks that nothing reaches, so that no value has a use without a definition.
pub fn clear_unreachable(function: &mut Function) {
    let cfg = analysis::Cfg::of(function);
    for (_, block) in function.blocks.iter_mut().filter(|(id, _)| !cfg.is_reachable(*id)) {
        block.params.clear();
        block.insts.clear();
        block.exit = Exit::Trap(Failure::Unreachable, Operand::Null);
    }
}
