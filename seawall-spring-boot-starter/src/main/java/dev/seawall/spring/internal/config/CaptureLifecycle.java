package dev.seawall.spring.internal.config;

import dev.seawall.Seawall;
import dev.seawall.cdc.CaptureMetrics;
import dev.seawall.cdc.ChangeCapture;
import dev.seawall.cdc.TableMapping;
import dev.seawall.spring.CaptureProperties;
import dev.seawall.spring.internal.sql.SqlTrackingAutoConfiguration;
import dev.seawall.sql.TrackedDataSource;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Runs change capture while the context runs, so that it starts after the migrations and ends before its node. */
public final class CaptureLifecycle implements SmartLifecycle {
    private static final String PREFIX = "seawall.capture.";

    private final CaptureProperties properties;
    private final ApplicationContext context;
    private volatile @Nullable ChangeCapture running;

    public CaptureLifecycle(CaptureProperties properties, ApplicationContext context) {
        this.properties = properties;
        this.context = context;
    }

    @Override
    public void start() {
        ChangeCapture.Builder builder = builder();
        setDatabase(builder);
        new Property<>(PREFIX + "lease", properties.lease()).applyTo(builder::lease);
        properties
                .connectionSettings()
                .forEach((setting, value) -> new Property<>(PREFIX + "connection-settings." + setting, value)
                        .applyInSecret(secret -> builder.connectionSetting(setting, secret)));
        List<TableMapping> mappings =
                context.getBeanProvider(TableMapping.class).orderedStream().toList();
        mappings.forEach(builder::map);
        if (context.getBeanNamesForType(SqlTrackingAutoConfiguration.class).length > 0
                || properties.dataSource() != null) {
            builder.track(tracked());
        } else if (mappings.isEmpty()) {
            throw new InvalidConfigurationPropertyValueException(
                    PREFIX + "name",
                    properties.name(),
                    "Change capture has nothing to invalidate. Set track-sql on a cache, or declare TableMapping beans.");
        }
        ChangeCapture capture = builder.start();
        running = capture;
        if (ClassUtils.isPresent("io.micrometer.core.instrument.MeterRegistry", context.getClassLoader())) {
            Meters.bind(capture, context);
        }
    }

    @Override
    public void stop() {
        ChangeCapture capture = running;
        running = null;
        if (capture != null) {
            capture.close();
        }
    }

    @Override
    public boolean isRunning() {
        return running != null;
    }

    /** After the node, and before the web server, so that a database which is not set up stops the start first. */
    @Override
    public int getPhase() {
        return 0;
    }

    private ChangeCapture.Builder builder() {
        Seawall node = context.getBean(Seawall.class);
        try {
            return ChangeCapture.builder(node, Objects.toString(properties.name(), ""));
        } catch (IllegalArgumentException refusal) {
            throw new InvalidConfigurationPropertyValueException(
                    PREFIX + "name", properties.name(), refusal.getMessage());
        }
    }

    /** The application's own password goes to no other server than its own, and with no other user. */
    private void setDatabase(ChangeCapture.Builder builder) {
        Environment environment = context.getEnvironment();
        boolean ownUser = properties.url() != null || properties.username() != null;
        String user = ownUser ? properties.username() : environment.getProperty("spring.datasource.username");
        String password = ownUser ? properties.password() : environment.getProperty("spring.datasource.password");
        Property<String> url = new Property<>(PREFIX + "url", properties.url())
                .or(new Property<>("spring.datasource.url", environment.getProperty("spring.datasource.url")));
        if (url.value() == null) {
            throw new InvalidConfigurationPropertyValueException(
                    PREFIX + "url", null, "Change capture needs this or spring.datasource.url.");
        }
        url.applyInSecret(
                user == null
                        ? builder::database
                        : given -> builder.database(given, user, Objects.toString(password, "")));
    }

    private TrackedDataSource tracked() {
        String name = properties.dataSource();
        DataSource bean = name == null
                ? context.getBeanProvider(DataSource.class).getIfUnique()
                : context.getBean(name, DataSource.class);
        try {
            if (bean != null && !bean.isWrapperFor(TrackedDataSource.class)) {
                // A bean that delegates is tracked only once it has shown that its connections are no other bean's.
                bean.getConnection().close();
            }
            if (bean != null && bean.isWrapperFor(TrackedDataSource.class)) {
                return bean.unwrap(TrackedDataSource.class);
            }
        } catch (SQLException e) {
            throw new IllegalStateException("Change capture cannot use the DataSource: " + e.getMessage(), e);
        }
        throw new InvalidConfigurationPropertyValueException(
                PREFIX + "data-source", name, "Name the tracked DataSource bean of the captured database.");
    }

    /** Apart, since Micrometer may be missing. */
    private static final class Meters {
        static void bind(ChangeCapture capture, ApplicationContext context) {
            context.getBeanProvider(MeterRegistry.class).ifUnique(new CaptureMetrics(capture)::bindTo);
        }
    }
}
