//! Notes where in the interpreter each recorded operation comes from, for the profiler.

use keelback_jitcode::Instr;
use keelback_runtime::source_frames;
use keelback_trace::{Kind, Op};

use super::Machine;
use crate::loaded::Function;
use crate::profiler::Site;

impl Machine {
    /// Called before the innermost frame runs an instruction.
    #[cold]
    pub(super) fn note_site(&mut self, function: &'static Function, pc: usize) {
        let Some(mut recorder) = self.recorder.take() else { return };
        let length = recorder.length();
        let sites = &mut recorder.sites;
        if let Some((register, field)) = sites.loading.take() {
            sites.holders.insert(self.slots[register].bits, field);
        }

        // The library has no lines of its own.
        let callers = self.frames.iter().rev().skip(1).map(|it| it.function.code.positions[it.pc]);
        let mut positions = [function.code.positions[pc]].into_iter().chain(callers);
        let position = positions.find(|&it| source_frames(it).next().is_some()).unwrap_or(0);
        let site = Site { position, holder: None };
        // What a bridge starts with belongs to its guard.
        sites.of_ops.resize(length, if sites.current.position == 0 { site } else { sites.current });
        sites.current = site;
        if let Instr::Memory { op, dst, ref args, .. } = function.code.instrs[pc] {
            let object = args.first().map(|&object| self.read(function, object));
            let object = object.filter(|object| object.kind() == Kind::Ref);
            sites.current.holder = object.and_then(|it| sites.holders.get(&it.bits).copied());
            if let (Op::GetField(field), Some(dst)) = (op, dst)
                && op.result(&self.loaded.program) == Some(Kind::Ref)
            {
                let is_attribute = self.loaded.field_traits[field].stored_at != 0;
                let program = &self.loaded.program;
                let of_list = sites
                    .current
                    .holder
                    .filter(|_| program.types[program.fields[field].owner].name == "list");
                let holder = if is_attribute { Some(field) } else { of_list };
                sites.loading = holder.map(|field| (self.base + dst as usize, field));
            }
        }
        self.recorder = Some(recorder);
    }
}
