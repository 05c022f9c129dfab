/* The one instance of the process-wide counters. */
#include "base/counters.h"

struct counters counters;
