use astarte_tangle::Format::Markdown;

use crate::{check, check_told, neighbours};

#[test]
fn a_paragraph_is_taken_as_typed() {
    check(
        Markdown,
        "%+ 2*2*1 `a &lt; \\[ <b>\n%+ `b [x](y)  \n%+ c\n---\n",
        "2*2*1 `a &lt; \\[ <b>\n`b [x](y)  \nc\n",
    );
}

#[test]
fn code_may_stand_in_any_container() {
    let document =
        "1. x\n\n   ~~~\n   %+ a\n   ~~~\n\n   - %+ b\n\n> ```\n> %+ c\n> ```\n\n\t%+ d\n\n>\t\t%+ e\n";
    for line_end in ["\n", "\r\n", "\r"] {
        check(Markdown, document.replace('\n', line_end), "a\nb\nc\nd\ne\n");
    }
}

#[test]
fn a_fence_tagged_ignore_only_illustrates() {
    for tags in ["ignore", "astarte,ignore", "astarte IGNORE", "{.astarte .ignore}"] {
        check(Markdown, format!("```{tags}\n%+ shown\n```\n%+ a"), "a\n");
    }
    check(Markdown, "```ignored\n%+ a\n```", "a\n");
}

#[test]
fn a_quoted_mark_is_not_code() {
    check(Markdown, "`%+` marks\n\\%+ marks\n<code>%+</code> marks\n**%+** marks\n# %+ marks\n%+ a", "a\n");
}

#[test]
fn an_html_block_follows_the_html_rules() {
    check(
        Markdown,
        "> <pre>\r\n> %+ a &lt; <b>b</b>\r\n>\r\n> %+ c</pre>\r\n\r\n%+ &lt;",
        "a < b\nc\n&lt;\n",
    );
    check(Markdown, "Prose\n<tt>%+ a &lt; b</tt>", "a < b\n");
}

#[test]
fn a_comment_hides_marked_lines() {
    check_told(Markdown, "<!--\n\n%+ old\n\n-->\n%+ a", "a\n", &[("a comment", "%+")]);
    check_told(Markdown, "Prose <!--\n%+ old\n--> more\n%+ a", "a\n", &[("a comment", "%+")]);
    check(Markdown, "%+ \"<!--\"\n%+ \"-->\"", "\"<!--\"\n\"-->\"\n");
}

#[test]
fn a_mark_that_prose_has_swallowed_does_not_run() {
    for (prose, hider) in [
        ("Type `a\n%+ x` here", "a code span"),
        ("[a](b 'title\n%+ x')", "a link"),
        ("[a]: b \"title\n%+ x\n\"", "a link"),
        ("![picture\n%+ x](b)", "a link"),
        ("See <a title='\n%+ x'>this</a>", "a tag"),
        ("See <template>\n%+ x\n</template>", "a hidden element"),
        ("See <span hidden>\n%+ x", "a hidden element"),
        ("<div hidden>\n\n```\n%+ x\n```\n\n</div>", "a hidden element"),
    ] {
        check_told(Markdown, format!("{prose}\n\n%+ a"), "a\n", &[(hider, "%+")]);
    }
}

#[test]
fn code_opens_nothing_that_swallows_a_mark() {
    check(
        Markdown,
        "%+ `a\nUse `g` here\n%+ `b <i hidden>\n%+ [c](d '\n%+ ')",
        "`a\n`b <i hidden>\n[c](d '\n')\n",
    );
    check(Markdown, "<details>\n\n%+ a\n\n</details>", "a\n");
}

#[test]
fn markup_in_code_is_dropped_though_an_earlier_block_made_text_of_it() {
    check(Markdown, "<xmp>\n\n<b>\n%+ <i>a</i><!--!>", "a\n");
}

#[test]
fn a_line_that_only_looks_marked_gets_a_warning() {
    check_told(Markdown, "```\n> %+ a\n%+ b\n```", "b\n", &[("does not run", "%+")]);
    check_told(Markdown, "**%+ a**\n%\\+ b\n%+ c", "c\n", &[("not run", "**%+ a**"), ("not run", "%\\+ b")]);
}

#[test]
fn a_fence_ends_a_chunk() {
    check(Markdown, "```\n%+ <<a>>=\n%+ x\n```\n```\n%+ <<a>>\n%+ y\n```", "x\ny\n");
}

#[test]
fn neighbours_are_in_the_same_block() {
    assert_eq!(
        neighbours("# Title\n%+ a\n```\nin\n%+ b\n```\nout\n\n%+ c\nnext\n- item", Markdown),
        ["in", "next"]
    );
}
