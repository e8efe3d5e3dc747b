// SPDX-License-Identifier: GPL-2.0
/*
 * Lists and tables. A column has a "key" and a "title". One of numbers has a "format";
 * the one that takes the spare room has "wide", which makes its element.
 */

// A scrolling list that keeps only the visible rows in the document.
class VirtualList {
	constructor(box, makeRow, choose, changed = () => {}) {
		Object.assign(this, { box, makeRow, changed, items: [], selected: null, body: element("div", "") });
		box.append(this.body);
		box.addEventListener("scroll", () => this.render());
		window.addEventListener("resize", () => this.render());
		box.addEventListener("keydown", event => {
			const at = this.items.indexOf(this.selected), page = Math.floor(box.clientHeight / ROW) - 1;
			const to = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + page, PageUp: at - page,
				     Home: 0, End: Infinity }[event.key];

			if (to === undefined || !this.items.length || event.altKey)
				return;
			event.preventDefault();
			choose(this.items[Math.max(0, Math.min(to, this.items.length - 1))]);
		});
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

		this.box.removeAttribute("aria-activedescendant");
		this.body.replaceChildren(...this.items.slice(first, end).map((item, i) => {
			const row = this.makeRow(item);

			row.classList.add("row");
			row.style.top = (first + i) * ROW + "px";
			row.setAttribute("aria-selected", item === this.selected);
			if (item === this.selected) {
				row.classList.add("selected");
				row.id = `${this.box.id}-${first + i}`;
				this.box.setAttribute("aria-activedescendant", row.id);
			}
			return row;
		}));
		this.changed();
	}

	itemAt(event) {
		return this.items[Math.floor((event.clientY - this.body.getBoundingClientRect().top) / ROW)];
	}

	// Brings an item into view, and as much as then fits of the panel that tells of it.
	select(item, panel) {
		const top = this.items.indexOf(item) * ROW, { scrollTop, clientHeight } = this.box;

		this.selected = item;
		this.box.scrollTop = Math.min(Math.max(scrollTop, top + ROW - clientHeight), top);
		this.render();
		panel.scrollIntoView({ block: "nearest" });
		this.body.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
	}
}

// Headings that sort. Numbers go largest first and text from A, and a second click reverses that.
class Sorter {
	constructor(columns, key, changed) {
		Object.assign(this, { columns, key, reversed: false });
		this.buttons = columns.map(column => button(`sort ${columnClass(column)}`, () => {
			this.reversed = column.key === this.key && !this.reversed;
			this.key = column.key;
			changed();
		}, column.title));
	}

	sorted(rows) {
		const { key } = this, sign = Boolean(this.columns.find(column => column.key === key).format) === this.reversed ? 1 : -1;

		this.buttons.forEach((node, i) => {
			if (this.columns[i].key === key)
				node.dataset.order = sign > 0 ? "ascending" : "descending";
			else
				delete node.dataset.order;
		});
		return rows.slice().sort((a, b) => sign * ((a[key] > b[key]) - (a[key] < b[key])));
	}
}

const columnClass = column => (column.format ? "number" : "") + (column.minor ? " minor" : "");

function cell(tag, column, row) {
	const value = row[column.key];

	if (!value)
		return element(tag, `${columnClass(column)} muted`, "\u2013");
	return column.format ? element(tag, columnClass(column), column.format(value)) :
		Object.assign(element(tag, columnClass(column), value), { title: value });
}

// Fills "box" with the first "limit" rows, and the others on request. A row may lead somewhere, by "open".
function showTable(box, columns, rows, { key, limit, open }) {
	const body = element("tbody", ""), sorter = new Sorter(columns, key, fill);
	const head = element("tr", "", ...columns.map((column, i) => element("th", columnClass(column), sorter.buttons[i])));
	const sheet = element("div", "sheet", element("table", "", element("thead", "", head), body));
	let whole = false;
	const more = button("more", () => {
		whole = !whole;
		fill();
		more.scrollIntoView({ block: "nearest" });
	});

	function line(row) {
		const leads = open && !row.leadsNowhere;
		const node = element("tr", leads ? "leads" : "", ...columns.map(column => column.wide ?
			element("td", "wide", column.wide(leads ? "button" : "span", row[column.key])) : cell("td", column, row)));

		if (leads)
			node.addEventListener("click", () => open(row));
		return node;
	}

	function fill() {
		body.replaceChildren();
		for (const row of sorter.sorted(rows).slice(0, whole ? Infinity : limit))
			body.append(line(row));
		sheet.scrollTop = 0;
		more.textContent = whole ? "Show fewer" : `Show all ${count(rows.length)}`;
	}

	more.hidden = rows.length <= limit;
	fill();
	box.replaceChildren(...rows.length ? [sheet, more] : []);
}
