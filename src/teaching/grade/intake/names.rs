//! What a file's name says about the file.

use regex::regex;

/// A file's name without its ending, which may be double: `.ast.html`.
pub fn stem(name: &str) -> &str {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem.strip_suffix(".ast").or(stem.strip_suffix(".tar")).unwrap_or(stem)
}

pub fn has_program_name(name: &str) -> bool {
    without_copy_number(name).0.split('.').skip(1).any(|ending| ending.eq_ignore_ascii_case("ast"))
}

/// Whether `name` is `original`, or a later copy of it.
pub fn is_named_as(name: &str, original: &str) -> bool {
    name.eq_ignore_ascii_case(original) || without_copy_number(name).0.eq_ignore_ascii_case(original)
}

/// A name without what marks a later copy, and that copy's number. A browser adds ` (2)`. Canvas adds
/// `-1` to `-7` and after that a UUID, which counts here as the latest.
pub fn without_copy_number(name: &str) -> (String, u64) {
    let copy_number =
        regex!(r"(?:-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|-([0-9]+)| *\(([0-9]+)\))(\.|$)");
    let Some(found) = copy_number.captures_iter(name).last() else { return (name.to_owned(), 0) };
    let digits = found.get(1).or(found.get(2));
    let number = digits.and_then(|digits| digits.as_str().parse().ok()).unwrap_or(u64::MAX);
    let place = found.get_match().range();
    ([&name[..place.start], &found[3], &name[place.end..]].concat(), number)
}

pub fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::without_copy_number;

    #[test]
    fn copy_numbers() {
        for (name, original, number) in [
            ("a.ast.html", "a.ast.html", 0),
            ("a-1.ast.html", "a.ast.html", 1),
            ("a.ast (3).html", "a.ast.html", 3),
            ("part-1.ast-2.html", "part-1.ast.html", 2),
            ("a.ast-3f2b8c1e-7a4d-4e9b-9c55-012345678901.md", "a.ast.md", u64::MAX),
        ] {
            assert_eq!(without_copy_number(name), (original.into(), number));
        }
    }
}
