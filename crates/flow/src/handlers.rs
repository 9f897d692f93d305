//! `try`, `with`, and the ways of leaving them.

use std::rc::Rc;

use keelback_host::Value;
use keelback_host::syntax::{Expr, ExprKind, Handler, Span, Stmt};

use crate::assigned::Assigned;
use crate::builder::{Builder, Path};
use crate::{Arg, Catch, Catches, Op};

/// A statement that the walk is inside.
pub enum Frame<'a> {
    Loop {
        breaks: Vec<Path>,
        continues: Vec<Path>,
    },
    Guard(Guard<'a>),
    /// An `except` block, with the exception that a bare `raise` raises again, and the local that
    /// is unbound at its end.
    Handling(Arg, Option<&'a Expr>),
}

pub struct Guard<'a> {
    /// This guard's handlers and those around it.
    handlers: Rc<[Catches]>,
    cleanup: Option<Cleanup<'a>>,
    /// One landing pad for each state of the locals, with its exception.
    pads: Vec<(Path, Arg)>,
}

#[derive(Clone)]
enum Cleanup<'a> {
    Finally(&'a [Stmt]),
    /// The bound `__exit__`.
    Exit(Arg, Span),
}

impl<'a> Builder<'a, '_> {
    fn guard(&mut self) -> Option<&mut Guard<'a>> {
        self.frames.iter_mut().rev().find_map(|frame| match frame {
            Frame::Guard(guard) => Some(guard),
            _ => None,
        })
    }

    /// Where an exception raised here would go.
    pub fn catch(&mut self) -> Option<Catch> {
        let last_state = self.guard()?.pads.last().map(|(pad, _)| Rc::as_ptr(&pad.bindings));
        let here = self.here.clone()?;
        if last_state != Some(Rc::as_ptr(&here.bindings)) {
            let pad = self.fork(&here);
            let exception = self.add_param(pad.block, None);
            self.guard()?.pads.push((pad, exception));
        }
        let guard = self.guard()?;
        Some(Catch { pad: guard.pads.last()?.0.block, handlers: guard.handlers.clone() })
    }

    /// Walks `body` under a guard. Returns the path on which it ends normally, and continues where
    /// it raises, with the exception.
    fn guarded(
        &mut self,
        mut handlers: Vec<Catches>,
        cleanup: Option<Cleanup<'a>>,
        body: impl FnOnce(&mut Self),
    ) -> (Option<Path>, Arg) {
        handlers.extend(self.guard().iter().flat_map(|outer| outer.handlers.iter()));
        let guard = Guard { handlers: handlers.into(), cleanup, pads: Vec::new() };
        let span = self.span;
        self.frames.push(Frame::Guard(guard));
        body(self);
        let Some(Frame::Guard(guard)) = self.frames.pop() else { unreachable!("frames nest") };
        let normal = self.here.take();
        self.span = span;
        let pads = guard.pads.into_iter().map(|(pad, exception)| (Some(pad), exception, span));
        (normal, self.merge_values(pads.collect()))
    }

    pub fn try_statement(
        &mut self,
        body: &'a [Stmt],
        handlers: &'a [Handler],
        otherwise: &'a [Stmt],
        finally: &'a [Stmt],
    ) {
        if finally.is_empty() {
            return self.try_except(body, handlers, otherwise);
        }
        let (normal, exception) =
            self.guarded(vec![Catches::Everything], Some(Cleanup::Finally(finally)), |builder| {
                builder.try_except(body, handlers, otherwise);
            });
        self.frames.push(Frame::Handling(exception.clone(), None));
        self.statements(finally);
        self.frames.pop();
        self.leave(Op::Raise, vec![exception]);
        self.here = normal;
        self.statements(finally);
    }

    fn try_except(&mut self, body: &'a [Stmt], handlers: &'a [Handler], otherwise: &'a [Stmt]) {
        if handlers.is_empty() {
            return self.statements(body);
        }
        let caught = handlers.iter().flat_map(|handler| {
            let class = handler.class.as_ref().and_then(|class| self.foresee(class, body));
            self.classes_caught(class)
        });
        let caught = caught.collect();
        let (normal, exception) = self.guarded(caught, None, |builder| builder.statements(body));

        let (slot, mut ends) = (self.hidden_slot(), Vec::new());
        self.bind(slot, exception);
        for handler in handlers {
            self.span = handler.span;
            let unmatched = handler.class.as_ref().map_or_else(Vec::new, |class| {
                let class = self.expression(class);
                let matches = self.call_builtin("isinstance", vec![self.read(slot), class]);
                self.when_value(matches)
            });
            if let Some(target) = &handler.target {
                self.assign(target, self.read(slot));
            }
            let is_local = |target: &&Expr| matches!(&target.kind, ExprKind::Name(name) if self.locals.contains(name));
            let local =
                handler.target.as_ref().filter(is_local).filter(|_| self.world.is_python3());
            self.frames.push(Frame::Handling(self.read(slot), local));
            self.statements(&handler.body);
            self.unwind_to(self.frames.len() - 1);
            self.frames.pop();
            ends.extend(self.here.take());
            self.merge(unmatched);
        }
        self.leave(Op::Raise, vec![self.read(slot)]);
        self.here = normal;
        self.statements(otherwise);
        self.merge(ends);
    }

    /// The constant that a handler's class will be, once the body has raised.
    fn foresee(&mut self, class: &Expr, body: &[Stmt]) -> Option<Value> {
        match &class.kind {
            ExprKind::Constant(value) => Some(value.clone()),
            ExprKind::Name(name) if self.locals.contains(name) => {
                let mut assigned = Assigned::default();
                assigned.statements(body);
                self.lookup(name).constant().filter(|_| !assigned.names.contains(name)).cloned()
            }
            ExprKind::Name(name) => self.outer.get(&**name).copied().cloned(),
            ExprKind::Attribute(owner, name) => {
                let owner = self.foresee(owner, body)?;
                self.fold_attribute(&owner, name)?.ok().filter(|it| !self.world.is_global_cell(it))
            }
            ExprKind::Tuple(items) => {
                let items = items.iter().map(|item| self.foresee(item, body));
                let items = items.collect::<Option<Vec<_>>>()?;
                Some(self.world.host.tuple(&items))
            }
            _ => None,
        }
    }

    fn classes_caught(&mut self, class: Option<Value>) -> Vec<Catches> {
        let Some(class) = class else { return vec![Catches::Everything] };
        match self.world.items(&class) {
            Some(items) => items.into_iter().flat_map(|it| self.classes_caught(Some(it))).collect(),
            None => class.handle().map(Catches::Class).into_iter().collect(),
        }
    }

    pub fn with(&mut self, manager: &'a Expr, target: Option<&'a Expr>, body: &'a [Stmt]) {
        let manager = self.expression(manager);
        let exit = self.get_attribute(manager.clone(), &"__exit__".into());
        let entered = self.call_method(manager, "__enter__", Vec::new());
        let cleanup = Cleanup::Exit(exit.clone(), self.span);
        let (normal, exception) =
            self.guarded(vec![Catches::Everything], Some(cleanup.clone()), |builder| {
                target.into_iter().for_each(|target| builder.assign(target, entered.clone()));
                builder.statements(body);
            });
        let class = self.get_attribute(exception.clone(), &"__class__".into());
        let swallows = self.call_positional(exit, vec![class, exception.clone(), Arg::NONE]);
        let outcomes = self.branch(swallows);
        self.merge(outcomes.no);
        self.leave(Op::Raise, vec![exception]);
        self.here = normal;
        self.clean_up(cleanup);
        self.merge(outcomes.yes);
    }

    fn clean_up(&mut self, cleanup: Cleanup<'a>) {
        match cleanup {
            Cleanup::Finally(statements) => self.statements(statements),
            Cleanup::Exit(exit, span) => {
                self.span = span;
                self.call_positional(exit, vec![Arg::NONE; 3]);
            }
        }
    }

    /// Runs the clean-ups of all but the outer `depth` frames, each outside its own guard.
    fn unwind_to(&mut self, depth: usize) {
        let (span, mut left) = (self.span, Vec::new());
        while self.frames.len() > depth {
            left.extend(self.frames.pop());
            match left.last() {
                Some(Frame::Guard(Guard { cleanup: Some(cleanup), .. })) => {
                    self.clean_up(cleanup.clone())
                }
                Some(&Frame::Handling(_, Some(local))) => self.assign(local, Arg::Unbound),
                _ => {}
            }
        }
        self.frames.extend(left.into_iter().rev());
        self.span = span;
    }

    pub fn return_value(&mut self, value: Arg) {
        self.unwind_to(0);
        self.leave(Op::Return, vec![value]);
    }

    /// `break` or `continue`.
    pub fn leave_turn(&mut self, is_break: bool) {
        let is_loop = |frame: &Frame| matches!(frame, Frame::Loop { .. });
        let depth = self.frames.iter().rposition(is_loop).expect("Python allows it only in a loop");
        self.unwind_to(depth + 1);
        if let Frame::Loop { breaks, continues } = &mut self.frames[depth] {
            if is_break { breaks } else { continues }.extend(self.here.take());
        }
    }

    pub fn raise(&mut self, exception: Option<&'a Expr>) {
        let handled = self.frames.iter().rev().find_map(|frame| match frame {
            Frame::Handling(exception, _) => Some(exception.clone()),
            _ => None,
        });
        let exception = match (exception, handled) {
            (Some(exception), _) => {
                let exception = self.expression(exception);
                self.emit(Op::Exception, vec![exception])
            }
            (None, Some(handled)) => handled,
            (None, None) => self.unsupported("a bare `raise` outside an `except` block"),
        };
        self.leave(Op::Raise, vec![exception]);
    }
}
