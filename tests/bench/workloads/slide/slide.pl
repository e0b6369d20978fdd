:- initialization(main, main).
:- use_module(library(assoc)).

replace(1, X, [_|T], [X|T]) :- !.
replace(I, X, [H|T], [H|R]) :- J is I - 1, replace(J, X, T, R).

step(I, J) :- I > 3, J is I - 3.
step(I, J) :- I < 7, J is I + 3.
step(I, J) :- I mod 3 =\= 1, J is I - 1.
step(I, J) :- I mod 3 =\= 0, J is I + 1.

slide(Board, Next) :-
    nth1(I, Board, 0), step(I, J), nth1(J, Board, Tile),
    replace(I, Tile, Board, Half), replace(J, 0, Half, Next).

visit(Depth, Board, Next0-Seen0, Next-Seen) :-
    (   get_assoc(Board, Seen0, _)
    ->  Next = Next0, Seen = Seen0
    ;   Next = [Board|Next0], put_assoc(Board, Seen0, Depth, Seen)
    ).

explore(0, _, Seen, Size) :- !, assoc_to_keys(Seen, Keys), length(Keys, Size).
explore(Depth, Frontier, Seen0, Size) :-
    findall(After, (member(Board, Frontier), slide(Board, After)), Boards),
    foldl(visit(Depth), Boards, []-Seen0, Next-Seen),
    Less is Depth - 1,
    explore(Less, Next, Seen, Size).

main([Argument]) :-
    atom_number(Argument, Depth), numlist(0, 8, Start), list_to_assoc([Start-0], Seen),
    explore(Depth, [Start], Seen, Size), writeln(Size).
