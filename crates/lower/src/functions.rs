//! Lowers an instance, block by block.

use keelback_flow::{self as flow, Node, Op as FlowOp};
use keelback_infer::{Form, Instance, InstanceId, Outcome, Shape, Term, Type};
use keelback_ir::*;

use crate::builder::{Builder, Lowered};
use crate::{Lowering, exposure, hints};

impl Lowering<'_, '_> {
    /// What a call of the instance gives.
    pub fn result_type(&self, id: InstanceId) -> Type {
        let instance = &self.program.instances[id];
        match instance.function().is_generator {
            true => self.program.types.generator_of(id),
            false => self.program.types.held_by(instance.result),
        }
    }

    pub fn param_types(&self, id: InstanceId) -> Vec<Type> {
        let instance = &self.program.instances[id];
        instance.params().iter().map(|&param| instance.types[param]).collect()
    }

    pub fn new_function(&self, name: String, params: &[Type], result: Type) -> Function {
        let kinds: Vec<_> = params.iter().filter_map(|&param| self.kind(param)).collect();
        Function::new(name, &kinds, self.kind(result))
    }

    pub fn declare(&mut self, id: InstanceId) {
        let source = self.program.instances[id].function();
        let params = self.param_types(id);
        let name = match (source.params.first(), params.first().map(|ty| ty.shape)) {
            (Some(first), Some(Shape::Instance(class))) if first.name.ends_with("self") => {
                format!("{}.{}", self.program.classes[class].name, source.name)
            }
            _ => source.name.to_string(),
        };
        let mut function = self.new_function(name, &params, self.result_type(id));
        function.attributes = hints::function_attributes(source);
        self.functions.insert(id, self.module.functions.push(function));
    }

    pub fn define(&mut self, id: InstanceId) {
        if self.program.instances[id].function().is_generator {
            return self.define_generator(id);
        }
        let (target, handlers) = (self.functions[&id], self.exposure.around(id));
        let function = self.module.functions[target].clone();
        let types = self.param_types(id);
        let mut builder = Builder::new(self, function, handlers);
        let args = builder.incoming(&types);
        builder.body(id, &args);
        self.module.functions[target] = builder.finish();
    }
}

impl<'p> Builder<'_, 'p, '_> {
    /// The function's parameters, with a stand-in for each that has no representation.
    pub fn incoming(&self, types: &[Type]) -> Vec<Operand> {
        let mut params = self.function.params().iter();
        let param = |&ty| self.lowering.kind(ty).and_then(|_| params.next()).copied();
        types
            .iter()
            .map(param)
            .map(|param| param.map_or(crate::prebuilt::VOID, Operand::Var))
            .collect()
    }

    pub fn source(&self) -> &'p Instance {
        &self.lowering.program.instances[self.instance.expect("only an instance has a graph")]
    }

    /// Lowers the instance's graph, starting in the current block.
    pub fn body(&mut self, id: InstanceId, args: &[Operand]) {
        self.instance = Some(id);
        let source = self.source();
        source.params().iter().zip(args).for_each(|(&param, &arg)| self.vars[param] = arg);
        self.blocks[source.graph().entry()] = Some(self.block);
        self.pending.push(source.graph().entry());
        while let Some(block) = self.pending.pop() {
            self.block = self.flow_block(block);
            source.graph().blocks[block].nodes.iter().try_for_each(|&node| self.node(node));
        }
        (self.catch, self.lowering.location) = (None, None);
    }

    /// Whether a block's parameter needs one in the IR.
    fn passed_kind(&self, param: flow::Var) -> Option<Kind> {
        let ty = self.source().types[param];
        self.lowering
            .kind(ty)
            .filter(|_| ty.constant.is_none() && !self.source().unbound.contains(param))
    }

    pub fn flow_block(&mut self, block: flow::BlockId) -> BlockId {
        if let Some(lowered) = self.blocks[block] {
            return lowered;
        }
        let (source, lowered) = (self.source(), self.new_block());
        for &param in &source.graph().blocks[block].params {
            if let Some(kind) = self.passed_kind(param) {
                let value = self.function.values.push(kind);
                self.function.blocks[lowered].params.push(value);
                self.vars[param] = value.into();
            }
            if source.tracked.contains(param) {
                let flag = self.function.values.push(Kind::Int);
                self.function.blocks[lowered].params.push(flag);
                self.is_assigned[param] = flag.into();
            }
        }
        self.pending.push(block);
        *self.blocks[block].insert(lowered)
    }

    fn node(&mut self, id: flow::NodeId) -> Lowered<()> {
        let source = self.source();
        let (node, function) = (&source.graph().nodes[id], source.function());
        (self.node, self.catch) = (Some(node), node.catch.clone());
        if !function.is_library {
            self.lowering.location = Some(source.graph().location(node.span));
            self.pos = self.lowering.position(Position {
                file: source.graph().file.clone(),
                function: (*function.name).into(),
                line: node.span.line,
                column: node.span.column,
                inlined_at: None,
            });
        }
        let Outcome::Typed(term) = &source.outcomes[id] else {
            unreachable!("inference has typed each node that can run, also in `{}`", function.name)
        };
        if !matches!(node.op, FlowOp::Jump(..)) {
            for var in node.args.iter().filter_map(flow::Arg::var) {
                self.check(self.is_assigned[var], Failure::Unbound)?;
            }
        }
        match node.op {
            FlowOp::Jump(target, _) => self.jump(node, target),
            FlowOp::Branch { then, otherwise } => match self.value(term)? {
                Operand::Int(known) => self.jump(node, if known != 0 { then } else { otherwise }),
                condition => {
                    let [then, otherwise] =
                        [then, otherwise].map(|block| Edge::to(self.flow_block(block)));
                    self.exit(Exit::Branch { condition, then, otherwise })
                }
            },
            FlowOp::Return | FlowOp::End if function.is_generator => {
                self.exit(Exit::Return(Some(Operand::Int(0))))
            }
            FlowOp::Return | FlowOp::End => {
                self.return_term(term, self.lowering.program.types.held_by(source.result))
            }
            FlowOp::Raise => self.raise(term, is_new_exception(source.graph(), id)),
            FlowOp::FailAssertion => {
                let message = self.message(term)?;
                self.fail(Failure::Assertion, message)
            }
            _ => self.value(term).map(|value| self.vars[node.result] = value),
        }
    }

    pub fn return_term(&mut self, term: &Term, ty: Type) -> Lowered<()> {
        let value = self.value_as(term, ty)?;
        self.exit(Exit::Return(self.function.result.map(|_| value)))
    }

    fn passed(&mut self, arg: &flow::Arg, is_assigned: Operand, ty: Type, kind: Kind) -> Lowered {
        match *arg {
            flow::Arg::Const(ref value) => Some(self.lowering.constant(value, ty)),
            flow::Arg::Var(var) if !self.source().types[var].is_never() => {
                let term = Term { ty: self.source().types[var], form: Form::Var(var) };
                if is_assigned == Operand::Int(1) || self.lowering.same_representation(term.ty, ty)
                {
                    return self.value_as(&term, ty);
                }
                self.choose(
                    is_assigned,
                    Some(kind),
                    |this| this.value_as(&term, ty),
                    |_| Some(Operand::zero(kind)),
                )
            }
            _ => Some(Operand::zero(kind)),
        }
    }

    fn jump(&mut self, node: &Node, target: flow::BlockId) -> Lowered<()> {
        let source = self.source();
        let mut args = Vec::new();
        for (&param, arg) in source.graph().blocks[target].params.iter().zip(&node.args) {
            let is_assigned = match arg {
                flow::Arg::Var(var) => self.is_assigned[*var],
                other => Operand::Int((*other != flow::Arg::Unbound).into()),
            };
            if let Some(kind) = self.passed_kind(param) {
                args.push(self.passed(arg, is_assigned, source.types[param], kind)?);
            }
            args.extend(source.tracked.contains(param).then_some(is_assigned));
        }
        let target = self.flow_block(target);
        self.exit(Exit::Jump(Edge { target, args }))
    }

    fn raise(&mut self, term: &Term, is_new: bool) -> Lowered<()> {
        let (exception, program) = (self.value(term)?, self.lowering.program);
        let Shape::Instance(class) = term.ty.shape else {
            unreachable!("only instances are raised")
        };
        let can_be_caught = self.catch.is_some()
            || self.handlers().any(|handler| exposure::can_catch(program, handler, class));
        self.leave_with(exception, is_new, can_be_caught)
    }
}

/// A `raise` with an operand makes its exception just before; all others pass on a handler's.
fn is_new_exception(graph: &flow::Graph, raise: flow::NodeId) -> bool {
    let previous = raise.as_u32().checked_sub(1).map(|id| &graph.nodes[flow::NodeId::from_u32(id)]);
    match graph.nodes[raise].args[0] {
        flow::Arg::Var(exception) => previous.is_some_and(|node| node.result == exception),
        _ => true,
    }
}
