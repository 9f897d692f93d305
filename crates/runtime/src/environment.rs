//! The environment variables that tune a built program. One that makes no sense gets a warning.

use std::fmt::Display;
use std::io::Write;
use std::num::NonZero;
use std::sync::LazyLock;

use keelback_gc::Settings;

/// What `KEELBACK_STRESS` asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stress {
    /// Collect at every Nth allocation.
    pub gc: Option<u64>,
    /// Leave compiled code at every Nth guard.
    pub deopt: Option<u64>,
    /// Check the heap and traces.
    pub verify: bool,
}

pub fn stress() -> Stress {
    static STRESS: LazyLock<Stress> = LazyLock::new(|| {
        read("KEELBACK_STRESS", "a list of gc=N, deopt=N and verify", parse_stress)
            .unwrap_or_default()
    });
    *STRESS
}

pub fn parse_stress(text: &str) -> Option<Stress> {
    let interval = |text: &str| text.parse().ok().map(NonZero::<u64>::get);
    let mut stress = Stress::default();
    for item in text.split(',').map(str::trim) {
        match item.split_once('=') {
            Some(("gc", count)) => stress.gc = Some(interval(count)?),
            Some(("deopt", count)) => stress.deopt = Some(interval(count)?),
            None if item == "verify" => stress.verify = true,
            _ => return None,
        }
    }
    Some(stress)
}

pub(crate) fn collector_settings() -> Settings {
    let size = |name| read(name, "a size such as 4MB", parse_size).filter(|&size| size != 0);
    let factor = |name| {
        read(name, "a number above 1", |text| text.parse().ok().filter(|&factor| factor > 1.0))
    };
    let level = read("PYPY_GC_DEBUG", "a number", |text| text.parse::<u32>().ok());
    let (nursery_size, min_heap) = (size("PYPY_GC_NURSERY"), size("PYPY_GC_MIN"));
    let default = Settings::default();
    Settings {
        nursery_size: nursery_size.unwrap_or(default.nursery_size),
        least_nursery_size: nursery_size.unwrap_or(default.least_nursery_size),
        min_heap: min_heap.unwrap_or(default.min_heap),
        min_large_heap: min_heap.unwrap_or(default.min_large_heap),
        max_heap: size("PYPY_GC_MAX").unwrap_or(default.max_heap),
        max_delta: size("PYPY_GC_MAX_DELTA").unwrap_or(default.max_delta),
        increment_step: size("PYPY_GC_INCREMENT_STEP").unwrap_or(default.increment_step),
        major_collect: factor("PYPY_GC_MAJOR_COLLECT").unwrap_or(default.major_collect),
        growth: factor("PYPY_GC_GROWTH").unwrap_or(default.growth),
        stress_interval: stress().gc,
        verify: stress().verify || level.is_some_and(|level| level != 0),
        ..default
    }
}

pub fn parse_size(text: &str) -> Option<usize> {
    let text = text.to_ascii_lowercase();
    let text = text.strip_suffix('b').unwrap_or(&text);
    let units = [('k', 1 << 10), ('m', 1 << 20), ('g', 1 << 30)];
    let scaled = units.iter().find_map(|&(suffix, unit)| Some((text.strip_suffix(suffix)?, unit)));
    let (number, unit) = scaled.unwrap_or((text, 1));
    let number: f64 = number.trim().parse().ok()?;
    (number >= 0.0).then_some((number * f64::from(unit)) as usize)
}

fn read<T>(name: &str, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    let text = std::env::var_os(name).filter(|text| !text.is_empty())?;
    let value = text.to_str().and_then(|text| parse(text.trim()));
    if value.is_none() {
        warn(format_args!("ignoring {name}={}: expected {expected}", text.display()));
    }
    value
}

/// Tells the user of something that does not stop the program.
pub fn warn(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "warning: {message}");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_have_units() {
        assert_eq!(parse_size("4096"), Some(4096));
        assert_eq!(parse_size("1.5GB"), Some(3 << 29));
        assert_eq!(parse_size("64k"), Some(64 << 10));
        assert_eq!(parse_size("-1"), None);
        assert_eq!(parse_size("lots"), None);
    }

    #[test]
    fn stress_is_a_list() {
        let all = Stress { gc: Some(101), deopt: Some(7), verify: true };
        assert_eq!(parse_stress("gc=101, verify,deopt=7"), Some(all));
        assert_eq!(parse_stress("gc=0"), None);
        assert_eq!(parse_stress("fast"), None);
    }
}
