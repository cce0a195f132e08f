// The process's memory regions, and telling the emulator what becomes of their pages.
#include "verbs-pins.h"

#include <errno.h>
#include <string.h>

size_t pins_watched, pins_freed, pins_trimmed;
static struct pin *root;
uint64_t pins_last_serial;
static pid_t owner;

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define ADD(variable, amount) __atomic_add_fetch(&(variable), amount, __ATOMIC_RELAXED)

// For each 4 KiB, hashed: how many regions start in it, and how many freed ones touch it. They let
// nearly every `free` and `malloc` do without the lock.
enum { GRAIN_BITS = 12, GRAINS = 1 << 16 };
static uint32_t starts[GRAINS], freed[GRAINS];

#define EACH_GRAIN(grain, range) \
  for (uintptr_t first = (range).start >> GRAIN_BITS, grain = first; grain << GRAIN_BITS < (range).end && grain - first < GRAINS; grain++)

static uint32_t *starts_near(uintptr_t address) { return &starts[(address >> GRAIN_BITS) % GRAINS]; }

static bool any_near(const uint32_t *counts, struct range range) {
  EACH_GRAIN(grain, range)
    if (LOAD(counts[grain % GRAINS])) return true;
  return false;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// A signal handler that unmaps memory must not wait for its own thread.
static __thread __attribute__((tls_model("initial-exec"))) bool holds_lock;

struct held {
  int cancel_state, errno_before;
};

static struct held enter(void) {
  holds_lock = true;
  return (struct held){.errno_before = errno, .cancel_state = acquire(&lock)};
}

static void leave(struct held held) {
  release(&lock, held.cancel_state);
  holds_lock = false;
  errno = held.errno_before;
}

// The regions stay with the parent, whatever the child does to its copy of their memory.
static void after_fork_in_child(void) {
  pthread_mutex_init(&lock, NULL);
  root = NULL;
  pins_watched = pins_freed = pins_trimmed = 0;
}

static void start_watching(void) {
  pthread_atfork(NULL, NULL, after_fork_in_child);
  watch_sanitizer();
  reserve_substitutes();
}

void pin_watch(struct pin *pin) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_watching);
  struct held held = enter();
  owner = getpid();
  pin->serial = ADD(pins_last_serial, 1);
  root = tree_insert(root, pin);
  ADD(*starts_near(pin->range.start), 1);
  ADD(pins_watched, 1);
  leave(held);
}

static void set_freed(struct pin *pin, bool is_freed) {
  int change = is_freed - pin->is_freed;
  if (!change) return;
  pin->is_freed = is_freed;
  EACH_GRAIN(grain, pin->range) ADD(freed[grain % GRAINS], change);
  ADD(pins_freed, change);
}

static void set_trimmed(struct pin *pin, bool is_trimmed) {
  ADD(pins_trimmed, is_trimmed - pin->is_trimmed);
  pin->is_trimmed = is_trimmed;
}

static void drop(struct pin *pin) {
  set_freed(pin, false);
  root = tree_remove(root, pin);
  pin->serial = 0;
  ADD(*starts_near(pin->range.start), -1);
  ADD(pins_watched, -1);
}

#define EACH_OVERLAPPING(pin, range) for (struct pin *pin = NULL; (pin = tree_next(root, range, pin));)

void pin_forget(struct pin *pin) {
  struct held held = enter();
  set_trimmed(pin, false);
  if (pin->serial) drop(pin);
  leave(held);
}

void pins_forget_all(const struct channel *channel) {
  struct held held = enter();
  EACH_OVERLAPPING(pin, ((struct range){0, UINTPTR_MAX}))
    if (pin->channel == channel) drop(pin);
  leave(held);
}

struct range pinned_pages_from(uintptr_t start) {
  struct range run = NO_RANGE;
  struct held held = enter();
  EACH_OVERLAPPING(pin, ((struct range){start, UINTPTR_MAX})) {
    struct range pages = pages_at((void *)pin->range.start, pin->range.end - pin->range.start);
    if (run.end && pages.start > run.end) break;
    if (!run.end) run.start = pages.start;
    if (pages.end > run.end) run.end = pages.end;
  }
  leave(held);
  return run;
}

// Returns once the emulator has taken it in. If the emulator is gone, the next verbs call says so.
static void tell(struct pin *pin, enum ibkit_kind kind, const struct loss *loss, struct range range) {
  // A child of a bare clone has run no fork handler.
  if (owner != getpid()) return;
  struct ibkit_verbs_lose_pages pages = {
      .mr = pin->handle, .start = range.start, .end = range.end, .spares_shared = loss->spares_shared};
  strncpy(pages.cause, loss->cause, sizeof pages.cause - 1);
  char done[sizeof(struct ibkit_frame) + sizeof(struct ibkit_done)];
  if (channel_post(pin->channel, REQUEST(kind, pages)) == 0) channel_read(pin->channel, done, sizeof done, true);
}

static bool contains(struct range outer, struct range inner) {
  return outer.start <= inner.start && inner.end <= outer.end;
}

static void suspend(struct pin *pin, const struct loss *loss, struct range range) {
  tell(pin, IBKIT_VERBS_SUSPEND_PAGES, loss, range);
}

static void resume(struct pin *pin, const struct loss *loss, struct range range) {
  tell(pin, IBKIT_VERBS_RESUME_PAGES, loss, range);
}

static void lose(struct pin *pin, const struct loss *loss, struct range range) {
  if (loss->freed.start < range.start && loss->freed.end >= range.start) range.start = loss->freed.start;
  tell(pin, IBKIT_VERBS_LOSE_PAGES, loss, range);
  if (pin->is_freed) set_trimmed(pin, true);
  if (contains(range, pin->range) && !loss->spares_shared) drop(pin);
}

static void apply(void (*action)(struct pin *, const struct loss *, struct range), const struct loss *loss,
                  struct range range) {
  if (range.start >= range.end || !any_pins() || holds_lock) return;
  struct held held = enter();
  EACH_OVERLAPPING(pin, range)
    if (pin->serial <= loss->last_serial) action(pin, loss, range);
  leave(held);
}

static struct loss begin(const char *cause, struct range at_risk, bool spares_shared) {
  struct loss loss = {cause, latest_serial(), at_risk, spares_shared, NO_RANGE};
  apply(suspend, &loss, at_risk);
  return loss;
}

struct loss loss_begin(const char *cause, struct range at_risk) { return begin(cause, at_risk, false); }
struct loss discard_begin(const char *cause, struct range at_risk) { return begin(cause, at_risk, true); }

void loss_end(const struct loss *loss, struct range lost) {
  apply(lose, loss, lost);
  apply(resume, loss, loss->at_risk);
}

static bool any_pin(bool (*test)(const struct pin *, struct range), struct range block) {
  if (holds_lock) return false;
  struct held held = enter();
  struct pin *pin = NULL;
  do pin = tree_next(root, block, pin);
  while (pin && !test(pin, block));
  leave(held);
  return pin != NULL;
}

static bool is_inside(const struct pin *pin, struct range block) { return contains(block, pin->range); }
static bool is_freed(const struct pin *pin, struct range block __attribute__((unused))) { return pin->is_freed; }

bool pins_lie_in(struct range block) { return any_near(starts, block) && any_pin(is_inside, block); }
bool freed_pins_overlap(struct range block) { return any_near(freed, block) && any_pin(is_freed, block); }

static void suspend_if_inside(struct pin *pin, const struct loss *loss, struct range block) {
  if (pin->is_freed || !is_inside(pin, block)) return;
  suspend(pin, loss, pin->range);
  set_freed(pin, true);
}

void pins_suspend(const char *cause, struct range block) {
  if (any_near(starts, block)) apply(suspend_if_inside, &(struct loss){.cause = cause, .last_serial = UINT64_MAX}, block);
}

static void resume_if_freed(struct pin *pin, const struct loss *loss, struct range block) {
  if (pin->is_freed) resume(pin, loss, block);
  set_freed(pin, false);
}

void pins_resume(struct range block) {
  if (any_freed_pins() && any_near(freed, block))
    apply(resume_if_freed, &(struct loss){.cause = "", .last_serial = UINT64_MAX}, block);
}
