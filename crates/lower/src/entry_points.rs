//! The functions that the runtime calls: the entry, finalizers and the JIT's callbacks.

use std::rc::Rc;

use keelback_infer::{Form, Shape, Term, Type};
use keelback_ir::{self as ir, Exit, Failure, FuncId, Function, Kind, Operand};

use crate::Lowering;
use crate::builder::Builder;

impl Lowering<'_, '_> {
    pub fn add_entry_points(&mut self) {
        let program = self.program;
        let main = program.reachable[0];
        let args = self.param_types(main).into_iter().map(|ty| Term { ty, form: Form::Constant });
        let call = Term { ty: self.result_type(main), form: Form::Call(main, args.collect()) };
        let start = self.wrap("start", &[], &call, Type::INT);
        self.module.entry = Some(self.contain("entry", start, true));

        for (id, class) in program.classes.all() {
            let Some(call) = &class.finalizer else { continue };
            let finalizer = self.finalizer(call, Type::of(Shape::Instance(id)));
            if let ir::Shape::Struct { finalizer: slot, .. } =
                &mut self.module.types[self.layouts.classes[&id]].shape
            {
                *slot = Some(finalizer);
            }
        }

        for driver in &program.drivers {
            let greens =
                driver.variables.get(..driver.declaration.greens.len()).unwrap_or_default();
            let location = driver.get_printable_location.as_ref().and_then(|call| {
                Some(self.wrap("location", greens, call, Type::of(Shape::Str(call.ty.alphabet()?))))
            });
            let mut predicate = |name, params, call: &Option<Term>| {
                call.as_ref().map(|call| self.wrap(name, params, call, Type::BOOL))
            };
            let is_string = |&index: &usize| matches!(greens[index].shape, Shape::Str(_));
            let unroll = &driver.should_unroll_one_iteration;
            let declaration = ir::Driver {
                get_printable_location: location,
                should_unroll_one_iteration: predicate("should_unroll", greens, unroll),
                can_never_inline: predicate("never_inline", greens, &driver.can_never_inline),
                confirm_enter_jit: predicate(
                    "confirm",
                    &driver.variables,
                    &driver.confirm_enter_jit,
                ),
                string_greens: (0..greens.len()).filter(is_string).collect(),
                ..driver.declaration.clone()
            };
            self.module.drivers.push(declaration);
        }

        if program.failure_classes.contains_key(&Failure::StackOverflow)
            && let Operand::Object(exception) = self.exception(Failure::StackOverflow, None)
        {
            self.module.stack_overflow = Some(exception);
        }
    }

    /// A function that evaluates a term. It takes a word even for a type with one value.
    pub fn wrap(&mut self, name: &str, params: &[Type], term: &Term, result: Type) -> FuncId {
        let kinds: Vec<_> = params.iter().map(|&ty| self.kind(ty).unwrap_or(Kind::Int)).collect();
        let function = Function::new(name.into(), &kinds, self.kind(result));
        let mut builder = Builder::new(self, function, Rc::default());
        let values = builder.function.params().iter().map(|&param| Operand::Var(param));
        builder.params = values.zip(params.iter().copied()).collect();
        builder.return_term(term, result);
        let function = builder.finish();
        self.module.functions.push(function)
    }

    /// A function like `inner` from which no exception escapes: one stops the program, or is
    /// dropped.
    pub fn contain(&mut self, name: &str, inner: FuncId, stops: bool) -> FuncId {
        let callee = &self.module.functions[inner];
        let params: Vec<_> = callee.params().iter().map(|&param| callee.values[param]).collect();
        let (result, function) =
            (callee.result, Function::new(name.into(), &params, callee.result));
        let args: Vec<_> = function.params().iter().map(|&param| param.into()).collect();
        let mut builder = Builder::new(self, function, Rc::default());
        let value = builder.emit(ir::Op::Call(inner), &args, result);
        let (exception, done) = builder.catch_call();
        let exit = if stops { builder.uncaught(exception) } else { Exit::Jump(ir::Edge::to(done)) };
        builder.exit_to(exit, done);
        builder.exit::<()>(Exit::Return(result.map(|_| value)));
        let function = builder.finish();
        self.module.functions.push(function)
    }

    /// As in Python, an exception from `__del__` goes no further.
    fn finalizer(&mut self, call: &Term, object: Type) -> FuncId {
        // The call was typed when its class got its first instance, before its result was known.
        let ty = match call.form {
            Form::Call(callee, _) => self.result_type(callee),
            _ => call.ty,
        };
        let inner =
            self.wrap("finalize", &[object], &Term { ty, form: call.form.clone() }, Type::NONE);
        self.contain("finalizer", inner, false)
    }
}
