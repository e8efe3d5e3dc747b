# SPDX-License-Identifier: GPL-2.0
# Turns calls.tbl into C: with -v part=kinds the list of argument kinds, otherwise the rows.

function fail(why) {
	printf "%s:%d: %s\n", FILENAME, FNR, why >"/dev/stderr"
	failed = 1
	exit 1
}

function kind_fields(kind,    parts) {
	if (split(kind, parts, "&") > 1)
		return kind_fields(parts[1] ? parts[1] : "shaped") ", .root = ST_ROOT_" toupper(parts[2])
	if (kind ~ /^[A-Z]/)
		return kind_fields("constant") ", .set = ST_SET_" kind
	if (!(kind in known)) {
		known[kind] = 1
		kinds = kinds " \\\n\tX(" toupper(kind) ", " kind ")"
	}
	if (kind == "path")
		classes = classes " | ST_CLASS_FILE"
	if (kind == "fd" || kind == "dirfd")
		classes = classes " | ST_CLASS_DESC"
	return ".kind = ST_KIND_" toupper(kind)
}

function argument(text, position,    flow, sibling, parts) {
	flow = text ~ /^>/ ? "OUT" : text ~ /^</ ? "IN_OUT" : "IN"
	sub(/^[<>]/, "", text)
	sibling = split(text, parts, "@") > 1 ? parts[2] : (position + 1) % 6
	if (split(parts[1], parts, ":") < 2)
		parts[2] = "int"
	return sprintf("\t\t{ .name = \"%s\", .name_length = %d, %s, .flow = ST_FLOW_%s, .sibling = %d },\n",
		       parts[1], length(parts[1]), kind_fields(parts[2]), flow, sibling)
}

BEGIN { split("X86_64 I386 ARM64", abis) }

/^#/ || !NF { next }

{
	if (NF < 6 || NF > 12)
		fail("a row has six columns, and at most six arguments")
	count++
	for (i = 1; i <= 3; i++) {
		if ($(i + 1) == "-")
			continue
		if ((i, $(i + 1)) in taken)
			fail("number " $(i + 1) " is already " taken[i, $(i + 1)])
		taken[i, $(i + 1)] = $1
		numbers = numbers sprintf("\t[ST_CALLS_%s][%d] = %d,\n", abis[i], $(i + 1), count)
	}
	classes = $5 == "-" ? "" : "," toupper($5)
	gsub(/,/, " | ST_CLASS_", classes)
	args = ""
	for (i = 7; i <= NF; i++)
		args = args argument($i, i - 7)
	result = kind_fields($6 == "-" ? "long" : $6)
	# A socket is a descriptor, but its calls have a class of their own.
	if ($5 ~ /net/ && $1 !~ /^sendfile/)
		classes = "| ST_CLASS_NET"
	rows[count] = sprintf("\t{ .name = \"%s\", .name_length = %d, .classes = 0 %s, .result = { %s },\n" \
			      "\t  .arg_count = %d, .args = {\n%s\t} },",
			      $1, length($1), classes, result, NF - 6, args)
}

END {
	if (failed)
		exit 1
	print "/* Generated from calls.tbl. */"
	if (part == "kinds") {
		print "#define ST_KIND_LIST(X)" kinds
		exit
	}
	print "static const struct st_call_type rows[] = {"
	for (i = 1; i <= count; i++)
		print rows[i]
	print "};\n\n/* One more than the index of the row. */"
	print "static const uint16_t row_of[ST_CALLS_UNKNOWN][ST_RULE_NR_MAX] = {"
	print numbers "};"
}
