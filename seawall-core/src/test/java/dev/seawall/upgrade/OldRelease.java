package dev.seawall.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The core of 0.1.0, compiled from git history against today's libraries, in a class loader of its own. */
final class OldRelease {
    private static final String COMMIT = "7f084fd7a55c80a899492cfc5259970c0b85d827";
    private static final Path PEER_SOURCES = Path.of("src/test/java/dev/seawall/upgrade");

    private static ClassLoader loader;

    private OldRelease() {}

    static Peer start(String uri) {
        try {
            return loader().loadClass(ApiPeer.class.getName())
                    .asSubclass(Peer.class)
                    .getConstructor(String.class)
                    .newInstance(uri);
        } catch (ReflectiveOperationException | IOException e) {
            throw new IllegalStateException("Could not start a node of 0.1.0", e);
        }
    }

    private static synchronized ClassLoader loader() throws IOException {
        if (loader == null) {
            requireHistory();
            Path directory = Path.of("target", "0.1.0");
            unpack(directory);
            // Beside the scripts, which the classes look up by their own paths.
            Path classes = directory.resolve("resources");
            compile(directory.resolve("java"), classes);
            loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, new LibrariesOnly());
        }
        return loader;
    }

    /** A source archive has no history, so there the tests are reported as skipped. In CI they must run. */
    private static void requireHistory() {
        boolean found;
        try {
            found = git("cat-file", "-e", COMMIT).onExit().join().exitValue() == 0;
        } catch (IOException noGit) {
            found = false;
        }
        String problem = "The commit of 0.1.0 is not in this checkout. Run: git fetch origin " + COMMIT;
        assumeTrue(found || System.getenv("CI") != null, problem);
        assertThat(found).withFailMessage(problem).isTrue();
    }

    private static void unpack(Path directory) throws IOException {
        Process archive = git("archive", "--format=zip", COMMIT + ":seawall-core/src/main");
        try (ZipInputStream zip = new ZipInputStream(archive.getInputStream())) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                if (!entry.isDirectory() && !entry.getName().endsWith("module-info.java")) {
                    Path file = directory.resolve(entry.getName());
                    Files.createDirectories(file.getParent());
                    Files.copy(zip, file, StandardCopyOption.REPLACE_EXISTING);
                }
            }
        }
    }

    private static Process git(String... arguments) throws IOException {
        return new ProcessBuilder(Stream.concat(Stream.of("git", "-C", ".."), Stream.of(arguments))
                        .toList())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    private static void compile(Path sources, Path classes) throws IOException {
        String libraries = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> entry.endsWith(".jar"))
                .collect(Collectors.joining(File.pathSeparator));
        // In a JVM that is tuned for a short life, javac takes a fraction of the time that it would in this one.
        String javac = Path.of(System.getProperty("java.home"), "bin", "javac").toString();
        List<String> command = new ArrayList<>(List.of(javac, "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"));
        command.addAll(
                List.of("-proc:none", "-nowarn", "-encoding", "UTF-8", "-cp", libraries, "-d", classes.toString()));
        try (Stream<Path> files = Files.walk(sources)) {
            files.filter(Files::isRegularFile).forEach(file -> command.add(file.toString()));
        }
        command.add(PEER_SOURCES.resolve("Peer.java").toString());
        command.add(PEER_SOURCES.resolve("ApiPeer.java").toString());
        Process compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
        assertThat(compiler.onExit().join().exitValue())
                .as("javac:%n%s", output)
                .isZero();
    }

    /** Hides today's classes and scripts from the old node. It shares only {@link Peer} and the libraries. */
    private static final class LibrariesOnly extends ClassLoader {
        LibrariesOnly() {
            super(OldRelease.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("dev.seawall.") && !name.startsWith(Peer.class.getName())) {
                throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
        }

        @Override
        public URL getResource(String name) {
            return name.startsWith("dev/seawall/") ? null : super.getResource(name);
        }
    }
}
