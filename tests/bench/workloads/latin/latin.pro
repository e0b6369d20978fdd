row(Xs) :- length(Xs, 5), fd_domain(Xs, 1, 5).
column(Rows, I, Column) :- maplist(nth(I), Rows, Column).
square :- length(Rows, 5), maplist(row, Rows), maplist(column(Rows), [1,2,3,4,5], Columns),
    maplist(fd_all_different, Rows), maplist(fd_all_different, Columns),
    flatten(Rows, Xs), fd_labeling(Xs, [variable_method(ff)]).
main :- findall(x, square, All), length(All, N), write(N), nl.
:- initialization((main, halt)).
