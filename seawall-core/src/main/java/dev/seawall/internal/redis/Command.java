package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One command on at most one slot. It can be sent more than once, as a redirect requires. */
public final class Command {
    private static final byte[] ONE_KEY = {'1'};
    private static final byte[] TWO_KEYS = {'2'};

    private final CommandType type;
    private final @Nullable Script script;
    private final String key;
    private final Object[] arguments;
    private final @Nullable String secondKey;
    private final boolean replicated;
    private final boolean watched;

    private Command(CommandType type, @Nullable Script script, String key, Object... arguments) {
        this.type = type;
        this.script = script;
        this.key = key;
        this.arguments = arguments;
        secondKey = null;
        replicated = false;
        watched = type == CommandType.GET || type == CommandType.HGET || type == CommandType.HGETALL;
    }

    private Command(Command original, @Nullable String secondKey, boolean replicated, boolean watched) {
        this.watched = watched;
        type = original.type;
        script = original.script;
        key = original.key;
        arguments = original.arguments;
        this.secondKey = secondKey;
        this.replicated = replicated;
    }

    /** Reads a string, and watches it if it exists. */
    public static Command get(String key) {
        return new Command(CommandType.GET, null, key, key);
    }

    /** Reads a hash, and watches it if it exists. */
    public static Command getFields(String key) {
        return new Command(CommandType.HGETALL, null, key, key);
    }

    /** Reads one field of a hash, and watches the hash if the field exists. */
    public static Command getField(String key, String field) {
        return new Command(CommandType.HGET, null, key, key, field);
    }

    static Command script(Script script, String key, Object[] arguments) {
        return new Command(CommandType.EVALSHA, script, key, arguments);
    }

    static Command toServer(CommandType type, Object... arguments) {
        return new Command(type, null, "", arguments);
    }

    /** Gives a script a second key of the same slot. While that slot migrates, it can fail with {@code TRYAGAIN}. */
    public Command andKey(String second) {
        return new Command(this, second, replicated, watched);
    }

    /** Makes a write fail, perhaps after it ran, unless the replicas of its primary acknowledge it. */
    public Command replicated() {
        return new Command(this, secondKey, true, watched);
    }

    /** For a script that ends in a read of its key whenever it returns exactly one item. Such a reply watches the key. */
    public Command watched() {
        return new Command(this, secondKey, replicated, true);
    }

    public boolean isReplicated() {
        return replicated;
    }

    String key() {
        return key;
    }

    @Nullable
    Script script() {
        return script;
    }

    /** Returns whether Redis tracks the key after this reply. */
    boolean isWatchedAfter(List<Object> reply) {
        return watched && (script == null ? !reply.isEmpty() : reply.size() == 1);
    }

    AsyncCommand<byte[], byte[], List<Object>> encode(boolean withSource) {
        return new AsyncCommand<>(new EncodedCommand(withSource ? CommandType.EVAL : type, words(withSource)));
    }

    byte[][] words(boolean withSource) {
        int head = script == null ? 1 : secondKey == null ? 4 : 5;
        byte[][] words = new byte[head + arguments.length][];
        words[0] = (withSource ? CommandType.EVAL : type).getBytes();
        if (script != null) {
            words[1] = withSource ? script.source() : script.digest();
            words[2] = secondKey == null ? ONE_KEY : TWO_KEYS;
            words[3] = bytesOf(key);
            if (secondKey != null) {
                words[4] = bytesOf(secondKey);
            }
        }
        for (int i = 0; i < arguments.length; i++) {
            words[head + i] = bytesOf(arguments[i]);
        }
        return words;
    }

    private static byte[] bytesOf(Object argument) {
        return argument instanceof byte[] bytes ? bytes : argument.toString().getBytes(UTF_8);
    }
}
