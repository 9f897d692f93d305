//! One function of the low-level form as LLVM's text. References are plain integers there.

use std::fmt::Write;

use keelback_abi::state::STATE_SYMBOL;
use keelback_ir::SecondaryMap;

use super::metadata::{LENGTH_RANGE, LIKELY, UNLIKELY};
use super::unit::*;
use crate::data;
use crate::elf::{CODE_SECTION, SITES_SECTION};
use crate::lir::*;

/// Writes a line of the function's body.
macro_rules! emit {
    ($writer:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        let _ = writeln!($writer.unit.text, "  {line}, !dbg !{}", $writer.location);
    }};
}

/// Writes an instruction, and gives a fresh name for its result.
macro_rules! compute {
    ($writer:expr, $($format:tt)*) => {{
        let instruction = format!($($format)*);
        $writer.temporaries += 1;
        let name = format!("%t{}", $writer.temporaries);
        emit!($writer, "{name} = {instruction}");
        name
    }};
}

struct Writer<'a, 'b> {
    unit: &'a mut Unit<'b>,
    function: &'a Function,
    /// The `i1` behind the result of each comparison.
    truths: SecondaryMap<Value, Option<String>>,
    temporaries: usize,
    /// The node that says where the instructions being written come from.
    location: usize,
}

pub fn write(unit: &mut Unit, id: FuncId) {
    let function = &unit.program.lower(id);
    let subprogram = unit.metadata.start_function(&unit.program.module.functions[id]);
    let location = unit.metadata.location(PosId::UNKNOWN);
    let params =
        function.params().iter().map(|&it| format!("{} %{it}", spell(function.values[it])));
    let (result, symbol) = (result_type(&function.results), &function.symbol);
    let _ = writeln!(
        unit.text,
        "\ndefine hidden {result} @{symbol}({}) {FUNCTION_ATTRIBUTES} section \"{CODE_SECTION}\" \
         !dbg !{subprogram} {{",
        list(params)
    );
    let mut jumps: SecondaryMap<BlockId, Vec<(BlockId, &[Operand])>> = SecondaryMap::new();
    for &id in &function.order {
        if let Exit::Jump(target, args) = &function.blocks[id].exit {
            jumps[*target].push((id, args));
        }
    }
    let mut writer =
        Writer { unit, function, truths: SecondaryMap::new(), temporaries: 0, location };
    function.order.iter().for_each(|&id| writer.block(id, &jumps[id]));
    unit.text += "}\n";
}

fn spell(ty: Type) -> &'static str {
    match ty {
        Type::Word => "i64",
        Type::Float => "double",
    }
}

fn result_type(results: &[Type]) -> String {
    match *results {
        [] => "void".into(),
        [result] => spell(result).into(),
        _ => format!("{{ {} }}", list(results.iter().map(|&ty| spell(ty)))),
    }
}

fn stored_type(storage: Storage) -> String {
    if storage == Storage::F64 { "double".into() } else { format!("i{}", 8 * storage.size()) }
}

/// The `i8*` of a symbol that is not a function's.
fn pointer_to(symbol: Symbol) -> String {
    match symbol {
        Symbol::State => format!("@{STATE_SYMBOL}"),
        Symbol::Data(offset) => format!("getelementptr (i8, i8* @{}, i64 {offset})", data::SYMBOL),
        _ => unreachable!("a function is only called"),
    }
}

fn operand(operand: Operand) -> String {
    match operand {
        Operand::Var(value) => format!("%{value}"),
        Operand::Int(value) => value.to_string(),
        Operand::Float(bits) => format!("0x{bits:016X}"),
        Operand::Frame => "%frame.address".into(),
        Operand::Symbol(symbol) => format!("ptrtoint (i8* {} to i64)", pointer_to(symbol)),
    }
}

impl Writer<'_, '_> {
    fn typed(&self, value: Operand) -> String {
        format!("{} {}", spell(self.function.type_of(value)), operand(value))
    }

    fn block(&mut self, id: BlockId, jumps: &[(BlockId, &[Operand])]) {
        let block = &self.function.blocks[id];
        let _ = writeln!(self.unit.text, "{id}:");
        if id != self.function.order[0] {
            for (index, &param) in block.params.iter().enumerate() {
                let source =
                    |&(from, args): &(_, &[_])| format!("[{}, %{from}]", operand(args[index]));
                let ty = spell(self.function.values[param]);
                emit!(self, "%{param} = phi {ty} {}", list(jumps.iter().map(source)));
            }
        } else if self.function.frame_size != 0 {
            emit!(self, "%frame = alloca i8, i64 {}, align 8", self.function.frame_size);
            emit!(self, "%frame.address = ptrtoint i8* %frame to i64");
        }
        block.insts.iter().for_each(|inst| self.inst(inst));
        self.exit(&block.exit);
    }

    fn inst(&mut self, inst: &Inst) {
        match *inst {
            Inst::Scalar(result, op, ref args) => {
                let instruction = self.scalar(result, op, args);
                emit!(self, "%{result} = {instruction}");
            }
            Inst::Load(result, place) => self.load(result, place),
            Inst::Store(place, value) => {
                let (ty, mut value) = (stored_type(place.storage), operand(value));
                if place.storage.size() < 8 {
                    value = compute!(self, "trunc i64 {value} to {ty}");
                }
                let access = self.access(place);
                emit!(self, "store {ty} {value}, {access}");
            }
            Inst::Call(ref call) => self.call(call),
            Inst::Source(PosId::UNKNOWN) => {}
            Inst::Source(pos) => self.location = self.unit.metadata.location(pos),
            Inst::FramePointer(result) => {
                let frame = compute!(self, "call i8* @llvm.frameaddress.p0i8(i32 0)");
                emit!(self, "%{result} = ptrtoint i8* {frame} to i64");
            }
        }
    }

    /// The end of a load or a store: the pointer, and what is known of it.
    fn access(&mut self, place: Place) -> String {
        let (ty, offset) = (stored_type(place.storage), place.offset);
        let base = match place.base {
            Operand::Symbol(symbol) => pointer_to(symbol),
            Operand::Frame => "%frame".into(),
            base => compute!(self, "inttoptr i64 {} to i8*", operand(base)),
        };
        let bytes = compute!(self, "getelementptr i8, i8* {base}, i64 {offset}");
        let mut pointer = compute!(self, "bitcast i8* {bytes} to {ty}*");
        if let Some(index) = place.index.map(operand) {
            pointer = compute!(self, "getelementptr {ty}, {ty}* {pointer}, i64 {index}");
        }
        let align = if place.region == Region::Raw { 1 } else { place.storage.size() };
        format!("{ty}* {pointer}, align {align}{}", self.unit.metadata.aliasing(place.region))
    }

    fn load(&mut self, result: Value, place: Place) {
        let (ty, access) = (stored_type(place.storage), self.access(place));
        let extend = match place.storage {
            Storage::I8 | Storage::I16 | Storage::I32 => "sext",
            Storage::U8 | Storage::U16 | Storage::U32 => "zext",
            _ if place.region == Region::Shape => {
                return emit!(self, "%{result} = load {ty}, {access}, {LENGTH_RANGE}");
            }
            _ => return emit!(self, "%{result} = load {ty}, {access}"),
        };
        let narrow = compute!(self, "load {ty}, {access}");
        emit!(self, "%{result} = {extend} {ty} {narrow} to i64");
    }

    fn call(&mut self, call: &Call) {
        let results: Vec<Type> = call.results.iter().map(|&it| self.function.values[it]).collect();
        let result = result_type(&results);
        let params = list(call.args.iter().map(|&arg| spell(self.function.type_of(arg))));
        let convention = if call.preserves_registers { "preserve_allcc " } else { "" };
        let program = self.unit.program;
        let mut declare = |name: String| {
            let declaration =
                || format!("declare dso_local {convention}{result} @{name}({params})");
            self.unit.callees.entry(name.clone()).or_insert_with(declaration);
            format!("@{name}")
        };
        let target = match call.target {
            Operand::Symbol(Symbol::Function(id)) => declare(program.symbol(id)),
            Operand::Symbol(Symbol::Runtime(name)) => declare(name.into()),
            Operand::Symbol(Symbol::C(id)) => declare(c_symbol(id)),
            target => compute!(self, "inttoptr i64 {} to {result} ({params})*", operand(target)),
        };
        let args = list(call.args.iter().map(|&arg| self.typed(arg)));
        let instruction = format!("call {convention}{result} {target}({args}) nomerge");
        match *call.results {
            [] => emit!(self, "{instruction}"),
            [value] => emit!(self, "%{value} = {instruction}"),
            ref values => {
                let pair = compute!(self, "{instruction}");
                for (index, value) in values.iter().enumerate() {
                    emit!(self, "%{value} = extractvalue {result} {pair}, {index}");
                }
            }
        }
        self.mark_site(call.pos);
    }

    /// Adds a row to the table of sites. It also keeps the call from becoming a jump.
    fn mark_site(&mut self, pos: PosId) {
        let section = format!(r".pushsection {SITES_SECTION},\22a\22; .balign 4");
        let row = format!("1: {section}; .long 1b - ., {}; .popsection", pos.as_u32());
        emit!(self, r#"call void asm sideeffect "{row}", ""() {SITE_ATTRIBUTES}"#);
    }

    /// Gives the last instruction of those that compute the result.
    fn scalar(&mut self, result: Value, op: Scalar, args: &[Operand]) -> String {
        use Scalar::*;
        let [a, b, c] = [0, 1, 2].map(|index| args.get(index).map_or("".into(), |&it| operand(it)));
        let ty = spell(self.function.type_of(args[0]));
        let binary = |name: &str| format!("{name} {ty} {a}, {b}");
        let mut shift = |name: &str| {
            let count = compute!(self, "and i64 {b}, 63");
            format!("{name} i64 {a}, {count}")
        };
        let comparison = match op {
            IntEq | RefEq => "icmp eq",
            IntNe | RefNe => "icmp ne",
            IntLt => "icmp slt",
            IntLe => "icmp sle",
            UintLt => "icmp ult",
            UintLe => "icmp ule",
            FloatEq => "fcmp oeq",
            FloatNe => "fcmp une",
            FloatLt => "fcmp olt",
            FloatLe => "fcmp ole",
            IntAdd => return binary("add"),
            IntSub => return binary("sub"),
            IntMul => return binary("mul"),
            IntTruncDiv => return binary("sdiv"),
            UintDiv => return binary("udiv"),
            UintMod => return binary("urem"),
            IntFloorDiv | IntMod | IntRem => unreachable!("the low-level form has no {op:?}"),
            IntAnd => return binary("and"),
            IntOr => return binary("or"),
            IntXor => return binary("xor"),
            IntShl => return shift("shl"),
            IntShr => return shift("ashr"),
            UintShr => return shift("lshr"),
            FloatAdd => return binary("fadd"),
            FloatSub => return binary("fsub"),
            FloatMul => return binary("fmul"),
            FloatDiv => return binary("fdiv"),
            FloatNeg => return format!("fneg double {a}"),
            FloatAbs => return format!("call double @llvm.fabs.f64(double {a})"),
            FloatSqrt => return format!("call double @llvm.sqrt.f64(double {a})"),
            IntToFloat => return format!("sitofp i64 {a} to double"),
            FloatToBits => return format!("bitcast double {a} to i64"),
            BitsToFloat => return format!("bitcast i64 {a} to double"),
            IntSelect => return format!("select i1 {}, i64 {b}, i64 {c}", self.condition(args[0])),
            // Unlike `fptosi`, the processor's instruction is defined for every float.
            FloatToInt => {
                let zeroes = "<2 x double> zeroinitializer";
                let vector = compute!(self, "insertelement {zeroes}, double {a}, i32 0");
                return format!("call i64 @llvm.x86.sse2.cvttsd2si64(<2 x double> {vector})");
            }
            UintMulHigh => {
                let [a, b] = [&a, &b].map(|word| compute!(self, "zext i64 {word} to i128"));
                let product = compute!(self, "mul i128 {a}, {b}");
                let high = compute!(self, "lshr i128 {product}, 64");
                return format!("trunc i128 {high} to i64");
            }
        };
        let truth = compute!(self, "{}", binary(comparison));
        format!("zext i1 {} to i64", self.truths[result].insert(truth))
    }

    fn condition(&mut self, value: Operand) -> String {
        match value {
            Operand::Var(value) if let Some(truth) = &self.truths[value] => truth.clone(),
            _ => compute!(self, "icmp ne i64 {}, 0", operand(value)),
        }
    }

    fn branch(&mut self, condition: &str, then: BlockId, otherwise: BlockId) {
        let weights = match [then, otherwise].map(|block| self.function.blocks[block].cold) {
            [false, true] => format!(", {LIKELY}"),
            [true, false] => format!(", {UNLIKELY}"),
            _ => String::new(),
        };
        emit!(self, "br i1 {condition}, label %{then}, label %{otherwise}{weights}");
    }

    fn exit(&mut self, exit: &Exit) {
        match *exit {
            Exit::Jump(target, _) => emit!(self, "br label %{target}"),
            Exit::Branch(condition, then, otherwise) => {
                let condition = self.condition(condition);
                self.branch(&condition, then, otherwise);
            }
            Exit::Switch { value, ref cases, default } => {
                let case = |(key, target): &(i64, BlockId)| format!(" i64 {key}, label %{target}");
                let cases: String = cases.iter().map(case).collect();
                emit!(self, "switch i64 {}, label %{default} [{cases} ]", operand(value));
            }
            Exit::Checked { op, result, args, fits, overflows } => {
                let name = match op {
                    CheckedOp::Add => "sadd",
                    CheckedOp::Sub => "ssub",
                    CheckedOp::Mul => "smul",
                };
                let (ty, args) = ("{ i64, i1 }", list(args.map(|arg| self.typed(arg))));
                let pair = compute!(self, "call {ty} @llvm.{name}.with.overflow.i64({args})");
                emit!(self, "%{result} = extractvalue {ty} {pair}, 0");
                let overflowed = compute!(self, "extractvalue {ty} {pair}, 1");
                self.branch(&overflowed, overflows, fits);
            }
            Exit::Return(ref values) => match **values {
                [] => emit!(self, "ret void"),
                [value] => emit!(self, "ret {}", self.typed(value)),
                ref values => {
                    let (ty, mut pair) = (result_type(&self.function.results), "undef".to_owned());
                    for (index, &value) in values.iter().enumerate() {
                        pair = compute!(
                            self,
                            "insertvalue {ty} {pair}, {}, {index}",
                            self.typed(value)
                        );
                    }
                    emit!(self, "ret {ty} {pair}");
                }
            },
            Exit::Unreachable => emit!(self, "unreachable"),
        }
    }
}
