#include <stdio.h>
#include <stdlib.h>

static int stays(double a, double b) {
    double x = 0, y = 0;
    for (int round = 0; round < 100; round++) {
        if (x * x + y * y > 4) return 0;
        double next = x * x - y * y + a;
        y = 2 * x * y + b;
        x = next;
    }
    return 1;
}

int main(int argc, char **argv) {
    long n = argc > 1 ? atol(argv[1]) : 0, count = 0;
    for (long i = 1; i <= n; i++)
        for (long j = 1; j <= n; j++) count += stays(3.0 * i / n - 2, 2.0 * j / n - 1);
    printf("%ld\n", count);
}
