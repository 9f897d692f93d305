//! A toy heap, and what each operation of a trace does to it. Anything unsafe panics.

use std::collections::HashMap;

use keelback_trace::*;

pub const PROGRAM: &str = "
    struct Node { next: ref, other: ref, count: i64, small: i8, weight: f64 }
    struct Pair: Node { extra: i64 }
    struct Triple: Pair { }
    struct Box { value: i64 immutable }
    array Refs of ref
    array Ints of u16
    array Bytes of u8 immutable
    call observe(ref) reads(Node.next, Node.other, Node.count, Node.small, Node.weight, Pair.extra, Box.value, Refs, Ints)
    call poke(ref, int) reads(Node.count) writes(Node.count)
    call unlink(ref) writes(Node.next, Refs)
    call peek(ref) -> int read_only reads(Node.count, Node.next)
    call hash(int) -> int elidable raises
    call context() -> ref loop_invariant
    call str_eq(ref, ref) -> int elidable role(str_eq)
    call malloc(int, int) -> int role(raw_malloc)
    call free(int) role(raw_free)
";

const LENGTH_OFFSET: usize = 8;
const ITEMS_OFFSET: usize = 16;

pub struct World<'p> {
    pub program: &'p Program,
    /// An object's address is one more than its index.
    objects: Vec<Vec<u8>>,
    /// The objects that the outside can see.
    pub globals: Vec<u64>,
    pub output: Vec<Vec<u64>>,
    exception: u64,
    /// Loop 0 is the program, loop 1 is called, and the rest are variants.
    pub loops: usize,
}

impl<'p> World<'p> {
    pub fn new(program: &'p Program) -> World<'p> {
        World { program, objects: vec![], globals: vec![], output: vec![], exception: 0, loops: 2 }
    }

    pub fn type_of(&self, object: u64) -> TypeId {
        TypeId::from_u32(self.load(object, 0, Storage::U32) as u32)
    }

    fn allocate(&mut self, size: usize) -> u64 {
        self.objects.push(vec![0; size]);
        self.objects.len() as u64
    }

    fn store(&mut self, object: u64, (offset, storage): (usize, Storage), value: u64) -> u64 {
        let bytes = &value.to_le_bytes()[..storage.size()];
        self.objects[object as usize - 1][offset..][..bytes.len()].copy_from_slice(bytes);
        0
    }

    fn read(&self, object: u64, (offset, storage): (usize, Storage)) -> u64 {
        self.load(object, offset, storage)
    }

    fn field(&self, object: u64, field: FieldId) -> (usize, Storage) {
        let field = &self.program.fields[field];
        assert!(self.program.is_subtype(self.type_of(object), field.owner));
        (field.offset as usize, field.storage)
    }

    fn item(&self, array: u64, ty: TypeId, index: u64) -> (usize, Storage) {
        assert!(self.type_of(array) == ty && index < self.length(array));
        let storage = self.program.item_storage(ty);
        (ITEMS_OFFSET + index as usize * storage.size(), storage)
    }

    fn length(&self, array: u64) -> u64 {
        self.load(array, LENGTH_OFFSET, Storage::I64)
    }

    /// The result, or `None` if a guard fails.
    pub fn execute(&mut self, op: Op, args: &[u64]) -> Option<u64> {
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|at| args.get(at).copied().unwrap_or(0));
        if op.is_call() {
            self.exception = 0;
        }
        Some(match op {
            Op::Scalar(scalar) => scalar.eval([a, b, c]).expect("no division by zero"),
            Op::Checked(op) => op.eval(a as i64, b as i64)? as u64,
            Op::Guard(test) => return self.holds(test, a, b).then_some(0),
            Op::New(ty) | Op::NewArray(ty) => {
                let object = self.allocate(match self.program.types[ty].shape {
                    Shape::Struct { size } => size as usize,
                    Shape::Array { item, .. } => ITEMS_OFFSET + a as usize * item.size(),
                });
                self.store(object, (0, Storage::U32), ty.as_u32().into());
                self.store(object, (LENGTH_OFFSET, Storage::I64), a);
                object
            }
            Op::GetField(field) => self.read(a, self.field(a, field)),
            Op::SetField(field) => self.store(a, self.field(a, field), b),
            Op::Length => self.length(a),
            Op::GetItem(ty) => self.read(a, self.item(a, ty, b)),
            Op::SetItem(ty) => self.store(a, self.item(a, ty, b), c),
            Op::CopyItems { source, target } => {
                let items: Vec<_> =
                    (b..b + e).map(|at| self.read(a, self.item(a, source, at))).collect();
                (d..)
                    .zip(items)
                    .map(|(at, item)| self.store(c, self.item(c, target, at), item))
                    .sum()
            }
            Op::FillItems(ty) => (b..b + c).map(|at| self.store(a, self.item(a, ty, at), d)).sum(),
            Op::TypeOf => self.type_of(a).as_u32().into(),
            Op::IsInstance(ty) => self.program.is_subtype(self.type_of(a), ty).into(),
            Op::RawLoad(storage) => self.read(a, (b as usize, storage)),
            Op::RawStore(storage) => self.store(a, (b as usize, storage), c),
            Op::KeepAlive => 0,
            Op::Caught => self.exception,
            Op::Call(call) => self.make_call(call, a, b),
            Op::CallIf(_) if a == 0 => 0,
            Op::CallIf(call) => self.make_call(call, b, c),
            Op::CallLoop(_) => {
                self.output.push(self.dump(&[(Kind::Ref, a), (Kind::Ref, b)]));
                self.store(self.globals[1], self.node_field(self.globals[1], "other"), a);
                self.poke(self.globals[0], 1)
            }
            _ => panic!("{op:?} is not expected"),
        })
    }

    /// Runs a trace with no guards that ends in a jump, and gives the arguments of that.
    pub fn expand(&mut self, trace: &Trace, inputs: &[u64]) -> Vec<u64> {
        let (mut results, mut args) = (inputs.to_vec(), Vec::new());
        assert_eq!(trace.input_count(), inputs.len());
        for inst in &trace.insts[inputs.len()..] {
            let bits = |&it: &Val| trace.constant(it).unwrap_or_else(|| results[it.index()]);
            args = trace.values(inst.args).iter().map(bits).collect();
            if !inst.op.ends_trace() {
                results.push(self.execute(inst.op, &args).unwrap());
            }
        }
        args
    }

    fn holds(&self, test: Test, a: u64, b: u64) -> bool {
        match test {
            Test::True | Test::NonNull => a != 0,
            Test::False | Test::Null => a == 0,
            Test::Value => a == b,
            Test::Type(ty) => self.type_of(a) == ty,
            Test::NonNullType(ty) => a != 0 && self.type_of(a) == ty,
            Test::Overflows(op) => op.eval(a as i64, b as i64).is_none(),
            Test::NotInvalidated => true,
        }
    }

    fn node_field(&self, node: u64, name: &str) -> (usize, Storage) {
        let found = self.program.fields.iter().find(|(_, field)| field.name == name);
        self.field(node, found.unwrap().0)
    }

    fn poke(&mut self, node: u64, amount: u64) -> u64 {
        let count = self.node_field(node, "count");
        self.store(node, count, self.read(node, count).wrapping_add(amount))
    }

    fn make_call(&mut self, call: CallId, a: u64, b: u64) -> u64 {
        match self.program.calls[call].name.as_str() {
            "observe" => {
                self.output.push(self.dump(&[(Kind::Ref, a)]));
                0
            }
            "poke" => self.poke(a, b),
            "unlink" => self.store(a, self.node_field(a, "next"), 0),
            "peek" => {
                let is_last = self.read(a, self.node_field(a, "next")) == 0;
                self.read(a, self.node_field(a, "count")) ^ u64::from(is_last)
            }
            "hash" if a % 5 == 4 => {
                self.exception = self.globals[1];
                0
            }
            "hash" => a.wrapping_mul(31) >> 3,
            "context" => self.globals[0],
            "str_eq" => (self.objects[a as usize - 1] == self.objects[b as usize - 1]).into(),
            "malloc" => self.allocate(a as usize),
            _ => {
                self.objects[a as usize - 1].clear();
                0
            }
        }
    }

    /// The values and the globals with all that they reach, whatever the addresses.
    pub fn dump(&self, values: &[(Kind, u64)]) -> Vec<u64> {
        let mut queue = values.to_vec();
        queue.extend(self.globals.iter().map(|&object| (Kind::Ref, object)));
        let (mut numbers, mut words) = (HashMap::from([(0, 0)]), Vec::new());
        while let Some((kind, value)) = queue.pop() {
            let next = numbers.len() as u64;
            words.push(if kind == Kind::Ref {
                *numbers.entry(value).or_insert(next)
            } else {
                value
            });
            if numbers.len() as u64 == next {
                continue;
            }
            let (ty, program) = (self.type_of(value), self.program);
            let places: Vec<_> = match program.types[ty].shape {
                Shape::Array { .. } => {
                    (0..self.length(value)).map(|at| self.item(value, ty, at)).collect()
                }
                Shape::Struct { .. } => {
                    let own = program.fields.iter().filter(|it| program.is_subtype(ty, it.1.owner));
                    own.map(|(field, _)| self.field(value, field)).collect()
                }
            };
            words.extend([ty.as_u32().into(), places.len() as u64]);
            queue.extend(places.into_iter().map(|place| (place.1.kind(), self.read(value, place))));
        }
        words
    }
}

impl Heap for World<'_> {
    fn load(&self, object: u64, offset: usize, storage: Storage) -> u64 {
        let mut bytes = [0; 8];
        bytes[..storage.size()]
            .copy_from_slice(&self.objects[object as usize - 1][offset..][..storage.size()]);
        let (word, spare) = (u64::from_le_bytes(bytes), 64 - 8 * storage.size());
        match storage {
            Storage::I8 | Storage::I16 | Storage::I32 => ((word as i64) << spare >> spare) as u64,
            _ => word,
        }
    }

    fn call(&mut self, call: CallId, args: &[u64]) -> Option<u64> {
        self.execute(Op::Call(call), args).filter(|_| self.exception == 0)
    }

    fn add_variant(&mut self, _: LoopId, _: &[Kind]) -> Option<LoopId> {
        self.loops += 1;
        Some(LoopId::new(self.loops - 1))
    }
}
