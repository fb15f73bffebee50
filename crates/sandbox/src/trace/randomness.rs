//! Answers requests for random bytes, by call or by device.

use std::path::Path;

use super::call::Data;
use super::{Caller, Fault, Next, Tracer, filter};
use crate::Failure;

const DEVICES: [&str; 2] = ["/dev/urandom", "/dev/random"];
const UUID_FILES: [&str; 2] = ["/proc/sys/kernel/random/uuid", "/proc/sys/kernel/random/boot_id"];
/// What the kernel itself gives at most in one call.
const LARGEST_DRAW: usize = (32 << 20) - 1;

fn is_one_of(paths: [&str; 2], path: &Path) -> bool {
    paths.iter().any(|listed| path.as_os_str() == *listed)
}

impl Tracer<'_, '_> {
    pub(super) fn on_random(&mut self, caller: Caller, data: Data) -> Result<Next, Fault> {
        let mut total = 0;
        for (address, length) in data.pieces(caller.tracee, LARGEST_DRAW)? {
            caller.tracee.write(address, &self.process(caller.pid).randomness.draw(length))?;
            total += length as i64;
        }
        Ok(Next::Answer(total))
    }

    /// Makes the process add the filter that stops its reads, and then try its open again.
    pub(super) fn before_opening_randomness(&mut self, caller: Caller, path: &Path) -> Result<Option<Next>, Fault> {
        if !(is_one_of(DEVICES, path) || is_one_of(UUID_FILES, path)) || self.process(caller.pid).reads_are_traced {
            return Ok(None);
        }
        let flags = filter::FLAGS | libc::SECCOMP_FILTER_FLAG_TSYNC;
        let arguments = [u64::from(libc::SECCOMP_SET_MODE_FILTER), flags, filter::READS_FILTER];
        caller.registers.calling(libc::SYS_seccomp, &arguments).store(caller.tracee.0)?;
        Ok(Some(Next::then(|tracer, caller, result| {
            if result != 0 {
                return Failure::Unsupported("it reads a random device under a seccomp filter of its own".into())
                    .fatal();
            }
            tracer.process(caller.pid).reads_are_traced = true;
            Ok(Some(caller.registers.repeating()))
        })))
    }

    pub(super) fn on_read(&mut self, caller: Caller, fd: i32, data: Data) -> Result<Next, Fault> {
        let path = caller.tracee.descriptor(fd).read_link()?;
        if is_one_of(DEVICES, &path) {
            return self.on_random(caller, data);
        }
        let (true, Data::Buffer { address, .. }) = (is_one_of(UUID_FILES, &path), data) else { return Ok(Next::Run) };
        let start = caller.tracee.descriptor_info(fd)?.number("pos", 10) as usize;
        Ok(Next::then(move |tracer, caller, length| {
            if length > 0 {
                let digits = tracer.process(caller.pid).randomness.draw(length as usize);
                let form = b"xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx\n".iter().skip(start);
                let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit % 16)];
                let uuid: Vec<u8> =
                    form.zip(digits).map(|(&form, digit)| if form == b'x' { hex(digit) } else { form }).collect();
                caller.tracee.write(address, &uuid)?;
            }
            Ok(None)
        }))
    }
}
