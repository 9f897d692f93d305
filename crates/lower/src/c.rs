//! The program's C code. The library writes and compiles it, as it does for untranslated programs.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;

use indexmap::IndexSet;
use keelback_diagnostics::Diagnostic;
use keelback_host::{Handle, Name, Raised, Value};
use keelback_infer::{Form, InstanceId, Term, Type};
use keelback_ir::*;

use crate::Lowering;
use crate::prebuilt::slot;

#[derive(Default)]
pub struct Needs {
    /// By number.
    functions: IndexSet<Handle>,
    has_prebuilt_memory: bool,
}

impl Lowering<'_, '_> {
    pub fn call_c(&mut self, function: Handle, calls_back: bool) -> Op {
        let id = CFuncId::new(self.c.functions.insert_full(function).0);
        match calls_back && !self.program.callbacks.is_empty() {
            true => Op::CallCReentrant(id),
            false => Op::CallC(id),
        }
    }

    /// The library has given prebuilt raw memory its final address.
    pub fn pointer(&mut self, slots: &[(Name, Value)]) -> Operand {
        self.c.has_prebuilt_memory |= *slot(slots, "_is_static") == Value::Bool(true);
        self.constant(slot(slots, "_address"), Type::INT)
    }

    pub fn add_c_code(&mut self) -> Result<(), Diagnostic> {
        if self.c.functions.is_empty() && !self.c.has_prebuilt_memory {
            return Ok(());
        }
        let (handles, instances): (Vec<_>, Vec<_>) = self.program.callbacks.iter().copied().unzip();
        self.module.c.callbacks = instances.into_iter().map(|it| self.callback(it)).collect();
        let args = [Vec::from_iter(self.c.functions.iter().copied()), handles].map(|handles| {
            self.world.host.tuple(&Vec::from_iter(handles.into_iter().map(Value::Object)))
        });
        let compile = self.world.prelude("pointers", "compile_c").expect("the prelude has it");
        let compiled = self.world.host.call(&compile, &args).map_err(|Raised(why)| {
            Diagnostic::error("c-code", why.trim_start_matches("CompilationError: "))
        })?;
        let parts = self.world.items(&compiled).unwrap_or_default();
        self.module.c.objects = self.byte_strings(&parts[0]).map(|it| it.to_vec()).collect();
        self.module.c.linker_arguments =
            self.byte_strings(&parts[1]).map(|it| OsStr::from_bytes(&it).into()).collect();
        Ok(())
    }

    fn byte_strings(&mut self, list: &Value) -> impl Iterator<Item = Rc<[u8]>> {
        self.world.items(list).into_iter().flatten().filter_map(|item| match item {
            Value::Bytes(bytes) => Some(bytes),
            _ => None,
        })
    }

    /// No exception can pass through C, so one that gets this far stops the program.
    fn callback(&mut self, instance: InstanceId) -> FuncId {
        let form = Form::Call(instance, vec![Term { ty: Type::INT, form: Form::Param(0) }]);
        let call = Term { ty: self.result_type(instance), form };
        let inner = self.wrap("call_back", &[Type::INT], &call, Type::NONE);
        self.contain("callback", inner, true)
    }
}
