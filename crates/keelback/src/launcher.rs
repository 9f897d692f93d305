//! The original's command line, read as one of ours.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use keelback_host::Launch;

use crate::cli::*;

/// Switches that change nothing here, each with the option of `config.translation` that it sets
/// for the target to read. All can be negated with `no-`.
const SWITCHES: &[(&str, &str)] = &[
    ("continuation", "continuation"),
    ("dump_static_data_info", "dump_static_data_info"),
    ("gcremovetypeptr", "gcremovetypeptr"),
    ("if-block-merge", "backendopt.merge_if_blocks"),
    ("keepgoing", "keepgoing"),
    ("listcompr", "list_comprehension_operations"),
    ("lldebug", "lldebug"),
    ("lldebug0", "lldebug0"),
    ("log", "log"),
    ("lto", "lto"),
    ("pdb", ""),
    ("profile", ""),
    ("profopt", "profopt"),
    ("shared", "shared"),
    ("thread", "thread"),
    ("translation-backendopt-constfold", "backendopt.constfold"),
    ("translation-backendopt-inline", "backendopt.inline"),
    ("translation-backendopt-mallocs", "backendopt.mallocs"),
    ("translation-backendopt-none", "backendopt.none"),
    ("translation-backendopt-print_statistics", "backendopt.print_statistics"),
    ("translation-backendopt-really_remove_asserts", "backendopt.really_remove_asserts"),
    ("translation-backendopt-remove_asserts", "backendopt.remove_asserts"),
    ("translation-backendopt-storesink", "backendopt.storesink"),
    ("translation-jit", "jit"),
    ("translation-rweakref", "rweakref"),
    ("translation-taggedpointers", "taggedpointers"),
    ("verbose", "verbose"),
];

/// Likewise, the flags that take a value.
const SETTINGS: &[(&str, &str)] = &[
    ("cc", "cc"),
    ("entrypoints", "secondaryentrypoints"),
    ("fork-before", "fork_before"),
    ("gc", "gc"),
    ("gcrootfinder", "gcrootfinder"),
    ("huge", ""),
    ("inline-heuristic", ""),
    ("inline-threshold", "backendopt.inline_threshold"),
    ("jit-backend", "jit_backend"),
    ("make-jobs", "make_jobs"),
    ("output", "output"),
    ("platform", "platform"),
    ("profoptargs", "profoptargs"),
    ("translation-icon", "icon"),
    ("translation-jit_profiler", "jit_profiler"),
    ("translation-libname", "libname"),
    ("translation-manifest", "manifest"),
    ("translation-withsmallfuncsets", "withsmallfuncsets"),
];

const IGNORED: &[&str] = &[
    "batch",
    "no__thread",
    "no-backendopt",
    "no-llinterpret",
    "no-jittest",
    "no-revdb",
    "no-sandbox",
];

/// Each with what keelback lacks.
const REFUSED: &[(&str, Option<char>, &str)] = &[
    ("dont-write-c-files", None, "it writes no C: use --annotate to build nothing"),
    ("llinterpret", None, "it runs programs with `keelback python` or `keelback run`"),
    ("pyjittest", None, "its JIT runs only in a built program"),
    ("revdb", None, "it has no reverse debugger"),
    ("sandbox", None, "it cannot sandbox a program"),
    ("source", Some('s'), "it writes no C: `keelback graph` shows what it compiles"),
    ("view", None, "it has no viewer: use `keelback graph`"),
];

/// The stages at which the original can stop. For each of them, the program is only checked.
const EARLY_GOALS: &[(&str, Option<char>)] = &[
    ("annotate", Some('a')),
    ("rtype", Some('t')),
    ("backendopt", None),
    ("pyjitpl", None),
    ("no-compile", None),
];

/// The values that keelback can honour, for the flags that have others.
const CHOICES: &[(&str, &[&str])] = &[
    (
        "gc",
        &[
            "incminimark",
            "minimark",
            "boehm",
            "generation",
            "hybrid",
            "none",
            "ref",
            "semispace",
            "statistics",
        ],
    ),
    ("jit-backend", &["auto", "x86", "x86-64"]),
    ("platform", &["host"]),
];

const NUMBERS: &[&str] = &["huge", "make-jobs", "translation-withsmallfuncsets"];

fn switch(name: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).hide(true)
}

fn interface() -> clap::Command {
    let switches = SWITCHES.iter().flat_map(|&(name, _)| {
        [switch(name), switch(format!("no-{name}").leak()).overrides_with(name)]
    });
    let settings = SETTINGS.iter().map(|&(name, _)| {
        let flag = Arg::new(name).long(name).value_name("VALUE").hide(true);
        match CHOICES.iter().find(|(flag, _)| *flag == name) {
            Some(&(_, choices)) => flag.value_parser(choices.to_vec()),
            None if NUMBERS.contains(&name) => {
                flag.value_parser(|text: &str| text.parse::<u32>().map(|it| it.to_string()))
            }
            None => flag,
        }
    });
    let command = Arg::new("command")
        .value_name("TARGET")
        .help("The target, with or without `.py`, then its own arguments");
    let opt = Arg::new("opt").short('O').long("opt").value_name("LEVEL").default_value("2");
    let python = Arg::new("python").long("python").value_name("PATH").default_value("python2.7");
    let show = |help: &'static str| move |flag: Arg| flag.hide(false).help(help);
    clap::Command::new("rpython")
        .about("Builds an RPython target with keelback, from the RPython toolchain's command line")
        .after_help("The toolchain's flags that change nothing here are accepted too.")
        .version(env!("CARGO_PKG_VERSION"))
        .infer_long_args(true)
        .args_override_self(true)
        .arg(
            command
                .required_unless_present("help")
                .num_args(1..)
                .trailing_var_arg(true)
                .value_parser(value_parser!(OsString)),
        )
        .arg(
            opt.value_parser(["0", "1", "size", "mem", "2", "3", "jit"])
                .help("How much to optimise"),
        )
        .arg(
            python.value_parser(value_parser!(OsString)).help("The Python that imports the target"),
        )
        .arg(Arg::new("backend").short('b').long("backend").value_parser(["c"]).hide(true))
        .arg(switch("compile").short('c'))
        .disable_help_flag(true)
        .arg(show("Print this, and the target's own help")(
            switch("help").short('h').alias("full-help"),
        ))
        .args(switches.chain(settings).chain(IGNORED.iter().copied().map(switch)))
        .args(REFUSED.iter().map(|&(name, short, _)| switch(name).short(short)))
        .args(EARLY_GOALS.iter().map(|&(name, short)| switch(name).short(short)))
        .mut_arg("output", show("The file to write [default: TARGET-c]"))
        .mut_arg("cc", show("The compiler of the C that the program brings"))
        .mut_arg("annotate", show("Report the program's errors, and build nothing"))
        .mut_arg("rtype", show("The same"))
}

pub fn parse() -> Command {
    let mut interface = interface();
    let flags = interface.get_matches_mut();
    if let Some((name, _, why)) = REFUSED.iter().find(|(name, ..)| flags.get_flag(name)) {
        let message = format!("keelback cannot honour --{name}: {why}");
        interface.error(ErrorKind::ArgumentConflict, message).exit();
    }
    let mut command = flags.get_many::<OsString>("command").into_iter().flatten().cloned();
    let host = HostOptions { python: flags.get_one("python").cloned().expect("it has a default") };
    if flags.get_flag("help") {
        // A closed pipe is no error here.
        _ = interface.print_help();
        let Some(target) = command.next() else { std::process::exit(0) };
        let module = vec!["keelback_agent.target_help".into(), target_path(target).into()];
        return Command::Python { host, module, command: Vec::new() };
    }
    let opt = flags.get_one::<String>("opt").expect("it has a default");
    let command_line = std::env::args_os().skip(1).collect();
    let target = TargetOptions {
        path: target_path(command.next().expect("it is required")),
        args: command.collect(),
        level: match opt.as_str() {
            "0" => Level::None,
            "jit" => Level::Jit,
            _ => Level::Full,
        },
        backend: Backend::Cranelift,
        disable_pass: Vec::new(),
        host,
        message_format: MessageFormat::Human,
        timings: false,
        attach: false,
        launch: Some(Launch { command_line, opt: opt.clone(), settings: settings(&flags) }),
    };
    let output = OutputOptions { out: None, emit: Emit::Exe };
    let stops_early = EARLY_GOALS.iter().any(|(name, _)| flags.get_flag(name));
    match stops_early && !flags.get_flag("compile") {
        true => Command::Check { target, output },
        false => Command::Build { target, output },
    }
}

fn target_path(given: OsString) -> PathBuf {
    let with_extension = Path::new(&given).with_added_extension("py");
    if with_extension.is_file() { with_extension } else { given.into() }
}

fn settings(flags: &ArgMatches) -> Vec<String> {
    let switches = SWITCHES.iter().filter_map(|&(name, option)| {
        let is_on = flags.get_flag(name);
        (is_on || flags.get_flag(&format!("no-{name}")))
            .then(|| (option, u8::from(is_on).to_string()))
    });
    let values = SETTINGS
        .iter()
        .filter_map(|&(name, option)| Some((option, flags.get_one::<String>(name)?.clone())));
    let known = switches.chain(values).filter(|(option, _)| !option.is_empty());
    known.map(|(option, value)| format!("{option}={value}")).collect()
}
