package dev.seawall.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The files that other modules have packaged. */
final class Built {
    private Built() {}

    /** A build that stops before packaging has none, so there the test is reported as skipped. In CI it must run. */
    static Path file(String module, String namePattern) throws IOException {
        try (Stream<Path> files = Files.list(Path.of("..", module, "target"))) {
            List<Path> found = files.filter(
                            file -> file.getFileName().toString().matches(namePattern))
                    .toList();
            assumeTrue(!found.isEmpty() || System.getenv("CI") != null, module + " is not packaged. Run: mvn verify");
            assertThat(found).as("%s of %s", namePattern, module).hasSize(1);
            return found.get(0);
        }
    }
}
