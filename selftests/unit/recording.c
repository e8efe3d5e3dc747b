// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded properties of writing and then reading. Each call is a function of its
 * number, so the reader's side can check every field without keeping any.
 */
#include <sys/mman.h>
#include <xxhash.h>

#include "kselftest_harness.h"
#include "playback.h"
#include "sources/record/format.h"
#include "sources/record/recording.h"
#include "story_records.h"
#include "systrace.h"
#include "testlib.h"
#include "util/containers.h"

#define CALLS 6000
#define CPUS 5
#define BEGIN 1000000
#define SNAPSHOTS 3
#define SNAPSHOT_SIZE 150000

static uint64_t seed, draws;
static uint8_t noise[SNAPSHOT_SIZE + SNAPSHOTS];

static uint64_t mixed(uint64_t a, uint64_t b)
{
	return XXH3_64bits_withSeed((uint64_t[]){ a, b }, 2 * sizeof(uint64_t), seed);
}

static size_t below(size_t limit)
{
	return mixed(UINT64_MAX, draws++) % limit;
}

/* Of every width, zero too. */
static uint64_t field_of(uint64_t n, unsigned int field)
{
	return mixed(n, field) % 4 ? mixed(n, field + 100) >> mixed(n, field) % 61 : 0;
}

static struct systrace_call call_of(uint64_t n, struct systrace_data *data)
{
	struct systrace_call call = {
		.nr = n,
		.compat = mixed(n, 1) & 1,
		.end = BEGIN + 10 * n - mixed(n, 2) % 3,
		.ret = (int64_t)(mixed(n, 3) & 1 ? field_of(n, 4) : -field_of(n, 4)),
		.data_count = mixed(n, 5) % 4 == 0,
		.data = data,
	};

	call.begin = call.end - mixed(n, 6) % 100000;
	for (unsigned int i = 0; i < 6; i++)
		call.args[i] = field_of(n, 10 + i);
	*data = (struct systrace_data){
		.bytes = noise + n, .length = mixed(n, 7) % (n % 64 ? 200 : 4097), .capture = n % 6,
	};
	return call;
}

struct chunk_place {
	size_t start, end, calls;
	enum st_chunk_type type;
	bool final_part;
};

struct file {
	uint8_t *bytes;
	size_t size;

	ST_ARRAY(struct chunk_place) chunks;
};

/* An independent walk, by docs/format.md. */
static void index_chunks(struct file *file)
{
	for (size_t at = 16; at < file->size;) {
		struct chunk_place *place = st_array_push(&file->chunks);
		struct st_record record;
		struct st_chunk chunk;

		memcpy(&chunk, file->bytes + at, sizeof(chunk));
		*place = (struct chunk_place){ at, at + 32 + chunk.size, 0, chunk.type, chunk.flags & 2 };
		for (at += 32; chunk.type == 2 && !(chunk.flags & 1) && at < place->end; at += record.size) {
			memcpy(&record, file->bytes + at, sizeof(record));
			place->calls += record.type == ST_REC_CALL;
		}
		at = place->end;
	}
}

/* As from live rings, a round may bring records that are later than its end. */
static void write_round(struct st_file_writer *writer, struct st_records *lanes, uint64_t until, bool all)
{
	for (int cpu = 0; cpu < CPUS; cpu++) {
		struct st_records *lane = &lanes[cpu];
		size_t size = 0;

		while (size < lane->size) {
			const struct st_record *record = (const void *)(lane->bytes + size);

			if (!all && record->time > until && !below(8))
				break;
			size += record->size;
		}
		if (!size)
			continue;
		st_writer_events(writer, cpu, lane->bytes, size);
		lane->size -= size;
		memmove(lane->bytes, lane->bytes + size, lane->size);
	}
	st_writer_round(writer, until);
}

static struct file generate(uint64_t with_seed, bool compress)
{
	const struct systrace_info info = {
		.begin = BEGIN, .begin_realtime = 77, .machine = 183, .max_stack = 9, .host = "far",
		.command = "a\0\0b c", .command_size = 7,
	};
	int fd = (int)t_must(memfd_create("recording", 0));
	struct st_records lanes[CPUS] = {};
	struct st_file_writer *writer;
	struct file file = {};

	seed = with_seed;
	for (size_t i = 0; i < sizeof(noise); i++)
		noise[i] = mixed(i / 3, 0) % 16;
	t_must(st_writer_open(&writer, fd, &info, compress));
	for (uint64_t n = 0; n < CALLS; n++) {
		struct st_records *lane = &lanes[below(3) ? 0 : below(CPUS)];
		struct systrace_data data;
		struct systrace_call call = call_of(n, &data);

		lane->time = BEGIN + 10 * n;
		lane->tid = 1 + n;
		st_records_call(lane, ST_REC_CALL, &call);
		if (!below(seed % 2 ? 40 : 1500))
			write_round(writer, lanes, lane->time - below(300), false);
		if (n % (CALLS / SNAPSHOTS) == CALLS / SNAPSHOTS - 1)
			st_writer_snapshot(writer, noise + n / (CALLS / SNAPSHOTS), SNAPSHOT_SIZE,
					   n == CALLS - 1);
	}
	write_round(writer, lanes, BEGIN + 10 * CALLS, true);
	t_must(st_writer_close(writer));
	for (int cpu = 0; cpu < CPUS; cpu++)
		st_records_free(&lanes[cpu]);
	lseek(fd, 0, SEEK_SET);
	file.bytes = (uint8_t *)t_read_fd(fd, &file.size);
	close(fd);
	index_chunks(&file);
	return file;
}

struct reading {
	int error;
	size_t calls, wrong, losses, missing_data;
	uint64_t next;
	int snapshot;		/* which one, or -1 */
	struct st_recording_result result;
	struct systrace_lost loss;
	struct systrace_info info;
};

static int check_event(const struct systrace_event *event, void *data)
{
	const struct systrace_call *call = &event->call;
	struct reading *reading = data;
	struct systrace_data bytes;
	struct systrace_call truth;

	if (event->type == SYSTRACE_EVENT_LOST) {
		reading->loss = event->lost;
		reading->losses++;
		return 0;
	}
	truth = call_of(call->nr, &bytes);
	reading->calls++;
	reading->missing_data += call->data_count != truth.data_count;
	reading->wrong += call->nr < reading->next || event->tid != 1 + call->nr ||
			  call->compat != truth.compat || call->begin != truth.begin ||
			  call->end != truth.end || call->ret != truth.ret ||
			  memcmp(call->args, truth.args, sizeof(truth.args)) != 0;
	if (call->data_count)
		reading->wrong += call->data->length != bytes.length || call->data->bytes[bytes.length] ||
				  memcmp(call->data->bytes, bytes.bytes, bytes.length) != 0;
	reading->next = call->nr + 1;
	return 0;
}

static struct reading read_back(const void *bytes, size_t size)
{
	int fd = (int)t_must(memfd_create("copy", 0));
	struct reading reading = { .snapshot = -1 };
	struct systrace_timeline *timeline;
	struct st_recording *recording;
	char path[32];

	t_must(write(fd, bytes, size));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	reading.error = st_recording_open(&recording, path);
	close(fd);
	if (reading.error)
		return reading;
	timeline = systrace_timeline_new();
	t_must(st_recording_attach(recording, timeline, SYSTRACE_PRIMARY));
	t_must(systrace_timeline_visit(timeline, SYSTRACE_ALL_EVENTS, check_event, &reading));
	t_must(systrace_timeline_run(timeline, UINT64_MAX));
	t_must(st_recording_finish(recording, &reading.result));
	for (int i = 0; i < SNAPSHOTS; i++)
		if (reading.result.snapshot_size == SNAPSHOT_SIZE &&
		    !memcmp(reading.result.snapshot, noise + i, SNAPSHOT_SIZE))
			reading.snapshot = i;
	reading.wrong += reading.result.snapshot && reading.snapshot < 0;
	reading.info = *systrace_timeline_info(timeline);
	if (reading.info.machine)
		reading.wrong += strcmp(reading.info.host, "far") != 0 || reading.info.command_size != 7 ||
				 memcmp(reading.info.command, "a\0\0b c", 7) != 0;
	systrace_timeline_free(timeline);
	st_recording_close(recording);
	return reading;
}

static void free_file(struct file *file)
{
	free(file->bytes);
	st_array_free(&file->chunks);
}

TEST(what_is_written_is_read)
{
	for (uint64_t i = 0; i < 12; i++) {
		struct file file = generate(i, i % 3 == 0);
		struct reading reading = read_back(file.bytes, file.size);

		ASSERT_EQ(CALLS, reading.calls) TH_LOG("seed %ju", i);
		ASSERT_EQ(0, reading.wrong + reading.missing_data + reading.losses);
		EXPECT_EQ(SNAPSHOTS - 1, reading.snapshot);
		EXPECT_TRUE(reading.result.snapshot_last);
		EXPECT_EQ(183, reading.info.machine);
		EXPECT_EQ(9, reading.info.max_stack);
		EXPECT_EQ(77, reading.info.begin_realtime);
		st_array_for_each(chunk, &file.chunks)
			ASSERT_GE(65536, chunk->end - chunk->start);
		free_file(&file);
	}
}

TEST(compression_shrinks_the_file)
{
	struct file plain = generate(2, false), packed = generate(2, true);

	EXPECT_GT(plain.size * 2 / 3, packed.size);
	free_file(&plain);
	free_file(&packed);
}

TEST(a_cut_file_yields_every_whole_chunk)
{
	struct file file = generate(5, false);

	for (int i = 0; i < 60; i++) {
		size_t at = i % 2 ? 16 + below(file.size - 16) :
				    file.chunks.items[i < 4 ? i / 2 : below(file.chunks.count)].start;
		struct reading reading = read_back(file.bytes, at);
		size_t calls = 0, whole = 16;
		int snapshot = -1;

		for (const struct chunk_place *chunk = file.chunks.items; chunk->end <= at; chunk++) {
			calls += chunk->calls;
			snapshot += chunk->final_part;
			whole = chunk->end;
		}
		ASSERT_EQ(calls, reading.calls) TH_LOG("cut at %zu", at);
		ASSERT_EQ(0, reading.wrong);
		ASSERT_EQ(snapshot, reading.snapshot);
		ASSERT_EQ(1, reading.losses);
		ASSERT_EQ(SYSTRACE_LOST_CUT, reading.loss.kind);
		ASSERT_EQ(whole, reading.loss.offset);
		ASSERT_EQ(at - whole, reading.loss.count);
	}
	free_file(&file);
}

/* A flipped bit, a byte removed, or the whole chunk removed. */
TEST(damage_costs_only_its_chunk)
{
	struct file file = generate(6, false);
	uint8_t *copy = malloc(file.size);

	for (size_t i = 0; i < 3 * (file.chunks.count - 1); i++) {
		const struct chunk_place *chunk = &file.chunks.items[i / 3];
		size_t length = chunk->end - chunk->start;
		size_t gone = i % 3 == 2 ? length : i % 3;
		size_t at = chunk->start + (gone > 1 ? 0 : below(below(2) ? 32 : length - 8));
		struct reading reading;

		memcpy(copy, file.bytes, at);
		memcpy(copy + at, file.bytes + at + gone, file.size - at - gone);
		copy[at] ^= gone ? 0 : 1 << below(8);
		reading = read_back(copy, file.size - gone);
		ASSERT_EQ(CALLS - chunk->calls, reading.calls) TH_LOG("%zu bytes at %zu", gone, at);
		ASSERT_EQ(0, reading.wrong);
		ASSERT_EQ(1, reading.losses);
		ASSERT_EQ(SYSTRACE_LOST_DAMAGE, reading.loss.kind);
		ASSERT_EQ(chunk->start, reading.loss.offset);
		ASSERT_EQ(length - gone, reading.result.lost_bytes);
		ASSERT_LE(SNAPSHOTS - 1 - (chunk->type == ST_CHUNK_SNAPSHOT), reading.snapshot);
	}
	free(copy);
	free_file(&file);
}

TEST(a_second_copy_is_not_counted)
{
	struct file file = generate(7, true);
	uint8_t *twice = malloc(2 * file.size);
	struct reading reading;

	memcpy(mempcpy(twice, file.bytes, file.size), file.bytes, file.size);
	reading = read_back(twice, 2 * file.size);
	EXPECT_EQ(CALLS, reading.calls);
	EXPECT_EQ(file.size, reading.result.lost_bytes);
	free(twice);
	free_file(&file);
}

TEST(other_files_are_named)
{
	EXPECT_EQ(-ENODATA, read_back("", 0).error);
	EXPECT_EQ(-ENODATA, read_back("\x89sys", 4).error);
	EXPECT_EQ(-EMEDIUMTYPE, read_back("PERFILE2", 8).error);
	EXPECT_EQ(-EPROTONOSUPPORT, read_back("\x89systrace\r\n\x1a\2\0\0\0", 16).error);
	EXPECT_EQ(0, read_back("\x89systrace\r\n\x1a\1\0\0\0", 16).error);
}

TEST_HARNESS_MAIN
