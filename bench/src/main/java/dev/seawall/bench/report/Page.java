package dev.seawall.bench.report;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** One section of a Markdown page, between two comments that name it, and the charts beside that page. */
public final class Page {
    private static final String CHARTS = "charts";

    private final Path file;
    private final String opening;
    private final String closing;

    /** Fails now if the section is missing, and not after a long run. */
    public Page(Path file, String section) {
        this.file = file;
        this.opening = "<!-- bench: " + section + " -->\n";
        this.closing = "<!-- bench: end of " + section + " -->";
        if (!Files.isRegularFile(file)) {
            throw new IllegalArgumentException(
                    "There is no " + file + ". Run this at the top of the repository, or give --page.");
        }
        String text = read();
        if (!text.contains(opening) || text.indexOf(closing) < text.indexOf(opening)) {
            throw new IllegalArgumentException(file + " lacks the lines " + opening.strip() + " and " + closing);
        }
    }

    public void replaceSection(String markdown) {
        String text = read();
        write(
                file,
                text.substring(0, text.indexOf(opening)) + opening + "\n" + markdown.strip() + "\n\n"
                        + text.substring(text.indexOf(closing)));
    }

    /** Returns the Markdown that shows it. */
    public String addChart(String name, String description, String svg) {
        write(file.resolveSibling(CHARTS).resolve(name + ".svg"), svg);
        return "![" + description + "](" + CHARTS + "/" + name + ".svg)\n";
    }

    private String read() {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void write(Path path, String text) {
        try {
            Files.createDirectories(requireNonNull(path.toAbsolutePath().getParent()));
            Files.writeString(path, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return file.toString();
    }
}
