//! Calls, and the few callees that mean something before types are known.

use keelback_diagnostics::Diagnostic;
use keelback_host::syntax::{Argument, BinaryOp, Expr, ExprKind};
use keelback_host::{Name, Object, Value};

use crate::builder::Builder;
use crate::{Arg, Op, Overflow, Passing, UnaryOp};

fn checkable_operator(function: &str) -> Option<BinaryOp> {
    use BinaryOp::*;
    let name = function.trim_start_matches('_').strip_prefix("operator.")?;
    [Add, Sub, Mul, FloorDiv, Mod, LShift].into_iter().find(|&op| crate::operator_name(op) == name)
}

impl<'a> Builder<'a, '_> {
    pub fn call_expression(&mut self, callee: &'a Expr, arguments: &'a [Argument]) -> Arg {
        let function = match &callee.kind {
            ExprKind::Attribute(object, name)
                if let Some((member, this)) = self.inherited(object, name) =>
            {
                let (mut passing, mut args) = self.arguments(arguments);
                passing.splice(..0, this.iter().map(|_| Passing::Positional));
                args.splice(..0, this);
                return self.call(member, passing, args);
            }
            ExprKind::Attribute(object, name) => match self.expression(object) {
                Arg::Const(string @ (Value::Bytes(_) | Value::Text(_))) => {
                    return self.call_string_method(string, name, arguments);
                }
                object => self.get_attribute(object, name),
            },
            _ => self.expression(callee),
        };
        if let [Argument::Positional(operand)] = arguments
            && matches!(operand.kind, ExprKind::And(_) | ExprKind::Or(_))
            && self.is_builtin(&function, "bool")
        {
            let outcomes = self.condition(operand);
            return self.outcome_value(outcomes);
        }
        if let [Argument::Positional(operand)] = arguments
            && let Some(result) = self.reduction(&function, operand)
        {
            return result;
        }
        if self.is_builtin(&function, "print") {
            let (passing, args) = self.arguments_spread_by(arguments, ("printing", "spread"));
            return self.call(function, passing, args);
        }
        let (passing, mut args) = self.arguments(arguments);
        if self.is_builtin(&function, "dict") {
            return self.dict_of(function, passing, args);
        }
        if let ([_, class], true) = (&mut args[..], self.is_builtin(&function, "isinstance")) {
            *class = self.members_of_union(class).unwrap_or(class.clone());
        }
        self.call(function, passing, args)
    }

    /// `A | B` as `(A, B)`.
    fn members_of_union(&mut self, union: &Arg) -> Option<Arg> {
        let object = self.world.object(union.constant()?)?;
        matches!(*object, Object::Opaque { .. } | Object::Instance { .. }).then_some(())?;
        self.world.host.attribute(union.constant()?, "__args__").ok().map(Arg::Const)
    }

    /// A call of `dict`, whose keywords are keys.
    fn dict_of(&mut self, class: Arg, passing: Vec<Passing>, args: Vec<Arg>) -> Arg {
        let (keywords, others): (Vec<_>, Vec<_>) = passing
            .into_iter()
            .zip(args)
            .partition(|(how, _)| matches!(how, Passing::Keyword(_) | Passing::DoubleStar));
        let (passing, args) = others.into_iter().unzip();
        let dict = self.call(class, passing, args);
        for (how, value) in keywords {
            if let Passing::Keyword(name) = how {
                let key = Arg::Const(self.world.string(&name));
                self.emit(Op::Operator("setitem"), vec![dict.clone(), key, value]);
            } else {
                self.call_method(dict.clone(), "update", vec![value]);
            }
        }
        dict
    }

    fn call_string_method(&mut self, string: Value, name: &Name, arguments: &'a [Argument]) -> Arg {
        let (passing, args) = self.arguments(arguments);
        if let Some(value) = self.fold_method(&string, name, &passing, &args) {
            return Arg::Const(value);
        }
        if &**name == "format" && self.world.is_python3() {
            return self.format_method(&string, &passing, &args);
        }
        let method = self.get_attribute(Arg::Const(string), name);
        self.call(method, passing, args)
    }

    /// What `super(...).name` finds, and the argument that it is bound to, if any. `None` if the
    /// object is something else.
    pub fn inherited(&mut self, object: &'a Expr, name: &Name) -> Option<(Arg, Option<Arg>)> {
        let ExprKind::Call(callee, arguments) = &object.kind else { return None };
        matches!(&callee.kind, ExprKind::Name(callee) if &**callee == "super").then_some(())?;
        let (class, this) = match &self.arguments(arguments).1[..] {
            [class, this] => (class.constant().cloned(), this.clone()),
            _ => {
                let this = self.first_param.as_ref().filter(|name| !name.starts_with('.'));
                (
                    self.outer.get("__class__").copied().cloned(),
                    this.map_or(Arg::Unbound, |this| self.lookup(this)),
                )
            }
        };
        let Some(member) =
            class.filter(|_| this != Arg::Unbound).and_then(|x| self.world.inherited(&x, name))
        else {
            return Some((self.unsupported(&format!("`super().{name}` here")), None));
        };
        let constant = |function| Arg::Const(Value::Object(function));
        Some(match self.world.object(&member).as_deref() {
            Some(Object::Function(_)) => (Arg::Const(member), Some(this)),
            Some(&Object::ClassMethod(function)) => {
                (constant(function), Some(self.emit(Op::Operator("class_for"), vec![this])))
            }
            Some(Object::StaticMethod(function)) => (Arg::Const(function.clone()), None),
            Some(&Object::Property { getter: Some(getter), .. }) => {
                (self.call_positional(constant(getter), vec![this]), None)
            }
            _ => (Arg::Const(member), None),
        })
    }

    fn arguments(&mut self, arguments: &'a [Argument]) -> (Vec<Passing>, Vec<Arg>) {
        self.arguments_spread_by(arguments, ("iteration", "call_tuple"))
    }

    /// In Python 3, this function of the prelude makes a tuple of what follows a `*`.
    fn arguments_spread_by(
        &mut self,
        arguments: &'a [Argument],
        (module, spread): (&str, &str),
    ) -> (Vec<Passing>, Vec<Arg>) {
        let mut all = Vec::new();
        for argument in arguments {
            match argument {
                Argument::Positional(value) => {
                    all.push((Passing::Positional, self.expression(value)))
                }
                Argument::Keyword(name, value) => {
                    all.push((Passing::Keyword(name.clone()), self.expression(value)));
                }
                Argument::Star(tuple) => {
                    let tuple = self.expression(tuple);
                    match self.tuple_items(&tuple) {
                        Some(items) => {
                            all.extend(items.into_iter().map(|x| (Passing::Positional, x)))
                        }
                        None if self.world.is_python3() => all
                            .push((Passing::Star, self.call_prelude(module, spread, vec![tuple]))),
                        None => all.push((Passing::Star, tuple)),
                    }
                }
                Argument::DoubleStar(Expr { kind: ExprKind::Name(name), .. })
                    if self.star_kwargs.as_ref() == Some(name)
                        && self.lookup(name) == Arg::Unbound =>
                {
                    all.extend(self.keywords.clone());
                }
                Argument::DoubleStar(dict) => {
                    let mut dict = self.expression(dict);
                    // A later argument may change it.
                    if arguments.last().is_some_and(|last| !std::ptr::eq(last, argument)) {
                        dict = self.call_method(dict, "copy", Vec::new());
                    }
                    all.push((Passing::DoubleStar, dict));
                }
            }
        }
        all.into_iter().unzip()
    }

    pub fn call_positional(&mut self, callee: Arg, args: Vec<Arg>) -> Arg {
        self.call(callee, vec![Passing::Positional; args.len()], args)
    }

    pub fn call_method(&mut self, object: Arg, name: &str, args: Vec<Arg>) -> Arg {
        let method = self.get_attribute(object, &name.into());
        self.call_positional(method, args)
    }

    pub fn call_builtin(&mut self, name: &str, args: Vec<Arg>) -> Arg {
        let builtin = self.world.builtin(name);
        self.call_positional(Arg::Const(builtin), args)
    }

    pub fn call_prelude(&mut self, module: &str, name: &str, args: Vec<Arg>) -> Arg {
        let function = self.world.required(module, name);
        self.call_positional(Arg::Const(function), args)
    }

    fn call(&mut self, callee: Arg, passing: Vec<Passing>, mut args: Vec<Arg>) -> Arg {
        if let Arg::Const(function) = &callee
            && passing.iter().all(|passing| *passing == Passing::Positional)
            && let Some(result) = self.call_known(function, &args)
        {
            return result;
        }
        args.insert(0, callee);
        self.emit(Op::Call(passing), args)
    }

    fn call_known(&mut self, callee: &Value, args: &[Arg]) -> Option<Arg> {
        let result = match &*self.world.object(callee)? {
            Object::Builtin { name } => self.call_known_builtin(name, args),
            Object::Function(function) if function.is_library => match (&*function.name, args) {
                ("we_are_translated", []) => Some(Arg::bool(true)),
                ("we_are_jitted", []) if self.in_assert => Some(Arg::bool(false)),
                ("ovfcheck", [operand]) => Some(self.check_overflow(operand)),
                _ => None,
            },
            _ => None,
        };
        result.or_else(|| self.fold_call(callee, args).map(Arg::Const))
    }

    fn call_known_builtin(&mut self, name: &str, args: &[Arg]) -> Option<Arg> {
        Some(match (name, args) {
            ("abs", [operand]) => self.unary(UnaryOp::Abs, operand.clone()),
            ("type", [operand]) => self.fold_class(operand)?,
            ("bool", [operand]) => self.truth(operand.clone()),
            // These are the operators themselves, so that `ovfcheck` can be around them.
            ("operator.neg" | "_operator.neg", [operand]) => {
                self.unary(UnaryOp::Neg, operand.clone())
            }
            (_, [left, right]) if let Some(op) = checkable_operator(name) => {
                self.binary(op, left.clone(), right.clone(), false)
            }
            ("len", [operand]) => match self.tuple_items(operand) {
                Some(items) => Arg::int(items.len() as i64),
                None => Arg::Const(self.fold_length(operand)?),
            },
            // In a visitor, inference lets a method be missing.
            ("getattr", [object, Arg::Const(name)]) if self.known_class.is_none() => {
                self.get_attribute(object.clone(), &name.to_text()?.into())
            }
            // The host would give the first value of an attribute that the program assigns.
            ("getattr", [object @ Arg::Const(owner), Arg::Const(name), _]) => {
                let name = name.to_text()?;
                let found = self.fold_attribute(owner, &name)?.ok()?;
                self.world
                    .is_global_cell(&found)
                    .then(|| self.get_attribute(object.clone(), &name.into()))?
            }
            _ => return None,
        })
    }

    /// Makes the operation that was just emitted raise on overflow.
    fn check_overflow(&mut self, operand: &Arg) -> Arg {
        use BinaryOp::*;
        let Some(here) = &self.here else { return Arg::NONE };
        let last = self.graph.blocks[here.block].nodes.last().copied();
        match operand {
            Arg::Const(Value::Int(_)) => return operand.clone(),
            Arg::Const(value) => {
                if let Some(Object::BigInt { .. }) = self.world.object(value).as_deref() {
                    let class = Arg::Const(self.world.builtin("OverflowError"));
                    let exception = self.emit(Op::Exception, vec![class]);
                    self.leave(Op::Raise, vec![exception]);
                    return Arg::NONE;
                }
            }
            _ => {
                if let Some(node) = self.definition(operand).filter(|&node| Some(node) == last) {
                    let op = &mut self.graph.nodes[node].op;
                    if let Op::Operator("classic_div") = op {
                        *op =
                            Op::Binary { op: FloorDiv, in_place: false, overflow: Overflow::Wraps };
                    }
                    if let Op::Binary {
                        op: Add | Sub | Mul | FloorDiv | Mod | LShift,
                        overflow,
                        ..
                    }
                    | Op::Unary(UnaryOp::Neg | UnaryOp::Abs, overflow) = op
                    {
                        *overflow = Overflow::Raises;
                        return operand.clone();
                    }
                }
            }
        }
        let message = "`ovfcheck` is not around an operation that can overflow";
        let help = "give it one `+`, `-`, `*`, `//`, `%`, `<<`, negation or `abs` of integers";
        self.invalid(Diagnostic::error("ovfcheck", message).help(help))
    }
}
