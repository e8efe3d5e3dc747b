/* SPDX-License-Identifier: GPL-2.0 */
#include "profile.h"
#include "totals/programs.h"
