package dev.seawall.bench.report;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.bench.contender.Spring4;
import dev.seawall.bench.measure.Jvm;
import dev.seawall.bench.measure.RedisInfo;
import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Describes the hardware and the software of a run. */
public final class Machine {
    private static final Path CPU_INFO = Path.of("/proc/cpuinfo");
    private static final Pattern JAR = Pattern.compile("-(\\d[\\w.]*?)(?:\\.RELEASE|\\.Final)?\\.jar$");

    private Machine() {}

    public static String hardware() {
        return String.format(
                Locale.ROOT,
                "%d cores (%s), %.0f GiB, %s",
                Runtime.getRuntime().availableProcessors(),
                processor(),
                Jvm.machineMemory() / Math.pow(2, 30),
                System.getProperty("os.name"));
    }

    public static String software() {
        try (RedisServer redis = RedisServer.start()) {
            return String.join(
                    ", ",
                    "JDK " + System.getProperty("java.version"),
                    "Redis " + RedisInfo.of(redis).text("redis_version"),
                    "Lettuce " + versionOf(io.lettuce.core.RedisClient.class),
                    "Netty " + versionOf(io.netty.channel.Channel.class),
                    "Caffeine " + versionOf(Caffeine.class),
                    "Spring Data Redis " + versionOf(org.springframework.data.redis.cache.RedisCache.class) + " and "
                            + versionOf(Spring4.twinOf(org.springframework.data.redis.cache.RedisCache.class))
                            + " (on Lettuce " + versionOf(Spring4.twinOf(io.lettuce.core.RedisClient.class)) + ")",
                    "JetCache " + versionOf(com.alicp.jetcache.CacheManager.class),
                    "Redisson " + versionOf(org.redisson.Redisson.class) + " with its Spring cache "
                            + versionOf(org.redisson.spring.cache.RedissonCache.class),
                    "Fory " + versionOf(org.apache.fory.Fory.class));
        }
    }

    private static String processor() {
        String architecture = System.getProperty("os.arch");
        try (Stream<String> lines = Files.lines(CPU_INFO)) {
            return lines.filter(line -> line.startsWith("model name"))
                    .map(line -> line.substring(line.indexOf(':') + 1).strip())
                    .findFirst()
                    .orElse(architecture);
        } catch (IOException notLinux) {
            return architecture;
        }
    }

    /** From the name of its jar, since not every manifest has a version. */
    private static String versionOf(Class<?> type) {
        Matcher jar = JAR.matcher(
                type.getProtectionDomain().getCodeSource().getLocation().getPath());
        return jar.find() ? jar.group(1) : "of an unknown version";
    }
}
