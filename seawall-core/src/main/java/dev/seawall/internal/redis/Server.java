package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One data server or Sentinel, to which the command line can send any command. */
public final class Server {
    private final Connection connection;
    private final BitSet slots;

    /** A reply with its nesting dropped, or the error that the server gave in its place. */
    public record Response(List<Object> items, @Nullable String error) {
        public boolean isError() {
            return error != null;
        }

        public byte[] bytes(int index) {
            return (byte[]) items.get(index);
        }

        public String text(int index) {
            return items.get(index) instanceof byte[] bytes
                    ? new String(bytes, UTF_8)
                    : items.get(index).toString();
        }

        public List<String> texts() {
            return IntStream.range(0, items.size()).mapToObj(this::text).toList();
        }

        public OptionalLong number() {
            return !items.isEmpty() && items.get(0) instanceof Long number
                    ? OptionalLong.of(number)
                    : OptionalLong.empty();
        }

        /** Reads a list of maps, each of which starts with its {@code name}, as Sentinel's do. */
        public List<Map<String, String>> records() {
            List<Map<String, String>> records = new ArrayList<>();
            for (int i = 0; i + 1 < items.size(); i += 2) {
                if (records.isEmpty() || text(i).equals("name")) {
                    records.add(new HashMap<>());
                }
                records.get(records.size() - 1).put(text(i), text(i + 1));
            }
            return records;
        }
    }

    /** The reasons of those {@link Capabilities} that the command line reports. */
    public record Limits(
            @Nullable String noTracking,
            @Nullable String proxy,
            @Nullable String unsafeScripts) {}

    Server(Connection connection, BitSet slots) {
        this.connection = connection;
        this.slots = slots;
    }

    /** Returns the primary behind a link, on the link's own connection. */
    public static Server behind(Link link) {
        return new Server(link.connection(), new BitSet());
    }

    /** Fails, with a {@link RedisUnavailableException}, only if no answer comes. */
    public CompletableFuture<Response> send(String command, Object... arguments) {
        return connection
                .send(Command.toServer(CommandType.valueOf(command), arguments), items -> new Response(items, null))
                .exceptionally(failure -> {
                    String error = Failures.serverError(failure);
                    if (error == null) {
                        throw new RedisUnavailableException(Health.problem(Health.nameOf(endpoint()), failure));
                    }
                    return new Response(List.of(), error);
                });
    }

    public Response ask(String command, Object... arguments) {
        return Futures.join(send(command, arguments));
    }

    /** Returns the fields of {@code INFO}, of which there are none if it is refused. */
    public Map<String, String> info() {
        Response info = ask("INFO");
        return info.items().isEmpty() ? Map.of() : Info.fieldsOf(info.items());
    }

    /** Counts the replicas that an answer to {@link #info} shows to be online. */
    public static long replicasOnline(Map<String, String> info) {
        return info.entrySet().stream()
                .filter(field ->
                        field.getKey().matches("slave\\d+") && field.getValue().contains("state=online"))
                .count();
    }

    /** Examines it as a node does. Returns nothing if it is too busy to say. */
    public Optional<Limits> limits(String keyPrefix) {
        return Futures.join(Futures.orElse(
                new ServerProbe(connection, keyPrefix, new Clock())
                        .run()
                        .thenApply(found ->
                                Optional.of(new Limits(found.noTracking(), found.proxy(), found.unsafeScripts()))),
                Optional.empty()));
    }

    public boolean speaksResp3() {
        return connection.speaksResp3();
    }

    /** Returns a key that starts with the prefix, and lies in one of this server's slots if it has any. */
    public String keyHere(String prefix) {
        return IntStream.iterate(0, suffix -> suffix + 1)
                .mapToObj(suffix -> prefix + suffix)
                .filter(key -> slots.isEmpty() || slots.get(SlotHash.getSlot(key.getBytes(UTF_8))))
                .findFirst()
                .orElseThrow();
    }

    Endpoint endpoint() {
        return connection.endpoint();
    }

    @Override
    public String toString() {
        return endpoint().toString();
    }
}
