// glibc's malloc gives pages back by system calls of its own, which no library can stand in for. What
// it has done shows in its headers: a block's says where the block lives, and a heap's how far it goes.
#pragma once
#include "verbs-pins.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>

// Bits of the word before a block.
enum { HAS_OWN_MAPPING = 2, IN_THREAD_HEAP = 4 };

// A thread's heap starts with this, at a multiple of its greatest size.
struct thread_heap {
  void *arena;
  struct thread_heap *previous;
  size_t size;
};
#define THREAD_HEAP_ALIGNMENT ((uintptr_t)(sizeof(long) == 8 ? 64 << 20 : 1 << 20))

// The program's break, where the main heap ends.
extern void *__curbrk __attribute__((weak));

// A heap, and where it ended before a call.
struct heap {
  enum { UNKNOWN_HEAP, MAIN_HEAP, FIRST_THREAD_HEAP, LATER_THREAD_HEAP } kind;
  struct thread_heap *header;
  uintptr_t end;
};

static inline size_t flags_of(const void *block) { return ((const size_t *)block)[-1]; }

static inline struct heap main_heap(void) { return (struct heap){MAIN_HEAP, NULL, (uintptr_t)__curbrk}; }

static inline struct heap thread_heap_of(const void *block, size_t size) {
  struct thread_heap *header = (struct thread_heap *)((uintptr_t)block & -THREAD_HEAP_ALIGNMENT);
  // Looking at a later heap again takes a system call, which is too much for every small block.
  if (header->previous && size < 4096) return (struct heap){UNKNOWN_HEAP, NULL, 0};
  return (struct heap){header->previous ? LATER_THREAD_HEAP : FIRST_THREAD_HEAP, header,
                       (uintptr_t)header + header->size};
}

// A later heap is unmapped once it is empty, header and all.
static inline size_t later_heap_size(struct thread_heap *header) {
  size_t size = THREAD_HEAP_ALIGNMENT;
  struct iovec into = {&size, sizeof size}, from = {&header->size, sizeof size};
  int errno_before = errno;
  if (process_vm_readv(syscall(SYS_gettid), &into, 1, &from, 1, 0) < 0 && errno == EFAULT) size = 0;
  errno = errno_before;
  return size;
}

// The pages that the heap has given back since it was looked at.
static inline struct range trimmed_from(struct heap heap) {
  uintptr_t end = heap.kind == MAIN_HEAP           ? (uintptr_t)__curbrk
                  : heap.kind == FIRST_THREAD_HEAP ? (uintptr_t)heap.header + heap.header->size
                  : heap.kind == LATER_THREAD_HEAP ? (uintptr_t)heap.header + later_heap_size(heap.header)
                                                   : heap.end;
  return end < heap.end ? (struct range){page_up(end), page_up(heap.end)} : NO_RANGE;
}
