// Finds the regions that overlap a range: a treap, sorted by start, whose nodes know their reach.
#include "verbs-pins.h"

static bool sorts_before(const struct pin *a, const struct pin *b) {
  return a->range.start != b->range.start ? a->range.start < b->range.start : (uintptr_t)a < (uintptr_t)b;
}

// As good as random, whatever the order of registration.
static uint64_t priority(const struct pin *pin) {
  uint64_t mixed = pin->serial * 0x9e3779b97f4a7c15u;
  return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15u;
}

static struct pin *with_children(struct pin *pin, struct pin *left, struct pin *right) {
  pin->left = left;
  pin->right = right;
  pin->reach = pin->range.end;
  if (left && left->reach > pin->reach) pin->reach = left->reach;
  if (right && right->reach > pin->reach) pin->reach = right->reach;
  return pin;
}

// All of `low` sorts before all of `high`.
static struct pin *merge(struct pin *low, struct pin *high) {
  if (!low || !high) return low ?: high;
  if (priority(low) > priority(high)) return with_children(low, low->left, merge(low->right, high));
  return with_children(high, merge(low, high->left), high->right);
}

// Parts the tree into what sorts before `at` and what sorts after it. `at` itself is in neither.
static void split(struct pin *root, const struct pin *at, struct pin **low, struct pin **high) {
  struct pin *middle;
  if (!root || root == at) {
    *low = root ? root->left : NULL;
    *high = root ? root->right : NULL;
  } else if (sorts_before(root, at)) {
    split(root->right, at, &middle, high);
    *low = with_children(root, root->left, middle);
  } else {
    split(root->left, at, low, &middle);
    *high = with_children(root, middle, root->right);
  }
}

struct pin *tree_insert(struct pin *root, struct pin *pin) {
  struct pin *low, *high;
  split(root, pin, &low, &high);
  return merge(merge(low, with_children(pin, NULL, NULL)), high);
}

struct pin *tree_remove(struct pin *root, struct pin *pin) {
  struct pin *low, *high;
  split(root, pin, &low, &high);
  return merge(low, high);
}

struct pin *tree_next(struct pin *root, struct range range, const struct pin *after) {
  if (!root || root->reach <= range.start) return NULL;
  bool is_after = !after || sorts_before(after, root);
  struct pin *found = is_after ? tree_next(root->left, range, after) : NULL;
  if (found || root->range.start >= range.end) return found;
  return is_after && root->range.end > range.start ? root : tree_next(root->right, range, after);
}
