// A card for each cache.

const PLACES = [
  { id: 'memory', name: 'Memory' },
  { id: 'redis', name: 'Redis' },
  { id: 'filter', name: 'Filter' },
  { id: 'database', name: 'Database' },
  { id: 'shed', name: 'Shed' },
];

const MODES = {
  NORMAL: { text: 'Normal', level: 'unknown' },
  SHADOW: { text: 'Shadow', level: 'notice' },
  BYPASS: { text: 'Bypass', level: 'warning' },
};

const COUNTS = {
  localHits: 'Answered from memory',
  redisHits: 'Answered from Redis',
  rejections: 'Answered by the filter',
  misses: 'Misses',
  coalescedWaits: "Waited for another's load",
  loads: 'Loads',
  refreshes: 'Background refreshes',
  loadFailures: 'Failed loads',
  shedLoads: 'Shed loads',
  shedReads: 'Shed reads',
  staleAnswers: 'Stale answers',
  fallbackAnswers: 'Fallback answers',
  writes: 'Writes',
  refusedFills: 'Refused fills',
  hiddenRows: 'Rows that the filter hid',
  undecodableEntries: 'Undecodable entries',
  uncacheableValues: 'Uncacheable values',
  auditMatches: 'Audits that matched',
  auditMismatches: 'Audits that differed',
  auditsUndecided: 'Audits left undecided',
};

const SEARCH_ABOVE = 6;
const NO_FIGURE = '–';

const readsOf = rates => PLACES.reduce((sum, place) => sum + rates[place.id], 0);
const cachedShareOf = rates => (rates.memory + rates.redis + rates.filter) / readsOf(rates);
const mostLoadsFail = rates => rates.failures > rates.loads / 2;

function showCaches(caches) {
  const search = byId('search');
  search.hidden = caches.length <= SEARCH_ABOVE;
  const wanted = search.hidden ? '' : search.value.trim().toLowerCase();
  const shown = caches.filter(cache => cache.name.toLowerCase().includes(wanted));

  byId('no-caches').hidden = shown.length > 0;
  setText(byId('no-caches'), caches.length === 0 ? 'This node has not built a cache yet.' : 'No cache has such a name.');
  showList(byId('caches'), 'cache', shown, showCache);
}

function showCache(card, cache) {
  const { rates, stats } = cache;
  const reads = readsOf(rates);
  setText(card.querySelector('h3'), cache.name);
  showList(card.querySelector('.badges'), 'badge', badgesOf(cache), (badge, { text, level }) => {
    badge.dataset.level = level;
    setText(badge, text);
  });
  showMix(card.querySelector('.mix'), rates);
  showPairs(card.querySelector('.summary'), [
    ['Reads/s', rate(reads)],
    ['From cache', reads > 0 ? percent(cachedShareOf(rates)) : NO_FIGURE],
    ['Loads/s', rate(rates.loads)],
    ['Load time', rates.loads > 0 ? duration(rates.loadMillis) : NO_FIGURE],
  ]);
  showFilter(card.querySelector('.filter'), stats);
  showHotKeys(card.querySelector('.hot'), cache.hotKeys);
  showPairs(card.querySelector('.counts'), [
    ...Object.entries(COUNTS).map(([field, name]) => [name, count(stats[field])]),
    ['In memory now', `${count(stats.localEntries)} (${bytes(stats.localBytes)})`],
  ]);
}

function badgesOf({ stats: { mode, breakerOpen }, rates }) {
  return [
    breakerOpen && { text: 'Breaker open', level: 'critical' },
    rates.shed > 0 && { text: 'Shedding', level: 'critical' },
    mostLoadsFail(rates) && { text: 'Loads failing', level: 'warning' },
    MODES[mode],
  ].filter(Boolean);
}

function showMix(bar, rates) {
  const places = PLACES.filter(place => rates[place.id] > 0).map(place => ({ ...place, share: rates[place.id] / readsOf(rates) }));
  bar.title = bar.ariaLabel = places.map(({ name, share }) => `${name} ${percent(share)}`).join(', ') || 'No reads';
  showList(bar, 'segment', places, (segment, { id, share }) => {
    segment.dataset.series = id;
    segment.style.width = `${share * 100}%`;
  });
}

function showFilter(row, { hasKeyFilter, keyFilterInUse, keyFilterFill }) {
  row.hidden = !hasKeyFilter;
  if (keyFilterFill > 1 || !keyFilterInUse) row.dataset.level = 'warning';
  else delete row.dataset.level;
  setText(row.querySelector('.name'), keyFilterInUse ? 'Key filter fill' : 'Key filter not in use');
  showShare(row, keyFilterFill);
}

function showHotKeys(section, hotKeys) {
  section.hidden = hotKeys.length === 0;
  showList(section.querySelector('ol'), 'hot-key', hotKeys, (row, { key, share }) => {
    setText(row.querySelector('code'), legible(key));
    row.title = `In Redis: ${key}`;
    showShare(row, share);
  });
}

function showShare(row, share) {
  row.querySelector('.bar span').style.width = `${Math.min(share, 1) * 100}%`;
  setText(row.querySelector('.share'), percent(share));
}
