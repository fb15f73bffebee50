//! Bytes as the fields of a payload. Text stays readable, and archives are opened, because their bytes also depend on
//! the user and on the version of the compressor.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{Cursor, Read};

use serde_json::{Map, Value, json};

use super::traces;

pub type Fields = Map<String, Value>;

/// How much all the archives in one write may unpack to. Beyond it, one is a digest.
const MOST_UNPACKED: u64 = 128 << 20;
const DEEPEST_ARCHIVE: u32 = 4;
const SIGNATURES: [(&[u8], &str); 9] = [
    (b"\x1f\x8b", "gzip"),
    (b"PK\x03\x04", "zip"),
    (b"\x89PNG", "PNG image"),
    (b"\xff\xd8\xff", "JPEG image"),
    (b"%PDF", "PDF"),
    (b"SQLite format 3", "SQLite database"),
    (b"\x7fELF", "program"),
    (b"\xfd7zXZ", "xz"),
    (b"BZh", "bzip2"),
];

/// Replaces what is particular to this checkout or run.
pub type Stabilize<'a> = &'a dyn for<'b> Fn(&'b [u8]) -> Cow<'b, [u8]>;

pub fn describe(bytes: &[u8], stabilize: Stabilize) -> Fields {
    Describer { stabilize, room: MOST_UNPACKED }.any(bytes, 0)
}

/// Lossless: a byte that is not UTF-8 becomes `\xNN`, and then a backslash is doubled.
pub fn escape(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += &chunk.valid().replace('\\', "\\\\");
        chunk.invalid().iter().for_each(|byte| write!(text, "\\x{byte:02x}").expect("a string takes any text"));
    }
    text.into()
}

fn field(name: &str, value: impl Into<Value>) -> Fields {
    Fields::from_iter([(name.to_owned(), value.into())])
}

struct Describer<'a> {
    stabilize: Stabilize<'a>,
    room: u64,
}

impl Describer<'_> {
    fn any(&mut self, bytes: &[u8], depth: u32) -> Fields {
        let signature = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)).map(|(_, name)| *name);
        let archive = match signature {
            _ if depth == DEEPEST_ARCHIVE => None,
            Some("gzip") => self.gzip(bytes, depth + 1).map(|inner| field("gzip", inner)),
            Some("zip") => self.zip(bytes, depth + 1).map(|entries| field("zip", entries)),
            _ if bytes.get(257..262) == Some(b"ustar") => {
                self.tar(bytes, depth + 1).map(|entries| field("tar", entries))
            }
            _ => None,
        };
        archive.unwrap_or_else(|| self.plain(bytes, signature))
    }

    fn plain(&self, bytes: &[u8], signature: Option<&str>) -> Fields {
        let is_utf8 = str::from_utf8(bytes).is_ok();
        let is_control = |byte: &u8| *byte < 0x20 && !b"\t\n\r\x0c\x1b".contains(byte);
        if bytes.contains(&0) || (!is_utf8 && bytes.iter().any(is_control)) {
            let bytes = (self.stabilize)(bytes);
            let digest = &blake3::hash(&bytes).to_hex()[..32];
            return field(
                "binary",
                json!({"digest": digest, "bytes": bytes.len(), "summary": signature.unwrap_or("data")}),
            );
        }
        field(if is_utf8 { "text" } else { "escaped" }, escape(&traces::strip_text(&(self.stabilize)(bytes))))
    }

    fn text(&self, bytes: &[u8]) -> String {
        escape(&(self.stabilize)(bytes)).into_owned()
    }

    fn unpack(&mut self, packed: impl Read) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.room -= packed.take(self.room).read_to_end(&mut bytes).ok()? as u64;
        (self.room > 0).then_some(bytes)
    }

    fn gzip(&mut self, bytes: &[u8], depth: u32) -> Option<Fields> {
        let mut decoder = flate2::bufread::MultiGzDecoder::new(bytes);
        let header = decoder.header()?.clone();
        let mut fields = Fields::new();
        fields.extend(header.filename().map(|name| ("name".to_owned(), self.text(name).into())));
        fields.extend((header.mtime() != 0).then(|| ("mtime".to_owned(), header.mtime().into())));
        let content = self.unpack(&mut decoder)?;
        fields.extend(self.any(&content, depth));
        Some(fields)
    }

    fn zip(&mut self, bytes: &[u8], depth: u32) -> Option<Fields> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
        let mut entries = Fields::new();
        for index in 0..archive.len() {
            let entry = archive.by_index(index).ok()?;
            let mut fields = field("time", entry.last_modified().map(|time| time.to_string()));
            fields.extend(entry.unix_mode().map(|mode| ("mode".to_owned(), format!("{:o}", mode & 0o7777).into())));
            if entry.size() > 0 && entry.compression() == zip::CompressionMethod::Stored {
                fields.extend(field("stored", true));
            }
            let name = self.text(entry.name_raw());
            self.add_entry(&mut entries, name, fields, entry, depth)?;
        }
        Some(entries)
    }

    fn tar(&mut self, bytes: &[u8], depth: u32) -> Option<Fields> {
        // The writer of an archive that lacks its closing blocks has not finished.
        bytes.ends_with(&[0; 1024]).then_some(())?;
        let mut entries = Fields::new();
        for entry in tar::Archive::new(bytes).entries().ok()? {
            let entry = entry.ok()?;
            let mut fields = field("time", entry.header().mtime().ok()?);
            fields.extend(field("mode", format!("{:o}", entry.header().mode().ok()? & 0o7777)));
            fields.extend(entry.link_name_bytes().map(|target| ("to".to_owned(), self.text(&target).into())));
            let name = self.text(&entry.path_bytes());
            self.add_entry(&mut entries, name, fields, entry, depth)?;
        }
        Some(entries)
    }

    fn add_entry(
        &mut self,
        entries: &mut Fields,
        name: String,
        mut fields: Fields,
        packed: impl Read,
        depth: u32,
    ) -> Option<()> {
        let content = self.unpack(packed)?;
        fields.extend(self.any(&content, depth));
        let name =
            if entries.contains_key(&name) { format!("{name} (again, as entry {})", entries.len() + 1) } else { name };
        entries.insert(name, fields.into());
        Some(())
    }
}
