package dev.seawall.bench.feature;

import dev.seawall.bench.contender.Product;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The database of the features. A key's last digits are a size: its number of products, or of tags. */
final class Rows {
    private static final int SIZES = 1_000;
    private static final int TAG_GROUPS = 100;
    private static final List<Product> PRODUCTS =
            LongStream.range(0, SIZES).mapToObj(Product::of).toList();

    private final AtomicLong lastId = new AtomicLong();
    private final LongAdder loads = new LongAdder();
    private final LongAdder reloads = new LongAdder();

    /** A key that nobody has used. With a size of 0, it has no row. */
    long newKey(int size) {
        return lastId.incrementAndGet() * SIZES + size;
    }

    List<Long> newKeys(int count) {
        return IntStream.range(0, count).mapToObj(any -> newKey(1)).toList();
    }

    static List<Product> products(int count) {
        return List.copyOf(PRODUCTS.subList(0, count));
    }

    /** Takes a number or its text, which is what a Spring cache gives. Many keys share each tag. */
    static List<String> tagsOf(Object key) {
        long number = Long.parseLong(key.toString());
        return LongStream.range(0, number % SIZES)
                .mapToObj(tag -> number / SIZES % TAG_GROUPS + ":" + tag)
                .toList();
    }

    @Nullable
    List<Product> load(long key) {
        loads.increment();
        return key % SIZES == 0 ? null : products((int) (key % SIZES));
    }

    List<Product> loadOne() {
        loads.increment();
        return products(1);
    }

    /** Counted apart, since a refresh can end while another feature is timed. */
    List<Product> reload() {
        reloads.increment();
        return products(1);
    }

    long reloads() {
        return reloads.sum();
    }

    Map<Long, List<Product>> loadAll(Set<Long> keys) {
        return keys.stream().collect(Collectors.toMap(key -> key, key -> loadOne()));
    }

    long loads() {
        return loads.sum();
    }
}
