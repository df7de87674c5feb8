package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Property;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;

/** A plain class: its fields, other than the transient ones. Instances keep their identity, so cycles survive. */
final class ObjectLayout implements Layout {
    private final List<Property> fields;
    private final Slot[] slots;
    private final ObjectInstantiator<?> instantiator;
    private final @Nullable HibernateObjects enhancer;

    ObjectLayout(DeclaredType type, Schema schema) {
        // Scalars go first, so that an object has its id before a cycle puts it into a hash set.
        fields = Classes.stored(type.raw()).stream()
                .sorted(Comparator.comparing(
                        field -> Scalar.tagOf(type.typeOf(field).boxed()) < 0))
                .toList();
        slots = fields.stream().map(type::typeOf).map(schema::slot).toArray(Slot[]::new);
        instantiator = ObjectFactory.instantiatorOf(type.raw());
        enhancer = HibernateObjects.isEnhanced(type.raw()) ? new HibernateObjects(type.raw()) : null;
    }

    @Override
    public void write(Encoder encoder, Object value) {
        if (enhancer != null) {
            enhancer.checkAttributesLoaded(value, fields);
        }
        for (int i = 0; i < slots.length; i++) {
            encoder.write(slots[i], fields.get(i).get(value));
        }
    }

    @Override
    public Object read(Decoder decoder) {
        Object object = instantiator.newInstance();
        decoder.register(object);
        for (int i = 0; i < slots.length; i++) {
            fields.get(i).set(object, decoder.read(slots[i]));
        }
        return object;
    }

    @Override
    public List<Slot> slots() {
        return List.of(slots);
    }
}
