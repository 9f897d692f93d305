//! Statements other than loops and handlers.

use keelback_diagnostics::Diagnostic;
use keelback_host::syntax::{BinaryOp, Expr, ExprKind, Stmt, StmtKind};
use keelback_host::{Name, Raised};

use crate::builder::Builder;
use crate::unpacking::starred;
use crate::{Arg, Op};

impl<'a> Builder<'a, '_> {
    pub fn statements(&mut self, statements: &'a [Stmt]) {
        for statement in statements {
            if self.here.is_some() {
                self.span = statement.span;
                self.statement(&statement.kind);
            }
        }
    }

    fn statement(&mut self, statement: &'a StmtKind) {
        match statement {
            StmtKind::Expr(value) => drop(self.expression(value)),
            StmtKind::Assign { targets, value } => match (&targets[..], &value.kind) {
                ([Expr { kind: ExprKind::Tuple(targets), .. }], ExprKind::Tuple(values))
                    if targets.len() == values.len()
                        && targets.iter().chain(values).all(|x| starred(x).is_none()) =>
                {
                    for (target, value) in targets.iter().zip(self.expressions(values)) {
                        self.assign(target, value);
                    }
                }
                _ => {
                    let value = self.expression(value);
                    targets.iter().for_each(|target| self.assign(target, value.clone()));
                }
            },
            StmtKind::AugAssign { target, op, value } => self.augment(target, *op, value),
            StmtKind::Delete(targets) => targets.iter().for_each(|target| self.delete(target)),
            StmtKind::Return(value) => {
                let value = value.as_ref().map_or(Arg::NONE, |value| self.expression(value));
                self.return_value(value);
            }
            StmtKind::If { arms, otherwise } => {
                let mut ends = Vec::new();
                for (test, body) in arms {
                    let no = self.when(test);
                    self.statements(body);
                    ends.extend(self.here.take());
                    self.merge(no);
                }
                self.statements(otherwise);
                match self.world.is_python3() && otherwise.is_empty() && arms.len() > 1 {
                    true => self.merge_cases(ends),
                    false => self.merge(ends),
                }
            }
            StmtKind::While { test, body, otherwise } => self.while_loop(test, body, otherwise),
            StmtKind::For { target, iterable, body, otherwise } => {
                self.for_statement(target, iterable, body, otherwise);
            }
            StmtKind::Break => self.leave_turn(true),
            StmtKind::Continue => self.leave_turn(false),
            StmtKind::Raise(exception) => self.raise(exception.as_ref()),
            StmtKind::Try { body, handlers, otherwise, finally } => {
                self.try_statement(body, handlers, otherwise, finally);
            }
            StmtKind::With { manager, target, body } => self.with(manager, target.as_ref(), body),
            StmtKind::Assert { test, message } => self.assert(test, message.as_ref()),
            StmtKind::Import { import, target } => {
                let value = match self.world.host.import(self.function, import) {
                    Ok(value) => Arg::Const(value),
                    Err(Raised(why)) => self.invalid(Diagnostic::error("import", why)),
                };
                self.assign(target, value);
            }
            StmtKind::Print { items, newline } => {
                for item in items {
                    let item = self.expression(item);
                    self.call_prelude("printing", "item", vec![item]);
                }
                if *newline {
                    self.call_prelude("printing", "newline", Vec::new());
                }
            }
            StmtKind::Global(_) => {}
            StmtKind::Unsupported(construct) => drop(self.unsupported(construct)),
        }
    }

    fn assign_name(&mut self, name: &Name, value: Arg) {
        if self.globals.contains(name) {
            let message =
                format!("the global `{name}` is assigned, but in Python 2 globals are constants");
            let help = "keep the value in an attribute of an object made at module level";
            self.invalid(Diagnostic::error("global-assigned", message).help(help));
        } else {
            let slot = self.slot(name);
            self.bind(slot, value);
        }
    }

    pub fn assign(&mut self, target: &'a Expr, value: Arg) {
        match &target.kind {
            ExprKind::Name(name) => self.assign_name(name, value),
            ExprKind::Attribute(object, name) => {
                let object = self.expression(object);
                self.emit(Op::SetAttr(name.clone()), vec![object, value]);
            }
            ExprKind::Subscript(container, index) => {
                let (mut args, is_slice) = self.subscript(container, index);
                args.push(value);
                self.emit(Op::Operator(if is_slice { "setslice" } else { "setitem" }), args);
            }
            ExprKind::Tuple(targets) | ExprKind::List(targets) => self.assign_all(targets, value),
            ExprKind::Unsupported(construct) => drop(self.unsupported(construct)),
            _ => drop(self.unsupported("this assignment")),
        }
    }

    fn augment(&mut self, target: &'a Expr, op: BinaryOp, value: &'a Expr) {
        match &target.kind {
            ExprKind::Attribute(object, name) => {
                let object = self.expression(object);
                let old = self.get_attribute(object.clone(), name);
                let new = self.update(op, old, value);
                self.emit(Op::SetAttr(name.clone()), vec![object, new]);
            }
            ExprKind::Subscript(container, index) => {
                let (mut args, is_slice) = self.subscript(container, index);
                let old = self.get_item(args.clone(), is_slice);
                args.push(self.update(op, old, value));
                self.emit(Op::Operator(if is_slice { "setslice" } else { "setitem" }), args);
            }
            _ => {
                let old = self.expression(target);
                let new = self.update(op, old, value);
                self.assign(target, new);
            }
        }
    }

    fn update(&mut self, op: BinaryOp, old: Arg, value: &'a Expr) -> Arg {
        let value = self.expression(value);
        self.binary(op, old, value, true)
    }

    fn delete(&mut self, target: &'a Expr) {
        match &target.kind {
            ExprKind::Name(name) => self.assign_name(name, Arg::Unbound),
            ExprKind::Subscript(container, index) => {
                let (args, is_slice) = self.subscript(container, index);
                self.emit(Op::Operator(if is_slice { "delslice" } else { "delitem" }), args);
            }
            ExprKind::Tuple(targets) => targets.iter().for_each(|target| self.delete(target)),
            _ => drop(self.unsupported("deleting an attribute")),
        }
    }

    fn assert(&mut self, test: &'a Expr, message: Option<&'a Expr>) {
        let (span, outer) = (self.span, std::mem::replace(&mut self.in_assert, true));
        let outcomes = self.condition(test);
        self.in_assert = outer;
        self.merge(outcomes.no);
        self.span = span;
        match message {
            // A Python 3 handler may read the message. The original never computes one.
            Some(message) if self.world.is_python3() => {
                let message = self.expression(message);
                let exception = self.call_builtin("AssertionError", vec![message]);
                self.leave(Op::Raise, vec![exception]);
            }
            Some(Expr { kind: ExprKind::Constant(text), .. }) if text.to_text().is_some() => {
                self.leave(Op::FailAssertion, vec![Arg::Const(text.clone())]);
            }
            _ => self.leave(Op::FailAssertion, vec![Arg::NONE]),
        }
        self.merge(outcomes.yes);
    }
}
