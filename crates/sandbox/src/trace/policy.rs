//! What happens to each system call: it is traced, refused, or passes untouched. A call that is not named here is
//! newer than this table, and fails as it would on an older kernel. A name that the processor lacks is skipped.

use libc::{AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW, CLOCK_MONOTONIC, CLOCK_REALTIME};

use super::call::Change::*;
use super::call::{AlarmCall, Call, Data, Position, SocketAddress, Timeout, TimerId, Unit, Wait, WaitKind};
use super::filter::Test::{self, Is, IsNot, Masked, NotNull, OutsideLoader, Positive};
use super::place::Place;

pub type Decode = fn([u64; 6]) -> Call;

/// A call's name, the tests of its arguments that must all hold for it to stop, and how to read it.
pub type Traced = (&'static str, &'static [Test], Decode);

const FUTEX_COMMAND: u32 = 0x7f;
const FUTEX_LOCK_PI2: i32 = 13;
const CREAT_FLAGS: i32 = libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC;
const TIMED_OUT: WaitKind = WaitKind::Returning(-libc::ETIMEDOUT as i64);
const TRY_AGAIN: WaitKind = WaitKind::Returning(-libc::EAGAIN as i64);
const NONE_READY: WaitKind = WaitKind::Returning(0);
const TIMESPEC: Timeout = Timeout::Length(Unit::Nanoseconds);

#[rustfmt::skip]
pub const TRACED: &[Traced] = &[
    ("open", &[], |a| Call::Open { place: path(a[0]), flags: a[1] as i32 }),
    ("creat", &[], |a| Call::Open { place: path(a[0]), flags: CREAT_FLAGS }),
    ("openat", &[OutsideLoader], |a| Call::Open { place: at(a[0], a[1], 0), flags: a[2] as i32 }),
    ("stat", &[], |a| Call::Stat { place: path(a[0]), buffer: a[1], extended: false }),
    ("lstat", &[], |a| Call::Stat { place: link(a[0]), buffer: a[1], extended: false }),
    ("fstat", &[OutsideLoader], |a| Call::Stat { place: fd(a[0]), buffer: a[1], extended: false }),
    ("newfstatat", &[OutsideLoader], |a| Call::Stat { place: at(a[0], a[1], a[3]), buffer: a[2], extended: false }),
    ("statx", &[], |a| Call::Stat { place: at(a[0], a[1], a[2]), buffer: a[4], extended: true }),
    ("getdents64", &[], |a| Call::List { fd: a[0] as i32, buffer: a[1], room: a[2] as u32 as usize }),

    ("mkdir", &[], |a| Call::Change(MakeFolder(link(a[0])))),
    ("mkdirat", &[], |a| Call::Change(MakeFolder(entry(a[0], a[1])))),
    ("mknod", &[], |a| Call::Change(MakeNode(link(a[0])))),
    ("mknodat", &[], |a| Call::Change(MakeNode(entry(a[0], a[1])))),
    ("rmdir", &[], |a| Call::Change(Delete(link(a[0])))),
    ("unlink", &[], |a| Call::Change(Delete(link(a[0])))),
    ("unlinkat", &[], |a| Call::Change(Delete(entry(a[0], a[1])))),
    ("rename", &[], |a| Call::Change(Rename { from: link(a[0]), to: link(a[1]), flags: 0 })),
    ("renameat", &[], |a| Call::Change(Rename { from: entry(a[0], a[1]), to: entry(a[2], a[3]), flags: 0 })),
    ("renameat2", &[], |a| Call::Change(Rename { from: entry(a[0], a[1]), to: entry(a[2], a[3]), flags: a[4] as u32 })),
    ("link", &[], |a| Call::Change(Link { existing: link(a[0]), new: link(a[1]) })),
    ("linkat", &[], |a| Call::Change(Link { existing: link_source(a), new: entry(a[2], a[3]) })),
    ("symlink", &[], |a| Call::Change(Symlink(link(a[1])))),
    ("symlinkat", &[], |a| Call::Change(Symlink(entry(a[1], a[2])))),
    ("chmod", &[], |a| Call::Change(Metadata(path(a[0])))),
    ("fchmod", &[], |a| Call::Change(Metadata(fd(a[0])))),
    ("fchmodat", &[], |a| Call::Change(Metadata(at(a[0], a[1], 0)))),
    ("fchmodat2", &[], |a| Call::Change(Metadata(at(a[0], a[1], a[3])))),
    ("chown", &[], |a| Call::Change(Metadata(path(a[0])))),
    ("lchown", &[], |a| Call::Change(Metadata(link(a[0])))),
    ("fchown", &[], |a| Call::Change(Metadata(fd(a[0])))),
    ("fchownat", &[], |a| Call::Change(Metadata(at(a[0], a[1], a[4])))),
    ("fallocate", &[], |a| Call::Change(Metadata(fd(a[0])))),
    ("truncate", &[], |a| Call::Change(Truncate(path(a[0])))),
    ("ftruncate", &[], |a| Call::Change(Truncate(fd(a[0])))),
    ("utime", &[], |a| Call::Change(Times(path(a[0]), times(a[1], Unit::Seconds)))),
    ("utimes", &[], |a| Call::Change(Times(path(a[0]), times(a[1], Unit::Microseconds)))),
    ("futimesat", &[], |a| Call::Change(Times(at(a[0], a[1], 0), times(a[2], Unit::Microseconds)))),
    ("utimensat", &[], |a| Call::Change(Times(at(a[0], a[1], a[3]), times(a[2], Unit::Nanoseconds)))),
    ("setxattr", &[], |a| Call::Change(Attribute(path(a[0]), a[1]))),
    ("lsetxattr", &[], |a| Call::Change(Attribute(link(a[0]), a[1]))),
    ("fsetxattr", &[], |a| Call::Change(Attribute(fd(a[0]), a[1]))),
    ("removexattr", &[], |a| Call::Change(Attribute(path(a[0]), a[1]))),
    ("lremovexattr", &[], |a| Call::Change(Attribute(link(a[0]), a[1]))),
    ("fremovexattr", &[], |a| Call::Change(Attribute(fd(a[0]), a[1]))),
    ("fsync", &[], |a| Call::Change(Sync(fd(a[0])))),
    ("fdatasync", &[], |a| Call::Change(Sync(fd(a[0])))),
    ("flock", &[Masked(1, libc::LOCK_UN as u32, 0)], |a| Call::Change(Lock { place: fd(a[0]), shared: a[1] & 1 == 1 })),

    ("write", &[], |a| write(a[0], buffer(a), Position::Current)),
    ("pwrite64", &[], |a| write(a[0], buffer(a), Position::At(a[3]))),
    ("writev", &[], |a| write(a[0], vectors(a), Position::Current)),
    ("pwritev", &[], |a| write(a[0], vectors(a), Position::At(a[3]))),
    ("pwritev2", &[], |a| write(a[0], vectors(a), if a[3] == u64::MAX { Position::Current } else { Position::At(a[3]) })),
    ("sendfile", &[], |a| write(a[0], Data::Moved, Position::Current)),
    ("copy_file_range", &[], |a| write(a[2], Data::Moved, pointer(a[3]))),
    ("splice", &[], |a| write(a[2], Data::Moved, pointer(a[3]))),
    ("tee", &[], |a| write(a[1], Data::Moved, Position::Current)),
    ("vmsplice", &[], |a| write(a[0], vectors(a), Position::Current)),
    ("mmap", &[Masked(3, (libc::MAP_SHARED | libc::MAP_ANONYMOUS) as u32, libc::MAP_SHARED as u32)], |a| Call::Map { fd: a[4] as i32 }),
    ("msync", &[], |_| Call::FlushMappings),

    ("connect", &[], |a| Call::Connect { fd: a[0] as i32, address: socket_address(a[1], a[2]) }),
    ("bind", &[], |a| Call::Bind { fd: a[0] as i32, address: socket_address(a[1], a[2]) }),
    ("listen", &[], |a| Call::Listen { fd: a[0] as i32 }),
    ("setsockopt", &[Is(1, libc::SOL_SOCKET as u32), Is(2, libc::SO_RCVTIMEO as u32)], |_| Call::SocketTimeout),
    ("setsockopt", &[Is(1, libc::SOL_SOCKET as u32), Is(2, libc::SO_SNDTIMEO as u32)], |_| Call::SocketTimeout),
    ("sendto", &[], |a| Call::Send { fd: a[0] as i32, data: buffer(a), address: socket_address(a[4], a[5]) }),
    ("sendmsg", &[], |a| Call::SendMessages { fd: a[0] as i32, headers: a[1], each: None }),
    ("sendmmsg", &[], |a| Call::SendMessages { fd: a[0] as i32, headers: a[1], each: Some(a[2] as u32 as usize) }),

    ("fork", &[], |_| Call::Clone { flags: 0 }),
    ("vfork", &[], |_| Call::Clone { flags: 0 }),
    ("clone", &[], |a| Call::Clone { flags: a[0] }),
    ("clone3", &[], |a| Call::CloneWithArguments { arguments: a[0] }),
    ("sched_getaffinity", &[], |_| Call::Affinity { sets: false }),
    ("sched_setaffinity", &[], |_| Call::Affinity { sets: true }),
    ("ptrace", &[], |_| Call::Unsupported("it uses ptrace, and a process can have only one tracer")),

    ("getrandom", &[], |a| Call::Random { buffer: a[0], length: a[1] as usize }),
    ("clock_gettime", &[], |a| Call::ReadClock { id: a[0] as i32, buffer: a[1], unit: Unit::Nanoseconds }),
    ("gettimeofday", &[], |a| Call::ReadClock { id: CLOCK_REALTIME, buffer: a[0], unit: Unit::Microseconds }),
    ("time", &[], |a| Call::ReadClock { id: CLOCK_REALTIME, buffer: a[0], unit: Unit::Seconds }),
    ("times", &[], |a| Call::ReadUsage { buffer: a[0], ticks: true }),
    ("getrusage", &[], |a| Call::ReadUsage { buffer: a[1], ticks: false }),

    ("nanosleep", &[], |a| wait(WaitKind::Sleep { remaining: a[1], plain: true }, 0, TIMESPEC)),
    ("clock_nanosleep", &[], clock_nanosleep),
    ("futex", &[NotNull(3), Masked(1, FUTEX_COMMAND, libc::FUTEX_WAIT as u32)], futex),
    ("futex", &[NotNull(3), Masked(1, FUTEX_COMMAND, libc::FUTEX_WAIT_BITSET as u32)], futex),
    ("futex", &[NotNull(3), Masked(1, FUTEX_COMMAND, libc::FUTEX_WAIT_REQUEUE_PI as u32)], futex),
    ("futex", &[NotNull(3), Masked(1, FUTEX_COMMAND, libc::FUTEX_LOCK_PI as u32)], futex),
    ("futex", &[NotNull(3), Masked(1, FUTEX_COMMAND, FUTEX_LOCK_PI2 as u32)], futex),
    ("select", &[NotNull(4)], |_| wait(WaitKind::Select, 4, Timeout::Length(Unit::Microseconds))),
    ("pselect6", &[NotNull(4)], |_| wait(WaitKind::Select, 4, TIMESPEC)),
    ("poll", &[Positive(2)], |_| wait(NONE_READY, 2, Timeout::Milliseconds)),
    ("ppoll", &[NotNull(2)], |_| wait(NONE_READY, 2, TIMESPEC)),
    ("epoll_wait", &[Positive(3)], |_| wait(NONE_READY, 3, Timeout::Milliseconds)),
    ("epoll_pwait", &[Positive(3)], |_| wait(NONE_READY, 3, Timeout::Milliseconds)),
    ("epoll_pwait2", &[NotNull(3)], |_| wait(NONE_READY, 3, TIMESPEC)),
    ("rt_sigtimedwait", &[NotNull(2)], |_| wait(TRY_AGAIN, 2, TIMESPEC)),
    ("semtimedop", &[NotNull(3)], |_| wait(TRY_AGAIN, 3, TIMESPEC)),
    ("mq_timedsend", &[NotNull(4)], |_| wait(TIMED_OUT, 4, Timeout::Until(CLOCK_REALTIME))),
    ("mq_timedreceive", &[NotNull(4)], |_| wait(TIMED_OUT, 4, Timeout::Until(CLOCK_REALTIME))),

    ("alarm", &[], |a| Call::Alarm(AlarmCall::Seconds(i64::from(a[0] as u32)))),
    ("setitimer", &[Is(0, libc::ITIMER_REAL as u32)], |a| set_timer(TimerId::Real, 0, a[1], a[2])),
    ("getitimer", &[Is(0, libc::ITIMER_REAL as u32)], |a| get_timer(TimerId::Real, a[1])),
    ("timer_create", &[], |a| Call::Alarm(AlarmCall::Create { clock: a[0] as i32, event: a[1], id: a[2] })),
    ("timer_settime", &[], |a| set_timer(TimerId::Posix(a[0] as i32), a[1], a[2], a[3])),
    ("timer_gettime", &[], |a| get_timer(TimerId::Posix(a[0] as i32), a[1])),
    ("timer_delete", &[], |a| Call::Alarm(AlarmCall::Delete(a[0] as i32))),
    ("timerfd_settime", &[], |a| set_timer(TimerId::Descriptor(a[0] as i32), a[1], a[2], a[3])),
    ("timerfd_gettime", &[], |a| get_timer(TimerId::Descriptor(a[0] as i32), a[1])),
];

/// Traced only in a process that has opened a source of randomness, since a stop for every read would cost too much.
pub const TRACED_READS: &[Traced] = &[
    ("read", &[IsNot(2, 0)], |a| Call::Read { fd: a[0] as i32, data: buffer(a) }),
    ("pread64", &[IsNot(2, 0)], |a| Call::Read { fd: a[0] as i32, data: buffer(a) }),
    ("readv", &[], |a| Call::Read { fd: a[0] as i32, data: vectors(a) }),
];

/// These fail with the error beside them, and programs fall back on calls that are traced.
pub const REFUSED: &[(&str, &[Test], i32)] = &[
    // Writes made through a ring or a queue never pass the filter.
    ("io_uring_setup io_uring_enter io_uring_register", &[], libc::ENOSYS),
    ("io_setup io_destroy io_submit io_cancel io_getevents io_pgetevents", &[], libc::ENOSYS),
    // Other spellings of calls that are traced.
    ("openat2 open_by_handle_at getdents futex_waitv futex_wait", &[], libc::ENOSYS),
    // Sharing another file's blocks would copy it without a write.
    ("ioctl", &[Is(1, libc::FICLONE as u32)], libc::EOPNOTSUPP),
    ("ioctl", &[Is(1, libc::FICLONERANGE as u32)], libc::EOPNOTSUPP),
    // These act on the whole machine.
    ("settimeofday clock_settime clock_adjtime adjtimex reboot kexec_load kexec_file_load acct", &[], libc::EPERM),
    ("swapon swapoff init_module finit_module delete_module iopl ioperm syslog quotactl quotactl_fd", &[], libc::EPERM),
    // The kernel has dropped these, or never had them.
    (
        "uselib ustat sysfs _sysctl create_module get_kernel_syms query_module nfsservctl getpmsg putpmsg",
        &[],
        libc::ENOSYS,
    ),
    ("afs_syscall tuxcall security vserver lookup_dcookie epoll_ctl_old epoll_wait_old", &[], libc::ENOSYS),
];

/// These leave nothing that outlives the sandbox, or are seen through a ptrace event (the `exec` and `exit` families).
/// So does a traced or refused call whose tests do not hold.
pub const PASSED: &str = "
    read pread64 readv preadv preadv2 readahead close close_range lseek ioctl fcntl dup dup2 dup3 pipe pipe2
    access faccessat faccessat2 readlink readlinkat getcwd chdir fchdir chroot umask statfs fstatfs fadvise64 cachestat
    getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr name_to_handle_at sync syncfs sync_file_range
    memfd_create memfd_secret eventfd eventfd2 signalfd signalfd4 timerfd_create timer_getoverrun clock_getres
    epoll_create epoll_create1 epoll_ctl inotify_init inotify_init1 inotify_add_watch inotify_rm_watch
    fanotify_init fanotify_mark

    mprotect munmap brk mremap mincore madvise process_madvise mlock mlock2 munlock mlockall munlockall membarrier
    remap_file_pages mbind set_mempolicy set_mempolicy_home_node get_mempolicy migrate_pages move_pages userfaultfd
    pkey_mprotect pkey_alloc pkey_free map_shadow_stack process_vm_readv process_vm_writev process_mrelease

    socket socketpair accept accept4 recvfrom recvmsg recvmmsg shutdown getsockname getpeername getsockopt
    shmget shmat shmctl shmdt semget semop semctl msgget msgsnd msgrcv msgctl mq_open mq_unlink mq_notify mq_getsetattr
    futex_wake futex_requeue set_robust_list get_robust_list set_tid_address rseq restart_syscall

    execve execveat exit exit_group wait4 waitid kill tkill tgkill pause pidfd_open pidfd_getfd pidfd_send_signal kcmp
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigqueueinfo rt_tgsigqueueinfo rt_sigsuspend sigaltstack
    getpid gettid getppid getpgrp getpgid setpgid getsid setsid vhangup
    getuid geteuid getgid getegid getgroups getresuid getresgid capget capset
    setuid setgid setreuid setregid setgroups setresuid setresgid setfsuid setfsgid
    getrlimit setrlimit prlimit64 sysinfo uname getcpu getpriority setpriority ioprio_get ioprio_set
    sched_yield sched_setparam sched_getparam sched_setscheduler sched_getscheduler sched_get_priority_max
    sched_get_priority_min sched_rr_get_interval sched_setattr sched_getattr
    prctl arch_prctl personality modify_ldt set_thread_area get_thread_area seccomp bpf perf_event_open
    add_key request_key keyctl landlock_create_ruleset landlock_add_rule landlock_restrict_self
    lsm_get_self_attr lsm_set_self_attr lsm_list_modules

    unshare setns sethostname setdomainname mount umount2 pivot_root open_tree move_mount mount_setattr
    fsopen fsconfig fsmount fspick statmount listmount
";

fn at(folder: u64, name: u64, flags: u64) -> Place {
    Place { folder: folder as i32, name, flags: flags as i32 }
}

fn path(name: u64) -> Place {
    at(libc::AT_FDCWD as u64, name, 0)
}

/// The entry of a folder itself, not what a link there points to.
fn entry(folder: u64, name: u64) -> Place {
    at(folder, name, AT_SYMLINK_NOFOLLOW as u64)
}

fn link(name: u64) -> Place {
    entry(libc::AT_FDCWD as u64, name)
}

fn fd(number: u64) -> Place {
    at(number, 0, libc::AT_EMPTY_PATH as u64)
}

fn link_source(a: [u64; 6]) -> Place {
    at(a[0], a[1], if a[4] as i32 & AT_SYMLINK_FOLLOW == 0 { a[4] | AT_SYMLINK_NOFOLLOW as u64 } else { a[4] })
}

fn times(address: u64, unit: Unit) -> Option<(u64, Unit)> {
    (address != 0).then_some((address, unit))
}

fn write(fd: u64, data: Data, position: Position) -> Call {
    Call::Write { fd: fd as i32, data, position }
}

fn buffer(a: [u64; 6]) -> Data {
    Data::Buffer { address: a[1], length: a[2] as usize }
}

fn vectors(a: [u64; 6]) -> Data {
    Data::Vectors { address: a[1], count: a[2] as usize }
}

fn pointer(address: u64) -> Position {
    if address == 0 { Position::Current } else { Position::Pointer(address) }
}

fn socket_address(address: u64, length: u64) -> SocketAddress {
    SocketAddress { address, length: length as u32 as usize }
}

fn wait(kind: WaitKind, argument: usize, timeout: Timeout) -> Call {
    Call::Wait(Wait { kind, argument, timeout })
}

fn clock_nanosleep(a: [u64; 6]) -> Call {
    match a[1] as i32 & libc::TIMER_ABSTIME {
        0 => wait(WaitKind::Sleep { remaining: a[3], plain: false }, 2, TIMESPEC),
        _ => wait(WaitKind::Sleep { remaining: 0, plain: false }, 2, Timeout::Until(a[0] as i32)),
    }
}

fn futex(a: [u64; 6]) -> Call {
    let operation = a[1] as i32;
    let until =
        Timeout::Until(if operation & libc::FUTEX_CLOCK_REALTIME == 0 { CLOCK_MONOTONIC } else { CLOCK_REALTIME });
    match operation & FUTEX_COMMAND as i32 {
        libc::FUTEX_WAIT => wait(WaitKind::Futex, 3, TIMESPEC),
        libc::FUTEX_WAIT_BITSET => wait(WaitKind::Futex, 3, until),
        libc::FUTEX_LOCK_PI => wait(WaitKind::PriorityLock, 3, Timeout::Until(CLOCK_REALTIME)),
        _ => wait(WaitKind::PriorityLock, 3, until),
    }
}

fn set_timer(timer: TimerId, flags: u64, new: u64, old: u64) -> Call {
    Call::Alarm(AlarmCall::Set { timer, absolute: flags as i32 & libc::TIMER_ABSTIME != 0, new, old })
}

fn get_timer(timer: TimerId, buffer: u64) -> Call {
    Call::Alarm(AlarmCall::Get { timer, buffer })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_system_call_has_a_policy_and_every_policy_a_system_call() {
        let traced = TRACED.iter().chain(TRACED_READS).map(|(name, ..)| *name);
        let refused = REFUSED.iter().flat_map(|(names, ..)| names.split_whitespace());
        let mut named: Vec<&str> = traced.chain(refused).chain(PASSED.split_whitespace()).collect();
        let mut known: Vec<&str> = (0..1024).filter_map(syscalls::Sysno::new).map(|call| call.name()).collect();
        named.sort_unstable();
        named.dedup();
        known.sort_unstable();
        assert_eq!(named, known);
    }
}
