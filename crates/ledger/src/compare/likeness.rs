//! How much two payloads have in common.

/// Of a longer payload, the words with the smallest hashes serve as a sample.
const MOST_WORDS: usize = 128;

/// The sorted hashes of the words in a payload's values.
pub(super) struct Words(Box<[u32]>);

impl Words {
    pub fn of(json: &str) -> Self {
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
        let mut hashes: Vec<u32> = Vec::with_capacity(16);
        let mut label = 0;
        let mut rest = json.as_bytes();
        while let Some(first) = rest.first() {
            let length = rest.iter().take_while(|byte| is_letter(byte)).count();
            if length == 0 {
                rest = &rest[if *first == b'\\' { 2 } else { 1 }..];
                continue;
            }
            let (word, after) = rest.split_at(length);
            rest = after;
            // A number means something only with the word before it: "row 5" has nothing in common with "total 5".
            let is_number = first.is_ascii_digit();
            let seed = if is_number { label } else { 0x811c_9dc5 };
            let hash = word.iter().fold(seed, |hash: u32, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
            label = if is_number { label.wrapping_add(0x9e37_79b9) } else { hash.rotate_left(15) };
            // Keys are the same in all rivals, and would make them look alike.
            if !after.starts_with(b"\":") {
                hashes.push(hash);
            }
        }
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes[..hashes.len().min(MOST_WORDS)].into())
    }

    /// The share of words in common, from 0 to 1000.
    pub fn likeness(&self, other: &Self) -> u32 {
        let (mut mine, mut theirs, mut common) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.0.get(mine), other.0.get(theirs)) {
            common += u32::from(a == b);
            mine += usize::from(a <= b);
            theirs += usize::from(b <= a);
        }
        (2000 * common).checked_div((self.0.len() + other.0.len()) as u32).unwrap_or(0)
    }
}
