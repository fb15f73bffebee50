//! A new program image: tells what it is, and freezes its world before its first instruction.

use std::collections::HashMap;
use std::ffi::{CStr, OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::rc::Rc;

use super::processes::Thread;
use super::tracee::Tracee;
use super::{Caller, Fault, Tracer, arch, filter, place};
use crate::launcher::{Invocation, Launch, SHELLS};
use crate::world::file_times::TieBreak;
use crate::world::page;
use crate::{Act, Failure};

/// Programs that decide what to rebuild by the times of files.
const BUILD_TOOLS: [&str; 5] = ["make", "gmake", "ninja", "cargo", "cmake"];
/// The kernel's own limit on arguments and environment together.
const LARGEST_STACK: usize = 8 << 20;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Runtime {
    Go,
    Java,
    Node,
    BuildTool,
    #[default]
    Other,
}

/// For each executable seen so far, by device and inode: its runtime, and whether glibc's loader starts it.
#[derive(Default)]
pub struct Programs(HashMap<(u64, u64), (Runtime, bool)>);

impl Programs {
    fn inspect(&mut self, executable: &Path, identity: (u64, u64)) -> io::Result<(Runtime, bool)> {
        if let Some(known) = self.0.get(&identity) {
            return Ok(*known);
        }
        let path = fs::read_link(executable)?;
        let name = path.file_name().unwrap_or_default();
        let mut head = Vec::new();
        // A program may be executable and not readable.
        File::open(executable).and_then(|file| file.take(4096).read_to_end(&mut head)).ok();
        // Go's linker puts the build id in a note of type 4 at the start of the file.
        let runtime = if head.windows(8).any(|bytes| bytes == b"\x04\0\0\0Go\0\0") {
            Runtime::Go
        } else if name == "node" || name == "nodejs" {
            Runtime::Node
        } else if BUILD_TOOLS.iter().any(|tool| name == *tool) {
            Runtime::BuildTool
        } else if path.ancestors().nth(2).is_some_and(|home| home.join("lib/libjava.so").exists()) {
            Runtime::Java
        } else {
            Runtime::Other
        };
        let uses_glibc = head.windows(9).any(|bytes| bytes == b"/ld-linux");
        Ok(*self.0.entry(identity).or_insert((runtime, uses_glibc)))
    }
}

impl Tracer<'_, '_> {
    pub(super) fn on_exec(&mut self, tracee: Tracee) -> Result<(), Fault> {
        // Any thread may exec. It then takes the place of the first one.
        self.forget_thread(tracee.other_thread()?)?;
        self.forget_thread(tracee)?;
        self.threads.insert(tracee, Thread::new(tracee.0));
        let caller = Caller { tracee, pid: tracee.0, registers: tracee.registers()? };
        if !caller.registers.is_native() {
            return Failure::Unsupported("it starts a 32-bit program".into()).fatal();
        }
        self.flush_mappings_of(caller.pid)?;

        let mut stack = Stack::read(tracee, caller.registers.stack())?;
        let executable = tracee.proc("exe");
        let identity = fs::metadata(&executable).map(|file| (file.dev(), file.ino()))?;
        let asked_for = stack.string(stack.auxiliary(libc::AT_EXECFN)?.1).to_owned();
        let file = tracee.proc("cwd").join(&asked_for);
        let arguments = stack.arguments();
        // For a script, the kernel has put the interpreter's words in front of the script's path.
        let is_script = fs::metadata(&file).is_ok_and(|file| (file.dev(), file.ino()) != identity);
        let own_name =
            arguments.iter().skip(1).position(|word| *word == asked_for).filter(|_| is_script).map_or(0, |at| at + 1);
        let through_env = own_name > 0 && Path::new(&arguments[0]).ends_with("env");
        let invocation =
            Invocation { program: asked_for.into(), arguments: arguments.into_iter().skip(own_name + 1).collect() };

        if let Ok(path) = place::resolve(&file) {
            self.note_opened(path);
        }
        let (runtime, uses_glibc) = self.programs.inspect(&executable, identity)?;
        let process = self.process(caller.pid);
        process.runtime = runtime;
        process.tie_break =
            tie_break(runtime, Path::new(&stack.arguments().first().cloned().unwrap_or_default()), &invocation);
        // Anything else that lies where the loader would must not share its exemption.
        let fills_place = uses_glibc && (1..=arch::LOADER.start).contains(&stack.auxiliary(libc::AT_BASE)?.1);
        let needs_filter = !fills_place && !std::mem::replace(&mut process.loader_is_traced, true);
        process.has_started_threads = false;
        process.listings.clear();
        process.alarms.on_exec();
        self.identify(caller, invocation, through_env)?;

        let randomness = &mut self.process(caller.pid).randomness;
        randomness.rewind();
        tracee.write(stack.auxiliary(libc::AT_RANDOM)?.1, &randomness.branch(b"start").draw(16))?;
        // The kernel's vDSO is not used again, which makes room for the code that attaches its stand-in.
        let (slot, kernels_vdso) = stack.auxiliary(libc::AT_SYSINFO_EHDR)?;
        stack.bytes[slot..][..8].copy_from_slice(&page::ADDRESS.to_ne_bytes());
        let top = stack.move_to_round_address(tracee)?;
        tracee.patch(kernels_vdso, arch::boot_code())?;
        Ok(caller
            .registers
            .booting(kernels_vdso, top, self.clock.page.id, needs_filter.then_some(filter::LOADER_FILTER))
            .store(tracee.0)?)
    }

    /// The time that a launcher waited is not the program's, and from now on its timers are not either.
    fn on_handoff(&mut self, launch: &Launch) {
        launch.has_handed_over.set(true);
        if !self.command.started_a_program {
            self.clock.set(0);
        }
        for (tracee, thread) in self.threads.iter_mut().filter(|(_, thread)| thread.pid == launch.pid) {
            // Interrupted, the wait is made again, as housekeeping.
            if thread.waiting.take().is_some() {
                tracee.interrupt();
            }
        }
    }

    /// Decides whether this is a launcher, one of its helpers, or a program to report.
    fn identify(&mut self, caller: Caller, invocation: Invocation, through_env: bool) -> Result<(), Fault> {
        let launchers = &self.spec.launchers;
        let process = self.processes.get_mut(&caller.pid).expect("a process outlives its threads");
        if process.launcher.as_ref().is_some_and(|launch| !launch.launcher.hands_over(&launch.invocation, &invocation))
        {
            return Ok(());
        }
        let launch = process.launcher.take();
        if let Some(launch) = &launch {
            self.on_handoff(launch);
        }
        let process = self.processes.get_mut(&caller.pid).expect("a process outlives its threads");
        // A launcher's own script is not the user's, whatever the folder is called.
        let in_tree = !invocation.program.is_absolute() || invocation.program.starts_with(&self.spec.tree);
        if let Some(launcher) = launchers.iter().find(|l| l.matches(&invocation) && !(in_tree && l.folder.is_some())) {
            process.launcher = Some(Rc::new(Launch {
                launcher: launcher.clone(),
                invocation,
                pid: caller.pid,
                has_handed_over: false.into(),
            }));
            return Ok(());
        }
        self.command.started_a_program |= launch.is_some();
        if invocation.is_transparent() || std::mem::replace(&mut process.awaits_interpreter, through_env) {
            return Ok(());
        }
        // A program of the command line goes by its pid, so that renaming it changes no draw. Others go by their
        // name, without a version as in python3.12.
        let name = invocation.name().as_bytes().iter().copied().filter(u8::is_ascii_alphabetic).collect::<Vec<_>>();
        let is_first = process.program.is_none();
        process.randomness = self.randomness.branch(&if is_first { caller.pid.to_le_bytes().into() } else { name });
        let folder = fs::read_link(caller.tracee.proc("cwd"))?;
        let program: OsString = folder.join(&invocation.program).into();
        process.is_projects_own = is_first || Path::new(&program).starts_with(&self.spec.tree);
        process.program = Some(program.clone());
        self.command.started_a_program = true;
        self.report(caller, Act::Started { program, arguments: invocation.arguments, folder: folder.into() })
    }
}

fn tie_break(runtime: Runtime, interpreter: &Path, invocation: &Invocation) -> TieBreak {
    let is = |names: &[&str]| names.iter().any(|name| interpreter.ends_with(name));
    let compares = is(&SHELLS)
        || is(&["test", "[", "ls"])
        || (is(&["find"]) && invocation.arguments.iter().any(|argument| argument == "-newer"));
    match runtime {
        Runtime::BuildTool => TieBreak::Earlier,
        _ if compares => TieBreak::Later,
        _ => TieBreak::None,
    }
}

/// A new program's stack: the number of arguments, pointers to them and to the environment, the auxiliary vector, and
/// then the strings.
struct Stack {
    address: u64,
    bytes: Vec<u8>,
}

impl Stack {
    fn read(tracee: Tracee, address: u64) -> io::Result<Self> {
        let mut bytes = tracee.read_some(address, 1 << 16)?;
        if bytes.len() == 1 << 16 {
            bytes = tracee.read_some(address, LARGEST_STACK)?;
        }
        Ok(Self { address, bytes })
    }

    fn words(&self) -> impl Iterator<Item = u64> {
        self.bytes.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word))
    }

    fn string(&self, address: u64) -> &OsStr {
        let rest = self.bytes.get(address.wrapping_sub(self.address) as usize..).unwrap_or_default();
        OsStr::from_bytes(CStr::from_bytes_until_nul(rest).unwrap_or_default().to_bytes())
    }

    fn arguments(&self) -> Vec<OsString> {
        self.words().skip(1).take_while(|&word| word != 0).map(|address| self.string(address).to_owned()).collect()
    }

    /// Copies the pointers further down, and returns where. Addresses on the stack seed `mkstemp` among others, and
    /// would otherwise depend on the length of the environment.
    fn move_to_round_address(&self, tracee: Tracee) -> io::Result<u64> {
        let pointers = &self.bytes[..self.auxiliary(libc::AT_NULL)?.0 + 8];
        let round = (self.address - pointers.len() as u64) & !0xffff;
        // The stack has no room below so many arguments until the program itself makes it grow.
        let address = if pointers.len() < 1 << 15 { round } else { self.address };
        tracee.write(address, pointers).map(|()| address)
    }

    /// Where in `bytes` the entry's value is kept, and the value.
    fn auxiliary(&self, key: u64) -> io::Result<(usize, u64)> {
        let mut words = (0..).step_by(8).zip(self.words()).skip(1);
        for _list in ["arguments", "environment"] {
            words.find(|(_, word)| *word == 0);
        }
        while let (Some((_, found)), Some(value)) = (words.next(), words.next()) {
            match found {
                _ if found == key => return Ok(value),
                libc::AT_NULL => break,
                _ => {}
            }
        }
        Err(io::Error::other(format!("the kernel gave a program no auxiliary entry {key}")))
    }
}
