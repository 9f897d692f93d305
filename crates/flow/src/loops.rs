//! `while`, `for` and comprehensions.

use keelback_diagnostics::Diagnostic;
use keelback_host::syntax::*;
use keelback_host::{Object, Value};

use crate::assigned::Assigned;
use crate::builder::{Builder, Path, Slot};
use crate::handlers::Frame;
use crate::{Arg, Op, Overflow};

/// The most nodes that unrolling may bring one function to.
const UNROLLED_NODES_LIMIT: usize = 2_000_000;

const UNROLLED_TUPLE_LIMIT: usize = 32;

/// What a `for` loop runs over, with its state in hidden slots.
enum Source {
    Range { counter: Slot, stop: Arg, step: i64 },
    Cursor { cursor: Slot, container: Arg },
    Enumerate { counter: Slot, inner: Box<Source> },
    Unrolled(Vec<Arg>),
}

type Walk<'w, 'a, 'h> = &'w mut dyn FnMut(&mut Builder<'a, 'h>);

type ForItem<'w, 'a, 'h> = &'w mut dyn FnMut(&mut Builder<'a, 'h>, Arg);

impl<'a, 'h> Builder<'a, 'h> {
    /// Starts a loop's head. The slots returned are its parameters.
    fn open_loop(&mut self, assigned: Assigned, mut slots: Vec<Slot>) -> Vec<Slot> {
        self.forget_attributes();
        slots.extend(assigned.names.iter().map(|name| self.slot(name)));
        slots.sort();
        slots.dedup();
        let before = self.here.take().into_iter().collect();
        self.join(before, &slots);
        if let Some(head) = &self.here {
            let head = &mut self.graph.blocks[head.block];
            head.lenient = head.params.clone();
        }
        slots
    }

    /// Walks one turn, continues at its end, and returns the paths that break.
    fn turn(&mut self, body: Walk<'_, 'a, 'h>) -> Vec<Path> {
        let span = self.span;
        self.frames.push(Frame::Loop { breaks: Vec::new(), continues: Vec::new() });
        body(self);
        let Some(Frame::Loop { breaks, continues }) = self.frames.pop() else {
            unreachable!("frames nest")
        };
        self.span = span;
        self.merge(continues);
        breaks
    }

    pub fn while_loop(&mut self, test: &'a Expr, body: &'a [Stmt], otherwise: &'a [Stmt]) {
        let mut assigned = Assigned::default();
        assigned.expression(test);
        assigned.statements(body);
        let slots = self.open_loop(assigned, Vec::new());
        let Some(head) = self.here.as_ref().map(|path| path.block) else { return };
        let finished = self.when(test);
        let breaks = self.turn(&mut |builder| builder.statements(body));
        if let Some(end) = self.here.take() {
            self.jump(end, head, &slots);
        }
        self.merge(finished);
        self.statements(otherwise);
        self.merge(breaks);
    }

    pub fn for_statement(
        &mut self,
        target: &'a Expr,
        iterable: &'a Expr,
        body: &'a [Stmt],
        otherwise: &'a [Stmt],
    ) {
        let mut assigned = Assigned::default();
        assigned.statements(body);
        assigned.target(target);
        let breaks = self.for_loop(iterable, assigned, &mut |builder, item| {
            builder.assign(target, item);
            builder.statements(body);
        });
        self.statements(otherwise);
        self.merge(breaks);
    }

    /// Continues where the loop has run out, and returns the paths that break.
    fn for_loop(
        &mut self,
        iterable: &'a Expr,
        assigned: Assigned,
        body: ForItem<'_, 'a, 'h>,
    ) -> Vec<Path> {
        let mut state = Vec::new();
        self.span = iterable.span;
        match self.source(iterable, &mut state) {
            Source::Unrolled(items) => self.unroll(items, body),
            source => self.repeat(source, state, assigned, body),
        }
    }

    fn repeat(
        &mut self,
        source: Source,
        state: Vec<Slot>,
        assigned: Assigned,
        body: ForItem<'_, 'a, 'h>,
    ) -> Vec<Path> {
        let slots = self.open_loop(assigned, state);
        let Some(head) = self.here.as_ref().map(|path| path.block) else { return Vec::new() };
        let (finished, item) = self.next_item(&source);
        let breaks = self.turn(&mut |builder| body(builder, item.clone()));
        self.advance(&source);
        if let Some(end) = self.here.take() {
            self.jump(end, head, &slots);
        }
        self.merge(finished);
        breaks
    }

    pub fn yield_from(&mut self, iterable: &'a Expr) {
        let (iterable, mut state) = (self.expression(iterable), Vec::new());
        let source = self.cursor(iterable.clone(), &mut state);
        self.repeat(source, state, Assigned::default(), &mut |builder, item| {
            builder.emit(Op::Yield, vec![item]);
            builder.call_prelude("generators", "resume_delegation", vec![iterable.clone()]);
        });
    }

    fn unroll(&mut self, items: Vec<Arg>, body: ForItem<'_, 'a, 'h>) -> Vec<Path> {
        let mut breaks = Vec::new();
        for item in items {
            // A turn that folds away to nothing still takes time.
            self.unrolled_turns += 1;
            if self.graph.nodes.len() + self.unrolled_turns > UNROLLED_NODES_LIMIT {
                let name = self.world.name_of(&Value::Object(self.function));
                let message =
                    format!("unrolling gives {name} over {UNROLLED_NODES_LIMIT} operations");
                let poison = self.invalid(Diagnostic::error("limit", message));
                self.leave(Op::Return, vec![poison]);
            }
            if self.here.is_none() {
                break;
            }
            breaks.extend(self.turn(&mut |builder| body(builder, item.clone())));
        }
        breaks
    }

    fn state_slot(&mut self, initial: Arg, state: &mut Vec<Slot>) -> Slot {
        let slot = self.hidden_slot();
        self.bind(slot, initial);
        state.push(slot);
        slot
    }

    fn source(&mut self, iterable: &'a Expr, state: &mut Vec<Slot>) -> Source {
        let positional = |argument: &'a Argument| match argument {
            Argument::Positional(value) => Some(value),
            _ => None,
        };
        if let ExprKind::Call(callee, arguments) = &iterable.kind
            && let ExprKind::Name(_) = callee.kind
            && let Some(arguments) = arguments.iter().map(positional).collect::<Option<Vec<_>>>()
        {
            let callee = self.expression(callee);
            if self.is_builtin(&callee, "enumerate") && matches!(arguments.len(), 1 | 2) {
                let inner = Box::new(self.source(arguments[0], state));
                let start = arguments.get(1).map_or(Arg::int(0), |start| self.expression(start));
                return match (*inner, start) {
                    (Source::Unrolled(items), start) => {
                        let pair = |(n, item)| {
                            let count =
                                self.binary(BinaryOp::Add, start.clone(), Arg::int(n), false);
                            self.tuple(vec![count, item])
                        };
                        Source::Unrolled((0..).zip(items).map(pair).collect())
                    }
                    (inner, start) => {
                        let counter = self.state_slot(start, state);
                        Source::Enumerate { counter, inner: Box::new(inner) }
                    }
                };
            }
            if self.is_builtin(&callee, "range") || self.is_builtin(&callee, "xrange") {
                let args = self.expressions(arguments);
                let (start, stop, step) = match &args[..] {
                    [stop] => (Arg::int(0), stop, 1),
                    [start, stop] => (start.clone(), stop, 1),
                    [start, stop, Arg::Const(Value::Int(step))] if *step != 0 => {
                        (start.clone(), stop, *step)
                    }
                    _ => {
                        let range = self.call_positional(callee, args);
                        return self.cursor(range, state);
                    }
                };
                let [start, stop] = [start, stop.clone()]
                    .map(|bound| self.emit(Op::Operator("index"), vec![bound]));
                return Source::Range { counter: self.state_slot(start, state), stop, step };
            }
        }
        let container = self.expression(iterable);
        if self.world.tries_harder
            && let Some(items) = self.tuple_items(&container)
            && (1..=UNROLLED_TUPLE_LIMIT).contains(&items.len())
        {
            return Source::Unrolled(items);
        }
        match container.constant().and_then(|value| self.world.object(value)).as_deref() {
            Some(Object::Unrolled(items)) => {
                Source::Unrolled(items.iter().cloned().map(Arg::Const).collect())
            }
            _ => self.cursor(container, state),
        }
    }

    fn cursor(&mut self, iterable: Arg, state: &mut Vec<Slot>) -> Source {
        let container = self.emit(Op::Operator("iter"), vec![iterable]);
        let start = self.emit(Op::Operator("iter_start"), vec![container.clone()]);
        Source::Cursor { cursor: self.state_slot(start, state), container }
    }

    /// Continues where there is another item, and also returns the paths where there is none.
    fn next_item(&mut self, source: &Source) -> (Vec<Path>, Arg) {
        match source {
            Source::Range { counter, stop, step } => {
                let op = if *step > 0 { CompareOp::Lt } else { CompareOp::Gt };
                let more = self.compare(op, self.read(*counter), stop.clone());
                (self.when_value(more), self.read(*counter))
            }
            Source::Cursor { cursor, container } => {
                let args = vec![container.clone(), self.read(*cursor)];
                let more = self.emit(Op::Operator("iter_more"), args.clone());
                (self.when_value(more), self.emit(Op::Operator("iter_item"), args))
            }
            Source::Enumerate { counter, inner } => {
                let (finished, item) = self.next_item(inner);
                (finished, self.tuple(vec![self.read(*counter), item]))
            }
            Source::Unrolled(_) => unreachable!("such a loop is not repeated"),
        }
    }

    fn advance(&mut self, source: &Source) {
        match source {
            Source::Range { counter, step, .. } => self.count(*counter, *step),
            Source::Cursor { cursor, container } => {
                let args = vec![container.clone(), self.read(*cursor)];
                let next = self.emit(Op::Operator("iter_step"), args);
                self.bind(*cursor, next);
            }
            Source::Enumerate { counter, inner } => {
                self.advance(inner);
                self.count(*counter, 1);
            }
            Source::Unrolled(_) => {}
        }
    }

    fn count(&mut self, counter: Slot, step: i64) {
        let args = vec![self.read(counter), Arg::int(step)];
        let add = Op::Binary { op: BinaryOp::Add, in_place: false, overflow: Overflow::Wraps };
        let next = match step {
            // A step of one cannot pass the bound, so it cannot overflow.
            1 | -1 => self.emit(add, args),
            2.. => self.call_prelude("ranges", "step_up", args),
            _ => self.call_prelude("ranges", "step_down", args),
        };
        self.bind(counter, next);
    }

    pub fn comprehension(
        &mut self,
        kind: ComprehensionKind,
        elements: &'a [Expr],
        clauses: &'a [Clause],
    ) -> Arg {
        let result = match kind {
            ComprehensionKind::List | ComprehensionKind::Generator => self.emit(Op::List, vec![]),
            ComprehensionKind::Set => self.call_prelude("sets", "new", Vec::new()),
            ComprehensionKind::Dict => self.call_prelude("dicts", "new", Vec::new()),
        };
        self.collect_into(&result, kind, elements, clauses);
        if kind != ComprehensionKind::List {
            return result;
        }
        // A copy has not been resized, so hints that need a bare array apply to it.
        self.get_item(vec![result, Arg::NONE, Arg::NONE, Arg::NONE], true)
    }

    /// `sum`, `min` or `max` of a generator expression, which keeps none of its items.
    pub fn reduction(&mut self, function: &Arg, operand: &'a Expr) -> Option<Arg> {
        let ExprKind::Comprehension {
            kind: kind @ ComprehensionKind::Generator,
            elements,
            clauses,
        } = &operand.kind
        else {
            return None;
        };
        let name =
            ["sum", "min", "max"].into_iter().find(|name| self.is_builtin(function, name))?;
        let reduction = self.call_prelude("reductions", &format!("new_{name}"), Vec::new());
        self.collect_into(&reduction, *kind, elements, clauses);
        Some(self.call_method(reduction, "result", Vec::new()))
    }

    fn collect_into(
        &mut self,
        result: &Arg,
        kind: ComprehensionKind,
        elements: &'a [Expr],
        clauses: &'a [Clause],
    ) {
        self.clauses(elements, clauses, &mut |builder| {
            let mut values = builder.expressions(elements);
            match kind {
                ComprehensionKind::Dict => {
                    values.insert(0, result.clone());
                    builder.emit(Op::Operator("setitem"), values)
                }
                ComprehensionKind::Set => builder.call_method(result.clone(), "add", values),
                _ => builder.call_method(result.clone(), "append", values),
            };
        });
    }

    fn clauses(&mut self, elements: &'a [Expr], clauses: &'a [Clause], add: Walk<'_, 'a, 'h>) {
        let Some((clause, inner)) = clauses.split_first() else { return add(self) };
        let mut assigned = Assigned::default();
        assigned.expressions(clauses.iter().flat_map(|clause| &clause.conditions).chain(elements));
        clauses.iter().for_each(|clause| assigned.target(&clause.target));
        self.for_loop(&clause.iterable, assigned, &mut |builder, item| {
            builder.assign(&clause.target, item);
            let skipped = clause.conditions.iter().flat_map(|test| builder.when(test)).collect();
            builder.clauses(elements, inner, add);
            builder.merge(skipped);
        });
    }
}
