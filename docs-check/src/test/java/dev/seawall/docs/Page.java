package dev.seawall.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Paragraph;
import org.commonmark.node.Text;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/** A Markdown file. Each problem that it reports opens with {@code file:line}. */
final class Page {
    static final Path ROOT = Path.of("").toAbsolutePath().getParent();

    private static final Parser MARKDOWN = Parser.builder()
            .includeSourceSpans(IncludeSourceSpans.BLOCKS_AND_INLINES)
            .build();
    private static final Pattern EXTERNAL = Pattern.compile("^([a-zA-Z][\\w+.-]*:|//)");

    private final Path root;
    private final Path file;
    private final Node document;

    Page(Path root, Path file) {
        this.root = root;
        this.file = file;
        try {
            document = MARKDOWN.parse(Files.readString(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A fenced block. Its {@code file} is the code that ends the paragraph before it, as in "Create `pom.xml`:". */
    record Block(String place, String language, String text, Optional<String> file) {}

    static Page ofManual(String name) {
        return new Page(ROOT, ROOT.resolve(name));
    }

    String name() {
        return root.relativize(file).toString();
    }

    List<Block> blocks() {
        return all(FencedCodeBlock.class, document)
                .map(block ->
                        new Block(name() + ":" + lineOf(block), block.getInfo(), block.getLiteral(), fileOf(block)))
                .toList();
    }

    private static Optional<String> fileOf(Node block) {
        return block.getPrevious() instanceof Paragraph paragraph
                        && paragraph.getLastChild() instanceof Text end
                        && end.getLiteral().equals(":")
                        && end.getPrevious() instanceof Code name
                ? Optional.of(name.getLiteral())
                : Optional.empty();
    }

    /** A block can use the classes of those before it, so give each page a directory of its own. */
    List<String> compileErrors(Path classes) {
        return all(FencedCodeBlock.class, document)
                .filter(block -> block.getInfo().matches("(?i)java(\\s.*)?"))
                .flatMap(block -> new Example(block.getLiteral())
                        .compileTo(classes).stream()
                                .map(error -> problem(lineOf(block) + error.line(), error.message())))
                .toList();
    }

    List<String> brokenLinks() {
        return Stream.concat(
                        all(Link.class, document).flatMap(link -> check(link, link.getDestination())),
                        all(Image.class, document).flatMap(image -> check(image, image.getDestination())))
                .toList();
    }

    private Stream<String> check(Node link, String destination) {
        return EXTERNAL.matcher(destination).find() || resolves(destination)
                ? Stream.empty()
                : Stream.of(problem(lineOf(link), "broken link to " + destination));
    }

    private boolean resolves(String destination) {
        URI uri;
        try {
            uri = new URI(destination);
        } catch (URISyntaxException e) {
            return false;
        }
        String path = uri.getPath();
        Path target = path.isEmpty()
                ? file
                : path.startsWith("/") ? root.resolve(path.substring(1)) : file.resolveSibling(path);
        if (!Files.exists(target) || !target.normalize().startsWith(root)) {
            return false;
        }
        return uri.getFragment() == null
                || !target.toString().endsWith(".md")
                || new Page(root, target).anchors().contains(uri.getFragment());
    }

    /** As GitHub makes them from headings. */
    private Set<String> anchors() {
        Set<String> anchors = new HashSet<>();
        for (Heading heading : all(Heading.class, document).toList()) {
            String slug = textOf(heading)
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\p{N}_ -]", "")
                    .replace(' ', '-');
            String anchor = slug;
            for (int repeat = 1; !anchors.add(anchor); repeat++) {
                anchor = slug + "-" + repeat;
            }
        }
        return anchors;
    }

    private static String textOf(Heading heading) {
        return all(Node.class, heading)
                .map(node -> node instanceof Text text
                        ? text.getLiteral()
                        : node instanceof Code code ? code.getLiteral() : "")
                .collect(Collectors.joining());
    }

    private static <T> Stream<T> all(Class<T> type, Node node) {
        return Stream.concat(
                Stream.of(node).filter(type::isInstance).map(type::cast),
                Stream.iterate(node.getFirstChild(), Objects::nonNull, Node::getNext)
                        .flatMap(child -> all(type, child)));
    }

    private static int lineOf(Node node) {
        return node.getSourceSpans().get(0).getLineIndex() + 1;
    }

    private String problem(long line, String message) {
        return name() + ":" + line + ": " + message;
    }
}
