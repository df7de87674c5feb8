package dev.seawall.internal.filter;

import java.time.Duration;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The key filter that a user asked for, and how big it has to be.
 *
 * @param size the expected number of keys, or for an exact filter the highest id
 */
public record FilterSettings<K>(
        boolean exact,
        long size,
        double falsePositiveRate,
        Duration maxAge,
        Supplier<? extends Stream<? extends K>> source) {
    /** A build holds the whole filter in the heap. */
    private static final long MAX_BITS = Byte.SIZE
            * Math.min(
                    (long) Geometry.MAX_PAGE_BYTES * Geometry.MAX_PAGES,
                    Runtime.getRuntime().maxMemory() / 4);

    private static final long MAX_ID = Math.min(Integer.MAX_VALUE, MAX_BITS);
    private static final int MIN_PAGE_BYTES = 512;

    /** Room for the ids that lie outside an exact filter's range. */
    private static final int STRAY_IDS = 1000;

    /** Above this many ids per row, a bit for each id takes more room than hashing the rows. */
    private static final int SPARSE = 64;

    private static final double HEADROOM = 1.25;
    private static final double TOLERANCE = 1.05;

    /** Throws {@link IllegalArgumentException} if the sizes make no sense. */
    public void check() {
        if (exact && (size < 0 || size > MAX_ID)) {
            throw new IllegalArgumentException("The key filter's highest id is " + size + ". Set it between 0 and "
                    + MAX_ID + " (a quarter of the heap at most), or use KeyFilter.bloom for ids that are far apart.");
        }
        if (!(falsePositiveRate >= 1e-9 && falsePositiveRate <= 0.5)) {
            throw new IllegalArgumentException("The key filter's false-positive rate is " + falsePositiveRate
                    + ". Set it between 1e-9 and 0.5, such as 0.01 for 1%.");
        }
        if (!exact && (size < 1 || size > maxCapacity())) {
            throw new IllegalArgumentException("The key filter expects " + size + " keys. Set that between 1 and "
                    + maxCapacity() + ": a filter may take a quarter of the heap, and 1 GiB at most.");
        }
    }

    /** Lays out a new build, with room for what the last one found. */
    Geometry plan(Geometry.Build build, Geometry.ScanStats last) {
        boolean widen = exact && last.highestId() > size && last.highestId() <= Math.min(MAX_ID, SPARSE * last.keys());
        long denseIds = widen ? Math.min(MAX_ID, (long) (HEADROOM * last.highestId())) + 1 : exact ? size + 1 : 0;
        long least = exact ? STRAY_IDS : size;
        long hashedKeys = widen ? last.keys() - last.ids() : exact ? last.hashedKeys() : last.keys();
        long capacity = hashedKeys <= least ? least : Math.min(maxCapacity(), (long) (HEADROOM * hashedKeys));

        long bytes = (long) Math.ceil(capacity * bitsPerKey() / Byte.SIZE);
        int pages = (int) ((bytes + Geometry.MAX_PAGE_BYTES - 1) / Geometry.MAX_PAGE_BYTES);
        int pageBytes = exact || pages > 1 ? Geometry.MAX_PAGE_BYTES : (int) Math.max(MIN_PAGE_BYTES, bytes);
        long fits = (long) ((double) pages * pageBytes * Byte.SIZE / bitsPerKey());
        return new Geometry(build, denseIds, pages, pageBytes, hashes(), fits, Geometry.ScanStats.NONE);
    }

    /** Returns whether a build found more keys than it had room for, and a new one could have more. */
    boolean hasOutgrown(Geometry geometry) {
        return geometry.scan().hashedKeys() > TOLERANCE * geometry.capacity() && canGrow(geometry);
    }

    boolean canGrow(Geometry geometry) {
        return geometry.capacity() * TOLERANCE < maxCapacity();
    }

    private int hashes() {
        return (int) Math.max(1, Math.round(-Math.log(falsePositiveRate) / Math.log(2)));
    }

    /** What a Bloom filter needs for the rate with a whole number of hashes. */
    private double bitsPerKey() {
        return -hashes() / Math.log1p(-Math.pow(falsePositiveRate, 1.0 / hashes()));
    }

    private long maxCapacity() {
        return (long) (MAX_BITS / bitsPerKey()) - 1;
    }
}
