//! Calls the runtime's native functions by their symbols, but for those that would act on the
//! process that runs the interpreter.

use keelback_ir::{Native, TypeId};
// Only its symbols are used.
use keelback_natives as _;

use crate::End;
use crate::heap::{object, word};
use crate::machine::Machine;

impl Machine<'_> {
    pub fn native(&mut self, native: Native, args: &[u64]) -> Result<u64, End> {
        match (native, args) {
            (Native::argument_count, _) => Ok(self.options.arguments.len() as u64),
            (Native::argument, &[index]) => {
                Ok(word(keelback_gc::new_bytes(&self.options.arguments[index as usize])))
            }
            (Native::stdout_write, &[bytes]) => self.write(bytes).map(|_| 0),
            (Native::os_write, &[1, bytes]) => self.write(bytes),
            (Native::os_exit, &[status]) => Err(End::Exited(status.cast_signed())),
            (Native::gc_collect, _) => self.collect().map(|()| 0),
            // SAFETY: the verifier has checked the kinds, and the rest is the module's promise.
            _ => Ok(unsafe { call(native, args) }),
        }
    }

    fn write(&mut self, bytes: u64) -> Result<u64, End> {
        let length = self.heap.length(object(bytes))?;
        for index in 0..length {
            self.output.push(self.heap.item(object(bytes), TypeId::BYTES, index)?.load() as u8);
        }
        Ok(length)
    }
}

trait Register {
    fn from_word(word: u64) -> Self;
    fn to_word(self) -> u64;
}

macro_rules! registers {
    ($($type:ty, $from:expr, $to:expr;)*) => {$(
        impl Register for $type {
            fn from_word(word: u64) -> Self { $from(word) }
            fn to_word(self) -> u64 { $to(self) }
        }
    )*};
}

registers! {
    u64, u64::from, u64::from;
    f64, f64::from_bits, f64::to_bits;
    (), |_| (), |()| 0;
}

macro_rules! register {
    (Void) => {
        ()
    };
    (Float) => {
        f64
    };
    ($other:ident) => {
        u64
    };
}

macro_rules! callers {
    ($($name:ident($($param:ident),*) -> $result:ident, $effect:ident;)*) => {
        /// # Safety
        /// The arguments are what the table of natives asks for.
        unsafe fn call(native: Native, args: &[u64]) -> u64 {
            let mut args = args.iter().copied();
            match native {$(
                Native::$name => {
                    unsafe extern "C" {
                        #[link_name = concat!("kb_", stringify!($name))]
                        fn symbol($(_: register!($param)),*) -> register!($result);
                    }
                    // SAFETY: the caller's promise.
                    unsafe { symbol($(<register!($param)>::from_word(args.next().unwrap_or(0))),*) }.to_word()
                }
            )* _ => panic!("`{}` works only in an extension module", native.info().name) }
        }
    };
}

keelback_abi::with_natives!(callers);
