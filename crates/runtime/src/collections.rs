//! What the log says of the collector.

use std::sync::OnceLock;
use std::time::Duration;

use keelback_gc::Event;

use crate::log;

static PAUSE_OBSERVER: OnceLock<fn(Duration)> = OnceLock::new();

/// If there is a log, has a function called after each pause of the collector. The first call
/// decides.
pub fn observe_pauses(observer: fn(Duration)) {
    PAUSE_OBSERVER.get_or_init(|| observer);
}

pub(crate) fn log_collection(event: Event) {
    if let (Event::Minor { time, .. } | Event::MajorStep { time, .. }, Some(observer)) =
        (event, PAUSE_OBSERVER.get())
    {
        observer(time);
    }
    match event {
        Event::Minor { allocated, survived, old_size, time } => log::section("gc-minor", || {
            format!(
                "allocated: {allocated}\nsurvived: {survived}\nold space: {old_size}\n\
                 time taken: {:.6}",
                time.as_secs_f64()
            )
        }),
        Event::MajorStep { phase, time } => log::section("gc-collect-step", || {
            format!("phase: {phase}\ntime taken: {:.6}", time.as_secs_f64())
        }),
        Event::MajorDone { survived, next_threshold } => log::section("gc-collect-done", || {
            format!("survived: {survived}\nnext threshold: {next_threshold}")
        }),
    }
}
