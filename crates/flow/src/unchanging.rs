//! Prebuilt lists and dicts as constants. Python 2 programs rely on that: they keep types, names and
//! functions that could share no variable in one dict, and read them with constant keys.
//!
//! A container is taken to be unchanging until inference has shown otherwise, and the program is
//! then inferred again.

use std::collections::BTreeSet;

use keelback_host::{Handle, Object, Value};

use crate::builder::Builder;
use crate::graph::Arg;

#[derive(Default)]
pub struct Containers {
    /// Those that some graph has read at build time.
    pub assumed_unchanging: BTreeSet<Handle>,
    pub changing: BTreeSet<Handle>,
}

impl Builder<'_, '_> {
    /// Applies a function of Python's `operator` module to a prebuilt container and to constants.
    pub fn fold_container(
        &mut self,
        operator: &str,
        container: &Arg,
        rest: &[Arg],
    ) -> Option<Value> {
        let mut args = self.immutable_constants(rest)?;
        let handle = self.unchanging(container)?;
        args.insert(0, Value::Object(handle));
        let result = self.world.operate(operator, &args)?;
        self.world.containers.assumed_unchanging.insert(handle);
        Some(result)
    }

    pub fn fold_length(&mut self, container: &Arg) -> Option<Value> {
        let (handle, len) = (self.unchanging(container)?, self.world.builtin("len"));
        self.world.containers.assumed_unchanging.insert(handle);
        self.world.host.call(&len, &[Value::Object(handle)]).ok()
    }

    pub fn list_items(&mut self, list: &Arg) -> Option<Vec<Arg>> {
        let handle = self.unchanging(list)?;
        let Object::List(items) = &*self.world.describe(handle) else { return None };
        self.world.containers.assumed_unchanging.insert(handle);
        Some(items.iter().cloned().map(Arg::Const).collect())
    }

    fn unchanging(&mut self, container: &Arg) -> Option<Handle> {
        let handle = container.constant()?.handle()?;
        let is_library = matches!(&*self.world.describe(self.function),
            Object::Function(function) if function.is_library);
        if self.world.is_python3() || is_library || self.world.containers.changing.contains(&handle)
        {
            return None;
        }
        match &*self.world.describe(handle) {
            Object::List(_) => Some(handle),
            // Looking up a key must run none of the program's code.
            Object::Record { kind, slots } if &**kind == "dicts" => {
                let is_hook = |name: &str| matches!(name, "_equal" | "_factory");
                let is_plain =
                    slots.iter().all(|(name, value)| !is_hook(name) || *value == Value::None);
                is_plain.then_some(handle)
            }
            _ => None,
        }
    }
}
