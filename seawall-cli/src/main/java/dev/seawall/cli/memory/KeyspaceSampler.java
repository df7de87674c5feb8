package dev.seawall.cli.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.cli.output.CommandException;
import dev.seawall.cli.output.Exit;
import dev.seawall.cli.output.Formats;
import dev.seawall.internal.admin.Admin;
import dev.seawall.internal.redis.Server;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Walks the primaries with {@code SCAN}, at a set pace, and measures the keys of one namespace. It fetches no value. */
public final class KeyspaceSampler {
    private static final int BATCH = 200;
    private static final int MAX_OWNERS = 2000;

    private final String namespace;
    private final String prefix;
    private final int keysPerSecond;
    private final long startedAt = System.nanoTime();
    private final Map<Owner, UsageCounter> counters = new HashMap<>();
    private final Set<String> refused = new ConcurrentSkipListSet<>();
    private long scanned;

    public KeyspaceSampler(String namespace, String prefix, int keysPerSecond) {
        this.namespace = namespace;
        this.prefix = prefix;
        this.keysPerSecond = keysPerSecond;
    }

    /** Looks at the same share of each primary's keys, and at about {@code limit} in all. */
    public MemoryReport take(List<Server> primaries, long limit) throws InterruptedException {
        long[] sizes = primaries.stream()
                .mapToLong(server -> needed(server, "DBSIZE").number().orElse(0))
                .toArray();
        long total = LongStream.of(sizes).sum();
        boolean complete = true;
        for (int i = 0; i < sizes.length; i++) {
            complete &= scan(primaries.get(i), total <= limit ? Double.MAX_VALUE : (double) limit * sizes[i] / total);
        }
        if (counters.isEmpty()) {
            throw new CommandException(
                    Exit.NO_SUCH_NAME,
                    "No key of the namespace '" + namespace + "' is among the " + Formats.count(scanned, "key")
                            + (complete
                                    ? " of this Redis. Set --namespace."
                                    : " sampled. Set --namespace, or raise --sample."));
        }
        double weight = complete ? 1 : Math.max(1, (double) total / scanned);
        return MemoryReport.of(
                namespace,
                complete,
                scanned,
                total,
                List.copyOf(refused),
                counters.values().stream().map(counter -> counter.usage(weight)).toList());
    }

    /** Returns whether it saw every key. */
    private boolean scan(Server server, double quota) throws InterruptedException {
        // From Redis 7.2, this keeps the sample out of the eviction order. Older servers refuse it.
        server.ask("CLIENT", "NO-TOUCH", "ON");
        long before = scanned;
        String cursor = "0";
        do {
            // Not MATCH: the keys of others must be counted, to know what share was seen.
            Server.Response page = needed(server, "SCAN", cursor, "COUNT", Math.min(BATCH, keysPerSecond));
            cursor = page.text(0);
            List<CompletableFuture<Optional<KeySample>>> measures = IntStream.range(
                            1, page.items().size())
                    .filter(index -> page.text(index).startsWith(prefix))
                    .mapToObj(index -> measure(server, page.bytes(index)))
                    .toList();
            measures.forEach(measure -> Admin.await(measure).ifPresent(this::add));
            scanned += page.items().size() - 1;
            if (cursor.equals("0")) {
                return true;
            }
            MILLISECONDS.sleep(scanned * 1000 / keysPerSecond - elapsedMillis());
        } while (scanned - before < quota);
        return false;
    }

    /** Completes with nothing if the key has expired or moved since the scan. */
    private CompletableFuture<Optional<KeySample>> measure(Server server, byte[] key) {
        CompletableFuture<Server.Response> length = server.send("STRLEN", (Object) key);
        CompletableFuture<Server.Response> memory = server.send("MEMORY", "USAGE", key);
        CompletableFuture<Server.Response> encoding = server.send("OBJECT", "ENCODING", key);
        CompletableFuture<Server.Response> ttl = server.send("PTTL", (Object) key);
        return CompletableFuture.allOf(length, memory, encoding, ttl).thenApply(answered -> {
            long millis = required(server, "PTTL", ttl.join()).number().orElse(-2);
            long valueBytes = required(server, "STRLEN", length.join()).number().orElse(0);
            if (millis == -2) {
                return Optional.empty();
            }
            return Optional.of(new KeySample(
                    new String(key, UTF_8),
                    key.length,
                    valueBytes,
                    optional("MEMORY USAGE", memory.join()).number().orElse(key.length + valueBytes),
                    optional("OBJECT ENCODING", encoding.join()).texts().stream()
                            .findFirst()
                            .orElse(null),
                    millis));
        });
    }

    private void add(KeySample key) {
        Owner owner = Owner.of(key.name().substring(prefix.length()));
        counters.computeIfAbsent(
                        counters.size() < MAX_OWNERS || counters.containsKey(owner) ? owner : Owner.OTHER,
                        UsageCounter::new)
                .add(key, elapsedMillis());
    }

    private static Server.Response needed(Server server, String command, Object... arguments) {
        return required(server, command, server.ask(command, arguments));
    }

    private static Server.Response required(Server server, String command, Server.Response response) {
        if (isRefusal(response)) {
            throw new CommandException(
                    Exit.NO_REDIS,
                    "Redis at " + server + " refuses " + command + " (" + response.error()
                            + "). The sample needs +dbsize"
                            + " +scan +strlen +pttl, and uses +memory|usage +object|encoding.");
        }
        return response;
    }

    private Server.Response optional(String command, Server.Response response) {
        if (isRefusal(response)) {
            refused.add(command);
        }
        return response;
    }

    private static boolean isRefusal(Server.Response response) {
        String error = response.error();
        return error != null && !error.matches("(WRONGTYPE|MOVED|ASK) .*");
    }

    private long elapsedMillis() {
        return NANOSECONDS.toMillis(System.nanoTime() - startedAt);
    }
}
