// A row for each cache of the page that the node has sent.

const PLACES = [
  { id: 'memory', name: 'Memory' },
  { id: 'redis', name: 'Redis' },
  { id: 'filter', name: 'Filter' },
  { id: 'database', name: 'Database' },
  { id: 'shed', name: 'Shed' },
];

const MODES = {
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
const mostLoadsFail = rates => rates.failures > rates.successes;

/** The names of the caches whose details are shown. Rows change places, so they cannot remember it themselves. */
const opened = new Set();

function showCaches({ caches, listing: { seconds, all, matching, offset, pageSize } }) {
  setText(byId('caches-period'), `last ${duration(seconds * 1000)}`);
  setText(byId('tables-period'), `reloads, last ${duration(seconds * 1000)}`);
  byId('search').hidden = all <= SEARCH_ABOVE && !byId('search').value;
  byId('no-caches').hidden = matching > 0;
  setText(byId('no-caches'), all === 0 ? 'This node has not built a cache yet.' : 'No cache has such a name.');

  byId('pages').hidden = matching <= pageSize;
  setText(byId('range'), `${count(offset + 1)}–${count(offset + caches.length)} of ${count(matching)}`);
  byId('previous').disabled = offset === 0;
  byId('next').disabled = offset + pageSize >= matching;

  showList(byId('caches'), 'cache', caches, showCache);
}

function showCache(rows, cache) {
  const { name, rates, stats } = cache;
  const reads = readsOf(rates);
  setText(rows.querySelector('.open'), name);
  showList(rows.querySelector('.badges'), 'badge', badgesOf(cache), (badge, { text, level }) => {
    badge.dataset.level = level;
    setText(badge, text);
  });
  showMix(rows.querySelector('.mix'), rates);
  setText(rows.querySelector('.reads'), rate(reads));
  setText(rows.querySelector('.hit-rate'), reads > 0 ? percent(cachedShareOf(rates)) : NO_FIGURE);
  setText(rows.querySelector('.loads'), rate(rates.loads));
  setText(rows.querySelector('.load-time'), rates.loadMillis == null ? NO_FIGURE : duration(rates.loadMillis));

  const isOpen = opened.has(name);
  rows.querySelector('.open').setAttribute('aria-expanded', isOpen);
  rows.querySelector('.details').hidden = !isOpen;
  if (isOpen) showDetails(rows.querySelector('.details'), cache);
}

function showDetails(details, { stats, hotKeys, tables }) {
  showHotKeys(details.querySelector('.hot'), hotKeys);
  showTables(details.querySelector('.tables'), tables);
  showPairs(details.querySelector('.counts'), [
    ...Object.entries(COUNTS).map(([field, name]) => [name, count(stats[field])]),
    ['In memory now', `${count(stats.localEntries)} (${bytes(stats.localBytes)})`],
    ...(stats.keyFilterInUse ? [['Key filter fill', percent(stats.keyFilterFill)]] : []),
  ]);
}

function badgesOf({ stats, rates }) {
  return [
    stats.overdueLoads > 0 && { text: 'Loads not finishing', level: 'critical' },
    stats.breakerOpen && { text: 'Breaker open', level: 'critical' },
    rates.shed > 0 && { text: 'Shed reads', level: 'critical' },
    mostLoadsFail(rates) && { text: 'Failed loads', level: 'warning' },
    stats.hasKeyFilter && !stats.keyFilterInUse && { text: 'Key filter not in use', level: 'warning' },
    stats.keyFilterFill > 1 && { text: 'Key filter overfull', level: 'warning' },
    MODES[stats.mode],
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
