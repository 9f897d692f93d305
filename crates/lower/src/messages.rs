//! The exceptions that failed checks raise.

use keelback_flow::{Arg, Op};
use keelback_host::syntax::CompareOp;
use keelback_host::{Name, Object, Value};
use keelback_infer::Type;
use keelback_ir::{Failure, Operand};

use crate::Lowering;
use crate::builder::Builder;

impl Lowering<'_, '_> {
    /// A check raises the same object each time, so that it need not allocate.
    pub fn exception(&mut self, failure: Failure, message: Option<Value>) -> Operand {
        let class = self.program.failure_classes[&failure];
        let message = message.unwrap_or_else(|| self.world.string(failure.message()));
        let has_message = self.world.is_python3() && failure != Failure::Assertion;
        let own = Vec::from_iter(has_message.then(|| (Name::from("_message"), message)));
        let fields = self.initial_fields(class, &own);
        self.shared_object(self.layouts.classes[&class], fields)
    }
}

impl Builder<'_, '_, '_> {
    /// What Python says when the current node fails in this way, if the program can read it.
    pub fn python_message(&mut self, failure: Failure) -> Option<Value> {
        let program = self.lowering.program;
        program
            .classes
            .is_read(program.failure_classes[&failure], &"_message".into())
            .then_some(())?;
        let (node, source) = (self.node?, self.source());
        let world = &mut self.lowering.world;
        let described = |ty: Type| (program.types.kind(ty), ty.nullable);
        let describe = |arg: &Arg| {
            let kind = match arg {
                &Arg::Var(var) => return described(source.types[var]),
                Arg::Const(Value::Float(_)) => "float",
                Arg::Const(Value::Bytes(_)) => "bytes",
                Arg::Const(Value::Text(_)) => "text",
                Arg::Const(value) => match world.object(value).as_deref() {
                    Some(Object::Tuple(_)) => "tuple",
                    Some(Object::List(_)) => "list",
                    _ => "int",
                },
                Arg::Unbound => "int",
            };
            (kind.into(), false)
        };
        let mut kinds: Vec<_> = node.args.iter().map(describe).collect();
        let function = &source.function().name;
        let callee = node.args.first().and_then(Arg::constant).and_then(|x| world.builtin_name(x));
        let (operation, is_attribute): (String, _) = match &node.op {
            Op::Unary(op, _) => (format!("{op:?}").to_lowercase(), false),
            Op::Compare(op) if !source.function().is_library && *op != CompareOp::In => {
                (format!("{op:?}").to_lowercase(), false)
            }
            Op::Call(_) if callee.as_deref() == Some("len") && !source.function().is_library => {
                kinds.remove(0);
                ("len".into(), false)
            }
            Op::Operator(name) => ((*name).into(), false),
            Op::Binary { op, .. } => (keelback_flow::operator_name(*op).into(), false),
            Op::GetAttr(name) | Op::SetAttr(name) => (name.to_string(), true),
            _ => {
                kinds = source.params().iter().map(|&it| described(source.types[it])).collect();
                match &**function {
                    "call_int" | "call_float" => {
                        kinds.truncate(1);
                        (function.replace("call_", ""), false)
                    }
                    _ => (function.strip_prefix("method_")?.into(), true),
                }
            }
        };
        if let Failure::NoneAttribute | Failure::NoneOperand = failure {
            kinds.iter_mut().find(|(_, is_nullable)| *is_nullable)?.0 = "none".into();
        } else if failure == Failure::MissingAttribute {
            return None;
        }
        let mut args = vec![world.string(&operation), Value::Bool(is_attribute)];
        args.extend(kinds.into_iter().map(|(kind, _)| world.string(&kind)));
        let provoke = world.prelude("check_messages", "provoke")?;
        world.host.call(&provoke, &args).ok().filter(|message| *message != Value::None)
    }
}
