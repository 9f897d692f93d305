//! When the JIT starts work.
//!
//! The first traces cost about a millisecond: tables are decoded, and fresh pages of code and data
//! touched. A short, flat program never earns that back, so the JIT wakes by degrees.

/// How many times over the default thresholds count until the JIT is awake.
const THRESHOLD_FACTOR: i64 = 8;
/// The JIT sleeps on while the rest of the program has counted over this many times as much as the
/// hot places have.
const REST_PER_HOT: u64 = 2;
const MAX_STIRS: u64 = 8;
const DROWSY_LOOPS: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alertness {
    /// A place that gets hot only stirs it, as so many have.
    Asleep {
        stirs: u64,
    },
    /// It compiles what is very hot, and has compiled so many loops.
    Drowsy {
        loops: u64,
    },
    Awake,
}

impl Alertness {
    pub const AT_START: Alertness = Alertness::Asleep { stirs: 0 };

    pub fn is_asleep(self) -> bool {
        matches!(self, Alertness::Asleep { .. })
    }

    pub fn threshold_factor(self) -> i64 {
        if self == Alertness::Awake { 1 } else { THRESHOLD_FACTOR }
    }

    /// Takes how many places have got hot, and how many thresholds all the others add up to.
    pub fn stirred(self, hot: u64, rest: u64) -> Alertness {
        let Alertness::Asleep { stirs } = self else { return self };
        let stirs = stirs + hot;
        if stirs < MAX_STIRS && rest > stirs * REST_PER_HOT {
            Alertness::Asleep { stirs }
        } else {
            Alertness::Drowsy { loops: 0 }
        }
    }

    pub fn after_a_loop(self) -> Alertness {
        match self {
            Alertness::Drowsy { loops } if loops + 1 < DROWSY_LOOPS => {
                Alertness::Drowsy { loops: loops + 1 }
            }
            _ => Alertness::Awake,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flat_program_wakes_the_jit_only_by_going_on() {
        let stir = |alertness: &Alertness| alertness.is_asleep().then(|| alertness.stirred(1, 100));
        let states = std::iter::successors(Some(Alertness::AT_START), stir);
        assert_eq!(states.filter(|state| state.is_asleep()).count() as u64, MAX_STIRS);
        assert_eq!(Alertness::AT_START.stirred(1, 2), Alertness::Drowsy { loops: 0 });
    }
}
