import sys

RULES = [("1*", "*a"), ("a1", "1ba"), ("b1", "1b"), ("ab", "ba"), ("a=", "="), ("*1", "*")]


def normal(text: str) -> tuple[int, int]:
    steps = 0
    while True:
        for old, new in RULES:
            if old in text:
                text = text.replace(old, new, 1)
                steps += 1
                break
        else:
            return len(text), steps


tally = "1" * int(sys.argv[1])
print(*normal(f"{tally}*{tally}="))
