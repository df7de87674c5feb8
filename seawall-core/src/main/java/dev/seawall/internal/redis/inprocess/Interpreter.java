package dev.seawall.internal.redis.inprocess;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.luaj.vm2.Globals;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.compiler.LuaC;
import org.luaj.vm2.lib.BaseLib;
import org.luaj.vm2.lib.Bit32Lib;
import org.luaj.vm2.lib.MathLib;
import org.luaj.vm2.lib.PackageLib;
import org.luaj.vm2.lib.StringLib;
import org.luaj.vm2.lib.TableLib;
import org.luaj.vm2.lib.VarArgFunction;

/** Runs the node's scripts on LuaJ, with as much of Redis's own Lua libraries as they use. It never sees other source. */
final class Interpreter {
    private static final Pattern PACKED_FIELD = Pattern.compile("(?<type>[BIc])(?<size>\\d*)");

    private final Globals globals = new Globals();

    /** By identity: a script passes the same array every time. */
    private final LoadingCache<byte[], LuaValue> compiled = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .build(source -> globals.load(new ByteArrayInputStream(source), "script", "t", globals));

    Interpreter(Commands commands) {
        Stream.of(new BaseLib(), new PackageLib(), new Bit32Lib(), new MathLib(), new TableLib(), new StringLib())
                .forEach(globals::load);
        LuaC.install(globals);
        // These reach Java classes, files and the console.
        Stream.of("require", "package", "dofile", "loadfile", "load", "print", "collectgarbage")
                .forEach(name -> globals.set(name, LuaValue.NIL));
        globals.set("bit", globals.get("bit32"));
        globals.set("struct", library(Map.of("pack", Interpreter::pack)));
        globals.set(
                "redis",
                library(Map.of(
                        "call", commands::run,
                        "pcall", words -> resultOrError(commands, words),
                        "error_reply", message -> error(message.arg1()))));

        // A table of its own, since LuaJ shares the methods of strings with any other user in this JVM.
        LuaValue strings = globals.get("string");
        LuaTable mended = library(Map.of("format", arguments -> format(strings.get("format"), arguments)));
        mended.setmetatable(LuaValue.tableOf(new LuaValue[] {LuaValue.INDEX, strings}));
        globals.set("string", mended);
    }

    LuaValue run(byte[] source, LuaValue[] keys, LuaValue[] arguments) {
        globals.set("KEYS", LuaValue.listOf(keys));
        globals.set("ARGV", LuaValue.listOf(arguments));
        return compiled.get(source).call();
    }

    private static LuaValue resultOrError(Commands commands, Varargs words) {
        try {
            return commands.run(words);
        } catch (LuaError refusal) {
            return error(refusal.getMessageObject());
        }
    }

    private static LuaValue error(LuaValue message) {
        return LuaValue.tableOf(new LuaValue[] {LuaValue.valueOf("err"), message});
    }

    /** LuaJ ignores the precision of {@code %.0f}, and cuts {@code %d} to 32 bits. */
    private static LuaValue format(LuaValue original, Varargs arguments) {
        String pattern = arguments.checkjstring(1);
        LuaValue[] mended = new LuaValue[arguments.narg()];
        mended[0] = LuaValue.valueOf(pattern.replace("%.0f", "%s").replace("%d", "%s"));
        for (int i = 1; i < mended.length; i++) {
            LuaValue argument = arguments.arg(i + 1);
            mended[i] =
                    argument.type() == LuaValue.TNUMBER ? LuaValue.valueOf(Math.rint(argument.todouble())) : argument;
        }
        return original.invoke(mended).arg1();
    }

    /** Packs bytes, big-endian unsigned numbers and strings of a fixed length. */
    private static LuaValue pack(Varargs arguments) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        Matcher field = PACKED_FIELD.matcher(arguments.checkjstring(1));
        for (int next = 2; field.find(); next++) {
            int size = field.group("type").equals("B") ? 1 : Integer.parseInt(field.group("size"));
            if (field.group("type").equals("c")) {
                LuaString text = arguments.checkstring(next);
                arguments.argcheck(text.length() >= size, next, "string too short");
                packed.write(text.m_bytes, text.m_offset, size);
            } else {
                long number = arguments.checklong(next);
                for (int shift = (size - 1) * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
                    packed.write((int) (number >> shift));
                }
            }
        }
        return LuaString.valueUsing(packed.toByteArray());
    }

    private static LuaTable library(Map<String, Function<Varargs, LuaValue>> functions) {
        LuaTable library = new LuaTable();
        functions.forEach((name, function) -> library.set(name, new VarArgFunction() {
            @Override
            public Varargs invoke(Varargs arguments) {
                return function.apply(arguments);
            }
        }));
        return library;
    }
}
