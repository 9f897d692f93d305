//! No log makes `keelback trace` panic.

#![no_main]

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    if let Ok(profile) = keelback_report::read(log) {
        let _ = keelback_report::summary(&profile).to_string();
        let _ = keelback_report::page(&profile, "title").to_string();
        let _ = keelback_report::json(&profile, &[]);
    }
});
