//! The parameters that `set_param` and `KEELBACK_JIT` set.

use keelback_traceopt::Passes;

macro_rules! params {
    ($($name:ident = $default:literal;)* #[unused] $($unused:ident)*) => {
        /// `rpython.rlib.jit` says what each means.
        #[derive(Clone, Copy)]
        pub struct Params {
            $(pub $name: i64,)*
            pub enable_opts: Passes,
        }

        #[cfg(test)]
        const DEFAULTS: &[(&str, i64)] = &[$((stringify!($name), $default)),*];

        impl Params {
            pub const DEFAULT: Params = Params { $($name: $default,)* enable_opts: Passes::ALL };

            /// The value is an integer, a list of passes, or `default`.
            pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
                let invalid = || format!("`{value}` is not a value for {name}");
                let number = |default| match value {
                    "default" => Ok(default),
                    _ => value.parse::<i64>().map_err(|_| invalid()),
                };
                match name {
                    $(stringify!($name) => self.$name = number($default)?,)*
                    $(stringify!($unused))|* => _ = number(0)?,
                    "enable_opts" if value == "default" => self.enable_opts = Passes::ALL,
                    "enable_opts" => self.enable_opts = Passes::parse(value).ok_or_else(invalid)?,
                    _ => return Err(format!("there is no parameter `{name}`")),
                }
                Ok(())
            }
        }
    };
}

params! {
    threshold = 101;
    function_threshold = 151;
    trace_eagerness = 24;
    decay = 10;
    trace_limit = 6000;
    inlining = 1;
    loop_longevity = 1000;
    variant_threshold = 20000;
    max_unroll_recursion = 2;
    #[unused]
    retrace_limit max_retrace_guards max_unroll_loops disable_unrolling
        pureop_historylength vec vec_all vec_cost
}

impl Params {
    /// The thresholds are still the defaults.
    pub fn may_sleep(self) -> bool {
        let thresholds = |params: Params| (params.threshold, params.function_threshold);
        thresholds(self) == thresholds(Params::DEFAULT)
    }
}

/// The names and values in `off`, `default` or `name=value,...`.
pub fn parse_settings(text: &str) -> Result<Vec<(String, String)>, String> {
    let text = match text.trim() {
        "off" => "threshold=-1,function_threshold=-1",
        "" | "default" => return Ok(Vec::new()),
        text => text,
    };
    let setting = |item: &str| {
        let (name, value) = item.split_once('=').ok_or(format!("`{item}` is not name=value"))?;
        let (name, value) = (name.trim(), value.trim());
        { Params::DEFAULT }.set(name, value)?;
        Ok((name.into(), value.into()))
    };
    text.split(',').map(setting).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_checked() {
        let pairs =
            |list: &[(&str, &str)]| list.iter().map(|it| (it.0.into(), it.1.into())).collect();
        assert_eq!(parse_settings("decay=0, vec=1"), Ok(pairs(&[("decay", "0"), ("vec", "1")])));
        assert_eq!(parse_settings("default"), Ok(Vec::new()));
        assert_eq!(parse_settings("threshold"), Err("`threshold` is not name=value".into()));
        assert_eq!(parse_settings("speed=1"), Err("there is no parameter `speed`".into()));
        assert_eq!(parse_settings("decay=much"), Err("`much` is not a value for decay".into()));
    }

    #[test]
    fn the_library_and_the_manual_state_the_defaults() {
        let library = include_str!("../../../python/rpython/rlib/_jit_parameters.py");
        let manual = include_str!("../../../docs/jit.md");
        for (name, default) in DEFAULTS {
            assert!(library.contains(&format!("(\"{name}\", {default},")), "{name} in jit.py");
            assert!(manual.contains(&format!("| `{name}` | {default} |")), "{name} in jit.md");
        }
    }
}
