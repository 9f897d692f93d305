//! Each instruction of the IR, as loads, stores and arithmetic.

use keelback_abi::heap::{Helper, flags};
use keelback_abi::jit::WATCHED;
use keelback_abi::object::{FLAGS_OFFSET, ITEMS_OFFSET, LENGTH_OFFSET};
use keelback_ir::{FieldId, Hint, HintResult, JitOp, Op, TableId, TypeId};

use super::plan::{Step, is_call};
use super::*;

const LONGEST_INLINE_FILL: i64 = 24;
/// In bytes: two words.
const LONGEST_INLINE_COPY: i64 = 16;

pub fn type_id_of(object: Operand) -> Place {
    Place::new(object, 0, Storage::U32, Region::Shape)
}

pub fn length_of(array: Operand) -> Place {
    Place::new(array, LENGTH_OFFSET, Storage::I64, Region::Shape)
}

impl Lowering<'_> {
    pub fn inst(&mut self, inst: &ir::Inst) {
        self.out.source = inst.pos;
        let result = match inst.op {
            Op::New(ty) | Op::NewArray(ty) => Some(self.allocate(inst, ty)),
            op if is_call(op) => self.call(inst),
            // What these keep alive has been kept by now.
            Op::KeepAlive | Op::MergePoint(_) | Op::CanEnterJit(_) => None,
            Op::Hint(Hint::Raised) if self.plan.passes_on => {
                // Code that has no position still must not show an older exception's path.
                self.start_trail(inst.pos);
                None
            }
            Op::Hint(hint) => match hint.result() {
                HintResult::Nothing => None,
                HintResult::False => Some(Operand::Int(0)),
                HintResult::FirstOperand => Some(self.operand(inst.args[0])),
            },
            op => {
                let args: Operands = inst.args.iter().map(|&arg| self.operand(arg)).collect();
                let result = self.operation(op, &args, inst.pos);
                if self.plan.steps[self.block][self.index] == Step::Barrier {
                    self.write_barrier(&args[..args.len() - 1], inst.pos);
                }
                result
            }
        };
        if let Some((value, operand)) = inst.result.zip(result) {
            self.define(value, operand);
        }
    }

    fn operation(&mut self, op: Op, args: &[Operand], pos: PosId) -> Option<Operand> {
        let place = match op {
            Op::GetField(field) | Op::SetField(field) => self.field(field, args[0]),
            Op::GetItem(ty) | Op::SetItem(ty) => self.item(ty, args[0], args[1]),
            Op::Length => length_of(args[0]),
            Op::TypeOf => type_id_of(args[0]),
            Op::Lookup(table) => self.table_entry(table, args[0]),
            Op::RawLoad(storage) | Op::RawStore(storage) => {
                Place::new(self.out.scalar(Scalar::IntAdd, &args[..2]), 0, storage, Region::Raw)
            }
            _ => return self.computation(op, args, pos),
        };
        if matches!(op, Op::SetField(_) | Op::SetItem(_) | Op::RawStore(_)) {
            self.out.store(place, args[args.len() - 1]);
            return None;
        }
        Some(self.out.load(place))
    }

    fn computation(&mut self, op: Op, args: &[Operand], pos: PosId) -> Option<Operand> {
        match op {
            Op::Scalar(op) if op.divides() => return Some(self.out.divide(op, args[0], args[1])),
            Op::Scalar(op) => return Some(self.out.scalar(op, args)),
            Op::IsInstance(ty) => return Some(self.is_instance(args[0], ty)),
            Op::Jit(JitOp::Address) => return Some(args[0]),
            Op::Jit(JitOp::IsWatched) => return Some(self.has_flag(args[0], WATCHED)),
            Op::Check(failure) => {
                let trap = self.trap(failure, pos);
                self.out.branch_unless(args[0], trap);
            }
            Op::CopyItems { target, .. } => self.copy_items(target, args, pos),
            Op::FillItems(ty) => self.fill_items(ty, args, pos),
            _ => unreachable!("`{}` is lowered by the callers", op.name()),
        }
        None
    }

    fn field(&self, field: FieldId, object: Operand) -> Place {
        let Program { layout, module, .. } = self.program;
        let storage = module.fields[field].storage;
        Place::new(object, layout.offset(field) as usize, storage, Region::Field(field))
    }

    fn item(&self, ty: TypeId, array: Operand, index: Operand) -> Place {
        let storage = self.program.module.item_storage(ty);
        Place::new(array, ITEMS_OFFSET, storage, Region::Items(ty)).indexed(index)
    }

    pub fn table_entry(&mut self, table: TableId, key: Operand) -> Place {
        let (start, storage) = self.program.addresses.table(table);
        let first = self.program.module.tables[table].first;
        let place = Place::new(Operand::Symbol(start), 0, storage, Region::Table);
        match place.indexed(Operand::Int(first.wrapping_neg())) {
            at_key_zero @ Place { index: None, .. } => at_key_zero.indexed(key),
            _ => place.indexed(self.out.with_constant(Scalar::IntSub, key, first)),
        }
    }

    fn is_instance(&mut self, object: Operand, ty: TypeId) -> Operand {
        let (ids, id) = (self.program.module.subtypes(ty), self.out.load(type_id_of(object)));
        if ids.len() == 1 {
            return self.out.with_constant(Scalar::IntEq, id, ids.start.into());
        }
        let distance = self.out.with_constant(Scalar::IntSub, id, ids.start.into());
        self.out.with_constant(Scalar::UintLt, distance, ids.len() as i64)
    }

    fn has_flag(&mut self, object: Operand, flag: u32) -> Operand {
        let byte = flag.ilog2() / 8;
        let place = Place::new(object, FLAGS_OFFSET + byte as usize, Storage::U8, Region::Flags);
        let bits = self.out.load(place);
        let bit = self.out.with_constant(Scalar::IntAnd, bits, (flag >> (8 * byte)).into());
        self.out.with_constant(Scalar::IntNe, bit, 0)
    }

    /// The target is an object, or an array and an index.
    fn write_barrier(&mut self, target: &[Operand], pos: PosId) {
        let helper = if target.len() == 1 { Helper::FieldBarrier } else { Helper::ItemBarrier };
        let is_needed = self.has_flag(target[0], flags::BARRIER);
        let next = self.out.add_block(self.out.is_cold());
        let slow = self.out.cold_block(|out| {
            out.call_helper(helper, target, pos);
            out.jump(next, &[]);
        });
        self.out.exit(Exit::Branch(is_needed, slow, next));
        self.out.current = next;
    }

    /// A short fill that needs no barrier is a loop, as it is most often that of a new frame or list.
    fn fill_items(&mut self, ty: TypeId, args: &[Operand], pos: PosId) {
        let &[array, start, count, value] = args else { unreachable!("a fill has four operands") };
        let storage = self.program.module.item_storage(ty);
        let [again, done] = [(); 2].map(|()| self.out.add_block(self.out.is_cold()));
        let long = self.out.add_block(true);
        let fewer = self.out.with_constant(Scalar::IntSub, count, 1);
        let is_short = self.out.with_constant(Scalar::UintLt, fewer, LONGEST_INLINE_FILL);
        self.out.branch_unless(is_short, long);
        if storage == Storage::Ref && matches!(value, Operand::Var(_)) {
            let needs_barrier = self.has_flag(array, flags::BARRIER);
            self.out.branch_if(needs_barrier, long);
        }
        let end = self.out.scalar(Scalar::IntAdd, &[count, start]);
        self.out.jump(again, &[start]);
        self.out.current = again;
        let index = self.out.add_param(again, Type::Word);
        self.out.store(self.item(ty, array, index), value);
        let next = self.out.with_constant(Scalar::IntAdd, index, 1);
        let is_last = self.out.scalar(Scalar::IntEq, &[next, end]);
        self.out.branch_if(is_last, done);
        self.out.jump(again, &[next]);
        self.out.current = done;

        let fast = self.end_fast_path(Vec::new(), long);
        let is_float = storage == Storage::F64;
        let bits = if is_float { self.out.scalar(Scalar::FloatToBits, &[value]) } else { value };
        self.out.call_helper(Helper::FillItems, &[array, start, count, bits], pos);
        self.rejoin(fast, Vec::new());
    }

    fn copy_items(&mut self, ty: TypeId, args: &[Operand], pos: PosId) {
        let storage = self.program.module.item_storage(ty);
        if storage == Storage::Ref {
            self.prepare_call();
            self.out.call_helper(Helper::CopyRefs, args, pos);
            return;
        }
        let [from, to, size] = [args[1], args[3], args[4]].map(|items| {
            self.out.with_constant(Scalar::IntShl, items, storage.size().ilog2().into())
        });
        let [source, target] = [(args[0], from), (args[2], to)].map(|(array, start)| {
            let offset = self.out.scalar(Scalar::IntAdd, &[start, Operand::size(ITEMS_OFFSET)]);
            self.out.scalar(Scalar::IntAdd, &[array, offset])
        });
        if let Operand::Int(size @ 1..=LONGEST_INLINE_COPY) = size {
            return self.copy_ends(source, target, size as usize);
        }
        self.prepare_call();
        let memmove = Operand::Symbol(Symbol::Runtime("memmove"));
        self.out.call(memmove, vec![target, source, size], &[Type::Word], pos);
    }

    /// Copies the first and the last bytes, which may overlap and are all of them.
    fn copy_ends(&mut self, source: Operand, target: Operand, size: usize) {
        let widths = [Storage::I64, Storage::U32, Storage::U16, Storage::U8];
        let storage = widths.into_iter().find(|it| it.size() <= size).expect("it is not empty");
        let mut offsets = vec![0, size - storage.size()];
        offsets.dedup();
        let place = |base, offset| Place::new(base, offset, storage, Region::Raw);
        let ends: Vec<_> = offsets.iter().map(|&it| self.out.load(place(source, it))).collect();
        offsets.into_iter().zip(ends).for_each(|(it, end)| self.out.store(place(target, it), end));
    }
}
