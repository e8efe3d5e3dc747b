/* SPDX-License-Identifier: GPL-2.0 */
/* The names of buckets, reasons, types and losses. A number newer than this library is "unknown". */
#ifndef ST_NAMES_H
#define ST_NAMES_H

#include <stdbool.h>

#include "systrace_names.h"

/* The name of the row that sums whatever found no room in a table. */
#define ST_OVERFLOW_NAME "[overflow]"

/* What a reason counts as, which for one newer than this library is "other". */
static inline enum st_reason st_reason_known(unsigned int reason)
{
	return reason < ST_REASONS ? reason : ST_REASON_OTHER;
}

/* Other waits are idle only where the module has marked them, which an older one never did. */
static inline bool st_reason_always_idle(unsigned int reason)
{
	return reason == ST_REASON_CHILD || reason == ST_REASON_IDLE;
}

const char *st_bucket_name(unsigned int bucket);	/* "uwait" */
const char *st_reason_name(unsigned int reason);	/* "sleep" */
const char *st_reason_key(unsigned int reason);		/* "uwait.sleep" */
/* An unknown reason is in ST_BUCKET_KWAIT, as ST_REASON_OTHER is. */
enum st_bucket st_reason_bucket(unsigned int reason);
const char *st_type_name(unsigned int type);		/* "pipe" */
const char *st_loss_key(unsigned int loss);		/* "call_events" */
const char *st_loss_text(unsigned int loss);		/* what one count stands for */
const char *st_loss_cure(unsigned int loss);		/* what to do about it, or NULL */

#endif /* ST_NAMES_H */
