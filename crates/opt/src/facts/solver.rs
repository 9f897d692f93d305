//! Interprets one function over [`Facts`].
//!
//! It walks the dominator tree. What a test or a check teaches is written over a value's facts, and
//! undone on leaving the blocks that the test dominates. Block parameters gather what their edges
//! bring, and the walk is repeated until those of loops have settled.

use keelback_ir::analysis::{Cfg, Dominators};
use keelback_ir::*;

use super::order::Order;
use super::{Facts, ProgramFacts, RefFacts};
use crate::edit::definitions;

/// After this many walks, nothing more is supposed of the parameters of loops.
const MAX_WALKS: usize = 10;
/// How many definitions or bounds a question looks through.
pub const MAX_DEPTH: u32 = 3;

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
    pub(super) id: FuncId,
    pub module: &'a Module,
    pub(super) program: &'a ProgramFacts,
    cfg: Cfg,
    loop_heads: EntitySet<BlockId>,
    dominators: Dominators,
    definitions: Vec<Option<&'a Inst>>,
    facts: Vec<Facts>,
    undo: Vec<(Value, Facts)>,
    pub(super) order: Order,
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

    /// Whether the field can be read here with no check.
    pub fn has_field(&self, object: Operand, field: FieldId) -> bool {
        let owners = self.module.subtypes(self.module.fields[field].owner);
        self.get(object)
            .object()
            .is_some_and(|it| !it.nullable && it.types.without(owners).is_empty())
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
}
