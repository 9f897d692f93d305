//! The locals that a piece of syntax assigns.

use keelback_host::Name;
use keelback_host::syntax::{Argument, Expr, ExprKind, Stmt, StmtKind};

#[derive(Default)]
pub struct Assigned {
    /// In order of appearance, with repeats.
    pub names: Vec<Name>,
    pub globals: Vec<Name>,
}

impl Assigned {
    pub fn target(&mut self, target: &Expr) {
        match &target.kind {
            ExprKind::Name(name) => self.names.push(name.clone()),
            ExprKind::Starred(inner) => self.target(inner),
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                items.iter().for_each(|item| self.target(item));
            }
            _ => self.expression(target),
        }
    }

    pub fn statements(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Expr(value) => self.expression(value),
            StmtKind::Assert { test, message } => {
                self.expressions([test].into_iter().chain(message))
            }
            StmtKind::Assign { targets, value } => {
                self.expression(value);
                targets.iter().for_each(|target| self.target(target));
            }
            StmtKind::AugAssign { target, value, .. } => {
                self.expression(value);
                self.target(target);
            }
            StmtKind::Delete(targets) => targets.iter().for_each(|target| self.target(target)),
            StmtKind::Return(value) | StmtKind::Raise(value) => self.expressions(value),
            StmtKind::If { arms, otherwise } => {
                for (test, body) in arms {
                    self.expression(test);
                    self.statements(body);
                }
                self.statements(otherwise);
            }
            StmtKind::While { test, body, otherwise } => {
                self.expression(test);
                self.statements(body);
                self.statements(otherwise);
            }
            StmtKind::For { target, iterable, body, otherwise } => {
                self.expression(iterable);
                self.target(target);
                self.statements(body);
                self.statements(otherwise);
            }
            StmtKind::Try { body, handlers, otherwise, finally } => {
                self.statements(body);
                for handler in handlers {
                    handler.target.iter().for_each(|target| self.target(target));
                    self.statements(&handler.body);
                }
                self.statements(otherwise);
                self.statements(finally);
            }
            StmtKind::With { manager, target, body } => {
                self.expression(manager);
                target.iter().for_each(|target| self.target(target));
                self.statements(body);
            }
            StmtKind::Import { target, .. } => self.target(target),
            StmtKind::Print { items, .. } => self.expressions(items),
            StmtKind::Global(names) => self.globals.extend_from_slice(names),
            StmtKind::Break | StmtKind::Continue | StmtKind::Unsupported(_) => {}
        }
    }

    pub fn expressions<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr>) {
        expressions.into_iter().for_each(|expression| self.expression(expression));
    }

    pub fn expression(&mut self, expression: &Expr) {
        use ExprKind::*;
        match &expression.kind {
            Constant(_) | Name(_) | Unsupported(_) => {}
            Named(target, value) | Let(target, value) => {
                self.target(target);
                self.expression(value);
            }
            Attribute(value, _)
            | Unary(_, value)
            | Not(value)
            | Starred(value)
            | YieldFrom(value) => self.expression(value),
            Subscript(left, right) | Binary(_, left, right) => self.expressions([&**left, right]),
            Slice(bounds) => self.expressions(bounds.iter().flatten()),
            Call(callee, arguments) => {
                use Argument::*;
                self.expression(callee);
                for Positional(value) | Keyword(_, value) | Star(value) | DoubleStar(value) in
                    arguments
                {
                    self.expression(value);
                }
            }
            Compare(first, rest) => {
                self.expression(first);
                self.expressions(rest.iter().map(|(_, value)| value));
            }
            And(items) | Or(items) | Tuple(items) | List(items) | Set(items) | Joined(items) => {
                self.expressions(items);
            }
            Conditional(parts) => self.expressions(parts.iter()),
            Dict(pairs) => self.expressions(pairs.iter().flat_map(|(key, value)| [key, value])),
            Comprehension { elements, clauses, .. } => {
                self.expressions(elements);
                for clause in clauses {
                    self.target(&clause.target);
                    self.expression(&clause.iterable);
                    self.expressions(&clause.conditions);
                }
            }
            Yield(value) => self.expressions(value.as_deref()),
            Formatted { value, spec, .. } => {
                self.expression(value);
                self.expressions(spec.as_deref());
            }
        }
    }
}
