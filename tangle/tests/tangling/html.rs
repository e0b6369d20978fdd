use astarte_tangle::Format::Html;

use crate::{check, check_told, neighbours, read, wording};

#[test]
fn breaks_blocks_and_line_ends_all_end_a_line() {
    check(
        Html,
        "<P>%+ a<BR>%+ b<br/>\n%+ c<li>%+ d</li><td>%+ e<hr>prose\n%+ f\nprose",
        "a\nb\nc\nd\ne\nf\n",
    );
}

#[test]
fn a_paragraph_that_opens_with_a_mark_may_be_wrapped() {
    check(Html, "<p>\n%+ a\n\t  b \"c\nd\"\n<b>e</b>\n<i>%+</i> f\n</p>", "a b \"c d\" e\nf\n");
    check(Html, "<div>%+ a \n&lt;&#10;%+ b</div>", "a <\nb\n");
    check(Html, "<p>Prose\n%+ a\nprose</p>", "a\n");
    check(Html, "<div><pre>%+ a\nprose</pre></div><div style='white-space: pre'>%+ b\nprose</div>", "a\nb\n");
}

#[test]
fn entities_are_decoded_once() {
    check(
        Html,
        "&#37;&plus; &amp;lt; &#x3C;&#60 &ne; &#147; &lt &nosuch; & &#; &#0;",
        "&lt; << ≠ “ < &nosuch; & &#; \u{fffd}\n",
    );
    check_told(Html, "%+ \"?a=1&copy=2\"", "\"?a=1&copy=2\"\n", &[("`&amp;copy`", "&copy")]);
}

#[test]
fn markup_is_dropped() {
    check(
        Html,
        "<pre><i>%</i><i>+</i> <A HREF=#x title='a>b'>a</A><!-- x -->b<wbr>c<span hidden>x</span></pre>",
        "abc\n",
    );
}

#[test]
fn angles_that_a_browser_shows_need_no_warning() {
    check(Html, "<pre>%+ <:B:> 1 < 2 <= 3 <1 a<<3</pre>", "<:B:> 1 < 2 <= 3 <1 a<<3\n");
}

#[test]
fn angles_that_a_browser_hides_are_code_with_a_warning() {
    let cases = [
        ("<false>", "<false>"),
        ("a<b and c>d", "<b and c>"),
        ("a<b and c=d or e>f", "<b and c=d or e>"),
        ("x <y", "<y"),
        ("a <b then c", "<b"),
        ("x <!y", "<!y"),
        ("<title>x</title2>", "<title>"),
        ("<xsl:if test=\"a\">", "<xsl:if test=\"a\">"),
        ("\"<td>\\\"</pre><br><!--\"", "<td>"),
        ("'\"' \"<b>\"", "<b>"),
        ("%\"<p>a</p><br>", "<p>"),
    ];
    for (code, culprit) in cases {
        let page = format!("<pre>%+ {code}</pre>\n<pre>%+ next > 1</pre>");
        check_told(Html, page, &format!("{code}\nnext > 1\n"), &[("&lt;", culprit)]);
    }
}

#[test]
fn a_chunk_may_have_the_name_of_an_element() {
    check_told(Html, "<pre>%+ <<main>>\n\n%+ <<main>>=\n%+ a</pre>", "a\n", &[("&lt;", "<main>"); 2]);
}

#[test]
fn on_a_line_that_a_tool_wrote_tags_in_strings_are_markup() {
    check(Html, "<pre>%+ \"<b>a</b>\" <font color=red>b</font></pre>", "\"a\" b\n");
    check(Html, "<pre><span>%+ \"<b>a</b>\"</span></pre>", "\"a\"\n");
    check_told(Html, "<pre>%+ \"<span>a</span>\"</pre>", "\"<span>a</span>\"\n", &[("&lt;", "<span>")]);
}

#[test]
fn a_quote_that_nothing_closes_shields_no_tags() {
    check(Html, "<pre>%+ \"a</pre>\n<pre>%+ %% \"<b>b</b>\"</pre>", "\"a\n%% \"b\"\n");
    check(Html, "<p>%+ \"a<br>%+ \"b\"<br>%+ %\"c<br>%+ %\"d</p>", "\"a\n\"b\"\n%\"c\n%\"d\n");
    check(Html, "<pre>%+ %\"a<br>%+ b</pre>", "%\"a\nb\n");
}

#[test]
fn a_tag_that_may_have_been_code_is_not_dropped_in_silence() {
    check_told(Html, "<pre>%+ Box<B> x\n</pre>", "Box x\n", &[("`&lt;B&gt;`", "<B>")]);
    check_told(Html, "<pre>%+ a<b id>c</pre>", "ac\n", &[("left out", "<b id>")]);
    check_told(Html, "<pre>%+ Box<P> x</P></pre>", "Box\n", &[("`&lt;P&gt;`", "<P>")]);
}

#[test]
fn a_stray_angle_in_prose_swallows_no_code_in_silence() {
    check(Html, "<pre>if x < y <\n%+ a > b\n</pre><pre class=\"x\"\">%+ d</pre>", "a > b\nd\n");
    check_told(Html, "<pre>if x <y\n%+ a > b\n%+ c</pre>", "c\n", &[("inside a tag", "%+")]);
    check_told(Html, "<a title='x\n%+ lost\n'>\n%+ a", "a\n", &[("inside a tag", "%+")]);
}

#[test]
fn what_no_reader_sees_does_not_run() {
    check(Html, "<title>%+ x</title><script>\n%+ x\n</SCRIPT><a data-copy='\n%+ x'></a>\n%+ a", "a\n");
    check_told(Html, "<!-- <pre>%+ x\n%+ y</pre> -->%+ a", "a\n", &[("a comment", "%+")]);
    check_told(Html, "%+ a\n<!--\n%+ x", "a\n", &[("a comment", "%+")]);
    check_told(Html, "<div hidden><div></div>\n%+ x\n%+ y</div>%+ a", "a\n", &[("hidden element", "%+")]);
    check_told(Html, "<p style='display: none'>%+ x<p>%+ a", "a\n", &[("hidden element", "%+")]);
    check_told(Html, "%+ a\nThe <style> tag\n%+ x\n</style>", "a\n", &[("hidden element", "%+")]);
    check_told(Html, "%+ a\n<script>\n%+ x", "a\n", &[("hidden element", "%+")]);
    check(Html, "<noscript><p>Turn scripts on</noscript>\n<p>%+ a", "a\n");
    check(Html, "<p>Prose <span hidden><br>\n</span>%+ x<p><i hidden>Prose</i>%+ a", "a\n");
}

#[test]
fn a_style_attribute_is_read_as_css() {
    for style in [
        "DISPLAY : NONE",
        "/*;*/display:/**/none",
        "display:none!important;display:block",
        "visibility:hidden",
    ] {
        check_told(Html, format!("<my-box style='{style}'>%+ x</my-box><p>%+ a"), "a\n", &[("hidden", "%+")]);
        check(Html, format!("<pre>%+ a<span style='{style}'>x</span></pre>"), "a\n");
    }
    for style in ["display:none;display:block", "content:\";display:none\"", "mso-display:none"] {
        check(Html, format!("<div style='{style}'>%+ a"), "a\n");
    }
    check(Html, "<div style=visibility:hidden><p style=visibility:visible>%+ a", "a\n");
}

#[test]
fn a_page_that_would_take_quadratic_time_is_refused() {
    let attributes = |count| String::from_iter((0..count).map(|n| format!(" a{n}='>'")));
    check(Html, format!("<p{} d='{}'>%+ a", attributes(999), "1 ".repeat(100_000)), "a\n");
    check(Html, format!("{}<p>%+ a", "<font color=red>Prose<br>".repeat(1000)), "a\n");
    for (page, reason) in [
        (format!("<p{}>", attributes(1_000_000)), "limit of 1000 attributes"),
        ("<div>".repeat(1_000_000), "left open"),
    ] {
        check_told(Html, format!("%+ a\n{page}"), "a\n", &[(reason, "")]);
    }
}

#[test]
fn a_mark_that_prose_quotes_is_not_code() {
    check(
        Html,
        "<p><code>%+</code> marks code, as %+ does.<p><tt>%+</tt><tt> a</tt><p><b>%+</b> b",
        "a\nb\n",
    );
    check_told(Html, "<p><code>%+ x</code> is a line.<p>%+ a", "a\n", &[("quotes code", "%+")]);
}

#[test]
fn typed_markers_and_line_numbers_may_stand_before_a_mark() {
    check(Html, "<p>1.&nbsp;%+ a<p>&gt; %+ b<pre><i> 9 </i>%+ c</pre>", "a\nb\nc\n");
    check(Html, "<tr><td>1<td>%+ &lt;&lt;*>>=<tr><td>2</td><td>%+ a", "a\n");
    check_told(Html, "<pre>- %+ x\n%+ a</pre>", "a\n", &[("does not run", "%+")]);
}

#[test]
fn xmp_and_textarea_hold_no_markup() {
    check(Html, "<xmp>%+ <b>&lt;</xmp><textarea>\n%+ <b>&lt;</textarea>", "<b>&lt;\n<b><\n");
}

#[test]
fn a_no_break_space_in_a_string_is_kept_unless_it_is_padding() {
    check(
        Html,
        "<pre>%+ a&nbsp;\"b&nbsp; c\"</pre><p>%+ \"d&nbsp;e&nbsp; f\"",
        "a \"b\u{a0} c\"\n\"d\u{a0}e  f\"\n",
    );
}

#[test]
fn a_chunk_ends_where_a_reader_sees_it_end() {
    let (header, uses) = ("%+ &lt;&lt;a>>=", "%+ &lt;&lt;a>>");
    for page in [
        format!("<pre>{header}\n%+ x</pre>\n<pre>{uses}</pre>"),
        format!("<pre>{header}</pre><pre>%+ x</pre><p>{uses}"),
        format!("<pre>{header}\n<!-- remark -->%+ x\n\n{uses}</pre>"),
        format!("<p>{header}<br>\n%+ x</p><p>{uses}</p>"),
        format!("<p>{header}</p>\n\n<p>%+ x</p><p>&nbsp;</p><p>{uses}</p>"),
        format!("<div>{header}</div><div>%+ x</div><br><div>{uses}</div>"),
        format!("<p>{header}</p><p>%+ x</p><p><span></span></p><p>{uses}</p>"),
    ] {
        check(Html, page, "x\n");
    }
}

#[test]
fn what_a_browser_rewrote_is_restored_or_refused() {
    let saved = |code: &str| format!("<html><head></head><body><pre>{code}</pre></body></html>");
    check_told(Html, saved("%+ <false></false>"), "<false>\n", &[("&lt;", "<false>")]);
    check(Html, saved("%+ &lt;<a b=\"\">&gt;\n\n%+ &lt;<a b=\"\">&gt;=\n%+ x</a></a>"), "x\n");
    let spoilt = read(saved("%+ a<b and=\"\" c=\"\">d"), Html);
    assert!(wording(&spoilt.diagnostics()[0]).starts_with("Error: a browser took this code for a tag"));
}

#[test]
fn neighbours_are_decoded_and_in_the_same_block() {
    let page = "<p>prose<pre>a &lt; <b>b</b>\n%+ x\nTry <false>\n</pre>prose<p>%+ y<p>prose";
    assert_eq!(neighbours(page, Html), ["a < b", "Try <false>"]);
}

#[test]
fn a_flood_of_warnings_is_counted() {
    let document = read("%+ <false>\n".repeat(1000), Html);
    assert_eq!(document.diagnostics().len(), 21);
    assert!(document.diagnostics()[20].message.ends_with("980"));
}

#[test]
fn libreoffice_wraps_between_two_spaces() {
    check(
        Html,
        "<meta name=generator content='LibreOffice 7'><p>\n%+ \"a\n\t b \nc\"\n</p>",
        "\"a  b  c\"\n",
    );
}

#[test]
fn lines_that_each_run_on_to_the_end_are_not_all_read_again() {
    let page = format!("<pre>{}<span>", "%+ \"<br><!--\"-->".repeat(50_000));
    let document = crate::read(&page, astarte_tangle::Format::Html);
    assert!(document.diagnostics().iter().any(|it| it.message.contains("too many lines")));
}
