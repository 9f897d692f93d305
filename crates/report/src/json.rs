//! The traces and the advice, for programs. `docs/trace-report.md` describes the format.

use keelback_profile::SourceId;
use serde_json::{Value, json};

use crate::advice::advise;
use crate::op::Op;
use crate::profile::{Profile, Source, Unit};

/// It is given the names of all operations, by which a reader can tell one that did not occur from
/// one that does not exist.
pub fn json(profile: &Profile, operation_names: &[&str]) -> String {
    let aborts = profile.aborts.iter().map(|abort| {
        json!({
            "reason": abort.reason,
            "location": abort.location,
            "source": source_of(profile, abort.source),
        })
    });
    let advice = advise(profile).into_iter().map(|advice| {
        json!({
            "problem": advice.problem,
            "remedy": advice.remedy,
            "times": advice.times,
            "source": advice.source.as_ref().map(source),
        })
    });
    let (aborts, advice) = (Value::from_iter(aborts), Value::from_iter(advice));
    // One trace at a time: as values, all of a large log's would take gigabytes.
    let mut text = String::from(r#"{"traces":["#);
    for (index, unit) in profile.units.iter().enumerate() {
        text += if index == 0 { "" } else { "," };
        text += &trace(profile, unit).to_string();
    }
    let names = json!(operation_names);
    text + &format!(r#"],"aborts":{aborts},"advice":{advice},"operation_names":{names}}}"#) + "\n"
}

fn trace(profile: &Profile, unit: &Unit) -> Value {
    json!({
        "title": unit.title(),
        "parent": unit.parent.map(|(parent, _)| parent),
        "location": unit.location,
        "entered": unit.entered,
        "turns": unit.turns,
        "operations": Value::from_iter(unit.ops.iter().map(|op| operation(profile, op))),
    })
}

fn operation(profile: &Profile, op: &Op) -> Value {
    json!({
        "name": op.name(),
        "subject": op.parts().0,
        "text": op.text,
        "runs": op.runs,
        "guest": op.guest.as_deref(),
        "source": source_of(profile, op.source),
    })
}

fn source_of(profile: &Profile, id: SourceId) -> Option<Value> {
    profile.sources.get(&id).map(source)
}

fn source(source: &Source) -> Value {
    json!({ "file": *source.file, "line": source.line, "function": *source.function })
}
