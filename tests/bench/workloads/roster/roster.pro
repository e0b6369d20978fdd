nurse(Days) :- length(Days, 5), fd_domain(Days, 0, 2).
line(Xs) :- fd_exactly(1, Xs, 0), fd_exactly(2, Xs, 1).
column(Rows, I, Column) :- maplist(nth(I), Rows, Column).
roster :- length(Nurses, 5), maplist(nurse, Nurses), maplist(column(Nurses), [1,2,3,4,5], Days),
    maplist(line, Nurses), maplist(line, Days), Nurses = [[0|_]|_], flatten(Nurses, Xs), fd_labeling(Xs).
main :- findall(x, roster, All), length(All, N), write(N), nl.
:- initialization((main, halt)).
