// Asks the page's own address for JSON, so the page works under any path, port or proxy.

const POLL_MILLIS = 1000;
const PATIENCE_MILLIS = 3000;

/** The last report that arrived, and when, by this browser's clock. */
let last = null;
let paused = false;

class NoReport extends Error {
  constructor(title, detail) {
    super(detail);
    this.title = title;
  }
}

async function fetchReport() {
  const silence = () => {
    throw new NoReport('The service is not answering', 'It may be down, stalled or out of reach. This page keeps trying.');
  };
  // The origin is spelt out because fetch refuses an address that has a password in it.
  const response = await fetch(location.origin + location.pathname + location.search, {
    headers: { Accept: 'application/json' },
    cache: 'no-store',
    redirect: 'manual',
    signal: AbortSignal.timeout(PATIENCE_MILLIS),
  }).catch(silence);
  if (response.type === 'opaqueredirect' || [401, 403].includes(response.status)) {
    throw new NoReport('The service refuses this page', 'Your session may have ended. Reload to sign in again.');
  }
  if (!response.ok) {
    throw new NoReport('The service is not answering', `Its address gives HTTP ${response.status}. This page keeps trying.`);
  }
  return response.json().catch(silence);
}

function showReport(report) {
  setText(byId('node'), [report.application, report.process].filter(Boolean).join(' · '));
  showFindings(report.findings, report.application);
  byId('figures').hidden = !report.redis;
  if (report.redis) {
    showTiles(report);
    showCharts(report.history);
    showCaches(report.caches);
  }
}

function showPulse(level, text) {
  byId('pulse').dataset.level = level;
  setText(byId('pulse'), text);
}

/** Takes the verdict down too: an old "protected" would be worse than none. */
function showOutdated(level, title, detail) {
  const age = last ? ` The figures below are from ${clock(last.at)}.` : '';
  showFindings([{ level, title, detail: detail + age }], last?.report.application);
}

async function refresh() {
  try {
    const report = await fetchReport();
    if (paused) return;
    showReport(report);
    last = { report, at: Date.now() };
    showPulse('good', `Live ${clock(last.at)}`);
    byId('figures').classList.remove('outdated');
  } catch (failure) {
    if (paused) return;
    showOutdated('critical', failure.title ?? "This page cannot read the service's answer", failure.message);
    showPulse('critical', 'No answer');
    byId('figures').classList.add('outdated');
  }
}

async function poll() {
  const due = performance.now() + POLL_MILLIS;
  if (!paused) await refresh();
  setTimeout(poll, due - performance.now());
}

byId('pause').addEventListener('click', () => {
  paused = !paused;
  setText(byId('pause'), paused ? 'Resume' : 'Pause');
  if (paused) {
    showPulse('unknown', 'Paused');
    showOutdated('unknown', 'Paused', 'This page is not following the service.');
  }
});

for (const button of byId('span').children) {
  button.addEventListener('click', () => {
    for (const each of byId('span').children) each.setAttribute('aria-pressed', each === button);
    showCharts(last.report.history);
  });
}

byId('search').addEventListener('input', () => showCaches(last.report.caches));

setText(byId('advice'), 'Asking the service.');
poll();
