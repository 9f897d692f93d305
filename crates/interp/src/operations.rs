//! What each operation that is not a call does.

use keelback_ir::*;

use crate::End;
use crate::heap::{self, object, undefined, word};
use crate::machine::Machine;

impl Machine<'_> {
    /// Gives zero where there is no result.
    pub fn perform(&mut self, op: Op, args: &[u64]) -> Result<u64, End> {
        let heap = &self.heap;
        let [a, b, c, d, e] = std::array::from_fn(|index| args.get(index).copied().unwrap_or(0));
        self.allocations += u64::from(op.effect() == Effect::Allocates);
        let raw = std::ptr::with_exposed_provenance_mut(a.wrapping_add(b) as usize);
        match op {
            Op::Scalar(scalar) => {
                return scalar.eval([a, b, c]).map_or_else(|| undefined("a zero divisor"), Ok);
            }
            Op::Check(failure) if a == 0 => return Err(End::Trapped(failure)),
            Op::New(ty) => return Ok(word(keelback_gc::allocate(ty.as_u32()))),
            Op::NewArray(ty) => return heap.new_array(ty, a).map(word),
            Op::GetField(field) => return Ok(heap.field(object(a), field)?.load()),
            Op::SetField(field) => heap.field(object(a), field)?.store(b),
            Op::Length => return heap.length(object(a)),
            Op::GetItem(ty) => return Ok(heap.item(object(a), ty, b)?.load()),
            Op::SetItem(ty) => heap.item(object(a), ty, b)?.store(c),
            Op::CopyItems { source, target } => {
                heap.check_range(object(a), source, b, e)?;
                heap.check_range(object(c), target, d, e)?;
                let items =
                    (b..b + e).map(|index| heap.item(object(a), source, index).map(|it| it.load()));
                for (index, item) in (d..).zip(items.collect::<Result<Vec<_>, _>>()?) {
                    heap.item(object(c), target, index)?.store(item);
                }
            }
            Op::FillItems(ty) => {
                heap.check_range(object(a), ty, b, c)?;
                (b..b + c)
                    .try_for_each(|index| heap.item(object(a), ty, index).map(|it| it.store(d)))?;
            }
            Op::TypeOf => return Ok(heap.type_of(object(a))?.as_u32().into()),
            Op::IsInstance(ty) => return heap.is_instance(object(a), ty).map(u64::from),
            Op::Lookup(table) => {
                let entry = self.module.tables[table].constant(a.cast_signed());
                return entry
                    .map_or_else(|| undefined("a key out of range"), |it| Ok(heap::constant(it)));
            }
            // SAFETY: raw memory is the program's own responsibility.
            Op::RawLoad(storage) => return Ok(unsafe { heap::load(raw, storage) }),
            // SAFETY: as above.
            Op::RawStore(storage) => unsafe { heap::store(raw, storage, c) },
            Op::Native(native) => return self.native(native, args),
            Op::Hint(hint) if hint.result() == HintResult::FirstOperand => return Ok(a),
            Op::Check(_) | Op::KeepAlive | Op::Hint(_) | Op::MergePoint(_) | Op::CanEnterJit(_) => {
            }
            _ => return undefined(&format!("`{}` cannot be interpreted", op.name())),
        }
        Ok(0)
    }
}
