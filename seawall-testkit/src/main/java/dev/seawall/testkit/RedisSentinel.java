package dev.seawall.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A primary, its replicas and three sentinels, which call a server down after one second of silence.
 *
 * <p>The members are ordinary {@link RedisServer}s: kill, freeze and restart them as the test requires.
 */
public final class RedisSentinel implements AutoCloseable {
    private static final String NAME = "seawall";
    private static final int SENTINELS = 3;
    private static final int QUORUM = 2;

    /** On a busy machine a sentinel can give up a failover that it accepted. */
    private static final Duration REPEAT_ORDER_AFTER = Duration.ofSeconds(4);

    private final @Nullable String password;
    private final List<RedisServer> servers = new ArrayList<>();
    private final List<RedisServer> sentinels = new ArrayList<>();

    private RedisSentinel(@Nullable String password) {
        this.password = password;
    }

    /** Starts a deployment with one replica, and waits until it is healthy. */
    public static RedisSentinel start() {
        return start(1, null);
    }

    /** Starts a deployment with that many replicas, and waits until it is healthy. */
    public static RedisSentinel start(int replicas) {
        return start(replicas, null);
    }

    /** Starts a deployment whose primary and replicas ask for a password, unless it is null. The sentinels do not. */
    public static RedisSentinel start(int replicas, @Nullable String password) {
        if (replicas < 1) {
            throw new IllegalArgumentException("A failover needs at least one replica, not " + replicas);
        }
        if (password != null && password.isEmpty()) {
            throw new IllegalArgumentException("The password is empty: pass null for none");
        }
        RedisSentinel deployment = new RedisSentinel(password);
        try {
            deployment.launch(replicas);
            return deployment;
        } catch (RuntimeException e) {
            deployment.close();
            throw e;
        }
    }

    private void launch(int replicas) {
        List<String> data = new ArrayList<>(List.of(RedisServer.NO_SAVING, "repl-diskless-sync-delay 0"));
        if (password != null) {
            data.addAll(List.of("requirepass " + quote(password), "masterauth " + quote(password)));
        }
        RedisServer primary = RedisServer.startMember(data, List.of());
        servers.add(primary);
        String address = Loopback.HOST + " " + primary.port();
        data.add("replicaof " + address);
        for (int i = 0; i < replicas; i++) {
            servers.add(RedisServer.startMember(data, List.of()));
        }
        // A sentinel asks for the primary's replicas when it starts, and then only every ten seconds.
        Await.until("the replicas to synchronize", () -> othersFollow(primary));

        List<String> watch = new ArrayList<>(List.of(
                "sentinel monitor " + NAME + " " + address + " " + QUORUM,
                "sentinel down-after-milliseconds " + NAME + " 1000",
                "sentinel failover-timeout " + NAME + " 3000"));
        if (password != null) {
            watch.add("sentinel auth-pass " + NAME + " " + quote(password));
        }
        for (int i = 0; i < SENTINELS; i++) {
            sentinels.add(RedisServer.startMember(watch, List.of("--sentinel")));
        }
        // Sentinels find each other by their announcements, and would make the first only after two seconds.
        announceEvery(100);
        awaitHealthy();
        announceEvery(2000);
    }

    private void announceEvery(int millis) {
        try {
            sentinels.forEach(
                    sentinel -> sentinel.call("SENTINEL", "DEBUG", "PUBLISH-PERIOD", Integer.toString(millis)));
        } catch (RedisErrorException beforeRedis7) {
            // The start then takes its usual time.
        }
    }

    /** Returns {@code redis-sentinel://[:password@]host:port,host:port,host:port#name}, as Lettuce reads it. */
    public String uri() {
        String credentials =
                password == null ? "" : ":" + URLEncoder.encode(password, UTF_8).replace("+", "%20") + "@";
        return sentinels.stream()
                .map(sentinel -> Loopback.HOST + ":" + sentinel.port())
                .collect(joining(",", "redis-sentinel://" + credentials, "#" + NAME));
    }

    /** Returns the name under which the sentinels know the primary. */
    public String name() {
        return NAME;
    }

    /** Returns the server that the sentinels name as the primary. Until a failover, that may be a dead one. */
    public RedisServer primary() {
        return primaryAccordingTo(anySentinel());
    }

    /** Returns the other data servers, whatever state they are in. */
    public List<RedisServer> replicas() {
        RedisServer primary = primary();
        return servers.stream().filter(server -> !server.equals(primary)).toList();
    }

    /** Returns the primary and the replicas, in the order of their start. */
    public List<RedisServer> servers() {
        return List.copyOf(servers);
    }

    /** Returns the sentinels. */
    public List<RedisServer> sentinels() {
        return List.copyOf(sentinels);
    }

    /**
     * Orders a failover, again every few seconds if need be, and waits until every sentinel names the new primary. As in
     * production, the old one goes on accepting writes, which are lost, until the sentinels demote it some ten seconds
     * later or {@link #heal} does.
     *
     * @return the new primary
     */
    public RedisServer failover() {
        RedisServer old = primary();
        AtomicLong nextOrderAt = new AtomicLong(System.nanoTime());
        Await.until("the sentinels to name a new primary", () -> {
            List<RedisServer> named =
                    responsive(sentinels).map(this::primaryAccordingTo).toList();
            if (named.stream().allMatch(old::equals) && System.nanoTime() - nextOrderAt.get() >= 0) {
                // This throws while a failover is under way or no replica is ready, and is then tried again.
                anySentinel().call("SENTINEL", "FAILOVER", NAME);
                nextOrderAt.set(System.nanoTime() + REPEAT_ORDER_AFTER.toNanos());
            }
            return !named.isEmpty() && !named.contains(old);
        });
        return primary();
    }

    /**
     * Kills the primary and returns at once. {@link #awaitHealthy} waits for its successor.
     *
     * @return the dead server
     */
    public RedisServer killPrimary() {
        RedisServer primary = primary();
        primary.kill();
        return primary;
    }

    /**
     * Waits until the sentinels agree on a live primary, the replicas are in step with it, and the sentinels know
     * them and each other. Members that are dead or frozen are left out.
     */
    public void awaitHealthy() {
        Await.until("a healthy Sentinel deployment", () -> {
            RedisServer primary = primary();
            return isAgreedOn(primary)
                    && othersFollow(primary)
                    && responsive(sentinels).allMatch(sentinel -> seesEveryone(sentinel, primary));
        });
    }

    /** Restarts dead members, resumes frozen ones, demotes a former primary at once, and waits until all is healthy. */
    public void heal() {
        sentinels.forEach(RedisServer::revive);
        servers.forEach(RedisServer::revive);
        Await.until("the sentinels to agree on a primary", () -> {
            RedisServer primary = primary();
            if (!isAgreedOn(primary)) {
                return false;
            }
            for (RedisServer server : servers) {
                if (!server.equals(primary)) {
                    server.call("REPLICAOF", Loopback.HOST, Integer.toString(primary.port()));
                    server.call("CONFIG", "REWRITE");
                }
            }
            return true;
        });
        awaitHealthy();
    }

    /** Kills every member. */
    @Override
    public void close() {
        sentinels.forEach(RedisServer::close);
        servers.forEach(RedisServer::close);
    }

    private boolean isAgreedOn(RedisServer primary) {
        return primary.isResponsive()
                && primary.text("INFO", "replication").contains("role:master")
                && responsive(sentinels)
                        .allMatch(sentinel -> isSound(sentinel.call("SENTINEL", "MASTER", NAME), primary, "master"));
    }

    private boolean othersFollow(RedisServer primary) {
        return responsive(servers).allMatch(server -> server.equals(primary) || server.follows(primary));
    }

    private boolean seesEveryone(RedisServer sentinel, RedisServer primary) {
        List<?> replicas = list(sentinel.call("SENTINEL", "REPLICAS", NAME));
        List<?> peers = list(sentinel.call("SENTINEL", "SENTINELS", NAME));
        return responsive(servers)
                        .filter(server -> !server.equals(primary))
                        .allMatch(server -> replicas.stream().anyMatch(entry -> isSound(entry, server, "slave")))
                && responsive(sentinels)
                        .filter(peer -> !peer.equals(sentinel))
                        .allMatch(peer -> peers.stream().anyMatch(entry -> isSound(entry, peer, "sentinel")));
    }

    /** Whether a sentinel's entry is about that server, with no flag (down, failover in progress) beyond its role. */
    private static boolean isSound(@Nullable Object entry, RedisServer server, String role) {
        List<?> fields = list(entry);
        // This flag is a peer's opinion of a primary, not its own state. Valkey 9 leaves it set after a failover.
        String flags = fields.get(fields.indexOf("flags") + 1).toString().replace(",master_down", "");
        return fields.get(fields.indexOf("port") + 1).equals(Integer.toString(server.port())) && flags.equals(role);
    }

    private RedisServer primaryAccordingTo(RedisServer sentinel) {
        Object port =
                list(sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME)).get(1);
        return servers.stream()
                .filter(server -> port.equals(Integer.toString(server.port())))
                .findFirst()
                .orElseThrow();
    }

    private RedisServer anySentinel() {
        return responsive(sentinels)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("Every sentinel is dead or frozen"));
    }

    private static Stream<RedisServer> responsive(List<RedisServer> members) {
        return members.stream().filter(RedisServer::isResponsive);
    }

    private static List<?> list(@Nullable Object reply) {
        return (List<?>) Objects.requireNonNull(reply);
    }

    /** Any text as one word of a configuration file. */
    private static String quote(String text) {
        return '"' + HexFormat.of().withPrefix("\\x").formatHex(text.getBytes(UTF_8)) + '"';
    }
}
