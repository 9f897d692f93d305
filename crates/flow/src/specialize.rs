//! What `_annspecialcase_` asks for.

use keelback_host::Function;

/// How calls of a function are sorted into copies. The numbers are those of parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Specialize {
    Never,
    Values(Vec<usize>),
    ValuesIfConstant(Vec<usize>),
    Types(Vec<usize>),
    /// By the type of every argument, and by the values of these.
    AllTypes(Vec<usize>),
    /// By the type of every argument, but a recursive call with like types makes no further copy.
    /// Annotations such as a `TypeVar` ask for this.
    Polymorphic,
    Site,
    /// The function runs in the host, for each combination of constant arguments.
    Memo,
}

impl Specialize {
    /// Fails with the text of a mark that it does not know.
    pub fn of(function: &Function) -> Result<Specialize, String> {
        let Some(mark) = function.mark("_annspecialcase_").and_then(|mark| mark.to_text()) else {
            return Ok(Specialize::Never);
        };
        let request = mark.strip_prefix("specialize:").unwrap_or(&mark);
        let (name, list) = request.split_once('(').unwrap_or((request, ""));
        let numbers = list.split([',', ')']).map(str::trim).filter(|part| !part.is_empty());
        let Ok(numbers) = numbers.map(str::parse).collect() else { return Err(mark) };
        Ok(match name {
            "arg" => Specialize::Values(numbers),
            "arg_or_var" => Specialize::ValuesIfConstant(numbers),
            "argtype" | "arglistitemtype" => Specialize::Types(numbers),
            "ll" | "ll_and_arg" => Specialize::AllTypes(numbers),
            "call_location" => Specialize::Site,
            "memo" => Specialize::Memo,
            _ => return Err(mark),
        })
    }
}
