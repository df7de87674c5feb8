package dev.seawall.cli.keyfile;

import static dev.seawall.cli.output.CommandException.badInput;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.cli.output.CommandException;
import dev.seawall.cli.output.Formats;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** The lines of a file, which count from 1, and what messages call the file. */
record Text(String name, List<String> lines) {
    private static final int MAX_BYTES = 64 << 20;
    private static final int MAX_QUOTED = 60;

    /** The first bytes of zip, which .xlsx and .ods are too, of .xls, and of gzip. */
    private static final Pattern ARCHIVE = Pattern.compile("PK\\x03\\x04|\\xD0\\xCF\\x11\\xE0|\\x1F\\x8B");

    static Text read(InputStream in, String name) throws IOException {
        BOMInputStream marked = BOMInputStream.builder()
                .setInputStream(in)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        Charset charset = marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : UTF_8;
        byte[] bytes = marked.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw badInput("There is over " + Formats.bytes(MAX_BYTES) + " in " + name
                    + ". Split it, or clear the cache with --all.");
        }
        if (ARCHIVE.matcher(new String(bytes, 0, Math.min(bytes.length, 4), ISO_8859_1))
                .lookingAt()) {
            throw badInput("Cannot read " + name
                    + ": it is a workbook or an archive, and not text. Save it as CSV UTF-8, or unpack it.");
        }
        // Files that were joined have a byte order mark at the start of each.
        Text text = new Text(
                name, new String(bytes, charset).replace("\uFEFF", "").lines().toList());
        for (int number = 1; number <= text.size(); number++) {
            if (text.line(number).contains("\uFFFD") || text.line(number).contains("\0")) {
                throw badInput("Line " + number + " of " + name + " cannot be read as text. Save it as UTF-8, or as"
                        + " UTF-16 with a byte order mark. In a spreadsheet, choose CSV UTF-8.");
            }
        }
        return text;
    }

    int size() {
        return lines.size();
    }

    String line(int number) {
        return lines.get(number - 1);
    }

    /** {@code problem} continues a sentence that starts with the line. */
    CommandException refusal(int number, String problem) {
        String line = line(number).strip().replace("\t", "\\t");
        return badInput("Line " + number + " of " + name + ", '"
                + (line.length() > MAX_QUOTED ? line.substring(0, MAX_QUOTED) + "..." : line) + "', " + problem);
    }
}
