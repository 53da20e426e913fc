// Beside each call, its parent writes the last element that the call touches, and the nearest that it does not.
// expect: race
// flags: -lopenblas -llapacke
#include <cblas.h>
#include <cilk/cilk.h>
#include <complex.h>
#include <lapacke.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *, const double *,
            const int *, const double *, const int *, const double *, double *, const int *);

static double a[64], b[64], c[64], x[16], y[16], work[64];
static float complex u[8], v[8];
static int pivots[4];

static void blas(void) {
  const int two = 2, three = 3, four = 4;
  const double one = 1;
  const float complex i = I;

  cilk_spawn cblas_daxpy(3, 2, x, 2, y, -3); // race: x y
  x[4] = 0; // race: x
  y[6] = 0; // race: y
  x[3] = x[5] = y[5] = y[7] = 0;
  cilk_sync;
  cilk_spawn cblas_daxpy(3, 0, x, 1, y, 1); // race: zero
  x[0] = 0;
  y[0] = 0; // race: zero
  cilk_sync;
  cilk_spawn cblas_caxpy(2, &i, u, 1, v, 2); // race: v
  ((float *)v)[5] = 0; // race: v
  v[1] = v[3] = u[2] = 0;
  cilk_sync;

  // A is stored as 3 by 2, B as 3 by 2, and C as 2 by 2.
  cilk_spawn dgemm_("T", "n", &two, &two, &three, &one, a, &four, b, &four, &one, c, &three); // race: a b c
  a[6] = 0; // race: a
  b[6] = 0; // race: b
  c[4] = 0; // race: c
  a[3] = a[8] = b[3] = b[8] = c[2] = c[5] = 0;
  cilk_sync;
  cilk_spawn cblas_dgemv(CblasRowMajor, CblasTrans, 2, 3, 1, a, 4, x, 1, 0, y, 1); // race: rows result
  a[6] = 0; // race: rows
  y[2] = 0; // race: result
  a[3] = a[8] = x[2] = y[3] = 0;
  cilk_sync;

  cilk_spawn cblas_dtrmv(CblasColMajor, CblasLower, CblasNoTrans, CblasUnit, 3, a, 3, x, 1); // race: unit
  a[5] = 0; // race: unit
  a[0] = a[3] = a[4] = a[6] = a[7] = a[8] = 0;
  cilk_sync;
  cilk_spawn cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, 3, 2, 1, a, 2, 0, c, 3); // race: upper
  c[5] = 0; // race: upper
  c[3] = c[6] = c[7] = 0;
  cilk_sync;
  cilk_spawn cblas_dgbmv(CblasColMajor, CblasNoTrans, 3, 3, 1, 1, 1, a, 3, x, 1, 0, y, 1); // race: band
  a[7] = 0; // race: band
  a[0] = a[8] = 0;
  cilk_sync;
  cilk_spawn cblas_dtpmv(CblasColMajor, CblasLower, CblasNoTrans, CblasUnit, 3, a, x, 1); // race: packed
  a[4] = 0; // race: packed
  a[0] = a[3] = a[5] = 0;
}

static void lapack(void) {
  int n = 3, query = -1, length = 16, info;
  for (int i = 0; i < 9; i++) a[i] = i % 4 == 0;

  cilk_spawn LAPACK_dpotrf("L", &n, a, &n, &info); // race: factor info
  a[5] = 0; // race: factor
  info = 0; // race: info
  a[3] = a[6] = a[7] = 0;
  cilk_sync;
  cilk_spawn LAPACKE_dgesv(LAPACK_ROW_MAJOR, 3, 2, a, 3, pivots, b, 4); // race: pivots solution
  pivots[2] = 0; // race: pivots
  b[9] = 0; // race: solution
  pivots[3] = b[2] = b[10] = 0;
  cilk_sync;
  cilk_spawn LAPACK_dsyev("N", "U", &n, a, &n, x, work, &query, &info);
  a[0] = x[0] = work[1] = 1;
  cilk_sync;
  cilk_spawn LAPACK_dsyev("N", "U", &n, a, &n, x, work, &length, &info); // race: work
  work[15] = 0; // race: work
  work[16] = a[1] = 0;
}

int main(void) {
  blas();
  lapack();
}
