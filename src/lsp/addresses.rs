//! Between paths and the `file:` addresses by which an editor knows them.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

/// A document that is no file, such as one not yet saved, gets its address as a path that leads nowhere.
pub fn path_of(uri: &Uri) -> PathBuf {
    let Some(rest) = uri.0.strip_prefix("file:") else { return PathBuf::from(&uri.0) };
    let rest = ["//localhost", "//"]
        .iter()
        .find_map(|it| rest.strip_prefix(it).filter(|it| it.starts_with('/')))
        .unwrap_or(rest);
    let path = percent_decode_str(rest).decode_utf8_lossy();
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    PathBuf::from(path.strip_prefix('/').filter(|_| has_drive).unwrap_or(&path))
}

pub fn uri_of(path: &Path) -> Uri {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let path = path.strip_prefix("//?/").unwrap_or(&path);
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    Uri(format!("{start}{}", utf8_percent_encode(path, ESCAPED)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_names_come_back_whole() {
        let path = Path::new("/week 1/ü#%?.ast");
        assert_eq!(uri_of(path).0, "file:///week%201/%C3%BC%23%25%3F.ast");
        assert_eq!(path_of(&uri_of(path)), path);
        for uri in ["file:/a.ast", "file://localhost/a.ast"] {
            assert_eq!(path_of(&uri.into()), Path::new("/a.ast"));
        }
    }
}
