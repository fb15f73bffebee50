//! How much two payloads have in common.

/// Of a longer payload, the words with the smallest hashes serve as a sample.
const MOST_WORDS: usize = 128;

/// For each of many payloads, the sorted hashes of the words in its values.
pub(super) struct Words {
    hashes: Vec<u32>,
    /// Where each payload's hashes start, and where the last one's end.
    bounds: Vec<usize>,
}

impl Words {
    pub fn new<'a>(payloads: impl Iterator<Item = &'a str>) -> Self {
        let mut words = Self { hashes: Vec::new(), bounds: vec![0] };
        let mut hashes = Vec::new();
        for json in payloads {
            hash_words(json, &mut hashes);
            words.hashes.append(&mut hashes);
            words.bounds.push(words.hashes.len());
        }
        words
    }

    /// The share of words that two of the payloads have in common, from 0 to 1000.
    pub fn likeness(&self, one: usize, other: usize) -> u32 {
        let [one, other] = [one, other].map(|place| &self.hashes[self.bounds[place]..self.bounds[place + 1]]);
        let (mut in_one, mut in_other, mut common) = (0, 0, 0);
        while let (Some(a), Some(b)) = (one.get(in_one), other.get(in_other)) {
            common += u32::from(a == b);
            in_one += usize::from(a <= b);
            in_other += usize::from(b <= a);
        }
        (2000 * common).checked_div((one.len() + other.len()) as u32).unwrap_or(0)
    }
}

fn hash_words(json: &str, hashes: &mut Vec<u32>) {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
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
    hashes.truncate(MOST_WORDS);
}
