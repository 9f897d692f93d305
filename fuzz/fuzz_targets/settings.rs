//! No value of `KEELBACK_JIT`, `KEELBACK_STRESS` or `PYPY_GC_*` makes its parser panic.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = keelback_jit::parse_settings(text);
    let _ = keelback_runtime::parse_size(text);
    if let Some(stress) = keelback_runtime::parse_stress(text) {
        assert!(stress.gc != Some(0) && stress.deopt != Some(0));
    }
});
