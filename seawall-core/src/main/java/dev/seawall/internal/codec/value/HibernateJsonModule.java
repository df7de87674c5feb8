package dev.seawall.internal.codec.value;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.std.StdDelegatingSerializer;
import com.fasterxml.jackson.databind.type.CollectionType;
import com.fasterxml.jackson.databind.type.MapType;
import com.fasterxml.jackson.databind.util.StdConverter;

/** Makes Jackson write what is behind Hibernate's proxies and collections, and never load it. */
final class HibernateJsonModule extends SimpleModule {
    private static final long serialVersionUID = 1L;

    HibernateJsonModule() {
        setSerializerModifier(new LazyUnwrapper());
    }

    private static JsonSerializer<?> choose(BeanDescription bean, JsonSerializer<?> usual) {
        Class<?> type = bean.getBeanClass();
        if (HibernateObjects.isEnhanced(type)) {
            throw new UncacheableValueException(
                    type.getName() + " is enhanced by Hibernate, and JSON would pass its unloaded fields off as loaded."
                            + " Cache a record, or use the binary format.",
                    "codec");
        }
        return HibernateObjects.isLazy(type) ? new StdDelegatingSerializer(new Loaded(type)) : usual;
    }

    private static final class Loaded extends StdConverter<Object, Object> {
        private final HibernateObjects hibernate;

        Loaded(Class<?> type) {
            hibernate = HibernateObjects.of(type);
        }

        @Override
        public Object convert(Object lazy) {
            return hibernate.loaded(lazy);
        }
    }

    private static final class LazyUnwrapper extends BeanSerializerModifier {
        private static final long serialVersionUID = 1L;

        @Override
        public JsonSerializer<?> modifySerializer(
                SerializationConfig config, BeanDescription bean, JsonSerializer<?> usual) {
            return choose(bean, usual);
        }

        @Override
        public JsonSerializer<?> modifyCollectionSerializer(
                SerializationConfig config, CollectionType type, BeanDescription bean, JsonSerializer<?> usual) {
            return choose(bean, usual);
        }

        @Override
        public JsonSerializer<?> modifyMapSerializer(
                SerializationConfig config, MapType type, BeanDescription bean, JsonSerializer<?> usual) {
            return choose(bean, usual);
        }
    }
}
