//! The low-level form as Cranelift's IR: everything but the exits.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData};
use cranelift_codegen::isa::CallConv;
use keelback_ir::SecondaryMap;
use rustc_hash::FxHashMap;

use super::ranges::{Ranges, pins_operand};
use crate::lir::*;

/// Gives the symbol that each of the function's external names stands for.
pub fn translate(function: &Function, into: &mut clif::Function) -> Vec<Symbol> {
    let params = function.params().iter().map(|&param| function.values[param]);
    into.signature = signature(params, function.results.iter().copied(), CallConv::SystemV);
    // Locations are kept relative to a base, and one just below the base would read as none.
    into.params.ensure_base_srcloc(clif::SourceLoc::new(0));
    let frame = (function.frame_size != 0).then(|| {
        let kind = clif::StackSlotKind::ExplicitSlot;
        into.create_sized_stack_slot(clif::StackSlotData::new(kind, function.frame_size, 3))
    });
    let mut translator = Translator {
        function,
        ranges: Ranges::of(function),
        state: None,
        out: FuncCursor::new(into),
        values: SecondaryMap::with_default(clif::Value::from_u32(0)),
        blocks: SecondaryMap::with_default(clif::Block::from_u32(0)),
        frame,
        symbols: Vec::new(),
        names: FxHashMap::default(),
        addresses: FxHashMap::default(),
        callees: FxHashMap::default(),
    };
    function.order.iter().for_each(|&id| translator.declare_block(id));
    let joins = function.joins();
    let mut states = SecondaryMap::<BlockId, Option<clif::Value>>::new();
    for &id in &function.order {
        translator.out.goto_bottom(translator.blocks[id]);
        translator.state = states[id].filter(|_| !joins.contains(id));
        function.blocks[id].insts.iter().for_each(|inst| translator.inst(inst));
        let (exit, state) = (&function.blocks[id].exit, translator.state);
        translator.exit(exit);
        exit.targets().into_iter().for_each(|target| states[target] = state);
    }
    translator.symbols
}

fn clif_type(ty: Type) -> clif::Type {
    match ty {
        Type::Word => I64,
        Type::Float => F64,
    }
}

fn signature(
    params: impl Iterator<Item = Type>,
    results: impl Iterator<Item = Type>,
    call_conv: CallConv,
) -> clif::Signature {
    let param = |ty| clif::AbiParam::new(clif_type(ty));
    let (params, returns) = (params.map(param).collect(), results.map(param).collect());
    clif::Signature { params, returns, call_conv }
}

pub(super) struct Translator<'a> {
    pub function: &'a Function,
    pub ranges: Ranges,
    /// The address of the state, if the way here from the last join or call has taken it.
    state: Option<clif::Value>,
    pub out: FuncCursor<'a>,
    pub values: SecondaryMap<Value, clif::Value>,
    pub blocks: SecondaryMap<BlockId, clif::Block>,
    frame: Option<clif::StackSlot>,
    symbols: Vec<Symbol>,
    names: FxHashMap<Symbol, clif::UserExternalNameRef>,
    addresses: FxHashMap<Symbol, clif::GlobalValue>,
    callees: FxHashMap<Symbol, clif::FuncRef>,
}

impl Translator<'_> {
    fn declare_block(&mut self, id: BlockId) {
        let block = self.add_block(self.function.blocks[id].cold);
        self.blocks[id] = block;
        for &param in &self.function.blocks[id].params {
            let ty = clif_type(self.function.values[param]);
            self.values[param] = self.out.func.dfg.append_block_param(block, ty);
        }
    }

    pub fn add_block(&mut self, cold: bool) -> clif::Block {
        let block = self.out.func.dfg.make_block();
        self.out.func.layout.append_block(block);
        if cold {
            self.out.func.layout.set_cold(block);
        }
        block
    }

    fn name(&mut self, symbol: Symbol) -> clif::ExternalName {
        clif::ExternalName::User(*self.names.entry(symbol).or_insert_with(|| {
            let name = clif::UserExternalName::new(0, self.symbols.len() as u32);
            self.symbols.push(symbol);
            self.out.func.declare_imported_user_function(name)
        }))
    }

    /// A constant is made anew for each use, so that it never holds a register for long.
    pub fn operand(&mut self, operand: Operand) -> clif::Value {
        match operand {
            Operand::Var(value) => self.values[value],
            Operand::Int(value) => self.out.ins().iconst(I64, value),
            Operand::Float(bits) => {
                self.out.ins().f64const(clif::immediates::Ieee64::with_bits(bits))
            }
            Operand::Frame => {
                let slot = self.frame.expect("a function that uses its frame has one");
                self.out.ins().stack_addr(I64, slot, 0)
            }
            Operand::Symbol(Symbol::State) if let Some(address) = self.state => address,
            Operand::Symbol(symbol) => {
                let (name, offset) = (self.name(symbol), 0.into());
                let data =
                    clif::GlobalValueData::Symbol { name, offset, colocated: true, tls: false };
                let create = || self.out.func.create_global_value(data);
                let address = *self.addresses.entry(symbol).or_insert_with(create);
                let address = self.out.ins().symbol_value(I64, address);
                self.state = self.state.or((symbol == Symbol::State).then_some(address));
                address
            }
        }
    }

    /// Operands that must be in particular registers. See [`Ranges`].
    pub fn pinned_operands(&mut self, operands: &[Operand]) -> Vec<clif::Value> {
        operands.iter().map(|&it| self.copy_if(self.ranges.is_carried(it), it)).collect()
    }

    pub fn edge_argument(&mut self, target: BlockId, operand: Operand) -> clif::Value {
        let is_carried = self.function.blocks[target].loop_depth > 0;
        self.copy_if(is_carried && self.ranges.starts_pinned(operand), operand)
    }

    /// Cranelift has no copy, but unoptimised it makes one of an addition of zero.
    fn copy_if(&mut self, is_wanted: bool, operand: Operand) -> clif::Value {
        let value = self.operand(operand);
        let is_word = self.function.type_of(operand) == Type::Word;
        if is_wanted && is_word { self.out.ins().iadd_imm_s(value, 0) } else { value }
    }

    fn inst(&mut self, inst: &Inst) {
        let (result, value) = match *inst {
            Inst::Scalar(result, op, ref args) => (result, self.scalar(op, args)),
            Inst::Load(result, place) => (result, self.load(place)),
            Inst::Store(place, value) => return self.store(place, value),
            Inst::Call(ref call) => return self.call(call),
            Inst::Source(pos) => return self.out.set_srcloc(clif::SourceLoc::new(pos.as_u32())),
            Inst::FramePointer(result) => (result, self.out.ins().get_frame_pointer(I64)),
        };
        self.values[result] = value;
    }

    fn address(&mut self, place: Place) -> clif::Value {
        let base = self.operand(place.base);
        let Some(index) = place.index else { return base };
        let mut offset = self.operand(index);
        if place.storage.size() > 1 {
            offset = self.out.ins().ishl_imm_u(offset, i64::from(place.storage.size().ilog2()));
        }
        self.out.ins().iadd(base, offset)
    }

    fn load(&mut self, place: Place) -> clif::Value {
        let (address, flags, offset) = (self.address(place), MemFlagsData::trusted(), place.offset);
        let ins = self.out.ins();
        match place.storage {
            Storage::I8 => ins.sload8(I64, flags, address, offset),
            Storage::U8 => ins.uload8(I64, flags, address, offset),
            Storage::I16 => ins.sload16(I64, flags, address, offset),
            Storage::U16 => ins.uload16(I64, flags, address, offset),
            Storage::I32 => ins.sload32(flags, address, offset),
            Storage::U32 => ins.uload32(flags, address, offset),
            Storage::I64 | Storage::Ref => ins.load(I64, flags, address, offset),
            Storage::F64 => ins.load(F64, flags, address, offset),
        }
    }

    fn store(&mut self, place: Place, value: Operand) {
        let narrow =
            [I8, I16, I32].into_iter().find(|ty| ty.bytes() as usize == place.storage.size());
        let value = match (narrow, value) {
            (Some(ty), Operand::Int(value)) => {
                self.out.ins().iconst(ty, value & ((1 << ty.bits()) - 1))
            }
            (Some(ty), _) => {
                let value = self.operand(value);
                self.out.ins().ireduce(ty, value)
            }
            (None, _) => self.operand(value),
        };
        let address = self.address(place);
        self.out.ins().store(MemFlagsData::trusted(), value, address, place.offset);
    }

    fn call(&mut self, call: &Call) {
        let function = self.function;
        let import_signature = |out: &mut FuncCursor| {
            out.func.import_signature(signature(
                call.args.iter().map(|&arg| function.type_of(arg)),
                call.results.iter().map(|&result| function.values[result]),
                if call.preserves_registers { CallConv::PreserveAll } else { CallConv::SystemV },
            ))
        };
        let args = self.pinned_operands(&call.args);
        self.state = self.state.filter(|_| call.preserves_registers);
        let inst = if let Operand::Symbol(symbol) = call.target {
            let name = self.name(symbol);
            let callee = *self.callees.entry(symbol).or_insert_with(|| {
                let signature = import_signature(&mut self.out);
                let callee =
                    clif::ExtFuncData { name, signature, colocated: true, patchable: false };
                self.out.func.import_function(callee)
            });
            self.out.ins().call(callee, &args)
        } else {
            let (signature, target) = (import_signature(&mut self.out), self.operand(call.target));
            self.out.ins().call_indirect(signature, target, &args)
        };
        self.out.func.set_srcloc(inst, clif::SourceLoc::new(call.pos.as_u32()));
        for (&result, &value) in call.results.iter().zip(self.out.func.dfg.inst_results(inst)) {
            self.values[result] = value;
        }
    }

    pub fn scalar(&mut self, op: Scalar, args: &[Operand]) -> clif::Value {
        use Scalar::*;
        let mut operand = |index: usize| {
            let arg = *args.get(index)?;
            Some(self.copy_if(pins_operand(op, index) && self.ranges.is_carried(arg), arg))
        };
        let a = operand(0).expect("every scalar has an operand");
        let [b, c] = [1, 2].map(|index| operand(index).unwrap_or(a));
        let ins = self.out.ins();
        let value = match op {
            IntAdd => ins.iadd(a, b),
            IntSub => ins.isub(a, b),
            IntMul => ins.imul(a, b),
            IntTruncDiv => ins.sdiv(a, b),
            UintDiv => ins.udiv(a, b),
            UintMod => ins.urem(a, b),
            IntFloorDiv | IntMod | IntRem => unreachable!("the low-level form has no {op:?}"),
            UintMulHigh => ins.umulhi(a, b),
            IntAnd => ins.band(a, b),
            IntOr => ins.bor(a, b),
            IntXor => ins.bxor(a, b),
            IntShl => ins.ishl(a, b),
            IntShr => ins.sshr(a, b),
            UintShr => ins.ushr(a, b),
            IntSelect => ins.select(a, b, c),
            IntEq | RefEq => ins.icmp(IntCC::Equal, a, b),
            IntNe | RefNe => ins.icmp(IntCC::NotEqual, a, b),
            IntLt => ins.icmp(IntCC::SignedLessThan, a, b),
            IntLe => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
            UintLt => ins.icmp(IntCC::UnsignedLessThan, a, b),
            UintLe => ins.icmp(IntCC::UnsignedLessThanOrEqual, a, b),
            FloatAdd => ins.fadd(a, b),
            FloatSub => ins.fsub(a, b),
            FloatMul => ins.fmul(a, b),
            FloatDiv => ins.fdiv(a, b),
            FloatNeg => ins.fneg(a),
            FloatAbs => ins.fabs(a),
            FloatSqrt => ins.sqrt(a),
            FloatEq => ins.fcmp(FloatCC::Equal, a, b),
            FloatNe => ins.fcmp(FloatCC::NotEqual, a, b),
            FloatLt => ins.fcmp(FloatCC::LessThan, a, b),
            FloatLe => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            IntToFloat => ins.fcvt_from_sint(F64, a),
            FloatToInt => self.truncate(a),
            FloatToBits => ins.bitcast(I64, MemFlagsData::new(), a),
            BitsToFloat => ins.bitcast(F64, MemFlagsData::new(), a),
        };
        let is_comparison = self.out.func.dfg.value_type(value) == I8;
        if is_comparison { self.out.ins().uextend(I64, value) } else { value }
    }

    /// A NaN or a float that is too large gives the smallest integer.
    fn truncate(&mut self, float: clif::Value) -> clif::Value {
        let limit = self.operand(Operand::Float((-(i64::MIN as f64)).to_bits()));
        let fits = self.out.ins().fcmp(FloatCC::LessThan, float, limit);
        let saturated = self.out.ins().fcvt_to_sint_sat(I64, float);
        let smallest = self.operand(Operand::Int(i64::MIN));
        self.out.ins().select(fits, saturated, smallest)
    }
}
