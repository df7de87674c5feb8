package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.Formats.roundTrip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.Codec;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.boot.registry.BootstrapServiceRegistryBuilder;
import org.hibernate.bytecode.enhance.spi.DefaultEnhancementContext;
import org.hibernate.bytecode.internal.bytebuddy.BytecodeProviderImpl;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.Test;

/** With bytecode enhancement there is no proxy to notice: an unloaded field simply keeps its initial value. */
class EnhancedEntityTest {
    private static final class EnhancingLoader extends ClassLoader {
        Class<?> enhance(Class<?> entity) throws IOException {
            try (InputStream original = entity.getResourceAsStream(entity.getSimpleName() + ".class")) {
                byte[] bytes = new BytecodeProviderImpl()
                        .getEnhancer(new DefaultEnhancementContext())
                        .enhance(entity.getName(), original.readAllBytes());
                return defineClass(entity.getName(), bytes, 0, bytes.length);
            }
        }
    }

    @Test
    void anEntityIsCachedOnlyOnceItsLazyFieldsAreLoaded() throws Exception {
        Class<?> type = new EnhancingLoader().enhance(Article.class);
        ValueFormat<Object> format = Formats.allowing(type);
        Object stored = type.getConstructor().newInstance();
        type.getField("body").set(stored, "text");
        try (SessionFactory database = new Configuration(new BootstrapServiceRegistryBuilder()
                                .applyClassLoader(type.getClassLoader())
                                .build())
                        .addAnnotatedClass(type)
                        .setProperty("hibernate.connection.url", "jdbc:h2:mem:enhanced")
                        .setProperty("hibernate.hbm2ddl.auto", "create-drop")
                        .buildSessionFactory();
                Session session = database.openSession()) {
            database.inTransaction(writer -> writer.persist(stored));
            Object article = session.find(type, 0L);
            assertThatThrownBy(() -> format.encode(article))
                    .isInstanceOf(UncacheableValueException.class)
                    .hasMessageContaining("Article.body");
            assertThat(Hibernate.isPropertyInitialized(article, "body")).isFalse();

            type.getMethod("body").invoke(article);
            assertThat(type.getMethod("body").invoke(roundTrip(format, article)))
                    .isEqualTo("text");
        }
    }

    @Test
    void jsonRefusesAnEnhancedEntity() throws Exception {
        Object article =
                new EnhancingLoader().enhance(Article.class).getConstructor().newInstance();
        ValueFormat<Object> json = ValueFormat.of(Object.class, Codec.json(Object.class), ValueSettings.defaults());
        assertThatThrownBy(() -> json.encode(List.of(article)))
                .isInstanceOf(UncacheableValueException.class)
                .hasMessageContaining("enhanced");
    }
}
