//! Between paths and the `file:` addresses by which an editor knows them.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use url::Url;

/// A document that is not a file, such as an unsaved one, gets its whole address as a dummy path.
pub fn path_of(uri: &Uri) -> PathBuf {
    // A file has no query or fragment, so a `?` or `#` that the editor left unescaped is part of its name.
    let url = Url::parse(&uri.0.replace('?', "%3F").replace('#', "%23")).ok();
    let path = url.filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
    path.unwrap_or_else(|| PathBuf::from(&uri.0))
}

/// The inverse of [`path_of`].
pub fn uri_of(path: &Path) -> Uri {
    Uri(Url::from_file_path(path).map_or_else(|()| path.display().to_string(), String::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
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
