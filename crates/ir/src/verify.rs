//! Checks that a module is well formed:
//!
//! - Subtypes follow their base in preorder, and each field is listed by its owner.
//! - A prebuilt object holds constants of the kinds that its type stores.
//! - A table is not empty, and its entries have one kind or one signature.
//! - Every entity that is named exists, and is of the sort that the operation needs.
//! - Each value is defined once, and its definition dominates its uses.
//! - Operands, results, edge arguments and returned values have the right number and kinds.
//! - No edge leads to the entry, a switch's cases differ, and a `Catch` follows a call.
//!
//! Blocks that the entry does not reach are not looked at.

use std::fmt;

use rustc_hash::FxHashSet;

use crate::analysis::{Cfg, Dominators};
use crate::*;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The function at fault, if it is one.
    pub function: Option<FuncId>,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

type Verdict = Result<(), String>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

pub fn verify(module: &Module) -> Result<(), Error> {
    verify_declarations(module).map_err(|message| Error { function: None, message })?;
    module.functions.iter().try_for_each(|(id, function)| {
        let mut positions =
            function.insts().map(|it| it.pos).chain(function.blocks.values().map(|it| it.exit_pos));
        let placed = positions.try_for_each(|pos| exists(&module.positions, pos).map(drop));
        placed.and_then(|()| verify_function(module, function)).map_err(|message| Error {
            function: Some(id),
            message: format!("in `{}`, {message}", function.name),
        })
    })
}

fn exists<K: EntityRef + fmt::Display, V>(all: &PrimaryMap<K, V>, id: K) -> Result<&V, String> {
    all.get(id).ok_or_else(|| format!("{id} does not exist"))
}

fn verify_declarations(module: &Module) -> Verdict {
    for (id, ty) in &module.types {
        verify_type(module, id, ty).map_err(|why| format!("in type `{}`: {why}", ty.name))?;
    }
    for (id, object) in &module.objects {
        verify_object(module, object).map_err(|why| format!("in {id}: {why}"))?;
    }
    for (id, table) in &module.tables {
        verify_table(module, table).map_err(|why| format!("in {id}: {why}"))?;
    }
    for driver in module.drivers.values() {
        driver.callbacks().try_for_each(|it| exists(&module.functions, it).map(drop))?;
    }
    for export in module.jit.iter().flat_map(|jit| &jit.exports) {
        match *export {
            Export::Function(function) => _ = exists(&module.functions, function)?,
            Export::Object(object) => _ = exists(&module.objects, object)?,
            Export::Native(_) | Export::C(_) => {}
        }
    }
    for &callback in &module.c.callbacks {
        let callback = exists(&module.functions, callback)?;
        let fits = callback.params().len() == 1 && callback.result.is_none();
        require!(fits, "a callback must take an address and return nothing");
    }
    if let Some(entry) = module.entry {
        let entry = exists(&module.functions, entry)?;
        let fits = entry.params().is_empty() && entry.result == Some(Kind::Int);
        require!(fits, "the entry must take nothing and return an int");
    }
    module.stack_overflow.into_iter().try_for_each(|it| exists(&module.objects, it).map(drop))
}

fn verify_type(module: &Module, id: TypeId, ty: &Type) -> Verdict {
    let Shape::Struct { base, end, fields, finalizer } = &ty.shape else { return Ok(()) };
    require!(id.as_u32() < *end && *end as usize <= module.types.len(), "its end is out of range");
    if let Some(base) = *base {
        require!(base < id && *end <= module.subtypes(base).end, "it lies outside its base");
    }
    let mut next = id.as_u32() + 1;
    while next < *end {
        let child = TypeId::from_u32(next);
        require!(module.types[child].base() == Some(id), "{child} is in its range but no subtype");
        next = module.subtypes(child).end.max(next + 1);
    }
    for &field in fields {
        require!(exists(&module.fields, field)?.owner == id, "{field} has another owner");
    }
    if let Some(finalizer) = *finalizer {
        let Signature { params, result } = exists(&module.functions, finalizer)?.signature();
        let fits = params.as_deref() == Some(&[Kind::Ref]) && result.is_none();
        require!(fits, "a finalizer must take a ref and return nothing");
    }
    Ok(())
}

fn verify_constant(module: &Module, constant: Operand, kind: Option<Kind>) -> Verdict {
    if let Operand::Object(object) = constant {
        exists(&module.objects, object)?;
    }
    let fits = kind.is_some() && constant.constant_kind() == kind;
    require!(fits, "{constant:?} is not a constant of the right kind");
    Ok(())
}

fn verify_object(module: &Module, object: &Object) -> Verdict {
    match (&exists(&module.types, object.ty)?.shape, &object.contents) {
        (Shape::Struct { .. }, Contents::Fields(fields)) => {
            fields.iter().try_for_each(|&(field, value)| {
                let Field { name, owner, storage, .. } = exists(&module.fields, field)?;
                let has_it = module.subtypes(*owner).contains(&object.ty.as_u32());
                require!(has_it, "its type has no field `{name}`");
                verify_constant(module, value, Some(storage.kind()))
            })
        }
        (Shape::Array { item, .. }, Contents::Items(items)) => {
            items.iter().try_for_each(|&value| verify_constant(module, value, Some(item.kind())))
        }
        (Shape::Array { item: Storage::U8, .. }, Contents::Bytes(_)) => Ok(()),
        _ => Err("its contents do not suit its type".into()),
    }
}

fn verify_table(module: &Module, table: &Table) -> Verdict {
    if let [first, ..] = table.constants() {
        let kind = first.constant_kind();
        return table.constants().iter().try_for_each(|&it| verify_constant(module, it, kind));
    }
    let first = exists(&module.functions, table.functions().next().ok_or("it is empty")?)?;
    for function in table.functions() {
        let other = exists(&module.functions, function)?;
        let same = other.signature() == first.signature();
        require!(same, "`{}` and `{}` differ in signature", first.name, other.name);
    }
    Ok(())
}

/// For a function that is being changed outside its module. Its positions are not looked at, and a
/// callee with no blocks may be given anything.
pub fn verify_function(module: &Module, function: &Function) -> Result<(), String> {
    for (id, block) in &function.blocks {
        for Edge { target, .. } in block.exit.edges() {
            let fits = function.blocks.is_valid(*target) && *target != function.entry();
            require!(fits, "{id}: no edge may lead to {target}");
        }
    }
    let cfg = Cfg::of(function);
    let dominators = Dominators::of(&cfg);
    let mut verifier = Verifier { module, function, dominators, homes: SecondaryMap::new() };
    cfg.order().iter().try_for_each(|&id| verifier.block(id).map_err(|why| format!("{id}: {why}")))
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    dominators: Dominators,
    /// The block of each definition met so far.
    homes: SecondaryMap<Value, Option<BlockId>>,
}

impl Verifier<'_> {
    fn block(&mut self, id: BlockId) -> Verdict {
        let block = &self.function.blocks[id];
        block.params.iter().try_for_each(|&param| self.define(id, param, None))?;
        for (index, inst) in block.insts.iter().enumerate() {
            let name = inst.op.name();
            self.inst(id, inst).map_err(|why| format!("instruction {index}, `{name}`: {why}"))?;
        }
        self.exit(id, block).map_err(|why| format!("exit: {why}"))
    }

    fn define(&mut self, block: BlockId, value: Value, kind: Option<Kind>) -> Verdict {
        let declared = *exists(&self.function.values, value)?;
        require!(kind.is_none_or(|it| it == declared), "{value} is wrongly declared {declared:?}");
        require!(self.homes[value].replace(block).is_none(), "{value} is defined twice");
        Ok(())
    }

    fn operands(&self, block: BlockId, operands: &[Operand], wanted: Option<&[Kind]>) -> Verdict {
        for operand in operands {
            match *operand {
                Operand::Var(value) => {
                    let seen =
                        self.homes[value].is_some_and(|it| self.dominators.dominates(it, block));
                    require!(seen, "no definition of {value} dominates this use");
                }
                Operand::Object(object) => _ = exists(&self.module.objects, object)?,
                _ => {}
            }
        }
        let found = operands.iter().map(|&operand| self.function.kind_of(operand));
        match wanted {
            Some(wanted) if !found.clone().eq(wanted.iter().copied()) => {
                Err(format!("expected {wanted:?}, found {:?}", found.collect::<Vec<_>>()))
            }
            _ => Ok(()),
        }
    }

    fn inst(&mut self, block: BlockId, inst: &Inst) -> Verdict {
        self.immediates(inst.op)?;
        let declared = inst.result.and_then(|result| self.function.values.get(result).copied());
        let callee = match inst.op {
            Op::Call(callee) => Some(callee),
            Op::Dispatch(table) => self.module.tables[table].functions().next(),
            _ => None,
        };
        let signature = match callee {
            Some(it) if self.module.functions[it].blocks.is_empty() => {
                Signature { params: None, result: declared }
            }
            _ => inst.op.signature(self.module, declared),
        };
        self.operands(block, &inst.args, signature.params.as_deref())?;
        if let Op::CallC(_) | Op::CallCReentrant(_) = inst.op {
            let mut kinds = inst.args.iter().map(|&it| self.function.kind_of(it)).chain(declared);
            require!(kinds.all(|kind| kind != Kind::Ref), "C cannot hold a reference");
        }
        match (inst.result, signature.result) {
            (Some(result), Some(kind)) => self.define(block, result, Some(kind)),
            (None, None) => Ok(()),
            (Some(_), None) => Err("it gives no result".into()),
            (None, Some(_)) => Err("its result is missing".into()),
        }
    }

    fn immediates(&self, op: Op) -> Verdict {
        let module = self.module;
        let item = |ty| match exists(&module.types, ty)?.shape {
            Shape::Array { item, .. } => Ok(item),
            Shape::Struct { .. } => Err(format!("{ty} is not an array")),
        };
        match op {
            Op::New(ty) => {
                let shape = &exists(&module.types, ty)?.shape;
                require!(matches!(shape, Shape::Struct { .. }), "{ty} is not a struct");
            }
            Op::NewArray(ty) | Op::GetItem(ty) | Op::SetItem(ty) | Op::FillItems(ty) => {
                _ = item(ty)?
            }
            Op::CopyItems { source, target } => {
                require!(item(source)? == item(target)?, "the arrays differ in storage");
            }
            Op::IsInstance(ty) => _ = exists(&module.types, ty)?,
            Op::GetField(field) | Op::SetField(field) => _ = exists(&module.fields, field)?,
            Op::Lookup(table) | Op::Dispatch(table) => {
                let has_functions = exists(&module.tables, table)?.constants().is_empty();
                require!(has_functions == (op == Op::Dispatch(table)), "{table} is the wrong sort");
            }
            Op::Call(callee) => _ = exists(&module.functions, callee)?,
            Op::MergePoint(id) | Op::CanEnterJit(id) => _ = exists(&module.drivers, id)?,
            _ => {}
        }
        Ok(())
    }

    fn exit(&mut self, id: BlockId, block: &Block) -> Verdict {
        let wanted: &[Kind] = match &block.exit {
            Exit::Jump(_) | Exit::Catch { .. } => &[],
            Exit::Branch { .. } | Exit::Switch { .. } => &[Kind::Int],
            Exit::Checked { .. } => &[Kind::Int, Kind::Int],
            Exit::Return(_) => self.function.result.as_slice(),
            Exit::Raise(_) | Exit::Trap(..) => &[Kind::Ref],
        };
        self.operands(id, block.exit.own_operands(), Some(wanted))?;
        match &block.exit {
            Exit::Checked { result, .. } => self.define(id, *result, Some(Kind::Int))?,
            Exit::Catch { exception, .. } => {
                let calls = block.insts.last().is_some_and(|inst| inst.op.is_call());
                require!(calls, "a catch must follow a call");
                self.define(id, *exception, Some(Kind::Ref))?;
            }
            Exit::Switch { cases, .. } => {
                let mut seen = FxHashSet::default();
                require!(cases.iter().all(|(case, _)| seen.insert(case)), "a case is repeated");
            }
            _ => {}
        }
        for Edge { target, args } in block.exit.edges() {
            let params = self.function.blocks[*target].params.iter();
            let kinds = params.map(|&param| exists(&self.function.values, param).copied());
            let kinds: Vec<Kind> = kinds.collect::<Result<_, _>>()?;
            self.operands(id, args, Some(&kinds)).map_err(|why| format!("to {target}: {why}"))?;
        }
        Ok(())
    }
}
