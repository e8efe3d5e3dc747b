// SPDX-License-Identifier: GPL-2.0
/* The decoders, where a run on this machine cannot reach: other ABIs, and hostile memory. */
#include <json_tokener.h>

#include "calls/table.h"
#include "decode/decode.h"
#include "kselftest_harness.h"

#define DATA(index, how, ...) (&(struct systrace_data){				\
	.arg = (index), .kind = ST_CAPTURE_##how, .length = sizeof((uint32_t[]){ __VA_ARGS__ }),	\
	.bytes = (const uint8_t *)(uint32_t[]){ __VA_ARGS__, 0 } })

static const char *line(unsigned int machine, const char *name, struct systrace_call call)
{
	static struct text text;

	call.nr = st_call_number(st_call_abi(machine, call.compat), name);
	call.data_count = !!call.data;
	text.length = 0;
	if (call.continued)
		decode_continued(&text, &call, machine);
	else
		decode_call(&text, &call, machine);
	text_char(&text, '\0');
	return text.bytes;
}

#define X86(name, ...) line(EM_X86_64, name, (struct systrace_call){ __VA_ARGS__ })
#define ARM(name, ...) line(EM_AARCH64, name, (struct systrace_call){ __VA_ARGS__ })

TEST(one_number_means_different_flags)
{
	EXPECT_STREQ("openat(dfd: CWD, filename: 0x8, flags: RDONLY|DIRECT|LARGEFILE) = 3",
		     X86("openat", .args = { -100, 8, 0140000 }, .ret = 3));
	EXPECT_STREQ("openat(dfd: CWD, filename: 0x8, flags: RDONLY|DIRECTORY|NOFOLLOW) = 3",
		     ARM("openat", .args = { -100, 8, 0140000 }, .ret = 3));
	EXPECT_STREQ("openat(dfd: 1, filename: 0x8, flags: RDWR|TMPFILE, mode: 0600) = 3",
		     ARM("openat", .args = { 1, 8, 020040002, 0600 }, .ret = 3));
	EXPECT_STREQ("mmap(addr: NULL, len: 1, prot: EXEC|0x10, flags: PRIVATE|32BIT, fd: -1, off: 0) = 0x10",
		     X86("mmap", .args = { 0, 1, 0x14, 0x42, -1 }, .ret = 16));
	EXPECT_STREQ("mmap(addr: NULL, len: 1, prot: EXEC|BTI, flags: PRIVATE|0x40, fd: -1, off: 0) = 0x10",
		     ARM("mmap", .args = { 0, 1, 0x14, 0x42, -1 }, .ret = 16));
}

TEST(structs_have_the_layout_of_their_machine)
{
	EXPECT_STREQ("fstat(fd: 0, statbuf: {mode: DIR|0755, size: 4294967303}) = 0",
		     ARM("fstat", .data = DATA(1, FIXED, 1, 1, 2, 2, 040755, 3, 4, 5, 6, 6, 0, 0, 7, 1)));
	EXPECT_STREQ("epoll_ctl(epfd: 3, op: ADD, fd: 4, event: {events: IN, data: 0x900000008}) = 0",
		     ARM("epoll_ctl", .args = { 3, 1, 4 }, .data = DATA(3, FIXED, 1, 7, 8, 9)));
	EXPECT_STREQ("epoll_ctl(epfd: 3, op: ADD, fd: 4, event: {events: IN, data: 0x800000007}) = 0",
		     X86("epoll_ctl", .args = { 3, 1, 4 }, .data = DATA(3, FIXED, 1, 7, 8)));
	EXPECT_STREQ("clone(clone_flags: SIGCHLD, newsp: NULL, parent_tidptr: NULL, tls: 0x3, child_tidptr: 0x4) = 9",
		     ARM("clone", .args = { 17, 0, 0, 3, 4 }, .ret = 9));
	EXPECT_STREQ("brk(brk: 0xf0000000) = 0xf0000000",
		     X86("brk", .compat = true, .args = { 0xfffffffff0000000 }, .ret = -0x10000000));
}

TEST(unfinished_calls)
{
	struct systrace_data *text = DATA(1, RETURNED, 0x0a636261);

	text->flags = ST_CAPTURE_OUTPUT;
	EXPECT_STREQ("read(fd: 0, buf: 0x10, count: 9) ...", X86("read", .args = { 0, 16, 9 }, .pending = true));
	EXPECT_STREQ("... [continued]: read()) = 4 (buf: \"abc\\n\")",
		     X86("read", .args = { 0, 16, 9 }, .continued = true, .ret = 4, .data = text));
	EXPECT_STREQ("pause() = ? ERESTARTNOHAND Interrupted; restarts unless a handler runs",
		     X86("pause", .ret = -514));
	EXPECT_STREQ("getpid() = -1 ERRNO_4095", X86("getpid", .ret = -4095));
}

/* Small numbers select the branches; large ones try the bounds. */
static uint64_t random_number(void)
{
	return random() % 2 ? (uint64_t)random() % 40 : (uint64_t)random() * random() * random();
}

static void random_data(struct systrace_data *data, unsigned int arg)
{
	uint32_t length = random() % 4 ? random() % 64 : random() % 256;
	uint8_t *bytes = calloc(length + 1, 1);

	for (uint32_t i = 0; i < length; i++)
		bytes[i] = random() % 2 ? random_number() : 0;
	*data = (struct systrace_data){ .bytes = bytes, .length = length, .arg = arg, .cut = random() % 2,
					.kind = random() % ST_CAPTURE_KINDS, .flags = random() % 8 };
}

static void decode_at_random(struct __test_metadata *_metadata, unsigned int machine, bool compat,
			     uint32_t nr)
{
	struct systrace_data data[ST_ARG_RET + 1];
	struct systrace_call call = { .nr = nr, .compat = compat, .ret = (int64_t)random_number(),
				      .data = data, .data_count = ARRAY_SIZE(data),
				      .files = { { .name = "\033[2J\n" }, { .name = "\xff" } } };
	struct text text = {};
	struct json json = {};
	char *document;
	size_t size;

	for (unsigned int i = 0; i < ARRAY_SIZE(data); i++)
		random_data(&data[i], i);
	for (unsigned int i = 0; i < ARRAY_SIZE(call.args); i++)
		call.args[i] = random_number();

	decode_call(&text, &call, machine);
	decode_continued(&text, &call, machine);
	for (size_t i = 0; i < text.length; i++)
		ASSERT_LE(' ', (unsigned char)text.bytes[i]);
	text_free(&text);

	json.file = open_memstream(&document, &size);
	json_begin_object(&json, NULL);
	decode_call_json(&json, &call, machine);
	json_end(&json);
	fclose(json.file);
	ASSERT_EQ(1, json_object_put(json_tokener_parse(document)));
	free(document);
	for (unsigned int i = 0; i < ARRAY_SIZE(data); i++)
		free((void *)data[i].bytes);
}

TEST(any_memory_gives_clean_text_and_valid_json)
{
	for (int round = 0; round < 12; round++) {
		for (uint32_t nr = 0; nr < 480; nr++) {
			decode_at_random(_metadata, EM_X86_64, false, nr);
			decode_at_random(_metadata, EM_X86_64, true, nr);
			decode_at_random(_metadata, EM_AARCH64, !round, nr);
		}
	}
}

TEST_HARNESS_MAIN
