package dev.seawall.internal.redis.inprocess;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;

/**
 * Answers a node's commands from the heap. It knows nothing of leases, marks, tags or locks: the scripts that Redis would
 * run are run here, so a local node follows the same rules as a fleet. One thread at a time may use it.
 */
public final class Store {
    /** One id does for all, since no node outlives its store. */
    private static final String RUN_ID = "1".repeat(40);

    private static final byte[] EVAL = "EVAL".getBytes(UTF_8);
    private static final int FIRST_KEY = 3;

    private final LongSupplier epochMicros;
    private final Database database;
    private final Commands commands;
    private final Interpreter interpreter;

    /**
     * Makes an empty store.
     *
     * @param isEssential which keys are never evicted
     * @param onChange hears of each key that is written, expires or is evicted, before the command returns
     */
    public Store(LongSupplier epochMicros, long maxBytes, Predicate<String> isEssential, Consumer<String> onChange) {
        this.epochMicros = epochMicros;
        database = new Database(maxBytes, isEssential, onChange);
        commands = new Commands(database, RUN_ID);
        interpreter = new Interpreter(commands);
    }

    /** Runs a command, and returns the strings and integers of its reply in order. It throws where Redis answers with an error. */
    public List<Object> run(byte[][] words) {
        database.advanceTo(epochMicros.getAsLong());
        List<Object> items = new ArrayList<>();
        flatten(
                Arrays.equals(words[0], EVAL)
                        ? eval(words)
                        : commands.run(LuaValue.varargsOf(strings(words, 0, words.length))),
                items);
        return items;
    }

    private LuaValue eval(byte[][] words) {
        int firstArgument = FIRST_KEY + Integer.parseInt(new String(words[2], UTF_8));
        return interpreter.run(
                words[1], strings(words, FIRST_KEY, firstArgument), strings(words, firstArgument, words.length));
    }

    private static LuaValue[] strings(byte[][] words, int from, int to) {
        return Arrays.stream(words, from, to).map(LuaString::valueOf).toArray(LuaValue[]::new);
    }

    /** Redis's conversion of a script's result, with the nesting and the nulls left out. */
    private static void flatten(LuaValue reply, List<Object> items) {
        if (reply instanceof LuaString text) {
            items.add(Arrays.copyOfRange(text.m_bytes, text.m_offset, text.m_offset + text.m_length));
        } else if (reply.isnumber()) {
            items.add(reply.tolong());
        } else if (reply.istable()) {
            if (!reply.get("err").isnil()) {
                throw new LuaError(reply.get("err"));
            }
            flatten(reply.get("ok"), items);
            for (int i = 1; !reply.get(i).isnil(); i++) {
                flatten(reply.get(i), items);
            }
        } else if (reply.toboolean()) {
            items.add(1L);
        }
    }
}
