//! Secrets that nobody declared, known by their shape.

use std::sync::{LazyLock, OnceLock};

use regex::{Captures, Regex, RegexSet};

use crate::seal::digest;

/// The shortest secret that is taken to be too random to guess from its digest.
const SHORTEST_DIGESTED: usize = 20;

pub(super) const PRIVATE_KEY: &str = "private-key";

struct Shape {
    kind: &'static str,
    /// Cheap, and found in every text that `pattern` matches, whether or not that text is JSON-escaped.
    hint: &'static str,
    /// Whichever group matches is the secret. An alternative without a group names a look-alike to leave alone.
    pattern: &'static str,
    /// A password gets no digest, because it could be guessed from one.
    is_password: bool,
}

const fn token(kind: &'static str, hint: &'static str, pattern: &'static str) -> Shape {
    Shape { kind, hint, pattern, is_password: false }
}

const fn password(kind: &'static str, hint: &'static str, pattern: &'static str) -> Shape {
    Shape { kind, hint, pattern, is_password: true }
}

/// The start of a word, also after a written-out escape or a colour code.
macro_rules! word {
    ($pattern:literal) => {
        concat!(r"(?:(?-u:\b)|_|\\[nrt]|%[0-9A-F]{2}|\[[0-9;]*m)", $pattern)
    };
}

/// An `Authorization` header, however it is quoted, unless prose or a missing value follows its scheme.
macro_rules! authorization {
    ($scheme:literal) => {
        concat!(
            r#"(?i-u)authorization[\\"']*\s*(?:=>|[:=,])[\s\\"'\[]*"#,
            $scheme,
            r" +(?:(?:token|auth|authentication|credentials|header|scheme|realm|required|missing|null|none|undefined)",
            r"\.?(?:$|[\s\x22',;:=\\])|([\w.~+/-]{4,}=*))"
        )
    };
}

/// The more particular shapes come first.
const SHAPES: [Shape; 18] = [
    token(
        PRIVATE_KEY,
        "PRIVATE KEY",
        concat!(
            r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr])*(?:",
            r"((?:[^-]|-[^-])*?[A-Za-z0-9+/]{32}(?:[^-]|-[^-])*?)(?:\s|\\[nr])*-----END",
            r"|([A-Za-z0-9+/=]{32,}(?:(?:\s|\\[nr])+[A-Za-z0-9+/=]{16,})*))"
        ),
    ),
    token("aws", "A[KS]IA", word!(r"(A[KS]IA[A-Z0-9]{16})(?-u:\b)")),
    token(
        "aws",
        "(?i-u)secret_?access_?key",
        r#"(?i-u)secret_?access_?key[\\"']*[\s:=>]+[\\"']*([a-z0-9/+]{40})(?:$|[\s\\"',;<&}])"#,
    ),
    token("github", "gh[pousr]_|github_pat_", r"(gh[pousr]_[A-Za-z0-9]{36,}|github_pat_[A-Za-z0-9_]{50,})"),
    token(
        "gitlab",
        "gl(?:pat|dt|rt|ptt|cbt)-",
        r"(gl(?:pat|dt|rt|ptt|cbt)-[A-Za-z0-9_-]{20,}(?:\.[0-9a-z]{2}\.?[0-9a-z]{7,})?)",
    ),
    token("slack", "xox[abeprs]-|xapp-", r"((?:xox[abeprs]|xapp)-[0-9][A-Za-z0-9-]{15,})"),
    token(
        "slack",
        r"hooks\.slack\.com",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Z0-9]+/[A-Za-z0-9/]{20,})",
    ),
    token("stripe", "k_live_|k_test_|whsec_", word!(r"((?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,})")),
    token(
        "google",
        r"AIza|ya29\.|GOCSPX-",
        word!(r"(AIza[A-Za-z0-9_-]{35}|ya29\.[A-Za-z0-9_.-]{20,}[A-Za-z0-9_-]|GOCSPX-[A-Za-z0-9_-]{28})"),
    ),
    token("npm", "npm_[A-Za-z0-9]{12}", r"(npm_[A-Za-z0-9]{36,})"),
    token("pypi", "pypi-Ag", r"(pypi-Ag[A-Za-z0-9_-]{50,})"),
    token("anthropic", "sk-ant-", word!(r"(sk-ant-[a-z]+[0-9]{2}-[A-Za-z0-9_-]{20,})")),
    token(
        "openai",
        "sk-",
        word!(r"(?:sk-[0-9a-f]+(?-u:\b)|(sk-(?:proj|svcacct|admin)-[A-Za-z0-9_-]{40,}|sk-[A-Za-z0-9]{40,}))"),
    ),
    token("sendgrid", r"SG\.", r"(SG\.[A-Za-z0-9_-]{22}\.[A-Za-z0-9_-]{43})"),
    token("jwt", r"\.eyJ", r"(eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{4,}\.[A-Za-z0-9_-]*)"),
    token("bearer", "(?i-u)authorization", authorization!("(?:bearer|token)")),
    password("basic-auth", "(?i-u)authorization", authorization!("basic")),
    password(
        "password",
        "://[^/]*@",
        // Not passwords: asterisks, a variable's name, a port before the next column, an image's tag.
        r#"://(?:[^\s/:"<>]|<secret [^>]*>)*:(?:\*+@|\$?\{|[0-9]+[,;|]|[^\s/@]*@sha256:|([^\s/?#"<>]+)@[A-Za-z0-9\[<_])"#,
    ),
];

static HINTS: LazyLock<RegexSet> =
    LazyLock::new(|| RegexSet::new(SHAPES.iter().map(|shape| shape.hint)).expect("the hints are valid"));

/// Compiled when first hinted at, which most runs never do.
static PATTERNS: [OnceLock<Regex>; SHAPES.len()] = [const { OnceLock::new() }; _];

pub(super) fn hinted_in(text: &str) -> bool {
    HINTS.is_match(text)
}

/// `None` if there is nothing to replace.
pub(super) fn redact(text: &str) -> Option<String> {
    if !hinted_in(text) {
        return None;
    }
    let mut redacted = text.to_owned();
    for index in HINTS.matches(text) {
        let shape = &SHAPES[index];
        let pattern = PATTERNS[index].get_or_init(|| Regex::new(shape.pattern).expect("the shapes are valid"));
        let replace = |captures: &Captures<'_>| {
            let whole = captures.get_match();
            let Some(secret) = captures.iter().skip(1).flatten().next() else {
                return whole.as_str().to_owned();
            };
            let placeholder = placeholder(shape.kind, if shape.is_password { "" } else { secret.as_str() });
            [&redacted[whole.start()..secret.start()], &placeholder, &redacted[secret.end()..whole.end()]].concat()
        };
        redacted = pattern.replace_all(&redacted, replace).into_owned();
    }
    (redacted != text).then_some(redacted)
}

/// With a short digest where the secret is long enough, so that swapping one token for another is still a delta.
pub(super) fn placeholder(kind: &str, secret: &str) -> String {
    if secret.len() < SHORTEST_DIGESTED {
        return format!("<secret {kind}>");
    }
    format!("<secret {kind} #{}>", digest(&[secret], 6))
}
