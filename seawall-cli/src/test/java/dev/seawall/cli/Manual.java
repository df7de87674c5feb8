package dev.seawall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Settings as the manual gives them, so that it and the command line cannot drift apart. */
final class Manual {
    private Manual() {}

    /** Returns the settings of the page on deploying, as a server's arguments. */
    static String[] settings(String... more) {
        Stream<String> recommended = block("operations/deploying.md", "redis.conf").stream()
                .flatMap(line -> Stream.of(("--" + line).split(" ", 2)))
                .map(word -> word.replace("\"", ""));
        return Stream.concat(recommended, Stream.of(more)).toArray(String[]::new);
    }

    /** Returns the rules of a page's ACL user, after its name and password. */
    static List<String> acl(String page) {
        return Stream.of(block(page, "users.acl").get(0).split(" ")).skip(4).toList();
    }

    static void addUser(RedisServer server, String name, String password, List<String> rules) {
        server.call(Stream.concat(Stream.of("ACL", "SETUSER", name, "reset", "on", ">" + password), rules.stream())
                .toArray(String[]::new));
    }

    private static List<String> block(String page, String title) {
        try {
            List<String> lines = Files.readAllLines(Path.of("../docs", page)).stream()
                    .dropWhile(line -> !line.equals("# " + title))
                    .skip(1)
                    .takeWhile(line -> !line.equals("```"))
                    .toList();
            assertThat(lines).isNotEmpty();
            return lines;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
