// Each rank sends to the next, at sizes for each of libfabric's protocols, and checks every value.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

// The test looks for these in the capture.
static unsigned value_of(int rank, int place) { return 0xa0000000u + (rank << 24) + place; }

int main(int argc, char **argv) {
  int rank, ranks, wrong = 0, counts[] = {4, 1000, 20000, 100000};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  for (int round = 0; round < 4; round++) {
    int count = counts[round];
    unsigned *out = calloc(count, sizeof *out), *in = calloc(count, sizeof *in);
    for (int i = 0; i < count; i++) out[i] = value_of(rank, i);
    MPI_Sendrecv(out, count, MPI_UNSIGNED, next, round, in, count, MPI_UNSIGNED, previous, round, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    for (int i = 0; i < count; i++) wrong += in[i] != value_of(previous, i);
    free(out);
    free(in);
  }
  int sum;
  MPI_Allreduce(&(int){rank + 1}, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("rank %d: %d wrong, sum %d\n", rank, wrong, sum);
  MPI_Finalize();
  return wrong != 0;
}
