#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    long size = argc > 1 ? atol(argv[1]) : 0;
    long (*best)[size + 1] = calloc(1001, sizeof *best);
    for (long i = 1; i <= 1000; i++) {
        long weight = 1 + i * i % 97, worth = 1 + i * i * i % 89;
        for (long room = 0; room <= size; room++) {
            long without = best[i - 1][room], with = room >= weight ? best[i - 1][room - weight] + worth : 0;
            best[i][room] = with > without ? with : without;
        }
    }
    printf("%ld\n", best[1000][size]);
}
