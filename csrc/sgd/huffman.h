/* The Huffman tree of hierarchical softmax, with the original's order of ties. */
#pragma once
#include <stdint.h>

#include "base/status.h"

/* Leaves are 0 .. words-1 and queue from the last to the first, so `counts` should descend. Inner
 * nodes are words .. 2*words-2, as created; the last is the root. Fills `parent` and `bit`, of
 * 2*words-1 entries each. The root's parent is -1. */
wv_status wv_huffman(const int64_t *counts, int32_t words, int32_t *parent, uint8_t *bit);
