/* Skip-gram and CBOW, for wv_sgd_run. */
#pragma once
#include "sgd/sgd.h"
#include "simd/cpu.h"

WV_DISPATCH(wv_sgd_work, wv_word2vec_work);
