//! Says in a page whether it shows an exercise's solution, so that a book can refuse to publish it.
//! The marks themselves do not tell: weaving drops the comments of prose.

use std::path::Path;

use astarte_tangle::Format;

use crate::exercise::handout;
use crate::exercise::manifest::{FILE_NAME as MANIFEST, Manifest};
use crate::system::files;

/// The tag in the head of a page whose solution must not be published.
pub const PRIVATE: &str = r#"<meta name="astarte-solution" content="private">"#;
/// The tag for an exercise with `show_solution = true`.
const PUBLIC: &str = r#"<meta name="astarte-solution" content="public">"#;

/// The tag for the page that is woven from this document, if it is a master.
pub fn tag(path: &Path, document: &[u8]) -> Option<&'static str> {
    let is_master = handout::is_master(document, Format::of_path(path));
    is_master.then(|| if manifest_of(path).is_some_and(|it| it.show_solution) { PUBLIC } else { PRIVATE })
}

/// Whether this is a woven page that shows a private solution. If it has no tag, its listings tell.
pub fn is_given_away_by(page: &str) -> bool {
    let head = page.split_once("<title>").map_or("", |(head, _)| head);
    let mut comments =
        page.split(r#"<span class="comment">"#).skip(1).filter_map(|rest| rest.split('<').next());
    head.contains(PRIVATE)
        || !head.contains(PUBLIC)
            && comments.any(|comment| handout::first_delimiter(comment.as_bytes()).is_some())
}

/// The keys of the exercise whose document this is.
pub fn manifest_of(document: &Path) -> Option<Manifest> {
    let bytes = files::read_regular(&document.with_file_name(MANIFEST)).ok()?;
    let manifest = Manifest::from_bytes(&bytes).ok()?;
    files::same_file(document, &document.with_file_name(&manifest.document)).then_some(manifest)
}
