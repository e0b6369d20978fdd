#include <stdio.h>
#include <stdlib.h>

static const int JUMPS[8][2] = {{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}};

static long visit(char *board, int n, int row, int column, int left) {
    if (left == 0) return 1;
    long count = 0;
    board[row * n + column] = 1;
    for (int i = 0; i < 8; i++) {
        int r = row + JUMPS[i][0], c = column + JUMPS[i][1];
        if (0 <= r && r < 4 && 0 <= c && c < n && !board[r * n + c]) count += visit(board, n, r, c, left - 1);
    }
    board[row * n + column] = 0;
    return count;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 1;
    printf("%ld\n", visit(calloc(4, n), n, 0, 0, 4 * n - 1));
}
