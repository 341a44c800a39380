// Divides 12 by its argument.
#include <stdio.h>
#include <stdlib.h>

static int share(int total, int people) { return people ? total / people : *(volatile int*)0; }

int main(int argc, char** argv) { return argc < 2 || printf("%d\n", share(12, atoi(argv[1]))) < 0; }
