package dev.seawall.bench.measure;

import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Things to close, last first. */
public final class Resources implements AutoCloseable {
    private final ArrayDeque<AutoCloseable> open = new ArrayDeque<>();

    public <T extends AutoCloseable> T add(T resource) {
        open.push(resource);
        return resource;
    }

    public <T extends AutoCloseable> List<T> add(int count, Supplier<T> resource) {
        return Stream.generate(() -> add(resource.get())).limit(count).toList();
    }

    @Override
    public void close() {
        while (!open.isEmpty()) {
            try {
                open.pop().close();
            } catch (Exception e) {
                System.err.println("Could not close: " + e);
            }
        }
    }
}
