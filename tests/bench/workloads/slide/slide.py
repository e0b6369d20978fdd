import sys


def slides(board: tuple[int, ...]) -> list[tuple[int, ...]]:
    i = board.index(0)
    boards = []
    for fits, j in ((i > 2, i - 3), (i < 6, i + 3), (i % 3 != 0, i - 1), (i % 3 != 2, i + 1)):
        if fits:
            after = list(board)
            after[i], after[j] = after[j], 0
            boards.append(tuple(after))
    return boards


def explore(depth: int) -> int:
    frontier = [tuple(range(9))]
    seen = {frontier[0]: 0}
    for left in range(depth, 0, -1):
        boards = [after for board in frontier for after in slides(board)]
        frontier = []
        for board in boards:
            if board not in seen:
                seen[board] = left
                frontier.append(board)
    return len(seen)


print(explore(int(sys.argv[1])))
