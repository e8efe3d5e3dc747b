// SPDX-License-Identifier: GPL-2.0
/* Live rings as a source. Each round is copied out first, so tasks go on while it is decoded. */
#include <errno.h>

#include "sources/record/merge.h"
#include "sources/record/rings.h"

struct live {
	struct st_rings rings;
	struct st_merge merge;
	bool in_round, last;
};

static int take(void *data, int cpu, const void *records, size_t size)
{
	size_t valid;
	int err = st_merge_add(data, cpu, records, size, &valid);

	return err ?: valid == size ? 0 : -EPROTO;
}

static int fetch(void *data, uint64_t *time)
{
	struct live *live = data;

	if (!live->in_round) {
		int err = st_rings_take(&live->rings, take, &live->merge);

		live->last = live->rings.stopped;
		err = err ?: st_merge_round(&live->merge, live->rings.until, live->last);
		live->rings.error = err;
		if (err)
			return err;
	}
	live->in_round = st_merge_next(&live->merge);
	*time = live->in_round ? live->merge.time : live->rings.until;
	if (!live->in_round)
		return live->last ? SYSTRACE_END : SYSTRACE_LATER;
	if (live->rings.progress)
		++*live->rings.progress;
	return SYSTRACE_READY;
}

static int apply(void *data, struct systrace_timeline *timeline, const struct systrace_mark *mark)
{
	struct live *live = data;

	if (!mark)
		live->rings.error = st_merge_apply(&live->merge, timeline, &live->rings.progress);
	return mark ? 0 : live->rings.error;
}

static int print(void *data, FILE *file)
{
	return st_merge_print(&((const struct live *)data)->merge, file);
}

static void destroy(void *data)
{
	struct live *live = data;

	st_merge_free(&live->merge);
	st_rings_close(&live->rings);
	free(live);
}

int st_rings_attach(struct st_rings **holder, int fd, const struct st_config *config,
		    struct systrace_timeline *timeline, enum systrace_role role)
{
	struct live *live = calloc(1, sizeof(*live));
	struct systrace_source source = {
		.size = sizeof(source),
		.role = role,
		.name = ST_DEVICE_PATH,
		.data = live,
		.fetch = fetch,
		.apply = apply,
		.print = print,
		.destroy = destroy,
	};
	int err = live ? st_rings_open(&live->rings, fd, config) : -ENOMEM;

	if (err) {
		free(live);
		return err;
	}
	live->rings.holder = holder;
	if (holder)
		*holder = &live->rings;
	source.info = &live->rings.info;
	live->merge.decoder.info = source.info;
	return systrace_timeline_add_source(timeline, &source);
}

int systrace_timeline_add_rings(struct systrace_timeline *timeline, int fd,
				const struct st_config *config, enum systrace_role role)
{
	return st_rings_attach(NULL, fd, config, timeline, role);
}
