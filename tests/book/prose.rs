//! Prose and formulas come out as they were meant, or as they were typed with a warning.

use scraper::Html;

use crate::support::{Scratch, attributes, texts};

/// The page, which must come with no warning.
#[track_caller]
fn weave(name: &str, document: &str) -> Html {
    let (page, said) = Scratch::with(&[(name, document)]).run(&["weave", name, "--static"]).ended(0);
    assert_eq!(said, "");
    Html::parse_document(&page)
}

#[track_caller]
fn weave_prose(prose: &str) -> Html {
    weave("a.md", &format!("{prose}\n\n%+ Expect x: Integer. Let x = 1."))
}

#[test]
fn maths_is_typeset() {
    let prose = r"$a*b*c$ $T[i](x)$ $n$th \\(x_1\\) ![$y$](data:,) $$\frac{1}{2}$$";
    let page = weave("a.md", &format!("{prose}\n\n```math\nz\n```\n\n%+ Let x = 1."));
    assert_eq!(texts(&page, "math"), ["a∗b∗c", "T[i](x)", "n", "x1", "12", "z"]);
    assert_eq!(texts(&page, "math[display=block]"), ["12", "z"]);
    assert_eq!(attributes(&page, "img", "alt"), ["y"]);
    let page = weave("a.html", r"<p>\(a &lt; b\) \[c\] $d$ <code>\(e\)</code><pre>%+ Let x = 1.</pre>");
    assert_eq!(texts(&page, "math"), ["a<b", "c"]);
}

#[test]
fn prices_and_code_are_no_maths() {
    for (prose, shown) in [
        ("$5 and $10, $5-*$10*-$20", "$5 and $10, $5-$10-$20"),
        ("US$4 or 5$, 5$-6$", "US$4 or 5$, 5$-6$"),
        ("PATH=$HOME/bin:$PATH, $a$b_$c, ${A}${B}", "PATH=$HOME/bin:$PATH, ab_$c, ${A}${B}"),
        (r"See \[1\] \(or not\), \[2\]", "See [1] (or not), [2]"),
        ("(~10 s) and 20~, H~2~O", "(~10 s) and 20~, H~2~O"),
        ("$3 for `$x` or `$(y)$z`", "$3 for $x or $(y)$z"),
        (r"\$a\$ <code>$x</code>, <code>$(y)$z</code>", "$a$ $x, $(y)$z"),
    ] {
        let page = weave("a.md", &format!("{prose}\n\n%+ Let x = [$1, $(2)++$3]."));
        assert_eq!(texts(&page, "p")[0], shown);
    }
}

#[test]
fn a_bad_formula_is_shown_as_typed_with_a_warning() {
    for (tex, why) in [
        (r"\nosuch <b>".to_owned(), "nosuch"),
        (r"\sqrt ".repeat(1300) + "x", "limit of"),
        ("{a".repeat(2700) + &"}".repeat(2700), "limit of"),
        (r"\def\a{\a\a}\a".to_owned(), "without end"),
        (r"\eqref{nowhere}".to_owned(), "no numbered equation"),
        ("x".repeat(9000), "limit of 8 KiB"),
    ] {
        let scratch = Scratch::with(&[("a.md", &format!("%+ Let x = 1.\n\n${tex}$"))]);
        let (page, warning) = scratch.run(&["weave", "a.md"]).ended(0);
        assert_eq!(texts(&Html::parse_document(&page), "p")[0], format!("${tex}$"));
        assert!(warning.contains("a.md:3:2") && warning.contains(why), "{warning}");
    }
}

#[test]
fn markdown_finds_nothing_inside_a_formula() {
    for (prose, formula) in [
        ("$$\ns\n=\na\n$$", "s=a"),
        ("$$\nt\n+ b\n- c\n\n    d\n$$", "t+b−cd"),
        ("- item\n  $$\n  a\n  - b\n  $$", "a−b"),
        ("> $$\n> a\n> > b\n> $$", "a>b"),
        ("So $x\n+ y$ too.", "x+y"),
        ("$\ny\n$", "y"),
        (r"Let \(a_1 * b_1 * c\) be", "a1∗b1∗c"),
        (r"\[ x = \{1\} \]", "x={1}"),
        ("$a<b>c$", "a<b>c"),
        ("*see $a*b$*", "a∗b"),
        ("$50%$", "50%"),
    ] {
        assert_eq!(texts(&weave_prose(prose), "math"), [formula], "{prose}");
    }
    let page = weave_prose("| a | b | c |\n| - | - | - |\n| $|S|$ | $P(a \\| b)$ | `$x$` |");
    assert_eq!(texts(&page, "td"), ["|S|", "P(a|b)", "$x$"]);
    let page = weave_prose("[a $b$](data:,$x$y) <data:,$x$>\n\n    $c$");
    assert_eq!(texts(&page, "math"), ["b"]);
    assert_eq!(attributes(&page, "p a", "href"), ["data:,$x$y", "data:,$x$"]);
}

#[test]
fn the_usual_tex_and_an_authors_macros_are_typeset() {
    for (tex, shown) in [
        (r"\newcommand{\pair}[2]{(#1,#2)} \def\Z{\mathbb Z} \pair\Z{\pair ab}", "(ℤ,(a,b))"),
        (r"\DeclareMathOperator{\lcm}{lcm} \lcm x", "lcmx"),
        (r"\def\a{\alpha} \a b", "αb"),
        (r"\begin{aligned} a &= b \\[2pt] c &= d \end{aligned}", "a=bc=d"),
        (r"\begin{split} a &= b \end{split} \tag{3}", "a=b(3)"),
        (r"\text{if $x$ is odd}", "if\u{a0}x\u{a0}is\u{a0}odd"),
        (r"\boxed{x} \textcolor{red}{y} \dotsc \mbox{z}", "xy...z"),
        (r"\pi*x \operatorname*{f}", "π∗xf"),
        (r"\sum_{\substack{i \\ j}}", "∑ij"),
    ] {
        assert_eq!(texts(&weave_prose(&format!("$${tex}$$")), "math"), [shown.to_owned()], "{tex}");
    }
    assert_eq!(texts(&weave_prose(r"$$a \\ b$$"), "mtr"), ["a", "b"]);
    for (cells, shown) in [
        (r"\displaystyle a & b \\ \color{red} c & d", ["a", "b", "c", "d"]),
        (r"a \over b & \bf c \\ \hline d \choose e & f", ["ab", "𝐜", "(de)", "f"]),
        (r"\left( a \over b \right) & {\rm c} \\ d & e \atop \tt f", ["(ab)", "c", "d", "e𝚏"]),
    ] {
        let page = weave_prose(&format!(r"$$\begin{{array}}{{cc}} {cells} \end{{array}}$$"));
        assert_eq!(texts(&page, "mtd"), shown, "{cells}");
    }

    let equation = |label| format!(r"$$\begin{{equation}} \N \label{{{label}}} \end{{equation}}$$");
    let page = weave_prose(&format!(r"$\def\N{{n}}$ By $\eqref{{b}}$: {} {}", equation("a"), equation("b")));
    assert_eq!(texts(&page, "math"), ["", "(2)", "n(1)", "n(2)"]);
    assert_eq!(
        (attributes(&page, "math a", "href"), texts(&page, "#b")),
        (vec!["#b".into()], vec!["(2)".into()])
    );
}

#[test]
fn a_heading_keeps_its_braces_unless_they_name_it() {
    let page =
        weave_prose("## The set {a, b}\n\n## Empty: {}\n\nOne {c}\n---\n\n## Named {#it .wide}\n\n~~gone~~");
    assert_eq!(texts(&page, "h2")[..4], ["The set {a, b}", "Empty: {}", "One {c}", "Named"]);
    assert_eq!((texts(&page, "#it.wide"), texts(&page, "del")), (vec!["Named".into()], vec!["gone".into()]));
}

#[test]
fn front_matter_gives_a_title_and_a_language() {
    for (matter, title) in [
        ("title: Sorting", "Sorting"),
        ("title: \"Week 1: \\\"Sorting\\\"\"", "Week 1: \"Sorting\""),
        ("title: Week 1: Sorting", "Week 1: Sorting"),
        ("title: >\n  In $O(n^2)$\n  steps", "In O(n^2) steps"),
    ] {
        let page = weave_prose(&format!("---\nlang: de\n{matter}\n---\nText."));
        assert_eq!((texts(&page, "title"), texts(&page, "h1").len()), (vec![title.into()], 1));
        assert_eq!(attributes(&page, "html", "lang"), ["de"]);
    }
    assert_eq!(texts(&weave_prose("--- \ntitle: Once \n--- \n# Once"), "h1"), ["Once"]);
}

#[test]
fn a_book_names_its_chapters_in_text_and_finds_a_picture_beside_an_included_file() {
    let scratch = Scratch::with(&[
        ("b/SUMMARY.md", "- [The ring $\\mathbb{Z}_n$](a/one.md)"),
        ("b/a/one.md", "{{#include ../parts/p.md}}\n\n{{#include more/p.md}}"),
        ("b/a/own.svg", "own"),
        ("b/a/more/p.md", "![](q.svg)"),
        ("b/a/more/q.svg", "more"),
        ("b/parts/p.md", "![](q.svg) ![](own.svg)"),
        ("b/parts/q.svg", "parts"),
        ("b/parts/own.svg", "other"),
    ]);
    scratch.run(&["book", "build", "b", "--out", "site"]).ended(0);
    let page = Html::parse_document(&scratch.read("site/a/one.html"));
    let pictures =
        attributes(&page, "main img", "src").into_iter().map(|it| scratch.read(&format!("site/a/{it}")));
    assert_eq!(Vec::from_iter(pictures), ["parts", "own", "more"]);
    assert!(scratch.read("site/toc.html").contains("The ring ℤ_n"));
}
