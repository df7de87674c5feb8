package dev.seawall.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Finds and runs the programs that are installed on this machine. */
final class Programs {
    private Programs() {}

    /** The system property {@code a.b}, or else the environment variable {@code A_B}. */
    static Optional<String> setting(String property) {
        String variable = property.toUpperCase(Locale.ROOT).replace('.', '_');
        return Stream.of(System.getProperty(property), System.getenv(variable))
                .filter(value -> value != null && !value.isBlank())
                .findFirst();
    }

    /** Resolves a path or a bare name, as a shell would. */
    static Optional<Path> find(String program) {
        Stream<Path> candidates = program.contains(File.separator)
                ? Stream.of(Path.of(program))
                : Stream.of(Objects.toString(System.getenv("PATH"), "").split(File.pathSeparator))
                        .map(directory -> Path.of(directory, program));
        return candidates
                .filter(path -> Files.isRegularFile(path) && Files.isExecutable(path))
                .map(Path::toAbsolutePath)
                .findFirst();
    }

    /** Runs a command to its end, and throws with its output if it fails. */
    static void run(Path directory, List<String> command) {
        String name = command.get(0);
        try {
            Path output = Files.createTempFile(directory, "output", ".log");
            Process process = new ProcessBuilder(command)
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            try {
                process.getOutputStream().close();
                if (!process.waitFor(Await.PATIENCE.toSeconds(), TimeUnit.SECONDS) || process.exitValue() != 0) {
                    throw new IllegalStateException(name + " failed:\n" + read(output));
                }
            } finally {
                process.destroyForcibly();
                Files.deleteIfExists(output);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot run " + name, e);
        } catch (InterruptedException e) {
            throw Await.interrupted(name, e);
        }
    }

    /** A program's output. Unlike {@link Files#readString}, this tolerates malformed text. */
    static String read(Path output) {
        try {
            return new String(Files.readAllBytes(output), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
