//! Length-prefixed messages between the caller and the sandbox. Both ends are the same build.

use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Ending, Failure, Record};

#[derive(Serialize, Deserialize)]
pub enum Message {
    Record(Record),
    Ended(Ending),
    Failed { failure: Failure, last_output: String },
}

pub fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    pipe.write_all(&bytes.len().to_ne_bytes())?;
    pipe.write_all(&bytes)
}

pub fn receive<T: DeserializeOwned>(pipe: &mut impl Read) -> io::Result<T> {
    let mut length = [0; size_of::<usize>()];
    pipe.read_exact(&mut length)?;
    let mut bytes = vec![0; usize::from_ne_bytes(length)];
    pipe.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
