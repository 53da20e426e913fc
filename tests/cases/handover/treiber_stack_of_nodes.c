// Iterations push nodes with a compare-and-swap, and read the node below.
// expect: clean
#include <cilk/cilk.h>
#include <stdatomic.h>
#include <stdlib.h>
struct node { struct node *next; int depth; };
_Atomic(struct node *) top;
int main(void) {
  cilk_for (int i = 0; i < 50; i++) {
    struct node *node = malloc(sizeof *node);
    node->next = top;
    do node->depth = node->next ? node->next->depth + 1 : 0;
    while (!atomic_compare_exchange_weak(&top, &node->next, node));
  }
}
