//! The table of loops: each is a portal with the values of its greens.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use keelback_trace::{EntityRef, Kind, LoopId, UnitId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::counters::Backoff;
use crate::inlining::Callee;
use crate::slot::{Slot, Slots, bits_of};
use crate::state::Engine;
use crate::variants::Variant;
use crate::virtualizable::Layout;
use crate::{heap, roots};

#[derive(Default)]
pub struct Loop {
    pub driver: u32,
    pub greens: Box<[Slot]>,
    pub hash: u64,
    pub layout: Option<Rc<Layout>>,
    /// The unit that is its entry.
    pub code: Option<UnitId>,
    pub callee: Callee,
    pub backoff: Backoff,
    /// Present if it is a variant, which its greens do not find.
    pub variant: Option<Variant>,
    /// How many traces had been compiled when the JIT last looked it up.
    pub last_used: u64,
    /// How many there were once its entry was.
    pub compiled_at: u64,
    /// How many calls its trees have shown to be better made than followed.
    pub cuts: usize,
    /// How often it has been traced anew to find its usual path.
    retraces: u8,
}

impl Loop {
    /// Whether it may be traced once more in the hope of a commoner path.
    pub fn spend_retrace(&mut self) -> bool {
        const MAX_RETRACES: u8 = 2;
        self.retraces = self.retraces.saturating_add(1);
        self.retraces <= MAX_RETRACES
    }
}

#[derive(Default)]
pub struct Loops {
    table: Vec<Option<Loop>>,
    free: Vec<LoopId>,
    by_hash: FxHashMap<u64, SmallVec<[LoopId; 2]>>,
    /// How many traces have been compiled.
    pub now: u64,
}

impl Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        self.table[id.index()].as_ref().expect("a loop outlives the code that names it")
    }
}

impl IndexMut<LoopId> for Loops {
    fn index_mut(&mut self, id: LoopId) -> &mut Loop {
        self.table[id.index()].as_mut().expect("a loop outlives the code that names it")
    }
}

impl Loops {
    pub fn iter(&self) -> impl Iterator<Item = (LoopId, &Loop)> {
        let entries = self.table.iter().enumerate();
        entries.filter_map(|(index, entry)| Some((LoopId::new(index), entry.as_ref()?)))
    }

    pub fn references(&self) -> impl Iterator<Item = u64> {
        let greens = self.iter().flat_map(|(_, it)| &it.greens);
        greens.filter(|green| green.kind() == Kind::Ref).map(|green| green.bits)
    }

    fn insert(&mut self, new: Loop) -> LoopId {
        let id = self.free.pop().unwrap_or(LoopId::new(self.table.len()));
        self.table.resize_with(self.table.len().max(id.index() + 1), || None);
        if new.variant.is_none() {
            self.by_hash.entry(new.hash).or_default().push(id);
        }
        self.table[id.index()] = Some(Loop { last_used: self.now, ..new });
        id
    }

    pub fn insert_variant(&mut self, variant: Variant) -> LoopId {
        let Loop { driver, ref greens, hash, ref layout, .. } = self[variant.base];
        let (greens, layout, variant) = (greens.clone(), layout.clone(), Some(variant));
        self.insert(Loop { driver, greens, hash, layout, variant, ..Loop::default() })
    }

    pub fn remove(&mut self, id: LoopId) {
        let hash = self[id].hash;
        let mut others = self.by_hash.remove(&hash).unwrap_or_default();
        others.retain(|other| *other != id);
        self.by_hash.extend((!others.is_empty()).then_some((hash, others)));
        self.table[id.index()] = None;
        self.free.push(id);
    }
}

impl Engine {
    pub fn greens<'a>(&self, driver: u32, variables: &'a [Slot]) -> &'a [Slot] {
        &variables[..self.loaded.portal(driver).greens as usize]
    }

    pub fn virtualizable<T: Copy>(&self, driver: u32, variables: &[T]) -> Option<T> {
        let portal = self.loaded.portal(driver);
        Some(variables[(portal.greens + portal.virtualizable?) as usize])
    }

    fn layout(&self, driver: u32, variables: &[u64]) -> Option<Layout> {
        Layout::of(self.loaded, self.virtualizable(driver, variables)?)
    }

    #[inline]
    pub fn find_loop(&self, driver: u32, variables: &[u64]) -> Option<LoopId> {
        self.find_hashed(self.loaded.hash(driver, variables), driver, variables)
    }

    #[inline(always)]
    pub fn find_hashed(&self, hash: u64, driver: u32, variables: &[u64]) -> Option<LoopId> {
        let loops = &mut *self.loops.borrow_mut();
        let object = self.virtualizable(driver, variables).unwrap_or(0);
        for &id in loops.by_hash.get(&hash)? {
            let Loop { driver: owner, greens, layout, .. } = &loops[id];
            if *owner == driver
                && self.loaded.has_greens(driver, variables, greens)
                && layout.as_ref().map_or(object == 0, |layout| layout.is_of(self.loaded, object))
            {
                loops[id].last_used = loops.now;
                return Some(id);
            }
        }
        None
    }

    #[inline]
    pub fn find_code(&self, driver: u32, variables: &[u64]) -> Option<LoopId> {
        self.find_loop(driver, variables).filter(|&target| self.has_code(target))
    }

    /// Finds the loop or adds it. It can collect.
    pub fn intern_loop(&self, driver: u32, variables: &mut Slots) -> LoopId {
        let can_move = |it: &Slot| it.kind() == Kind::Ref && heap::can_move(it.bits);
        if self.greens(driver, variables).iter().any(can_move) {
            roots::protect(variables, keelback_gc::collect_young);
        }
        let bits = bits_of(variables);
        if let Some(id) = self.find_loop(driver, &bits) {
            return id;
        }
        let layout = self.layout(driver, &bits);
        let mut params = self.loaded.portal(driver).reds().to_vec();
        params.extend(layout.iter().flat_map(|it| &it.parts).map(|part| part.kind(self.loaded)));
        let new = Loop {
            driver,
            greens: self.greens(driver, variables).iter().map(|it| it.as_constant()).collect(),
            hash: self.loaded.hash(driver, &bits),
            layout: layout.map(Rc::new),
            ..Loop::default()
        };
        let id = self.loops.borrow_mut().insert(new);
        self.backend.borrow_mut().declare(id, &params);
        id
    }

    pub fn set_code(&self, target: LoopId, entry: UnitId) {
        let mut loops = self.loops.borrow_mut();
        (loops[target].code, loops[target].compiled_at) = (Some(entry), loops.now);
        self.jit.counters.borrow_mut().pin(loops[target].hash, 1);
    }

    #[inline]
    pub fn has_code(&self, target: LoopId) -> bool {
        self.loops.borrow()[target].code.is_some()
    }
}
