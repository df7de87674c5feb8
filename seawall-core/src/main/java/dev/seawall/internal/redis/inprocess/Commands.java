package dev.seawall.internal.redis.inprocess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.luaj.vm2.LuaValue.FALSE;
import static org.luaj.vm2.LuaValue.listOf;

import dev.seawall.internal.redis.inprocess.Database.Item;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The Redis commands that a node sends or its scripts call, with the options that they use. Replies are as a script sees them. */
final class Commands {
    private static final int FIRST_ARGUMENT = 3;

    /** An estimate for a field of a hash, since names and values there are short. */
    private static final int FIELD_BYTES = 200;

    private final Database database;
    private final LuaValue info;

    private record Hash(Map<LuaString, LuaString> fields) {}

    Commands(Database database, String runId) {
        this.database = database;
        info = LuaValue.valueOf("run_id:" + runId + "\r\nrole:master\r\n");
    }

    /** Takes the command's name, its key and its arguments. */
    LuaValue run(Varargs words) {
        String name = words.checkjstring(1);
        String key = words.isnil(2) ? "" : textOf(words.checkstring(2));
        Varargs arguments = words.subargs(FIRST_ARGUMENT);
        return switch (name) {
            case "TIME" -> time();
            case "INFO" -> info;
            // Every change is reported, whether or not its key was read.
            case "CLIENT" -> ok();
            case "EXISTS" -> count(database.get(key) != null);
            case "DEL" -> count(database.remove(key));
            case "PTTL" -> timeLeft(key);
            case "PEXPIRE" -> count(expire(key, arguments));
            case "GET" -> orFalse(string(key));
            case "SET" -> set(key, arguments);
            case "SETRANGE" -> LuaValue.valueOf(setRange(key, arguments.checkint(1), arguments.checkstring(2)));
            case "GETBIT" -> count(isBitSet(key, arguments.checkint(1)));
            case "SETBIT" -> count(setBit(key, arguments.checkint(1), arguments.checkint(2) == 1));
            case "HGET" -> orFalse(fields(key).get(arguments.checkstring(1)));
            case "HMGET" -> list(strings(arguments).map(fields(key)::get).map(Commands::orFalse));
            case "HLEN" -> LuaValue.valueOf(fields(key).size());
            case "HGETALL" ->
                list(fields(key).entrySet().stream().flatMap(field -> Stream.of(field.getKey(), field.getValue())));
            case "HSET" -> LuaValue.valueOf(setFields(key, arguments));
            case "HSETNX" ->
                LuaValue.valueOf(fields(key).containsKey(arguments.checkstring(1)) ? 0 : setFields(key, arguments));
            case "HDEL" -> LuaValue.valueOf(deleteFields(key, arguments));
            default -> throw new UnsupportedOperationException(name);
        };
    }

    private LuaValue time() {
        long micros = database.nowMicros();
        return list(Stream.of(micros / 1_000_000, micros % 1_000_000).map(part -> LuaValue.valueOf(part.toString())));
    }

    private LuaValue timeLeft(String key) {
        Item item = database.get(key);
        if (item == null) {
            return LuaValue.valueOf(-2);
        }
        return LuaValue.valueOf(
                item.expiresAt() == Database.NO_EXPIRY ? -1 : (double) (item.expiresAt() - database.nowMillis()));
    }

    private boolean expire(String key, Varargs arguments) {
        long millis = arguments.checklong(1);
        long expiresAt = database.nowMillis() + millis;
        boolean onlyLater = arguments.narg() > 1;
        if (onlyLater && !arguments.checkjstring(2).equals("GT")) {
            throw new UnsupportedOperationException("PEXPIRE " + arguments.checkjstring(2));
        }
        Item item = database.get(key);
        if (item == null || (onlyLater && expiresAt <= item.expiresAt())) {
            return false;
        }
        if (millis <= 0) {
            return database.remove(key);
        }
        database.put(new Item(key, item.value(), item.valueBytes(), expiresAt));
        return true;
    }

    private LuaValue set(String key, Varargs arguments) {
        LuaValue previous = null;
        boolean refused = false;
        long expiresAt = Database.NO_EXPIRY;
        for (int i = 2; i <= arguments.narg(); i++) {
            switch (arguments.checkjstring(i)) {
                case "NX" -> refused = database.get(key) != null;
                case "GET" -> previous = orFalse(string(key));
                case "KEEPTTL" -> expiresAt = expiryOf(key);
                case "PX" -> expiresAt = database.nowMillis() + arguments.checklong(++i);
                default -> throw new UnsupportedOperationException("SET " + arguments.checkjstring(i));
            }
        }
        if (expiresAt <= database.nowMillis() && expiresAt != expiryOf(key)) {
            throw new LuaError("ERR invalid expire time in 'set' command");
        }
        if (!refused) {
            store(key, arguments.checkstring(1), expiresAt);
        }
        return previous != null ? previous : refused ? FALSE : ok();
    }

    private int setRange(String key, int offset, LuaString part) {
        LuaString old = string(key);
        byte[] bytes = new byte[Math.max(old == null ? 0 : old.length(), offset + part.length())];
        if (old != null) {
            old.copyInto(0, bytes, 0, old.length());
        }
        part.copyInto(0, bytes, offset, part.length());
        store(key, LuaString.valueUsing(bytes), expiryOf(key));
        return bytes.length;
    }

    private boolean isBitSet(String key, int bit) {
        return (byteAt(key, bit / Byte.SIZE) & maskOf(bit)) != 0;
    }

    private boolean setBit(String key, int bit, boolean on) {
        int old = byteAt(key, bit / Byte.SIZE);
        byte changed = (byte) (on ? old | maskOf(bit) : old & ~maskOf(bit));
        setRange(key, bit / Byte.SIZE, LuaValue.valueOf(new byte[] {changed}));
        return (old & maskOf(bit)) != 0;
    }

    private int byteAt(String key, int index) {
        LuaString value = string(key);
        return value == null || index >= value.length() ? 0 : value.luaByte(index);
    }

    private static int maskOf(int bit) {
        return 0x80 >> (bit % Byte.SIZE);
    }

    private int setFields(String key, Varargs pairs) {
        Map<LuaString, LuaString> fields = fields(key);
        int before = fields.size();
        for (int i = 1; i <= pairs.narg(); i += 2) {
            fields.put(pairs.checkstring(i), pairs.checkstring(i + 1));
        }
        store(key, fields);
        return fields.size() - before;
    }

    private int deleteFields(String key, Varargs names) {
        Map<LuaString, LuaString> fields = fields(key);
        int before = fields.size();
        strings(names).forEach(fields::remove);
        if (fields.size() < before) {
            store(key, fields);
        }
        return before - fields.size();
    }

    private void store(String key, LuaString value, long expiresAt) {
        database.put(new Item(key, value, value.length(), expiresAt));
    }

    private void store(String key, Map<LuaString, LuaString> fields) {
        if (fields.isEmpty()) {
            database.remove(key);
        } else {
            database.put(new Item(key, new Hash(fields), fields.size() * FIELD_BYTES, expiryOf(key)));
        }
    }

    private long expiryOf(String key) {
        Item item = database.get(key);
        return item == null ? Database.NO_EXPIRY : item.expiresAt();
    }

    private @Nullable LuaString string(String key) {
        return valueAt(key, LuaString.class);
    }

    private Map<LuaString, LuaString> fields(String key) {
        Hash hash = valueAt(key, Hash.class);
        return hash == null ? new LinkedHashMap<>() : hash.fields();
    }

    private <T> @Nullable T valueAt(String key, Class<T> type) {
        Item item = database.get(key);
        if (item != null && !type.isInstance(item.value())) {
            throw new LuaError("WRONGTYPE Operation against a key holding the wrong kind of value");
        }
        return item == null ? null : type.cast(item.value());
    }

    /** Not {@code tojstring}, which knows no character of four bytes. */
    private static String textOf(LuaString string) {
        return new String(string.m_bytes, string.m_offset, string.m_length, UTF_8);
    }

    private static Stream<LuaString> strings(Varargs words) {
        return IntStream.rangeClosed(1, words.narg()).mapToObj(words::checkstring);
    }

    private static LuaValue list(Stream<? extends LuaValue> items) {
        return listOf(items.toArray(LuaValue[]::new));
    }

    private static LuaValue orFalse(@Nullable LuaString value) {
        return value == null ? FALSE : value;
    }

    private static LuaValue count(boolean one) {
        return LuaValue.valueOf(one ? 1 : 0);
    }

    private static LuaValue ok() {
        return LuaValue.tableOf(new LuaValue[] {LuaValue.valueOf("ok"), LuaValue.valueOf("OK")});
    }
}
