#include <stdio.h>
#include <stdlib.h>

static long place(int *places, int size, int k) {
    if (k == 0) return 1;
    long count = 0;
    for (int i = 0; i + k + 1 < size; i++) {
        if (places[i] == 0 && places[i + k + 1] == 0) {
            places[i] = places[i + k + 1] = k;
            count += place(places, size, k - 1);
            places[i] = places[i + k + 1] = 0;
        }
    }
    return count;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 0;
    printf("%ld\n", place(calloc(2 * n, sizeof(int)), 2 * n, n));
}
