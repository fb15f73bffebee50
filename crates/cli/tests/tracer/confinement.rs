use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::time::{Duration, Instant};

use crate::*;

#[test]
fn writes_succeed_everywhere_and_reach_nothing() {
    let project = bash(
        "rm kept; echo new > made; echo changed > ../sentinel; echo x > ~/dotfile; cat made ../sentinel ~/dotfile",
    );
    let home = project.beside("home");
    std::fs::create_dir(&home).unwrap();
    project.write("kept", "old").write("../sentinel", "untouched");
    Finished::of(project.command(&["record"]).env("HOME", &home)).exits(0).says("changed").says("~/dotfile");
    assert_eq!((project.read("kept"), project.read("../sentinel")), ("old".into(), "untouched".into()));
    assert!(!project.has("made") && !home.join("dotfile").exists());
}

#[test]
fn the_temp_folder_starts_empty() {
    let other = tempfile::tempdir_in("/tmp").unwrap();
    let project = bash(&format!("[ -e {} ] || echo hidden", other.path().display()));
    assert_eq!(project.printed(), ["hidden"]);
}

#[test]
fn a_service_is_never_reached_and_swallowing_the_error_does_not_help() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let project = python(&format!("import socket\nsocket.socket().connect_ex(('localhost', {}))", address.port()));
    project.try_record().exits(2).says(&format!("tried to reach {address}"));
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(!project.has(".unmoved/job/ledger.jsonl"));
}

#[test]
fn a_datagram_and_a_unix_socket_count_as_the_network() {
    let server = UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    bash(&format!("echo metric > /dev/udp/127.0.0.1/{port}")).try_record().exits(2).says(&format!("127.0.0.1:{port}"));
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.recv(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);

    let project = python("import socket\nsocket.socket(socket.AF_UNIX).connect_ex('service.sock')");
    let server = UnixListener::bind(project.path("service.sock")).unwrap();
    project.try_record().exits(2).says("service.sock");
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn the_commands_own_processes_may_talk_and_look_up_their_host() {
    let project = python(
        "import socket\nserver = socket.create_server(('127.0.0.1', 0))\nsocket.getaddrinfo('localhost', 80)\n\
         socket.create_connection(server.getsockname(), timeout=5).sendall(b'hi')\n\
         print(server.accept()[0].recv(2), socket.getfqdn())",
    );
    assert_eq!(project.printed(), ["b'hi' unmoved"]);
}

#[test]
fn killing_the_tool_leaves_no_process() {
    for signal in ["-INT", "-KILL"] {
        let project = Project::new();
        let marker = format!("{}", project.beside("marker").display());
        project.write("unmoved.toml", "[scenario.job]\nrun = 'bash job.sh'");
        project.write("job.sh", format!("setsid bash -c 'exec -a {marker} sleep infinity' & wait"));
        let is_alive = || {
            let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
            processes.any(|process| {
                std::fs::read(process.path().join("cmdline")).is_ok_and(|line| line.starts_with(marker.as_bytes()))
            })
        };
        let mut tool = project.command(&["record"]).spawn().unwrap();
        wait_until(is_alive);
        Finished::of(std::process::Command::new("sh").args(["-c", &format!("kill {signal} {}", tool.id())])).exits(0);
        tool.wait().unwrap();
        wait_until(|| !is_alive());
        assert!(!project.has(".unmoved/job/ledger.jsonl"));
    }
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(30), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
