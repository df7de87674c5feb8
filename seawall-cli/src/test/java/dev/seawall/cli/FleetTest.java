package dev.seawall.cli;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.seawall.Consistency;
import dev.seawall.KeyFilter;
import dev.seawall.Mode;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands against a live node, as the ACL user that their page gives. */
class FleetTest {
    private static final AtomicInteger NAMES = new AtomicInteger();
    private static RedisServer redis;
    private static FaultProxy link;
    private static Seawall node;
    private static SeawallCache<Long, String> empty;

    private final String name = "cache:" + NAMES.incrementAndGet();
    private final Map<Object, String> rows = new ConcurrentHashMap<>();

    record Sku(String tenant, long id) {}

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        Manual.addUser(redis, "ops", "secret", Manual.acl("reference/cli.md"));
        link = FaultProxy.to(redis);
        node = Run.node(link.uri());
        empty = node.cache("empty", Long.class, String.class).build();
    }

    @AfterEach
    void restoreLink() {
        link.restore();
    }

    @AfterAll
    static void stop() {
        node.close();
        link.close();
        redis.close();
    }

    @Test
    void inspectTellsValuesAbsenceAndClears() {
        rows.put(1L, "the secret value");
        SeawallCache<Long, String> cache = cache(Long.class).ttl(ofMinutes(10)).build(rows::get);
        cache.get(1L);
        cache.get(2L);
        redis.call("HSET", redisKey("4"), "a", "b");

        JsonNode value = inspect("1");
        assertThat(value.get("state").asText()).isEqualTo("value");
        assertThat(value.get("storedBytes").asLong()).isEqualTo(redis.call("STRLEN", redisKey("1")));
        assertThat(value.at("/values/0/ttlMillis").asLong()).isBetween(500_000L, 600_000L);
        assertThat(run("inspect", name, "1").words())
                .contains("State value.", "Age at most")
                // Jitter takes up to a minute off, and some time has passed.
                .containsPattern("expires in [89] min")
                .doesNotContain("secret");
        assertThat(stateOf("2")).isEqualTo("absent");
        assertThat(stateOf("3")).isEqualTo("not_cached");
        assertThat(stateOf("4")).isEqualTo("foreign");

        cache.clear();
        assertThat(stateOf("1")).endsWith("cleared");
    }

    @Test
    void inspectDoesNotTakeTheRecordOfATtlForAValue() {
        cache(Long.class)
                .ttlPerEntry((id, row) -> ofMinutes(5))
                .build(id -> "row")
                .get(1L);

        assertThat(inspect("1").get("values")).hasSize(1);
    }

    @Test
    void inspectSeesLoadsAndWritesUnderWay() {
        AtomicReference<String> during = new AtomicReference<>();
        SeawallCache<Long, String> cache = cache(Long.class).build(id -> {
            during.set(stateOf("1"));
            return "row";
        });

        // The command overtakes what the node has sent and not waited for, as it can on a busy machine.
        link.delay(ofMillis(100));

        cache.get(1L);
        assertThat(during).hasValue("being_loaded");

        cache.write(1L, () -> during.set(stateOf("1")));
        assertThat(during).hasValue("being_written");
        assertThat(inspect("1").has("lastWriteAgoMillis")).isTrue();
    }

    @Test
    void aTagIsInspectedAndInvalidated() {
        rows.put(1L, "old");
        SeawallCache<Long, String> cache =
                cache(Long.class).tags(id -> List.of("sale", "all")).build(rows::get);
        cache.get(1L);
        assertThat(stateOf("1")).isEqualTo("tagged_or_cleared");
        assertThat(stateOf("1", "--tag", "sale", "--tag", "all")).isEqualTo("value");
        assertThat(stateOf("1", "--tag", "typo")).isEqualTo("cleared");
        assertThat(redis.call("EXISTS", "shop::tag:typo")).isEqualTo(0L);

        rows.put(1L, "new");
        assertThat(run("invalidate", "--tag", "sale").ended(0).words()).doesNotContain("spelling");

        assertThat(stateOf("1", "--tag", "sale", "--tag", "all")).isEqualTo("cleared");
        await().until(() -> cache.get(1L).equals("new"));
        assertThat(run("invalidate", "--tag", "sael").words()).contains("spelling");
    }

    @Test
    void inspectShowsTheTagsThatALoaderNamedAndWhetherOneWasWritten() {
        SeawallCache<Long, String> cache = cache(Long.class).build(id -> {
            node.currentLoad().addTags(List.of("shop:7", "東京"));
            return id == 1 ? "row" : null;
        });
        cache.get(1L);
        cache.get(2L);

        await().until(() -> stateOf("1").equals("value") && stateOf("2").equals("absent"));
        assertThat(run("inspect", name, "1").ended(0).words()).contains("Tags shop:7, 東京");

        run("invalidate", "--tag", "shop:7").ended(0);

        assertThat(stateOf("1")).isEqualTo("cleared");
    }

    @Test
    void keysAreFoundAsTheApplicationOrRedisHasThem() {
        List<String> keys = List.of("a b", "50%", "a,b", "{x}", "@file", "-7", "東京", "", "k".repeat(200), "\t");
        List<String> typed = List.of("a b", "50%", "a,b", "%7Bx%7D", "@file", "-7", "東京", "", "k".repeat(200), "%09");

        assertInvalidates(cache(String.class), keys, typed);
    }

    @Test
    void keysOfTheSpringStarterAndRecordsAreFound() {
        assertInvalidates(
                cache(Object.class),
                List.of("a,b (c)", "", "SimpleKey [acme, 7]", List.of("a b", "7"), 7L),
                List.of("a,b (c)", "", "SimpleKey [acme, 7]", "[a b,7]", "Long=7"));
        assertInvalidates(
                node.cache(name + "-skus", Sku.class, String.class), List.of(new Sku("a b", 7)), List.of("a b,7"));
    }

    @Test
    void aWholeRedisKeyIsFound() {
        assertInvalidates(cache(String.class), List.of("a b"), List.of(redisKey("a%20b")));
    }

    @Test
    void aUuidInCapitalsIsFound() {
        String typed = "550E8400-E29B-41D4-A716-446655440000";

        assertInvalidates(cache(UUID.class), List.of(UUID.fromString(typed)), List.of(typed));
    }

    @Test
    void keysComeFromStandardInputAndOthersStay() {
        SeawallCache<Long, String> cache = strong(cache(Long.class)).build(id -> rows.getOrDefault(id, "old"));
        List.of(1L, 2L, 2500L, 9999L).forEach(cache::get);
        List.of(1L, 2L, 2500L, 9999L).forEach(id -> rows.put(id, "new"));
        String input =
                IntStream.rangeClosed(1, 2500).mapToObj(id -> id + "\r\n").collect(Collectors.joining());

        Run run = invalidate(name, input);

        assertThat(run.ended(0).words()).contains("Invalidated 2,500 keys", "of which 3 were cached.", "sees this now");
        assertThat(Stream.of(1L, 2L, 2500L, 9999L).map(cache::get)).containsExactly("new", "new", "new", "old");

        run("invalidate", name, "--all").ended(0);
        assertThat(cache.get(9999L)).isEqualTo("new");
    }

    @Test
    void aSpreadsheetsFileEvictsItsKeysOrNothing() {
        AtomicReference<String> row = new AtomicReference<>("old");
        SeawallCache<Long, String> cache = strong(cache(Long.class)).build(id -> row.get());
        List.of(42L, 450L).forEach(cache::get);
        row.set("new");
        String file = "id;name;cents\r\n42.0;kettle;450\r\n43.0;tea;300\r\n";

        assertThat(invalidate(name, file).ended(2).words()).contains("Line 1 of standard input", "--column");
        assertThat(cache.get(42L)).isEqualTo("old");

        assertThat(invalidate(name, file, "--column", "id").ended(0).words()).contains("2 keys", "1 was cached");
        assertThat(Stream.of(42L, 450L).map(cache::get)).containsExactly("new", "old");
        assertThat(invalidate(name, "7").ended(0).words()).contains("1 key", "0 were cached");
    }

    @Test
    void keysWhoseLeadingZerosASpreadsheetHasDroppedAreEvicted() {
        AtomicReference<String> row = new AtomicReference<>("old");
        SeawallCache<String, String> cache = strong(cache(String.class)).build(id -> row.get());
        List<String> codes = List.of("00123", "00007", "0000000000042", "98765", "00124");
        codes.forEach(cache::get);
        row.set("new");

        assertThat(invalidate(name, "123\r\n7.0\r\n\u202A42\u202C\r\n98765\r\n")
                        .ended(0)
                        .words())
                .contains("4 keys", "4 were cached");
        assertThat(codes).map(cache::get).containsExactly("new", "new", "new", "new", "old");
    }

    @Test
    void severalColumnsAreARecordsFieldsOrAMethodsArguments() {
        String tenant = "a, b".repeat(40);
        node.cache(name + "-skus", Sku.class, String.class).build(sku -> "row").get(new Sku(tenant, 7));
        cache(Object.class).build(key -> "row").get("SimpleKey [" + tenant + ", 7]");
        String file = "id,tenant\n7.0,\"" + tenant + "\"";

        for (String cache : List.of(name, name + "-skus")) {
            assertThat(invalidate(cache, file, "--column", "tenant", "--column", "id")
                            .words())
                    .contains("1 was cached");
        }
    }

    @Test
    void aStrongCacheIsWaitedFor() {
        cache(Long.class)
                .consistency(Consistency.STRONG)
                .maxStaleness(ofMillis(600))
                .build(rows::get)
                .get(1L);
        long start = System.nanoTime();

        run("invalidate", name, "1").ended(0);

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(ofMillis(600));
    }

    @Test
    void aLoadUnderWayIsNotStored() {
        AtomicInteger loads = new AtomicInteger();
        SeawallCache<Long, String> cache = strong(cache(Long.class)).build(id -> {
            if (loads.incrementAndGet() > 1) {
                return "new";
            }
            run("invalidate", name, "1").ended(0);
            return "old";
        });

        cache.get(1L);

        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void aReplicaThatHasNotConfirmedIsReported() {
        try (RedisServer primary = RedisServer.start("--repl-diskless-sync-delay", "0");
                RedisServer replica = RedisServer.start("--replicaof", "127.0.0.1", String.valueOf(primary.port()));
                Seawall own = Run.node(primary.uri())) {
            own.cache("names", Long.class, String.class).build(id -> "row").get(1L);
            await().until(() -> primary.call("INFO", "replication").toString().contains("state=online"));
            await().until(() ->
                    !Run.on(primary.uri(), "invalidate", "names", "1").words().contains("replica"));

            replica.freeze();

            assertThat(Run.on(primary.uri(), "invalidate", "names", "1")
                            .ended(0)
                            .words())
                    .contains("A replica has not confirmed it");
        }
    }

    @Test
    void aRowThatTheFilterHidesIsFoundAndAnnounced() {
        rows.put(1L, "known");
        SeawallCache<Long, String> cache = strong(cache(Long.class))
                .keyFilter(KeyFilter.bloom(1000, 0.0001, () -> Stream.of(1L)))
                .build(rows::get);
        await().until(() -> cache.stats().keyFilterInUse());
        assertThat(stateOf("1")).isEqualTo("not_cached");
        assertThat(stateOf("77")).isEqualTo("filtered");
        rows.put(77L, "inserted behind its back");

        run("invalidate", name, "77").ended(0);

        assertThat(stateOf("77")).isEqualTo("not_cached");
        assertThat(cache.get(77L)).isEqualTo("inserted behind its back");
    }

    @Test
    void theKillSwitchReachesTheNode() {
        rows.put(1L, "old");
        SeawallCache<Long, String> cache = cache(Long.class).build(rows::get);
        cache.get(1L);
        rows.put(1L, "new");

        run("mode", "bypass", name).ended(0);
        await().until(() -> cache.get(1L).equals("new"));
        assertThat(run("mode", "--json").json().at("/caches/" + name).asText()).isEqualTo("bypass");
        assertThat(run("inspect", name, "1").words()).contains("bypass");

        run("mode", "shadow", "--fleet").ended(0);
        assertThat(run("mode", "normal", name).words()).contains("cleared", "stays in shadow");
        await().until(() -> cache.stats().mode() == Mode.SHADOW);

        run("mode", "normal", "--fleet").ended(0);
        await().until(() -> cache.stats().mode() == Mode.NORMAL);
        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @ParameterizedTest
    @ValueSource(strings = {"inspect nope 1", "invalidate nope 1", "invalidate nope --all", "mode bypass nope"})
    void anUnknownCacheIsAnErrorThatListsTheKnownOnes(String line) {
        cache(Long.class).build(rows::get).get(1L);

        assertThat(run(line.split(" ")).ended(4).words()).contains("'nope'", name);
        assertThat(redis.call("KEYS", "*nope*") + "" + redis.call("HKEYS", "shop::generations"))
                .doesNotContain("nope");
    }

    @ParameterizedTest
    @ValueSource(strings = {"inspect a 1", "invalidate --tag a", "mode", "memory"})
    void anUnknownNamespaceIsAnErrorAndIsNotCreated(String line) {
        assertThat(Run.on(redis.uri(), (line + " -n typo").split(" ")).ended(4).words())
                .contains("'typo'");
        assertThat(redis.call("KEYS", "typo*")).isEqualTo(List.of());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "invalidate a",
                "invalidate a 1 --all",
                "invalidate a --tag t",
                "invalidate --all",
                "invalidate a -",
                "invalidate a --table t",
                "invalidate a 1 --column id",
                "invalidate a 1 --exact",
                "invalidate a --file missing.txt",
                "invalidate a caf\uFFFD",
                "mode bypass",
                "mode bypass a --fleet",
                "mode off a"
            })
    void anUnclearRequestIsRefused(String line) {
        assertThat(run(line.split(" ")).ended(2).err()).hasLineCount(1);
    }

    /** A node that joined now would wait for the dead one in vain, and then clear every cache. */
    @Test
    void noCommandJoinsTheFleetOrChangesWhatItWasNotAskedTo() {
        try (RedisServer own = RedisServer.start();
                FaultProxy ownLink = FaultProxy.to(own);
                Seawall cutOff = Run.node(ownLink.uri())) {
            SeawallCache<Long, String> cache =
                    cutOff.cache("names", Long.class, String.class).build(id -> "row");
            cache.get(1L);
            cache.get(2L);
            ownLink.cut();
            own.call("CLIENT", "KILL", "USER", "default");
            List<Object> before = state(own);

            Run.on(own.uri(), "doctor").ended(0);
            Object changes = changes(own);
            Stream.of("memory", "mode", "inspect names 1")
                    .forEach(line -> Run.on(own.uri(), line.split(" ")).ended(0));
            assertThat(changes(own)).isEqualTo(changes);
            Run.on(own.uri(), "invalidate", "names", "2").ended(0);

            assertThat(state(own)).isEqualTo(before);
            ownLink.refuse();
        }
    }

    private static List<Object> state(RedisServer server) {
        return List.of(
                server.call("HGETALL", "shop::members"),
                server.call("HGETALL", "shop::generations"),
                server.call("GET", "shop:names:1"),
                server.call("DBSIZE"));
    }

    private static Object changes(RedisServer server) {
        return server.call("INFO", "persistence")
                .toString()
                .lines()
                .filter(line -> line.startsWith("rdb_changes_since_last_save"))
                .findFirst()
                .orElseThrow();
    }

    private <K> void assertInvalidates(SeawallCache.Builder<K, String> builder, List<K> keys, List<String> typed) {
        AtomicReference<String> row = new AtomicReference<>("old");
        SeawallCache<K, String> cache = strong(builder).build(key -> row.get());
        keys.forEach(cache::get);
        row.set("new");
        assertThat(run("inspect", cache.name(), typed.get(0)).words()).contains("expires in");

        Run run = run(Stream.concat(Stream.of("invalidate", "--json", cache.name()), typed.stream())
                .toArray(String[]::new));

        assertThat(run.ended(0).json().get("found").asInt()).isEqualTo(keys.size());
        assertThat(keys.stream().map(cache::get)).containsOnly("new");
    }

    private <K> SeawallCache.Builder<K, String> cache(Class<K> keyType) {
        return node.cache(name, keyType, String.class);
    }

    private static <K> SeawallCache.Builder<K, String> strong(SeawallCache.Builder<K, String> builder) {
        return builder.consistency(Consistency.STRONG);
    }

    private String redisKey(String key) {
        return "shop:" + name.replace(":", "%3A") + ":" + key;
    }

    private String stateOf(String key, String... options) {
        return inspect(key, options).get("state").asText();
    }

    private JsonNode inspect(String key, String... options) {
        return run(Stream.concat(Stream.of("inspect", "--json", name, key), Stream.of(options))
                        .toArray(String[]::new))
                .ended(0)
                .json()
                .at("/entries/0");
    }

    private static Run invalidate(String cache, String file, String... options) {
        return runWith(
                file,
                Stream.concat(Stream.of("invalidate", cache, "--file", "-"), Stream.of(options))
                        .toArray(String[]::new));
    }

    private static Run run(String... arguments) {
        return runWith("", arguments);
    }

    private static Run runWith(String input, String... arguments) {
        // A call returns before Redis has its fill or the end of its write. A miss follows them on the same connection.
        empty.getIfPresent((long) NAMES.incrementAndGet());
        return Run.with(variables(), input, arguments);
    }

    private static Map<String, String> variables() {
        return Map.of(
                Target.URI,
                redis.uri(),
                Target.NAMESPACE,
                Run.NAMESPACE,
                Target.USER,
                "ops",
                Target.PASSWORD,
                "secret");
    }
}
