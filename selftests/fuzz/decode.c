// SPDX-License-Identifier: GPL-2.0
/* The decoders of arguments, on any call with any memory. */
#include <string.h>
#include <sys/param.h>

#include "calls/table.h"
#include "decode/decode.h"
#include "fuzz.h"

/* The bytes of the copies follow. */
struct input {
	uint16_t nr, facts;
	uint8_t abi, state, strings;
	int64_t ret;
	uint64_t args[ST_CALL_ARGS];
	struct {
		uint16_t length;
		uint8_t kind, arg, flags;
	} copies[ST_CAPTURES];
};

static void decode(const struct systrace_call *call, unsigned int machine)
{
	static FILE *nowhere;
	struct text text = {};
	struct json json = { .file = nowhere = nowhere ?: fopen("/dev/null", "we") };

	decode_call(&text, call, machine);
	decode_continued(&text, call, machine);
	decode_async(&text, call);
	for (size_t i = 0; i < text.length; i++)
		require((unsigned char)text.bytes[i] >= ' ');
	text_free(&text);
	json_begin_object(&json, NULL);
	decode_call_json(&json, call, machine);
	json_end(&json);
	require(!json.depth);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct systrace_data copies[ST_CAPTURES];
	struct text shorter[ST_CAPTURES] = {};
	struct systrace_call call = { .data = copies, .files = { { .name = "tcp:\033" } } };
	uint8_t *bytes[ST_CAPTURES];
	struct input input = {};
	size_t at = MIN(size, sizeof(input));

	memcpy(&input, data, at);
	call.nr = input.nr % 512;
	call.compat = input.abi & 1;
	call.pending = input.state & 1;
	call.ret = input.ret;
	call.facts = input.facts;
	memcpy(call.args, input.args, sizeof(call.args));
	for (size_t i = 0; i < ST_CAPTURES && input.copies[i].kind; i++, call.data_count++) {
		const size_t length = MIN(input.copies[i].length, size - at);

		bytes[i] = calloc(length + 1, 1);
		require(bytes[i]);
		memcpy(bytes[i], data + at, length);
		at += length;
		copies[i] = (struct systrace_data){ bytes[i], length, i, input.copies[i].kind % ST_CAPTURE_KINDS,
						    input.copies[i].arg % (ST_ARG_RET + 1), input.copies[i].flags & 7,
						    input.copies[i].flags & 8 };
		if (input.state & 2 && copies[i].kind == ST_CAPTURE_PIECES)
			decode_shorten_pieces(&copies[i], input.strings, &shorter[i]);
	}
	decode(&call, input.abi & 2 ? EM_AARCH64 : EM_X86_64);
	for (size_t i = 0; i < call.data_count; i++) {
		free(bytes[i]);
		text_free(&shorter[i]);
	}
	return 0;
}
