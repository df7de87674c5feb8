package dev.seawall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ImportsTest {
    private static final Pattern INTERNAL = Pattern.compile("dev\\.seawall\\.internal\\.([a-z.]+[A-Z]\\w*)");

    @Test
    void theCommandLineUsesOnlyTheFacadeAndWhatThatHandsOut() throws IOException {
        Set<String> used = new TreeSet<>();
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                INTERNAL.matcher(Files.readString(file)).results().forEach(name -> used.add(name.group(1)));
            }
        }

        assertThat(used)
                .containsOnly(
                        "admin.Admin", "admin.Namespace", "admin.StoredEntry", "redis.Deployment", "redis.Server");
    }
}
