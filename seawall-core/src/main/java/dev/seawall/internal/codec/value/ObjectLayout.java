package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Property;
import java.lang.reflect.Constructor;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;
import org.objenesis.strategy.StdInstantiatorStrategy;

/** A plain class: its fields, other than the transient ones. Instances keep their identity, so cycles survive. */
final class ObjectLayout implements Layout {
    private final List<Property> fields;
    private final List<Slot> slots;
    private final ObjectInstantiator<?> instantiator;
    private final @Nullable HibernateObjects enhancer;

    ObjectLayout(DeclaredType type, Schema schema) {
        // Scalars go first, so that an object has its id before a cycle puts it into a hash set.
        fields = Classes.open(type.raw()).stream()
                .filter(field -> !field.isTransient())
                .sorted(Comparator.comparing(
                        field -> Scalar.tagOf(type.typeOf(field).boxed()) < 0))
                .toList();
        slots = fields.stream().map(type::typeOf).map(schema::slot).toList();
        instantiator = instantiatorOf(type.raw());
        enhancer = HibernateObjects.isEnhanced(type.raw()) ? new HibernateObjects(type.raw()) : null;
    }

    /** Runs no constructor, which may count or log its instances, unless transient fields need their initial values. */
    static ObjectInstantiator<?> instantiatorOf(Class<?> type) {
        return Classes.properties(type).stream().anyMatch(Property::isTransient)
                ? constructorOf(type)
                : new StdInstantiatorStrategy().newInstantiatorOf(type);
    }

    /** Prefers the constructor without parameters. */
    static ObjectInstantiator<?> constructorOf(Class<?> type) {
        Constructor<?> constructor;
        try {
            constructor = type.getDeclaredConstructor();
        } catch (NoSuchMethodException e) {
            return new StdInstantiatorStrategy().newInstantiatorOf(type);
        }
        constructor.setAccessible(true);
        return () -> {
            try {
                return constructor.newInstance();
            } catch (ReflectiveOperationException e) {
                throw new UndecodableValueException("the constructor of " + type.getName() + " failed");
            }
        };
    }

    @Override
    public void write(Encoder encoder, Object value) {
        if (enhancer != null) {
            enhancer.checkAttributesLoaded(value, fields);
        }
        for (int i = 0; i < slots.size(); i++) {
            encoder.write(slots.get(i), fields.get(i).get(value));
        }
    }

    @Override
    public Object read(Decoder decoder) {
        Object object = instantiator.newInstance();
        decoder.register(object);
        for (int i = 0; i < slots.size(); i++) {
            fields.get(i).set(object, decoder.read(slots.get(i)));
        }
        return object;
    }

    @Override
    public List<Slot> slots() {
        return slots;
    }
}
