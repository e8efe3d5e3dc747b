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

function scaled(value, units, step) {
	let unit = 0;

	for (; value >= step && unit < units.length - 1; unit++)
		value /= step;
	return value.toFixed(!unit || value >= 100 ? 0 : value >= 10 ? 1 : 2) + " " + units[unit];
}

const duration = ns => scaled(ns, ["ns", "\u00b5s", "ms", "s"], 1000);
const bytes = n => scaled(n, ["B", "KiB", "MiB", "GiB", "TiB"], 1024);
const count = n => n.toLocaleString("en-US");
const percent = (part, whole) => (100 * part / (whole || 1)).toFixed(1) + "%";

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

// A scrolling list that keeps only the visible rows in the document.
class VirtualList {
	constructor(box, makeRow, changed = () => {}) {
		Object.assign(this, { box, makeRow, changed, items: [], body: element("div", "") });
		box.append(this.body);
		box.addEventListener("scroll", () => this.render());
		window.addEventListener("resize", () => this.render());
	}

	setItems(items) {
		this.items = items;
		this.body.style.height = items.length * ROW + "px";
		this.render();
	}

	visible() {
		const { scrollTop, clientHeight } = this.box;

		return [Math.floor(scrollTop / ROW),
			Math.min(this.items.length, Math.ceil((scrollTop + clientHeight) / ROW))];
	}

	render() {
		const [first, end] = this.visible();

		this.body.replaceChildren(...this.items.slice(first, end).map((item, i) => {
			const row = this.makeRow(item);

			row.classList.add("row");
			row.style.top = (first + i) * ROW + "px";
			return row;
		}));
		this.changed();
	}

	itemAt(event) {
		return this.items[Math.floor((event.clientY - this.body.getBoundingClientRect().top) / ROW)];
	}

	reveal(item) {
		const top = this.items.indexOf(item) * ROW, { scrollTop, clientHeight } = this.box;

		if (top < scrollTop || top + ROW > scrollTop + clientHeight)
			this.box.scrollTop = top - clientHeight / 2;
		this.render();
	}
}
