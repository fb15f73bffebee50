//! Confinement by namespaces: user, mount, pid, UTS, IPC and network, with no privilege needed.

mod laying;
mod mounts;

use std::fs;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;

use rustix::net::{AddressFamily, SocketType};
use rustix::process::{self, Pid, Signal, WaitOptions};

use crate::failure::Step;
use crate::world::HOST_NAME;
use crate::{Failure, Spec};

const NAMESPACES: i32 = libc::CLONE_NEWUSER
    | libc::CLONE_NEWNS
    | libc::CLONE_NEWPID
    | libc::CLONE_NEWUTS
    | libc::CLONE_NEWIPC
    | libc::CLONE_NEWNET;

/// Returns as the first process of the new namespaces. The calling process waits for that one and exits.
pub fn enter(spec: &Spec) -> Result<(), Failure> {
    let (mut mapped, mut announce_mapped) = io::pipe().step("make a pipe")?;
    // SAFETY: this process has one thread, and with no new stack the call behaves as `fork` does.
    let child = unsafe { libc::syscall(libc::SYS_clone, NAMESPACES | libc::SIGCHLD, 0, 0, 0, 0) };
    if child < 0 {
        return Err(io::Error::last_os_error()).step("make a user namespace");
    }
    if let Some(child) = Pid::from_raw(child as i32) {
        map_ids(child).step("map the user into its namespace")?;
        announce_mapped.write_all(b".").step("start the tracer")?;
        process::waitpid(Some(child), WaitOptions::empty()).step("wait for the tracer")?;
        std::process::exit(0);
    }
    drop(announce_mapped);
    process::set_parent_process_death_signal(Some(Signal::KILL)).step("follow its parent")?;
    if mapped.read_exact(&mut [0]).is_err() {
        // The parent has died, or is reporting its own failure.
        std::process::exit(1);
    }
    process::setsid().step("leave the terminal")?;
    rustix::system::sethostname(HOST_NAME.as_bytes()).step("set the host name")?;
    raise_loopback().step("bring up the loopback interface")?;
    mounts::build_root(spec)
}

/// Ids stay what they are outside. Root may keep them all, so that it can still write other users' files.
fn map_ids(child: Pid) -> io::Result<()> {
    let file = |name| format!("/proc/{}/{name}", child.as_raw_pid());
    for (map, own) in [("uid_map", process::geteuid().as_raw()), ("gid_map", process::getegid().as_raw())] {
        let mut all = String::new();
        for line in fs::read_to_string(format!("/proc/self/{map}"))?.lines() {
            if let [first, _, count] = line.split_whitespace().collect::<Vec<_>>()[..] {
                all += &format!("{first} {first} {count}\n");
            }
        }
        if fs::write(file(map), all).is_err() {
            fs::write(file("setgroups"), "deny")?;
            fs::write(file(map), format!("{own} {own} 1"))?;
        }
    }
    Ok(())
}

fn raise_loopback() -> io::Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: all zeroes is a valid `ifreq`, and it outlives the call that reads it.
    let result = unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request)
    };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
