//! The bytes of a blob, in postcard's compact format.

use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn encode(value: &impl Serialize, out: &mut Vec<u8>) {
    *out = postcard::to_extend(value, std::mem::take(out)).expect("a vector has room");
}

/// Takes a value from the front of the input.
pub fn decode<T: DeserializeOwned>(input: &mut &[u8]) -> T {
    let (value, rest) = postcard::take_from_bytes(input).expect("the blob is whole");
    *input = rest;
    value
}

/// By its number, since `abi` depends on nothing.
pub(crate) mod failure {
    use keelback_ir::Failure;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(failure: &Failure, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_u8(*failure as u8)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Failure, D::Error> {
        u8::deserialize(input).map(|number| Failure::ALL[usize::from(number)])
    }
}
