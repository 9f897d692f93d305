//! Calls a compiled function whose signature is known only at run time.
//!
//! In the C convention, integers and floats fill their own registers and the rest go on the stack
//! in order, a word each, where the caller removes them. So one signature that fills every
//! register and ends with a block of words can stand for any other.

use keelback_trace::{CallInfo, Kind, Outcome};

const INT_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;
const FEW_WORDS: usize = 8;
/// More parameters than Python lets a call spell out.
const MANY_WORDS: usize = 1024;

/// Being large, it is passed in memory, just where the words would be.
#[repr(C)]
struct Stack<const N: usize>([u64; N]);

#[repr(C)]
struct FloatOutcome {
    result: f64,
    exception: u64,
}

#[rustfmt::skip]
type Function<const N: usize, R> = unsafe extern "C" fn(
    u64, u64, u64, u64, u64, u64, f64, f64, f64, f64, f64, f64, f64, f64, Stack<N>,
) -> R;

/// It can collect if the function can. The arguments are those that the program gave it.
#[inline]
pub fn call(info: &CallInfo, args: &[u64]) -> Outcome {
    let has_floats = info.result == Some(Kind::Float) || info.params.contains(&Kind::Float);
    // What the function leaves undefined is dropped below.
    let Outcome { result, exception } = match args.len() {
        ..=INT_REGISTERS if !has_floats => call_with_words(info, args),
        count if count <= INT_REGISTERS + FEW_WORDS => call_with::<FEW_WORDS>(info, args),
        _ => call_with::<MANY_WORDS>(info, args),
    };
    match (info.result, info.effects.can_raise) {
        (Some(_), true) => Outcome { result, exception },
        (Some(_), false) => Outcome { result, exception: 0 },
        (None, true) => Outcome { result: 0, exception: result },
        (None, false) => Outcome { result: 0, exception: 0 },
    }
}

/// The usual case, in which all is passed in general registers.
#[inline]
fn call_with_words(info: &CallInfo, args: &[u64]) -> Outcome {
    type Function = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64) -> Outcome;
    let arg = |index: usize| args.get(index).copied().unwrap_or(0);
    // SAFETY: the function has the first few of these parameters, and see the module's comment.
    unsafe {
        let function = std::mem::transmute::<usize, Function>(info.address);
        function(arg(0), arg(1), arg(2), arg(3), arg(4), arg(5))
    }
}

#[inline(never)]
fn call_with<const N: usize>(info: &CallInfo, args: &[u64]) -> Outcome {
    let (mut ints, mut floats, mut words) = ([0; INT_REGISTERS], [0; FLOAT_REGISTERS], [0; N]);
    let (mut free_ints, mut free_floats) = (ints.iter_mut(), floats.iter_mut());
    let mut free_words = words.iter_mut();
    for (&kind, &bits) in info.params.iter().zip(args) {
        let register = if kind == Kind::Float { free_floats.next() } else { free_ints.next() };
        *register.or_else(|| free_words.next()).expect("too many arguments") = bits;
    }
    let ([a, b, c, d, e, f], [g, h, i, j, k, l, m, n]) = (ints, floats.map(f64::from_bits));
    // SAFETY: the function has these parameters, and see the module's comment. It returns no more
    // than the pair does.
    unsafe {
        if info.result == Some(Kind::Float) {
            let function = std::mem::transmute::<usize, Function<N, FloatOutcome>>(info.address);
            let outcome = function(a, b, c, d, e, f, g, h, i, j, k, l, m, n, Stack(words));
            Outcome { result: outcome.result.to_bits(), exception: outcome.exception }
        } else {
            let function = std::mem::transmute::<usize, Function<N, Outcome>>(info.address);
            function(a, b, c, d, e, f, g, h, i, j, k, l, m, n, Stack(words))
        }
    }
}
