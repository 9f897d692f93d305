//! Calls, and the few callees that mean something before types are known.

use keelback_diagnostics::Diagnostic;
use keelback_host::syntax::{Argument, BinaryOp, ComprehensionKind, Expr, ExprKind};
use keelback_host::{Object, Value};

use crate::builder::Builder;
use crate::{Arg, Op, Overflow, Passing, UnaryOp};

/// They take every item of their argument before they do anything else that a program can see.
const CONSUMERS: &[&str] = &["list", "set", "dict", "sum", "min", "max", "sorted", "bytes", "join"];

impl<'a> Builder<'a, '_> {
    pub fn call_expression(&mut self, callee: &'a Expr, arguments: &'a [Argument]) -> Arg {
        let (function, consumes) = match &callee.kind {
            ExprKind::Attribute(object, name) => {
                let object = self.expression(object);
                if let Arg::Const(string @ (Value::Bytes(_) | Value::Text(_))) = &object {
                    let (passing, args) = self.arguments(arguments, CONSUMERS.contains(&&**name));
                    if let Some(value) = self.fold_method(string, name, &passing, &args) {
                        return Arg::Const(value);
                    }
                    let method = self.get_attribute(object, name);
                    return self.call(method, passing, args);
                }
                (self.get_attribute(object, name), false)
            }
            _ => {
                let function = self.expression(callee);
                let name = function.constant().and_then(|value| self.world.builtin_name(value));
                (function, name.is_some_and(|name| CONSUMERS.contains(&&*name)))
            }
        };
        let (passing, args) = self.arguments(arguments, consumes);
        self.call(function, passing, args)
    }

    fn arguments(&mut self, arguments: &'a [Argument], consumes: bool) -> (Vec<Passing>, Vec<Arg>) {
        let mut all = Vec::new();
        for argument in arguments {
            match argument {
                Argument::Positional(Expr {
                    kind:
                        ExprKind::Comprehension {
                            kind: kind @ ComprehensionKind::Generator,
                            elements,
                            clauses,
                        },
                    ..
                }) if consumes => {
                    all.push((Passing::Positional, self.comprehension(*kind, elements, clauses)));
                }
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
                        None => all.push((Passing::Star, tuple)),
                    }
                }
                Argument::DoubleStar(_) => drop(self.unsupported("a call with `**`")),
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

    pub fn call_prelude(&mut self, module: &str, name: &str, args: Vec<Arg>) -> Arg {
        let function = self.world.prelude(module, name);
        let function = function.unwrap_or_else(|| panic!("the prelude has no {module}.{name}"));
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
        match (&*self.world.object(callee)?, args) {
            (Object::Builtin { name }, [operand]) if &**name == "abs" => {
                return Some(self.unary(UnaryOp::Abs, operand.clone()));
            }
            (Object::Builtin { name }, [operand]) if &**name == "len" => {
                if let Some(items) = self.tuple_items(operand) {
                    return Some(Arg::int(items.len() as i64));
                }
            }
            (Object::Builtin { name }, [object, Arg::Const(attribute)]) if &**name == "getattr" => {
                return Some(self.get_attribute(object.clone(), &attribute.to_text()?.into()));
            }
            (Object::Function(function), _) if function.is_library => {
                match (&*function.name, args) {
                    ("we_are_translated", []) => return Some(Arg::bool(true)),
                    ("we_are_jitted", []) if self.in_assert => return Some(Arg::bool(false)),
                    ("ovfcheck", [operand]) => return Some(self.check_overflow(operand)),
                    _ => {}
                }
            }
            _ => {}
        }
        self.fold_call(callee, args).map(Arg::Const)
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
