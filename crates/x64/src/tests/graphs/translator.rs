//! Turns flow graphs into loops and bridges, making every choice at random.
//!
//! Each block is a loop with a label, compiled in any order, with its parameters in any order. A
//! branch is a guard of either sense, whose other edge is a bridge. An edge falls into its target,
//! goes to the target's label, or jumps to its loop. *Ballast* rides along through every block to
//! crowd the registers, and is checked when the function returns.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use fastrand::Rng;
use keelback_ir::analysis::{Cfg, Liveness};
use keelback_ir::{
    self as ir, BlockId, Edge, Exit, Failure, FuncId, HintResult, Module, Operand, TableId,
};
use keelback_trace::*;

use super::STOP;
use super::image::Image;
use crate::tests::machine::{Machine, UNITS};

/// The most blocks that one unit falls through.
const LONGEST_RUN: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Value(ir::Value),
    Ballast(u64),
    Argument(usize),
    Exception,
}

struct Head {
    target: LoopId,
    params: Vec<(Name, Kind)>,
    unit: Option<UnitId>,
}

/// Writes the rest of a trace.
type Rest<'a> = Rc<dyn Fn(&mut Translator<'a>) + 'a>;

struct Bridge<'a> {
    exit: ExitId,
    function: FuncId,
    /// The names in scope at the guard, each a constant or a position among the exit's values.
    names: Vec<(Name, Result<usize, Constant>)>,
    kinds: Vec<Kind>,
    rest: Rest<'a>,
}

struct Translator<'a> {
    module: &'a Module,
    image: &'a Image,
    machine: &'a Machine,
    rng: Rng,
    functions: PrimaryMap<FuncId, LoopId>,
    tables: HashMap<TableId, LoopId>,
    heads: BTreeMap<(FuncId, BlockId), Head>,
    bridges: Vec<Bridge<'a>>,
    // The unit being written.
    unit: UnitId,
    function: FuncId,
    trace: Trace,
    names: BTreeMap<Name, Val>,
    blocks_run: usize,
}

fn ballast(index: u64) -> Constant {
    Constant {
        kind: if index.is_multiple_of(3) { Kind::Float } else { Kind::Int },
        bits: index << 55 | index,
    }
}

fn params(function: &ir::Function) -> Vec<(Name, Kind)> {
    function.params().iter().map(|&value| (Name::Value(value), function.values[value])).collect()
}

/// Gives the loop of the module's entry function.
pub fn translate(module: &Module, image: &Image, machine: &Machine, rng: &mut Rng) -> LoopId {
    let declare =
        |params: &[(Name, Kind)]| machine.declare(params.iter().map(|param| param.1).collect());
    let mut heads = BTreeMap::new();
    for (id, function) in &module.functions {
        let cfg = Cfg::of(function);
        let (liveness, load) = (Liveness::of(function, &cfg), rng.choice([0, 12, 45]).unwrap());
        for &block in cfg.order() {
            let values = function.blocks[block].params.iter().chain(liveness.live_in(block));
            let values = values.map(|&value| (Name::Value(value), function.values[value]));
            let ballast = (0..load).map(|index| (Name::Ballast(index), ballast(index).kind));
            let mut params: Vec<_> = values.chain(ballast).collect();
            rng.shuffle(&mut params);
            heads.insert((id, block), Head { target: declare(&params), params, unit: None });
        }
    }
    let mut blocks: Vec<_> = heads.keys().copied().collect();
    rng.shuffle(&mut blocks);
    let mut it = Translator {
        module,
        image,
        machine,
        rng: rng.fork(),
        functions: module.functions.values().map(|function| declare(&params(function))).collect(),
        tables: HashMap::new(),
        heads,
        bridges: Vec::new(),
        unit: UnitId::new(0),
        function: FuncId::new(0),
        trace: Trace::default(),
        names: BTreeMap::new(),
        blocks_run: 0,
    };
    module.tables.keys().for_each(|table| it.dispatcher(table));
    module.functions.keys().for_each(|function| it.function_entry(function));
    blocks.into_iter().for_each(|(function, block)| it.head(function, block));
    while !it.bridges.is_empty() {
        let bridge = it.bridges.swap_remove(it.rng.usize(..it.bridges.len()));
        it.bridge(bridge);
    }
    it.functions[module.entry.unwrap()]
}

impl<'a> Translator<'a> {
    fn start(&mut self, function: FuncId) {
        self.unit = UNITS.with_borrow(|units| units.traces.next_key());
        (self.function, self.blocks_run) = (function, 0);
        self.names.clear();
    }

    fn finish(&mut self, origin: Origin) {
        self.machine.compile(std::mem::take(&mut self.trace), origin).unwrap();
    }

    fn inputs(&mut self, params: &[(Name, Kind)]) -> Vec<Val> {
        let inputs: Vec<_> =
            params.iter().map(|param| self.push(Op::Input, &[], Some(param.1))).collect();
        self.names.extend(params.iter().map(|param| param.0).zip(inputs.iter().copied()));
        inputs
    }

    /// A loop that takes a key and arguments, and jumps to the table's function for the key.
    fn dispatcher(&mut self, table: TableId) {
        let Some(first) = self.module.tables[table].functions().next() else { return };
        let kinds = [Kind::Int]
            .into_iter()
            .chain(params(&self.module.functions[first]).into_iter().map(|it| it.1));
        let params: Vec<_> = (0..).map(Name::Argument).zip(kinds).collect();
        let target = self.machine.declare(params.iter().map(|param| param.1).collect());
        self.start(first);
        let key = self.inputs(&params)[0];
        for (case, function) in self.module.tables[table].keyed_functions() {
            let case = self.int(case as u64);
            let differs = self.push(Op::Scalar(Scalar::IntNe), &[key, case], Some(Kind::Int));
            let jump = move |it: &mut Self| {
                let args: Vec<_> = it.names.values().skip(1).copied().collect();
                it.push(Op::Jump(it.functions[function]), &args, None);
            };
            self.guard(Op::Guard(Test::True), &[differs], Rc::new(jump));
        }
        self.trap(Failure::Unreachable);
        self.finish(Origin::Entry(target));
        self.tables.insert(table, target);
    }

    fn function_entry(&mut self, id: FuncId) {
        let function = &self.module.functions[id];
        self.start(id);
        self.inputs(&params(function));
        for &(name, _) in &self.heads[&(id, function.entry())].params {
            if let Name::Ballast(index) = name {
                self.names.insert(
                    name,
                    self.trace.add_constant(ballast(index).kind, ballast(index).bits),
                );
            }
        }
        self.go_to(function.entry());
        self.finish(Origin::Entry(self.functions[id]));
    }

    fn head(&mut self, function: FuncId, block: BlockId) {
        self.start(function);
        let head = self.heads.get_mut(&(function, block)).unwrap();
        head.unit = Some(self.unit);
        let (target, params) = (head.target, head.params.clone());
        let inputs = self.inputs(&params);
        self.push(Op::Label, &inputs, None);
        self.inputs(&params);
        self.block(block);
        self.finish(Origin::Entry(target));
    }

    fn bridge(&mut self, bridge: Bridge<'a>) {
        self.start(bridge.function);
        let inputs: Vec<_> =
            bridge.kinds.iter().map(|&kind| self.push(Op::Input, &[], Some(kind))).collect();
        for (name, source) in bridge.names {
            let value =
                source.map_or_else(|it| self.trace.add_constant(it.kind, it.bits), |at| inputs[at]);
            self.names.insert(name, value);
        }
        // A bridge that fell through would leave bridges of its own, without end.
        self.blocks_run = LONGEST_RUN;
        (bridge.rest)(self);
        self.finish(Origin::Bridge(bridge.exit));
    }

    fn push(&mut self, op: Op, args: &[Val], result: Option<Kind>) -> Val {
        self.trace.push(op, args, result, None)
    }

    fn int(&mut self, bits: u64) -> Val {
        self.trace.add_constant(Kind::Int, bits)
    }

    fn operands(&mut self, operands: &[Operand]) -> Vec<Val> {
        let mut value = |operand: Operand| match operand {
            Operand::Var(value) => self.names[&Name::Value(value)],
            _ => {
                let Constant { kind, bits } = self.image.constant(operand);
                self.trace.add_constant(kind, bits)
            }
        };
        operands.iter().map(|&operand| value(operand)).collect()
    }

    /// A guard that goes on with `rest` if it fails.
    fn guard(&mut self, op: Op, args: &[Val], rest: Rest<'a>) -> Val {
        let mut live: Vec<Val> =
            self.names.values().copied().filter(|it| !it.is_constant()).collect();
        live.sort();
        live.dedup();
        let source = |value: Val| {
            live.binary_search(&value).map_err(|_| self.trace.constants[value.index()])
        };
        let names = self.names.iter().map(|(&name, &value)| (name, source(value))).collect();
        let kinds = live.iter().map(|&value| self.trace.kind(value)).collect();
        let values = self.trace.add_span(live);
        let snapshot =
            self.trace.snapshots.push(Snapshot { parent: None, place: 0, values, fatal: false });
        let exit = ExitId { unit: self.unit, snapshot };
        self.bridges.push(Bridge { exit, function: self.function, names, kinds, rest });
        self.trace.push(op, args, op.result(&self.image.program), Some(snapshot))
    }

    fn check(&mut self, test: Test, args: &[Val], failure: Failure) {
        let snapshot =
            Snapshot { parent: None, place: failure as u32, values: Span::default(), fatal: true };
        let snapshot = self.trace.snapshots.push(snapshot);
        self.trace.push(Op::Guard(test), args, None, Some(snapshot));
    }

    fn trap(&mut self, failure: Failure) {
        let zero = self.int(0);
        self.check(Test::True, &[zero], failure);
        self.push(Op::Return, &[], None);
    }

    /// Goes on with `yes` if the first test holds, and with `no` if its opposite does.
    fn fork(&mut self, tests: [Test; 2], value: Val, yes: Rest<'a>, no: Rest<'a>) {
        let (test, stays, leaves) =
            if self.rng.bool() { (tests[0], yes, no) } else { (tests[1], no, yes) };
        self.guard(Op::Guard(test), &[value], leaves);
        stays(self);
    }

    fn following(edge: &'a Edge) -> Rest<'a> {
        Rc::new(move |it| {
            let params = &it.module.functions[it.function].blocks[edge.target].params;
            let args = it.operands(&edge.args);
            it.names.extend(params.iter().copied().map(Name::Value).zip(args));
            it.go_to(edge.target);
        })
    }

    fn go_to(&mut self, block: BlockId) {
        let head = &self.heads[&(self.function, block)];
        let (target, unit) = (head.target, head.unit);
        self.names.retain(|name, _| head.params.iter().any(|param| param.0 == *name));
        let args: Vec<_> = head.params.iter().map(|param| self.names[&param.0]).collect();
        match (self.rng.u8(..5), unit) {
            (0, _) => _ = self.push(Op::Jump(target), &args, None),
            (1 | 2, _) if self.blocks_run < LONGEST_RUN => self.block(block),
            (_, Some(unit)) => _ = self.push(Op::Goto(unit), &args, None),
            // A jump forwards: the label will be there when the bridge is compiled.
            (_, None) => {
                let zero = self.int(0);
                self.guard(Op::Guard(Test::True), &[zero], Rc::new(move |it| it.go_to(block)));
                self.trap(Failure::Unreachable);
            }
        }
    }

    fn block(&mut self, block: BlockId) {
        self.blocks_run += 1;
        let block = &self.module.functions[self.function].blocks[block];
        for (index, inst) in block.insts.iter().enumerate() {
            self.instruction(inst);
            let is_handled =
                index + 1 == block.insts.len() && matches!(block.exit, Exit::Catch { .. });
            if matches!(inst.op, ir::Op::Call(_) | ir::Op::Dispatch(_)) && !is_handled {
                let raise =
                    |it: &mut Self| _ = it.push(Op::Raise, &[it.names[&Name::Exception]], None);
                self.guard(Op::Guard(Test::Null), &[self.names[&Name::Exception]], Rc::new(raise));
            }
        }
        self.exit(&block.exit);
    }

    fn instruction(&mut self, inst: &ir::Inst) {
        let mut args = self.operands(&inst.args);
        macro_rules! namesakes {
            ($($name:ident $(($operand:ident))?)*) => {
                match inst.op {
                    $(ir::Op::$name $(($operand))? => Op::$name $(($operand))?,)*
                    ir::Op::Check(failure) => return self.check(Test::True, &args, failure),
                    ir::Op::CopyItems { source, target } => Op::CopyItems { source, target },
                    ir::Op::Call(function) => Op::CallLoop(self.functions[function]),
                    ir::Op::Dispatch(table) => Op::CallLoop(self.tables[&table]),
                    ir::Op::Native(native) => Op::Call(CallId::new(native as usize)),
                    ir::Op::Lookup(table) => {
                        let first = self.module.tables[table].first as isize;
                        let base = self.image.table(table).wrapping_offset(-first);
                        args.insert(0, self.int(base as u64));
                        Op::Lookup
                    }
                    ir::Op::Hint(hint) => {
                        let result = match hint.result() {
                            HintResult::FirstOperand => args[0],
                            _ => self.int(0),
                        };
                        let named = inst.result.map(|value| (Name::Value(value), result));
                        return self.names.extend(named);
                    }
                    op => unreachable!("`{}` is not for the back end", op.name()),
                }
            };
        }
        let op = namesakes! {
            Scalar(op) New(ty) NewArray(ty) GetField(field) SetField(field) Length GetItem(ty)
            SetItem(ty) FillItems(ty) TypeOf IsInstance(ty) RawLoad(storage) RawStore(storage) KeepAlive
        };
        let kind = inst.result.map(|value| self.module.functions[self.function].values[value]);
        let result = self.push(op, &args, kind);
        self.names.extend(inst.result.map(|value| (Name::Value(value), result)));
        if let Op::CallLoop(_) = op {
            let exception = self.push(Op::Caught, &[], Some(Kind::Ref));
            self.names.insert(Name::Exception, exception);
            let stop = self.trace.add_constant(Kind::Ref, STOP.as_ptr() as u64);
            let stops = self.push(Op::Scalar(Scalar::RefEq), &[exception, stop], Some(Kind::Int));
            self.check(Test::False, &[stops], Failure::Unreachable);
        }
    }

    fn exit(&mut self, exit: &'a Exit) {
        let args = self.operands(exit.own_operands());
        match exit {
            Exit::Jump(edge) => Self::following(edge)(self),
            Exit::Branch { then, otherwise, .. } => {
                self.fork(
                    [Test::True, Test::False],
                    args[0],
                    Self::following(then),
                    Self::following(otherwise),
                );
            }
            Exit::Switch { value, cases, default } => self.switch(*value, cases, default),
            &Exit::Checked { op, result, args: operands, ref fits, ref overflows } => {
                let then = move |edge: &'a Edge| -> Rest<'a> {
                    Rc::new(move |it| {
                        let args = it.operands(&operands);
                        let wrapped = it.push(Op::Scalar(op.wrapping()), &args, Some(Kind::Int));
                        it.names.insert(Name::Value(result), wrapped);
                        Self::following(edge)(it);
                    })
                };
                if self.rng.u8(..4) == 0 {
                    self.guard(Op::Guard(Test::Overflows(op)), &args, then(fits));
                    return then(overflows)(self);
                }
                let value = self.guard(Op::Checked(op), &args, then(overflows));
                self.names.insert(Name::Value(result), value);
                Self::following(fits)(self);
            }
            Exit::Catch { exception, returned, raised } => {
                let caught = self.names[&Name::Exception];
                self.names.insert(Name::Value(*exception), caught);
                self.fork(
                    [Test::Null, Test::NonNull],
                    caught,
                    Self::following(returned),
                    Self::following(raised),
                );
            }
            Exit::Return(_) => {
                for (name, value) in self.names.clone() {
                    if let Name::Ballast(index) = name {
                        let expected =
                            self.trace.add_constant(ballast(index).kind, ballast(index).bits);
                        self.check(Test::Value, &[value, expected], Failure::Unreachable);
                    }
                }
                self.push(Op::Return, &args, None);
            }
            Exit::Raise(_) | Exit::Trap(Failure::Uncaught, _) => {
                _ = self.push(Op::Raise, &args, None)
            }
            Exit::Trap(failure, _) => self.trap(*failure),
        }
    }

    fn switch(&mut self, value: Operand, cases: &'a [(i64, Edge)], default: &'a Edge) {
        let [(case, edge), others @ ..] = cases else { return Self::following(default)(self) };
        let args = self.operands(&[value, Operand::Int(*case)]);
        let matches = self.push(Op::Scalar(Scalar::IntEq), &args, Some(Kind::Int));
        let otherwise = Rc::new(move |it: &mut Self| it.switch(value, others, default));
        self.fork([Test::True, Test::False], matches, Self::following(edge), otherwise);
    }
}
