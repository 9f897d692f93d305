//! Describes the program's types and fields.

use keelback_ir::*;
use keelback_jitcode::{FieldTraits, Image};
use keelback_trace::{FieldInfo, TypeInfo};
use rustc_hash::{FxHashMap, FxHashSet};

/// Fills in the image's types, fields and virtualizable arrays.
pub fn describe_heap(module: &Module, image: &mut Image) {
    let layout = Layout::of(module);
    let insts = module.functions.values().flat_map(Function::insts);
    let stored: FxHashSet<Location> = insts.filter_map(|inst| stored_by(inst.op)).collect();
    let has_virtualizable = module.drivers.values().any(|driver| driver.virtualizable.is_some());
    for (id, ty) in &module.types {
        let shape = match ty.shape {
            Shape::Struct { .. } => keelback_trace::Shape::Struct { size: layout.size(id) },
            Shape::Array { item, immutable } => {
                let immutable = immutable || !stored.contains(&Location::Items(id));
                keelback_trace::Shape::Array { item, immutable }
            }
        };
        image.types.push(TypeInfo { name: ty.name.clone(), end: module.subtypes(id).end, shape });
    }
    let attributes = attribute_stores(module);
    for (id, Field { name, owner, storage, hints }) in &module.fields {
        let immutable =
            hints.mutability == Mutability::Immutable || !stored.contains(&Location::Field(id));
        let (name, owner, offset, storage) = (name.clone(), *owner, layout.offset(id), *storage);
        let virtualizable_items = has_virtualizable && hints.virtualizable_items;
        let (stored_at, set_once) = attributes.get(&id).copied().unwrap_or_default();
        let traits = FieldTraits {
            quasi_immutable: !immutable && hints.mutability == Mutability::QuasiImmutable,
            immutable_items: hints.immutable_items,
            virtualizable: virtualizable_items || has_virtualizable && hints.virtualizable,
            virtualizable_items,
            stored_at,
            set_once,
        };
        image.fields.push((FieldInfo { name, owner, offset, storage, immutable }, traits));
    }
    if has_virtualizable {
        image.virtualizable_arrays = virtualizable_arrays(module);
    }
}

/// For each attribute of the program's classes: where it is stored, in `__init__` if it is, and
/// whether it is stored nowhere else.
fn attribute_stores(module: &Module) -> FxHashMap<FieldId, (u32, bool)> {
    let root = module.types.iter().find(|(_, ty)| ty.name == "object");
    let classes = root.map_or(0..0, |(root, _)| module.subtypes(root));
    // Lowering adds a flag to an attribute that may be unset.
    let is_attribute =
        |field: &Field| classes.contains(&field.owner.as_u32()) && !field.name.ends_with("_is_set");
    let mut stores = FxHashMap::default();
    for function in module.functions.values() {
        let this = function.params().first().map(|&this| Operand::from(this));
        let made: FxHashMap<Operand, BlockId> = allocations(function).collect();
        for (id, block) in &function.blocks {
            for inst in &block.insts {
                let (Op::SetField(field), position) = (inst.op, &module.positions[inst.pos]) else {
                    continue;
                };
                if position.line == 0 || !is_attribute(&module.fields[field]) {
                    continue;
                }
                // A short `__init__` has been inlined where its object is made.
                let object = inst.args[0];
                let initializes = made.get(&object) == Some(&id)
                    || position.function.ends_with("__init__")
                        && (this == Some(object) || made.contains_key(&object));
                let (at, once) = stores.entry(field).or_insert((inst.pos.as_u32(), true));
                (*at, *once) =
                    (if initializes { inst.pos.as_u32() } else { *at }, *once && initializes);
            }
        }
    }
    stores
}

/// The structs that the function makes, each with the block that does.
fn allocations(function: &Function) -> impl Iterator<Item = (Operand, BlockId)> {
    function.blocks.iter().flat_map(|(id, block)| {
        let made = block.insts.iter().filter(|inst| matches!(inst.op, Op::New(_)));
        made.filter_map(move |inst| Some((inst.result?.into(), id)))
    })
}

pub fn stored_by(op: Op) -> Option<Location> {
    match op.effect() {
        Effect::Writes(location) | Effect::Copies { to: location, .. } => Some(location),
        _ => None,
    }
}

/// A field does not say what type of array it holds, but the operations on its items do.
fn virtualizable_arrays(module: &Module) -> Vec<TypeId> {
    let mut types = Vec::new();
    for function in module.functions.values() {
        let definitions: FxHashMap<Operand, Op> =
            function.insts().filter_map(|inst| Some((inst.result?.into(), inst.op))).collect();
        for inst in function.insts() {
            if let Op::GetItem(ty) | Op::SetItem(ty) = inst.op
                && let Some(&Op::GetField(field)) = definitions.get(&inst.args[0])
                && module.fields[field].hints.virtualizable_items
            {
                types.push(ty);
            }
        }
    }
    types.sort_unstable();
    types.dedup();
    types
}
