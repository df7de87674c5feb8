package dev.seawall.bench.scenario;

import dev.seawall.bench.contender.Node;
import dev.seawall.bench.contender.Product;
import dev.seawall.bench.measure.InvalidRound;

/** Product ids. They have seven digits, like those of a large table, and none is a boxed value that the JVM shares. */
final class Keys {
    private static final long FIRST = 1_000_000;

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

    /** A cache may answer before Redis has the value. It waits for an eviction, which queues behind those stores. */
    static void awaitStores(Node<?> node) {
        node.write(at(-1), () -> {});
    }
}
