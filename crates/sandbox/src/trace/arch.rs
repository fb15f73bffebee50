//! All that is particular to the processor, which is x86-64.

use std::io;
use std::ops::Range;

use crate::world::clock::WALL_CLOCK_IDS;
use crate::world::page::{self, ClockCode};

/// How seccomp names this processor's calling convention.
pub const AUDIT_ARCH: u32 = 0xc000_003e;
/// With addresses not randomized, the first file that a program maps ends here, and glibc's loader fills all of it.
pub const LOADER: Range<u64> = 0x7fff_f7fd_f000..0x7fff_f7ff_f000;
const SYSCALL_INSTRUCTION_BYTES: u64 = 2;
const CODE_SEGMENT_64_BIT: u64 = 0x33;

#[derive(Clone, Copy)]
pub struct Registers(libc::user_regs_struct);

impl Registers {
    pub fn of(tid: i32) -> io::Result<Self> {
        // SAFETY: all zeroes is a valid register set, and the kernel writes no more than one.
        unsafe {
            let mut registers = std::mem::zeroed();
            super::tracee::ptrace(libc::PTRACE_GETREGS, tid, 0, &raw mut registers as usize)?;
            Ok(Self(registers))
        }
    }

    pub fn store(&self, tid: i32) -> io::Result<()> {
        // SAFETY: the kernel only reads the register set.
        unsafe { super::tracee::ptrace(libc::PTRACE_SETREGS, tid, 0, &raw const self.0 as usize) }
    }

    pub fn number(&self) -> i64 {
        self.0.orig_rax as i64
    }

    pub fn arguments(&self) -> [u64; 6] {
        [self.0.rdi, self.0.rsi, self.0.rdx, self.0.r10, self.0.r8, self.0.r9]
    }

    pub fn result(&self) -> i64 {
        self.0.rax as i64
    }

    pub fn instruction(&self) -> u64 {
        self.0.rip
    }

    pub fn stack(&self) -> u64 {
        self.0.rsp
    }

    pub fn is_native(&self) -> bool {
        self.0.cs == CODE_SEGMENT_64_BIT
    }

    pub fn with_argument(mut self, index: usize, value: u64) -> Self {
        let set = &mut self.0;
        *[&mut set.rdi, &mut set.rsi, &mut set.rdx, &mut set.r10, &mut set.r8, &mut set.r9][index] = value;
        self
    }

    /// At a call's entry: make another call in its place.
    pub fn calling(mut self, number: i64, arguments: &[u64]) -> Self {
        self.0.orig_rax = number as u64;
        arguments.iter().enumerate().fold(self, |registers, (index, value)| registers.with_argument(index, *value))
    }

    /// At a call's entry: do not make it, and return this.
    pub fn answered(self, result: i64) -> Self {
        self.calling(-1, &[]).returning(result)
    }

    /// At a call's exit.
    pub fn returning(mut self, result: i64) -> Self {
        self.0.rax = result as u64;
        self
    }

    /// At a call's exit, on the registers of its entry: make it again.
    pub fn repeating(mut self) -> Self {
        self.0.rip -= SYSCALL_INSTRUCTION_BYTES;
        self.returning(self.number())
    }

    /// After an exec: run [`boot_code`], which lies at `address`, before the program's first instruction.
    pub fn booting(mut self, address: u64, stack: u64, segment: i32, filter: Option<u64>) -> Self {
        self.0.r13 = filter.unwrap_or(0);
        (self.0.r12, self.0.rip, self.0.rsp) = (self.0.rip, address, stack);
        self.with_argument(0, segment as u64).with_argument(1, page::ADDRESS).with_argument(2, libc::SHM_EXEC as u64)
    }
}

std::arch::global_asm!(
    ".pushsection .rodata",
    ".macro unmoved_label name",
    ".globl \\name",
    ".hidden \\name",
    "\\name:",
    ".endm",
    // Attaches the page, and adds the filter at r13 if there is one. The entry point takes rdx as a function to call
    // at exit, so that must be zero again.
    "unmoved_label unmoved_boot",
    "mov eax, {shmat}",
    "syscall",
    "mov rdx, r13",
    "test edx, edx",
    "jz 8f",
    "mov eax, {seccomp}",
    "mov edi, {set_filter}",
    "mov esi, {filter_flags}",
    "syscall",
    "xor edx, edx",
    "8:",
    "jmp r12",
    ".zero 40 - (. - unmoved_boot)",
    "unmoved_label unmoved_clock_gettime",
    "2:",
    "movabs rcx, {clocks}",
    "inc qword ptr [rcx + 16]",
    "test qword ptr [rcx + 16], {reads_per_report} - 1",
    "jz 4f",
    "mov rax, [rcx + 8]",
    "cmp edi, 31",
    "ja 3f",
    "mov edx, {wall_clock_ids}",
    "bt edx, edi",
    "cmovc rax, [rcx]",
    "3:",
    "xor edx, edx",
    "mov ecx, 1000000000",
    "div rcx",
    "mov [rsi], rax",
    "mov [rsi + 8], rdx",
    "xor eax, eax",
    "ret",
    "4:",
    "mov eax, {clock_gettime}",
    "syscall",
    "ret",
    // Reads the wall clock into r10 (seconds) and rax (nanoseconds), and moves the two arguments to r8 and r9.
    "5:",
    "mov r8, rdi",
    "mov r9, rsi",
    "sub rsp, 16",
    "xor edi, edi",
    "mov rsi, rsp",
    "call 2b",
    "pop r10",
    "pop rax",
    "ret",
    "unmoved_label unmoved_gettimeofday",
    "call 5b",
    "test r8, r8",
    "jz 6f",
    "xor edx, edx",
    "mov ecx, 1000",
    "div rcx",
    "mov [r8], r10",
    "mov [r8 + 8], rax",
    "6:",
    "xor eax, eax",
    "test r9, r9",
    "jz 7f",
    "mov [r9], rax",
    "7:",
    "ret",
    "unmoved_label unmoved_time",
    "call 5b",
    "mov rax, r10",
    "test r8, r8",
    "jz 7b",
    "mov [r8], rax",
    "ret",
    "unmoved_label unmoved_code_end",
    ".purgem unmoved_label",
    ".popsection",
    shmat = const libc::SYS_shmat,
    seccomp = const libc::SYS_seccomp,
    set_filter = const libc::SECCOMP_SET_MODE_FILTER,
    filter_flags = const super::filter::FLAGS,
    clock_gettime = const libc::SYS_clock_gettime,
    clocks = const page::WALL_ADDRESS,
    reads_per_report = const page::READS_PER_REPORT,
    wall_clock_ids = const WALL_CLOCK_IDS,
);

unsafe extern "C" {
    static unmoved_boot: [u8; 0];
    static unmoved_clock_gettime: [u8; 0];
    static unmoved_gettimeofday: [u8; 0];
    static unmoved_time: [u8; 0];
    static unmoved_code_end: [u8; 0];
}

fn between(start: *const [u8; 0], end: *const [u8; 0]) -> &'static [u8] {
    // SAFETY: every caller passes two labels of the read-only block above, in their order.
    unsafe { std::slice::from_raw_parts(start.cast(), end.addr() - start.addr()) }
}

/// A whole number of words long.
pub fn boot_code() -> &'static [u8] {
    between(&raw const unmoved_boot, &raw const unmoved_clock_gettime)
}

pub fn clock_code() -> ClockCode {
    let up_to = |label| between(&raw const unmoved_clock_gettime, label);
    ClockCode {
        bytes: up_to(&raw const unmoved_code_end),
        functions: [
            ("clock_gettime", 0),
            ("gettimeofday", up_to(&raw const unmoved_gettimeofday).len()),
            ("time", up_to(&raw const unmoved_time).len()),
        ],
    }
}
