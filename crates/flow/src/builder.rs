//! The state of the walk: where control is, what each local holds, and how paths merge.

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use keelback_diagnostics::Diagnostic;
use keelback_host::syntax::{Body, Span};
use keelback_host::{Function, Handle, Name, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::assigned::Assigned;
use crate::handlers::Frame;
use crate::*;

/// What tells the graphs of one function apart.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// An entry for each parameter and each further argument. Those with a value are that constant.
    pub constants: Vec<Option<Value>>,
    /// How the further arguments are passed.
    pub further: Vec<Passing>,
    /// The number of a parameter, and exactly its class.
    pub class: Option<(usize, Value)>,
}

impl Variant {
    /// For calls with so many arguments, of which nothing is known.
    pub fn plain(count: usize) -> Variant {
        Variant { constants: vec![None; count], ..Variant::default() }
    }
}

pub fn build(
    world: &mut World,
    (handle, function): (Handle, &Function),
    body: &Body,
    variant: &Variant,
) -> Graph {
    let mut assigned = Assigned::default();
    assigned.statements(&body.statements);
    let locals = assigned.names.into_iter().filter(|name| !assigned.globals.contains(name));
    let mut builder = Builder {
        world,
        function: handle,
        first_param: function.params.first().map(|param| param.name.clone()),
        star_kwargs: function.star_kwargs.clone(),
        keywords: Vec::new(),
        attribute_facts: Vec::new(),
        known_class: None,
        true_division: body.true_division,
        outer: body.outer.iter().map(|(name, value)| (&**name, value)).collect(),
        locals: locals.collect(),
        globals: assigned.globals,
        graph: Graph {
            file: body.file.clone(),
            blocks: PrimaryMap::new(),
            nodes: PrimaryMap::new(),
            vars: PrimaryMap::new(),
        },
        definitions: SecondaryMap::new(),
        slots: FxHashMap::default(),
        slot_names: Vec::new(),
        here: None,
        frames: Vec::new(),
        span: Span { line: function.location.line, column: function.location.column, width: 0 },
        in_assert: false,
        unrolled_turns: 0,
    };
    let entry = builder.graph.blocks.push(Block::default());
    builder.here = Some(Path { block: entry, bindings: Rc::default() });
    let mut values = Vec::new();
    for (index, constant) in variant.constants.iter().enumerate() {
        let name =
            function.params.get(index).map(|param| &param.name).or(function.star_args.as_ref());
        let param = builder.add_param(entry, name.cloned());
        values.push(constant.clone().map_or(param, Arg::Const));
    }
    builder.known_class =
        variant.class.clone().map(|(index, class)| (values[index].clone(), class));
    let rest = values.split_off(function.params.len());
    let star_args = builder.gather(&variant.further, rest);
    values.extend(function.star_args.is_some().then_some(star_args));
    let names = function.params.iter().map(|param| &param.name).chain(&function.star_args);
    for (name, value) in names.zip(values) {
        builder.locals.insert(name.clone());
        let slot = builder.slot(name);
        builder.bind(slot, value);
    }
    builder.statements(&body.statements);
    if let Some(last) = body.statements.last() {
        builder.span = last.span;
    }
    builder.leave(Op::End, vec![Arg::NONE]);

    let mut graph = builder.graph;
    prune::remove_dead_variables(&mut graph);
    if world.is_python3() {
        wrapping::let_masked_arithmetic_wrap(&mut graph, world);
    }
    tested::test_before_merging(&mut graph, world.dialect);
    graph
}

/// A local, or a place for a loop's state or for a value on its way to a merge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(usize);

/// A block that is still open, with what each slot holds there and where it was assigned.
#[derive(Clone)]
pub struct Path {
    pub block: BlockId,
    pub bindings: Rc<Vec<(Arg, Span)>>,
}

impl Path {
    fn binding(&self, slot: Slot) -> (&Arg, Span) {
        self.bindings.get(slot.0).map_or((&Arg::Unbound, Span::default()), |(arg, at)| (arg, *at))
    }

    pub fn bind(&mut self, slot: Slot, value: Arg, span: Span) {
        let bindings = Rc::make_mut(&mut self.bindings);
        if bindings.len() <= slot.0 {
            bindings.resize(slot.0 + 1, (Arg::Unbound, span));
        }
        bindings[slot.0] = (value, span);
    }
}

pub struct Builder<'a, 'h> {
    pub world: &'a mut World<'h>,
    pub function: Handle,
    pub first_param: Option<Name>,
    /// The `**` parameter, and the arguments that it stands for until it is assigned.
    pub star_kwargs: Option<Name>,
    pub keywords: Vec<(Passing, Arg)>,
    /// The object, the attribute, and the slot of what is known about it.
    pub attribute_facts: Vec<(Arg, Name, Slot)>,
    /// A parameter and its class, as [`Variant::class`] gives them.
    pub known_class: Option<(Arg, Value)>,
    pub true_division: bool,
    pub outer: FxHashMap<&'a str, &'a Value>,
    pub locals: FxHashSet<Name>,
    pub globals: Vec<Name>,
    pub graph: Graph,
    definitions: SecondaryMap<Var, Option<NodeId>>,
    slots: FxHashMap<Name, Slot>,
    /// As the program spells them.
    slot_names: Vec<Option<Name>>,
    /// `None` in code that nothing reaches.
    pub here: Option<Path>,
    pub frames: Vec<Frame<'a>>,
    pub span: Span,
    pub in_assert: bool,
    /// How many copies of loops' bodies unrolling has made.
    pub unrolled_turns: usize,
}

impl Builder<'_, '_> {
    pub fn slot(&mut self, name: &Name) -> Slot {
        *self.slots.entry(name.clone()).or_insert_with(|| {
            let spelled = name.split('.').next().filter(|spelled| !spelled.is_empty());
            self.slot_names.push(spelled.map(Name::from));
            Slot(self.slot_names.len() - 1)
        })
    }

    pub fn hidden_slot(&mut self) -> Slot {
        self.slot_names.push(None);
        Slot(self.slot_names.len() - 1)
    }

    pub fn lookup(&self, name: &str) -> Arg {
        self.slots.get(name).map_or(Arg::Unbound, |&slot| self.read(slot))
    }

    pub fn read(&self, slot: Slot) -> Arg {
        self.here.as_ref().map_or(Arg::NONE, |path| path.binding(slot).0.clone())
    }

    pub fn bind(&mut self, slot: Slot, value: Arg) {
        if let Some(path) = &mut self.here {
            path.bind(slot, value, self.span);
        }
    }

    pub fn definition(&self, arg: &Arg) -> Option<NodeId> {
        self.definitions[arg.var()?]
    }

    /// The value as it was before any test narrowed it.
    pub fn before_narrowing<'s>(&'s self, mut value: &'s Arg) -> &'s Arg {
        while let Some(node) = self.definition(value).map(|node| &self.graph.nodes[node])
            && let Op::Narrow { .. } = node.op
        {
            value = &node.args[0];
        }
        value
    }

    /// The class of a value, if this graph is for only one.
    pub fn fold_class(&self, value: &Arg) -> Option<Arg> {
        let (param, class) = self.known_class.clone()?;
        (*self.before_narrowing(value) == param).then_some(Arg::Const(class))
    }

    pub fn add_param(&mut self, block: BlockId, name: Option<Name>) -> Arg {
        let var = self.graph.vars.push(name);
        self.graph.blocks[block].params.push(var);
        Arg::Var(var)
    }

    pub fn emit(&mut self, op: Op, args: Vec<Arg>) -> Arg {
        use Op::*;
        let Some(block) = self.here.as_ref().map(|path| path.block) else { return Arg::NONE };
        let cannot_raise = matches!(
            op,
            Not | Tuple | List | Narrow { .. } | Jump(..) | Branch { .. } | Return | End
        );
        let may_change_attributes = match op {
            _ if self.attribute_facts.is_empty() => false,
            Call(_) => args[0].constant().is_none_or(|callee| !self.world.is_provided(callee)),
            SetAttr(_) | Yield => true,
            _ => false,
        };
        if may_change_attributes {
            self.forget_attributes();
        }
        let catch = if cannot_raise { None } else { self.catch() };
        let result = self.graph.vars.push(None);
        let node = self.graph.nodes.push(Node { op, args, result, span: self.span, catch });
        self.graph.blocks[block].nodes.push(node);
        self.definitions[result] = Some(node);
        Arg::Var(result)
    }

    /// Ends the block.
    pub fn leave(&mut self, op: Op, args: Vec<Arg>) {
        self.emit(op, args);
        self.here = None;
    }

    pub fn invalid(&mut self, error: Diagnostic) -> Arg {
        self.emit(Op::Invalid(Box::new(error)), Vec::new())
    }

    pub fn unsupported(&mut self, construct: &str) -> Arg {
        self.invalid(Diagnostic::error("unsupported", format!("{construct} cannot be compiled")))
    }

    pub fn fork(&mut self, path: &Path) -> Path {
        Path { block: self.graph.blocks.push(Block::default()), bindings: path.bindings.clone() }
    }

    /// Ends `path` with a jump that passes on these slots.
    pub fn jump(&mut self, path: Path, target: BlockId, slots: &[Slot]) {
        let binding = |&slot| (path.binding(slot).0.clone(), path.binding(slot).1);
        let (args, spans) = slots.iter().map(binding).unzip();
        self.here = Some(path);
        self.leave(Op::Jump(target, spans), args);
    }

    /// Continues in a new block, where each of the slots is a parameter.
    pub fn join(&mut self, paths: Vec<Path>, slots: &[Slot]) {
        let Some(first) = paths.first() else { return };
        let mut joined = self.fork(first);
        for &slot in slots {
            let param = self.add_param(joined.block, self.slot_names[slot.0].clone());
            let assigned = paths.iter().map(|path| path.binding(slot));
            let span = assigned.filter(|(arg, _)| **arg != Arg::Unbound).map(|(_, at)| at).next();
            joined.bind(slot, param, span.unwrap_or(self.span));
        }
        for path in paths {
            self.jump(path, joined.block, slots);
        }
        self.here = Some(joined);
    }

    /// Continues where these paths and the current one meet.
    pub fn merge(&mut self, mut paths: Vec<Path>) {
        paths.extend(self.here.take());
        if paths.len() <= 1 {
            self.here = paths.pop();
            return;
        }
        let (first, rest) = (&paths[0], &paths[1..]);
        let changed: Vec<_> =
            rest.iter().filter(|path| !Rc::ptr_eq(&path.bindings, &first.bindings)).collect();
        let differs =
            |&slot: &Slot| changed.iter().any(|path| path.binding(slot).0 != first.binding(slot).0);
        let slots: Vec<_> = (0..self.slot_names.len()).map(Slot).filter(differs).collect();
        self.join(paths, &slots);
    }

    /// Merges the ends of some cases with the current path, on which none of them applied. The
    /// cases usually cover every value, so what they all assign may be used afterwards.
    pub fn merge_cases(&mut self, ends: Vec<Path>) {
        let is_assigned =
            |&slot: &Slot| ends.iter().all(|end| *end.binding(slot).0 != Arg::Unbound);
        let assigned: Vec<_> = (0..self.slot_names.len()).map(Slot).filter(is_assigned).collect();
        let is_join = self.here.is_some() && !ends.is_empty();
        self.merge(ends);
        if let Some(block) = self.here.as_ref().map(|path| path.block).filter(|_| is_join) {
            let lenient = assigned.into_iter().filter_map(|slot| self.read(slot).var()).collect();
            self.graph.blocks[block].lenient = lenient;
        }
    }

    /// Merges paths that each bring a value.
    pub fn merge_values(&mut self, ends: Vec<(Option<Path>, Arg, Span)>) -> Arg {
        let slot = self.slot(&".result".into());
        let bind = |(path, value, span): (Option<Path>, Arg, Span)| {
            let mut path = path?;
            path.bind(slot, value, span);
            Some(path)
        };
        self.merge(ends.into_iter().filter_map(bind).collect());
        let value = self.read(slot);
        self.bind(slot, Arg::Unbound);
        value
    }

    /// Makes the locals that hold `value` hold it as a test has narrowed it.
    pub fn narrow(&mut self, value: &Arg, test: Test, other: &Arg, holds: bool) -> Arg {
        let holds_value = |(arg, _): &(Arg, Span)| arg == value;
        if value.var().is_none() {
            return value.clone();
        }
        let narrowed = self.emit(Op::Narrow { test, holds }, vec![value.clone(), other.clone()]);
        if let Some(path) = self.here.as_mut().filter(|path| path.bindings.iter().any(holds_value))
        {
            for binding in Rc::make_mut(&mut path.bindings).iter_mut() {
                if holds_value(binding) {
                    binding.0 = narrowed.clone();
                }
            }
        }
        narrowed
    }
}
