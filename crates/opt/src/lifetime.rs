//! Where in its function an object is live, and where it has not yet escaped.

use keelback_ir::analysis::Cfg;
use keelback_ir::*;
use rustc_hash::FxHashMap;

use crate::slots::Slots;

/// Following objects may visit each block so many times on average. After that only short lives are
/// followed, so a long display of objects, all of them live at its end, takes linear time.
const VISITS_PER_BLOCK: usize = 64;
const SHORT_LIFE: usize = 64;

/// Finds the lifetimes of some of a function's values.
pub struct Lifetimes<'a> {
    function: &'a Function,
    cfg: Cfg,
    users: SecondaryMap<Value, Vec<BlockId>>,
    visits_left: usize,
}

impl<'a> Lifetimes<'a> {
    pub fn new(function: &'a Function, wanted: &EntitySet<Value>) -> Lifetimes<'a> {
        let mut users: SecondaryMap<Value, Vec<BlockId>> = SecondaryMap::new();
        for (id, block) in &function.blocks {
            let used = block.operands().filter_map(|it| it.var());
            for value in used.filter(|&it| wanted.contains(it)) {
                if users[value].last() != Some(&id) {
                    users[value].push(id);
                }
            }
        }
        let visits_left = VISITS_PER_BLOCK * function.blocks.len();
        Lifetimes { function, cfg: Cfg::of(function), users, visits_left }
    }

    /// The blocks that use a value.
    pub fn users(&self, value: Value) -> &[BlockId] {
        &self.users[value]
    }

    /// `home` defines the object. Passing it to a parameter that `is_joined` accepts is no escape.
    pub fn of(
        &mut self,
        object: Value,
        home: BlockId,
        slots: &Slots,
        is_joined: impl Fn(Value) -> bool,
    ) -> Option<Lifetime> {
        let limit = self.visits_left.max(SHORT_LIFE);
        let mut blocks = FxHashMap::from_iter([(home, false)]);
        let mut pending = self.users[object].clone();
        while let Some(id) = pending.pop().filter(|_| blocks.len() <= limit) {
            if blocks.insert(id, false).is_none() {
                pending.extend(self.cfg.predecessors(id));
            }
        }
        self.visits_left = self.visits_left.saturating_sub(blocks.len());
        let users = self.users(object);
        (blocks.len() <= limit)
            .then(|| Lifetime::new(self.function, users, blocks, object, home, slots, is_joined))
    }
}

pub fn is_escape(inst: &Inst, object: Value, slots: &Slots) -> bool {
    let names_slot = matches!(inst.op.effect(), Effect::Reads(_) | Effect::Writes(_));
    inst.args.iter().enumerate().any(|(index, &arg)| {
        arg == object.into()
            && (!Slots::only_accesses(inst, index) || names_slot && slots.find(inst).is_none())
    })
}

pub struct Lifetime {
    /// For its own block and each at whose start it is live: whether it may have escaped by then.
    blocks: FxHashMap<BlockId, bool>,
    home: BlockId,
    /// The blocks in which an instruction is the first to let it escape.
    early_escapes: Vec<BlockId>,
    /// Where else it must be allocated: on an edge, by its index, or before an exit.
    pub late_escapes: Vec<(BlockId, Option<usize>)>,
    /// On some path that does not trap, it never escapes.
    can_die_virtual: bool,
    /// Something that can collect lies between the allocation and the escape.
    is_delayed: bool,
}

impl Lifetime {
    fn new(
        function: &Function,
        users: &[BlockId],
        mut blocks: FxHashMap<BlockId, bool>,
        object: Value,
        home: BlockId,
        slots: &Slots,
        is_joined: impl Fn(Value) -> bool,
    ) -> Lifetime {
        let passes = |edge: &Edge| {
            let mut pairs = edge.args.iter().zip(&function.blocks[edge.target].params);
            pairs.any(|(&arg, &param)| arg == object.into() && !is_joined(param))
        };
        let escapes_in =
            |id: &BlockId| function.blocks[*id].insts.iter().any(|it| is_escape(it, object, slots));
        let mut early_escapes: Vec<BlockId> = users.iter().copied().filter(escapes_in).collect();
        let mut pending = Vec::new();
        for &id in users {
            let edges = function.blocks[id].exit.edges().into_iter();
            let escaped = early_escapes.binary_search(&id).is_ok();
            pending.extend(edges.filter(|edge| escaped || passes(edge)).map(|edge| edge.target));
        }
        while let Some(id) = pending.pop() {
            if let Some(escaped @ false) = blocks.get_mut(&id).filter(|_| id != home) {
                *escaped = true;
                pending.extend(function.blocks[id].exit.edges().iter().map(|edge| edge.target));
            }
        }
        early_escapes.retain(|id| !blocks[id]);

        let (mut late_escapes, mut can_die_virtual) = (Vec::new(), false);
        for (&id, _) in blocks
            .iter()
            .filter(|&(id, escaped)| !escaped && early_escapes.binary_search(id).is_err())
        {
            let exit = &function.blocks[id].exit;
            if exit.own_operands().contains(&object.into()) {
                late_escapes.push((id, None));
                continue;
            }
            can_die_virtual |= matches!(exit, Exit::Return(_) | Exit::Raise(_));
            for (index, edge) in exit.edges().into_iter().enumerate() {
                let next = blocks.get(&edge.target).filter(|_| edge.target != home);
                if passes(edge) || next == Some(&true) {
                    late_escapes.push((id, Some(index)));
                } else if next.is_none() {
                    can_die_virtual |= !matches!(function.blocks[edge.target].exit, Exit::Trap(..));
                }
            }
        }
        late_escapes.sort_unstable();

        let after =
            function.blocks[home].insts.iter().skip_while(|inst| inst.result != Some(object));
        let mut before_escape = after.skip(1).take_while(|inst| !is_escape(inst, object, slots));
        let is_delayed = before_escape.any(|inst| inst.op.is_call());
        Lifetime { blocks, home, early_escapes, late_escapes, can_die_virtual, is_delayed }
    }

    /// In how many places it would be allocated.
    pub fn copies(&self) -> usize {
        self.early_escapes.len() + self.late_escapes.len()
    }

    /// Allocating after a call, not before, saves a root and the barriers of its first stores.
    pub fn is_worth_removing(&self) -> bool {
        self.can_die_virtual || self.copies() == 0 || self.is_delayed && self.copies() == 1
    }

    pub fn is_live_in(&self, block: BlockId) -> bool {
        block != self.home && self.blocks.contains_key(&block)
    }

    pub fn starts_virtual(&self, block: BlockId) -> bool {
        self.blocks.get(&block) == Some(&false)
    }

    pub fn ends_virtual(&self, block: BlockId) -> bool {
        self.starts_virtual(block) && self.early_escapes.binary_search(&block).is_err()
    }
}
