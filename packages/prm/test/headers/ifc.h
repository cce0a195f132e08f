/* Invented commands, in the manner of mlx5_ifc. */
#include <stdint.h>
#define u8 uint8_t
#define DWORDS(count) \
	((count) * 0x20)

enum {
	TOY_OP_QUERY = 0x100,
	TOY_OP_LETTER = 'q',
	TOY_LANES = (TOY_OP_QUERY >> 7) | 1,
};

struct mlx5_ifc_lane_bits {
	u8         up[0x1];
	u8         reserved_at_1[0x3];
	u8         errors[12];
};

struct mlx5_ifc_nibble_bits {
	u8         on[0x1];
	u8         level[0x3];
};

union mlx5_ifc_event_bits {
	struct mlx5_ifc_lane_bits lane;
	u8         code[0x18];
	u8         reserved_at_0[0x20];
};

typedef struct {
	u8         major[0x8];
	u8         minor[0x8];
} toy_version;

struct mlx5_ifc_query_bits {
	u8         opcode[0x10];
	toy_version version;
	struct mlx5_ifc_nibble_bits mode;
	u8         cookie[0x2c];
	struct mlx5_ifc_lane_bits lanes[TOY_LANES];
	u8         counters[2][DWORDS(2)];
	u8         name[DWORDS(3)];
	union mlx5_ifc_event_bits event;
	union {
		struct mlx5_ifc_lane_bits best;
		u8         reserved_at_0[0x20];
	} summary;
	union {
		struct {
			u8 index[0x8];
			u8 depth[0x18];
		} ring;
		u8         address[0x20];
	};
	struct {
		u8         inner[0x5];
		u8         default_[0x3];
	};
	struct mlx5_ifc_lane_bits more[];
};

struct toy_frame {
	u8 destination[6];
	u8 source[6];
};
