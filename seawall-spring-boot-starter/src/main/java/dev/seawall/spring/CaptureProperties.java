package dev.seawall.spring;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties under {@code seawall.capture}, which need {@code seawall-cdc}.
 *
 * @param name Turns change capture on. It names the lock, the position, and PostgreSQL's slot and publication, so each
 *     fleet on one database server needs its own.
 * @param url JDBC URL of the primary, with one host and no pooler. Defaults to that of spring.datasource.
 * @param username User that reads the log. Defaults to that of spring.datasource, unless the URL is set.
 * @param password Password of that user.
 * @param dataSource Name of the DataSource bean whose tracked entries follow the log. Defaults to the only or the primary
 *     one, if that is tracked.
 * @param lease How long the other nodes wait for a capturing node that has died. Defaults to 5 seconds.
 * @param connectionSettings Debezium's settings that begin with database.ssl or driver.
 */
public record CaptureProperties(
        @Nullable String name,
        @Nullable String url,
        @Nullable String username,
        @Nullable String password,
        @Nullable String dataSource,
        @Nullable Duration lease,
        @DefaultValue Map<String, String> connectionSettings) {
    /** Leaves out what can hold a password. */
    @Override
    public String toString() {
        return "CaptureProperties[name=" + name + "]";
    }
}
