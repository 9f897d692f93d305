//! Ways to change a function that several passes share.

mod aliases;
mod compact;
mod positions;
mod splice;
mod ssa;

pub use aliases::Aliases;
pub use compact::compact;
use keelback_ir::*;
pub use positions::NewPositions;
use smallvec::SmallVec;
pub use splice::inline_calls;
pub use ssa::{Variables, assign};

pub fn sites(function: &Function) -> impl Iterator<Item = (Site, &Inst)> {
    function.blocks.iter().flat_map(|(id, block)| {
        block.insts.iter().enumerate().map(move |(index, inst)| ((id, index), inst))
    })
}

/// The instruction that defines each value, if one does.
pub fn definitions(function: &Function) -> Vec<Option<&Inst>> {
    let mut definitions = vec![None; function.values.len()];
    for inst in function.insts() {
        if let Some(result) = inst.result {
            definitions[result.index()] = Some(inst);
        }
    }
    definitions
}

pub fn use_counts(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.values.len()];
    for block in function.blocks.values() {
        block.operands().filter_map(|it| it.var()).for_each(|value| counts[value.index()] += 1);
    }
    counts
}

/// How many edges lead to each block.
pub fn edge_counts(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.blocks.len()];
    for block in function.blocks.values() {
        block.exit.edges().iter().for_each(|edge| counts[edge.target.index()] += 1);
    }
    counts
}

/// The arguments of each edge to each block, in the order of the edges' sources.
pub fn incoming(function: &Function) -> Vec<SmallVec<[&[Operand]; 2]>> {
    let mut incoming = vec![SmallVec::new(); function.blocks.len()];
    for edge in function.blocks.values().flat_map(|block| block.exit.edges()) {
        incoming[edge.target.index()].push(&edge.args[..]);
    }
    incoming
}

/// Whether a compact function has a cycle.
pub fn has_cycle(function: &Function) -> bool {
    function.blocks.iter().any(|(id, block)| block.exit.edges().iter().any(|it| it.target <= id))
}

/// Drops parameters with their arguments, but never the function's own.
pub fn retain_params(function: &mut Function, keep: impl Fn(Value) -> bool) -> bool {
    let loses = |(id, block): (BlockId, &Block)| {
        let kept = || block.params.iter().map(|&param| keep(param));
        (id != function.entry() && !kept().all(|it| it)).then(|| kept().collect::<Vec<_>>())
    };
    let masks: Vec<_> = function.blocks.iter().map(loses).collect();
    if masks.iter().all(Option::is_none) {
        return false;
    }
    for (id, block) in &mut function.blocks {
        masks[id.index()].iter().for_each(|mask| retain_by(&mut block.params, mask));
        for edge in block.exit.edges_mut() {
            masks[edge.target.index()].iter().for_each(|mask| retain_by(&mut edge.args, mask));
        }
    }
    true
}

pub fn retain_by<T>(items: &mut Vec<T>, mask: &[bool]) {
    let mut mask = mask.iter();
    items.retain(|_| mask.next() == Some(&true));
}

pub fn unreachable() -> Exit {
    Exit::Trap(Failure::Unreachable, Operand::Null)
}

pub fn take_exit(block: &mut Block) -> Exit {
    std::mem::replace(&mut block.exit, unreachable())
}

pub fn take_block(block: &mut Block) -> Block {
    std::mem::replace(block, new_block(Vec::new(), unreachable(), PosId::UNKNOWN))
}

pub fn new_block(insts: Vec<Inst>, exit: Exit, exit_pos: PosId) -> Block {
    Block { params: Vec::new(), insts, exit, exit_pos }
}

pub fn jump(target: BlockId, args: impl IntoIterator<Item = Operand>) -> Exit {
    Exit::Jump(Edge { target, args: args.into_iter().collect() })
}

pub fn inst(op: Op, args: &[Operand], result: Option<Value>, pos: PosId) -> Inst {
    Inst { op, args: args.into(), result, pos }
}

/// Puts a new block on an edge of `source`, and returns it.
pub fn split_edge(function: &mut Function, source: BlockId, index: usize) -> BlockId {
    let middle = function.blocks.next_key();
    let block = &mut function.blocks[source];
    let edge = std::mem::replace(block.exit.edge_mut(index), Edge::to(middle));
    let pos = block.exit_pos;
    function.blocks.push(new_block(Vec::new(), Exit::Jump(edge), pos))
}

/// Moves what follows an instruction, exit and all, to a new block. Takes the instruction out, and
/// returns it with that block.
pub fn split_block(function: &mut Function, (id, index): Site) -> (Inst, BlockId) {
    let block = &mut function.blocks[id];
    let rest = new_block(block.insts.split_off(index + 1), take_exit(block), block.exit_pos);
    let inst = block.insts.remove(index);
    block.exit_pos = inst.pos;
    (inst, function.blocks.push(rest))
}

/// Appends instructions to a list.
pub struct Emitter<'a> {
    pub values: &'a mut PrimaryMap<Value, Kind>,
    pub insts: &'a mut Vec<Inst>,
    pub pos: PosId,
}

impl<'a> Emitter<'a> {
    pub fn at_end(function: &'a mut Function, block: BlockId, pos: PosId) -> Emitter<'a> {
        Emitter { values: &mut function.values, insts: &mut function.blocks[block].insts, pos }
    }

    pub fn effect(&mut self, op: Op, args: &[Operand]) {
        self.insts.push(inst(op, args, None, self.pos));
    }

    pub fn value(&mut self, op: Op, args: &[Operand], kind: Kind) -> Operand {
        let result = self.values.push(kind);
        self.insts.push(inst(op, args, Some(result), self.pos));
        result.into()
    }

    pub fn scalar(&mut self, scalar: Scalar, args: &[Operand]) -> Operand {
        self.value(Op::Scalar(scalar), args, scalar.result())
    }

    /// What a load gives after a store of the value.
    pub fn truncate(&mut self, value: Operand, storage: Storage) -> Operand {
        if value.var().is_none() {
            return truncate_constant(value, storage);
        }
        let step = |value, (op, operand)| self.scalar(op, &[value, Operand::Int(operand)]);
        storage.truncation().into_iter().fold(value, step)
    }
}

pub fn truncate_constant(value: Operand, storage: Storage) -> Operand {
    match value {
        Operand::Int(int) => Operand::Int(storage.truncate(int.cast_unsigned()).cast_signed()),
        _ => value,
    }
}
