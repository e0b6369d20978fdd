import sys
from functools import cache


def word(size: int, seed: int) -> str:
    letters = []
    for _ in range(size):
        letters.append("acgt"[seed // 256 % 4])
        seed = (75 * seed + 74) % 65537
    return "".join(letters)


def edit_distance(a: str, b: str) -> int:
    @cache
    def distance(i: int, j: int) -> int:
        if j == 0:
            return i
        if i == 0:
            return j
        change = a[i - 1] != b[j - 1]
        return min(distance(i - 1, j - 1) + change, distance(i - 1, j) + 1, distance(i, j - 1) + 1)

    return distance(len(a), len(b))


sys.setrecursionlimit(10_000)
size = int(sys.argv[1])
print(edit_distance(word(size, 1), word(size, 2)))
