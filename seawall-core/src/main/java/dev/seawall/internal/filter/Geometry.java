package dev.seawall.internal.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;

/**
 * The layout of one build of a key filter. It lives in Redis, so that every writer adds to it, whatever its own settings.
 *
 * <p>The ids from 0 to below {@code denseIds} have one bit each, in the first pages. Any other key is hashed to one of the
 * remaining pages, and to {@code hashes} bits of it. A page is format 1: 0xD0, or 0xD1 once complete, then the build's id
 * in 8 bytes, then the bits.
 *
 * @param capacity how many keys the hashed pages are sized for
 * @param scan what the build's scan found, once it is done
 */
public record Geometry(
        Build build, long denseIds, int hashedPages, int pageBytes, int hashes, long capacity, ScanStats scan) {
    public static final int HEADER_BYTES = 9;

    /** With its header and Redis's own, a page just fits the allocator's 4 KiB class. */
    public static final int MAX_PAGE_BYTES = 4080;

    public static final int MAX_PAGES = 1 << 18;

    private static final int MAX_HASHES = 64;
    private static final Pattern TEXT = Pattern.compile("1:\\p{XDigit}{16}(:-?\\d{1,18}){13}");
    private static final Pattern ID = Pattern.compile("0|[1-9]\\d{0,17}");
    private static final XXHash64 HASH = XXHashFactory.safeInstance().hash64();

    /**
     * One run of a builder.
     *
     * @param generation the cache's generation, with which a clear or a new epoch ends the filter too
     * @param keyShape the fingerprint of the key type that it scanned
     * @param bornAt when it began, on Redis's clock
     */
    public record Build(long id, int generation, int keyShape, long bornAt, long maxAgeMillis) {
        public String name() {
            return HexFormat.of().toHexDigits(id);
        }
    }

    /** How many keys there were, how many of them were hashed, how many were ids, and the highest id or -1. */
    public record ScanStats(long keys, long hashedKeys, long ids, long highestId) {
        public static final ScanStats NONE = new ScanStats(0, 0, 0, -1);
    }

    /** Where a key's bits are. Positions count from the start of the page's header, as Redis's do. */
    public static final class Cell {
        private final int page;
        private final int[] positions;

        private Cell(int page, int... positions) {
            this.page = page;
            this.positions = positions;
        }

        public int page() {
            return page;
        }

        public boolean isSetIn(byte[] page) {
            for (int position : positions) {
                if ((page[position >>> 3] & mask(position)) == 0) {
                    return false;
                }
            }
            return true;
        }

        public void setIn(byte[] page) {
            for (int position : positions) {
                page[position >>> 3] |= mask(position);
            }
        }

        public Object[] positions() {
            return Arrays.stream(positions).boxed().toArray();
        }

        private static byte mask(int position) {
            return (byte) (0x80 >>> (position & 7));
        }
    }

    /** Returns null unless the text is a sound geometry of this format. */
    public static @Nullable Geometry parse(@Nullable String text) {
        if (text == null || !TEXT.matcher(text).matches()) {
            return null;
        }
        String[] words = text.split(":", -1);
        long[] n = Stream.of(words).skip(2).mapToLong(Long::parseLong).toArray();
        Geometry geometry = new Geometry(
                new Build(HexFormat.fromHexDigitsToLong(words[1]), (int) n[0], (int) n[1], n[2], n[3]),
                n[4],
                (int) n[5],
                (int) n[6],
                (int) n[7],
                n[8],
                new ScanStats(n[9], n[10], n[11], n[12]));
        return geometry.isSound() ? geometry : null;
    }

    /** Returns the number that a key's text stands for, or -1 if it is not a plain id. */
    public static long idOf(String keyText) {
        return ID.matcher(keyText).matches() ? Long.parseLong(keyText) : -1;
    }

    public Geometry with(ScanStats found) {
        return new Geometry(build, denseIds, hashedPages, pageBytes, hashes, capacity, found);
    }

    public int pages() {
        return densePages() + hashedPages;
    }

    public int densePages() {
        return (int) ((denseIds + pageBits() - 1) / pageBits());
    }

    public int pageBits() {
        return pageBytes * Byte.SIZE;
    }

    public Cell cellOf(String keyText) {
        int firstBit = HEADER_BYTES * Byte.SIZE;
        long id = denseIds == 0 ? -1 : idOf(keyText);
        if (id >= 0 && id < denseIds) {
            return new Cell((int) (id / pageBits()), firstBit + (int) (id % pageBits()));
        }
        byte[] bytes = keyText.getBytes(UTF_8);
        // Seeded by the build, so that a key which gets through one filter does not get through the next.
        int page = (int) Long.remainderUnsigned(HASH.hash(bytes, 0, bytes.length, build.id()), hashedPages);
        int[] positions = new int[hashes];
        long hash = 0;
        for (int i = 0; i < hashes; i++) {
            hash = i % 2 == 0 ? HASH.hash(bytes, 0, bytes.length, build.id() + 1 + i) : hash >>> Integer.SIZE;
            positions[i] = firstBit + Integer.remainderUnsigned((int) hash, pageBits());
        }
        return new Cell(densePages() + page, positions);
    }

    /** Returns a complete page with no bit set. */
    public byte[] blankPage() {
        return Arrays.copyOf(header(true), HEADER_BYTES + pageBytes);
    }

    public boolean isCompletePage(byte[] page) {
        return page.length == HEADER_BYTES + pageBytes
                && Arrays.equals(page, 0, HEADER_BYTES, header(true), 0, HEADER_BYTES);
    }

    public byte[] header(boolean complete) {
        return ByteBuffer.allocate(HEADER_BYTES)
                .put((byte) (complete ? 0xD1 : 0xD0))
                .putLong(build.id())
                .array();
    }

    public String text() {
        return LongStream.of(
                        build.generation(),
                        build.keyShape(),
                        build.bornAt(),
                        build.maxAgeMillis(),
                        denseIds,
                        hashedPages,
                        pageBytes,
                        hashes,
                        capacity,
                        scan.keys(),
                        scan.hashedKeys(),
                        scan.ids(),
                        scan.highestId())
                .mapToObj(Long::toString)
                .collect(Collectors.joining(":", "1:" + build.name() + ":", ""));
    }

    private boolean isSound() {
        return pageBytes > 0
                && pageBytes <= MAX_PAGE_BYTES
                && hashes > 0
                && hashes <= MAX_HASHES
                && hashedPages > 0
                && hashedPages <= MAX_PAGES
                && denseIds >= 0
                && denseIds / pageBits() <= MAX_PAGES;
    }
}
