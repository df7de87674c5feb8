package dev.seawall.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** The steps that move slots from one primary to another, as {@code redis-cli --cluster reshard} takes them. */
final class SlotMigration {
    private static final String KEYS_PER_BATCH = "100";
    private static final String TIMEOUT_MILLIS = "5000";

    private final RespConnection source;
    private final RespConnection target;
    private final String sourceId;
    private final String targetId;
    private final List<byte[]> migrate;

    interface Steps {
        void take(SlotMigration migration) throws IOException;
    }

    private SlotMigration(RedisServer from, RespConnection source, RedisServer to, RespConnection target) {
        this.source = source;
        this.target = target;
        sourceId = from.text("CLUSTER", "MYID");
        targetId = to.text("CLUSTER", "MYID");
        migrate = new ArrayList<>(List.of(
                RespConnection.encode("MIGRATE", Loopback.HOST, Integer.toString(to.port()), "", "0", TIMEOUT_MILLIS)));
        migrate.addAll(List.of(RespConnection.encode("AUTH2", RedisServer.ADMIN, to.adminPassword(), "KEYS")));
    }

    /** Takes the steps over one pair of connections: thousands of slots would otherwise use up the local ports. */
    static void between(RedisServer from, RedisServer to, Steps steps) {
        try (RespConnection source = from.connect();
                RespConnection target = to.connect()) {
            steps.take(new SlotMigration(from, source, to, target));
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot move slots from " + from + " to " + to, e);
        }
    }

    void begin(int slot) throws IOException {
        setSlot(target, slot, "IMPORTING", sourceId);
        setSlot(source, slot, "MIGRATING", targetId);
    }

    void finish(int slot) throws IOException {
        while (source.call("CLUSTER", "GETKEYSINSLOT", Integer.toString(slot), KEYS_PER_BATCH) instanceof List<?> keys
                && !keys.isEmpty()) {
            List<byte[]> command = new ArrayList<>(migrate);
            keys.forEach(key -> command.add((byte[]) key));
            source.exchange(command.toArray(byte[][]::new));
        }
        setSlot(target, slot, "NODE", targetId);
        setSlot(source, slot, "NODE", targetId);
    }

    private static void setSlot(RespConnection server, int slot, String state, String nodeId) throws IOException {
        server.call("CLUSTER", "SETSLOT", Integer.toString(slot), state, nodeId);
    }
}
