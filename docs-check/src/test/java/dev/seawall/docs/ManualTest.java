package dev.seawall.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks the READMEs and the notes for contributors at the top of the repository, and the pages under docs. */
class ManualTest {
    private static final Path ROOT = Path.of("").toAbsolutePath().getParent();

    @Test
    void everyJavaExampleCompiles(@TempDir Path classes) throws IOException {
        assertNone(pages().stream().flatMap(page -> page.compileErrors(classes).stream()));
    }

    @Test
    void everyRelativeLinkResolves() throws IOException {
        assertNone(pages().stream().flatMap(page -> page.brokenLinks().stream()));
    }

    private static void assertNone(Stream<String> problems) {
        List<String> found = problems.toList();
        assertThat(found).withFailMessage("%n%s", String.join("\n", found)).isEmpty();
    }

    private static List<Page> pages() throws IOException {
        try (Stream<Path> top = Files.list(ROOT);
                Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
            List<Page> pages = Stream.concat(
                            top.filter(file -> file.getFileName().toString().matches("(README|CONTRIBUTING).*")), docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .map(file -> new Page(ROOT, file))
                    .toList();
            assertThat(pages).isNotEmpty();
            return pages;
        }
    }
}
