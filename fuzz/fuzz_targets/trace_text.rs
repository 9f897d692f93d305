//! No text makes the parser or verifier of traces panic, and a well-formed trace survives printing.

#![no_main]

use keelback_trace::{Program, Trace};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (declarations, operations) = text.split_once("---").unwrap_or(("", text));
    let Ok(program) = Program::parse(declarations) else { return };
    let Ok(trace) = Trace::parse(&program, operations) else { return };
    if trace.verify(&program).is_ok() {
        let printed = trace.display(&program).to_string();
        let again = Trace::parse(&program, &printed);
        let again = again.unwrap_or_else(|error| panic!("{error}\n{printed}"));
        assert_eq!(again.verify(&program), Ok(()), "{printed}");
    }
});
