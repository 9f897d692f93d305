//! What the program's classes and functions tell the JIT and the inliner.

use keelback_diagnostics::Diagnostic;
use keelback_host::{Function, Object, Value};
use keelback_infer::{Attribute, ClassId, Shape, Type};
use keelback_ir::{Attributes, FieldHints, Inline, Mutability};

use crate::Lowering;

/// An entry of `_immutable_fields_` or `_virtualizable_`, such as `items?[*]`.
struct Declared {
    name: String,
    is_quasi: bool,
    has_items: bool,
}

impl Declared {
    fn parse(text: &str) -> Declared {
        let field = text.strip_suffix("[*]").unwrap_or(text);
        let name = field.strip_suffix('?').unwrap_or(field);
        Declared { name: name.into(), is_quasi: name != field, has_items: field != text }
    }
}

pub fn function_attributes(function: &Function) -> Attributes {
    let is_set = |name| function.mark(name) == Some(&Value::Bool(true));
    Attributes {
        inline: match (is_set("_dont_inline_"), is_set("_always_inline_")) {
            (true, _) => Inline::Never,
            (false, true) => Inline::Always,
            (false, false) => Inline::Auto,
        },
        overflow_raises: false,
        elidable: is_set("_elidable_function_"),
        loop_invariant: is_set("_jit_loop_invariant_"),
        unroll_safe: is_set("_jit_unroll_safe_"),
        dont_look_inside: function.mark("_jit_look_inside_") == Some(&Value::Bool(false)),
        role: function.mark("_keelback_role_").and_then(Value::to_text),
    }
}

impl Lowering<'_, '_> {
    fn own_member(&mut self, class: ClassId, name: &str) -> Option<Value> {
        match &*self.world.describe(self.program.classes[class].handle?) {
            Object::Class(info) => info.member(name).cloned(),
            _ => None,
        }
    }

    fn declared(&mut self, class: ClassId, list: &str) -> Vec<Declared> {
        let items = self.own_member(class, list).and_then(|list| self.world.items(&list));
        items
            .iter()
            .flatten()
            .filter_map(Value::to_text)
            .map(|text| Declared::parse(&text))
            .collect()
    }

    /// What the class and its bases say of a field.
    fn hints_in(&mut self, class: ClassId, name: &str) -> FieldHints {
        let mut hints = FieldHints::default();
        for class in self.program.classes.lineage(class) {
            let mut entry = |list| self.declared(class, list).into_iter().find(|x| x.name == name);
            if let Some(entry) = entry("_virtualizable_") {
                (hints.virtualizable, hints.virtualizable_items) = (true, entry.has_items);
            }
            if let Some(entry) = entry("_immutable_fields_") {
                hints.immutable_items |= entry.has_items;
                hints.mutability = match entry.is_quasi {
                    true => Mutability::QuasiImmutable,
                    false if hints.mutability == Mutability::Mutable => Mutability::Immutable,
                    false => hints.mutability,
                };
            }
        }
        if hints.mutability == Mutability::Mutable
            && self.own_member(class, "_immutable_") == Some(Value::Bool(true))
        {
            hints.mutability = Mutability::Immutable;
        }
        hints
    }

    /// The hints hold only if every class that assigns the attribute gives them.
    pub fn field_hints(&mut self, attribute: &Attribute, ty: Type) -> FieldHints {
        let classes = &self.program.classes;
        let is_topmost = |writer: &&ClassId| {
            classes[**writer].base.is_none_or(|base| !classes.extends_any(base, &attribute.writers))
        };
        let writers = attribute.writers.iter().filter(is_topmost);
        let each: Vec<_> = writers.map(|&writer| self.hints_in(writer, &attribute.name)).collect();
        let mut hints = each
            .first()
            .copied()
            .filter(|first| each.iter().all(|x| x == first))
            .unwrap_or_default();
        let is_list = matches!(ty.shape, Shape::List(_));
        let is_array =
            matches!(ty.shape, Shape::List(list) if !self.program.types.cell(list).resized);
        if is_list && !is_array && (hints.immutable_items || hints.virtualizable_items) {
            self.warn_of_resized_items(attribute);
        }
        hints.immutable_items &= is_array;
        hints.virtualizable_items &= is_array;
        hints
    }

    fn warn_of_resized_items(&mut self, attribute: &Attribute) {
        let Some(&writer) = attribute.writers.first() else { return };
        let class = &self.program.classes[writer];
        let Some(handle) = class.handle else { return };
        let Object::Class(info) = &*self.world.describe(handle) else { return };
        let message = format!(
            "`{}[*]` of `{}` has no effect, because the list is one that can be resized",
            attribute.name, class.name
        );
        let warning = Diagnostic::warning("resized", message)
            .help("store a copy made with `[:]`, and do not resize that");
        self.hint_warnings.push(Diagnostic { location: info.location.clone(), ..warning });
    }

    pub fn warn_of_unknown_fields(&mut self) {
        let classes = &self.program.classes;
        for (id, class) in classes.all().filter(|(_, class)| !class.population.is_empty()) {
            let Some(handle) = class.handle else { continue };
            let Object::Class(info) = &*self.world.describe(handle) else { continue };
            for Declared { name, .. } in self.declared(id, "_immutable_fields_") {
                if !classes.is_assigned(id, &name.as_str().into())
                    && self.world.class_member(handle, &name).is_none()
                {
                    let message = format!(
                        "`_immutable_fields_` of `{}` names `{name}`, which nothing assigns",
                        class.name
                    );
                    let warning = Diagnostic::warning("unknown-field", message);
                    self.hint_warnings
                        .push(Diagnostic { location: info.location.clone(), ..warning });
                }
            }
        }
    }
}
