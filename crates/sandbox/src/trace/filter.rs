//! Compiles the policy into a seccomp program, so that only the calls that matter stop.

use std::collections::{BTreeMap, HashMap};
use std::io;

use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JA, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, sock_filter};
use libc::{SECCOMP_RET_ALLOW, SECCOMP_RET_ERRNO, SECCOMP_RET_TRACE};
use syscalls::Sysno;

use super::arch::{AUDIT_ARCH, LOADER};
use super::policy::{Decode, PASSED, REFUSED, TRACED, TRACED_READS, Traced};
use crate::world::page::CONSTANTS_ADDRESS;

/// A test of the argument with this index. All but `NotNull` look at its lower half.
#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    Is(u32, u32),
    IsNot(u32, u32),
    /// The argument, a mask, and what must be left under it.
    Masked(u32, u32, u32),
    NotNull(u32),
    Positive(u32),
    /// The call does not come from where glibc's loader lies. The loader only reads libraries, and its calls are a
    /// third of all that a small program would stop for.
    OutsideLoader,
}

/// Leaves the processor's speculation alone: the sandbox guards against accidents, and the mitigation is slow.
pub const FLAGS: u64 = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
const UNKNOWN: u32 = SECCOMP_RET_ERRNO | libc::ENOSYS as u32;

/// Where a process finds the filters that the tracer may have it add: of reads, and of calls from the loader's place.
pub const READS_FILTER: u64 = CONSTANTS_ADDRESS;
pub const LOADER_FILTER: u64 = CONSTANTS_ADDRESS + 2048;

/// For one call: the first action whose tests hold applies, else the call passes.
type Rules = Vec<(&'static [Test], u32)>;

pub struct Filters {
    main: Vec<sock_filter>,
    reads: Vec<sock_filter>,
    loader: Vec<sock_filter>,
    pub decoders: HashMap<i64, Decode>,
}

impl Filters {
    pub fn compile() -> Self {
        let numbers: HashMap<&str, u32> =
            (0..1024).filter_map(Sysno::new).map(|call| (call.name(), call.id() as u32)).collect();
        let numbered = |names: &'static str| names.split_whitespace().filter_map(|name| numbers.get(name).copied());
        let mut decoders = HashMap::new();
        let mut trace = |table: &[Traced]| {
            let mut calls = BTreeMap::<u32, Rules>::new();
            for &(name, tests, decode) in table {
                for number in numbered(name) {
                    calls.entry(number).or_default().push((tests, SECCOMP_RET_TRACE));
                    decoders.insert(i64::from(number), decode);
                }
            }
            calls
        };
        let (mut main, reads) = (trace(TRACED), trace(TRACED_READS));
        let exempt = main.iter().filter(|(_, rules)| rules[0].0.contains(&Test::OutsideLoader));
        let loader = exempt.map(|(number, _)| (*number, vec![(&[][..], SECCOMP_RET_TRACE)])).collect();
        for &(names, tests, error) in REFUSED {
            for number in numbered(names) {
                main.entry(number).or_default().push((tests, SECCOMP_RET_ERRNO | error as u32));
            }
        }
        for number in numbered(PASSED) {
            main.entry(number).or_default();
        }
        let [reads, loader] = [reads, loader].map(|calls| program(&calls, SECCOMP_RET_ALLOW));
        Self { main: program(&main, UNKNOWN), reads, loader, decoders }
    }

    /// The page's constants: each filter as a `sock_fprog` followed by its instructions.
    pub fn in_memory(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (address, filter) in [(READS_FILTER, &self.reads), (LOADER_FILTER, &self.loader)] {
            bytes.resize((address - CONSTANTS_ADDRESS) as usize, 0);
            bytes.extend([filter.len() as u64, address + 16].map(u64::to_ne_bytes).concat());
            for instruction in filter {
                bytes.extend(instruction.code.to_ne_bytes());
                bytes.extend([instruction.jt, instruction.jf]);
                bytes.extend(instruction.k.to_ne_bytes());
            }
        }
        bytes
    }

    pub fn install_main(&self) -> io::Result<()> {
        rustix::thread::set_no_new_privs(true)?;
        let program = libc::sock_fprog { len: self.main.len() as u16, filter: self.main.as_ptr().cast_mut() };
        // SAFETY: the kernel copies the program, which is valid for the call.
        let result = unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, FLAGS, &program) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}

fn program(calls: &BTreeMap<u32, Rules>, otherwise: u32) -> Vec<sock_filter> {
    // Neighbouring numbers with the same treatment form one range.
    let unlisted: Rules = vec![(&[], otherwise)];
    let mut ranges: Vec<(u32, &Rules)> = Vec::new();
    for number in 0..=calls.keys().last().map_or(0, |last| last + 1) {
        let rules = calls.get(&number).unwrap_or(&unlisted);
        if ranges.last().is_none_or(|(_, previous)| *previous != rules) {
            ranges.push((number, rules));
        }
    }
    let mut program = vec![load(4), jump(BPF_JEQ, AUDIT_ARCH, 1, 0), statement(BPF_RET, UNKNOWN), load(0)];
    program.extend(search(&ranges));
    program
}

/// A binary search, which also keeps short the kernel's walk over every number when the filter is installed.
fn search(ranges: &[(u32, &Rules)]) -> Vec<sock_filter> {
    if let [(_, rules)] = ranges {
        return decide(rules);
    }
    let (low, high) = ranges.split_at(ranges.len() / 2);
    let below = search(low);
    let branch = match u8::try_from(below.len()) {
        Ok(length) => vec![jump(BPF_JGE, high[0].0, length, 0)],
        Err(_) => vec![jump(BPF_JGE, high[0].0, 0, 1), statement(BPF_JMP | BPF_JA, below.len() as u32)],
    };
    [branch, below, search(high)].concat()
}

fn decide(rules: &Rules) -> Vec<sock_filter> {
    let mut code = Vec::new();
    for (tests, action) in rules {
        // Built from the end, since a test that fails jumps over all that follows it in the rule.
        let mut rule = vec![statement(BPF_RET, *action)];
        for test in tests.iter().rev() {
            rule = [check(*test, rule.len() as u8), rule].concat();
        }
        code.extend(rule);
        if tests.is_empty() {
            return code;
        }
    }
    code.push(statement(BPF_RET, SECCOMP_RET_ALLOW));
    code
}

fn check(test: Test, skip: u8) -> Vec<sock_filter> {
    let (low, high) = (|index| load(16 + 8 * index), |index| load(20 + 8 * index));
    match test {
        Test::Is(index, value) => vec![low(index), jump(BPF_JEQ, value, 0, skip)],
        Test::IsNot(index, value) => vec![low(index), jump(BPF_JEQ, value, skip, 0)],
        Test::Masked(index, mask, value) => {
            vec![low(index), statement(BPF_ALU | BPF_AND | BPF_K, mask), jump(BPF_JEQ, value, 0, skip)]
        }
        Test::NotNull(index) => vec![low(index), jump(BPF_JEQ, 0, 0, 2), high(index), jump(BPF_JEQ, 0, skip, 0)],
        Test::OutsideLoader => vec![
            load(12),
            jump(BPF_JEQ, (LOADER.start >> 32) as u32, 0, 3),
            load(8),
            jump(BPF_JGE, LOADER.start as u32, 0, 1),
            jump(BPF_JGE, LOADER.end as u32, 0, skip),
        ],
        Test::Positive(index) => vec![low(index), jump(BPF_JEQ, 0, skip + 1, 0), jump(BPF_JGE, 1 << 31, skip, 0)],
    }
}

/// Loads a word of `seccomp_data`: the call's number, the architecture, the instruction's address, the arguments.
fn load(offset: u32) -> sock_filter {
    statement(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

fn jump(comparison: u32, k: u32, jt: u8, jf: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | comparison | BPF_K) as u16, jt, jf, k }
}
