// The process's memory regions, and telling the emulator what becomes of their pages.
#include "verbs-pins.h"

#include <errno.h>
#include <string.h>

size_t pins_watched;
static size_t in_freed_blocks;
static struct pin *root;
uint64_t pins_last_serial;
static pid_t owner;

// How many regions start in each 4 KiB, hashed. It lets nearly every `free` do without the lock.
enum { GRAIN_BITS = 12, GRAINS = 1 << 16 };
static uint32_t starts[GRAINS];
static uint32_t *starts_near(uintptr_t address) { return &starts[(address >> GRAIN_BITS) % GRAINS]; }

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define ADD(variable, amount) __atomic_add_fetch(&(variable), amount, __ATOMIC_RELAXED)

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
  pins_watched = in_freed_blocks = 0;
}

static void start_watching(void) {
  pthread_atfork(NULL, NULL, after_fork_in_child);
  watch_sanitizer();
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

static void set_freed_block(struct pin *pin, void *block) {
  ADD(in_freed_blocks, (size_t)!!block - !!pin->freed_block);
  pin->freed_block = block;
}

static void drop(struct pin *pin) {
  set_freed_block(pin, NULL);
  root = tree_remove(root, pin);
  pin->serial = 0;
  ADD(*starts_near(pin->range.start), -1);
  ADD(pins_watched, -1);
}

#define EACH_OVERLAPPING(pin, range) for (struct pin *pin = NULL; (pin = tree_next(root, range, pin));)

void *pin_forget(struct pin *pin) {
  struct held held = enter();
  void *block = pin->freed_block;
  if (pin->serial) drop(pin);
  leave(held);
  return block;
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

static bool may_start_in(struct range block) {
  for (uintptr_t at = block.start >> GRAIN_BITS << GRAIN_BITS; at < block.end; at += 1 << GRAIN_BITS)
    if (LOAD(*starts_near(at))) return true;
  return false;
}

bool pins_lie_in(struct range block) {
  if (!may_start_in(block) || holds_lock) return false;
  struct held held = enter();
  struct pin *pin = NULL;
  do pin = tree_next(root, block, pin);
  while (pin && !contains(block, pin->range));
  leave(held);
  return pin != NULL;
}

static void suspend_if_inside(struct pin *pin, const struct loss *loss, struct range block) {
  if (!contains(block, pin->range)) return;
  suspend(pin, loss, block);
  set_freed_block(pin, (void *)block.start);
}

void pins_suspend(const char *cause, struct range block) {
  apply(suspend_if_inside, &(struct loss){.cause = cause, .last_serial = UINT64_MAX}, block);
}

static void resume_if_freed(struct pin *pin, const struct loss *loss, struct range block) {
  if (pin->freed_block) resume(pin, loss, block);
  set_freed_block(pin, NULL);
}

void pins_resume(struct range block) {
  if (LOAD(in_freed_blocks)) apply(resume_if_freed, &(struct loss){.cause = "", .last_serial = UINT64_MAX}, block);
}
