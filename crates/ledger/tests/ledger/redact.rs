use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use serde_json::json;
use unmoved_ledger::{Event, Kind, Redactor};

use crate::{file_of, ledger, log, logs, write};

/// Also checks that a payload is treated as plain text is, and that redacting twice changes nothing more.
fn redacted(redactor: &Redactor, text: &str) -> String {
    let plain = redactor.text(text).into_owned();
    let mut ledger = ledger([log(text)]);
    ledger.redact(redactor);
    assert_eq!(ledger.cases[0].events, [log(&plain)]);
    assert_eq!(redactor.text(&plain), plain);
    plain
}

/// Tokens are put together here, so that no scanner takes this file for a leak.
fn noise(length: usize) -> String {
    "Zq7Kw2Xm9Pv4Rt".chars().cycle().take(length).collect()
}

#[test]
fn a_declared_secret_is_replaced_in_each_spelling() {
    let redactor = Redactor::new([("PW", "p\"é/ s&1"), ("PW", "stand-in"), ("WORD", "secret"), ("PIN", "123")]);
    for spelling in [
        "p\"é/ s&1",
        "stand-in",
        r#"p\"é/ s&1"#,
        r#"p\"\u00e9\/ s&1"#,
        "p%22%C3%A9%2F+s%261",
        "p%22%C3%A9/%20s%261",
        "7022c3a92f20732631",
    ] {
        assert_eq!(redacted(&redactor, &format!("a={spelling};123")), "a=<secret PW>;123");
    }
}

#[test]
fn base64_at_any_alignment_keeps_no_bit_of_the_secret() {
    for (real, stand_in) in [("hunter2?>", "xxxxxxx0x"), ("~hunter2?>", "0xxxxxxxxx"), ("~hunter2?>z", "0xxxxxxxxx0")] {
        let redactor = Redactor::new([("PW", real), ("PW", stand_in)]);
        for (before, after) in ["", "u", "u:", "us:"].into_iter().flat_map(|before| [(before, ""), (before, "\nmore")])
        {
            for alphabet in [STANDARD, URL_SAFE] {
                let shown = |secret| redacted(&redactor, &alphabet.encode(format!("{before}{secret}{after}")));
                assert!(shown(real).contains("<secret PW>"));
                assert_eq!(shown(real), shown(stand_in));
            }
        }
    }
}

#[test]
fn each_line_of_a_secret_or_of_its_wrapped_base64_is_replaced() {
    let redactor = Redactor::new([("KEY", "first line\r\n  second line\n".to_owned()), ("LONG", noise(100))]);
    assert_eq!(redacted(&redactor, "> second line"), "> <secret KEY>");
    let encoded = STANDARD.encode(noise(100));
    assert_eq!(redacted(&redactor, &encoded[..76]), "<secret LONG>");
    assert_eq!(redacted(&redactor, &encoded[76..]), "<secret LONG>==");
}

#[test]
fn targets_and_keys_are_redacted_and_no_entry_is_lost() {
    let payload = json!({"zip": {"hunter2": ["hunter2"], "hunter3": 1}});
    let mut ledger = ledger([Event::new(Kind::FsWrite, "out/hunter2", &payload)]);
    ledger.redact(&Redactor::new([("PW", "hunter2"), ("PW", "hunter3")]));
    assert!(!file_of(&ledger).contains("hunter"));
    assert_eq!(ledger.cases[0].events[0].payload()["zip"].as_object().unwrap().len(), 2);
}

#[test]
fn well_known_tokens_get_their_kind_and_a_digest() {
    for (kind, context, prefix, rest) in [
        ("aws", "", "AKIA", noise(16).to_uppercase()),
        ("aws", "aws_secret_access_key = ", "", noise(40)),
        ("github", "", "ghp_", noise(36)),
        ("github", "", "github_pat_", noise(82)),
        ("gitlab", "", "glpat-", noise(20)),
        ("slack", "", "xoxb-", format!("12345-{}", noise(24))),
        ("slack", "https://hooks.slack.com/services/", "T01/B02/", noise(24)),
        ("stripe", "", "sk_live_", noise(24)),
        ("google", "", "AIza", noise(35)),
        ("npm", "", "npm_", noise(36)),
        ("pypi", "", "pypi-AgEI", noise(70)),
        ("openai", "", "sk-", noise(48)),
        ("openai", "", "sk-proj-", noise(60)),
        ("anthropic", "", "sk-ant-api03-", noise(60)),
        ("sendgrid", "", "SG.", format!("{}.{}", noise(22), noise(43))),
        ("jwt", "Authorization: Bearer ", "eyJ", format!("{0}.eyJ{0}.{0}", noise(20))),
        ("bearer", r#"{\"authorization\": \"Bearer "#, "", noise(30)),
    ] {
        for lead in ["", "key=", "a\n", r"a\n", "\u{1b}[32m"] {
            let shown = |rest: &str| redacted(&Redactor::default(), &format!("{lead}{context}{prefix}{rest} end"));
            let (one, other) = (shown(&rest), shown(&rest.replace('7', "8")));
            let digest = one.strip_prefix(&format!("{lead}{context}<secret {kind} #")).expect(&one);
            assert_eq!(&digest[6..], "> end");
            assert_ne!(one, other);
        }
    }
}

#[test]
fn passwords_get_no_digest() {
    for (text, expected) in [
        ("postgres://app:p@ss:1@db:5432/x", "postgres://app:<secret password>@db:5432/x"),
        ("redis://:hunter2@db", "redis://:<secret password>@db"),
        ("ftp://annie:hunter2@host", "ftp://<secret USER>:<secret password>@host"),
        ("Authorization: Basic dXNlcjpodW50ZXIyaHVudGVyMg==", "Authorization: Basic <secret basic-auth>"),
        ("-H 'authorization: bearer hunter2'", "-H 'authorization: bearer <secret bearer>'"),
    ] {
        assert_eq!(redacted(&Redactor::new([("USER", "annie")]), text), expected);
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    let hash = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    for text in [
        "123e4567-e89b-12d3-a456-426614174000",
        hash,
        &format!("task-{hash} sk-{hash} docker://app:v1@sha256:{hash}"),
        "ASIA PACIFIC, npm_config_registry, sk-learn, sk_test_results",
        "Authorization: Bearer token is missing. Authorization: Basic auth failed",
        "http://host:8080/a@b http://host:80?to=a@b.test http://host:80,ann@b.test ssh://git@host:22",
        "postgres://app:***@db postgres://app:${PASSWORD}@db",
        "from -----BEGIN PRIVATE KEY----- to -----END PRIVATE KEY-----",
    ] {
        assert_eq!(redacted(&Redactor::default(), text), text);
    }
}

#[test]
fn a_private_key_is_removed_whole_or_printed_line_by_line() {
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} RSA PRIVATE KEY-----"));
    let (full, last) = (noise(64), noise(6) + "==");
    let lines = [&begin, "Proc-Type: 4,ENCRYPTED", "", &full, &full, &last, &end];
    let prefixed = lines.iter().map(|line| log(&format!("2026-01-01 INFO {line}\r"))).collect();
    for mut events in [
        vec![write("key", &lines.join("\n"))],
        vec![log(&lines.join(r"\n"))],
        vec![log(&[begin.as_str(), &full, &full].join("\n"))],
        logs(&lines),
        prefixed,
    ] {
        let later = Event::new(Kind::Log, "stdout", &json!("Ab".repeat(32)));
        events.insert(events.len() / 2, write("other", ""));
        events.push(log(&end));
        events.push(later.clone());
        let mut ledger = ledger(events);
        ledger.redact(&Redactor::default());
        let file = file_of(&ledger);
        assert!(!file.contains(&noise(6)) && file.contains("<secret private-key #"), "{file}");
        assert_eq!(ledger.events().last(), Some(&later));
    }
}
