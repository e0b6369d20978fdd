//! Markdown's prose as HTML. An extension that would lose what an author wrote by chance is held to its plain form.

use maud::{PreEscaped, html};
use pulldown_cmark::{BlockQuoteKind, CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::regex;

use super::html::{end_tag, one_line, start_tag};
use super::maths::markdown::{SetAside, has_stand_in};
use super::maths::{self, Formula};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_HEADING_ATTRIBUTES)
    .union(Options::ENABLE_GFM);

pub fn to_html(document: &str) -> String {
    let (matter, body) = front_matter(document);
    let heading = setting(matter, "title").map(|title| format!("# {title}"));
    let heading = heading.filter(|heading| body.lines().all(|line| line.trim_end() != heading));
    let formulas = SetAside::from(&heading.map_or(body.into(), |heading| format!("{heading}\n\n{body}")));
    let prose = with_braces_kept(&formulas.markdown);

    let escaped = |text: &str| html! { (text) }.0;
    let (mut pictures, mut is_in_table, mut is_in_code) = (0, false, false);
    let events = Parser::new_ext(&prose, OPTIONS).into_offset_iter().map(|(event, range)| {
        match event {
            Event::Start(Tag::Image { .. }) => pictures += 1,
            Event::End(TagEnd::Image) => pictures -= 1,
            Event::Start(Tag::Table(_)) | Event::End(TagEnd::Table) => is_in_table = !is_in_table,
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => is_in_code = !is_in_code,
            _ => {}
        }
        match event {
            // Every tag of a fence becomes a class, where pulldown-cmark would keep the first word.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if !info.is_empty() => {
                let tags = info.split([' ', '\t', ',', '{', '}', '.']).filter(|tag| !tag.is_empty());
                let classes = format!("language-{}", tags.collect::<Vec<_>>().join(" "));
                Event::Html(
                    html! { (PreEscaped("<pre>")) (start_tag("code", &[("class", classes)])) }.0.into(),
                )
            }
            Event::Start(Tag::BlockQuote(Some(kind))) => Event::Html(alert(kind).into()),
            // One tilde is too often "about", or TeX's space.
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough)
                if !prose[range.start..].starts_with("~~") =>
            {
                Event::Text("~".into())
            }
            // A picture's description is an attribute, which holds only text.
            Event::Text(text) if pictures > 0 => {
                Event::Text(formulas.put_back(&text, |it| it.tex.clone()).into())
            }
            Event::Text(text) if has_stand_in(&text) && !is_in_code => {
                Event::InlineHtml(formulas.put_back(&escaped(&text), |it| element(it, is_in_table)).into())
            }
            other => other,
        }
    });
    let language = Vec::from_iter(setting(matter, "lang").map(|language| ("lang", language)));
    let mut html = format!("<!DOCTYPE html>{}<body>", start_tag("html", &language).0);
    pulldown_cmark::html::push_html(&mut html, events);
    // Any that is left has turned out to stand in code or in an address.
    formulas.put_back(&html, |it| escaped(&it.typed))
}

/// In a table, `\|` is how Markdown writes a bar.
fn element(Formula { typed, tex, is_block }: &Formula, is_in_table: bool) -> String {
    let attributes = [("typed", &**typed), ("display", if *is_block { "block" } else { "inline" })];
    let tex = if is_in_table { &tex.replace(r"\|", "|") } else { tex };
    html! { (start_tag(maths::ELEMENT, &attributes)) (tex) (end_tag(maths::ELEMENT)) }.0
}

/// Braces that end a heading hold its attributes only if they give it an id or a class. So `The set {a, b}` keeps them.
fn with_braces_kept(markdown: &str) -> String {
    let (mut kept, mut copied) = (String::new(), 0);
    for (event, range) in Parser::new_ext(markdown, OPTIONS).into_offset_iter() {
        let Event::Start(Tag::Heading { id, classes, attrs, .. }) = event else { continue };
        let has_attributes =
            (id.is_some() || !classes.is_empty()) && attrs.iter().all(|(_, value)| value.is_some());
        let text =
            markdown[range.clone()].trim_end_matches(|it: char| it.is_whitespace() || "#=->".contains(it));
        if !has_attributes && text.ends_with('}') && !text.ends_with(r"\}") {
            let brace = range.start + text.len() - 1;
            kept.extend([&markdown[std::mem::replace(&mut copied, brace)..brace], r"\"]);
        }
    }
    kept + &markdown[copied..]
}

/// The start of a quote that opens with `[!NOTE]` or the like.
fn alert(kind: BlockQuoteKind) -> String {
    let title = match kind {
        BlockQuoteKind::Note => "Note",
        BlockQuoteKind::Tip => "Tip",
        BlockQuoteKind::Important => "Important",
        BlockQuoteKind::Warning => "Warning",
        BlockQuoteKind::Caution => "Caution",
    };
    let class = format!("alert alert-{}", title.to_lowercase());
    html! { (start_tag("blockquote", &[("class", class)])) p.alert-title { (title) } "\n" }.0
}

/// It, and the rest. pulldown-cmark's own option would also drop prose that stands between two rules further down.
fn front_matter(document: &str) -> (&str, &str) {
    let found = regex!(r"(?s)\A---[ \t]*\n([^ \n]+: .*?)\n---[ \t]*\n").captures(document);
    found
        .map(|it| it.extract())
        .map_or(("", document), |(whole, [matter])| (matter, &document[whole.len()..]))
}

/// A value of the front matter, with its quotes off. Later lines that are indented go on with it, as in YAML.
fn setting(matter: &str, key: &str) -> Option<String> {
    let mut lines = matter.lines();
    let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
    let value =
        Vec::from_iter([first].into_iter().chain(lines.take_while(|it| it.starts_with(' ')))).join("\n");
    // A stream and a document start before the value. What is no single value, such as `A: B`, is taken as typed.
    let mut parser = yaml_rust2::parser::Parser::new_from_str(&value);
    let events = std::iter::from_fn(|| parser.next_token().ok()).map(|(event, _)| event);
    let text = match events.take(3).last() {
        Some(yaml_rust2::Event::Scalar(text, ..)) => text,
        _ => value.clone(),
    };
    Some(one_line(&text)).filter(|it| !it.is_empty())
}
