package dev.seawall.docs;

import static dev.seawall.docs.Page.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks the READMEs, the changelog and the notes for contributors at the top of the repository, and the pages under docs. */
class ManualTest {
    private static final Pattern VERSION =
            Pattern.compile("seawall-[\\w-]+(?:</artifactId>\\s*<version>|:)(\\d[\\w.-]*)");

    @Test
    void everyJavaExampleCompiles(@TempDir Path classes) throws IOException {
        List<String> errors = new ArrayList<>();
        for (Page page : pages()) {
            errors.addAll(page.compileErrors(Files.createTempDirectory(classes, "page")));
        }
        assertNone(errors.stream());
    }

    @Test
    void everyRelativeLinkResolves() throws IOException {
        assertNone(pages().stream().flatMap(page -> page.brokenLinks().stream()));
    }

    @Test
    void everyDependencyOnSeawallNamesThisVersion() throws IOException {
        String version = versionsIn(Files.readString(ROOT.resolve("pom.xml")))
                .findFirst()
                .orElseThrow();
        assertNone(pages().stream()
                .flatMap(page -> page.blocks().stream())
                .filter(block -> !versionsIn(block.text()).allMatch(version::equals))
                .map(block -> block.place() + ": the version is " + version));
    }

    @Test
    void theIndexListsEveryPage() throws IOException {
        Path index = ROOT.resolve("docs/README.md");
        String text = Files.readString(index);
        assertNone(pages().stream()
                .map(page -> ROOT.resolve(page.name()))
                .filter(file -> file.startsWith(index.getParent()) && !file.equals(index))
                .map(index.getParent()::relativize)
                .filter(link -> !text.contains("(" + link + ")"))
                .map(link -> "docs/README.md lacks " + link));
    }

    @Test
    void theChineseReadmeHasTheBlocksOfTheReadmeAndTheTutorial() {
        assertThat(textsOfBlocks("README.zh-CN.md"))
                .containsExactlyElementsOf(textsOfBlocks("README.md", "docs/tutorial.md"));
    }

    private static Stream<String> versionsIn(String text) {
        return VERSION.matcher(text).results().map(match -> match.group(1));
    }

    private static List<String> textsOfBlocks(String... pages) {
        return Stream.of(pages)
                .flatMap(name -> Page.ofManual(name).blocks().stream())
                .map(Page.Block::text)
                .toList();
    }

    private static void assertNone(Stream<String> problems) {
        List<String> found = problems.toList();
        assertThat(found).withFailMessage("%n%s", String.join("\n", found)).isEmpty();
    }

    private static List<Page> pages() throws IOException {
        try (Stream<Path> top = Files.list(ROOT);
                Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
            List<Page> pages = Stream.concat(
                            top.filter(
                                    file -> file.getFileName().toString().matches("(README|CONTRIBUTING|CHANGELOG).*")),
                            docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .map(file -> new Page(ROOT, file))
                    .toList();
            assertThat(pages).isNotEmpty();
            return pages;
        }
    }
}
