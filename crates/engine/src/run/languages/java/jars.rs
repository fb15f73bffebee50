//! Compiles the probe with the user's JDK, once, into the user's cache folder.

use std::io::{self, Cursor, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use atomic_write_file::AtomicWriteFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::run::{Job, RunError};

macro_rules! sources {
    ($package:literal: $($class:ident)*) => {
        &[$((
            concat!(stringify!($class), ".java"),
            include_str!(concat!("../../../../probes/java/", $package, "/", stringify!($class), ".java")),
        )),*]
    };
}

const PROBE: &[(&str, &str)] = sources! { "probe":
    Agent Assembler Bytes Channel ClassFile Code Collaborators Constant Driver Effects Environment Explained Hashes Helpers Hook
    Hooks JUnit Json Libraries Logging Mocks Output Premain Randomness RareTimer Reads Reflect Reply Request Rewriter Scalars
    Site Snippet Sources Spy Sqlite State Transformer Values
};
const PREPARE: &[(&str, &str)] = sources! { "prepare":
    BadInput Build Dependencies Imports Layout Parsed Pom Prepare Repositories Snippets Unit
};

const OLDEST_JAVA: u32 = 17;
/// Joining strings through `invokedynamic` would add tens of milliseconds to the start of every JVM.
const OPTIONS: [&str; 5] = ["--release", "17", "-XDstringConcat=inline", "-encoding", "UTF-8"];
const MANIFEST: &str = "Manifest-Version: 1.0\nPremain-Class: unmoved.probe.Premain\nCan-Retransform-Classes: true\n";
const JAVA_8_CLASS_VERSION: u8 = 52;

pub struct Built {
    /// The launcher of the JDK that compiled them.
    pub java: PathBuf,
    pub probe: Vec<u8>,
    pub prepare: Vec<u8>,
}

pub fn built(job: &Job) -> Result<Built, RunError> {
    // Scenarios run in parallel, and one compiler is enough for all of them.
    static TURN: Mutex<()> = Mutex::new(());
    let javac = find_javac(job)?;
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let [probe, prepare] =
        cached(&javac).map_err(|error| problem(format!("cannot compile the Java probe: {error}")))?;
    Ok(Built { java: javac.with_file_name("java"), probe, prepare })
}

fn problem(cause: String) -> RunError {
    let fix = format!("install a JDK, version {OLDEST_JAVA} or later, and put it on PATH or in JAVA_HOME");
    RunError { cause, fix: Some(fix), output: Vec::new() }
}

fn find_javac(job: &Job) -> Result<PathBuf, RunError> {
    let variable = |name: &str| job.env.get(name).map(Into::into).or_else(|| env::var_os(name));
    let home = variable("JAVA_HOME").map(|home| job.project.join(home).join("bin"));
    let path = variable("PATH").unwrap_or_default();
    let mut candidates = home.into_iter().chain(env::split_paths(&path)).map(|folder| folder.join("javac"));
    let javac = candidates.find(|javac| javac.is_file()).ok_or_else(|| problem("there is no javac".into()))?;
    match version_of(&javac) {
        Some(version) if version < OLDEST_JAVA => Err(problem(format!("{} is too old", javac.display()))),
        _ => Ok(javac),
    }
}

/// From the JDK's `release` file, which a version manager's shim does not lead to.
fn version_of(javac: &Path) -> Option<u32> {
    let release = fs::read_to_string(javac.canonicalize().ok()?.ancestors().nth(2)?.join("release")).ok()?;
    release.split_once("JAVA_VERSION=\"")?.1.split(['.', '"', '-']).next()?.parse().ok()
}

fn cached(javac: &Path) -> io::Result<[Vec<u8>; 2]> {
    let mut key = blake3::Hasher::new();
    key.update(javac.canonicalize()?.as_os_str().as_bytes()).update(MANIFEST.as_bytes());
    key.update(format!("{:?}{OPTIONS:?}", javac.metadata()?.modified()?).as_bytes());
    for (_, text) in PROBE.iter().chain(PREPARE) {
        key.update(text.as_bytes());
    }
    let caches = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let Some(caches) = caches.or_else(|| Some(env::home_dir()?.join(".cache"))) else { return compile(javac) };
    let folder = caches.join("unmoved/java").join(&key.finalize().to_hex()[..32]);
    let paths = ["probe.jar", "prepare.jar"].map(|name| folder.join(name));
    if let [Ok(probe), Ok(prepare)] = paths.each_ref().map(fs::read) {
        return Ok([probe, prepare]);
    }
    let jars = compile(javac)?;
    for (path, jar) in paths.iter().zip(&jars) {
        // Where nothing can be kept, each run compiles.
        store(&folder, path, jar).ok();
    }
    Ok(jars)
}

/// Two runs that race write the same bytes, and each file appears whole.
fn store(folder: &Path, path: &Path, jar: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(jar)?;
    file.commit()
}

fn compile(javac: &Path) -> io::Result<[Vec<u8>; 2]> {
    let scratch = tempfile::tempdir()?;
    let mut command = Command::new(javac);
    command.args(OPTIONS).args(["-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp"]).arg(scratch.path());
    command.arg("-d").arg(scratch.path()).stdin(Stdio::null());
    for (name, text) in PROBE.iter().chain(PREPARE) {
        fs::write(scratch.path().join(name), text)?;
        command.arg(scratch.path().join(name));
    }
    let output = command.output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok([pack(scratch.path(), "unmoved/probe")?, pack(scratch.path(), "unmoved/prepare")?])
}

fn pack(classes: &Path, package: &str) -> io::Result<Vec<u8>> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    jar.start_file("META-INF/MANIFEST.MF", options)?;
    jar.write_all(MANIFEST.as_bytes())?;
    let entries = fs::read_dir(classes.join(package))?.map(|entry| Ok(entry?.file_name()));
    let mut names = entries.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    for name in names {
        let mut class = fs::read(classes.join(package).join(&name))?;
        if name == "Premain.class" {
            // A JVM that cannot load its agent does not start at all.
            class[7] = JAVA_8_CLASS_VERSION;
        }
        jar.start_file(format!("{package}/{}", name.display()), options)?;
        jar.write_all(&class)?;
    }
    Ok(jar.finish()?.into_inner())
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_source_file_is_built_in() {
        for (package, sources) in [("probe", super::PROBE), ("prepare", super::PREPARE)] {
            let folder = format!("{}/probes/java/{package}", env!("CARGO_MANIFEST_DIR"));
            assert_eq!(std::fs::read_dir(folder).unwrap().count(), sources.len());
        }
    }
}
