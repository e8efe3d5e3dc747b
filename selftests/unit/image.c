// SPDX-License-Identifier: GPL-2.0
/* Contexts, images and symbols. */
#include <fcntl.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "playback.h"
#include "testlib.h"

#define PAGES 48
#define PAGE 4096UL
#define BASE 0x70000000UL

FIXTURE(images) {
	struct systrace_timeline *timeline;
	struct systrace_image *image;
	struct t_notices notices;
};

FIXTURE_SETUP(images)
{
	self->timeline = t_timeline(&self->notices);
	self->image = systrace_context_image(systrace_context_create(self->timeline, 7));
}

FIXTURE_TEARDOWN(images)
{
	systrace_timeline_free(self->timeline);
}

static void map(struct systrace_image *image, struct systrace_map what)
{
	t_must(systrace_image_map(image, &what, sizeof(what)));
}

static struct systrace_location resolve(struct systrace_image *image, uint64_t address)
{
	struct systrace_location location = { .size = sizeof(location), .file = "" };

	systrace_image_resolve(image, address, &location);
	return location;
}

TEST_F(images, agree_with_a_table_of_pages)
{
	static const char *const names[] = { "", "[a]", "[b]", "[c]" };
	uint64_t offsets[PAGES] = {};
	unsigned int seed = 1;
	int owners[PAGES] = {};

	for (int step = 0; step < 3000; step++) {
		uint64_t first = rand_r(&seed) % PAGES, offset = rand_r(&seed) % 9 * PAGE;
		uint64_t past = first + 1 + rand_r(&seed) % (PAGES - first) / (1 + step % 5);
		uint64_t start = PAGE * first, end = PAGE * past;
		int owner = rand_r(&seed) % 4;

		if (owner)
			map(self->image, (struct systrace_map){ start, end, offset, .name = names[owner] });
		else
			ASSERT_EQ(0, systrace_image_unmap(self->image, start, end));
		for (uint64_t page = first; page < past; page++) {
			owners[page] = owner;
			offsets[page] = offset + PAGE * (page - first);
		}
		for (uint64_t page = 0; page < PAGES; page++) {
			uint64_t within = step % 2 ? PAGE - 1 : 0;
			struct systrace_location location = resolve(self->image, page * PAGE + within);

			ASSERT_STREQ(names[owners[page]], location.file);
			ASSERT_EQ(owners[page] ? offsets[page] + within : 0, location.offset);
		}
	}
}

TEST_F(images, lie_on_the_kernel_image)
{
	struct systrace_image *kernel = systrace_timeline_kernel_image(self->timeline);

	map(self->image, (struct systrace_map){ 0x2000, 0x3000, .name = "[user]" });
	map(kernel, (struct systrace_map){ 0x1000, 0x4000, .name = "[kernel]" });
	EXPECT_STREQ("[user]", resolve(self->image, 0x2fff).file);
	EXPECT_STREQ("[kernel]", resolve(self->image, 0x3000).file);
	EXPECT_EQ(-ENXIO, systrace_image_check(self->image, 0x4000));
}

TEST_F(images, outlive_their_pid_while_referenced)
{
	struct systrace_context *old = systrace_context_get(systrace_context_find(self->timeline, 7));

	map(self->image, (struct systrace_map){ 0x2000, 0x3000, .name = "/old" });
	EXPECT_EQ(old, systrace_context_create(self->timeline, 7));
	EXPECT_EQ(0, systrace_context_remove(self->timeline, 7));
	EXPECT_EQ(-ESRCH, systrace_context_remove(self->timeline, 7));
	EXPECT_EQ(NULL, systrace_context_find(self->timeline, 7));
	EXPECT_STREQ("", t_mapped(systrace_context_create(self->timeline, 7), 0x2000));
	EXPECT_STREQ("/old", t_mapped(old, 0x2000));
	systrace_context_put(old);
}

/* Builds a stripped library and its debug file. nm knows the addresses, which are offsets too. */
static const char script[] =
	"cd $0 && echo 'static int hidden(void) { return 1; }"
	" int member(void) __asm__(\"_ZN5store5flushEv\");"
	" int member(void) { return hidden(); }' >x.c &&"
	" cc -shared -fPIC -nostdlib -Wl,--build-id=$1 x.c -o x.so &&"
	" nm x.so | sed -n 's/ t hidden$//p' && nm x.so | sed -n 's/ T _ZN5store5flushEv$//p' &&"
	" objcopy --only-keep-debug x.so x.debug && objcopy -S --add-gnu-debuglink=x.debug x.so";

struct library {
	char *folder, *path;
	uint64_t hidden, member;
	struct systrace_map map;
};

static struct library build_library(const char *build_id)
{
	static struct library library;
	static struct t_run run;
	struct stat status;
	char *at;

	library.folder = t_scratch();
	library.path = t_format("%s/x.so", library.folder);
	run = t_run("sh", "-c", script, library.folder, build_id);
	if (run.status || stat(library.path, &status))
		t_die("cannot build the library: %s", run.err);
	library.hidden = BASE + strtoull(run.out, &at, 16);
	library.member = BASE + strtoull(at, NULL, 16);
	library.map = (struct systrace_map){
		BASE, BASE + status.st_size, 0, status.st_ino, status.st_size,
		status.st_mtim.tv_sec * T_SECOND + status.st_mtim.tv_nsec, .name = library.path,
	};
	return library;
}

TEST_F(images, give_symbols_from_the_file_and_its_debug_file)
{
	struct library library = build_library("sha1");
	struct systrace_location location;

	map(self->image, library.map);
	location = resolve(self->image, library.member + 4);
	ASSERT_NE(NULL, location.symbol);
	EXPECT_STREQ("store::flush", location.symbol);
	EXPECT_EQ(4, location.symbol_offset);
	EXPECT_EQ(library.member + 4 - BASE, location.offset);
	EXPECT_STREQ("hidden", resolve(self->image, library.hidden).symbol ?: "");
	EXPECT_EQ(NULL, resolve(self->image, BASE + 8).symbol);
}

TEST_F(images, ignore_a_debug_file_that_does_not_match)
{
	struct library library = build_library("none");
	FILE *debug = fopen(t_format("%s/x.debug", library.folder), "a");

	fputc(0, debug);
	fclose(debug);
	map(self->image, library.map);
	EXPECT_EQ(NULL, resolve(self->image, library.hidden).symbol);
	EXPECT_STREQ("store::flush", resolve(self->image, library.member).symbol ?: "");
}

TEST_F(images, never_use_a_file_that_has_changed)
{
	struct library library = build_library("sha1");
	struct systrace_location location;

	t_must(utimensat(AT_FDCWD, library.path, (struct timespec[]){ { 5, 0 }, { 5, 0 } }, 0));
	map(self->image, library.map);
	location = resolve(self->image, library.member);
	resolve(self->image, library.hidden);
	EXPECT_EQ(NULL, location.symbol);
	EXPECT_EQ(-ESTALE, location.file_error);
	ASSERT_EQ(1, self->notices.error_count);
	EXPECT_EQ(SYSTRACE_ERROR_SECTION_LOST, self->notices.errors[0].kind);
	EXPECT_STREQ(library.path, self->notices.errors[0].file);
	EXPECT_EQ(library.member - BASE, self->notices.errors[0].offset);
}

TEST_F(images, never_open_what_is_not_a_file)
{
	char *path = t_format("%s/fifo", t_scratch());

	t_must(mkfifo(path, 0600));
	map(self->image, (struct systrace_map){ 0x2000, 0x3000, .name = path });
	EXPECT_EQ(-ENOEXEC, resolve(self->image, 0x2000).file_error);
}

TEST_HARNESS_MAIN
