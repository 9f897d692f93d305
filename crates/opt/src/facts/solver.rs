//! Interprets one function over [`Facts`].
//!
//! It walks the dominator tree. What a test or a check teaches is written over a value's facts, and
//! undone on leaving the blocks that the test dominates. Block parameters gather what their edges
//! bring, and the walk is repeated until those of loops have settled.

use keelback_ir::analysis::{Cfg, Dominators};
use keelback_ir::*;

use super::order::{Bound, Order};
use super::{Facts, ProgramFacts, RefFacts, TypeSet};
use crate::edit::{Site, definitions};

/// After this many walks, nothing more is supposed of the parameters of loops.
const MAX_WALKS: usize = 10;
/// How many definitions or bounds a question looks through.
const MAX_DEPTH: u32 = 3;

/// A place that a run can reach.
#[derive(Clone, Copy)]
pub enum Point {
    /// Before an instruction, whose result has its facts already.
    Inst(Site),
    Exit(BlockId),
    /// On an edge, by its index.
    Edge(BlockId, usize),
}

#[derive(Clone, Copy)]
pub struct Mark(usize, usize);

pub struct Solver<'a> {
    pub function: &'a Function,
    id: FuncId,
    pub module: &'a Module,
    program: &'a ProgramFacts,
    cfg: Cfg,
    loop_heads: EntitySet<BlockId>,
    dominators: Dominators,
    definitions: Vec<Option<&'a Inst>>,
    facts: Vec<Facts>,
    undo: Vec<(Value, Facts)>,
    order: Order,
    /// For block parameters, what the edges have brought.
    gathered: Vec<Facts>,
    /// For each block that has been reached, the index of an edge by which it was.
    reached: Vec<Option<usize>>,
    gives_up_on_loops: bool,
}

impl<'a> Solver<'a> {
    pub fn new(
        function: &'a Function,
        id: FuncId,
        module: &'a Module,
        program: &'a ProgramFacts,
    ) -> Self {
        let cfg = Cfg::of(function);
        let mut loop_heads = EntitySet::new();
        loop_heads.extend(
            function
                .blocks
                .keys()
                .filter(|&id| cfg.predecessors(id).iter().any(|&it| cfg.retreats(it, id))),
        );
        let mut solver = Solver {
            loop_heads,
            function,
            id,
            module,
            program,
            dominators: Dominators::of(&cfg),
            cfg,
            definitions: definitions(function),
            facts: vec![Facts::Nothing; function.values.len()],
            undo: Vec::new(),
            order: Order::default(),
            gathered: vec![Facts::Nothing; function.values.len()],
            reached: vec![None; function.blocks.len()],
            gives_up_on_loops: false,
        };
        solver.reached[0] = Some(0);
        for (index, &param) in function.params().iter().enumerate() {
            solver.gathered[param.index()] = program.param(id, index, function.values[param]);
        }
        let mut walks = 0;
        while !solver.loop_heads.is_empty() && solver.walk(|_, _| {}) {
            walks += 1;
            solver.gives_up_on_loops = walks >= MAX_WALKS;
        }
        solver
    }

    /// Visits every point that a run can reach. Returns whether a loop brought anything new.
    pub fn walk(&mut self, mut visit: impl FnMut(&mut Self, Point)) -> bool {
        let mut scopes: Vec<(BlockId, Mark)> = Vec::new();
        let mut unsettled = false;
        for rank in 0..self.cfg.order().len() {
            let id = self.dominators.preorder()[rank];
            let Some(edge) = self.reached[id.index()] else { continue };
            while let Some((_, mark)) = scopes.pop_if(|it| !self.dominators.dominates(it.0, id)) {
                self.rewind(mark);
            }
            scopes.push((id, self.mark()));
            if self.enter(id, edge) {
                unsettled |= self.block(id, &mut visit);
            }
        }
        self.rewind(Mark(0, 0));
        unsettled
    }

    fn enter(&mut self, id: BlockId, edge: usize) -> bool {
        let is_guessed = self.gives_up_on_loops && self.is_loop_head(id);
        let only = if let &[only] = self.cfg.predecessors(id) { Some(only) } else { None };
        for &param in &self.function.blocks[id].params {
            if is_guessed {
                self.gathered[param.index()] = Facts::any(self.function.values[param]);
            }
            self.facts[param.index()] = self.gathered[param.index()];
        }
        only.is_none_or(|source| self.assume_edge(source, edge).is_some())
    }

    fn block(&mut self, id: BlockId, visit: &mut impl FnMut(&mut Self, Point)) -> bool {
        let block = &self.function.blocks[id];
        for (index, inst) in block.insts.iter().enumerate() {
            if let Some(result) = inst.result {
                self.facts[result.index()] = self.evaluate(inst);
            }
            visit(self, Point::Inst((id, index)));
            if self.pass(inst).is_none() {
                return false;
            }
        }
        if let Some(value) = block.exit.defines() {
            self.facts[value.index()] = Facts::any(self.function.values[value]);
        }
        visit(self, Point::Exit(id));
        let mut unsettled = false;
        for (index, edge) in block.exit.edges().into_iter().enumerate() {
            let mark = self.mark();
            if self.assume_edge(id, index).is_some() {
                let retreats = self.cfg.retreats(id, edge.target);
                let mut is_new = self.reached[edge.target.index()].replace(index).is_none();
                for (&arg, param) in edge.args.iter().zip(&self.function.blocks[edge.target].params)
                {
                    let (old, next) = (self.gathered[param.index()], self.get(arg));
                    self.gathered[param.index()] =
                        if retreats { old.widen(next) } else { old.join(next) };
                    is_new |= self.gathered[param.index()] != old;
                }
                unsettled |= retreats && is_new;
                visit(self, Point::Edge(id, index));
            }
            self.rewind(mark);
        }
        unsettled
    }

    pub fn is_loop_head(&self, id: BlockId) -> bool {
        self.loop_heads.contains(id)
    }

    pub fn mark(&self) -> Mark {
        Mark(self.undo.len(), self.order.height())
    }

    pub fn rewind(&mut self, mark: Mark) {
        for (value, facts) in self.undo.drain(mark.0..).rev() {
            self.facts[value.index()] = facts;
        }
        self.order.rewind(mark.1);
    }

    pub fn get(&self, operand: Operand) -> Facts {
        match operand {
            Operand::Var(value) => self.facts[value.index()],
            constant => Facts::of_constant(self.module, constant),
        }
    }

    /// Holds until the next rewind.
    pub fn set(&mut self, value: Value, facts: Facts) {
        self.undo.push((value, std::mem::replace(&mut self.facts[value.index()], facts)));
    }

    pub fn definition(&self, operand: Operand) -> Option<&'a Inst> {
        self.definitions[operand.var()?.index()]
    }

    /// The object whose type id an operand is.
    pub fn typed_object(&self, key: Operand) -> Option<Operand> {
        self.definition(key).filter(|inst| inst.op == Op::TypeOf).map(|inst| inst.args[0])
    }

    /// Tells which keys an integer can be, more finely than its range does if it is a type id.
    pub fn keys(&self, key: Operand) -> Option<impl Fn(i64) -> bool + use<>> {
        let range = self.get(key).int()?;
        let types = self.typed_object(key).and_then(|object| self.get(object).object());
        Some(move |key| range.contains(key) && types.is_none_or(|it| it.types.contains(key)))
    }

    /// What any field or item of one sort may hold.
    pub fn contents(&self, location: Location) -> Facts {
        self.program.load(self.id, self.module, location, RefFacts::ANY, None)
    }

    pub fn evaluate(&self, inst: &Inst) -> Facts {
        self.result_of(inst).unwrap_or(Facts::Nothing)
    }

    fn result_of(&self, inst: &Inst) -> Option<Facts> {
        let (module, kind) = (self.module, self.function.values[inst.result?]);
        let object = || self.get(inst.args[0]).object();
        Some(match inst.op {
            Op::Scalar(op) => self.scalar(op, &inst.args)?,
            Op::New(ty) => Facts::Ref(RefFacts::fresh(ty, None)),
            Op::NewArray(ty) => {
                Facts::Ref(RefFacts::fresh(ty, Some(self.get(inst.args[0]).int()?)))
            }
            Op::Length => Facts::Int(object()?.length()?),
            Op::TypeOf => Facts::Int(object()?.types.as_int()?),
            Op::IsInstance(ty) => {
                let (types, range) = (object()?.types, module.subtypes(ty));
                let inside = types.intersect(TypeSet::range(range.clone()));
                Facts::of_bool(!types.without(range).is_empty(), !inside.is_empty())
            }
            Op::GetField(field) => {
                self.program.load(self.id, module, Location::Field(field), object()?, None)
            }
            Op::GetItem(ty) => {
                let index = self.get(inst.args[1]).int()?.as_constant();
                self.program.load(self.id, module, Location::Items(ty), object()?, index)
            }
            Op::Lookup(table) => {
                let (table, allows) = (&module.tables[table], self.keys(inst.args[0])?);
                let entries =
                    (table.first..).zip(table.constants()).filter(|(key, _)| allows(*key));
                entries.map(|(_, &it)| Facts::of_constant(module, it)).reduce(Facts::join)?
            }
            Op::Call(_) | Op::Dispatch(_) => self.program.result(self.id, inst.op, kind),
            Op::RawLoad(storage) => Facts::of_storage(storage),
            Op::Native(native) => native_result(native, kind),
            _ => Facts::any(kind),
        })
    }

    fn scalar(&self, op: Scalar, args: &[Operand]) -> Option<Facts> {
        let mut ints = [IntFacts::ANY; 3];
        for (int, &arg) in ints.iter_mut().zip(args) {
            match self.get(arg) {
                Facts::Nothing => return None,
                facts => *int = facts.int().unwrap_or_default(),
            }
        }
        if let Scalar::RefEq | Scalar::RefNe = op {
            let (a, b) = (self.get(args[0]).object()?, self.get(args[1]).object()?);
            let (same, differ) = (a.meet(b).is_some(), a.unlike(b).and(b.unlike(a)).is_some());
            return Some(if op == Scalar::RefEq {
                Facts::of_bool(differ, same)
            } else {
                Facts::of_bool(same, differ)
            });
        }
        if op.result() == Kind::Float {
            return Some(Facts::Float(None));
        }
        let result = IntFacts::apply(op, &ints[..args.len()]);
        let decided = (result == IntFacts::BOOL).then(|| self.compare(op, args[0], *args.get(1)?));
        Some(decided.flatten().map_or(Facts::Int(result), |holds| Facts::of_bool(!holds, holds)))
    }

    /// Decides a comparison that the ranges of its operands leave open.
    fn compare(&self, op: Scalar, a: Operand, b: Operand) -> Option<bool> {
        let is_strict = matches!(op, Scalar::IntLt | Scalar::UintLt);
        let is_unsigned = match (op, b) {
            (Scalar::IntEq | Scalar::IntNe, Operand::Int(key)) => {
                return (!self.keys(a)?(key)).then_some(op == Scalar::IntNe);
            }
            (Scalar::IntLt | Scalar::IntLe, _) => false,
            (Scalar::UintLt | Scalar::UintLe, _) => true,
            _ => return None,
        };
        let below = |a: Operand, b: Operand, is_strict| {
            Some(
                self.is_below(a.var()?, b.var()?, is_strict, MAX_DEPTH)
                    && (!is_unsigned || self.is_non_negative(a)),
            )
        };
        if below(a, b, is_strict)? { Some(true) } else { below(b, a, !is_strict)?.then_some(false) }
    }

    fn is_non_negative(&self, operand: Operand) -> bool {
        self.get(operand).int().is_some_and(IntFacts::is_non_negative)
    }

    /// As signed integers.
    fn is_below(&self, value: Value, limit: Value, is_strict: bool, depth: u32) -> bool {
        if value == limit || depth == 0 {
            return value == limit && !is_strict;
        }
        let mut bounds = self.order.bounds(value).chain(self.defined_bound(value));
        bounds.any(|bound| {
            (!bound.is_unsigned || self.is_non_negative(bound.limit.into()))
                && self.is_below(bound.limit, limit, is_strict && !bound.is_strict, depth - 1)
        })
    }

    fn defined_bound(&self, value: Value) -> Option<Bound> {
        let inst = self.definition(value.into())?;
        let (Op::Scalar(op), &[a, b]) = (inst.op, &inst.args[..]) else { return None };
        let (left, right) = (self.get(a).int()?, self.get(b).int()?);
        let fits = |op| !IntFacts::can_overflow(op, left, right);
        let (limit, is_strict) = match op {
            Scalar::IntAdd if right.max() <= 0 && fits(CheckedOp::Add) => (a, right.max() < 0),
            Scalar::IntSub if right.min() >= 0 && fits(CheckedOp::Sub) => (a, right.min() > 0),
            Scalar::IntMod | Scalar::UintMod if right.min() > 0 => (b, true),
            Scalar::IntAnd if right.min() >= 0 => (b, false),
            Scalar::IntAnd | Scalar::IntShr if left.min() >= 0 => (a, false),
            _ => return None,
        };
        Some(Bound { limit: limit.var()?, is_strict, is_unsigned: false })
    }

    /// Learns from a run getting past an instruction. `None` if none can.
    pub fn pass(&mut self, inst: &Inst) -> Option<()> {
        match inst.op {
            Op::Check(_) => self.narrow(inst.args[0], IntFacts::constant(1), MAX_DEPTH),
            _ => Some(()),
        }
    }

    /// Learns from a run taking an edge. `None` if none can.
    pub fn assume_edge(&mut self, source: BlockId, index: usize) -> Option<()> {
        let block = &self.function.blocks[source];
        match block.exit {
            Exit::Branch { condition, .. } => {
                return self.narrow(condition, IntFacts::constant((index == 0).into()), MAX_DEPTH);
            }
            Exit::Switch { value, ref cases, .. } => {
                let Some(allows) = self.keys(value) else { return Some(()) };
                if let Some(&(case, _)) = cases.get(index) {
                    return allows(case)
                        .then(|| self.narrow(value, IntFacts::constant(case), MAX_DEPTH))?;
                }
                let rest = cases
                    .iter()
                    .try_fold(self.get(value).int()?, |rest, case| rest.without(case.0))?;
                return self.narrow(value, rest, MAX_DEPTH);
            }
            Exit::Checked { op, result, args, .. } => {
                let facts = match args.map(|arg| self.get(arg).int()) {
                    [Some(a), Some(b)] if index == 0 => Facts::Int(IntFacts::checked(op, a, b)?),
                    [Some(a), Some(b)] => {
                        IntFacts::can_overflow(op, a, b).then(|| Facts::any(Kind::Int))?
                    }
                    _ => Facts::Nothing,
                };
                self.set(result, facts);
            }
            Exit::Catch { exception, .. } if index == 0 => {
                self.set(exception, Facts::Ref(RefFacts::NULL))
            }
            Exit::Catch { exception, .. } => {
                self.set(exception, Facts::Ref(RefFacts::ANY.among(TypeSet::ALL)?));
                if let Some(result) = block.insts.last()?.result {
                    self.set(
                        result,
                        Facts::of_constant(
                            self.module,
                            Operand::zero(self.function.values[result]),
                        ),
                    );
                }
            }
            _ => {}
        }
        Some(())
    }

    /// Narrows an integer, and then the operands that it was made from.
    fn narrow(&mut self, operand: Operand, to: IntFacts, depth: u32) -> Option<()> {
        let Some(old) = self.get(operand).int() else { return Some(()) };
        let new = old.meet(to)?;
        let Some(value) = operand.var().filter(|_| new != old) else { return Some(()) };
        self.set(value, Facts::Int(new));
        let Some(inst) = self.definition(operand).filter(|_| depth > 0) else { return Some(()) };
        let truth = new.as_constant().map(|constant| constant != 0);
        let module = self.module;
        match (inst.op, &inst.args[..], truth) {
            (Op::TypeOf, &[object], _) => {
                self.narrow_object(object, |it| it.among(TypeSet::of_int(new)))
            }
            (Op::Length, &[array], _) => self.narrow_object(array, |it| Some(it.with_length(new))),
            (Op::IsInstance(ty), &[object], Some(holds)) => self.narrow_object(object, |it| {
                let range = module.subtypes(ty);
                it.among(if holds { TypeSet::range(range) } else { it.types.without(range) })
            }),
            (Op::Scalar(op @ (Scalar::RefEq | Scalar::RefNe)), &[a, b], Some(holds)) => {
                let relate =
                    if holds == (op == Scalar::RefEq) { RefFacts::meet } else { RefFacts::unlike };
                let [Some(left), Some(right)] = [a, b].map(|it| self.get(it).object()) else {
                    return Some(());
                };
                self.narrow_object(a, |it| relate(it, right))?;
                self.narrow_object(b, |it| relate(it, left))
            }
            (Op::Scalar(op), &[a, b], _) => self.narrow_operands(op, [a, b], new, depth - 1),
            _ => Some(()),
        }
    }

    fn narrow_operands(
        &mut self,
        op: Scalar,
        [a, b]: [Operand; 2],
        result: IntFacts,
        depth: u32,
    ) -> Option<()> {
        use Scalar::*;
        let [Some(left), Some(right)] = [a, b].map(|it| self.get(it).int()) else {
            return Some(());
        };
        if !matches!(op, IntEq | IntNe | IntLt | IntLe | UintLt | UintLe) {
            self.narrow(a, IntFacts::first_operand(op, result, right), depth)?;
            let commutes = matches!(op, IntAnd | IntOr);
            return self.narrow(
                b,
                if commutes { IntFacts::first_operand(op, result, left) } else { IntFacts::ANY },
                depth,
            );
        }
        let holds = !result.contains(0);
        let (left, right) = IntFacts::assume(op, left, right, holds)?;
        self.narrow(a, left, depth)?;
        self.narrow(b, right, depth)?;
        let is_equal = holds == (op == IntEq);
        match (op, a, b) {
            (IntEq | IntNe, _, Operand::Int(key)) if !is_equal => {
                if let (Some(object), Ok(key)) = (self.typed_object(a), u32::try_from(key)) {
                    self.narrow_object(object, |it| {
                        it.among(it.types.without(key..key.saturating_add(1)))
                    })?;
                }
            }
            (IntEq | IntNe, Operand::Var(a), Operand::Var(b)) if is_equal => {
                self.order.push(a, Bound { limit: b, is_strict: false, is_unsigned: false });
                self.order.push(b, Bound { limit: a, is_strict: false, is_unsigned: false });
            }
            (IntLt | IntLe | UintLt | UintLe, Operand::Var(a), Operand::Var(b)) => {
                let (value, limit) = if holds { (a, b) } else { (b, a) };
                let is_strict = holds == matches!(op, IntLt | UintLt);
                self.order.push(
                    value,
                    Bound { limit, is_strict, is_unsigned: matches!(op, UintLt | UintLe) },
                );
            }
            _ => {}
        }
        Some(())
    }

    fn narrow_object(
        &mut self,
        operand: Operand,
        narrow: impl Fn(RefFacts) -> Option<RefFacts>,
    ) -> Option<()> {
        if let Some(old) = self.get(operand).object() {
            let new = Facts::Ref(narrow(old)?);
            operand.var().into_iter().for_each(|value| self.set(value, new));
        }
        Some(())
    }
}

fn native_result(native: Native, kind: Kind) -> Facts {
    use keelback_abi::natives::NativeType;
    let types = match native.info().result {
        NativeType::Bool => return Facts::Int(IntFacts::BOOL),
        NativeType::Bytes => TypeSet::one(TypeId::BYTES),
        NativeType::Text => TypeSet::one(TypeId::TEXT),
        NativeType::Str => TypeSet::one(TypeId::BYTES).union(TypeSet::one(TypeId::TEXT)),
        NativeType::Words => TypeSet::one(TypeId::WORDS),
        _ => return Facts::any(kind),
    };
    RefFacts::ANY.among(types).map_or(Facts::Nothing, Facts::Ref)
}
