// SPDX-License-Identifier: GPL-2.0
#include "util/names.h"

#include <string.h>

#include "util/containers.h"

#define LOOK_UP(table, index) ((index) < ARRAY_SIZE(table) ? (table)[index] : "unknown")

#define NAME(id, name) name,
static const char *const buckets[] = { ST_BUCKET_LIST(NAME) };
static const char *const types[] = { ST_TYPE_LIST(NAME) };

#define REASON_NAME(id, bucket, name) name,
#define REASON_BUCKET(id, bucket, name) ST_BUCKET_##bucket,
static const char *const reasons[] = { ST_REASON_LIST(REASON_NAME) };
static const enum st_bucket reason_buckets[] = { ST_REASON_LIST(REASON_BUCKET) };

#define LOSS_KEY(id, key, text) key,
#define LOSS_TEXT(id, key, text) text,
static const char *const loss_keys[] = { ST_LOSS_LIST(LOSS_KEY) };
static const char *const loss_texts[] = { ST_LOSS_LIST(LOSS_TEXT) };

#define RAISE(parameter) "raise /sys/module/systrace/parameters/" parameter
#define LARGER_RING "give a larger --ring-size"

static const char *const loss_cures[ST_LOSSES] = {
	[ST_LOSS_THREADS] = RAISE("max_threads"),
	[ST_LOSS_FILES] = RAISE("max_files"),
	[ST_LOSS_MEMORY] = RAISE("max_memory_mb"),
	[ST_LOSS_UNTRACKED] = "free some memory, or " RAISE("max_memory_mb"),
	[ST_LOSS_CALL_EVENTS] = LARGER_RING ", or watch less",
	[ST_LOSS_STATE_EVENTS] = LARGER_RING,
	[ST_LOSS_PROCESS_EVENTS] = LARGER_RING,
	[ST_LOSS_STACKS] = LARGER_RING ", or a lower --rate",
};

static char reason_keys[ST_REASONS][24];

static __attribute__((__constructor__)) void join_reason_keys(void)
{
	for (unsigned int reason = 0; reason < ST_REASONS; reason++)
		stpcpy(stpcpy(stpcpy(reason_keys[reason], buckets[reason_buckets[reason]]), "."),
		       reasons[reason]);
}

const char *st_bucket_name(unsigned int bucket)
{
	return LOOK_UP(buckets, bucket);
}

const char *st_reason_name(unsigned int reason)
{
	return LOOK_UP(reasons, reason);
}

const char *st_reason_key(unsigned int reason)
{
	return LOOK_UP(reason_keys, reason);
}

enum st_bucket st_reason_bucket(unsigned int reason)
{
	return reason_buckets[st_reason_known(reason)];
}

const char *st_type_name(unsigned int type)
{
	return LOOK_UP(types, type);
}

const char *st_loss_key(unsigned int loss)
{
	return LOOK_UP(loss_keys, loss);
}

const char *st_loss_text(unsigned int loss)
{
	return loss < ST_LOSSES ? loss_texts[loss] : "losses of a kind newer than this program";
}

const char *st_loss_cure(unsigned int loss)
{
	return loss < ST_LOSSES ? loss_cures[loss] : "upgrade systrace to see their cause";
}
