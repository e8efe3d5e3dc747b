/* SPDX-License-Identifier: GPL-2.0 */
/* The former names of totals/totals.h, for the commands and tests that still use them. */
#include "totals/totals.h"

#define st_profile		systrace_totals
#define st_profile_free		systrace_totals_free
#define st_profile_parse	st_totals_parse
#define st_profile_process	st_totals_find_process
#define st_profile_use		st_totals_find_use
#define st_profile_offset	st_totals_offset
#define st_profile_intern	st_totals_intern
#define st_profile_add_loss	st_totals_add_loss
#define st_process		systrace_process
#define st_thread		systrace_thread
#define st_file			systrace_file_total
#define st_call_total		systrace_call_total
#define st_counts		systrace_counts
#define st_lost			systrace_loss
#define st_series		st_metrics_row
