package dev.seawall.bench.scenario;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.contender.Node;
import dev.seawall.bench.contender.Product;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Source;
import dev.seawall.bench.measure.InvalidRound;
import dev.seawall.testkit.RedisServer;

/** Product ids. They have seven digits, like those of a large table, and none is a boxed value that the JVM shares. */
final class Keys {
    private static final long FIRST = 1_000_000;
    private static final int SAMPLED = 50;

    private Keys() {}

    static long at(long index) {
        return FIRST + index;
    }

    /** Reads a product, and makes sure that it is the right one. */
    static Product read(Node<Product> node, long index) {
        Product product = node.get(at(index));
        InvalidRound.unlessEqual("The product's id", product.id(), at(index));
        return product;
    }

    /** Reads a sample on another node. That is open only for this, since some caches tell every node of every fill. */
    static void checkStored(Contender contender, RedisServer redis, long first, long count) {
        Source<Product> unused = Source.products();
        try (Node<Product> other = contender.open(new Setup<>(redis.uri(), unused))) {
            for (int sample = 1; sample <= SAMPLED; sample++) {
                read(other, first + (count - 1) * sample / SAMPLED);
            }
        }
        InvalidRound.unlessEqual("Sampled keys that Redis lacks", unused.loads(), 0);
    }
}
