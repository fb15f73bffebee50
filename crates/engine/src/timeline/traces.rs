//! Takes out of printed text what only tells where in the code it came from. In a stack trace the error's type and
//! message count; frames, line numbers, source excerpts and addresses do not.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::content::Stabilize;
use super::drafts::{Draft, Sited};

fn any_of(patterns: &[&str]) -> Regex {
    Regex::new(&format!("(?-u){}", patterns.join("|"))).expect("the built-in patterns are valid")
}

/// Lines that go whole.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        // Python
        r#"^[ |]+(?<python>File) ".*", line \d+(, in .*)?$"#,
        r"^[ |]+\[Previous line repeated \d+ more times?\]$",
        // Node
        r"^ {4,}at .*((/|node:|\[eval\]|<anonymous>).*:\d+:\d+\)?|\((<anonymous>|native|index \d+)\))( \{|,)?$",
        r"^ {4,}\.\.\. (\d+ lines? matching cause stack trace|collapsed \d+ duplicate lines .*) \.\.\.$",
        r"^Node\.js v\d+\.\d+\.\d+$",
        r"^ ?\d+: (0x[0-9a-f]{5,} .*(\[.*\])?|(\S+ )?\(?(node:|<project>/|\[eval\])\S*:\d+:\d+\)?)$",
        r"^(?<node>/|~/|<project>|<repository>|file:|node:|\[eval\]|\[stdin\])[^\n]*:\d+$",
        // The JVM
        r"^\t+at [\w$./<>@-]+\([\w$. :-]*\)( ~?\[.*\])?$",
        r"^\t+\.\.\. \d+ (more|common frames omitted)$",
        // The JVM says this of the option that loads the probe.
        r"^Picked up JAVA_TOOL_OPTIONS: ",
        // Go
        r"^goroutine \d+ \[.*\]:$",
        r"^\[signal SIG\w+: .* pc=0x\w+\]$",
        r"^(?<go>\t)\S.*\.(go|s):\d+( \+0x\w+)?$",
        // Ruby, Perl, PHP and .NET
        r"^(\s+from )?\S+:\d+:in [`'][^']*'$",
        r"^\t.* called at \S+ line \d+",
        r"^#\d+ (\S+\.php\(\d+\): |\{main\}$)",
        r"^   at [\w.<>`\[\]$|+]+\(.*\)( in .*:line \d+)?$",
    ])
});

/// Parts of a line that go. What a group matches stays.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r" at ([^\s.]*\./)*([^\s.]+|\S+\.(pl|pm|t|cgi)) line \d+(, <\S*> (line|chunk) \d+)?\.$",
        r"^\S+\.(sh|bash): (line )?\d+: ",
        r"^\S+: (line )?\d+: (?<shell>.*: (command not found|not found|unbound variable|parameter not set))$",
        r"^\S+\.py:\d+: (?<warning>\w*Warning: )",
        r"^(?<ruby>)\S+\.rb:\d+:in [`'][^']*': ",
        r"^(?<make>make(\[\d+\])?: (\*\*\* )?\[)[^\s:]+:\d+: ",
        // The header of java.util.logging names the calling class and method.
        r"^(?<header>\w{3} \d\d, \d{4} [\d:]+\W+[AP]M) [\w$.]+ [\w$<>]+$",
        // Messages that a runtime words from the names in the code.
        r"^(?<worded>(Uncaught )?TypeError): (.* is not (a function|a constructor|iterable)|Cannot destructure .*|[\w.<>]+\(\) (takes|missing|got) .*|unsupported operand type.*)$",
        r"^(?<unbound>UnboundLocalError): .*",
        r"(?<null>java\.lang\.NullPointerException): Cannot .*",
        r"^(?<undefined>Use of uninitialized value) .*",
        r"(?<rust>panicked) at \S+\.rs:\d+:\d+",
        r" in \S+\.php( on line |:)\d+$",
        r"\S+\.(c|cc|cpp):\d+: .*: (?<assertion>Assertion `)",
        r"(?<python> at )0x[0-9a-f]{8,}\b",
        r"(?<perl>(HASH|ARRAY|CODE|SCALAR|GLOB)\()0x[0-9a-f]{6,}",
        // Traces inside a JSON string, as structured logs have them.
        r#"\\n  File \\"[^"]*\\", line \d+, in [^\\"]*(\\n    ([^\\"]|\\[^n])*)*"#,
        r#"\\n(    at [^\\"]*(:\d+:\d+\)?|\(<anonymous>\))|\\tat [\w$./<>@-]+\([\w$. :-]*\))"#,
    ])
});

/// Most lines show at a glance that they are none of these, and then the patterns need not even be compiled.
static HINT: LazyLock<aho_corasick::AhoCorasick> = LazyLock::new(|| {
    let hints = [
        " at ",
        "\tat ",
        " line ",
        "... ",
        "Node.js v",
        "goroutine ",
        "[signal ",
        ".go:",
        ".s:",
        ":in ",
        ".php",
        "{main}",
        "sh: ",
        "not found",
        "not set",
        "Warning: ",
        "Assertion `",
        "(0x",
        ": 0x",
        "node:",
        "js:",
        "[eval]",
        "Picked up ",
        "make",
        "AM ",
        "PM ",
        "TypeError",
        "UnboundLocal",
        "NullPointer",
    ];
    aho_corasick::AhoCorasick::new(hints).expect("the built-in hints are valid")
});

fn indentation(line: &[u8]) -> usize {
    line.iter().take_while(|byte| b" |".contains(byte)).count()
}

fn is_pointer(line: &[u8]) -> bool {
    let marks = line.trim_ascii();
    !marks.is_empty() && marks.iter().all(|&mark| mark == b'^')
}

/// What is left of each line, if anything.
fn strip<'a>(lines: &[&'a [u8]]) -> Vec<Option<Cow<'a, [u8]>>> {
    let mut kept: Vec<Option<Cow<[u8]>>> = Vec::with_capacity(lines.len());
    while let Some(&line) = lines.get(kept.len()) {
        let following = &lines[kept.len() + 1..];
        let has_excerpt = following.get(1).is_some_and(|line| is_pointer(line));
        if !has_excerpt && !HINT.is_match(line) {
            kept.push(Some(line.into()));
            continue;
        }
        let dropped = match FRAME.captures(line) {
            Some(frame) if frame.name("python").is_some() => {
                // A bare stack has no error line to end it, so what follows its one line of source is the program's.
                let above = kept.iter().rev().flatten().next();
                let most = if above.is_some_and(|above| above.ends_with(b"(most recent call last):")) {
                    usize::MAX
                } else {
                    1
                };
                1 + following.iter().take(most).take_while(|next| indentation(next) > indentation(line)).count()
            }
            // Node puts the place, the source line, a pointer and a blank line above an uncaught error.
            Some(frame) if frame.name("node").is_some() => {
                usize::from(has_excerpt) * (3 + usize::from(following.get(2).is_some_and(|next| next.is_empty())))
            }
            // Go names the function on the line above its place.
            Some(frame) if frame.name("go").is_some() => {
                let is_function = |above: &Cow<[u8]>| above.ends_with(b")") || above.starts_with(b"created by ");
                kept.last_mut().map(|above| above.take_if(|above| is_function(above)));
                1
            }
            Some(_) => 1,
            None => 0,
        };
        if dropped > 0 {
            kept.resize(kept.len() + dropped, None);
            continue;
        }
        let location = LOCATION.captures(line);
        let is = |name| location.as_ref().is_some_and(|location| location.name(name).is_some());
        kept.push(Some(LOCATION.replace_all(line, &b"${shell}${warning}${rust}${assertion}${python}${perl}${make}${header}${worded}${unbound}${null}${undefined}"[..])));
        let excerpt = match following {
            [source, ..] if is("warning") && source.starts_with(b"  ") => 1,
            [b"", _, pointer, ..] if is("ruby") && is_pointer(pointer) => 3,
            _ => 0,
        };
        kept.resize(kept.len() + excerpt, None);
    }
    kept
}

pub fn strip_text(text: &[u8]) -> Cow<'_, [u8]> {
    if !HINT.is_match(text) {
        return text.into();
    }
    let lines: Vec<&[u8]> = text.split(|&byte| byte == b'\n').collect();
    strip(&lines).into_iter().flatten().collect::<Vec<_>>().join(&b'\n').into()
}

/// Paths are made stable first, since the patterns cannot tell where one with a space begins.
pub fn strip_lines(mut drafts: Vec<Sited>, stabilize: Stabilize) -> Vec<Sited> {
    let mut streams: [Vec<Vec<u8>>; 3] = Default::default();
    for (draft, _) in &mut drafts {
        if let Draft::Line { stream, bytes, .. } = draft {
            streams[*stream as usize].push(stabilize(&std::mem::take(bytes)).into_owned());
        }
    }
    let mut stripped =
        streams.each_ref().map(|lines| strip(&lines.iter().map(Vec::as_slice).collect::<Vec<_>>()).into_iter());
    drafts.retain_mut(|(draft, _)| match draft {
        Draft::Line { stream, bytes, .. } => {
            stripped[*stream as usize].next().flatten().map(|line| *bytes = line.into_owned()).is_some()
        }
        _ => true,
    });
    drafts
}
