//! One spelling for statements that differ only in layout.

use std::sync::LazyLock;

use regex::Regex;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let literal = r#"[xX]?'(?:[^']|'')*'?|"(?:[^"]|"")*"?|`(?:[^`]|``)*`?|\[[^\]]*\]?"#;
    let comment = r"--[^\n]*|/\*.*?(?:\*/|$)";
    let word = r"[0-9A-Za-z_?:@$[^\x00-\x7f]]+";
    let operator = r"[<>!=]=|<>|<<|>>|\|\||->>?|\S";
    Regex::new(&format!("(?s){literal}|{comment}|{word}|{operator}")).expect("a valid pattern")
});

/// `sql` with standard spacing between its tokens, and no final semicolon.
pub(crate) fn respaced(sql: &str) -> String {
    let mut tokens: Vec<&str> = TOKEN.find_iter(sql).map(|token| token.as_str()).collect();
    while tokens.pop_if(|last| *last == ";").is_some() {}
    let mut respaced = String::with_capacity(sql.len());
    let mut gap = "";
    for token in tokens {
        if gap != " " || !matches!(token, "," | ")" | "." | ";") {
            respaced += gap;
        }
        let is_line_comment = token.starts_with("--");
        respaced += if is_line_comment { token.trim_end() } else { token };
        gap = match token {
            "(" | "." => "",
            _ if is_line_comment => "\n",
            _ => " ",
        };
    }
    respaced
}
