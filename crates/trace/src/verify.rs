//! Checks that a trace, recorded or optimised, is well formed:
//!
//! - it ends once, at its last instruction;
//! - inputs open it and follow its one label, which they match;
//! - each operand is a constant or the result of an earlier instruction, not from before the label;
//! - operands and results have the kinds that the operation says;
//! - guards have snapshots, and only they and a `Jump` do;
//! - `Caught` follows each call that can raise, and nothing else.

use crate::{Inst, Kind, Op, Program, Test, Trace, Val};

impl Trace {
    /// The error names the instruction at fault.
    pub fn verify(&self, program: &Program) -> Result<(), String> {
        if !self.insts.last().is_some_and(|inst| inst.op.ends_trace()) {
            return Err("the trace does not end".into());
        }
        let mut verifier = Verifier { program, trace: self, scope: 0 };
        for index in 0..self.insts.len() {
            verifier
                .inst(index)
                .map_err(|fault| format!("`{}` {fault}", self.display_inst(program, index)))?;
        }
        Ok(())
    }
}

struct Verifier<'a> {
    program: &'a Program,
    trace: &'a Trace,
    /// The first instruction whose result may be used.
    scope: usize,
}

fn require(holds: bool, fault: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(fault) }
}

impl Verifier<'_> {
    fn inst(&mut self, index: usize) -> Result<(), &'static str> {
        let (program, trace) = (self.program, self.trace);
        let Inst { op, result, args, snapshot } = trace.insts[index];
        let args = trace.values(args);
        let frames = snapshot.into_iter().flat_map(|snapshot| trace.frames(snapshot));
        let mut used = args.iter().chain(frames.flat_map(|frame| trace.values(frame.values)));
        require(used.all(|&value| self.is_defined(value, index)), "uses an undefined value")?;

        let kinds: Vec<Kind> = args.iter().map(|&value| trace.kind(value)).collect();
        require(op.params(program).is_none_or(|it| it == kinds), "has the wrong operands")?;
        let result_fits = match op {
            Op::Input | Op::Lookup => result.is_some(),
            Op::CallLoop(_) => true,
            _ => result == op.result(program),
        };
        require(result_fits, "has the wrong result")?;
        let snapshot_fits = matches!(op, Op::Jump(_)) || op.is_guard() == snapshot.is_some();
        require(snapshot_fits, "must have a snapshot exactly if it is a guard")?;
        require(!op.ends_trace() || index + 1 == trace.insts.len(), "ends the trace early")?;

        let previous = index.checked_sub(1).map(|index| trace.insts[index].op);
        let after_raising = previous.is_some_and(|op| op.can_raise(program));
        require(
            (op == Op::Caught) == after_raising,
            "must be `caught` exactly after a raising call",
        )?;
        match op {
            Op::Input => {
                require(matches!(previous, None | Some(Op::Input | Op::Label)), "follows no label")
            }
            Op::Label => {
                require(self.scope == 0, "is a second label")?;
                self.scope = index + 1;
                let inputs = trace.insts[self.scope..].iter().take_while(|it| it.op == Op::Input);
                require(inputs.filter_map(|it| it.result).eq(kinds), "does not match its inputs")
            }
            Op::Guard(Test::Value) => require(
                kinds.len() == 2 && kinds[0] == kinds[1] && args[1].is_constant(),
                "must compare with a constant of the same kind",
            ),
            Op::Return => require(args.len() <= 1, "has too many results"),
            _ => Ok(()),
        }
    }

    fn is_defined(&self, value: Val, user: usize) -> bool {
        value.is_constant()
            || (self.scope..user).contains(&value.index())
                && self.trace.insts[value.index()].result.is_some()
    }
}
