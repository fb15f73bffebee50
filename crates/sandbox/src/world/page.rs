//! Memory that the tracer shares with every program: a stand-in for the vDSO, the clocks that it reads, and room for
//! arguments that the tracer substitutes.
//!
//! It is a System V segment because attaching one takes a single call and no descriptor or path.

use std::io;
use std::sync::atomic::{AtomicI64, Ordering};

use goblin::elf::Elf;
use goblin::elf::section_header::SHT_DYNSYM;
use goblin::elf64::header::Header;
use goblin::elf64::sym::Sym;

use super::{Nanos, timespec};

/// Where programs see the page: clear of Go's arenas and the sanitizers' shadow memory.
pub const ADDRESS: u64 = 0x7ff0_0000_0000;
const CODE: usize = 0x8000;
const CLOCKS: usize = 0x9000;
const CONSTANTS: usize = 0xa000;
const SCRATCH: usize = 0xb000;
const SIZE: usize = 0x10000;

pub const WALL_ADDRESS: u64 = ADDRESS + CLOCKS as u64;
pub const CONSTANTS_ADDRESS: u64 = ADDRESS + CONSTANTS as u64;
/// One clock read in this many goes to the tracer, which is how it learns of a busy loop.
pub const READS_PER_REPORT: i64 = 1024;

/// The processor's code knows this layout.
#[repr(C)]
pub struct Clocks {
    pub wall: AtomicI64,
    pub monotonic: AtomicI64,
    pub reads: AtomicI64,
}

/// Machine code for the vDSO's clock functions, and where in it each one starts.
pub struct ClockCode {
    pub bytes: &'static [u8],
    pub functions: [(&'static str, usize); 3],
}

pub struct Page {
    pub id: i32,
    memory: *mut u8,
    next_scratch: usize,
}

impl Page {
    pub fn new(code: &ClockCode, constants: &[u8]) -> io::Result<Self> {
        // SAFETY: plain calls with no pointers. The segment lives on while attached, and this process never detaches.
        let (id, memory) = unsafe {
            let id = libc::shmget(libc::IPC_PRIVATE, SIZE, 0o777);
            (id, libc::shmat(id, std::ptr::null(), 0))
        };
        if memory as isize == -1 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: as above.
        unsafe { libc::shmctl(id, libc::IPC_RMID, std::ptr::null_mut()) };
        let page = Self { id, memory: memory.cast(), next_scratch: SCRATCH };
        page.put(0, &patched_vdso(code)?);
        page.put(CODE, code.bytes);
        page.put(CONSTANTS, constants);
        Ok(page)
    }

    fn put(&self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= SIZE);
        // SAFETY: the range lies in the segment, and no reference into these parts of it exists.
        unsafe { self.memory.add(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    pub fn clocks(&self) -> &Clocks {
        // SAFETY: the offset is aligned and in the segment, and atomics may be shared with other processes.
        unsafe { &*self.memory.add(CLOCKS).cast() }
    }

    pub fn set_clocks(&self, wall: Nanos, monotonic: Nanos) {
        self.clocks().wall.store(wall, Ordering::SeqCst);
        self.clocks().monotonic.store(monotonic, Ordering::SeqCst);
        self.clocks().reads.store(0, Ordering::SeqCst);
    }

    /// The address of a `timespec` that holds `time` until over a thousand more have been asked for.
    pub fn lend_timespec(&mut self, time: Nanos) -> u64 {
        let offset = self.next_scratch;
        self.put(offset, timespec(time).map(i64::to_ne_bytes).as_flattened());
        self.next_scratch = if offset + 16 == SIZE { SCRATCH } else { offset + 16 };
        ADDRESS + offset as u64
    }

    pub fn holds(address: u64) -> bool {
        (ADDRESS..ADDRESS + SIZE as u64).contains(&address)
    }
}

/// A copy of the kernel's vDSO in which the clock functions are ours and the others are gone, so that runtimes make
/// real calls in their place.
fn patched_vdso(code: &ClockCode) -> io::Result<Vec<u8>> {
    // SAFETY: `getauxval` only reads this process's auxiliary vector.
    let start = unsafe { libc::getauxval(libc::AT_SYSINFO_EHDR) } as *const Header;
    if start.is_null() {
        return Err(io::Error::other("the kernel has no vDSO"));
    }
    // SAFETY: the kernel maps the whole image, which ends with its section headers.
    let original = unsafe {
        let size = (*start).e_shoff as usize + usize::from((*start).e_shnum * (*start).e_shentsize);
        std::slice::from_raw_parts(start.cast::<u8>(), size)
    };
    let elf = Elf::parse(original).map_err(io::Error::other)?;
    let table = elf.section_headers.iter().find(|section| section.sh_type == SHT_DYNSYM);
    let table =
        table.filter(|_| original.len() <= CODE).ok_or_else(|| io::Error::other("the vDSO is of an unknown form"))?;
    let mut image = original.to_vec();
    for (index, symbol) in elf.dynsyms.iter().enumerate().filter(|(_, symbol)| symbol.is_function()) {
        let name = elf.dynstrtab.get_at(symbol.st_name).unwrap_or_default();
        let plain = name.trim_start_matches("__vdso_").trim_start_matches("__kernel_");
        let entry = &mut image[table.sh_offset as usize + index * size_of::<Sym>()..][..size_of::<Sym>()];
        match code.functions.iter().find(|(ours, _)| *ours == plain) {
            Some((_, offset)) => {
                entry[std::mem::offset_of!(Sym, st_value)..][..8].copy_from_slice(&(CODE + offset).to_ne_bytes());
            }
            None => entry.fill(0),
        }
    }
    Ok(image)
}
