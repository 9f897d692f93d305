//! Drops the functions, objects, tables and positions that the program cannot reach, and numbers
//! the rest afresh. Types stay, since their ids are plain integers in the code.

use keelback_ir::*;

use crate::prebuilt;

enum Mention<'a> {
    Function(&'a mut FuncId),
    Object(&'a mut ObjectId),
    Table(&'a mut TableId),
    Position(&'a mut PosId),
}

/// The live entities of one sort.
struct Marks<K: EntityRef> {
    marked: EntitySet<K>,
    pending: Vec<K>,
}

impl<K: EntityRef> Marks<K> {
    fn new() -> Self {
        Marks { marked: EntitySet::new(), pending: Vec::new() }
    }

    fn mark(&mut self, id: K) {
        if self.marked.insert(id) {
            self.pending.push(id);
        }
    }

    /// Returns the new id of each that stays.
    fn retain<V>(&self, all: &mut PrimaryMap<K, V>) -> Vec<K> {
        let old = std::mem::take(all);
        let renumber = |(id, entity)| if self.marked.contains(id) { all.push(entity) } else { id };
        old.into_iter().map(renumber).collect()
    }
}

struct Live {
    functions: Marks<FuncId>,
    objects: Marks<ObjectId>,
    tables: Marks<TableId>,
    positions: Marks<PosId>,
}

impl Live {
    /// A module with no entry is a library, and keeps every function.
    fn of(module: &mut Module) -> Live {
        let mut live = Live {
            functions: Marks::new(),
            objects: Marks::new(),
            tables: Marks::new(),
            positions: Marks::new(),
        };
        in_roots(module, &mut |it| live.mark(it));
        let in_blob = module.jit.as_ref().map_or(0, |jit| jit.positions);
        live.positions.mark(PosId::UNKNOWN);
        module.positions.keys().take(in_blob).for_each(|id| live.positions.mark(id));
        if module.entry.is_none() {
            module.functions.keys().for_each(|id| live.functions.mark(id));
        }
        loop {
            if let Some(id) = live.functions.pending.pop() {
                in_function(&mut module.functions[id], &mut |it| live.mark(it));
            } else if let Some(id) = live.objects.pending.pop() {
                in_operands(prebuilt::operands_mut(&mut module.objects[id]), &mut |it| {
                    live.mark(it)
                });
            } else if let Some(id) = live.tables.pending.pop() {
                in_table(&mut module.tables[id], &mut |it| live.mark(it));
            } else if let Some(id) = live.positions.pending.pop() {
                module.positions[id].inlined_at.into_iter().for_each(|it| live.positions.mark(it));
            } else {
                return live;
            }
        }
    }

    fn mark(&mut self, mention: Mention) {
        match mention {
            Mention::Function(id) => self.functions.mark(*id),
            Mention::Object(id) => self.objects.mark(*id),
            Mention::Table(id) => self.tables.mark(*id),
            Mention::Position(id) => self.positions.mark(*id),
        }
    }
}

pub fn sweep(module: &mut Module) {
    let live = Live::of(module);
    let functions = live.functions.retain(&mut module.functions);
    let objects = live.objects.retain(&mut module.objects);
    let tables = live.tables.retain(&mut module.tables);
    let positions = live.positions.retain(&mut module.positions);
    let renumber = &mut |mention: Mention| match mention {
        Mention::Function(id) => *id = functions[id.index()],
        Mention::Object(id) => *id = objects[id.index()],
        Mention::Table(id) => *id = tables[id.index()],
        Mention::Position(id) => *id = positions[id.index()],
    };
    in_roots(module, renumber);
    module.functions.values_mut().for_each(|function| in_function(function, renumber));
    in_operands(module.objects.values_mut().flat_map(prebuilt::operands_mut), renumber);
    module.tables.values_mut().for_each(|table| in_table(table, renumber));
    let outer = module.positions.values_mut().filter_map(|position| position.inlined_at.as_mut());
    outer.map(Mention::Position).for_each(renumber);
}

fn in_roots(module: &mut Module, visit: &mut impl FnMut(Mention)) {
    let finalizers = module.types.values_mut().filter_map(|ty| match &mut ty.shape {
        Shape::Struct { finalizer, .. } => finalizer.as_mut(),
        Shape::Array { .. } => None,
    });
    let callbacks = module.drivers.values_mut().flat_map(Driver::callbacks_mut);
    let functions = module.entry.iter_mut().chain(finalizers).chain(callbacks);
    functions.chain(&mut module.c.callbacks).map(Mention::Function).for_each(&mut *visit);
    module.stack_overflow.iter_mut().map(Mention::Object).for_each(&mut *visit);
    for export in module.jit.iter_mut().flat_map(|jit| &mut jit.exports) {
        match export {
            Export::Function(id) => visit(Mention::Function(id)),
            Export::Object(id) => visit(Mention::Object(id)),
            Export::Native(_) | Export::C(_) => {}
        }
    }
}

fn in_function(function: &mut Function, visit: &mut impl FnMut(Mention)) {
    for block in function.blocks.values_mut() {
        in_operands(block.operands_mut(), visit);
        block.positions_mut().map(Mention::Position).for_each(&mut *visit);
        for inst in &mut block.insts {
            match &mut inst.op {
                Op::Call(id) => visit(Mention::Function(id)),
                Op::Lookup(id) | Op::Dispatch(id) => visit(Mention::Table(id)),
                _ => {}
            }
        }
    }
}

fn in_table(table: &mut Table, visit: &mut impl FnMut(Mention)) {
    match &mut table.entries {
        Entries::Constants(constants) => in_operands(constants.iter_mut(), visit),
        Entries::Functions(entries) => {
            entries.iter_mut().flatten().map(Mention::Function).for_each(visit);
        }
    }
}

fn in_operands<'a>(
    operands: impl Iterator<Item = &'a mut Operand>,
    visit: &mut impl FnMut(Mention),
) {
    for operand in operands {
        if let Operand::Object(id) = operand {
            visit(Mention::Object(id));
        }
    }
}
