//! Allocation in the nursery, as [`keelback_abi::heap`] lays it down.

use keelback_abi::heap::{Helper, max_inline_length};
use keelback_abi::object::{ITEMS_OFFSET, LENGTH_OFFSET, WORD};
use keelback_trace::{Kind, Op, TypeId, Val};

use super::Compiler;
use super::groups::{Member, Share};
use super::moves::Argument;
use crate::instructions::{Alu, Cond};
use crate::operands::{Mem, Src};
use crate::registers::{FLOAT_SCRATCH, Reg, RegSet, SCRATCH};
use crate::unit::Waiver;

impl Compiler<'_> {
    pub(super) fn allocate(&mut self, op: Op, args: &[Val]) {
        let (Op::New(ty) | Op::NewArray(ty)) = op else { unreachable!("{op:?} is no allocation") };
        let length = args.first().copied();
        match (self.plan.member(self.at), length) {
            (Some(Member { share, unset }), _) => {
                let object = match share {
                    Share::First { total, zeroed } => self.take_from_nursery(total as i32, zeroed),
                    Share::After { previous, distance } => {
                        let previous = self.reg(previous);
                        let object = self.define_over_operands();
                        self.code.lea(object, Mem::Base(previous, distance as i32));
                        object
                    }
                };
                self.write_header(object, ty, length);
                self.zero_words(object, unset);
            }
            (None, Some(length)) => self.allocate_array(ty, length),
            (None, None) => {
                self.call_function(self.helper(Helper::New), &[Argument::Bits(ty.as_u32().into())]);
            }
        }
        self.waive(self.result(), Waiver::All);
    }

    fn write_header(&mut self, object: Reg, ty: TypeId, length: Option<Val>) {
        self.code.store_bits(Mem::Base(object, 0), ty.as_u32().into());
        if let Some(length) = length {
            self.store_argument(Mem::Base(object, LENGTH_OFFSET as i32), length.into());
        }
    }

    fn zero_words(&mut self, object: Reg, mut words: u64) {
        if words & words >> 1 != 0 {
            self.code.mov_bits(FLOAT_SCRATCH, 0);
        }
        while words != 0 {
            let first = words.trailing_zeros();
            let address = Mem::Base(object, 8 * first as i32);
            if words >> first & 2 != 0 {
                self.code.store_sized(16, address, FLOAT_SCRATCH);
            } else {
                self.code.store_bits(address, 0);
            }
            words &= !(3 << first);
        }
    }

    fn take_from_nursery(&mut self, size: i32, zeroed: bool) -> Reg {
        let addresses = self.environment.addresses;
        let limit = if zeroed { addresses.nursery_limit() } else { addresses.nursery_end() };
        let object = self.temporary_for(self.result());
        let (full, has_room) = (self.code.label(), self.code.label());
        let measure = |this: &mut Self| {
            this.code.mov(object, addresses.nursery_free());
            this.code.lea(SCRATCH, Mem::Base(object, size));
        };
        measure(self);
        self.code.alu(Alu::Cmp, SCRATCH, limit);
        self.code.jump_if(Cond::Above, full);
        self.code.bind(has_room);
        self.code.store(addresses.nursery_free(), SCRATCH);
        self.cold(full, |this| {
            this.code.mov_bits(SCRATCH, size as u64);
            this.code.call(this.environment.stubs.reserve);
            let mut references = RegSet::EMPTY;
            for (reg, value) in this.places.in_registers() {
                if this.trace.kind(value) == Kind::Ref {
                    references.insert(reg);
                }
            }
            this.record_site(references);
            measure(this);
            this.code.jump(has_room);
        });
        self.places.set_reg(self.result(), object);
        object
    }

    fn allocate_array(&mut self, ty: TypeId, length: Val) {
        let addresses = self.environment.addresses;
        let item_size = self.program.item_storage(ty).size();
        let count = self.reg(length);
        let array = self.temporary_for(self.result());
        let slow = self.code.label();
        let most = max_inline_length(item_size);
        self.code.alu(Alu::Cmp, count, Src::Imm(most as i32));
        self.code.jump_if(Cond::Above, slow);
        self.code.mov(array, addresses.nursery_free());
        let padding = if item_size == WORD { 0 } else { WORD - 1 };
        let (shift, offset) = (item_size.ilog2() as u8, (ITEMS_OFFSET + padding) as i32);
        self.code.lea(SCRATCH, Mem::Indexed { base: array, index: count, shift, offset });
        if padding != 0 {
            self.code.alu(Alu::And, SCRATCH, Src::Imm(-(WORD as i32)));
        }
        self.code.alu(Alu::Cmp, SCRATCH, addresses.nursery_limit());
        self.code.jump_if(Cond::Above, slow);
        self.code.store(addresses.nursery_free(), SCRATCH);
        self.write_header(array, ty, Some(length));
        let arguments = [Argument::Bits(ty.as_u32().into()), length.into()];
        self.rare_call(slow, self.helper(Helper::NewArray), &arguments, Some(array), None);
    }
}
