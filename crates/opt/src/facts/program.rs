//! The fixed point over the whole program. Each parameter, result, field and array type has a cell
//! that gathers all that can be in it, and a function is solved again when a cell that it reads
//! grows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use keelback_ir::analysis::Effects;
use keelback_ir::*;
use rayon::prelude::*;

use super::refs::Origin;
use super::{Facts, Point, RefFacts, Solver, TypeSet, initialized};
use crate::context::roots;
use crate::prebuilt;
use crate::slots::{all_fields, storage_of};

/// A function that has been solved this often is solved once more, knowing nothing of the rest.
const MAX_VISITS: u32 = 48;
/// A cell that has grown this often is widened.
const PATIENCE: u8 = 3;

/// Something with parameters and a result.
#[derive(Clone, Copy)]
enum Callee {
    Function(FuncId),
    Table(TableId),
}

#[derive(Clone, Copy)]
enum Cell {
    Param(Callee, usize),
    Result(Callee),
    Contents(Location),
}

#[derive(Clone, Default)]
struct Interface {
    params: Vec<Gathered>,
    result: Gathered,
    is_called: bool,
}

#[derive(Clone, Copy)]
struct Gathered {
    facts: Facts,
    growths: u8,
}

impl Default for Gathered {
    fn default() -> Gathered {
        Gathered { facts: Facts::Nothing, growths: 0 }
    }
}

#[derive(Clone, Copy, Default)]
struct Store {
    contents: Gathered,
    /// Whether a store may change it in an object made at build time.
    changes_prebuilt: bool,
}

/// The default knows nothing.
#[derive(Default)]
pub struct ProgramFacts {
    is_known: bool,
    functions: SecondaryMap<FuncId, Interface>,
    tables: SecondaryMap<TableId, Interface>,
    fields: SecondaryMap<FieldId, Store>,
    items: SecondaryMap<TypeId, Store>,
    /// The function that is being solved for the last time.
    blind: Option<FuncId>,
}

impl ProgramFacts {
    pub fn of(module: &Module, effects: &Effects) -> ProgramFacts {
        let mut search = Search::new(module);
        search.seed(effects);
        while let Some(Reverse((_, id))) = search.queue.pop() {
            search.solve(id);
        }
        ProgramFacts { blind: None, ..search.facts }
    }

    pub fn is_empty(&self) -> bool {
        !self.is_known
    }

    fn informs(&self, reader: FuncId) -> bool {
        self.is_known && self.blind != Some(reader)
    }

    pub fn param(&self, function: FuncId, index: usize, kind: Kind) -> Facts {
        match self.functions[function].params.get(index) {
            _ if !self.informs(function) => Facts::any(kind),
            param => param.map_or(Facts::Nothing, |param| param.facts),
        }
    }

    pub fn result(&self, reader: FuncId, call: Op, kind: Kind) -> Facts {
        match call {
            Op::Call(id) if self.informs(reader) => self.functions[id].result.facts,
            Op::Dispatch(id) if self.informs(reader) => self.tables[id].result.facts,
            _ => Facts::any(kind),
        }
    }

    pub fn load(
        &self,
        reader: FuncId,
        module: &Module,
        location: Location,
        object: RefFacts,
        index: Option<i64>,
    ) -> Facts {
        let store = match location {
            Location::Field(field) if self.informs(reader) => &self.fields[field],
            Location::Items(ty) if self.informs(reader) => &self.items[ty],
            _ => return Facts::of_storage(storage_of(module, location)),
        };
        let initial = match (object.origin, location, index) {
            _ if store.changes_prebuilt => None,
            (Origin::Prebuilt(id), Location::Field(field), _) => {
                prebuilt::field(module, &module.objects[id], field)
            }
            (Origin::Prebuilt(id), Location::Items(ty), Some(at)) => {
                prebuilt::item(module, &module.objects[id], ty, at)
            }
            _ => None,
        };
        initial.map_or(store.contents.facts, |constant| Facts::of_constant(module, constant))
    }

    fn interface(&mut self, callee: Callee) -> &mut Interface {
        match callee {
            Callee::Function(id) => &mut self.functions[id],
            Callee::Table(id) => &mut self.tables[id],
        }
    }

    fn store(&mut self, location: Location) -> &mut Store {
        match location {
            Location::Field(field) => &mut self.fields[field],
            Location::Items(ty) => &mut self.items[ty],
            Location::Raw => unreachable!("raw memory is not followed"),
        }
    }
}

/// What solving a function tells the rest of the program.
enum News {
    Called(Callee),
    Holds(Cell, Facts),
    ChangesPrebuilt(Location),
    /// A dispatch may pass a first argument whose type is not its key.
    Untyped(TableId),
}

struct Search<'a> {
    module: &'a Module,
    facts: ProgramFacts,
    /// The function that has cost least so far goes first, so that big ones see many changes at
    /// once.
    queue: BinaryHeap<Reverse<(usize, FuncId)>>,
    queued: EntitySet<FuncId>,
    visits: SecondaryMap<FuncId, u32>,
    /// By the operation that reads: a call, a dispatch or a load.
    readers: rustc_hash::FxHashMap<Op, Vec<FuncId>>,
    tables_of: SecondaryMap<FuncId, Vec<TableId>>,
    untyped: EntitySet<TableId>,
    stale_tables: Vec<TableId>,
}

fn load_of(location: Location) -> Op {
    match location {
        Location::Field(field) => Op::GetField(field),
        Location::Items(ty) => Op::GetItem(ty),
        Location::Raw => Op::RawLoad(Storage::I64),
    }
}

impl<'a> Search<'a> {
    fn new(module: &'a Module) -> Search<'a> {
        let mut search = Search {
            module,
            facts: ProgramFacts { is_known: true, ..ProgramFacts::default() },
            queue: BinaryHeap::new(),
            queued: EntitySet::new(),
            visits: SecondaryMap::new(),
            readers: Default::default(),
            tables_of: SecondaryMap::new(),
            untyped: EntitySet::new(),
            stale_tables: Vec::new(),
        };
        for (id, function) in &module.functions {
            for inst in function.insts() {
                let read = match inst.op.effect() {
                    Effect::Reads(from) | Effect::Copies { from, .. } => load_of(from),
                    Effect::Calls if inst.result.is_some() => inst.op,
                    _ => continue,
                };
                push_once(search.readers.entry(read).or_default(), id);
            }
        }
        for (id, table) in &module.tables {
            table.functions().for_each(|function| push_once(&mut search.tables_of[function], id));
        }
        search
    }

    /// Gathers what does not come from solving functions.
    fn seed(&mut self, effects: &Effects) {
        let module = self.module;
        for object in module.objects.values() {
            self.seed_object(object);
        }
        let functions = module.functions.values().as_slice();
        let zeroed: Vec<Location> = functions
            .par_iter()
            .flat_map_iter(|it| initialized::seen_zero(module, effects, it))
            .collect();
        zeroed.into_iter().for_each(|location| self.holds_zero(location));
        // Natives make these.
        let mut unknown =
            [TypeId::BYTES, TypeId::TEXT, TypeId::WORDS].map(Location::Items).to_vec();
        if let Some(jit) = &module.jit {
            let arrays =
                module.types.iter().filter(|(_, ty)| matches!(ty.shape, Shape::Array { .. }));
            arrays.for_each(|(ty, _)| self.holds_zero(Location::Items(ty)));
            module.fields.keys().for_each(|field| self.holds_zero(Location::Field(field)));
            unknown.extend(jit.stored_fields.iter().map(|&field| Location::Field(field)));
            unknown.extend(jit.stored_arrays.iter().map(|&ty| Location::Items(ty)));
        }
        for location in unknown {
            self.gather(Cell::Contents(location), Facts::of_storage(storage_of(module, location)));
            self.hear(News::ChangesPrebuilt(location));
        }
        for id in roots(module).chain(module.functions.keys().filter(|_| module.entry.is_none())) {
            let function = &module.functions[id];
            self.hear(News::Called(Callee::Function(id)));
            for (index, &param) in function.params().iter().enumerate() {
                self.gather(
                    Cell::Param(Callee::Function(id), index),
                    Facts::any(function.values[param]),
                );
            }
        }
    }

    fn seed_object(&mut self, object: &Object) {
        let module = self.module;
        let facts = |constant| Facts::of_constant(module, constant);
        let items = match &object.contents {
            Contents::Fields(_) => {
                for field in all_fields(module, object.ty) {
                    let value =
                        prebuilt::field(module, object, field).map_or(Facts::Nothing, facts);
                    self.gather(Cell::Contents(Location::Field(field)), value);
                }
                return;
            }
            Contents::Items(items) => {
                items.iter().map(|&item| facts(item)).fold(Facts::Nothing, Facts::join)
            }
            Contents::Bytes(bytes) => {
                Facts::Int(IntFacts::range(0, bytes.iter().max().map_or(0, |&it| it.into())))
            }
        };
        self.gather(Cell::Contents(Location::Items(object.ty)), items);
    }

    fn holds_zero(&mut self, location: Location) {
        let zero = Operand::zero(storage_of(self.module, location).kind());
        self.gather(Cell::Contents(location), Facts::of_constant(self.module, zero));
    }

    fn solve(&mut self, id: FuncId) {
        self.queued.remove(id);
        self.visits[id] += 1;
        self.facts.blind = (self.visits[id] == MAX_VISITS).then_some(id);
        let mut news = Vec::new();
        let mut solver = Solver::new(&self.module.functions[id], id, self.module, &self.facts);
        solver.walk(|solver, point| report(solver, id, point, &mut news));
        news.into_iter().for_each(|news| self.hear(news));
        while let Some(table) = self.stale_tables.pop() {
            self.spread(table);
        }
    }

    fn wake(&mut self, id: FuncId) {
        let visits = self.visits[id];
        if self.facts.functions[id].is_called && visits < MAX_VISITS && self.queued.insert(id) {
            self.queue
                .push(Reverse((visits as usize * self.module.functions[id].values.len(), id)));
        }
    }

    fn wake_callee(&mut self, callee: Callee) {
        match callee {
            Callee::Function(id) => self.wake(id),
            Callee::Table(id) => push_once(&mut self.stale_tables, id),
        }
    }

    fn wake_readers(&mut self, op: Op) {
        for index in 0..self.readers.get(&op).map_or(0, Vec::len) {
            self.wake(self.readers[&op][index]);
        }
    }

    fn hear(&mut self, news: News) {
        let is_new = |flag: &mut bool| !std::mem::replace(flag, true);
        match news {
            News::Holds(cell, facts) => self.gather(cell, facts),
            News::Called(callee) if is_new(&mut self.facts.interface(callee).is_called) => {
                self.wake_callee(callee)
            }
            News::Untyped(table) if self.untyped.insert(table) => {
                self.wake_callee(Callee::Table(table))
            }
            News::ChangesPrebuilt(location)
                if is_new(&mut self.facts.store(location).changes_prebuilt) =>
            {
                self.wake_readers(load_of(location));
            }
            _ => {}
        }
    }

    fn gather(&mut self, cell: Cell, mut facts: Facts) {
        let gathered = match cell {
            Cell::Param(callee, index) => {
                let params = &mut self.facts.interface(callee).params;
                params.resize(params.len().max(index + 1), Gathered::default());
                &mut params[index]
            }
            Cell::Result(callee) => &mut self.facts.interface(callee).result,
            Cell::Contents(location) => {
                facts = facts.stored_as(storage_of(self.module, location));
                &mut self.facts.store(location).contents
            }
        };
        let old = gathered.facts;
        if old.join(facts) == old {
            return;
        }
        gathered.facts =
            if gathered.growths < PATIENCE { old.join(facts) } else { old.widen(facts) };
        gathered.growths = gathered.growths.saturating_add(1);
        if let Cell::Contents(location) = cell {
            gathered.facts = gathered.facts.stored_as(storage_of(self.module, location));
        }
        let grown = gathered.facts;
        match cell {
            Cell::Param(callee, _) => self.wake_callee(callee),
            Cell::Contents(location) => self.wake_readers(load_of(location)),
            Cell::Result(Callee::Table(id)) => self.wake_readers(Op::Dispatch(id)),
            Cell::Result(Callee::Function(id)) => {
                self.wake_readers(Op::Call(id));
                for table in self.tables_of[id].clone() {
                    self.gather(Cell::Result(Callee::Table(table)), grown);
                }
            }
        }
    }

    /// Passes what a table's dispatches give it, the key first, on to the functions it may call.
    fn spread(&mut self, id: TableId) {
        let table = &self.module.tables[id];
        let args: Vec<Facts> = self.facts.tables[id].params.iter().map(|it| it.facts).collect();
        let Some(keys) = args.first().and_then(|key| key.int()) else { return };
        let receiver =
            args.get(1).and_then(|it| it.object()).filter(|_| !self.untyped.contains(id));
        for (key, function) in table.keyed_functions().filter(|(key, _)| keys.contains(*key)) {
            let narrowed = receiver.map(|it| it.among(TypeSet::of_int(IntFacts::constant(key))));
            if narrowed == Some(None) {
                continue;
            }
            self.hear(News::Called(Callee::Function(function)));
            for (index, &arg) in args[1..].iter().enumerate() {
                let arg = narrowed.flatten().filter(|_| index == 0).map_or(arg, Facts::Ref);
                self.gather(Cell::Param(Callee::Function(function), index), arg);
            }
        }
    }
}

fn push_once<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if items.last() != Some(&item) {
        items.push(item);
    }
}

fn report(solver: &Solver, id: FuncId, point: Point, news: &mut Vec<News>) {
    let inst = match point {
        Point::Inst((block, index)) => &solver.function.blocks[block].insts[index],
        Point::Exit(block) => {
            if let Exit::Return(Some(result)) = solver.function.blocks[block].exit {
                news.push(News::Holds(Cell::Result(Callee::Function(id)), solver.get(result)));
            }
            return;
        }
        Point::Edge(..) => return,
    };
    let mut stores = |location, object: Operand, value| {
        news.push(News::Holds(Cell::Contents(location), value));
        if solver.get(object).object().is_some_and(|it| it.origin != Origin::Heap) {
            news.push(News::ChangesPrebuilt(location));
        }
    };
    let callee = match (inst.op, inst.op.effect()) {
        (Op::Call(function), _) => Callee::Function(function),
        (Op::Dispatch(table), _) => {
            if solver
                .typed_object(inst.args[0])
                .is_none_or(|object| inst.args.get(1) != Some(&object))
            {
                news.push(News::Untyped(table));
            }
            Callee::Table(table)
        }
        (_, Effect::Writes(location)) if location != Location::Raw => {
            return stores(location, inst.args[0], solver.get(inst.args[inst.args.len() - 1]));
        }
        (_, Effect::Copies { from, to }) => return stores(to, inst.args[2], solver.contents(from)),
        _ => return,
    };
    news.push(News::Called(callee));
    let args = inst.args.iter().enumerate();
    news.extend(args.map(|(index, &arg)| News::Holds(Cell::Param(callee, index), solver.get(arg))));
}
