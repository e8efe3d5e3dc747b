// SPDX-License-Identifier: GPL-2.0
// The causes, as "why" lists them. The rows always sum to the whole path.

const USUAL_CAUSES = 10, MORE_CAUSES = 50;

// "action" may be missing.
function causeItem({ ns, buckets }, action, ...words) {
	const cells = [
		element("span", "number strong", duration(ns)), element("span", "number muted", percent(ns, wall)),
		meter(buckets.map((part, bucket) => [bucket, part]), wall), element("span", "cause", ...words),
	];

	return element("li", "", action ? button("", action, ...cells) : element("div", "", ...cells));
}

// The thread or the pool that it names, or else its process.
function rowOfCause(cause) {
	const owner = processRows[cause.process];
	const named = owner?.threads.filter(thread => [thread.comm, thread.pool].includes(cause.thread)) ?? [];

	return named.length === 1 ? named[0].row : named.length ? named[0].row.parent : owner;
}

function oneCause(cause) {
	const row = rowOfCause(cause), what = Object.assign(element("span", "label", cause.what), { title: cause.what });
	const who = cause.command && `${cause.command}${cause.thread ? ` [${cause.thread}]` : ""} (${cause.pid})`;

	return causeItem(cause, row && (() => goTo(row)), what,
			 ...cause.idle ? [element("span", "tag", "idle")] : [], ...who ? [nameElement("span", who)] : []);
}

// The first "shown" of some causes, and one row for the rest, which opens in its place.
function causeItems(causes, shown, restWords) {
	const rest = causes.slice(shown), items = causes.slice(0, shown).map(oneCause);

	if (!rest.length)
		return items;

	const buckets = data.buckets.map((name, bucket) => sum(rest.map(cause => cause.buckets[bucket])));
	const item = causeItem({ ns: sum(rest.map(cause => cause.ns)), buckets }, () => {
		const opened = causeItems(rest, MORE_CAUSES, restWords);

		item.replaceWith(...opened);
		opened[0].firstChild.focus();
	}, element("span", "label more", restWords(rest.length)));

	return [...items, item];
}

function showCauses() {
	// A command's end waited for all of its path. A service's path also has its waits for work.
	const apart = !data.of_command && !ranksIdle() && data.causes.some(cause => !cause.idle);
	const ranked = data.causes.filter(cause => !(apart && cause.idle));
	const shown = ranked.slice(0, USUAL_CAUSES).filter((cause, i) => !i || cause.ns >= wall / 1000).length;

	$("causes").replaceChildren(
		...causeItems(ranked, shown, n => `in ${counted(n, "smaller cause")}`),
		...causeItems(data.causes.filter(cause => apart && cause.idle), 0,
			      n => `idle, waiting for work, in ${counted(n, "cause")}`));
}
