package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Property;
import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;

/**
 * A record or a plain class whose fields each carry their name and type. A field that was not stored keeps its default,
 * one that the class lacks is skipped, and one of another type is an error.
 */
final class FieldNameLayout implements Layout {
    private record Field(Property property, Slot slot, String signature) {}

    private final Class<?> owner;
    private final Map<String, Field> fields = new LinkedHashMap<>();
    private final Function<Map<String, @Nullable Object>, Object> factory;

    FieldNameLayout(DeclaredType type, Schema schema) {
        owner = type.raw();
        for (Property property : Classes.readable(owner)) {
            DeclaredType fieldType = type.typeOf(property);
            if (property.isTransient()) {
                checkHoldsNoContents(property);
                continue;
            }
            Field field = new Field(property, schema.slot(fieldType), DurableFormat.signatureOf(fieldType));
            if (fields.put(property.name(), field) != null) {
                throw new UncacheableValueException(property + " hides a field of a superclass. Rename one of them.");
            }
        }
        if (owner.isRecord()) {
            Constructor<?> constructor = Classes.canonicalConstructor(owner);
            factory = values -> construct(constructor, values);
        } else {
            ObjectInstantiator<?> instantiator = ObjectFactory.constructorOf(owner);
            factory = values -> {
                Object object = instantiator.newInstance();
                values.forEach((name, value) ->
                        Objects.requireNonNull(fields.get(name)).property().set(object, value));
                return object;
            };
        }
    }

    private void checkHoldsNoContents(Property field) {
        if (Elements.isCollectionOrMap(owner)
                || SerialHooks.declaredBy(field.field().getDeclaringClass())
                        .anyMatch(hook -> hook.startsWith("write"))) {
            throw UncacheableValueException.unencodable(
                    owner, "it keeps its contents in the transient field " + field.name());
        }
    }

    @Override
    public void write(Encoder encoder, Object value) {
        encoder.output.writeVarInt(fields.size(), true);
        fields.forEach((name, field) -> {
            encoder.output.writeString(name);
            encoder.output.writeString(field.signature());
            encoder.writeSkippable(field.slot(), field.property().get(value));
        });
    }

    @Override
    public Object read(Decoder decoder) {
        Map<String, @Nullable Object> values = new HashMap<>();
        int stored = decoder.readCount();
        for (int left = stored; left > 0; left--) {
            String name = decoder.input.readString();
            String signature = decoder.input.readString();
            Field field = fields.get(name);
            if (field == null) {
                decoder.skip(owner.getSimpleName() + "." + name);
            } else if (field.signature().equals(signature)) {
                values.put(name, decoder.readSkippable(field.slot()));
            } else {
                throw new UndecodableValueException(
                        field.property() + " was stored as " + signature + " and is now " + field.signature());
            }
        }
        checkSameClass(values.size(), stored - values.size(), decoder.isAtRoot());
        return factory.apply(values);
    }

    /**
     * Classes may be renamed, so their names are not stored. But one that has both gained and lost fields, and kept no more
     * than that, is another class. The whole value is given more room, since the application chose its class just now.
     */
    private void checkSameClass(int kept, int lost, boolean isRoot) {
        int gained = fields.size() - kept;
        if (gained > 0 && lost > 0 && kept <= (isRoot ? 0 : Math.max(gained, lost))) {
            throw new UndecodableValueException("it holds the fields of another class than " + owner.getName());
        }
    }

    private Object construct(Constructor<?> constructor, Map<String, @Nullable Object> values) {
        Object[] arguments = fields.values().stream()
                .map(Field::property)
                .map(component -> values.getOrDefault(component.name(), defaultOf(component)))
                .toArray();
        return ObjectFactory.construct(constructor, arguments);
    }

    private static @Nullable Object defaultOf(Property component) {
        return component.field().getType() == Optional.class ? Optional.empty() : component.defaultValue();
    }

    @Override
    public List<Slot> slots() {
        return fields.values().stream().map(Field::slot).toList();
    }
}
