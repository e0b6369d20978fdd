:- initialization(main, main).
:- use_module(library(clpfd)).

queens(N, Columns) :- length(Columns, N), Columns ins 1..N, safe(Columns).

safe([]).
safe([X|Later]) :- no_attack(Later, X, 1), safe(Later).

no_attack([], _, _).
no_attack([Y|Later], X, Apart) :-
    X #\= Y, abs(X - Y) #\= Apart,
    Further is Apart + 1,
    no_attack(Later, X, Further).

main([Argument]) :-
    atom_number(Argument, N), queens(N, Columns),
    labeling([ff], Columns), last(Columns, Last), writeln(Last).
