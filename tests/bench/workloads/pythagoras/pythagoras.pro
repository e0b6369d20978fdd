triangle :- fd_domain([A,B,C], 1, 2000), A #< B, A**2 + B**2 #= C**2, fd_labeling([A,B,C]).
main :- findall(x, triangle, All), length(All, N), write(N), nl.
:- initialization((main, halt)).
