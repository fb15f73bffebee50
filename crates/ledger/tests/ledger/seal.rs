use unmoved_ledger::{CompareError, Event, Header, Ledger, Payloads, Vault, compare};

use crate::{exit, file_of, ledger, log, sentences, write};

fn private(header: &Header, events: &[Event]) -> (Ledger, Vault) {
    let mut ledger = Ledger::command(header.clone(), events.to_vec());
    let vault = ledger.seal();
    (ledger, vault)
}

#[test]
fn a_long_text_becomes_a_digest_that_the_vault_explains() {
    let table = |last| ledger([write("a", &format!("{}{last}\n", "row\n".repeat(3000)))]);
    let (mut old, mut new) = (table(1), table(2));
    let vaults = [old.seal(), new.seal()];
    assert!(file_of(&old).contains(r#""bytes":12002,"lines":3001"#) && !file_of(&old).contains("row"));

    let mut comparison = compare(old, new).unwrap();
    assert!(sentences(&comparison)[0].contains("<3001 lines, 12002 bytes, digest "));
    vaults.into_iter().for_each(|vault| comparison.explain_with(vault));
    assert_eq!(sentences(&comparison), [r#"in the write to a, line 3001 is now "2", not "1""#]);
}

#[test]
fn the_limits_are_8_kib_to_stay_readable_and_4_mb_to_be_kept() {
    let sealed = |length| {
        let mut ledger = ledger([log(&"x".repeat(length))]);
        (!ledger.seal().is_empty(), file_of(&ledger).contains("xxx"))
    };
    assert_eq!([8192, 8193, 4_000_001].map(sealed), [(false, true), (true, false), (false, false)]);
}

#[test]
fn digests_keep_only_the_operation_and_the_exit() {
    let (header, events) = (Header::new("nightly", Payloads::Digest), [log("ann owes"), write("a", "ann"), exit(3)]);
    let (mut sealed, vault) = private(&header, &events);
    let file = file_of(&sealed);
    assert!(!file.contains("ann") && file.contains(r#"{"op":"write","sealed":""#) && file.contains(r#"{"status":3}"#));
    assert!(sealed.seal().is_empty());
    assert_eq!(file_of(&sealed), file);

    let mut vault_file = Vec::new();
    vault.write(&mut vault_file).unwrap();
    sealed.unseal(&Vault::read(vault_file.as_slice()).unwrap());
    assert_eq!(sealed.cases[0].events, events);
}

#[test]
fn ledgers_sealed_differently_are_not_compared() {
    let salted = || private(&Header::new("nightly", Payloads::Digest), &[log("a")]).0;
    let (one, other) = (salted(), salted());
    assert_ne!(one.cases, other.cases);
    assert!(matches!(compare(one, other), Err(CompareError::Salt)));
    assert!(matches!(compare(salted(), ledger([log("a")])), Err(CompareError::Payloads { .. })));
}
