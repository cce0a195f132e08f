/* An invented adapter, described as the manuals of Arbel and Hermon are. */
#ifndef TOY_PRM_H
#define TOY_PRM_H
#include <stdint.h>

typedef unsigned char pseudo_bit_t;
#define TOY_PORTS 1 + 1
enum { TOY_FIRST = 2, TOY_WORDS, TOY_WIDTH = 1 << TOY_WORDS };

/* Where a message goes */

struct toy_address_st {	/* Little Endian */
    pseudo_bit_t	lid[0x00010];  /* The peer's LID
                                          0 - none */
    pseudo_bit_t	level[4], global[1];
    pseudo_bit_t	reserved0[0x0000b];
/* -------------- */
};

struct toy_half_st {
    pseudo_bit_t	low[010];
    pseudo_bit_t	high[TOY_WIDTH];
};

struct toy_queue_st {
    pseudo_bit_t	state[0x00004];   // 0 is reset
    pseudo_bit_t	reserved0[0x00014];
    pseudo_bit_t	straddler[0x00018];
    struct toy_half_st	half;
    struct toy_address_st	primary;
    struct toy_address_st	others[TOY_PORTS * 2];
    pseudo_bit_t	table[TOY_WORDS][0x00020];
    pseudo_bit_t	nibbles[2][4][4];
    pseudo_bit_t	base[64];
    pseudo_bit_t	gid[0x00080];
    pseudo_bit_t	reserved_keys[0x00020];
#if 0
    pseudo_bit_t	never[0x00020];
#elif defined(TOY_PORTS) && !defined TOY_OLD
    pseudo_bit_t	chosen[0x00020];
#else
    pseudo_bit_t	not_chosen[0x00020];
#endif
} __attribute__ (( packed ));

struct toy_driver {
    uint32_t flags : 3;
    struct toy_queue_st *queue;
    int (*poll)(struct toy_driver *, int budget);
};

static inline int toy_is_brace(char c) { return c == '{' || c == "}/*"[0]; }

#endif /* TOY_PRM_H */
