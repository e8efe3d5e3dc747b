/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of a recording. docs/format.md describes it, and says how it may change. */
#ifndef ST_RECORD_FORMAT_H
#define ST_RECORD_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Recordings are little-endian, and are read in place."
#endif

#define ST_FORMAT_MAGIC		"\x89systrace\r\n\x1a"
#define ST_FORMAT_VERSION	1

struct st_file_header {
	char magic[12];
	uint32_t version;
};

#define ST_CHUNK_MAGIC		0x6b6e6389U	/* "\x89cnk" */
#define ST_CHUNK_MAX		65536U		/* with its header, unless it is one record */
#define ST_RECORD_MAX		65528U
#define ST_CHUNK_NO_CPU		UINT32_MAX
#define ST_CPUS_MAX		16384U

enum st_chunk_type {
	ST_CHUNK_INFO = 1,
	ST_CHUNK_EVENTS,	/* arg: the CPU */
	ST_CHUNK_ROUND,
	ST_CHUNK_SNAPSHOT,	/* arg: which part, from 0 */
	ST_CHUNK_END,
};

enum st_chunk_flags {
	ST_CHUNK_ZSTD		= 1 << 0,
	ST_CHUNK_FINAL_PART	= 1 << 1,	/* of a snapshot */
	ST_CHUNK_WHOLE_RUN	= 1 << 2,	/* that snapshot was taken after the stop */
};

struct st_chunk {
	uint32_t magic;
	uint16_t type;
	uint16_t flags;
	uint32_t size;		/* of the payload as stored */
	uint32_t arg;
	uint64_t checksum;	/* of the payload as stored */
	uint32_t sequence;	/* counts the chunks from 0 */
	uint32_t check;		/* of the bytes above */
};

/* XXH3-64. */
uint64_t st_checksum(const void *bytes, size_t size);

static inline uint32_t st_chunk_check(const struct st_chunk *chunk)
{
	return (uint32_t)st_checksum(chunk, offsetof(struct st_chunk, check));
}

/* Then "key=value" strings, each ending with a NUL. */
struct st_chunk_info {
	uint32_t size;
	uint32_t machine;
	uint32_t features;
	uint32_t scope;
	uint32_t collect;
	uint32_t events;
	uint32_t flags;
	uint32_t ring_size;
	uint32_t stack_size;
	uint32_t cpus;
	uint32_t max_stack;
	uint32_t strings;
};

/* What struct st_chunk_info and struct systrace_info have in common. */
#define ST_INFO_NUMBERS(X)							\
	X(machine) X(features) X(scope) X(collect) X(events) X(flags) X(ring_size)	\
	X(stack_size) X(cpus) X(max_stack) X(strings)
#define ST_INFO_STRINGS(X) X(version) X(kernel) X(kernel_build) X(host)

struct st_chunk_round {
	uint64_t until;
	uint64_t begin;
	uint64_t begin_realtime;
};

#endif /* ST_RECORD_FORMAT_H */
