//! Allocation, as `abi`'s `heap.rs` lays it down.

use keelback_abi::heap::{Helper, MAX_INLINE_SIZE};
use keelback_abi::object::{ITEMS_OFFSET, WORD};
use keelback_ir::TypeId;

use super::operations::{length_of, type_id_of};
use super::plan::Step;
use super::*;

impl Lowering<'_> {
    pub fn allocate(&mut self, inst: &ir::Inst, ty: TypeId) -> Operand {
        let length = inst.args.first().map(|&length| self.operand(length));

        let size = match (self.plan.steps[self.block][self.index], length) {
            (Step::Reserves { size, total }, _) => {
                self.reserved = self.reserve(total, inst.pos);
                size
            }
            (Step::Reserved { size }, _) => size,
            (_, Some(length)) => return self.allocate_array(ty, length, inst.pos),
            (_, None) => {
                self.prepare_call();
                return self.out.call_helper(Helper::New, &[type_id(ty)], inst.pos)[0];
            }
        };
        let object = self.reserved;
        self.initialize(object, ty, length);
        let later = &self.plan.steps[self.block][self.index + 1..];
        let next =
            later.iter().find(|step| step.can_collect() || matches!(step, Step::Reserved { .. }));
        if matches!(next, Some(Step::Reserved { .. })) {
            self.reserved = self.out.scalar(Scalar::IntAdd, &[object, Operand::size(size)]);
        }
        object
    }

    fn initialize(&mut self, object: Operand, ty: TypeId, length: Option<Operand>) {
        self.out.store(type_id_of(object), type_id(ty));
        if let Some(length) = length {
            self.out.store(length_of(object), length);
        }
    }

    fn reserve(&mut self, size: usize, pos: PosId) -> Operand {
        let (size, slow) = (Operand::size(size), self.out.add_block(true));
        let bounds = self.try_nursery(size, slow);
        let fast = self.end_fast_path(bounds.into(), slow);
        self.out.call_helper(Helper::Reserve, &[size], pos);
        let bounds = self.next_in_nursery(size);
        let bounds = self.rejoin(fast, bounds.into());
        self.out.store(state::NURSERY_FREE, bounds[1]);
        bounds[0]
    }

    fn allocate_array(&mut self, ty: TypeId, length: Operand, pos: PosId) -> Operand {
        let item_size = self.program.module.item_storage(ty).size();
        let (longest, slow) =
            ((MAX_INLINE_SIZE - ITEMS_OFFSET) / item_size, self.out.add_block(true));
        let is_short = self.out.scalar(Scalar::UintLe, &[length, Operand::size(longest)]);
        self.out.branch_unless(is_short, slow);
        let items = self.out.with_constant(Scalar::IntShl, length, item_size.ilog2().into());
        let slack = WORD - item_size;
        let mut size =
            self.out.scalar(Scalar::IntAdd, &[items, Operand::size(ITEMS_OFFSET + slack)]);
        if slack != 0 {
            size = self.out.with_constant(Scalar::IntAnd, size, -(WORD as i64));
        }
        let [array, end] = self.try_nursery(size, slow);
        self.out.store(state::NURSERY_FREE, end);
        self.initialize(array, ty, Some(length));
        let fast = self.end_fast_path(vec![array], slow);
        let array = self.out.call_helper(Helper::NewArray, &[type_id(ty), length], pos)[0];
        self.rejoin(fast, vec![array])[0]
    }

    fn next_in_nursery(&mut self, size: Operand) -> [Operand; 2] {
        let start = self.out.load(state::NURSERY_FREE);
        [start, self.out.scalar(Scalar::IntAdd, &[start, size])]
    }

    fn try_nursery(&mut self, size: Operand, slow: BlockId) -> [Operand; 2] {
        let [start, end] = self.next_in_nursery(size);
        let limit = self.out.load(state::NURSERY_LIMIT);
        let fits = self.out.scalar(Scalar::UintLe, &[end, limit]);
        self.out.branch_unless(fits, slow);
        [start, end]
    }
}

fn type_id(ty: TypeId) -> Operand {
    Operand::Int(ty.as_u32().into())
}
