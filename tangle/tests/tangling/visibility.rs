//! On generated pages, the lines that run are those that are shown in html5ever's own finished tree.

use astarte_tangle::Format;
use proptest::prelude::*;
use proptest::sample::select;
use scraper::Html;

use crate::read;

const ELEMENTS: &[&str] = &[
    "p",
    "div",
    "pre",
    "span",
    "b",
    "a",
    "font",
    "ul",
    "li",
    "dd",
    "h2",
    "table",
    "tr",
    "td",
    "caption",
    "button",
    "form",
    "select",
    "option",
    "details",
    "my-box",
    "template",
    "noscript",
    "script",
    "style",
    "title",
    "iframe",
    "textarea",
    "xmp",
    "svg",
    "foreignObject",
    "math",
    "br",
    "img",
];
const ATTRIBUTES: &[&str] =
    &["", "", "", " hidden", " HIDDEN=''", " style='DISPLAY: NONE'", " class=a/", " id='>'"];
const DAMAGE: &[&str] =
    &["<!--", "-->", "<!-->", "<a b='", "'>", "<?", "<![if x]>", "x <y", "</>", "</body>", "&amp"];

/// `None` is a marked line.
fn piece() -> impl Strategy<Value = Option<String>> {
    prop_oneof![
        5 => Just(None),
        6 => (select(ELEMENTS), select(ATTRIBUTES)).prop_map(|(name, rest)| Some(format!("<{name}{rest}>"))),
        5 => select(ELEMENTS).prop_map(|name| Some(format!("</{name}>"))),
        1 => select(DAMAGE).prop_map(|damage| Some(damage.to_owned())),
    ]
}

fn shows(page: &str, code: &str) -> bool {
    let page = Html::parse_document(page);
    let mut texts =
        page.tree.nodes().filter(|it| it.value().as_text().is_some_and(|text| text.contains(code)));
    texts.any(|text| {
        text.ancestors().filter_map(|it| it.value().as_element()).all(|element| {
            !["template", "noscript", "script", "style", "title", "iframe"].contains(&element.name())
                && element.attr("hidden").is_none()
                && element.attr("style") != Some("DISPLAY: NONE")
        })
    })
}

proptest! {
    #![proptest_config(crate::properties::config(3000))]

    #[test]
    fn what_is_shown_is_what_runs(pieces in prop::collection::vec(piece(), 1..24)) {
        let (mut page, mut shown) = (String::new(), Vec::new());
        for (index, piece) in pieces.into_iter().enumerate() {
            let code = format!("line{index}.");
            let is_code = piece.is_none();
            page += &piece.unwrap_or_else(|| format!("\n<br>\n%+ {code}\n<br>"));
            // A misnested `</b>` further on can move a line out of what hides it. That line does not run.
            if is_code && shows(&page, &code) {
                shown.push(code);
            }
        }
        let document = read(&page, Format::Html);
        let ran = Vec::from_iter(document.as_written().code.text().lines());
        prop_assert_eq!(&ran, &shown, "in {:?}", page);
        prop_assert!(ran.iter().all(|code| shows(&page, code)), "in {page:?}");
    }
}
