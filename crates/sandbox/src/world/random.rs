//! Seeded randomness, in streams kept apart so that one more draw shifts as little as possible: each program has its
//! own, and within it each size of request has its own.

use std::collections::HashMap;

#[derive(Clone)]
pub struct Randomness {
    key: [u8; 32],
    uses: HashMap<Vec<u8>, u64>,
}

impl Randomness {
    pub fn new(seed: u64) -> Self {
        Self { key: *blake3::hash(&seed.to_le_bytes()).as_bytes(), uses: HashMap::new() }
    }

    /// The next of the independent sources that go by `name`.
    pub fn branch(&mut self, name: &[u8]) -> Self {
        Self { key: *self.next(name).finalize().as_bytes(), uses: HashMap::new() }
    }

    /// Starts over, as a script's interpreter should whatever ran in the process before it.
    pub fn rewind(&mut self) {
        self.uses.clear();
    }

    pub fn draw(&mut self, size: usize) -> Vec<u8> {
        let mut bytes = vec![0; size];
        self.next(format!("/{size}").as_bytes()).finalize_xof().fill(&mut bytes);
        bytes
    }

    fn next(&mut self, name: &[u8]) -> blake3::Hasher {
        let uses = self.uses.entry(name.to_vec()).or_default();
        *uses += 1;
        let mut hasher = blake3::Hasher::new_keyed(&self.key);
        hasher.update(&uses.to_le_bytes()).update(name);
        hasher
    }
}
