package dev.seawall.cli;

import static dev.seawall.cli.output.CommandException.badInput;
import static java.util.Objects.requireNonNull;

import dev.seawall.cli.entry.Invalidator;
import dev.seawall.cli.entry.KeyFile;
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
        description = "Evict keys, a tag or a cache, on every node.",
        customSynopsis = {
            "seawall invalidate [OPTIONS] CACHE KEY...",
            "       seawall invalidate [OPTIONS] CACHE --file FILE",
            "       seawall invalidate [OPTIONS] CACHE --all",
            "       seawall invalidate [OPTIONS] --tag TAG"
        })
final class InvalidateCommand extends Subcommand {
    @Parameters(index = "0", arity = "0..1", paramLabel = "CACHE", description = "The cache's name.")
    private @Nullable String cache;

    @Parameters(index = "1..*", paramLabel = "KEY", description = "Keys, as the application or Redis has them.")
    private List<String> keys = List.of();

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Read keys from a file, one a line. With -, from standard input.")
    private @Nullable String file;

    @Option(names = "--all", description = "Clear the whole cache.")
    private boolean all;

    @Option(names = "--tag", paramLabel = "TAG", description = "Evict what has this tag, in all caches.")
    private @Nullable String tag;

    @Override
    Report run(Environment environment) throws InterruptedException {
        long ways = Stream.of(!keys.isEmpty(), file != null, all, tag != null)
                .filter(given -> given)
                .count();
        if (ways != 1 || (cache == null) == (tag == null)) {
            throw badInput("Name a cache with its keys, with --file or with --all. Or give --tag alone.");
        }
        if (keys.contains("-")) {
            throw badInput("For standard input, use --file -. If - is the key, give it in a file.");
        }
        List<String> wanted = file == null ? keys : read(file, environment.in());
        try (Session session = target.open(environment)) {
            Invalidator invalidator = new Invalidator(session);
            if (cache == null) {
                return invalidator.tag(requireNonNull(tag));
            }
            return all ? invalidator.cache(cache) : invalidator.keys(cache, wanted);
        }
    }

    private static List<String> read(String file, InputStream standardInput) {
        boolean piped = file.equals("-");
        try (InputStream in = piped ? standardInput : new FileInputStream(file)) {
            return KeyFile.read(in, piped ? "standard input" : file);
        } catch (IOException e) {
            throw badInput("Cannot read " + e.getMessage() + ".");
        }
    }
}
