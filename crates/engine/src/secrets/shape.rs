//! What may be kept of a secret, and the stand-in that is made from it.
//!
//! A shape is text with one gap, such as `sk_test_{alnum:24}` or `postgres://app:{hex:16}@db/shop`.

const ALPHABETS: [(&str, &str); 4] = [
    ("digits", "0123456789"),
    ("hex", "abcdef0123456789"),
    ("HEX", "ABCDEF0123456789"),
    ("alnum", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"),
];

/// Programs test for these, and they say what kind of key it is, not which.
const PREFIXES: [&str; 24] = [
    "sk_test_",
    "sk_live_",
    "pk_test_",
    "pk_live_",
    "rk_test_",
    "rk_live_",
    "whsec_",
    "github_pat_",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "SG.",
    "npm_",
    "pypi-",
    "sk-",
    "Bearer ",
];

/// The kernel passes no longer variable to a program.
const LONGEST: usize = 128 << 10;

pub(super) fn of(secret: &str) -> String {
    of_url(secret).unwrap_or_else(|| {
        let prefix = PREFIXES.into_iter().find(|prefix| secret.starts_with(prefix) && secret != *prefix).unwrap_or("");
        format!("{prefix}{}", gap(&secret[prefix.len()..]))
    })
}

fn of_url(secret: &str) -> Option<String> {
    let is_scheme = |scheme: &str| scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.:".contains(c));
    let (scheme, rest) = secret.split_once("://").filter(|(scheme, _)| is_scheme(scheme))?;
    // The last `@`, because passwords are often left unescaped.
    let (login, place) = rest.rsplit_once('@').unwrap_or(("", rest));
    let is_user = |user: &str| !user.contains(['/', '?']);
    // Some services take the key as the user's name, with no password or a token one.
    let is_password = |password: &str| !["", "x", "X", "x-oauth-basic"].contains(&password);
    if let Some((user, password)) = login.split_once(':').filter(|(user, word)| is_user(user) && is_password(word)) {
        return Some(format!("{scheme}://{user}:{}@{place}", gap(password)));
    }
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#', ';']).unwrap_or(rest.len()));
    Some(match authority.rsplit_once('@') {
        Some((login, host)) => format!("{scheme}://{}@{host}", gap(login)),
        None if path.len() > 1 => format!("{scheme}://{authority}/{}", gap(&path[1..])),
        // There is nothing but the host, so the host is the secret.
        None => format!("{scheme}://{}.invalid", gap(authority)),
    })
}

fn gap(hidden: &str) -> String {
    let fits = |(_, alphabet): &&(&str, &str)| hidden.chars().all(|c| alphabet.contains(c));
    let name = ALPHABETS.iter().find(fits).map_or("alnum", |(name, _)| name);
    format!("{{{name}:{}}}", hidden.chars().count())
}

pub(super) struct StandIn {
    pub value: String,
    /// The part of the value that was made up.
    pub filling: String,
}

/// The same on every machine. `None` if `shape` is not one.
pub(super) fn stand_in(name: &str, shape: &str) -> Option<StandIn> {
    shape.match_indices('{').find_map(|(start, _)| {
        let (gap, after) = shape[start + 1..].split_once('}')?;
        let (alphabet, length) = gap.split_once(':')?;
        let alphabet = ALPHABETS.iter().find(|(known, _)| *known == alphabet)?.1.as_bytes();
        let mut noise = vec![0; length.parse().ok().filter(|length| *length <= LONGEST)?];
        blake3::Hasher::new_derive_key("unmoved stand-in").update(name.as_bytes()).finalize_xof().fill(&mut noise);
        let mut filling: String = noise.iter().map(|byte| alphabet[*byte as usize % alphabet.len()] as char).collect();
        // A number that starts with zero would not survive being parsed and printed, and so escape redaction.
        if filling.starts_with('0') {
            filling.replace_range(..1, "1");
        }
        Some(StandIn { value: format!("{}{filling}{after}", &shape[..start]), filling })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_keeps_nothing_that_opens_a_door() {
        for (secret, shape) in [
            ("48213", "{digits:5}"),
            ("deadbeef01", "{hex:10}"),
            ("pass word!", "{alnum:10}"),
            ("sk_test_Zq81", "sk_test_{alnum:4}"),
            ("postgres://app:p@ss/w@db:5432/shop?ssl=1", "postgres://app:{alnum:6}@db:5432/shop?ssl=1"),
            ("https://hooks.example.test/T1/B2/xyz", "https://hooks.example.test/{alnum:9}"),
            ("https://hooks.example.test/to/a:b@c", "https://hooks.example.test/{alnum:8}"),
            ("https://ab12@errors.example.test/7", "https://{hex:4}@errors.example.test"),
            ("https://key:x-oauth-basic@git.example.test/", "https://{alnum:17}@git.example.test"),
            ("redis://cache", "redis://{alnum:5}.invalid"),
        ] {
            assert_eq!(of(secret), shape);
        }
    }

    #[test]
    fn a_stand_in_has_its_secrets_shape_and_depends_on_the_name() {
        for shape in ["{digits:9}", "{hex:32}", "sk_live_{alnum:24}", "postgres://app:{alnum:12}@db/shop"] {
            let value = stand_in("A", shape).unwrap().value;
            assert_eq!(of(&value), shape);
            assert_ne!(value, stand_in("B", shape).unwrap().value);
        }
    }

    #[test]
    fn a_damaged_shape_gives_no_stand_in() {
        for shape in ["", "{alnum}", "{runes:4}", "{hex:99999999999}"] {
            assert!(stand_in("A", shape).is_none());
        }
    }
}
