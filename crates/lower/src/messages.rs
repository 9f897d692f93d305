//! The exceptions that failed checks raise.

use keelback_flow::Op;
use keelback_host::{Name, Value};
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
        let type_of = |arg: &keelback_flow::Arg| match arg {
            &keelback_flow::Arg::Var(var) => source.types[var],
            keelback_flow::Arg::Const(Value::Float(_)) => Type::FLOAT,
            _ => Type::INT,
        };
        let mut types: Vec<_> = node.args.iter().map(type_of).collect();
        let (operation, is_attribute) = match &node.op {
            Op::Operator(name) => (*name, false),
            Op::Binary { op, .. } => (keelback_flow::operator_name(*op), false),
            Op::GetAttr(name) | Op::SetAttr(name) => (&**name, true),
            _ => {
                types = source.params().iter().map(|&param| source.types[param]).collect();
                (source.function().name.strip_prefix("method_")?, true)
            }
        };
        if let Failure::NoneAttribute | Failure::NoneOperand = failure {
            *types.iter_mut().find(|ty| ty.nullable)? = Type::NONE;
        } else if failure == Failure::MissingAttribute {
            return None;
        }
        let world = &mut self.lowering.world;
        let mut args = vec![world.string(operation), Value::Bool(is_attribute)];
        args.extend(types.into_iter().map(|ty| world.string(&program.types.kind(ty))));
        let provoke = world.prelude("check_messages", "provoke")?;
        world.host.call(&provoke, &args).ok().filter(|message| *message != Value::None)
    }
}
