//! Expressions other than calls and conditions.

use keelback_diagnostics::Diagnostic;
use keelback_host::syntax::{self, BinaryOp, CompareOp, Expr, ExprKind};
use keelback_host::{Name, Object, Value};

use crate::builder::Builder;
use crate::conditions::Outcomes;
use crate::unpacking::starred;
use crate::{Arg, Op, UnaryOp};

fn has_star(items: &[Expr]) -> bool {
    items.iter().any(|item| starred(item).is_some())
}

impl<'a> Builder<'a, '_> {
    pub fn expressions(&mut self, expressions: impl IntoIterator<Item = &'a Expr>) -> Vec<Arg> {
        expressions.into_iter().map(|expression| self.expression(expression)).collect()
    }

    pub fn expression(&mut self, expression: &'a Expr) -> Arg {
        if self.here.is_none() {
            return Arg::NONE;
        }
        let outer = std::mem::replace(&mut self.span, expression.span);
        let value = self.evaluate(expression);
        self.span = outer;
        value
    }

    fn evaluate(&mut self, expression: &'a Expr) -> Arg {
        match &expression.kind {
            ExprKind::Constant(value) => Arg::Const(value.clone()),
            ExprKind::Name(name) => self.name(name),
            ExprKind::Attribute(object, name) => match self.inherited(object, name) {
                Some((member, None)) => member,
                Some(_) => self.unsupported("a method of `super()` that is not called at once"),
                None => {
                    let object = self.expression(object);
                    self.get_attribute(object, name)
                }
            },
            ExprKind::Subscript(container, index) => {
                let (args, is_slice) = self.subscript(container, index);
                self.get_item(args, is_slice)
            }
            ExprKind::Call(callee, arguments) => self.call_expression(callee, arguments),
            ExprKind::Unary(op, operand) => {
                let op = match op {
                    syntax::UnaryOp::Neg => UnaryOp::Neg,
                    syntax::UnaryOp::Pos => UnaryOp::Pos,
                    syntax::UnaryOp::Invert => UnaryOp::Invert,
                };
                let operand = self.expression(operand);
                self.unary(op, operand)
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.expression(left), self.expression(right));
                self.binary(*op, left, right, false)
            }
            ExprKind::Compare(left, rest) => match &rest[..] {
                [(op, right)] => {
                    let (left, right) = (self.expression(left), self.expression(right));
                    self.compare(*op, left, right)
                }
                _ => {
                    let outcomes = self.condition(expression);
                    self.outcome_value(outcomes)
                }
            },
            ExprKind::And(items) => self.boolean_value(items, false),
            ExprKind::Or(items) => self.boolean_value(items, true),
            ExprKind::Not(operand)
                if matches!(operand.kind, ExprKind::And(_) | ExprKind::Or(_)) =>
            {
                let outcomes = self.condition(expression);
                self.outcome_value(outcomes)
            }
            ExprKind::Not(operand) => {
                let operand = self.expression(operand);
                self.not(operand)
            }
            ExprKind::Conditional(parts) => {
                let [test, then, otherwise] = &**parts;
                let no = self.when(test);
                let value = self.expression(then);
                let first = (self.here.take(), value, then.span);
                self.merge(no);
                let value = self.expression(otherwise);
                let second = (self.here.take(), value, otherwise.span);
                self.merge_values(vec![first, second])
            }
            ExprKind::Tuple(items) if has_star(items) => self.spliced_tuple(items),
            ExprKind::List(items) if has_star(items) => {
                let list = self.emit(Op::List, Vec::new());
                self.fill(list, items, "append", "extend")
            }
            ExprKind::Tuple(items) => {
                let items = self.expressions(items);
                self.tuple(items)
            }
            ExprKind::List(items) => {
                let items = self.expressions(items);
                self.emit(Op::List, items)
            }
            ExprKind::Set(items) => {
                let set = self.call_prelude("sets", "new", Vec::new());
                self.fill(set, items, "add", "update")
            }
            ExprKind::Dict(pairs) => {
                let dict = self.call_prelude("dicts", "new", Vec::new());
                for (key, value) in pairs {
                    let args = vec![dict.clone(), self.expression(key), self.expression(value)];
                    self.emit(Op::Operator("setitem"), args);
                }
                dict
            }
            ExprKind::Comprehension { kind, elements, clauses } => {
                self.comprehension(*kind, elements, clauses)
            }
            ExprKind::Yield(value) => {
                let value = value.as_ref().map_or(Arg::NONE, |value| self.expression(value));
                self.emit(Op::Yield, vec![value]);
                Arg::NONE
            }
            ExprKind::YieldFrom(iterable) => {
                self.yield_from(iterable);
                Arg::NONE
            }
            ExprKind::Named(target, value) | ExprKind::Let(target, value) => {
                let value = self.expression(value);
                self.assign(target, value.clone());
                if let ExprKind::Let(..) = expression.kind { Arg::bool(true) } else { value }
            }
            ExprKind::Starred(_) => self.unsupported("`*` in this place"),
            ExprKind::Joined(parts) => {
                let parts = self.expressions(parts);
                self.concatenate(parts, self.world.string(""))
            }
            ExprKind::Formatted { value, conversion, spec } => {
                self.formatted(value, *conversion, spec.as_deref())
            }
            ExprKind::Slice(_) => self.unsupported("a slice outside a plain subscript"),
            ExprKind::Unsupported(construct) => self.unsupported(construct),
        }
    }

    fn name(&mut self, name: &Name) -> Arg {
        match (self.lookup(name), self.outer.get(&**name)) {
            (Arg::Unbound, _) if self.locals.contains(name) => {
                self.invalid(Diagnostic::error("unbound", format!("`{name}` is not assigned yet")))
            }
            (Arg::Unbound, Some(&value)) => Arg::Const(value.clone()),
            (Arg::Unbound, None) => {
                let known =
                    self.locals.iter().map(|local| &**local).chain(self.outer.keys().copied());
                let error = Diagnostic::error("undefined", format!("`{name}` is not defined"));
                self.invalid(Diagnostic {
                    help: keelback_diagnostics::did_you_mean(name, known),
                    ..error
                })
            }
            (value, _) => value,
        }
    }

    pub fn get_attribute(&mut self, object: Arg, name: &Name) -> Arg {
        if &**name == "__class__"
            && let Some(class) = self.fold_class(&object)
        {
            return class;
        }
        match object.constant().and_then(|object| self.fold_attribute(object, name)) {
            Some(Ok(cell)) if self.world.is_global_cell(&cell) => {
                self.emit(Op::GetAttr("value".into()), vec![Arg::Const(cell)])
            }
            Some(Ok(value)) => Arg::Const(value),
            Some(Err(raised)) => {
                let owner = object.constant().expect("only a constant folds");
                let error = self.world.attribute_error(owner, name, raised);
                self.invalid(error)
            }
            None => self.read_attribute(object, name),
        }
    }

    /// The container and its index, or its three bounds and `true`.
    pub fn subscript(&mut self, container: &'a Expr, index: &'a Expr) -> (Vec<Arg>, bool) {
        let mut args = vec![self.expression(container)];
        let ExprKind::Slice(bounds) = &index.kind else {
            args.push(self.expression(index));
            return (args, false);
        };
        for bound in bounds.iter() {
            args.push(bound.as_ref().map_or(Arg::NONE, |bound| self.expression(bound)));
        }
        (args, true)
    }

    pub fn get_item(&mut self, args: Vec<Arg>, is_slice: bool) -> Arg {
        match self.fold_item(&args) {
            Some(item) => item,
            None => self.emit(Op::Operator(if is_slice { "getslice" } else { "getitem" }), args),
        }
    }

    pub fn tuple(&mut self, items: Vec<Arg>) -> Arg {
        let constants: Option<Vec<Value>> =
            items.iter().map(|item| item.constant().cloned()).collect();
        match constants {
            Some(constants) => Arg::Const(self.world.host.tuple(&constants)),
            None => self.emit(Op::Tuple, items),
        }
    }

    /// The items of a tuple that is a constant or was made in this function.
    pub fn tuple_items(&mut self, tuple: &Arg) -> Option<Vec<Arg>> {
        if let Some(constant) = tuple.constant() {
            let Object::Tuple(items) = &*self.world.object(constant)? else { return None };
            return Some(items.iter().cloned().map(Arg::Const).collect());
        }
        let node = &self.graph.nodes[self.definition(tuple)?];
        matches!(node.op, Op::Tuple).then(|| node.args.clone())
    }

    pub fn unary(&mut self, op: UnaryOp, operand: Arg) -> Arg {
        match self.fold_unary(op, &operand) {
            Some(value) => Arg::Const(value),
            None => self.emit(Op::Unary(op, self.world.overflow()), vec![operand]),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, left: Arg, right: Arg, in_place: bool) -> Arg {
        if let Some(value) = self.fold_binary(op, &left, &right) {
            return Arg::Const(value);
        }
        match (op, &left) {
            (BinaryOp::Mod, Arg::Const(format @ (Value::Bytes(_) | Value::Text(_)))) => {
                self.percent(format, right)
            }
            (BinaryOp::Div, _) if !self.true_division => {
                self.emit(Op::Operator("classic_div"), vec![left, right])
            }
            _ => self.emit(
                Op::Binary { op, in_place, overflow: self.world.overflow() },
                vec![left, right],
            ),
        }
    }

    pub fn compare(&mut self, op: CompareOp, left: Arg, right: Arg) -> Arg {
        if let CompareOp::IsNot | CompareOp::NotIn = op {
            let op = if op == CompareOp::IsNot { CompareOp::Is } else { CompareOp::In };
            let result = self.compare(op, left, right);
            return self.not(result);
        }
        if let Some(value) = self.fold_comparison(op, &left, &right) {
            return Arg::Const(value);
        }
        if op == CompareOp::In
            && let Some(items) = self.tuple_items(&right)
        {
            let mut yes = Vec::new();
            for item in items {
                let equal = self.compare(CompareOp::Eq, left.clone(), item);
                let outcomes = self.branch(equal);
                yes.extend(outcomes.yes);
                self.merge(outcomes.no);
            }
            let no = self.here.take().into_iter().collect();
            return self.outcome_value(Outcomes { yes, no });
        }
        self.emit(Op::Compare(op), vec![left, right])
    }
}
