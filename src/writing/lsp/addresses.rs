//! Between paths and the `file:` addresses by which an editor knows them.
//!
//! Windows paths are converted here as text. `url` reads `file:////server/share` as if it had no server, drops
//! the server of `\\localhost\c$`, and refuses one whose name is not a domain's, such as `server@SSL`.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::Url;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A document that is not a file, such as an unsaved one, gets its whole address as a dummy path.
pub fn path_of(uri: &Uri) -> PathBuf {
    let path = if cfg!(windows) { windows_path(&uri.0).map(PathBuf::from) } else { unix_path(&uri.0) };
    path.unwrap_or_else(|| PathBuf::from(&uri.0))
}

/// The inverse of [`path_of`].
pub fn uri_of(path: &Path) -> Uri {
    let text = path.to_string_lossy();
    let uri =
        if cfg!(windows) { windows_uri(&text) } else { Url::from_file_path(path).ok().map(String::from) };
    Uri(uri.unwrap_or_else(|| text.into_owned()))
}

fn unix_path(uri: &str) -> Option<PathBuf> {
    // A file has no query or fragment, so a `?` or `#` that the editor left unescaped is part of its name.
    let url = Url::parse(&uri.replace('?', "%3F").replace('#', "%23")).ok()?;
    url.to_file_path().ok().filter(|_| url.scheme() == "file")
}

fn windows_path(uri: &str) -> Option<String> {
    let (_, rest) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let decoded = percent_decode_str(rest).decode_utf8().ok()?.replace('/', r"\");
    let path = decoded.trim_start_matches('\\');
    match (split_drive(path.strip_prefix(r"localhost\").unwrap_or(path)), decoded.len() - path.len()) {
        (Some((drive, rest)), _) => Some(format!(r"{drive}:\{rest}")),
        (None, 2 | 4..) => Some(format!(r"\\{path}")),
        _ => None,
    }
}

fn windows_uri(path: &str) -> Option<String> {
    let path = path.replace('\\', "/");
    // `canonicalize` gives `\\?\C:\a` and `\\?\UNC\server\share\a`.
    let plain = path.strip_prefix("//?/").unwrap_or(&path);
    if let Some((drive, rest)) = split_drive(plain) {
        return Some(format!("file:///{drive}:/{}", utf8_percent_encode(rest, ESCAPED)));
    }
    let remote = path.strip_prefix("//?/UNC/").or_else(|| plain.strip_prefix("//"))?;
    Some(format!("file://{}", utf8_percent_encode(remote, ESCAPED)))
}

/// The drive's letter, always as a capital, and the path from that drive's root.
fn split_drive(path: &str) -> Option<(char, &str)> {
    let letter = path.chars().next().filter(char::is_ascii_alphabetic)?;
    let rest = path[1..].strip_prefix(':').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))?;
    Some((letter.to_ascii_uppercase(), rest.get(1..).unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_and_addresses_are_known_in_every_spelling() {
        // The first of each list is the one that is given.
        #[rustfmt::skip]
        let files: [(&[&str], &[&str]); 7] = [
            (
                &[r"C:\week 1\ü#%.ast", r"c:\week 1/ü#%.ast", r"\\?\C:\week 1\ü#%.ast"],
                &["file:///C:/week%201/%C3%BC%23%25.ast", "file:///c%3A/week%201/%C3%BC%23%25.ast",
                  "FILE:/c:/week 1/ü#%.ast", "file://localhost/C:/week 1/ü#%.ast"],
            ),
            (
                &[r"\\server\share\a.ast", r"\\?\UNC\server\share\a.ast"],
                &["file://server/share/a.ast", "file:////server/share/a.ast", "file://///server/share/a.ast"],
            ),
            (&[r"\\localhost\c$\a.ast"], &["file://localhost/c%24/a.ast", "file://localhost/c$/a.ast"]),
            (&[r"\\wsl$\Debian\a.ast"], &["file://wsl%24/Debian/a.ast"]),
            (&[r"\\dav@SSL\home\a.ast"], &["file://dav%40SSL/home/a.ast"]),
            (&[r"\\école\my work\a.ast"], &["file://%C3%A9cole/my%20work/a.ast"]),
            (&[r"Z:\"], &["file:///Z:/", "file:///z%3A"]),
        ];
        for (paths, uris) in files {
            paths.iter().for_each(|path| assert_eq!(windows_uri(path).as_deref(), Some(uris[0])));
            uris.iter().for_each(|uri| assert_eq!(windows_path(uri).as_deref(), Some(paths[0])));
        }
        for uri in ["untitled:Untitled-1", "file:///no/drive.ast", "file:///C:/%FF", "file:", "é"] {
            assert_eq!(windows_path(uri), None);
        }
        for path in ["untitled:Untitled-1", "a.ast", "C:a.ast", r"\\?\Volume{1}\a.ast", "é:", ""] {
            assert_eq!(windows_uri(path), None);
        }
    }

    #[test]
    #[cfg(unix)]
    fn awkward_names_come_back_whole() {
        let path = Path::new("/week 1/ü#%?.ast");
        assert_eq!(uri_of(path).0, "file:///week%201/%C3%BC%23%25%3F.ast");
        assert_eq!(path_of(&uri_of(path)), path);
        assert_eq!(path_of(&"file:///week 1/ü#%?.ast".into()), path);
        for uri in ["file:/a.ast", "file://localhost/a.ast"] {
            assert_eq!(path_of(&uri.into()), Path::new("/a.ast"));
        }
    }
}
