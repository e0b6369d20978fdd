% GNU Prolog has no circuit, so the towns that are reached in 1 to 14 steps must all differ.
town(X-Y) :- between(1, 14, I), X is I * I * 7 mod 53, Y is I * 31 mod 47.
trip([], [], 0).
trip([X-Y|Towns], [N|Next], D + Rest) :-
    findall(M, (town(U-V), M is abs(X - U) + abs(Y - V)), Miles), fd_element(N, Miles, D), trip(Towns, Next, Rest).
visits([], 1, _).
visits([P|Ps], From, Next) :- fd_element_var(From, Next, P), visits(Ps, P, Next).
moves([], _).
moves([N|Next], I) :- N #\= I, J is I + 1, moves(Next, J).
main :- length(Next, 14), fd_domain(Next, 1, 14), fd_all_different(Next), moves(Next, 1),
    length(Ps, 14), fd_domain(Ps, 1, 14), fd_all_different(Ps), visits(Ps, 1, Next),
    findall(T, town(T), Towns), trip(Towns, Next, Sum), Trip #= Sum,
    fd_minimize(fd_labeling(Next, [variable_method(ff)]), Trip), write(Trip), nl.
:- initialization((main, halt)).
