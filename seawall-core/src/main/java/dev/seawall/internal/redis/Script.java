package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.codec.Base16;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** A Lua script on one key. Whatever varies reaches it as an argument, never as source. */
public final class Script {
    private final byte[] source;
    private final byte[] digest;

    private Script(String source) {
        this.source = source.getBytes(UTF_8);
        this.digest = Base16.digest(this.source).getBytes(UTF_8);
    }

    /** Joins the {@code .lua} resources that lie beside a class. */
    public static Script of(Class<?> owner, String... files) {
        return new Script(read(owner, files));
    }

    /** Like {@link #of}, for a script that needs Redis's time in {@code now}. */
    public static Script timed(Class<?> owner, String... files) {
        return new Script(read(Script.class, "clock.lua") + read(owner, files));
    }

    /** Like {@link #timed}, for a script on a hash that names its format. */
    public static Script onHash(Class<?> owner, String... files) {
        return new Script(read(Script.class, "clock.lua", "hash.lua") + read(owner, files));
    }

    private static String read(Class<?> owner, String... files) {
        StringBuilder source = new StringBuilder();
        for (String file : files) {
            try (InputStream in = Objects.requireNonNull(owner.getResourceAsStream(file), file)) {
                source.append(new String(in.readAllBytes(), UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return source.toString();
    }

    /** Arguments are byte arrays, strings and integers. */
    public Command on(String key, Object... arguments) {
        return Command.script(this, key, arguments);
    }

    byte[] source() {
        return source;
    }

    byte[] digest() {
        return digest;
    }
}
