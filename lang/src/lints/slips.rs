//! Expressions that do not mean what they seem to.

use super::Linter;
use crate::Problem;
use crate::deeds::Deed;
use crate::source::Span;
use crate::syntax::ast::{Comparison, Expr, ExprKind, Infix, Link, Literal, Prefix};
use crate::syntax::excerpt;

impl<'ast> Linter<'_, 'ast> {
    pub(super) fn slip(&self, expr: &Expr) -> Option<Problem> {
        match &expr.kind {
            ExprKind::Chain(first, links) => self
                .equal_quotients(first, &links[0])
                .or_else(|| self.indexed_call(first, links))
                .or_else(|| self.sum_as_index(first, &links[0])),
            // The prompt shows a result with a `$` of its own, which has no place in the code.
            ExprKind::Prefix(Prefix::Text, sign, shown) if sign.start < sign.end => self.text_of_box(shown),
            ExprKind::Apply(function, arguments) => {
                let dollar = arguments.iter().find_map(|it| self.dollar_as_call(it));
                dollar.or_else(|| self.separator_last(function, arguments))
            }
            ExprKind::Call(procedure, argument) if matches!(&*procedure.text, "Write" | "Writeln") => {
                self.hole_in_string(argument).or_else(|| self.quoted_character(argument))
            }
            _ => None,
        }
    }

    /// A test counts as a fork here, since `[: f x :]` is also the way to ask whether `f x` fails.
    pub(super) fn one_result(&mut self, collection: Span, body: &'ast Expr) -> Option<Problem> {
        (!self.deeds.may_do(body, &[Deed::Branch])).then(|| {
            Problem::warning("nothing inside this `[: :]` forks, so the list has one member at most")
                .label(collection, "this gathers a result from each thread; it does not repeat")
                .help(
                    "To fork, choose with `each`. For a list of one, write `[x]`. To go on when something fails, use \
                     `Try`. For all the lines of the input, `readLines bxStdin`.",
                )
        })
    }

    /// Warns of `i / 9 == j / 9`, where `_div_` was probably meant, since `/` does not round.
    fn equal_quotients(&self, left: &Expr, link: &Link) -> Option<Problem> {
        let slash = |side: &Expr| match &side.kind {
            ExprKind::Chain(_, links) => {
                links.last().filter(|it| matches!(it.operator, Infix::Divide)).map(|it| it.span)
            }
            _ => None,
        };
        let slashes = [slash(left)?, slash(&link.operand)?];
        let is_equality = matches!(link.operator, Infix::Compare(Comparison::Equal | Comparison::NotEqual));
        (is_equality && !slashes.iter().any(|&it| self.typing.is_on_reals(it))).then(|| {
            let problem = Problem::warning("this compares exact quotients, since `/` does not round")
                .label(slashes[0], "`5 / 2` is 2.5")
                .label(slashes[1], "and so here")
                .help("For a quotient that is rounded down, write `_div_`. To compare two fractions, multiply out: `a * d == c * b`.");
            slashes.into_iter().fold(problem, |problem, slash| problem.fix("Write `_div_`", slash, self.spaced(slash, "_div_")))
        })
    }

    /// Warns of `f $xs#1`, which indexes the result of the call, and not `xs`.
    fn indexed_call(&self, call: &Expr, links: &[Link]) -> Option<Problem> {
        let ExprKind::Apply(function, arguments) = &call.kind else { return None };
        let (argument, index) =
            (arguments.last()?, links.last().filter(|it| matches!(it.operator, Infix::Index))?);
        let ExprKind::Prefix(Prefix::Text | Prefix::Content, sign, _) = argument.kind else {
            return None;
        };
        // Parentheses, round the call or the argument, show what was meant.
        if function.span.start > call.span.start || sign.start > argument.span.start {
            return None;
        }
        let whole = argument.span.to(index.operand.span);
        let (meant, called) = (excerpt(self.text(whole), "..."), excerpt(self.text(call.span), "..."));
        let problem = Problem::warning("this `#` takes a member of the call's result, not of its argument")
            .label(links[0].span, "a call binds more tightly than this")
            .label(call.span, "this is worked out first")
            .help(format!(
                "To index the argument, write `({meant})`. If it is the result that is meant, `({called})`."
            ));
        Some(in_parentheses(problem, whole))
    }

    /// Warns of `a#j+1` with no spaces, which looks like `a#(j+1)` but adds 1 to the member.
    fn sum_as_index(&self, member: &Expr, link: &Link) -> Option<Problem> {
        let inner =
            if let ExprKind::Prefix(Prefix::Content, _, inner) = &member.kind { inner } else { member };
        let ExprKind::Chain(_, indices) = &inner.kind else { return None };
        let index = &indices.last().filter(|it| matches!(it.operator, Infix::Index))?.operand;
        let is_tight = index.span.end == link.span.start && link.span.end == link.operand.span.start;
        let is_offset = matches!(
            (&index.kind, &link.operator, &link.operand.kind),
            (ExprKind::Name(_), Infix::Add | Infix::Subtract, ExprKind::Literal(_))
        );
        (is_tight && is_offset).then(|| {
            let sum = index.span.to(link.operand.span);
            let meant = format!("({})", excerpt(self.text(sum), "..."));
            let problem = Problem::warning("this calculates with the member, not with its index")
                .label(link.span, "`#` binds more tightly than this")
                .help(format!(
                    "For another member, write `#{meant}`. If it is the sum that is meant, put spaces in it."
                ));
            in_parentheses(problem, sum)
        })
    }

    /// Warns of `$count` where `count` is a box, and its content was probably meant.
    fn text_of_box(&self, shown: &Expr) -> Option<Problem> {
        let ExprKind::Name(name) = &shown.kind else { return None };
        let content = format!("(!{})", name.text);
        self.typing.is_box(self.names.lookup(name)?).then(|| {
            Problem::warning(format!("`{}` is a box, so its text is only `<box>`", name.text))
                .label(shown.span, "this is the box, not what it holds")
                .help(format!("For what it holds, write `${content}`."))
                .fix(format!("Write `${content}`"), shown.span, content)
        })
    }

    /// Warns of `length $ xs`, where `$` is used as in Haskell, but turns `xs` into text.
    fn dollar_as_call(&self, argument: &Expr) -> Option<Problem> {
        let ExprKind::Prefix(Prefix::Text, operator, shown) = &argument.kind else { return None };
        (operator.start == argument.span.start && operator.end < shown.span.start).then(|| {
            Problem::warning("`$` does not apply a function")
                .label(argument.span, "the function is given the text of this value")
                .help("Leave out the `$`, and put the argument in parentheses. If its text is meant, put no space after the `$`.")
        })
    }

    /// Warns of `split line ","`, whose two strings fit in either order.
    fn separator_last(&self, function: &Expr, arguments: &[Expr]) -> Option<Problem> {
        let (ExprKind::Name(name), [text, separator]) = (&function.kind, arguments) else { return None };
        let ExprKind::Literal(Literal::Text(letters)) = &separator.kind else { return None };
        let is_separator = !letters.is_empty() && !letters.contains(char::is_alphanumeric);
        let is_swapped = is_separator && !matches!(text.kind, ExprKind::Literal(_));
        (is_swapped && &*name.text == "split" && self.is_library(name)).then(|| {
            Problem::warning("`split` takes its separator first")
                .label(separator.span, "so this is the string that is cut")
                .help(format!(
                    "Write `split {} {}`.",
                    self.text(separator.span),
                    excerpt(self.text(text.span), "...")
                ))
        })
    }

    /// Warns of `Writeln["{n} boards"]`, since a string does not fill in the names in it.
    fn hole_in_string(&self, printed: &Expr) -> Option<Problem> {
        let ExprKind::List(members) = &printed.kind else { return None };
        members.iter().find_map(|member| {
            let ExprKind::Literal(Literal::Text(text)) = &member.kind else { return None };
            let mut holes = text.split('{').skip(1).filter_map(|after| Some(after.split_once('}')?.0));
            let is_code = |hole: &&str| {
                let mut words = hole.split([' ', '(', ')', '!']);
                !hole.starts_with(' ')
                    && !hole.contains([',', ':'])
                    && words.any(|it| self.own_names.contains(it))
            };
            let name = holes.find(is_code)?;
            let shown = if self.own_names.contains(name) { format!("${name}") } else { format!("$({name})") };
            Some(
                Problem::warning("a string has no holes for values")
                    .label(member.span, format!("`{{{name}}}` is printed as it stands"))
                    .help(format!(
                        "Make the value a member of the list: `Writeln[\"it is \", {shown}, \".\"].`"
                    )),
            )
        })
    }

    /// Warns of `Writeln[$c]` for a character. Parentheses, as in `$(c)`, show that its quotes are meant.
    fn quoted_character(&self, printed: &Expr) -> Option<Problem> {
        let ExprKind::List(members) = &printed.kind else { return None };
        members.iter().find_map(|member| {
            let ExprKind::Prefix(Prefix::Text, _, shown) = &member.kind else { return None };
            let ExprKind::Name(name) = &shown.kind else { return None };
            (shown.span == name.span && self.typing.is_character(self.names.lookup(name)?)).then(|| {
                let text = &name.text;
                Problem::warning(format!("`{text}` is a character, so its text has quotes round it"))
                    .label(member.span, "this prints `'a'`, not `a`")
                    .help(format!(
                        "For the character alone, write `[{text}]`. To keep the quotes, write `$({text})`."
                    ))
            })
        })
    }

    /// `word`, with a space on each side where the code at `span` has none.
    fn spaced(&self, span: Span, word: &str) -> String {
        let space = |is_there| if is_there { "" } else { " " };
        let (before, after) = (&self.code()[..span.start as usize], &self.code()[span.end as usize..]);
        format!("{}{word}{}", space(before.ends_with(' ')), space(after.starts_with(' ')))
    }
}

fn in_parentheses(problem: Problem, span: Span) -> Problem {
    let title = "Put it in parentheses";
    problem.fix(title, span.at_start(), "(").fix(title, Span { start: span.end, ..span }, ")")
}
