//! Tables of functions and of constants, indexed by a class or by the number of a constant.

use std::rc::Rc;

use keelback_host::{Handle, Value};
use keelback_infer::{Form, Shape, Shared, Targets, Term, Type};
use keelback_ir::*;
use rustc_hash::FxHashMap;

use crate::builder::{Builder, Lowered};
use crate::exposure::Handlers;
use crate::prebuilt::VOID;
use crate::terms::param_index;

/// What has been made of the tables of terms, since many terms may share one.
#[derive(Default)]
pub struct LoweredTables {
    constants: FxHashMap<Shared<(Handle, Value)>, TableId>,
    /// With the type in which each argument is passed.
    functions: FxHashMap<(Targets, Handlers), (TableId, Vec<Type>)>,
}

/// Marks the parameters that a term reads.
fn mark_params(term: &Term, used: &mut [bool]) {
    match &term.form {
        Form::Param(index) => used[*index] = true,
        Form::Prim(_, args) | Form::Call(_, args) | Form::Dispatch(args, _) => {
            args.iter().for_each(|arg| mark_params(arg, used))
        }
        Form::Constant | Form::Var(_) | Form::Constructed => {}
    }
}

/// The first key, and an entry for each key from there on.
fn spread<T: Copy>(entries: &[(i64, T)], hole: T) -> (i64, Vec<T>) {
    let keys = || entries.iter().map(|(key, _)| *key);
    let (first, last) = (keys().min().unwrap_or(0), keys().max().unwrap_or(0));
    let mut dense = vec![hole; (last - first + 1) as usize];
    entries.iter().for_each(|&(key, entry)| dense[(key - first) as usize] = entry);
    (first, dense)
}

impl Builder<'_, '_, '_> {
    fn key_of(&mut self, value: Operand, ty: Type) -> Operand {
        match ty.shape {
            Shape::Instance(_) => self.emit(Op::TypeOf, &[value], Some(Kind::Int)),
            _ => value,
        }
    }

    pub fn lookup(
        &mut self,
        entries: &Shared<(Handle, Value)>,
        key: Operand,
        key_type: Type,
        ty: Type,
    ) -> Operand {
        let Some(kind) = self.lowering.kind(ty).filter(|_| ty.constant.is_none()) else {
            return VOID;
        };
        let table = self.lowering.lowered_tables.constants.get(entries).copied();
        let table = table.unwrap_or_else(|| {
            let entry = |(member, constant): &(Handle, Value)| {
                (self.lowering.key(*member, key_type), self.lowering.constant(constant, ty))
            };
            let keyed: Vec<_> = entries.iter().map(entry).collect();
            let (first, dense) = spread(&keyed, Operand::zero(kind));
            let table = self.lowering.table(Table { first, entries: Entries::Constants(dense) });
            self.lowering.lowered_tables.constants.insert(entries.clone(), table);
            table
        });
        let key = self.key_of(key, key_type);
        self.emit(Op::Lookup(table), &[key], Some(kind))
    }

    pub fn dispatch(&mut self, args: &[Term], targets: &Targets, ty: Type) -> Lowered {
        let key = self.word(&args[0])?;
        let (table, types) = self.table_of_functions(args, targets, ty);
        let mut operands = vec![self.key_of(key, args[0].ty)];
        for (index, (arg, &passed)) in args.iter().zip(&types).enumerate() {
            let value = if index == 0 { key } else { self.value_as(arg, passed)? };
            operands.extend(self.lowering.kind(passed).map(|_| value));
        }
        Some(self.call(Op::Dispatch(table), &operands, self.lowering.kind(ty)))
    }

    fn table_of_functions(
        &mut self,
        args: &[Term],
        targets: &Targets,
        ty: Type,
    ) -> (TableId, Vec<Type>) {
        let handlers: Handlers = Rc::new(self.handlers().copied().collect());
        let source = (targets.clone(), handlers.clone());
        if let Some(known) = self.lowering.lowered_tables.functions.get(&source) {
            return known.clone();
        }
        let types = self.passed_types(args, targets);
        let mut entries = Vec::new();
        for (members, target) in targets.iter() {
            let function = self
                .direct_target(target, &types, ty)
                .unwrap_or_else(|| self.thunk(target, &types, ty, handlers.clone()));
            entries.extend(
                members
                    .iter()
                    .map(|&member| (self.lowering.key(member, args[0].ty), Some(function))),
            );
        }
        let (first, dense) = spread(&entries, None);
        let table = self.lowering.table(Table { first, entries: Entries::Functions(dense) });
        self.lowering.lowered_tables.functions.insert(source, (table, types.clone()));
        (table, types)
    }

    /// The type in which each argument goes to the targets. A constant takes the type that a target
    /// wants it in, so that the table can hold that target itself.
    fn passed_types(&self, args: &[Term], targets: &Targets) -> Vec<Type> {
        let mut used = vec![false; args.len()];
        let mut types: Vec<_> = args.iter().map(|arg| arg.ty).collect();
        for (_, target) in targets.iter() {
            mark_params(target, &mut used);
            let Form::Call(callee, args) = &target.form else { continue };
            for (arg, wanted) in args.iter().zip(self.lowering.param_types(*callee)) {
                if let Some(index) =
                    param_index(arg).filter(|&index| index > 0 && types[index].constant.is_some())
                {
                    types[index] = wanted;
                }
            }
        }
        types
            .into_iter()
            .zip(used)
            .map(|(ty, is_used)| if is_used { ty } else { Type::NEVER })
            .collect()
    }

    /// The function that a target calls, if it takes and gives just what the table's caller does.
    fn direct_target(&self, target: &Term, passed: &[Type], result: Type) -> Option<FuncId> {
        let (Form::Call(callee, args), lowering) = (&target.form, &*self.lowering) else {
            return None;
        };
        let mut offered = (0..passed.len()).filter(|&index| lowering.kind(passed[index]).is_some());
        for (arg, wanted) in args.iter().zip(lowering.param_types(*callee)) {
            if lowering.kind(wanted).is_some() {
                let index = offered.next().filter(|&index| param_index(arg) == Some(index))?;
                lowering.same_representation(passed[index], wanted).then_some(())?;
            }
        }
        let fits = offered.next().is_none() && lowering.same_representation(target.ty, result);
        fits.then(|| lowering.functions[callee])
    }

    fn thunk(
        &mut self,
        target: &Term,
        passed: &[Type],
        result: Type,
        handlers: Handlers,
    ) -> FuncId {
        let function = self.lowering.new_function("thunk".into(), passed, result);
        let mut builder = Builder::new(self.lowering, function, handlers);
        builder.params = builder.incoming(passed).into_iter().zip(passed.iter().copied()).collect();
        builder.return_term(target, result);
        let function = builder.finish();
        let known = self.lowering.thunks.entry(function);
        *known.or_insert_with_key(|function| self.lowering.module.functions.push(function.clone()))
    }
}
