package dev.seawall.support;

import static org.awaitility.Awaitility.await;

import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.List;

/** The members hash of one Redis, in which a test can let time pass for the nodes that are silent. */
public record Members(RedisServer redis) {
    public static final String KEY = "seawall::members";

    public List<String> names() {
        return ((List<?>) redis.call("HKEYS", KEY))
                .stream()
                        .map(Object::toString)
                        .filter(field -> field.startsWith("n:"))
                        .map(field -> field.substring(2))
                        .toList();
    }

    /** Stands in for the heartbeat of a node that has replayed for the given round. */
    public void beat(String name, String ackedRound) {
        redis.call("HSET", KEY, "n:" + name, redis.call("HGET", KEY, "beat") + ":0:" + ackedRound);
    }

    /** Moves a member's last heartbeat into the past, and the last look for silence with it. */
    public void age(String name, Duration time) {
        String script = """
                local beat, rest = redis.call('HGET', KEYS[1], ARGV[1]):match('^(%d+)(:.*)$')
                local looked = redis.call('HGET', KEYS[1], 'looked')
                redis.call('HSET', KEYS[1], ARGV[1], (beat - ARGV[2]) .. rest, 'looked', looked - ARGV[2])""";
        redis.call("EVAL", script, "1", KEY, "n:" + name, String.valueOf(time.toMillis()));
    }

    /** Lists a node that has no outbox and died some seconds ago, and waits until that has made every entry suspect. */
    public void addDeadNode(Logs logs, int liveNodes) {
        int before = logs.with("are suspect").size();
        // The script finds no entry suspect that was stored within the rounding of its clock.
        Fleet.letRedisClockRun(Duration.ofMillis(10));
        beat("dead.n", "");
        age("dead.n", Duration.ofSeconds(6));
        await().until(() -> logs.with("are suspect").size() == before + liveNodes);
    }
}
