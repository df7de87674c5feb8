package dev.seawall.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.Version;
import java.util.List;
import org.junit.jupiter.api.Test;

/** This module has no BOM for Netty, so it resolves what a user without Spring Boot does. */
class NettyVersionTest {
    @Test
    void everyPartOfNettyHasTheFixesThatLettucesOwnLacks() {
        List<String> versions = Version.identify().values().stream()
                .map(Version::artifactVersion)
                .distinct()
                .toList();

        assertThat(versions).hasSize(1);
        assertThat(Runtime.Version.parse(versions.get(0).replace(".Final", "")))
                .isGreaterThanOrEqualTo(Runtime.Version.parse("4.1.137"));
    }
}
