//! Appending to a function, one block at a time.

use keelback_abi::heap::Helper;
use keelback_ir::{EntityRef, EntitySet};

use super::*;

pub struct Builder {
    pub function: Function,
    pub current: BlockId,
    /// Where the instructions that are added come from.
    pub source: PosId,
    /// How many loops lie around the blocks that are added.
    pub loop_depth: u32,
    noted: Option<(BlockId, PosId)>,
}

impl Builder {
    pub fn new(symbol: String, results: SmallVec<[Type; 2]>) -> Builder {
        let (values, blocks, order) = Default::default();
        let function = Function { symbol, results, values, blocks, order, frame_size: 0 };
        let mut builder = Builder {
            function,
            current: BlockId::new(0),
            source: PosId::UNKNOWN,
            loop_depth: 0,
            noted: None,
        };
        builder.add_block(false);
        builder
    }

    pub fn add_block(&mut self, cold: bool) -> BlockId {
        let (params, insts) = Default::default();
        let loop_depth = self.loop_depth;
        self.function.blocks.push(Block {
            params,
            insts,
            exit: Exit::Unreachable,
            cold,
            loop_depth,
        })
    }

    pub fn add_param(&mut self, block: BlockId, ty: Type) -> Operand {
        let value = self.function.values.push(ty);
        self.function.blocks[block].params.push(value);
        Operand::Var(value)
    }

    pub fn is_cold(&self) -> bool {
        self.function.blocks[self.current].cold
    }

    fn note_source(&mut self) {
        let here = (self.current, self.source);
        if self.noted.replace(here) != Some(here) {
            self.function.blocks[self.current].insts.push(Inst::Source(self.source));
        }
    }

    fn push(&mut self, inst: Inst) {
        self.note_source();
        self.function.blocks[self.current].insts.push(inst);
    }

    pub fn define(&mut self, ty: Type, inst: impl FnOnce(Value) -> Inst) -> Operand {
        let value = self.function.values.push(ty);
        self.push(inst(value));
        Operand::Var(value)
    }

    pub fn scalar(&mut self, op: Scalar, args: &[Operand]) -> Operand {
        use Scalar::*;
        match (op, args) {
            (IntAdd | IntSub | IntShl | IntShr | UintShr, &[value, Operand::Int(0)]) => value,
            (_, &[Operand::Int(a), Operand::Int(b)])
                if let Some(word) = op.eval([a as u64, b as u64, 0]) =>
            {
                Operand::Int(word as i64)
            }
            _ => self.define(op.result().into(), |value| Inst::Scalar(value, op, args.into())),
        }
    }

    pub fn with_constant(&mut self, op: Scalar, operand: Operand, constant: i64) -> Operand {
        self.scalar(op, &[operand, Operand::Int(constant)])
    }

    pub fn load(&mut self, place: Place) -> Operand {
        self.define(place.storage.kind().into(), |value| Inst::Load(value, place))
    }

    pub fn store(&mut self, place: Place, value: Operand) {
        self.push(Inst::Store(place, value));
    }

    pub fn call(
        &mut self,
        target: Operand,
        args: Vec<Operand>,
        results: &[Type],
        pos: PosId,
    ) -> Operands {
        let results: SmallVec<_> =
            results.iter().map(|&ty| self.function.values.push(ty)).collect();
        let operands = results.iter().copied().map(Operand::Var).collect();
        let preserves_registers = Helper::ALL.iter().any(|helper| {
            helper.preserves_registers()
                && target == Operand::Symbol(Symbol::Runtime(helper.symbol()))
        });
        self.push(Inst::Call(Box::new(Call { target, args, results, preserves_registers, pos })));
        operands
    }

    pub fn call_helper(&mut self, helper: Helper, args: &[Operand], pos: PosId) -> Operands {
        let results = [Type::Word; 1];
        let results = &results[..helper.returns_object().into()];
        self.call(Operand::Symbol(Symbol::Runtime(helper.symbol())), args.into(), results, pos)
    }

    pub fn exit(&mut self, exit: Exit) {
        self.note_source();
        self.function.blocks[self.current].exit = exit;
    }

    pub fn jump(&mut self, target: BlockId, args: &[Operand]) {
        self.exit(Exit::Jump(target, args.into()));
    }

    /// Leaves for `target` if the condition is zero, and goes on in a new block.
    pub fn branch_unless(&mut self, condition: Operand, target: BlockId) {
        let next = self.add_block(self.is_cold());
        self.exit(Exit::Branch(condition, next, target));
        self.current = next;
    }

    /// Leaves for `target` unless the condition is zero, and goes on in a new block.
    pub fn branch_if(&mut self, condition: Operand, target: BlockId) {
        let next = self.add_block(self.is_cold());
        self.exit(Exit::Branch(condition, target, next));
        self.current = next;
    }

    /// Fills a new cold block, and comes back to the current one.
    pub fn cold_block(&mut self, fill: impl FnOnce(&mut Builder)) -> BlockId {
        let (resumed, block) = (self.current, self.add_block(true));
        self.current = block;
        fill(self);
        self.current = resumed;
        block
    }

    pub fn finish(mut self) -> Function {
        let mut seen = EntitySet::new();
        let mut stack = vec![(BlockId::new(0), false)];
        while let Some((block, finished)) = stack.pop() {
            if finished {
                self.function.order.push(block);
            } else if seen.insert(block) {
                stack.push((block, true));
                let targets = self.function.blocks[block].exit.targets();
                stack.extend(targets.into_iter().map(|target| (target, false)));
            }
        }
        self.function.order.reverse();
        self.function
    }
}
