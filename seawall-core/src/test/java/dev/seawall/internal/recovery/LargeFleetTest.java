package dev.seawall.internal.recovery;

import static dev.seawall.support.Fleet.awaitHeartbeat;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.rows;
import static dev.seawall.support.TwoNodes.patient;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.support.Fleet;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One real node, among members whose heartbeats the test sends. */
class LargeFleetTest {
    private static final String MEMBERS = "seawall::members";
    private static final String CURRENT = read("redis/clock.lua")
            + read("redis/hash.lua")
            + read("recovery/members.lua")
            + read("recovery/evidence.lua")
            + read("recovery/heartbeat.lua");
    private static final String RELEASED = read("recovery/heartbeat-0.1.0.lua");
    private static final int BYTES_OF_A_NAME = 16;

    @RegisterExtension
    final Fleet fleet = new Fleet();

    Seawall node;
    String server;

    @BeforeEach
    void startNode() {
        node = fleet.node(patient(fleet.builder()));
        rows(node).maxStaleness(ofMillis(40)).build();
        awaitRedis(node);
        server = field("server");
    }

    @Test
    void aJoinDoesNotSendEveryNodeTheListOfMembers() {
        listMembers(1_000);
        long before = fleet.info("total_net_output_bytes");

        for (int i = 0; i < 30; i++) {
            beat(CURRENT, "joiner-" + i, "new", "");
            awaitHeartbeat(node);
        }

        assertThat(fleet.info("total_net_output_bytes") - before).isLessThan(5 * 1_000 * BYTES_OF_A_NAME);
    }

    @Test
    void aHeartbeatInAnOpenRoundNeitherCarriesNorReadsTheListOfMembers() {
        listMembers(1_000);
        failOver();
        await().until(() -> field("need").equals("1"));
        awaitBeats(3);
        long bytes = fleet.info("total_net_input_bytes") + fleet.info("total_net_output_bytes");
        long scans = fleet.info("cmdstat_hgetall");

        awaitBeats(50);

        assertThat(field("need")).as("the round is open").isEqualTo("1");
        assertThat(fleet.info("cmdstat_hgetall") - scans).isLessThan(25);
        assertThat(fleet.info("total_net_input_bytes") + fleet.info("total_net_output_bytes") - bytes)
                .isLessThan(25 * 1_000 * BYTES_OF_A_NAME);
    }

    @Test
    void aRoundClosesWithTheLastAcknowledgementOfEitherVersion() {
        List<String> others = List.of("a", "b", "c", "d");
        others.forEach(other -> beat(CURRENT, other, "new", ""));
        String epoch = epoch();
        failOver();
        await().until(() -> field("need").equals("1"));

        for (String other : others) {
            awaitBeats(2);
            assertThat(node.stats().usingRedis()).isFalse();
            beat(other.equals("b") ? RELEASED : CURRENT, other, "waiting", field("round"));
        }

        awaitRedis(node);
        assertThat(epoch()).isEqualTo(epoch);
    }

    /** Each letter is a join by the current or the released script. The node hears of them all in one heartbeat. */
    @ParameterizedTest
    @ValueSource(strings = {"c", "r", "ccc", "rc", "cr", "crc", "overflow"})
    void aNodeRelistsEveryMemberThatJoined(String joins) {
        String scripts = joins.equals("overflow") ? "c".repeat(150) : joins;
        List<String> joiners = IntStream.range(0, scripts.length())
                .mapToObj(i -> "joiner-" + i)
                .toList();
        beat(CURRENT, "early", "new", "");
        awaitHeartbeat(node);
        StringBuilder batch = new StringBuilder("local current = function(ARGV) " + CURRENT
                + " end local released = function(ARGV) " + RELEASED + " end");
        for (int i = 0; i < scripts.length(); i++) {
            batch.append(scripts.charAt(i) == 'c' ? " current" : " released")
                    .append("({'"
                            + String.join(
                                    "','",
                                    arguments(scripts.charAt(i) == 'c' ? CURRENT : RELEASED, joiners.get(i), "new", ""))
                            + "'})");
        }
        fleet.redis().call("EVAL", batch.toString(), "1", MEMBERS);
        awaitHeartbeat(node);

        joiners.forEach(joiner -> fleet.redis().call("HDEL", MEMBERS, "n:" + joiner));
        failOver();

        await().until(() -> field("need").equals("1"));
        assertThat(joiners).allMatch(this::isListed);
    }

    @Test
    void aReleasedNodeIsSentTheListAfterAJoin() {
        Object version = beat(RELEASED, "released", "new", "").get(5);
        beat(CURRENT, "joiner", "new", "");

        List<?> reply = (List<?>) fleet.redis()
                .call(
                        "EVAL",
                        RELEASED,
                        "1",
                        MEMBERS,
                        "released",
                        "serving",
                        server,
                        "60000",
                        "0",
                        "0",
                        "",
                        "",
                        version.toString(),
                        "15000",
                        "-1");

        assertThat(reply.stream().map(Object::toString)).contains("released", "joiner");
    }

    @Test
    void aMemberThatWasRemovedForItsSilenceIsNotRelisted() {
        beat(CURRENT, "silent", "new", "");
        beat(CURRENT, "lost", "new", "");
        awaitHeartbeat(node);
        fleet.redis().call("HSET", MEMBERS, "n:silent", "1:0:", "census", "0");
        await().until(() -> !isListed("silent"));
        awaitHeartbeat(node);

        fleet.redis().call("HDEL", MEMBERS, "n:lost");
        failOver();

        await().until(() -> isListed("lost"));
        assertThat(isListed("silent")).isFalse();
    }

    /** Lists members that have just sent a heartbeat, and lets the node learn of them. */
    private void listMembers(int count) {
        String member = field("beat") + ":0:";
        Stream<String> fields =
                IntStream.range(0, count).boxed().flatMap(i -> Stream.of("n:%016x".formatted(i), member));
        fleet.redis()
                .call(Stream.concat(Stream.of("HSET", MEMBERS, "roster", "listed"), fields)
                        .toArray(String[]::new));
        awaitHeartbeat(node);
    }

    /** To the script, a hash that names another server is one that a promoted replica has. */
    private void failOver() {
        fleet.redis().call("HSET", MEMBERS, "server", "the old primary");
    }

    private void awaitBeats(int count) {
        for (int i = 0; i < count; i++) {
            String last = field("beat");
            await().until(() -> !field("beat").equals(last));
        }
    }

    private List<?> beat(String script, String member, String status, String ackedRound) {
        Stream<String> command = Stream.concat(
                Stream.of("EVAL", script, "1", MEMBERS), arguments(script, member, status, ackedRound).stream());
        return (List<?>) fleet.redis().call(command.toArray(String[]::new));
    }

    private List<String> arguments(String script, String member, String status, String ackedRound) {
        Stream<String> common =
                Stream.of(member, status, server, "60000", "-1", "0", ackedRound, "", "-", "15000", "-1");
        return Stream.concat(common, script.equals(CURRENT) ? Stream.of("", "0", "false") : Stream.empty())
                .toList();
    }

    private boolean isListed(String member) {
        return fleet.redis().call("HGET", MEMBERS, "n:" + member) != null;
    }

    private String field(String name) {
        return String.valueOf(fleet.redis().call("HGET", MEMBERS, name));
    }

    private String epoch() {
        return String.valueOf(fleet.redis().call("HGET", "seawall::generations", "epoch"));
    }

    private static String read(String file) {
        try (InputStream in = LargeFleetTest.class.getResourceAsStream("/dev/seawall/internal/" + file)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
