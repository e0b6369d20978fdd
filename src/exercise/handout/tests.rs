use proptest::prelude::*;

use super::*;

fn handout(master: &str) -> String {
    String::from_utf8(cut(master.as_bytes(), Format::Text).unwrap()).unwrap()
}

#[test]
fn code_leaves_a_hole_with_its_advice_and_its_starter() {
    let master = "a\n%+  %% BEGIN SOLUTION: Add.\n%+  1 + 2\n%+  %% STARTER: 0\n%+  %% END SOLUTION\nb\n";
    for line_end in ["\n", "\r\n", "\r"] {
        let expected = "a\n%+  %% YOUR CODE HERE: Add.\n%+  0\nb\n".replace('\n', line_end);
        assert_eq!(handout(&master.replace('\n', line_end)), expected);
    }
}

#[test]
fn tags_on_the_lines_of_the_marks_stay() {
    let master = "<pre>%+ %% begin solution\n%+ x\n%+ %% End Solution of x</pre>\n";
    assert_eq!(handout(master), "<pre>%+ %% YOUR CODE HERE\n</pre>\n");
}

#[test]
fn prose_leaves_nothing() {
    assert_eq!(handout("a\n <!-- BEGIN SOLUTION -->\nx\n<!--END SOLUTION-->\nb"), "a\nb");
    assert_eq!(handout("a <!-- BEGIN SOLUTION -->x<!-- END SOLUTION -->b"), "a b");
}

#[test]
fn a_chunk_goes_if_only_solutions_use_it() {
    let region = "%+ %% BEGIN SOLUTION\n%+ <<a>> + <<both>>\n%+ %% STARTER: <<first>>\n%+ <<first>>\n%+ %% END SOLUTION\n";
    let kept = "%+ <<both>> \"<<a>>\" %% <<b>>\n\n%+ <<both>>=\n%+ 1\n%+ <<first>>=\n%+ 2\n";
    let master = format!(
        "{region}{kept}%+ <<a>>=\n%+ <<b>>\n\nOne.\n```\n%+ <<b>>=\n%+ 3\n%+ <<a>>=\n%+ 4\n```\nTwo.\n"
    );
    for line_end in ["\n", "\r\n", "\r"] {
        let expected =
            format!("%+ %% YOUR CODE HERE\n%+ <<first>>\n{kept}\nOne.\nTwo.\n").replace('\n', line_end);
        let handout = cut(master.replace('\n', line_end).as_bytes(), Format::Markdown).unwrap();
        assert_eq!(String::from_utf8(handout).unwrap(), expected);
    }
}

#[test]
fn a_page_stays_well_formed_without_a_chunk() {
    let region = "<pre>%+ %% BEGIN SOLUTION\n%+ &lt;&lt;a>>\n%+ %% END SOLUTION\n</pre>";
    for (chunk, left) in [
        ("<pre><code>%+ &lt;&lt;a>>=\n%+ <b>1</b></code></pre>", ""),
        ("<pre>%+ <b>x\n%+ &lt;&lt;a>>=</b>\n%+ 1</pre>", "<pre>%+ <b>x\n</b></pre>"),
        ("<pre>%+ &lt;&lt;a>>=\n%+ %% BEGIN SOLUTION\n%+ 1\n%+ %% END SOLUTION</pre>", ""),
    ] {
        let handout = cut(format!("{region}{chunk}").as_bytes(), Format::Html).unwrap();
        assert_eq!(String::from_utf8(handout).unwrap(), format!("<pre>%+ %% YOUR CODE HERE\n</pre>{left}"));
    }
}

#[test]
fn an_editors_spaces_and_wrapping_hide_no_mark() {
    assert_eq!(handout("%%&nbsp;BEGIN&nbsp;SOLUTION\nx\n%% END\u{a0}SOLUTION\n"), "%%&nbsp;YOUR CODE HERE\n");
    assert_eq!(handout("a<!-- BEGIN\n  SOLUTION -->x<!-- END\r\nSOLUTION -->b"), "ab");
    let highlighted = "<pre>\n%+ %% <b>BEGIN</b> SOLUTION\n%+ x\n%+ %% <b>END</b> SOLUTION</pre>";
    assert_eq!(of(highlighted.as_bytes(), Format::Html).map_err(|bad| bad.line), Err(2));
}

#[test]
fn a_quoted_mark_makes_no_master() {
    let region = "<!-- BEGIN SOLUTION -->x<!-- END SOLUTION -->";
    assert!(is_master(region.as_bytes(), Format::Html) && is_master(region.as_bytes(), Format::Markdown));
    assert!(is_master(format!("<pre>{region}</pre>").as_bytes(), Format::Markdown));
    assert!(!is_master(format!("Write `{region}`.").as_bytes(), Format::Markdown));
}

#[test]
fn ordinary_words_are_no_marks() {
    let text = "Do not send solutions. SEND SOLUTIONS LATER. An end-to-end solution.";
    assert_eq!(handout(text), text);
}

#[test]
fn encodings_are_kept() {
    let master = "é\n%% BEGIN SOLUTION\nx\n%% END SOLUTION\n";
    let utf16 = |text| astarte_tangle::decode::Storage::UTF_16.encode(text);
    assert_eq!(cut(&utf16(master), Format::Text).unwrap(), utf16("é\n%% YOUR CODE HERE\n"));
    assert_eq!(
        cut(b"\xe9\n%% BEGIN SOLUTION\nx\n%% END SOLUTION", Format::Text).unwrap(),
        b"\xe9\n%% YOUR CODE HERE\n"
    );
}

#[test]
fn a_doubtful_mark_is_an_error_at_its_line() {
    for (master, line) in [
        ("a\n%% BEGIN SOLUTION\nx\n", 2),
        ("%% BEGIN SOLUTON\nx\n%% END SOLUTION\n", 3),
        ("%% BEGIN SOLUTION\n%% BEGIN SOLUTION\n%% END SOLUTION\n", 1),
        ("\r\n% BEGIN SOLUTION\nx\n% END SOLUTION\n", 2),
        ("%% BEGIN SOLUTION\nx\n<!-- END SOLUTION -->\n", 3),
        ("%% BEGIN SOLUTION x %% END SOLUTION\n", 1),
        ("%% BEGIN SOLUTION<br>%+ x\n%% END SOLUTION\n", 2),
        ("%% BEGIN SOLUTION\n%% END SOLUTION<br>%+ x\n", 2),
    ] {
        assert_eq!(cut(master.as_bytes(), Format::Text).map_err(|bad| bad.line), Err(line), "{master:?}");
    }
}

#[test]
fn a_near_mark_is_quoted_with_its_line_and_the_right_spelling() {
    #[rustfmt::skip]
        let in_code = [
            "%% SOLUTION BEGIN", "%% BEGIN ANSWER Add them", "%% BEGIN HIDDEN TESTS", "%% START SOLUTION: Add.",
            "%% SOLUTION STARTS HERE", "%% solution start", "%% BEGIN SOLUTON", "%% begni soltuion", "%% end of the solution",
            "%% --- BeginAnswer ---", "### BEGIN SOLUTION", "// begin solution", "/* end answer */", "x + 1 %% begin answer",
        ];
    #[rustfmt::skip]
        let in_prose = [
            "<!-- BEGIN ANSWER -->", "<!--solution ends-->", "### BEGIN SOLUTION", "START SOLUTION",
            "begin solution", "\\begin{solution}", "<p>BEGIN&nbsp;ANSWER</p>",
            "<!-- BEGIN **SOLUTION** -->",
        ];
    for (prefix, near) in in_code.map(|it| ("%+ ", it)).into_iter().chain(in_prose.map(|it| ("", it))) {
        for format in [Format::Markdown, Format::Html] {
            let master = format!("%+ x\r\n\r\n{prefix}{near}\r\n");
            let bad = of(master.as_bytes(), format).expect_err(near);
            assert!(bad.line == 3 && bad.message.contains(&format!("`{near}`")), "{bad}");
            assert!(bad.message.contains(" SOLUTION -->`") && is_master(master.as_bytes(), format), "{bad}");
        }
        assert!(
            prefix.is_empty() || first_delimiter(format!("{prefix}{near}").as_bytes()).is_some(),
            "{near}"
        );
    }
}

#[test]
fn ordinary_comments_and_quotations_are_no_near_marks() {
    #[rustfmt::skip]
        let texts = [
            "%+ %% print the solution", "%+ %% end of the search", "%+ %% the answer begins with 1", "%+ x %% solution",
            "%+ %% YOUR ANSWER HERE", "%+ %% Your solution starts here", "%+ %% begin selection", "%+ %% send answer",
            "%+ %% SECRET", "%+ %% SOLUTION", "%+ %% solution and proof", "%+ %% the solution begins, as ever, at 1",
            "%+ %% end of the solution's path",
            "%+ %% a smart solution", "%+ %% Started: Monday", "%+ %% STARTER CODE", "%+ start answer", "%+ <<solution>>=",
            "%+ <solution>1</solution>", "%+ Write[\"%% SOLUTION\"].", "## Solution", "# SOLUTION", "This is where the\nsolution ends.",
            "Write `%% BEGIN ANSWER` or <code>%% STARTER: 0</code>.", "```text,ignore\n%+ %% START SOLUTION\n```", "Type grade <solution>.",
        ];
    for text in texts.map(str::as_bytes) {
        assert_eq!(of(text, Format::Markdown).as_deref(), Ok(text));
        assert!(!is_master(text, Format::Markdown) && stray_region(text, Format::Markdown).is_none());
    }
}

#[test]
fn a_starter_is_spelt_right_and_stands_in_a_region() {
    let check = |inside: &str, after: &str| {
        let master = format!("%% BEGIN SOLUTION\n{inside}\n%% END SOLUTION\n{after}");
        of(master.as_bytes(), Format::Source).map(drop).map_err(|bad| bad.line)
    };
    assert_eq!(check("%% STARTER: 0", ""), Ok(()));
    assert_eq!(check("", "%% STARTER: 0"), Err(4));
    for misspelt in ["%% STARTR: 0", "%% starter: 0", "%%STARTER: 0"] {
        assert_eq!(check(misspelt, ""), Err(2), "{misspelt}");
    }
}

/// Were any of these to take quadratic time, the test would run for hours.
#[test]
fn a_region_is_found_after_any_long_repetition() {
    for piece in ["<code>", "<pre><tt></tt>", "<solution>", "%% ", "<b ", "%% a ", "\n "] {
        let filler = piece.repeat(30_000);
        assert!(!is_master(filler.as_bytes(), Format::Html), "{piece}");
        let master = filler + "\n<!-- BEGIN SOLUTION -->x<!-- END SOLUTION -->";
        assert!(is_master(master.as_bytes(), Format::Html), "{piece}");
    }
    assert!(of("<!-- BEGIN SOLUTION ".repeat(30_000).as_bytes(), Format::Html).is_err());
}

proptest! {
    #[test]
    fn any_pieces_can_be_judged(text in "(%% |%\\+ |<!--|-->|BEGIN |answer|STARTER|:|`|<b>|<pre>|é|\n|\r| ){0,14}") {
        for format in [Format::Html, Format::Markdown, Format::Source] {
            let _ = (of(text.as_bytes(), format), stray_region(text.as_bytes(), format));
        }
    }

    #[test]
    fn no_mark_survives(master in "(%% |<!-- | -->|BEGIN SOLUTION|END SOLUTION|\n|\r|</p>|x){0,14}") {
        if let Ok(handout) = cut(master.as_bytes(), Format::Text) {
            prop_assert!(!has_delimiters(&handout));
        }
    }
}
