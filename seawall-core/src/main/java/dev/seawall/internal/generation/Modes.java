package dev.seawall.internal.generation;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Mode;
import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Bugs;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Tokens;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The kill switch. Modes lie in the generations hash, so a node learns of a change with the read that it needs anyway, and
 * the change and its clear are one step. Each node holds the latest setting that it has seen for every name, whether it has
 * that cache or not, and puts it back if Redis has an earlier one or none.
 */
public final class Modes {
    private static final Script SCRIPT = Script.onHash(Modes.class, "modes.lua");
    private static final String MODE = "m:";
    private static final String NAME = "n:";

    /** No cache has this name. */
    private static final String FLEET = "";

    private final Redis redis;
    private final String key;
    private final Clock clock;
    private final Tokens tokens;
    private final Generations generations;
    private final Map<String, ModeSetting> held = new ConcurrentHashMap<>();

    private volatile Map<String, ModeSetting> inForce = Map.of();
    private volatile Runnable onChange = () -> {};

    /**
     * The switches of a namespace.
     *
     * @param caches every known cache, with its own mode
     */
    public record Snapshot(Mode fleet, SortedMap<String, Mode> caches) {}

    Modes(Generations generations, Redis redis, String key, Clock clock, Tokens tokens) {
        this.generations = generations;
        this.redis = redis;
        this.key = key;
        this.clock = clock;
        this.tokens = tokens;
    }

    /** Sets the one action for a change of any mode. It may run on a Netty thread. */
    public void onChange(Runnable action) {
        onChange = action;
    }

    /** Returns the fleet's mode as last seen. */
    public Mode ofFleet() {
        return modeIn(inForce, FLEET, Mode.NORMAL);
    }

    /** Returns the mode that a cache runs in, as last seen. */
    public Mode of(String cache, Mode ifUnset) {
        return modeIn(inForce, cache, ifUnset).orStricter(ofFleet());
    }

    /** Asks Redis. */
    public CompletableFuture<Snapshot> read() {
        return confirmed(redis.ask(Command.getFields(key))).thenApply(this::snapshotOf);
    }

    /** Completes once Redis has the change, and this node runs by it. */
    public CompletableFuture<Void> setFleet(Mode mode) {
        return change(FLEET, mode, Mode.NORMAL);
    }

    /** Like {@link #setFleet}, and fails with {@link IllegalArgumentException} if the cache is not known. */
    public CompletableFuture<Void> setCache(String cache, Mode mode) {
        return read().thenCompose(modes -> {
            Mode before = modes.caches().get(cache);
            if (before == null) {
                throw new IllegalArgumentException(
                        "No node has built a cache named '" + cache + "' in this namespace. The known caches are "
                                + modes.caches().keySet() + ".");
            }
            return change(cache, mode, before);
        });
    }

    /**
     * Records a read of the hash, and returns whether that has every setting that this node holds. A thrown switch takes
     * effect here, before the generations of the same read can vouch for an entry.
     */
    boolean learn(Map<String, String> fields) {
        Map<String, ModeSetting> stored = settingsIn(fields);
        stored.forEach((name, setting) -> held.merge(name, setting, ModeSetting::later));
        Map<String, ModeSetting> thrown = new HashMap<>(inForce);
        held.forEach((name, setting) -> {
            if (setting.mode().compareTo(modeIn(thrown, name, Mode.NORMAL)) > 0) {
                thrown.put(name, setting);
            }
        });
        enforce(thrown);
        return stored.equals(held);
    }

    /** Puts what was learnt in force. It follows the generations of the same read, which leaving a mode has replaced. */
    void enforce() {
        enforce(held);
    }

    private void enforce(Map<String, ModeSetting> settings) {
        if (!inForce.equals(settings)) {
            inForce = Map.copyOf(settings);
            onChange.run();
        }
    }

    /** Offers Redis each setting that this node holds and the hash lacked. */
    CompletableFuture<Void> restore(Map<String, String> fields) {
        Map<String, ModeSetting> stored = settingsIn(fields);
        return Futures.all(held.entrySet().stream()
                .filter(own -> !own.getValue().equals(stored.get(own.getKey())))
                .map(own -> redis.ask(command(
                        own.getKey(),
                        "restore",
                        own.getValue().mode(),
                        own.getValue().version(),
                        Mode.NORMAL)))
                .toList());
    }

    private CompletableFuture<Void> change(String name, Mode mode, Mode ifUnset) {
        ModeSetting known = held.get(name);
        return confirmed(redis.ask(command(name, "change", mode, known == null ? 0 : known.version(), ifUnset))
                .thenCompose(changed -> generations.catchUp()));
    }

    private Command command(String name, String kind, Mode mode, long version, Mode ifUnset) {
        return SCRIPT.on(
                key,
                tokens.nextText(),
                MODE + name,
                name.equals(FLEET) ? Generations.EPOCH : CacheGeneration.fieldOf(name),
                kind,
                ModeSetting.nameOf(mode),
                version,
                ModeSetting.nameOf(ifUnset));
    }

    private static <T> CompletableFuture<T> confirmed(CompletableFuture<T> answer) {
        return answer.exceptionallyCompose(thrown -> {
            Bugs.report(thrown);
            Throwable failure = Futures.causeOf(thrown);
            return failedFuture(
                    failure instanceof RedisUnavailableException
                            ? failure
                            : new RedisUnavailableException(
                                    "Redis did not confirm a use of the kill switch: " + Failures.describe(failure)));
        });
    }

    private Snapshot snapshotOf(Reply reply) {
        Map<String, String> fields = reply.fields();
        SortedMap<String, Mode> caches = new TreeMap<>();
        fields.forEach((field, until) -> {
            if (field.startsWith(NAME)) {
                caches.put(field.substring(NAME.length()), Mode.NORMAL);
            }
        });
        Map<String, ModeSetting> settings = settingsIn(fields);
        held.forEach((name, setting) -> settings.merge(name, setting, ModeSetting::later));
        settings.forEach((name, setting) -> {
            if (!name.equals(FLEET) && setting.mode() != Mode.NORMAL) {
                caches.put(name, setting.mode());
            }
        });
        caches.replaceAll((name, unset) ->
                modeIn(settings, name, startsInShadow(name, fields, reply) ? Mode.SHADOW : Mode.NORMAL));
        return new Snapshot(modeIn(settings, FLEET, Mode.NORMAL), Collections.unmodifiableSortedMap(caches));
    }

    private boolean startsInShadow(String cache, Map<String, String> fields, Reply reply) {
        String until = fields.getOrDefault(Window.ofShadowStart(cache).field(), "");
        return until.matches("\\d{1,15}") && reply.link().toLocal(Long.parseLong(until)) > clock.now();
    }

    private static Map<String, ModeSetting> settingsIn(Map<String, String> fields) {
        Map<String, ModeSetting> settings = new HashMap<>();
        fields.forEach((field, text) -> {
            ModeSetting setting = field.startsWith(MODE) ? ModeSetting.parse(text) : null;
            if (setting != null) {
                settings.put(field.substring(MODE.length()), setting);
            }
        });
        return settings;
    }

    private static Mode modeIn(Map<String, ModeSetting> settings, String name, Mode ifUnset) {
        ModeSetting setting = settings.get(name);
        return setting == null ? ifUnset : setting.mode();
    }
}
