package dev.seawall.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The settings that the manual recommends, read from it so that the two cannot drift apart. */
public final class DeployingPage {
    private DeployingPage() {}

    /** Returns the words of each line in the block that opens with {@code # file}. */
    public static List<List<String>> directives(String file) {
        List<List<String>> directives = lines().dropWhile(line -> !line.equals("# " + file))
                .skip(1)
                .takeWhile(line -> !line.equals("```"))
                .map(line -> List.of(line.replace("\"\"", "").split(" ", -1)))
                .toList();
        assertThat(directives).as(file).isNotEmpty();
        return directives;
    }

    /** Returns the blocks as a server's command line. */
    public static String[] arguments(String... files) {
        return Stream.of(files)
                .flatMap(file -> directives(file).stream())
                .flatMap(words -> Stream.concat(
                        Stream.of("--" + words.get(0)), words.stream().skip(1)))
                .toArray(String[]::new);
    }

    /** Returns what follows {@code ACL SETUSER shop}, with the additions that the named rows of the table ask for. */
    public static List<String> aclRules(String... rows) {
        Stream<String> additions = Stream.of(rows)
                .map(row -> lines().filter(line -> line.startsWith("| " + row + " | `+"))
                        .findFirst()
                        .orElseThrow())
                .flatMap(line -> Stream.of(line.replaceAll(".*\\| `(.*)` \\|", "$1")
                        .replace("\\", "")
                        .split(" ", -1)));
        return Stream.concat(directives("users.acl").get(0).stream().skip(2), additions)
                .toList();
    }

    private static Stream<String> lines() {
        try {
            return Files.readAllLines(Path.of("../docs/operations/deploying.md")).stream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
