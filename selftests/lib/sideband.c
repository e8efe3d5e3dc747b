// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/mman.h>

#include "sideband.h"
#include "testlib.h"

void t_sideband_open(struct t_sideband *out)
{
	int fd = (int)t_must(memfd_create("sideband", 0));

	*out = (struct t_sideband){ .file = fdopen(fd, "w") };
	snprintf(out->path, sizeof(out->path), "/proc/self/fd/%d", fd);
}

void t_sideband_put(struct t_sideband *out, uint64_t time, struct perf_event_header header,
		    const void *body, size_t size, const char *text)
{
	const uint64_t sample[] = { out->pid | (uint64_t)out->tid << 32, time, 3, 0x1d };
	size_t length = text ? strlen(text) : 0, padding = text ? 8 - length % 8 : 0;

	header.size = sizeof(header) + size + length + padding + sizeof(sample);
	fwrite(&header, sizeof(header), 1, out->file);
	fwrite(body, size, 1, out->file);
	fwrite(text ?: "", length, 1, out->file);
	fwrite(&(uint64_t){ 0 }, padding, 1, out->file);
	fwrite(sample, sizeof(sample), 1, out->file);
}

void t_sideband_mmap(struct t_sideband *out, uint64_t time, unsigned int misc,
		     struct systrace_map map)
{
	const uint64_t body[] = {
		out->pid | (uint64_t)out->tid << 32, map.start, map.end - map.start, map.offset,
		0, map.inode, 0, PROT_READ | PROT_EXEC,
	};

	t_sideband_put(out, time, (struct perf_event_header){ .type = PERF_RECORD_MMAP2, .misc = misc },
		       body, sizeof(body), map.name);
}

void t_sideband_exec(struct t_sideband *out, uint64_t time, const char *comm)
{
	struct perf_event_header header = {
		.type = PERF_RECORD_COMM, .misc = PERF_RECORD_MISC_COMM_EXEC,
	};
	const uint32_t body[] = { out->pid, out->tid };

	t_sideband_put(out, time, header, body, sizeof(body), comm);
}

void t_sideband_task(struct t_sideband *out, uint64_t time, uint32_t type, uint32_t creator)
{
	const uint32_t body[] = { out->pid, creator, out->tid, creator, time, time >> 32 };

	t_sideband_put(out, time, (struct perf_event_header){ .type = type }, body, sizeof(body), NULL);
}

void t_sideband_switch_in(struct t_sideband *out, uint64_t time, uint32_t pid)
{
	out->pid = pid;
	out->tid = pid;
	t_sideband_put(out, time, (struct perf_event_header){ .type = PERF_RECORD_SWITCH }, "", 0, NULL);
}

void t_sideband_add(struct t_sideband *out, struct systrace_timeline *timeline,
		    struct systrace_perf_config config)
{
	config.size = sizeof(config);
	config.path = out->path;
	config.sample_type = T_SAMPLE_TYPE;
	if (fflush(out->file) || systrace_timeline_add_perf(timeline, &config))
		t_die("cannot add %s as a source", out->path);
	fclose(out->file);
}
