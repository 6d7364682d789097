/* A classifier's training, for wv_sgd_run. */
#pragma once
#include "classify/labelled.h"
#include "sgd/sgd.h"
#include "simd/cpu.h"

WV_DISPATCH(wv_sgd_work, wv_classify_work);
