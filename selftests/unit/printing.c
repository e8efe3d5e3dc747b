// SPDX-License-Identifier: GPL-2.0
/* Escapes, units and the table printer. */
#include "kselftest_harness.h"

#include <math.h>

#include "base/units.h"
#include "print/table.h"
#include "print/width.h"
#include "testlib.h"
#include "util/escape.h"

TEST(escapes)
{
	static const char *const cases[][3] = {
		/* raw, for a terminal, for JSON */
		{ "a b\\", "a b\\\\", "a b\\\\" },
		{ "\033[2J\n\177", "\\x1b[2J\\x0a\\x7f", "\033[2J\n\177" },
		{ "é日😀", "é日😀", "é日😀" },
		{ "\xc2\x9b", "\\xc2\\x9b", "\xc2\x9b" },
		{ "\xe2\x80\x8f", "\\xe2\\x80\\x8f", "\xe2\x80\x8f" },
		{ "\xff\xc0\xaf", "\\xff\\xc0\\xaf", "\\xff\\xc0\\xaf" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80", "\\xed\\xa0\\x80" },
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", "\\xf4\\x90\\x80\\x80" },
		{ "x\xe6\x97", "x\\xe6\\x97", "x\\xe6\\x97" },
	};
	char text[64];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		st_escape(text, cases[i][0], strlen(cases[i][0]), ST_ESCAPE_TERMINAL);
		EXPECT_STREQ(cases[i][1], text);
		st_escape(text, cases[i][0], strlen(cases[i][0]), ST_ESCAPE_UTF8);
		EXPECT_STREQ(cases[i][2], text);
	}
}

/* Around each power of two and of ten. */
TEST(numbers_are_as_printf_writes_them)
{
	struct text text = {};
	uint64_t ten = 1;
	char right[160];

	for (unsigned int i = 0; i < 64 + 20; i++) {
		uint64_t edge = i < 64 ? 1ULL << i : i == 64 ? ten : (ten *= 10);

		for (uint64_t step = 0, n = edge - 2; step < 4; step++, n++) {
			text.length = 0;
			text_uint(&text, n);
			text_int(&text, (int64_t)-n);
			text_padded(&text, n, 9, ' ');
			text_hex(&text, n);
			text_octal(&text, n);
			text_char(&text, '\0');
			snprintf(right, sizeof(right), "%ju%jd%9ju%#jx%#jo", n, (int64_t)-n, n, n, n);
			ASSERT_STREQ(right, text.bytes);
		}
	}
	text_free(&text);
}

TEST(a_byte_is_escaped_wherever_it_is)
{
	static const char *const odd[][2] = {
		{ "\033", "\\x1b" }, { "\177", "\\x7f" }, { "\x9b", "\\x9b" }, { "\\", "\\\\" }, { "\"", "\\\"" },
		{ "~", "~" },
	};
	struct text text = {};
	char name[80], right[80];

	for (size_t i = 0; i < ARRAY_SIZE(odd) * 34 * 34; i++) {
		int before = (int)(i % 34), after = (int)(i / 34 % 34);
		const char *const *pair = odd[i / 34 / 34];

		text.length = 0;
		text_quoted(&text, name, snprintf(name, sizeof(name), "%*s%s%*s", before, "", pair[0], after, ""));
		text_char(&text, '\0');
		snprintf(right, sizeof(right), "\"%*s%s%*s\"", before, "", pair[1], after, "");
		ASSERT_STREQ(right, text.bytes);
	}
	text_free(&text);
}

static int64_t time_of(const char *text)
{
	uint64_t value;

	return parse_time(text, NS_PER_S, &value) ? (int64_t)value : -1;
}

static int64_t size_of(const char *text)
{
	uint64_t value;

	return parse_size(text, &value) ? (int64_t)value : -1;
}

TEST(quantities_are_read_exactly_or_refused)
{
	static const char *const bad[] = {
		"", ".", "s", "-1", "+1", " 1", "1 s", "1.2.3", "1e3", "0x10", "nan", "1kk",
		"18446744073709551616", "99999999999999999999999999999999999999999",
	};

	EXPECT_EQ(10000000000, time_of("10"));
	EXPECT_EQ(1500000000, time_of("1.5s"));
	EXPECT_EQ(290000, time_of(".29ms"));
	EXPECT_EQ(120000000000, time_of("2m"));
	EXPECT_EQ(-1, time_of("18446744074"));
	EXPECT_EQ(512, size_of("512B"));
	EXPECT_EQ(4096, size_of("4k"));
	EXPECT_EQ(1572864, size_of("1.5MiB"));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(-2, time_of(bad[i]) + size_of(bad[i]));
}

#define EXPECT_WORDS(expected, call) ({ struct words seen = call; EXPECT_STREQ(expected, seen.text); })

TEST(quantities_round_into_the_next_unit)
{
	EXPECT_WORDS("999 ns", human_time(999));
	EXPECT_WORDS("10.0 us", human_time(9996));
	EXPECT_WORDS("1.05 ms", human_time(1049999));
	EXPECT_WORDS("100 ms", human_time(99950000));
	EXPECT_WORDS("3.000040", human_instant(3000040999));
	EXPECT_WORDS("1.00 s", human_time(999600000));
	EXPECT_WORDS("3m 00s", human_time(179900000000));
	EXPECT_WORDS("2h 00m", human_time(7199000000000));
	EXPECT_WORDS("1023 B", human_size(1023));
	EXPECT_WORDS("1023 KiB", human_size(1048063));
	EXPECT_WORDS("1.00 MiB", human_size(1048575));
	EXPECT_WORDS("16.0 EiB", human_size(UINT64_MAX));
	EXPECT_WORDS("18,446,744,073,709,551,615", human_count(UINT64_MAX));
	EXPECT_WORDS("2001-09-09T01:46:40.000000005Z", rfc3339(1000000000000000005));
}

struct row {
	int64_t size;
	uint64_t none;
	const char *name;
	uint32_t n;
};

/* Prints @count rows, which cycle through three, and returns the output. */
static char *print(enum format format, unsigned int width, int count)
{
	static const struct column columns[] = {
		{ "size", "SIZE", COLUMN_SIZE, .get = FIELD(struct row, size) },
		{ "none", "NONE", COLUMN_COUNT | COLUMN_OPTIONAL, .get = FIELD(struct row, none) },
		{ "name", "NAME", COLUMN_TEXT | COLUMN_CUT, .get = FIELD(struct row, name) },
		{ NULL, "N", COLUMN_ID, .get = FIELD(struct row, n) },
	};
	static const struct layout layout = { "rows", COLUMNS(columns) };
	static const char *const names[] = {
		"=1+\"2\",\n\xff", "日本\177", "/a/long/path/that/goes/on/and/on/to/the/file",
	};
	char *path = t_format("%s/out", t_scratch());
	struct output out;
	struct table table = { &layout, &out };

	output_open(&out, path, format, 0);
	out.width = width;
	out.unicode = false;
	table_begin(&table);
	for (int i = 0; i < count; i++)
		table_add(&table, &(struct row){ i ? 1536 : -5, 0, names[i < 3 ? i : 1], i % 3 });
	table_end(&table);
	output_close(&out);
	return t_read_file(path, NULL);
}

TEST(text_is_aligned_escaped_and_cut)
{
	EXPECT_STREQ("    SIZE  NAME                       N\n"
		     "    -5 B  =1+\"2\",\\x0a\\xff            0\n"
		     "1.50 KiB  日本\\x7f                   1\n"
		     "1.50 KiB  /a/long.../on/to/the/file  2\n", print(FORMAT_TEXT, 38, 3));
}

TEST(long_text_has_one_heading_and_keeps_its_widths)
{
	char *text = print(FORMAT_TEXT, 0, 10000), *line;
	int lines = 0;

	ASSERT_EQ(NULL, strstr(text + 10, "SIZE"));
	for (; (line = strsep(&text, "\n")) && *line; lines++)
		ASSERT_EQ(57, text_width(line));
	EXPECT_EQ(10001, lines);
}

TEST(later_rows_stay_under_a_heading_that_is_wider)
{
	static const struct column columns[] = { { "n", "NUMBER", COLUMN_ID, .get = FIELD(struct row, n) } };
	static const struct layout layout = { "rows", COLUMNS(columns) };
	char *path = t_format("%s/out", t_scratch());
	struct output out;
	struct table table = { &layout, &out };

	output_open(&out, path, FORMAT_TEXT, 0);
	table_begin(&table);
	table_add(&table, &(struct row){ .n = 1 });
	table_flush(&table);
	table_add(&table, &(struct row){ .n = 2 });
	table_end(&table);
	output_close(&out);
	EXPECT_STREQ("NUMBER\n     1\n     2\n", t_read_file(path, NULL));
}

TEST(csv_keeps_a_formula_as_text)
{
	EXPECT_STREQ("size,none,name\n-5,0,\"'=1+\"\"2\"\",\\x0a\\xff\"\n1536,0,日本\\x7f\n",
		     print(FORMAT_CSV, 0, 2));
}

TEST(json_gives_the_bytes_back)
{
	char *text = print(FORMAT_JSON, 0, 2);
	json_object *rows = t_json_get(t_json_parse(text), "rows");

	ASSERT_EQ(2, json_object_array_length(rows));
	EXPECT_STREQ("=1+\"2\",\n\\xff", t_json_string(t_json_find(rows, "size", "-5"), "name"));
	EXPECT_STREQ("日本\177", t_json_string(t_json_find(rows, "size", "1536"), "name"));
	EXPECT_EQ(NULL, strchr(text, '\177'));
}

TEST(json_has_whole_numbers_and_a_line_for_each_row)
{
	struct json json = { .open_levels = 2 };
	char *text;
	size_t size;

	json.file = open_memstream(&text, &size);
	json_begin_object(&json, NULL);
	json_begin_array(&json, "rows");
	json_begin_object(&json, NULL);
	json_uint(&json, "most", UINT64_MAX);
	json_int(&json, "least", INT64_MIN);
	json_end(&json);
	json_text(&json, NULL, ",");
	json_bytes(&json, NULL, "\0\xc2\x9b\xc2\xa0\xc2<", 7);
	json_real(&json, NULL, NAN);
	json_end(&json);
	json_begin_array(&json, "none");
	json_end(&json);
	json_end(&json);
	json = (struct json){ .file = json.file, .in_html = true };
	json_begin_array(&json, NULL);
	json_text(&json, NULL, "</script>\n");
	json_end(&json);
	fclose(json.file);
	EXPECT_STREQ("{\n  \"rows\": [\n    {\"most\":18446744073709551615,\"least\":-9223372036854775808},\n"
		     "    \",\",\n    \"\\u0000\\u009b\xc2\xa0\\\\xc2<\",\n    null\n  ],\n  \"none\": []\n}\n"
		     "[\"\\u003c/script>\\\\x0a\"]\n", text);
	free(text);
}

TEST_HARNESS_MAIN
