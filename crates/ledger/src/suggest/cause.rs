//! What a varying piece of text most likely is.

use std::fmt;
use std::sync::LazyLock;

use regex::RegexSet;

/// Displays as a phrase that completes "likely cause: …".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    Duration,
    Timestamp,
    Address,
    RandomId,
    Port,
    Memory,
    ProcessId,
    /// The same events or lines come in another order.
    Order,
    /// An event, a line or a field is there in one run only.
    Occurrence,
    /// So much of one event varies that masks would leave little of it.
    Many,
    Unknown,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Duration => "a measured duration",
            Self::Timestamp => "a timestamp",
            Self::Address => "a memory address",
            Self::RandomId => "a random id",
            Self::Port => "a port that the system picked",
            Self::Memory => "a figure for memory use",
            Self::ProcessId => "a process or thread id",
            Self::Order => "an order that is not fixed, as when threads or processes race",
            Self::Occurrence => "something that happens in one run and not in the next, as in a race or a retry",
            Self::Many => "data that differs throughout from run to run",
            Self::Unknown => "a value from outside the frozen world",
        })
    }
}

/// Tried in order on the varying token, between NUL characters, with the text around it.
const SIGNS: [(Cause, &str); 12] = [
    (Cause::RandomId, r"\x00[0-9a-f]{8}-[0-9a-f]{4}-"),
    (Cause::Timestamp, r"\x00(?:\d{4}-\d\d-\d\d|\d\d?:\d\d:\d\d|1\d{9}(?:\d{3}){0,3}(?:\.\d+)?\x00)"),
    (Cause::Address, r"\x000x|@\x00[0-9a-f]{5,}\x00"),
    (Cause::Duration, r"\x00[\d.]+\x00? ?(?:[nmu]?s|(?u:[µμ])s|m?secs?|(?:nano|micro|milli)?seconds?|min(?:ute)?s?)\b"),
    (Cause::Memory, r"\x00[\d.]+\x00? ?[kmg]i?b\b"),
    (Cause::Port, r"(?:\bport[ :=\x22]*|(?:localhost|\d\.\d+|\]):)\x00\d+\x00"),
    (Cause::ProcessId, r"\b(?:p?pid|tid|process|thread)[ :=#\x22-]*\x00\d"),
    (Cause::Memory, r"(?:rss|mem|heap|alloc)[ -~]{0,16}\x00\d"),
    (Cause::Duration, r"(?:took|elapsed|duration|latency|time|cpu|\breal|\bsys)[ -/:-~\t]{0,12}\x00\d"),
    (
        Cause::RandomId,
        r"\x00[\w+/=-]*(?:\d[a-z]|[a-z]\d)[\w+/=-]{4,}\x00|\x00[\w+/=-]{4,}(?:\d[a-z]|[a-z]\d)[\w+/=-]*\x00",
    ),
    (Cause::RandomId, r"(?:id|token|nonce|te?mp|random)[ :=#\x22_./-]*\x00"),
    (Cause::RandomId, r"\x00(?:\d{6,}|0\.\d{10,})\x00"),
];

impl Cause {
    pub(super) fn judge(before: &str, token: &str, after: &str) -> Self {
        static SET: LazyLock<RegexSet> = LazyLock::new(|| {
            RegexSet::new(SIGNS.iter().map(|(_, sign)| format!("(?i-u){sign}"))).expect("the signs are valid")
        });
        let first = SET.matches(&format!("{before}\0{token}\0{after}")).into_iter().next();
        first.map_or(Self::Unknown, |index| SIGNS[index].0)
    }
}
