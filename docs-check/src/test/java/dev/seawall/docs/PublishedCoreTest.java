package dev.seawall.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** Gradle refuses either artifact of lz4-java beside the other, and Kafka brings one. So Seawall must bring neither. */
class PublishedCoreTest {
    @Test
    void thePomNamesNoLz4() throws IOException {
        String pom = Files.readString(Built.file("seawall-core", "published-pom\\.xml"));
        assertThat(pom).contains("<artifactId>kryo</artifactId>").doesNotContain("<artifactId>lz4-java</artifactId>");
    }

    @Test
    void theJarHasTheCodecUnderAnotherNameWithItsLicence() throws IOException {
        try (ZipFile jar = new ZipFile(Built.file("seawall-core", "seawall-core-[\\d.]+(-SNAPSHOT)?\\.jar")
                .toFile())) {
            assertThat(jar.stream().map(ZipEntry::getName))
                    .contains(
                            "dev/seawall/internal/shaded/lz4/LZ4JavaSafeCompressor.class",
                            "dev/seawall/internal/shaded/lz4/LZ4JavaSafeSafeDecompressor.class")
                    .noneMatch(name -> name.startsWith("net/jpountz"));
            assertThat(textOf(jar, "dev/seawall/internal/codec/value/Compression.class"))
                    .contains("dev/seawall/internal/shaded/lz4")
                    .doesNotContain("net/jpountz");
            assertThat(textOf(jar, "META-INF/LICENSE")).contains("Apache License", "Version 2.0");
            assertThat(textOf(jar, "META-INF/NOTICE")).contains("lz4-java");
        }
    }

    private static String textOf(ZipFile jar, String name) throws IOException {
        return new String(jar.getInputStream(jar.getEntry(name)).readAllBytes(), UTF_8);
    }
}
