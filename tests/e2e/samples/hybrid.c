// MPI with OpenMP. Each rank prints its number, host and threads, and the host list that it was given.
// With an argument, rank 1 then misbehaves while the others wait for it.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void fill_memory(size_t bytes) {
    volatile char* held = malloc(bytes);
    for (size_t at = 0; at < bytes; at += 4096) held[at] = 1;
    sleep(5);
}

static void misbehave(const char* how) {
    if (!strcmp(how, "crash")) *(volatile int*)0 = 1;
    if (!strcmp(how, "abort")) MPI_Abort(MPI_COMM_WORLD, 7);
    if (!strcmp(how, "hog")) fill_memory(600 << 20);
    while (!strcmp(how, "hang")) sleep(1);
}

int main(int argc, char** argv) {
    int rank, size, provided, threads = 0;
    char host[64];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    gethostname(host, sizeof host);
#pragma omp parallel reduction(+ : threads)
    threads += 1;
    printf("rank %d of %d on %s with %d threads among %s\n", rank, size, host, threads, getenv("FERRY_HOSTS"));
    fflush(stdout);
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1) fprintf(stderr, "all have started\n");
    if (rank == 1 && argc > 1) misbehave(argv[1]);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
