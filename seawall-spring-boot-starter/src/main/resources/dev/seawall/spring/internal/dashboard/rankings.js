// The lists of hot keys, and of the tables whose writes cost the most.

/** Each item is {name, title, cache, value, text}. The first has the largest value. */
function showRanking(section, items) {
  section.hidden = items.length === 0;
  showList(section.querySelector('ol'), 'rank', items, (row, { name, title, cache, value, text }) => {
    setText(row.querySelector('code'), name);
    setText(row.querySelector('.owner'), cache);
    setText(row.querySelector('.value'), text);
    row.title = title;
    row.querySelector('.bar span').style.width = `${value / items[0].value * 100}%`;
  });
}

function showHotKeys(section, hotKeys) {
  showRanking(section, hotKeys.map(({ cache, key, readsPerSecond }) => (
    { name: legible(key), title: `In Redis: ${key}`, cache, value: readsPerSecond, text: rate(readsPerSecond) })));
}

/** A table's tag is sql/DATABASE/SCHEMA.TABLE. */
function showTables(section, tables) {
  showRanking(section, tables.map(({ cache, table, reloads }) => (
    { name: table === '(other)' ? 'other causes' : table.split('/').at(-1), title: table.replace(/^sql\//, ''), cache, value: reloads, text: count(reloads) })));
}
