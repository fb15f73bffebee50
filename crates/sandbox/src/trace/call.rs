//! System calls with their many spellings folded into one: `open`, `creat` and `openat` are all [`Call::Open`].

use super::place::Place;

pub enum Call {
    Open {
        place: Place,
        flags: i32,
    },
    Stat {
        place: Place,
        buffer: u64,
        extended: bool,
    },
    List {
        fd: i32,
        buffer: u64,
        room: usize,
    },
    Change(Change),
    Write {
        fd: i32,
        data: Data,
        position: Position,
    },
    Map {
        fd: i32,
    },
    FlushMappings,

    Connect {
        fd: i32,
        address: SocketAddress,
    },
    Bind {
        fd: i32,
        address: SocketAddress,
    },
    SocketTimeout,
    Listen {
        fd: i32,
    },
    Send {
        fd: i32,
        data: Data,
        address: SocketAddress,
    },
    /// `each` is set for the call that takes several messages, and then it is their number.
    SendMessages {
        fd: i32,
        headers: u64,
        each: Option<usize>,
    },

    Clone {
        flags: u64,
    },
    Affinity {
        sets: bool,
    },
    CloneWithArguments {
        arguments: u64,
    },

    Random {
        buffer: u64,
        length: usize,
    },
    Read {
        fd: i32,
        data: Data,
    },
    ReadClock {
        id: i32,
        buffer: u64,
        unit: Unit,
    },
    /// Processor time and other resources used. With `ticks`, the call also returns the monotonic time.
    ReadUsage {
        buffer: u64,
        ticks: bool,
    },
    Wait(Wait),
    Alarm(AlarmCall),

    /// The call would work outside and cannot here.
    Unsupported(&'static str),
}

/// A change to a file that carries no content.
pub enum Change {
    MakeFolder(Place),
    MakeNode(Place),
    Delete(Place),
    Rename {
        from: Place,
        to: Place,
        flags: u32,
    },
    Link {
        existing: Place,
        new: Place,
    },
    Symlink(Place),
    /// The mode, the owner or the size: what changed is told by looking before and after.
    Metadata(Place),
    Truncate(Place),
    Times(Place, Option<(u64, Unit)>),
    Attribute(Place, u64),
    Sync(Place),
    Lock {
        place: Place,
        shared: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Data {
    Buffer {
        address: u64,
        length: usize,
    },
    Vectors {
        address: u64,
        count: usize,
    },
    /// The kernel moves the bytes itself, so they are read back from where they went.
    Moved,
}

#[derive(Clone, Copy)]
pub enum Position {
    Current,
    At(u64),
    /// The address of the offset, which the call advances.
    Pointer(u64),
}

#[derive(Clone, Copy)]
pub struct SocketAddress {
    pub address: u64,
    pub length: usize,
}

/// How a time is laid out in memory: seconds alone, or with a fraction.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Seconds,
    Microseconds,
    Nanoseconds,
}

#[derive(Clone, Copy)]
pub struct Wait {
    pub kind: WaitKind,
    /// Which argument holds the timeout.
    pub argument: usize,
    pub timeout: Timeout,
}

#[derive(Clone, Copy)]
pub enum Timeout {
    Milliseconds,
    Length(Unit),
    /// A `timespec` on the clock with this id.
    Until(i32),
}

#[derive(Clone, Copy, PartialEq)]
pub enum WaitKind {
    /// The address for the time left, and whether this is the plain `nanosleep` that Go's runtime uses.
    Sleep {
        remaining: u64,
        plain: bool,
    },
    Futex,
    /// Cannot be interrupted, so it takes real time.
    PriorityLock,
    Select,
    /// Any other call, with what it returns when the time is up.
    Returning(i64),
}

pub enum AlarmCall {
    Seconds(i64),
    Set { timer: TimerId, absolute: bool, new: u64, old: u64 },
    Get { timer: TimerId, buffer: u64 },
    Create { clock: i32, event: u64, id: u64 },
    Delete(i32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TimerId {
    /// The one behind `alarm` and `setitimer`.
    Real,
    Posix(i32),
    Descriptor(i32),
}
