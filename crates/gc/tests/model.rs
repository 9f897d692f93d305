//! Random mutation of a heap, checked against a model of it. `KEELBACK_TEST_SEEDS=0..200` runs
//! more.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use keelback_abi::heap::flags;
use keelback_abi::program::TypeInfo;
use keelback_gc::{self as gc, Hooks, Ref, Settings, Types};

/// Structs have an id and two references.
const NODE: u32 = 5;
const FINALIZED: u32 = 6;
/// An array of references, whose first item is a node with its id.
const ARRAY: u32 = 7;
const ID: usize = 8;
const ROOTS: usize = 24;

thread_local! {
    static FINALIZED_IDS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

fn start(settings: Settings) -> gc::Session {
    let node = TypeInfo::of_struct(32, 0, 2);
    let own = [node, TypeInfo { has_finalizer: true, ..node }, TypeInfo::of_array(8, true)];
    let types = Types::leak([&TypeInfo::BUILT_IN[..], &own].concat(), vec![16, 24]);
    let finalize = |object| FINALIZED_IDS.with_borrow_mut(|ids| ids.push(id_of(object).unwrap()));
    FINALIZED_IDS.take();
    gc::start(types, settings, Hooks { finalize, ..Hooks::default() })
}

fn new_struct(type_id: u32, id: usize) -> Ref {
    let object = gc::allocate(type_id);
    // SAFETY: the object is fresh.
    unsafe { object.at::<usize>(ID).write(id) };
    object
}

fn is_array(object: Ref) -> bool {
    // SAFETY: here and below, objects come straight from a root or from a live object.
    unsafe { object.type_id() == ARRAY }
}

fn id_of(object: Ref) -> Option<usize> {
    if object.is_null() {
        return None;
    }
    // SAFETY: as in `is_array`.
    unsafe { if is_array(object) { id_of(object.items()[0]) } else { Some(*object.at(ID)) } }
}

/// The references that the model tracks.
fn slots<'a>(object: Ref) -> &'a mut [Ref] {
    // SAFETY: as in `is_array`.
    unsafe {
        if is_array(object) {
            &mut object.items_mut()[1..]
        } else {
            &mut *object.at::<[Ref; 2]>(16)
        }
    }
}

fn store(object: Ref, slot: usize, value: Ref) {
    slots(object)[slot] = value;
    // SAFETY: as in `is_array`.
    unsafe {
        if is_array(object) {
            gc::item_barrier(object, slot + 1)
        } else {
            gc::field_barrier(object)
        }
    }
}

struct World {
    rng: Rng,
    /// One new object in this many is an array. Bulk copies need them to be common.
    array_rarity: u8,
    /// Slots that are never null.
    roots: Vec<*mut Ref>,
    prebuilt: Ref,
    /// By id.
    edges: Vec<Vec<Option<usize>>>,
    identities: HashMap<usize, usize>,
    weak_refs: Vec<(*mut Ref, usize)>,
    with_finalizers: BTreeSet<usize>,
}

fn get(root: *mut Ref) -> Ref {
    // SAFETY: the slots are never popped.
    unsafe { *root }
}

impl World {
    fn new(seed: u64) -> World {
        let header = u64::from(NODE) | u64::from(flags::PREBUILT) << 32;
        let prebuilt = Ref::from_address(vec![header, 0, 0, 0].leak().as_mut_ptr() as usize);
        World {
            rng: Rng::with_seed(seed),
            array_rarity: if seed % 3 == 2 { 8 } else { 2 },
            roots: (0..ROOTS).map(|_| gc::push_root(prebuilt)).collect(),
            prebuilt,
            edges: vec![vec![None; 2]],
            identities: HashMap::new(),
            weak_refs: Vec::new(),
            with_finalizers: BTreeSet::new(),
        }
    }

    fn any(&mut self) -> Ref {
        self.roots.get(self.rng.usize(..=ROOTS)).map_or(self.prebuilt, |&root| get(root))
    }

    fn hold(&mut self, object: Ref) {
        // SAFETY: the slots are never popped.
        unsafe { *self.roots[self.rng.usize(..ROOTS)] = object };
    }

    fn allocate(&mut self) {
        let (id, has_finalizer) = (self.edges.len(), self.rng.u8(..20) == 0);
        let mut object = new_struct(if has_finalizer { FINALIZED } else { NODE }, id);
        if has_finalizer {
            self.with_finalizers.insert(id);
        } else if self.rng.u8(..self.array_rarity) == 0 {
            let longest = if self.rng.u8(..8) == 0 { 6000 } else { 40 };
            let tag = gc::Root::new(object);
            object = gc::allocate_array(ARRAY, self.rng.usize(2..longest));
            // SAFETY: the array is fresh, so it needs no barrier.
            unsafe { object.items_mut()[0] = tag.get() };
        }
        self.edges.push(vec![None; slots(object).len()]);
        self.hold(object);
    }

    fn step(&mut self) {
        let (a, b) = (self.any(), self.any());
        let [a_id, b_id] = [a, b].map(|object| id_of(object).unwrap());
        let [i, j] = [a, b].map(|object| self.rng.usize(..slots(object).len()));
        let action = self.rng.u8(..100);
        keelback_testkit::show_case(format_args!("action {action} on {a_id}[{i}] and {b_id}[{j}]"));
        match action {
            0..35 => self.allocate(),
            35..65 => {
                store(a, i, b);
                self.edges[a_id][i] = Some(b_id);
            }
            65..80 if !slots(a)[i].is_null() => {
                self.hold(slots(a)[i]);
                if self.rng.bool() {
                    slots(a)[i] = Ref::NULL;
                    self.edges[a_id][i] = None;
                }
            }
            80..92 if is_array(a) && is_array(b) => {
                let count = self.rng.usize(..=(slots(a).len() - i).min(slots(b).len() - j));
                // SAFETY: both ranges are within their arrays.
                unsafe { gc::copy_items(a, i + 1, b, j + 1, count) };
                let copied = self.edges[a_id][i..i + count].to_vec();
                self.edges[b_id][j..j + count].copy_from_slice(&copied);
            }
            92..95 if is_array(a) => {
                let count = self.rng.usize(..=slots(a).len() - i);
                // SAFETY: the range is within the array.
                unsafe { gc::fill_items(a, i + 1, count, b.address() as u64) };
                self.edges[a_id][i..i + count].fill(Some(b_id));
            }
            95..98 => {
                // SAFETY: the object is live.
                let identity = unsafe { gc::identity(a) };
                assert_eq!(*self.identities.entry(a_id).or_insert(identity), identity);
            }
            98 => {
                // SAFETY: the object is live.
                self.weak_refs.push((gc::push_root(unsafe { gc::new_weak_ref(a) }), a_id));
            }
            _ => {}
        }
    }

    /// Compares all that is reachable with the model, and gives its ids.
    fn check(&self) -> BTreeSet<usize> {
        let mut reached = BTreeSet::new();
        let mut pending: Vec<Ref> = self.roots.iter().map(|&root| get(root)).collect();
        pending.push(self.prebuilt);
        while let Some(object) = pending.pop() {
            if let Some(id) = id_of(object).filter(|&id| reached.insert(id)) {
                assert!(slots(object).iter().map(|&it| id_of(it)).eq(self.edges[id].clone()));
                pending.extend(&*slots(object));
            }
        }
        for (target, id) in self.weak_targets() {
            assert!(target == Some(id) || (target.is_none() && !reached.contains(&id)));
        }
        FINALIZED_IDS.with_borrow(|ids| assert!(ids.iter().all(|id| !reached.contains(id))));
        reached
    }

    fn weak_targets(&self) -> impl Iterator<Item = (Option<usize>, usize)> {
        // SAFETY: each weak reference has a root.
        self.weak_refs
            .iter()
            .map(|&(weak, id)| (id_of(unsafe { gc::weak_ref_target(get(weak)) }), id))
    }

    fn check_after_full_collection(&self) {
        // The first may only finish what was pending, and so keep its objects alive.
        gc::collect();
        gc::collect();
        let reached = self.check();
        assert!(self.weak_targets().all(|(target, id)| target.is_some() == reached.contains(&id)));
        let mut finalized = FINALIZED_IDS.with_borrow(Vec::clone);
        finalized.sort_unstable();
        assert!(finalized.iter().eq(self.with_finalizers.difference(&reached)));
    }
}

#[test]
fn the_heap_agrees_with_a_model() {
    keelback_testkit::for_each_seed(16, |seed| {
        let _session = start(Settings {
            nursery_size: if seed % 4 < 2 { 1 << 20 } else { 64 << 10 },
            min_heap: 0,
            increment_step: 1,
            stress_interval: (seed % 2 == 0).then_some(23),
            verify: true,
            ..Settings::default()
        });
        let mut world = World::new(seed);
        for round in 1..=20 {
            keelback_testkit::parts(&mut world, |it| &mut it.rng, 300, World::step);
            world.check();
            if round % 10 == 0 {
                world.check_after_full_collection();
            }
        }
    });
}

#[test]
fn an_owner_is_finalized_before_what_it_owns() {
    let _session = start(Settings::default());
    let [inner, outer, other] = [1, 2, 3].map(|id| gc::push_root(new_struct(FINALIZED, id)));
    store(get(outer), 0, get(inner));
    store(get(other), 0, get(other));
    (0..3).for_each(|_| _ = gc::pop_root());
    gc::collect();
    assert_eq!(FINALIZED_IDS.take(), [2, 1, 3]);
}

#[test]
fn garbage_that_was_promoted_is_freed() {
    let _session =
        start(Settings { nursery_size: 64 << 10, min_heap: 1 << 20, ..Settings::default() });
    let list = gc::Root::new(Ref::NULL);
    for id in 0..300_000 {
        let node = new_struct(NODE, id);
        store(node, 0, if id % 5000 == 0 { Ref::NULL } else { list.get() });
        list.set(node);
        assert!(gc::statistics().old_size < 2 << 20);
    }
    assert!(gc::statistics().major_collections > 3);
}

#[test]
fn large_garbage_is_freed_early_unless_a_least_size_forbids_it() {
    let peak_with = |min_large_heap| {
        let _session = start(Settings { min_large_heap, ..Settings::default() });
        (0..200).for_each(|_| _ = gc::allocate_array(ARRAY, 40_000));
        gc::statistics().peak_old_size
    };
    let Settings { min_large_heap, min_heap, .. } = Settings::default();
    assert!(peak_with(min_large_heap) < min_heap && peak_with(min_heap) > min_heap);
}

#[test]
#[should_panic = "had no barrier"]
fn the_verifier_finds_a_missing_barrier() {
    let _session = start(Settings { verify: true, ..Settings::default() });
    let old = gc::Root::new(new_struct(NODE, 1));
    gc::collect_young();
    slots(old.get())[0] = new_struct(NODE, 2);
    gc::collect_young();
}

#[test]
fn the_nursery_is_large_only_while_objects_survive() {
    let sizes =
        Settings { least_nursery_size: 64 << 10, nursery_size: 512 << 10, ..Settings::default() };
    let _session = start(sizes);
    let list = gc::Root::new(Ref::NULL);
    let collections_for_2_mib = |keep: bool| {
        let before = gc::statistics().minor_collections;
        for id in 0..1 << 16 {
            let node = new_struct(NODE, id);
            store(node, 0, list.get());
            list.set(if keep { node } else { Ref::NULL });
        }
        gc::statistics().minor_collections - before
    };
    let counts = [false, true, false].map(collections_for_2_mib);
    assert!(counts[0] > 30 && counts[1] < 8 && counts[2] > 12, "{counts:?}");
}

#[test]
fn beside_a_large_heap_pauses_promote_little_and_marking_keeps_up() {
    const HUBS: usize = 1 << 12;
    let _session = start(Settings { min_heap: 72 << 20, ..Settings::default() });
    // One list, in which each link leads to a distant node: the slowest kind to mark.
    let head = gc::Root::new(new_struct(NODE, 0));
    let hubs = gc::Root::new(gc::allocate_array(ARRAY, 1 + HUBS));
    let (mut rng, mut most_promoted) = (Rng::with_seed(0), 0);
    for id in 0.. {
        let before = gc::statistics();
        let node = new_struct(NODE, id);
        let earlier = if id < HUBS { head.get() } else { slots(hubs.get())[rng.usize(..HUBS)] };
        store(node, 0, slots(earlier)[0]);
        store(earlier, 0, node);
        if id < HUBS {
            store(hubs.get(), id, node);
        }
        if before.major_collections > 0 {
            break;
        } else if before.old_size > 70 << 20 {
            most_promoted =
                gc::statistics().old_size.saturating_sub(before.old_size).max(most_promoted);
        }
    }
    assert!((1..=512 << 10).contains(&most_promoted), "{most_promoted}");
    assert!(gc::statistics().peak_old_size < 144 << 20);
}
