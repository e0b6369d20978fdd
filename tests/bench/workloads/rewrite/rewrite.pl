:- initialization(main, main).
:- set_prolog_flag(double_quotes, codes).

rule("1*", "*a").
rule("a1", "1ba").
rule("b1", "1b").
rule("ab", "ba").
rule("a=", "=").
rule("*1", "*").

rewrite(Text, Next) :-
    rule(Old, New), append(Before, Rest, Text), append(Old, After, Rest),
    append(New, After, Changed), append(Before, Changed, Next).

normal(Text, Steps0, Size, Steps) :-
    (   rewrite(Text, Next)
    ->  Steps1 is Steps0 + 1, normal(Next, Steps1, Size, Steps)
    ;   length(Text, Size), Steps = Steps0
    ).

main([Argument]) :-
    atom_number(Argument, N), length(Tally, N), maplist(=(0'1), Tally),
    append([Tally, "*", Tally, "="], Text),
    normal(Text, 0, Size, Steps), format('~w ~w~n', [Size, Steps]).
