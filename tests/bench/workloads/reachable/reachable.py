import sys
from collections import deque


def reachable(size: int) -> int:
    seen = {(1, 1)}
    waiting = deque(seen)
    while waiting:
        x, y = waiting.popleft()
        for cell in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            u, v = cell
            if 1 <= u <= size and 1 <= v <= size and cell not in seen:
                seen.add(cell)
                waiting.append(cell)
    return len(seen)


print(reachable(int(sys.argv[1])))
