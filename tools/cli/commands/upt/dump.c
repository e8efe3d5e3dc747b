// SPDX-License-Identifier: GPL-2.0
/* `upt-tool dump`: events in protobuf's text format, by walking their descriptors. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "upt.h"

static void dump_string(const char *text)
{
	static const char special[] = "\n\r\t\"'\\", letters[] = "nrt\"'\\";

	putchar('"');
	for (; *text; text++) {
		const char *found = strchr(special, *text);
		unsigned char byte = *text;

		if (found)
			printf("\\%c", letters[found - special]);
		else if (byte < ' ' || byte > '~')
			printf("\\%03o", byte);
		else
			putchar(byte);
	}
	putchar('"');
}

static void dump_message(const char *name, const struct ProtobufCMessage *message, int indent);

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the schema, which is three levels */
static void dump_value(const ProtobufCFieldDescriptor *field, const void *value, int indent)
{
	if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
		dump_message(field->name, *(void *const *)value, indent);
		return;
	}
	printf("%*s%s: ", indent, "", field->name);
	if (field->type == PROTOBUF_C_TYPE_STRING)
		dump_string(*(char *const *)value);
	else if (field->type == PROTOBUF_C_TYPE_INT32)
		printf("%" PRId32, *(const int32_t *)value);
	else
		printf("%" PRId64, *(const int64_t *)value);
	putchar('\n');
}

static bool is_present(const ProtobufCFieldDescriptor *field, const void *message)
{
	if (field->label == PROTOBUF_C_LABEL_REQUIRED)
		return true;
	if (field->type == PROTOBUF_C_TYPE_MESSAGE || field->type == PROTOBUF_C_TYPE_STRING)
		return *(void *const *)(message + field->offset);
	return *(const protobuf_c_boolean *)(message + field->quantifier_offset);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void dump_message(const char *name, const struct ProtobufCMessage *message, int indent)
{
	printf("%*s%s {\n", indent, "", name);
	if (message->descriptor == &st_upt__strings__descriptor) {
		const StUpt__Strings *list = (const StUpt__Strings *)message;

		for (size_t i = 0; i < list->n_s; i++)
			dump_value(message->descriptor->fields, &list->s[i], indent + 2);
	} else {
		for (unsigned int i = 0; i < message->descriptor->n_fields; i++) {
			const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];

			if (is_present(field, message))
				dump_value(field, (const void *)message + field->offset, indent + 2);
		}
	}
	printf("%*s}\n", indent, "");
}

static void dump_event(StUpt__Event *event, void *unused)
{
	dump_message("event", &event->base, 0);
	st_upt_event_free(event);
}

void upt_dump(const struct upt_settings *settings)
{
	for (int i = 0; i < settings->file_count; i++) {
		if (settings->file_count > 1)
			upt_print_title(settings->files[i]);
		upt_read_file(settings->files[i], dump_event, NULL);
		if (settings->file_count > 1)
			putchar('\n');
	}
}
