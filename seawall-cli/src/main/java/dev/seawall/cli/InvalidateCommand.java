package dev.seawall.cli;

import static dev.seawall.cli.output.CommandException.badInput;

import dev.seawall.cli.entry.Invalidator;
import dev.seawall.cli.keyfile.KeyFile;
import dev.seawall.cli.output.Report;
import dev.seawall.cli.session.Session;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "invalidate",
        description = "Evict keys, a tag, a cache or what depends on a table, on every node.",
        customSynopsis = {
            "seawall invalidate [OPTIONS] CACHE KEY...",
            "       seawall invalidate [OPTIONS] CACHE --file FILE",
            "       seawall invalidate [OPTIONS] CACHE --all",
            "       seawall invalidate [OPTIONS] --tag TAG",
            "       seawall invalidate [OPTIONS] --table TABLE"
        })
final class InvalidateCommand extends Subcommand {
    /** Each part can have several spellings, and all their combinations are evicted. */
    private static final int MAX_COLUMNS = 6;

    @Parameters(index = "0", arity = "0..1", paramLabel = "CACHE", description = "The cache's name.")
    private @Nullable String cache;

    @Parameters(index = "1..*", paramLabel = "KEY", description = "Keys, as the application or Redis has them.")
    private List<String> keys = List.of();

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description =
                    "Read keys from a file: one a line, CSV, or a SQL client's table. With -, from standard input.")
    private @Nullable String file;

    @Option(
            names = "--column",
            paramLabel = "COLUMN",
            description =
                    "The file's column of keys: its header, or its number from 1. Repeat it for a key of several parts.")
    private List<String> columns = List.of();

    @Option(
            names = "--separator",
            paramLabel = "CHAR",
            description = "What is between the columns, if that is unclear.")
    private @Nullable Character separator;

    @Option(
            names = "--exact",
            description = "Take each line of the file, or each cell of --column, for a key, whatever it looks like.")
    private boolean exact;

    @Option(names = "--all", description = "Clear the whole cache.")
    private boolean all;

    @Option(names = "--tag", paramLabel = "TAG", description = "Evict what has this tag, in all caches.")
    private @Nullable String tag;

    @Option(
            names = "--table",
            paramLabel = "TABLE",
            description = "Evict what tracked caches have read from this table. Repeat it for more.")
    private List<String> tables = List.of();

    @Override
    Report run(Environment environment) throws InterruptedException {
        long ways = Stream.of(!keys.isEmpty(), file != null, all, tag != null, !tables.isEmpty())
                .filter(given -> given)
                .count();
        if (ways != 1 || (cache == null) == (tag == null && tables.isEmpty())) {
            throw badInput("Name a cache with its keys, with --file or with --all. Or give --tag or --table alone.");
        }
        if (keys.contains("-")) {
            throw badInput("For standard input, use --file -. If - is the key, give it in a file.");
        }
        checkFileOptions();
        List<List<String>> wanted = file == null ? keys.stream().map(List::of).toList() : read(file, environment.in());
        try (Session session = target.open(environment)) {
            Invalidator invalidator = new Invalidator(session);
            if (cache == null) {
                return tag == null ? invalidator.tables(tables) : invalidator.tag(tag);
            }
            return all ? invalidator.cache(cache) : invalidator.keys(cache, wanted);
        }
    }

    private void checkFileOptions() {
        if (file == null && (exact || !columns.isEmpty())) {
            throw badInput("--column and --exact need --file.");
        }
        if (separator != null && (columns.isEmpty() || "\"\r\n".indexOf(separator) >= 0)) {
            throw badInput("--separator needs --column, and cannot be a quote or a line end.");
        }
        if (columns.size() > MAX_COLUMNS) {
            throw badInput("A key can have at most " + MAX_COLUMNS + " columns.");
        }
    }

    private List<List<String>> read(String file, InputStream standardInput) {
        boolean piped = file.equals("-");
        try (InputStream in = piped ? standardInput : new FileInputStream(file)) {
            return new KeyFile(columns, separator, exact).read(in, piped ? "standard input" : file);
        } catch (IOException e) {
            throw badInput("Cannot read " + e.getMessage() + ".");
        }
    }
}
