// SPDX-License-Identifier: GPL-2.0
/*
 * libipt decodes packets from its own encoder, with a timeline as its sideband. Two
 * processes have different code at one address, so a wrong image gives wrong instructions.
 */
#include "kselftest_harness.h"

#ifdef HAVE_LIBIPT
#include <fcntl.h>
#include <intel-pt.h>
#include <systrace/ipt.h>

#include "playback.h"
#include "sideband.h"
#include "story_records.h"
#include "systrace.h"
#include "testlib.h"

#define CODE 0x400000

FIXTURE(pt) {
	struct systrace_timeline *timeline;
	struct t_notices notices;
	struct systrace_map first, second;
};

/* Each program ends with "syscall", which leaves the traced code. */
static struct systrace_map program(const char *code)
{
	char *path = t_format("%s/code", t_scratch());

	t_must(t_write_file(path, "padding!%s\x0f\x05", code));
	return (struct systrace_map){ CODE, CODE + 4096, 8, .name = path };
}

FIXTURE_SETUP(pt)
{
	self->timeline = t_timeline(&self->notices);
	self->first = program("\x90\x90");			/* nop; nop */
	self->second = program("\x48\x31\xc0");		/* xor %rax, %rax */
}

FIXTURE_TEARDOWN(pt)
{
	systrace_timeline_free(self->timeline);
}

static void put(struct pt_encoder *encoder, struct pt_packet packet)
{
	t_must(pt_enc_next(encoder, &packet));
}

/* Three stretches of user code, which begin at the times 100, 200 and 300. */
static void encode(struct pt_config *config)
{
	struct pt_encoder *encoder = pt_alloc_encoder(config);
	uint64_t size;

	put(encoder, (struct pt_packet){ .type = ppt_psb });
	put(encoder, (struct pt_packet){ .type = ppt_psbend });
	for (uint64_t time = 100; time <= 300; time += 100) {
		put(encoder, (struct pt_packet){ .type = ppt_tsc, .payload.tsc = { time } });
		put(encoder, (struct pt_packet){ .type = ppt_mode,
						 .payload.mode = { pt_mol_exec, { .exec.csl = 1 } } });
		put(encoder, (struct pt_packet){ .type = ppt_tip_pge,
						 .payload.ip = { pt_ipc_sext_48, CODE } });
		put(encoder, (struct pt_packet){ .type = ppt_tip_pgd,
						 .payload.ip = { pt_ipc_suppressed, 0 } });
	}
	t_must(pt_enc_get_offset(encoder, &size));
	config->end = config->begin + size;
	pt_free_encoder(encoder);
}

/* The length of each instruction, and the name of the error that ended the decoding. */
static const char *decode(struct systrace_timeline *timeline)
{
	static uint8_t trace[256];
	static char lengths[128];
	struct pt_config config = { .size = sizeof(config), .begin = trace, .end = trace + 256 };
	struct pt_image_section_cache *cache = pt_iscache_alloc(NULL);
	struct systrace_ipt *ipt = systrace_ipt_new(timeline, cache);
	struct pt_insn_decoder *decoder;
	struct pt_event event;
	struct pt_insn insn;
	char *at = lengths;
	int status;

	encode(&config);
	decoder = pt_insn_alloc_decoder(&config);
	t_must(pt_insn_set_image(decoder, systrace_ipt_image(ipt)));
	for (status = pt_insn_sync_forward(decoder); status >= 0 && at < lengths + 20;) {
		if (status & pts_event_pending) {
			status = pt_insn_event(decoder, &event, sizeof(event));
			if (status >= 0)
				t_must(systrace_ipt_event(ipt, &event, sizeof(event)));
			continue;
		}
		status = pt_insn_next(decoder, &insn, sizeof(insn));
		if (status >= 0)
			at += sprintf(at, "%d ", insn.size);
	}
	sprintf(at, "%s", status == -pte_eos ? "end" : status == -pte_nomap ? "nomap" :
			  pt_errstr(pt_errcode(status)));
	pt_insn_free_decoder(decoder);
	systrace_ipt_free(ipt);
	pt_iscache_free(cache);
	return lengths;
}

static void add_perf(const FIXTURE_DATA(pt) * const self)
{
	struct t_sideband out;

	t_sideband_open(&out);
	t_sideband_switch_in(&out, 10, 2);
	t_sideband_mmap(&out, 20, PERF_RECORD_MISC_USER, self->second);
	t_sideband_switch_in(&out, 30, 1);
	t_sideband_mmap(&out, 40, PERF_RECORD_MISC_USER, self->first);
	t_sideband_switch_in(&out, 150, 2);
	t_sideband_switch_in(&out, 250, 1);
	t_sideband_add(&out, self->timeline, (struct systrace_perf_config){ .role = SYSTRACE_PRIMARY });
}

TEST_F(pt, follows_switches_from_perf)
{
	add_perf(self);
	EXPECT_STREQ("1 1 2 3 2 1 1 2 end", decode(self->timeline));
	EXPECT_EQ(3, self->notices.switch_count);
	EXPECT_EQ(0, self->notices.error_count);
}

TEST_F(pt, reports_code_that_is_gone)
{
	t_must(unlink(self->second.name));
	add_perf(self);
	EXPECT_STREQ("1 1 2 nomap", decode(self->timeline));
	ASSERT_EQ(1, self->notices.error_count);
	EXPECT_EQ(SYSTRACE_ERROR_SECTION_LOST, self->notices.errors[0].kind);
	EXPECT_STREQ(self->second.name, self->notices.errors[0].file);
	EXPECT_EQ(8, self->notices.errors[0].offset);
}

TEST_F(pt, follows_one_cpu_of_a_recording)
{
	static const struct { uint64_t time; uint32_t tid; int cpu; } runs[] = {
		{ 50, 2, 1 }, { 60, 1, 0 }, { 150, 1, 1 }, { 160, 2, 0 },
	};
	const struct systrace_info info = { .begin = 1, .events = ST_EVENTS_STATE };
	char *path = t_format("%s/recording", t_scratch());
	struct st_records records = { .time = 1 };
	struct st_file_writer *writer;

	t_must(st_writer_open(&writer, (int)t_must(creat(path, 0600)), &info, false));
	for (records.tid = 1; records.tid <= 2; records.tid++) {
		st_records_begin(&records, records.tid, records.tid, 0, 0, "x");
		st_records_map(&records, records.tid, records.tid == 1 ? &self->first : &self->second);
	}
	st_writer_flush(writer, -1, &records);
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		records.time = runs[i].time;
		records.tid = runs[i].tid;
		st_records_state(&records, ST_REASON_ONCPU, ST_REASON_RUNQUEUE);
		st_writer_flush(writer, runs[i].cpu, &records);
	}
	t_must(st_writer_close(writer));
	st_records_free(&records);
	t_must(systrace_timeline_add_recording(self->timeline, path, SYSTRACE_PRIMARY));
	systrace_timeline_follow_cpu(self->timeline, 1);
	EXPECT_STREQ("3 2 1 1 2 1 1 2 end", decode(self->timeline));
}
#else
TEST(libipt)
{
	SKIP(return, "libipt is not installed");
}
#endif

TEST_HARNESS_MAIN
