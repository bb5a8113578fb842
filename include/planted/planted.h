/* planted finds the hidden direction in high-dimensional data. This header includes the rest. */
#ifndef PLANTED_PLANTED_H
#define PLANTED_PLANTED_H

#include "planted/array.h"
#include "planted/core.h"
#include "planted/draft.h"
#include "planted/formats.h"
#include "planted/index.h"
#include "planted/options.h"
#include "planted/prior.h"
#include "planted/recovery.h"
#include "planted/result.h"
#include "planted/sgd.h"
#include "planted/spike.h"
#include "planted/sweep.h"
#include "planted/table.h"
#include "planted/theory.h"
#include "planted/two_layer.h"

#endif
