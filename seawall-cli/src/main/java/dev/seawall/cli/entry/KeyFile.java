package dev.seawall.cli.entry;

import static dev.seawall.cli.output.CommandException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.cli.output.CommandException;
import dev.seawall.cli.output.Formats;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Reads keys, one a line. It reads them all first, so that a bad line stops the command before it has done anything. */
public final class KeyFile {
    private static final int MAX_BYTES = 64 << 20;
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    private KeyFile() {}

    /** {@code name} is what messages call the input. */
    public static List<String> read(InputStream in, String name) throws IOException {
        List<String> lines = decode(in, name).lines().toList();
        List<String> keys = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            // Files that were joined have a byte order mark at the start of each.
            String line = lines.get(i).replace("\uFEFF", "");
            String key = KeyTexts.trim(line);
            if (key.indexOf('\0') >= 0) {
                throw notText(name);
            }
            if (CONTROL.matcher(key).find()) {
                throw badInput("Line " + (i + 1) + " of " + name + " has a tab or another control character. Give one"
                        + " key a line, and a key that does hold such a character as Redis has it: a%09b.");
            }
            if (!key.isEmpty()) {
                keys.add(line);
            }
        }
        if (keys.isEmpty()) {
            throw badInput("There is no key in " + name + ".");
        }
        return keys;
    }

    private static String decode(InputStream in, String name) throws IOException {
        BOMInputStream text = BOMInputStream.builder()
                .setInputStream(in)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        Charset charset = text.hasBOM() ? Charset.forName(text.getBOMCharsetName()) : UTF_8;
        byte[] bytes = text.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw badInput("There is over " + Formats.bytes(MAX_BYTES) + " in " + name
                    + ". Split it, or clear the cache with --all.");
        }
        try {
            return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw notText(name);
        }
    }

    private static CommandException notText(String name) {
        return badInput("Cannot read " + name + " as text. Save it as UTF-8, or as UTF-16 with a byte order mark.");
    }
}
