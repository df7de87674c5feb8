// Figures as people read them. The page is in English, so its numbers are too.

const LOCALE = 'en-US';
const WHOLE = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 0 });
const SMALL = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 1 });
const COMPACT = new Intl.NumberFormat(LOCALE, { notation: 'compact', maximumSignificantDigits: 3 });
const CLOCK = new Intl.DateTimeFormat(LOCALE, { timeStyle: 'medium', hourCycle: 'h23' });

const count = number => WHOLE.format(number);
const rate = number => (number > 0 && number < 0.05 ? '<0.1' : (number < 10 ? SMALL : number < 100_000 ? WHOLE : COMPACT).format(number));
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
const clock = epochMillis => CLOCK.format(epochMillis);

/** Never rounds to none or to all: the last few reads may be the ones that matter. */
function percent(share) {
  if (share > 0 && share < 0.001) return '<0.1%';
  if (share > 0.999 && share < 1) return '>99.9%';
  return `${(share < 0.1 || share > 0.9 ? SMALL : WHOLE).format(share * 100)}%`;
}

function duration(millis) {
  if (millis < 1000) return `${rate(millis)} ms`;
  if (millis < 120_000) return `${rate(millis / 1000)} s`;
  if (millis < 7_200_000) return `${count(millis / 60_000)} min`;
  return `${count(millis / 3_600_000)} h`;
}

function bytes(number) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(number, 1)) / 10));
  return `${rate(number / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
}

/** Undoes a key's escapes for spaces and punctuation. Those of invisible characters stay. */
function legible(key) {
  return key.replace(/%(?!7F)[2-7][0-9A-F]/g, decodeURIComponent) || '""';
}
