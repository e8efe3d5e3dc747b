// SPDX-License-Identifier: GPL-2.0
// Names come from traced programs. They reach the document only as text nodes and titles.
"use strict";

const ROW = 22;		// pixels, as .row
const $ = id => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const wall = Math.max(data.wall_ns, 1);
const sum = values => values.reduce((a, b) => a + b, 0);

function element(tag, className, ...children) {
	const node = document.createElement(tag);

	node.className = className;
	node.append(...children);
	return node;
}

// A name that may be cut short shows whole under the pointer.
function nameElement(tag, text) {
	return Object.assign(element(tag, "name", text), { title: text });
}

// For a path or a peer, whose end tells most: it is cut at its beginning.
function tailElement(tag, text) {
	return Object.assign(element(tag, "name tail", Object.assign(element("bdi", "", text), { dir: "ltr" })),
			     { title: text });
}

function button(className, action, ...children) {
	const node = element("button", className, ...children);

	node.addEventListener("click", action);
	return node;
}

// Numbers are worded as in the reports, with three significant digits.
function rounded(value, unit, name) {
	let digits = unit === 1 ? 0 : 2;
	const scaled = () => Math.round(value * 10 ** digits / unit);

	while (digits && scaled() >= 1000)
		digits--;
	return `${(scaled() / 10 ** digits).toFixed(digits)} ${name}`;
}

function duration(ns) {
	const seconds = Math.round(ns / 1e9), minutes = Math.round(seconds / 60);
	const sixtieths = (n, large, small) => `${Math.floor(n / 60)}${large} ${String(n % 60).padStart(2, "0")}${small}`;

	if (seconds >= 120)
		return seconds < 3600 ? sixtieths(seconds, "m", "s") : sixtieths(minutes, "h", "m");

	const power = [1000, 999.5e3, 999.5e6].filter(least => ns >= least).length;

	return rounded(ns, 1000 ** power, ["ns", "us", "ms", "s"][power]);
}

function bytes(n) {
	let power = 0;

	while (Math.round(n / 1024 ** power) >= 1024)
		power++;
	return rounded(n, 1024 ** power, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power]);
}

// The data's times count from its window's beginning, and the reader's from the run's.
const instant = ns => (Math.floor((data.origin_ns + ns) / 1000) / 1e6).toFixed(6) + " s";
const count = n => n.toLocaleString("en-US");
const counted = (n, one, many = one + "s") => `${count(n)} ${n === 1 ? one : many}`;
const percent = (part, whole) => (100 * part / (whole || 1)).toFixed(1) + "%";

// The value of a key in a Map, which "make" gives if it is new.
function entryOf(map, key, make) {
	if (!map.has(key))
		map.set(key, make());
	return map.get(key);
}

function painted(className, bucket) {
	const node = element("span", className);

	node.style.background = `var(--${data.buckets[bucket]})`;
	return node;
}

// A bar of [bucket, ns] parts, which is full at "whole".
function meter(parts, whole) {
	return element("span", "meter", ...parts.filter(([, ns]) => ns > 0).map(([bucket, ns]) => {
		const part = painted("", bucket);

		part.style.width = percent(ns, whole);
		return part;
	}));
}

function fillFacts(list, facts) {
	list.replaceChildren(...facts.filter(([, value]) => value).map(([key, value]) =>
		element("div", "", element("dt", "", key), element("dd", "", value))));
}

// Wraps "work" so that it runs once before the next frame, however often it is asked for.
function oncePerFrame(work) {
	let asked = false;

	return () => {
		if (!asked)
			requestAnimationFrame(() => {
				asked = false;
				work();
			});
		asked = true;
	};
}
