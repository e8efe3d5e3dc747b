// SPDX-License-Identifier: GPL-2.0
/* Strict access to JSON. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "testlib.h"

json_object *t_json_parse(const char *text)
{
	json_tokener *tokener = json_tokener_new();
	json_object *document;

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
	document = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
	if (!document)
		t_die("not JSON (%s): %.400s",
		      json_tokener_error_desc(json_tokener_get_error(tokener)), text);
	json_tokener_free(tokener);
	return document;
}

json_object *t_json_lines(const char *text)
{
	json_object *array = json_object_new_array();
	char *copy = t_format("%s", text), *rest = copy;

	while (rest && *rest)
		json_object_array_add(array, t_json_parse(strsep(&rest, "\n")));
	free(copy);
	return array;
}

json_object *t_json_get(json_object *object, const char *key)
{
	json_object *value;

	if (!json_object_object_get_ex(object, key, &value))
		t_die("no \"%s\" in %.400s", key, json_object_to_json_string(object));
	return value;
}

static json_object *of_type(json_object *value, json_type type)
{
	if (!json_object_is_type(value, type))
		t_die("expected a JSON %s: %.400s", json_type_to_name(type),
		      json_object_to_json_string(value));
	return value;
}

int64_t t_json_int(json_object *object, const char *key)
{
	return json_object_get_int64(of_type(t_json_get(object, key), json_type_int));
}

const char *t_json_string(json_object *object, const char *key)
{
	return json_object_get_string(of_type(t_json_get(object, key), json_type_string));
}

static bool has_value(json_object *object, const char *key, const char *value)
{
	const char *text = json_object_get_string(json_object_object_get(object, key));

	return text && !strcmp(text, value);
}

json_object *t_json_find(json_object *array, const char *key, const char *format, ...)
{
	size_t count = json_object_array_length(of_type(array, json_type_array));
	json_object *found = NULL;
	va_list args;
	char *value;

	va_start(args, format);
	t_must(vasprintf(&value, format, args));
	va_end(args);
	for (size_t i = 0; i < count && !found; i++)
		if (has_value(json_object_array_get_idx(array, i), key, value))
			found = json_object_array_get_idx(array, i);
	free(value);
	return found;
}

int64_t t_json_sum(json_object *array, const char *column, const char *key, const char *value)
{
	size_t count = json_object_array_length(of_type(array, json_type_array));
	int64_t sum = 0;

	for (size_t i = 0; i < count; i++) {
		json_object *element = json_object_array_get_idx(array, i);

		if (!key || has_value(element, key, value))
			sum += t_json_int(element, column);
	}
	return sum;
}
