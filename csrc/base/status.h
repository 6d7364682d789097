/* What a C entry point returns. The caller turns it into a message: C never prints or exits. */
#pragma once

typedef enum {
    WV_OK = 0,
    WV_NO_MEMORY,
    WV_BAD_INPUT, /* the entry point says where it records the place */
    WV_TOO_LARGE,
    WV_NOT_FINITE,
} wv_status;
