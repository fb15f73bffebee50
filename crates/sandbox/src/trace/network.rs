//! Sockets. The sandbox has no way out, so this only tells an attempt to reach a service from talk among the command's
//! own processes, and stands in for the system's log.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use super::call::{Data, SocketAddress};
use super::place::Route;
use super::tracee::Tracee;
use super::{Caller, Fault, Next, Tracer};
use crate::{Failure, Stream};

const SYSLOG: &str = "/dev/log";
const DNS_PORT: u16 = 53;
const LARGEST_MESSAGE: usize = 1 << 20;
/// The C library and the JVM try these on their own, and carry on without them.
const LIBRARY_SOCKETS: [&str; 6] =
    ["/nscd/", "/systemd/userdb/", "/systemd/resolve/", "/sss/pipes/", "/winbindd/", "/userdb-"];

#[derive(Clone, PartialEq, Eq, Hash)]
enum Peer {
    Internet(SocketAddr),
    /// A path, or an abstract name that begins with `@`.
    Local(PathBuf),
}

#[derive(Default)]
pub struct Network {
    ports: HashSet<u16>,
    paths: HashSet<PathBuf>,
    /// Local addresses that were tried. They are no attempt to leave if the command serves them, even later.
    tried: Vec<Peer>,
    /// Sockets, by inode, whose messages the tracer takes.
    taken: HashMap<u64, Service>,
    /// Datagram sockets, by inode, that are connected and have sent nothing yet.
    connected: HashMap<u64, SocketAddr>,
    /// Data may be waiting on one of TCP's timers, which run on real time.
    pub uses_tcp: bool,
    /// A socket has a timeout of its own, which runs on real time too.
    pub has_timeouts: bool,
}

#[derive(Clone, Copy)]
enum Service {
    Syslog,
    Names,
}

impl Network {
    pub fn unanswered(&self) -> Option<Failure> {
        let name = self.tried.iter().find_map(|peer| match peer {
            Peer::Internet(address) => (!self.ports.contains(&address.port())).then(|| address.to_string()),
            Peer::Local(path) => (!self.paths.contains(path)).then(|| format!("the socket {}", path.display())),
        });
        name.map(Failure::Network)
    }
}

impl Tracer<'_, '_> {
    pub(super) fn on_bind(&mut self, caller: Caller, fd: i32, address: SocketAddress) -> Result<Next, Fault> {
        match read_peer(caller.tracee, address)? {
            Some(Peer::Internet(address)) if address.port() != 0 => drop(self.network.ports.insert(address.port())),
            Some(Peer::Internet(_)) => return self.on_listen(caller, fd),
            Some(Peer::Local(path)) => drop(self.network.paths.insert(path)),
            None => {}
        }
        Ok(Next::Run)
    }

    /// Learns the port that the kernel picks.
    pub(super) fn on_listen(&mut self, caller: Caller, fd: i32) -> Result<Next, Fault> {
        let inode = socket_inode(caller.tracee, fd)?.to_string();
        Ok(Next::then(move |tracer, _, _| {
            for table in ["tcp", "tcp6", "udp", "udp6"] {
                // A kernel without IPv6 lacks two of the tables.
                for line in std::fs::read_to_string(format!("/proc/net/{table}")).unwrap_or_default().lines() {
                    let columns: Vec<&str> = line.split_whitespace().collect();
                    let port = columns.get(1).and_then(|local| u16::from_str_radix(local.rsplit(':').next()?, 16).ok());
                    tracer.network.ports.extend(port.filter(|_| columns.get(9) == Some(&inode.as_str())));
                }
            }
            Ok(None)
        }))
    }

    pub(super) fn on_connect(&mut self, caller: Caller, fd: i32, address: SocketAddress) -> Result<Next, Fault> {
        let Some(peer) = read_peer(caller.tracee, address)? else { return Ok(Next::Run) };
        if let Some(service) = self.service_at(&peer) {
            self.network.taken.insert(socket_inode(caller.tracee, fd)?, service);
            return Ok(Next::Answer(0));
        }
        if let Peer::Internet(address) = peer {
            // Connecting a datagram socket sends nothing. It is how the C library sorts a name's addresses.
            if !is_tcp(caller.tracee, fd)? && is_local(address) {
                self.network.connected.insert(socket_inode(caller.tracee, fd)?, address);
                return Ok(Next::Run);
            }
            self.network.uses_tcp = true;
        }
        self.on_contact(caller, peer)
    }

    fn on_contact(&mut self, caller: Caller, peer: Peer) -> Result<Next, Fault> {
        let recorded = self.process(caller.pid).is_recorded();
        let (next, by_library) = match &peer {
            Peer::Internet(address) if recorded && !is_local(*address) => {
                return Failure::Network(address.to_string()).fatal();
            }
            Peer::Internet(_) => (Next::Run, false),
            Peer::Local(path) if self.network.paths.contains(path) => return Ok(Next::Run),
            // Never made, since a socket of the machine's could be within reach through a read-only mount.
            Peer::Local(path) => {
                let missing = path.is_absolute() && !path.exists();
                let by_library = LIBRARY_SOCKETS.iter().any(|part| path.to_string_lossy().contains(part));
                (Next::error(if missing { libc::ENOENT } else { libc::ECONNREFUSED }), by_library)
            }
        };
        if recorded && !by_library && !self.network.tried.contains(&peer) {
            self.network.tried.push(peer);
        }
        Ok(next)
    }

    fn service_at(&self, peer: &Peer) -> Option<Service> {
        match peer {
            Peer::Local(path) if path.as_os_str() == SYSLOG => Some(Service::Syslog),
            Peer::Internet(address) if address.port() == DNS_PORT && !self.network.ports.contains(&DNS_PORT) => {
                Some(Service::Names)
            }
            _ => None,
        }
    }

    pub(super) fn on_send(
        &mut self,
        caller: Caller,
        fd: i32,
        data: Data,
        address: SocketAddress,
    ) -> Result<Next, Fault> {
        match read_peer(caller.tracee, address)? {
            Some(peer) => match self.service_at(&peer) {
                Some(service) => self.serve(caller, service, data),
                None => self.on_contact(caller, peer),
            },
            None => self.on_socket_write(caller, socket_inode(caller.tracee, fd)?, data),
        }
    }

    pub(super) fn on_send_messages(
        &mut self,
        caller: Caller,
        fd: i32,
        headers: u64,
        each: Option<usize>,
    ) -> Result<Next, Fault> {
        let [name, name_length, vectors, count] = caller.tracee.read_words(headers)?;
        let address = SocketAddress { address: name as u64, length: name_length as u32 as usize };
        let next =
            self.on_send(caller, fd, Data::Vectors { address: vectors as u64, count: count as usize }, address)?;
        match (next, each) {
            // The call may take fewer messages than it was offered.
            (Next::Answer(length @ 0..), Some(_)) => {
                caller.tracee.write(headers + size_of::<libc::msghdr>() as u64, &(length as u32).to_ne_bytes())?;
                Ok(Next::Answer(1))
            }
            (next, _) => Ok(next),
        }
    }

    pub(super) fn on_socket_write(&mut self, caller: Caller, inode: u64, data: Data) -> Result<Next, Fault> {
        if let Some(address) = self.network.connected.remove(&inode) {
            return self.on_contact(caller, Peer::Internet(address));
        }
        self.network.taken.get(&inode).copied().map_or(Ok(Next::Run), |service| self.serve(caller, service, data))
    }

    fn serve(&mut self, caller: Caller, service: Service, data: Data) -> Result<Next, Fault> {
        let mut bytes = data.read(caller.tracee, LARGEST_MESSAGE)?;
        let length = bytes.len() as i64;
        match service {
            Service::Syslog => {
                while bytes.pop_if(|last| matches!(last, b'\0' | b'\n')).is_some() {}
                bytes.push(b'\n');
                self.report_print(caller, Stream::Syslog, bytes).map(|()| Next::Answer(length))
            }
            Service::Names if self.process(caller.pid).is_recorded() => Failure::Network(queried_name(&bytes)).fatal(),
            Service::Names => Ok(Next::error(libc::ECONNREFUSED)),
        }
    }
}

fn is_local(address: SocketAddr) -> bool {
    address.ip().is_loopback() || address.ip().is_unspecified()
}

fn socket_inode(tracee: Tracee, fd: i32) -> io::Result<u64> {
    Ok(tracee.descriptor(fd).metadata()?.ino())
}

fn is_tcp(tracee: Tracee, fd: i32) -> io::Result<bool> {
    let mut protocol = [0; 32];
    rustix::fs::getxattr(tracee.descriptor(fd), "system.sockprotoname", &mut protocol[..])?;
    Ok(protocol.starts_with(b"TCP"))
}

fn read_peer(tracee: Tracee, address: SocketAddress) -> io::Result<Option<Peer>> {
    if address.address == 0 {
        return Ok(None);
    }
    let bytes = tracee.read(address.address, address.length.min(size_of::<libc::sockaddr_storage>()))?;
    let Some((family, rest)) = bytes.split_first_chunk() else { return Ok(None) };
    let internet = |ip: Option<IpAddr>| {
        Some(Peer::Internet(SocketAddr::new(ip?.to_canonical(), u16::from_be_bytes(*rest.first_chunk()?))))
    };
    let after = |skipped: usize| rest.get(skipped..).unwrap_or_default();
    Ok(match (i32::from(u16::from_ne_bytes(*family)), rest) {
        (libc::AF_INET, _) => internet(after(2).first_chunk::<4>().map(|ip| Ipv4Addr::from(*ip).into())),
        (libc::AF_INET6, _) => internet(after(6).first_chunk::<16>().map(|ip| Ipv6Addr::from(*ip).into())),
        (libc::AF_UNIX, [0, name @ ..]) => Some(Peer::Local(format!("@{}", String::from_utf8_lossy(name)).into())),
        (libc::AF_UNIX, [_, ..]) => {
            let name = OsStr::from_bytes(rest.split(|&byte| byte == 0).next().unwrap_or_default());
            let route = Route { path: tracee.proc("cwd").join(name), follow: false, is_descriptor: false };
            Some(Peer::Local(route.resolve().unwrap_or(route.path)))
        }
        _ => None,
    })
}

/// The name in a DNS query: after a header of twelve bytes, labels that each begin with their length.
fn queried_name(query: &[u8]) -> String {
    let (mut labels, mut rest) = (Vec::new(), query.get(12..).unwrap_or_default());
    while let Some((label, after)) = rest.split_first().and_then(|(&length, rest)| rest.split_at_checked(length.into()))
    {
        if label.is_empty() {
            break;
        }
        labels.push(String::from_utf8_lossy(label));
        rest = after;
    }
    if labels.is_empty() { "a name server".into() } else { labels.join(".") }
}
