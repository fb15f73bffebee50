//! The values that unmoved.toml can hold. Each reader fails with what it wanted, to follow "`key` must be".

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use toml_edit::Item;
use unmoved_ledger::Payloads;

use crate::run::Command;

type Read<T> = Result<T, String>;

pub(super) fn text(item: &Item) -> Read<String> {
    let text = item.as_str().filter(|text| !text.trim().is_empty() && !text.contains('\0'));
    Ok(text.ok_or("a string that is not empty")?.to_owned())
}

fn strings(item: &Item) -> Option<Vec<String>> {
    item.as_array()?.iter().map(|value| Some(value.as_str().filter(|text| !text.contains('\0'))?.to_owned())).collect()
}

pub(super) fn command(item: &Item) -> Read<Command> {
    let arguments = strings(item).filter(|arguments| arguments.first().is_some_and(|program| !program.is_empty()));
    (text(item).ok().map(Command::Shell).or(arguments.map(Command::Arguments)))
        .ok_or_else(|| r#"a shell line, or a list of strings such as ["python3", "job.py"]"#.into())
}

pub(super) fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(['=', '\0'])
}

pub(super) fn variable_names(item: &Item) -> Read<Vec<String>> {
    let is_name = |name: &String| is_variable_name(name) && !name.starts_with('$');
    let names = strings(item).filter(|names| names.iter().all(is_name));
    Ok(names.ok_or(r#"a list of environment variables' names, such as ["PAY_TOKEN"]"#)?)
}

pub(super) fn any_text(item: &Item) -> Read<String> {
    Ok(item.as_str().filter(|text| !text.contains('\0')).ok_or("a string, in quotes")?.to_owned())
}

/// A time without an offset is in UTC, the zone of every run.
pub(super) fn clock(item: &Item) -> Read<Timestamp> {
    let written = item.as_datetime().map(ToString::to_string).or(item.as_str().map(str::to_owned)).unwrap_or_default();
    let in_utc = || TimeZone::UTC.to_timestamp(written.parse::<DateTime>()?);
    let clock = written.parse().or_else(|_| in_utc()).ok();
    // The kernel counts nanoseconds since 1970 in 63 bits.
    let clock = clock.filter(|clock: &Timestamp| (0..=i64::MAX.into()).contains(&clock.as_nanosecond()));
    Ok(clock.ok_or(r#"a time from 1970 to 2261, such as "2026-01-01T00:00:00Z""#)?)
}

pub(super) fn seed(item: &Item) -> Read<u64> {
    Ok(item.as_integer().and_then(|seed| seed.try_into().ok()).ok_or("a whole number, 0 or more")?)
}

pub(super) fn timeout(item: &Item) -> Read<Duration> {
    const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);
    let seconds = item.as_float().or(item.as_integer().map(|seconds| seconds as f64));
    let timeout = match seconds.or_else(|| item.as_str()?.parse().ok()) {
        Some(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        None => item.as_str().and_then(|text| text.parse::<jiff::SignedDuration>().ok()?.try_into().ok()),
    };
    let timeout = timeout.filter(|timeout| !timeout.is_zero() && *timeout <= WEEK);
    Ok(timeout.ok_or(r#"a number of seconds, or a time such as "90s" or "5m"; above zero and at most a week"#)?)
}

pub(super) fn payloads(item: &Item) -> Read<Payloads> {
    match item.as_str() {
        Some("readable") => Ok(Payloads::Readable),
        Some("digest") => Ok(Payloads::Digest),
        _ => Err(r#""readable" or "digest""#.into()),
    }
}

pub(super) fn expression(item: &Item) -> Read<String> {
    text(item).map_err(|_| r#"an expression in the program's language, in quotes, such as "1.25""#.into())
}

pub(super) fn functions(item: &Item) -> Read<Vec<String>> {
    Ok(strings(item).ok_or(r#"a list such as ["billing/mail.py:Mailer.send"]"#)?)
}

pub(super) fn switch(item: &Item) -> Read<bool> {
    Ok(item.as_bool().ok_or("true or false, without quotes")?)
}

pub(super) fn number(item: &Item) -> Read<f64> {
    let number = item.as_float().or(item.as_integer().map(|whole| whole as f64));
    Ok(number.filter(|number| number.is_finite()).ok_or("a number without quotes, such as 1e-9")?)
}
