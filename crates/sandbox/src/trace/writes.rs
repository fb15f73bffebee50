//! Bytes that leave a process: to the command's output, or into a file.

use std::fs::{self, File, Metadata};
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};

use super::call::{Data, Position};
use super::place::Route;
use super::tracee::Tracee;
use super::{Caller, Fault, Next, Tracer};
use crate::{Act, Failure, FileChange, Stream};

/// The most that one call to the output takes. Like any pipe, it may take less than was offered.
const LARGEST_PRINT: usize = 1 << 28;
const MOST_VECTORS: usize = 1024;

/// The command's output and error. They are real pipes, but the tracer answers plain writes itself, which halves
/// the stops and leaves nothing to drain.
pub struct Output([Pipe; 2]);

struct Pipe {
    stream: Stream,
    inode: u64,
    reader: PipeReader,
    writer: PipeWriter,
}

impl Output {
    pub fn new() -> io::Result<Self> {
        let pipe = |stream| {
            let (reader, writer) = io::pipe()?;
            io::Result::Ok(Pipe { stream, inode: rustix::fs::fstat(&reader)?.st_ino, reader, writer })
        };
        Ok(Self([pipe(Stream::Stdout)?, pipe(Stream::Stderr)?]))
    }

    pub fn write_ends(&self) -> io::Result<[PipeWriter; 2]> {
        Ok([self.0[0].writer.try_clone()?, self.0[1].writer.try_clone()?])
    }

    pub fn stream_of(&self, file: &Metadata) -> Option<Stream> {
        let pipe = self.0.iter().find(|pipe| file.file_type().is_fifo() && pipe.inode == file.ino());
        pipe.map(|pipe| pipe.stream)
    }

    fn take(&mut self, stream: Stream, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.0[usize::from(stream == Stream::Stderr)].reader.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

impl Data {
    /// The pieces of the thread's memory that hold the first `limit` bytes.
    pub(super) fn pieces(self, tracee: Tracee, mut limit: usize) -> io::Result<Vec<(u64, usize)>> {
        let mut pieces = match self {
            Data::Buffer { address, length } => vec![(address, length)],
            Data::Vectors { address, count } => {
                let table = tracee.read(address, count.min(MOST_VECTORS) * 16)?;
                let vectors = table.as_chunks::<8>().0.as_chunks::<2>().0.iter();
                vectors.map(|[address, length]| (u64::from_ne_bytes(*address), usize::from_ne_bytes(*length))).collect()
            }
            Data::Moved => Vec::new(),
        };
        for (_, length) in &mut pieces {
            *length = limit.min(*length);
            limit -= *length;
        }
        Ok(pieces)
    }

    pub(super) fn read(self, tracee: Tracee, limit: usize) -> io::Result<Vec<u8>> {
        match self.pieces(tracee, limit)?[..] {
            [(address, length)] => tracee.read(address, length),
            ref pieces => {
                let pieces = pieces.iter().map(|(address, length)| tracee.read(*address, *length));
                Ok(pieces.collect::<io::Result<Vec<_>>>()?.concat())
            }
        }
    }
}

impl Tracer<'_, '_> {
    pub(super) fn on_write(&mut self, caller: Caller, fd: i32, data: Data, position: Position) -> Result<Next, Fault> {
        let file = fs::metadata(caller.tracee.descriptor(fd))?;
        if let (Some(stream), Position::Current) = (self.output.stream_of(&file), position) {
            return self.on_print(caller, stream, data);
        }
        if file.file_type().is_socket() {
            return self.on_socket_write(caller, file.ino(), data);
        }
        if self.channel.is(&file) {
            return self.on_say(caller, data);
        }
        if !file.is_file() {
            return Ok(Next::Run);
        }
        self.clock.files.note_write(&file);
        if file.nlink() == 0 && self.moved.contains(&(file.dev(), file.ino())) {
            return Failure::Unsupported("it writes to a file that it moved while the file was open".into()).fatal();
        }
        // Nobody else can see a file that has no name.
        if file.nlink() == 0 || !self.process(caller.pid).is_recorded() {
            return Ok(Next::Run);
        }
        Ok(Next::then(move |tracer, caller, result| {
            tracer.clock.files.note_change();
            let route = Route::to_descriptor(caller.tracee.descriptor(fd));
            // Programs expect that the kernel may decline to copy between two files, and then copy by hand.
            if result != -i64::from(libc::EXDEV) && tracer.check_result(caller, &route, result)? && result > 0 {
                tracer.report_write(caller, fd, data, position, file.len(), result as u64)?;
            }
            Ok(None)
        }))
    }

    fn report_write(
        &mut self,
        caller: Caller,
        fd: i32,
        data: Data,
        position: Position,
        old_size: u64,
        length: u64,
    ) -> Result<(), Fault> {
        let link = caller.tracee.descriptor(fd);
        let path = fs::read_link(&link)?;
        if !self.is_observable(&path) {
            return Ok(());
        }
        self.recorder.count_written(length).map_err(Fault::Fatal)?;
        let info = caller.tracee.descriptor_info(fd)?;
        let offset = match position {
            _ if info.number("flags", 8) & libc::O_APPEND as u64 != 0 => old_size,
            Position::Current => info.number("pos", 10).saturating_sub(length),
            Position::At(offset) => offset,
            Position::Pointer(address) => (caller.tracee.read_words::<1>(address)?[0] as u64).saturating_sub(length),
        };
        let bytes = if let Data::Moved = data {
            let mut bytes = vec![0; length as usize];
            File::open(link)?.read_exact_at(&mut bytes, offset)?;
            bytes
        } else {
            data.read(caller.tracee, length as usize)?
        };
        self.keep_mappings_in_step(&path, offset, &bytes);
        self.report_file(caller, &path, FileChange::Wrote { offset, at_end: offset >= old_size, bytes })
    }

    fn on_print(&mut self, caller: Caller, stream: Stream, data: Data) -> Result<Next, Fault> {
        if let Data::Moved = data {
            return Ok(Next::then(move |tracer, caller, result| {
                let bytes = tracer.output.take(stream, result.max(0) as usize)?;
                tracer.report_print(caller, stream, bytes).map(|()| None)
            }));
        }
        let bytes = data.read(caller.tracee, LARGEST_PRINT)?;
        let length = bytes.len() as i64;
        self.report_print(caller, stream, bytes).map(|()| Next::Answer(length))
    }

    pub(super) fn report_print(&mut self, caller: Caller, stream: Stream, bytes: Vec<u8>) -> Result<(), Fault> {
        if bytes.is_empty() {
            return Ok(());
        }
        self.recorder.count_output(&bytes).map_err(Fault::Fatal)?;
        let process = self.process(caller.pid);
        self.command.program_spoke_last = process.program.is_some() && process.launcher.is_none();
        self.report(caller, Act::Printed { stream, bytes })
    }
}
