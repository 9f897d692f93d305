//! Folds operations and branches on constants, reads of prebuilt data that nothing changes, and
//! the identities in [`super::algebra`]. A check that must fail becomes a trap.

use keelback_ir::*;

use super::algebra::{Definitions, Rewrite};
use super::bulk;
use crate::context::Context;
use crate::edit::{Aliases, Emitter, inst, jump, take_exit};
use crate::prebuilt;

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    // The JIT's variables must be all that is live across a merge point.
    let is_portal = function.insts().any(|inst| matches!(inst.op, Op::MergePoint(_)));
    let definitions = Definitions::new(function.values.len());
    let mut folder = Folder { cx, definitions, aliases: Aliases::default(), changed: false };
    for id in function.blocks.keys() {
        if is_portal {
            folder.definitions.forget();
        }
        folder.changed |= bulk::unroll(function, id, cx.module);
        folder.block(&mut function.blocks[id]);
        folder.exit(function, id);
    }
    folder.aliases.apply(function) || folder.changed
}

struct Folder<'a> {
    cx: &'a Context<'a>,
    definitions: Definitions,
    aliases: Aliases,
    changed: bool,
}

impl Folder<'_> {
    fn block(&mut self, block: &mut Block) {
        let mut trap = None;
        block.insts.retain_mut(|inst| {
            self.aliases.update(&mut inst.args);
            match (inst.op, &inst.args[..]) {
                _ if trap.is_some() => false,
                (Op::Check(failure), [Operand::Int(0)]) => {
                    trap = Some((failure, inst.pos));
                    false
                }
                (Op::Check(_) | Op::KeepAlive, [constant]) if constant.var().is_none() => {
                    self.changed = true;
                    false
                }
                (Op::MergePoint(_), _) => {
                    self.definitions.forget();
                    true
                }
                _ => self.inst(inst),
            }
        });
        if let Some((failure, pos)) = trap {
            (block.exit, block.exit_pos) = (Exit::Trap(failure, Operand::Null), pos);
            self.changed = true;
        }
    }

    /// Returns whether the instruction stays.
    fn inst(&mut self, inst: &mut Inst) -> bool {
        while let Some(rewrite) = self.rewrite(inst) {
            self.changed = true;
            match rewrite {
                Rewrite::Into(op, args) => (inst.op, inst.args) = (op, args),
                Rewrite::Is(operand) => {
                    inst.result.into_iter().for_each(|result| self.aliases.set(result, operand));
                    return false;
                }
            }
        }
        self.definitions.record(inst);
        true
    }

    fn rewrite(&self, inst: &Inst) -> Option<Rewrite> {
        use Operand::{Int, Object};
        let (module, known) = (self.cx.module, self.cx.known);
        let type_of = |object: Operand| match (object, self.definitions.get(object)) {
            (Object(id), _) => Some(module.objects[id].ty),
            (_, Some((Op::New(ty) | Op::NewArray(ty), _))) => Some(ty),
            _ => None,
        };
        Some(Rewrite::Is(match (inst.op, &inst.args[..]) {
            (Op::Scalar(scalar), args) => return self.definitions.simplify(scalar, args),
            (Op::Dispatch(table), [Int(key), args @ ..]) => {
                return Some(Rewrite::Into(
                    Op::Call(module.tables[table].function(*key)?),
                    args.into(),
                ));
            }
            (Op::Lookup(table), [Int(key)]) => module.tables[table].constant(*key)?,
            (Op::TypeOf, &[object]) => Int(type_of(object)?.as_u32().into()),
            (Op::IsInstance(ty), &[object]) => {
                Int(module.subtypes(ty).contains(&type_of(object)?.as_u32()).into())
            }
            (Op::Length, &[Object(id)]) => Int(module.objects[id].length()? as i64),
            (Op::Length, &[array]) => match self.definitions.get(array)? {
                (Op::NewArray(_), [length, _]) => length,
                _ => return None,
            },
            (Op::GetField(field), &[Object(id)]) if !known.is_mutable(Location::Field(field)) => {
                prebuilt::field(module, &module.objects[id], field)?
            }
            (Op::GetItem(ty), &[Object(id), Int(index)]) => {
                let immutable =
                    matches!(module.types[ty].shape, Shape::Array { immutable: true, .. });
                let item = prebuilt::item(module, &module.objects[id], ty, index);
                item.filter(|_| immutable || !known.is_mutable(Location::Items(ty)))?
            }
            _ => return None,
        }))
    }

    fn exit(&mut self, function: &mut Function, id: BlockId) {
        let mut exit = take_exit(&mut function.blocks[id]);
        self.aliases.update(exit.operands_mut());
        if let Some(simpler) = self.simpler_exit(function, id, &exit) {
            exit = simpler;
            self.changed = true;
        }
        function.blocks[id].exit = exit;
    }

    fn simpler_exit(&mut self, function: &mut Function, id: BlockId, exit: &Exit) -> Option<Exit> {
        use Operand::Int;
        let edge = match exit {
            Exit::Branch { condition: Int(0), otherwise, .. } => otherwise,
            Exit::Branch { condition: Int(_), then, .. } => then,
            Exit::Branch { then, otherwise, .. } if then == otherwise => then,
            Exit::Branch { condition, then, otherwise } => {
                return self.simpler_branch(function, id, *condition, [then, otherwise]);
            }
            Exit::Switch { value: Int(value), cases, default } => {
                cases.iter().find(|(case, _)| case == value).map_or(default, |(_, edge)| edge)
            }
            Exit::Switch { cases, default, .. } if cases.iter().all(|it| it.1 == *default) => {
                default
            }
            Exit::Checked { op, result, args, fits, overflows } => {
                let edge = match (op, *args) {
                    (_, [Int(a), Int(b)]) if op.eval(a, b).is_none() => overflows,
                    (_, [Int(_), Int(_)] | [_, Int(0)]) | (CheckedOp::Add, [Int(0), _]) => fits,
                    (CheckedOp::Mul, [Int(0 | 1), _] | [_, Int(1)]) => fits,
                    _ if fits == overflows => fits,
                    _ => return None,
                };
                let block = &mut function.blocks[id];
                let mut plain =
                    inst(Op::Scalar(op.wrapping()), args, Some(*result), block.exit_pos);
                if self.inst(&mut plain) {
                    block.insts.push(plain);
                }
                edge
            }
            _ => return None,
        };
        Some(Exit::Jump(edge.clone()))
    }

    fn simpler_branch(
        &mut self,
        function: &mut Function,
        id: BlockId,
        condition: Operand,
        edges: [&Edge; 2],
    ) -> Option<Exit> {
        let [then, otherwise] = edges;
        if let Some(condition) = self.definitions.negated(condition) {
            return Some(Exit::Branch {
                condition,
                then: otherwise.clone(),
                otherwise: then.clone(),
            });
        }
        let pairs = || then.args.iter().zip(&otherwise.args);
        let is_condition =
            |(a, b): (&Operand, &Operand)| (*a, *b) == (Operand::Int(1), Operand::Int(0));
        let passing = |choice| {
            jump(then.target, pairs().map(move |(&a, &b)| if a == b { a } else { choice }))
        };
        if then.target == otherwise.target && pairs().all(|it| it.0 == it.1 || is_condition(it)) {
            return Some(passing(condition));
        }
        if then.target == otherwise.target && pairs().all(|(a, b)| a == b || is_condition((b, a))) {
            let pos = function.blocks[id].exit_pos;
            let negation = Emitter::at_end(function, id, pos)
                .scalar(Scalar::IntXor, &[condition, Operand::Int(1)]);
            return Some(passing(negation));
        }
        // A branch to a bare trap is a check, which does not end its block.
        let (index, failure, pos) = edges.iter().enumerate().rev().find_map(|(index, edge)| {
            match &function.blocks[edge.target] {
                Block { insts, exit: Exit::Trap(failure, Operand::Null), exit_pos, .. }
                    if insts.is_empty() && edge.target > id =>
                {
                    Some((index, *failure, *exit_pos))
                }
                _ => None,
            }
        })?;
        let mut emit = Emitter::at_end(function, id, pos);
        let holds = match index {
            0 => emit.scalar(Scalar::IntXor, &[condition, Operand::Int(1)]),
            _ => condition,
        };
        emit.effect(Op::Check(failure), &[holds]);
        Some(Exit::Jump(edges[1 - index].clone()))
    }
}
