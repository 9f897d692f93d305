//! No text makes the IR's parser or verifier panic, and a well-formed module survives printing.

#![no_main]

use keelback_ir::{parse, verify};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(module) = parse(text) else { return };
    if verify(&module).is_ok() {
        let printed = module.to_string();
        let again = parse(&printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
        assert!(verify(&again).is_ok(), "{printed}");
    }
});
