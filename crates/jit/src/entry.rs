//! The symbols that join the JIT to a compiled program. See `keelback_abi::jit`.

use keelback_abi::jit::Export;
use keelback_jitcode::protocol;
use keelback_trace::{FieldId, Outcome};

use crate::state::{self, jit};
use crate::{control, heap};

unsafe extern "C" {
    /// Its length, then its bytes.
    static kb_jit_blob: usize;
    static kb_jit_exports: Export;
}

pub fn blob() -> &'static [u8] {
    // SAFETY: the compiler wrote that many bytes after the length.
    unsafe { std::slice::from_raw_parts((&raw const kb_jit_blob).add(1).cast(), kb_jit_blob) }
}

pub fn export(index: u32) -> Export {
    // SAFETY: indices come from the blob, which was written together with the array.
    unsafe { *(&raw const kb_jit_exports).add(index as usize) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kb_jit_run(words: *const u64) -> Outcome {
    // SAFETY: a portal passes its driver, the offset of a step, and then its variables.
    unsafe {
        let (driver, step_offset) = (*words as u32, *words.add(1) as usize);
        if jit().sleeps_on(driver) {
            // The portal reads its variables back from where it put them.
            jit().counters.borrow().set_word(protocol::CONTINUATION, words.add(2) as u64);
            return Outcome { result: 0, exception: 0 };
        }
        let count = jit().loaded().portal(driver).variables.len();
        control::hot(driver, step_offset, std::slice::from_raw_parts(words.add(2), count))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kb_jit_notify(words: *const u64) {
    // SAFETY: each notice has the operands that the protocol gives it.
    let word = |index: usize| unsafe { *words.add(index) };
    match word(0) as i64 {
        protocol::START => state::start(word(1) as usize, word(2) as usize),
        protocol::INVALIDATE => jit().field_changes(word(1), FieldId::from_u32(word(2) as u32)),
        protocol::SET_PARAM => {
            let driver = usize::try_from(word(1) as i64).ok();
            jit().set_param(driver, &heap::string(word(2)), &heap::string(word(3)));
        }
        notice => unreachable!("no notice has the number {notice}"),
    }
}
