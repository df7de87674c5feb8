package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Property;
import dev.seawall.internal.codec.value.Template.Part;
import dev.seawall.internal.codec.value.Template.Recipe;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;

/**
 * Makes {@link Template}s from decoded values. It covers plain classes, records, arrays, dates and the JDK's containers,
 * with cycles. A value that holds anything else gets no template, and is decoded for each caller. Thread-safe.
 */
final class DeepCopier {
    /** Tracing takes several times the stack that decoding does, so a deeper value is left to that. */
    private static final int MAX_DEPTH = 32;

    /** A part and its recipe. */
    private static final int PER_MUTABLE_PART = HeapSize.shallow(Part.class) + HeapSize.ofObject(4, 0);

    /** The classes whose subclasses are cloned, as long as they override none of the methods that a clone needs. */
    private static final Map<Class<?>, UnaryOperator<Object>> CLONED = Map.of(
            ArrayList.class, list -> ((ArrayList<?>) list).clone(),
            LinkedHashMap.class, map -> ((LinkedHashMap<?, ?>) map).clone(),
            EnumMap.class, map -> ((EnumMap<?, ?>) map).clone());

    private static final Set<String> NEEDED_BY_A_CLONE = Set.of("clone", "replaceAll", "keySet", "entrySet", "size");

    /** Makes the recipes for the instances of one class. Returns null for one that cannot be copied. */
    private interface Tracer {
        @Nullable
        Recipe recipeFor(Tracing tracing, Object value);
    }

    private final Immutability immutability;
    private final Map<Class<?>, Tracer> tracers = new ConcurrentHashMap<>();

    DeepCopier(Immutability immutability) {
        this.immutability = immutability;
    }

    /** Takes a value that the default codec has just decoded from these bytes. */
    @Nullable
    Template templateOf(Object value, byte[] plain) {
        Tracing tracing = new Tracing(Envelope.wraps(plain));
        Object root = tracing.trace(value);
        return tracing.failed || root == null
                ? null
                : new Template(root, tracing.shared, HeapSize.of(value, plain.length) + tracing.weight);
    }

    private static Tracer tracerOf(Class<?> type) {
        if (type == ArrayList.class) {
            return (tracing, list) -> Template.ofArrayList(tracing.traceAll(Elements.toArray(list)));
        }
        if (type.isArray()) {
            return Tracing::array;
        }
        if (Classes.isJdk(type) && Date.class.isAssignableFrom(type)) {
            return (tracing, date) -> Template.ofLeaf(((Date) date)::clone);
        }
        if (EnumSet.class.isAssignableFrom(type)) {
            return (tracing, set) -> Template.ofLeaf(((EnumSet<?>) set)::clone);
        }
        if (ViewLayout.kindOf(type) >= 0) {
            return Tracing::view;
        }
        if (type.isRecord() && Classes.whyOpaque(type).isEmpty()) {
            Constructor<?> constructor = Classes.canonicalConstructor(type);
            return (tracing, record) -> tracing.built(
                    valuesOf(Classes.readable(type), record), copies -> ObjectFactory.construct(constructor, copies));
        }
        if (Classes.whyOpaque(type).isEmpty()) {
            ObjectInstantiator<?> instantiator = ObjectFactory.instantiatorOf(type);
            FieldCopier fields = FieldCopier.of(type);
            return (tracing, object) -> tracing.object(object, instantiator.newInstance(), instantiator, fields);
        }
        Optional<Container> container = Container.exactly(type, DeclaredType.of(Object.class));
        if (container.isPresent()) {
            return (tracing, value) -> tracing.container(value, container.get());
        }
        UnaryOperator<Object> cloner = CLONED.get(Classes.jdkBaseOf(type));
        boolean clonesPlainly =
                Classes.readable(type).size() == Classes.properties(type).size()
                        && Classes.ownHierarchy(type)
                                .flatMap(owner -> Stream.of(owner.getDeclaredMethods()))
                                .noneMatch(method -> NEEDED_BY_A_CLONE.contains(method.getName()));
        FieldCopier fields = cloner != null && clonesPlainly ? FieldCopier.of(type) : null;
        return (tracing, value) -> cloner == null || fields == null ? null : tracing.cloned(value, cloner, fields);
    }

    private static @Nullable Object[] valuesOf(List<Property> fields, Object owner) {
        return fields.stream().map(field -> field.get(owner)).toArray();
    }

    /** The state of making one template. It changes nothing in the value, where a constructor may have put anything. */
    private final class Tracing {
        private final IdentityHashMap<Object, Part> seen = new IdentityHashMap<>();
        private final boolean hasSerializedParts;
        private boolean failed;

        /** How much more heap the template takes than the value, whose objects it keeps or has the like of. */
        private long weight;

        private int shared;
        private int depth;

        /** The first of the parts that were reached again, by the order in which they were first seen. */
        private int earliestRepeated = Integer.MAX_VALUE;

        Tracing(boolean hasSerializedParts) {
            this.hasSerializedParts = hasSerializedParts;
        }

        /** Returns a value that all copies can share as it is, and for any other its part of the template. */
        @Nullable
        Object trace(@Nullable Object value) {
            if (value == null || failed || Constants.nameOf(value) != null) {
                return value;
            }
            if (immutability.isImmutable(value)) {
                return value;
            }

            Part part = seen.get(value);
            if (part != null) {
                part.number = part.number < 0 ? shared++ : part.number;
                earliestRepeated = Math.min(earliestRepeated, part.order);
                return part;
            }
            part = new Part(seen.size());
            seen.put(value, part);
            weight += PER_MUTABLE_PART;
            Class<?> type = value.getClass();
            boolean copyable = ++depth <= MAX_DEPTH && !(hasSerializedParts && SerialHooks.any(type));
            part.recipe = copyable
                    ? tracers.computeIfAbsent(type, DeepCopier::tracerOf).recipeFor(this, value)
                    : null;
            depth--;
            failed |= part.recipe == null;
            return part;
        }

        @Nullable
        Object[] traceAll(@Nullable Object[] values) {
            return Stream.of(values).map(this::trace).toArray();
        }

        Recipe array(Object array) {
            Class<?> component = array.getClass().componentType();
            if (array instanceof Object[] elements) {
                return Template.ofArray(component, traceAll(elements));
            }
            return Template.ofPrimitiveArray(array);
        }

        Recipe object(Object value, Object prototype, ObjectInstantiator<?> instantiator, FieldCopier fields) {
            fields.copy(prototype, value, new Object[fields.references.size()], Template.NONE);
            // Serialization runs no constructor that could fill a transient field, and clones would share it.
            boolean mayBeSerialized =
                    (hasSerializedParts && value instanceof Serializable) || Classes.hasClosedState(value.getClass());
            for (Property field : Classes.readable(value.getClass())) {
                if (field.isTransient()) {
                    failed |= mayBeSerialized
                            && !(field.isUnset(field.get(value)) && field.isUnset(field.get(prototype)));
                }
            }
            weight += HeapSize.ofArray(fields.references.size(), HeapSize.REFERENCE);
            return Template.ofObject(instantiator, fields, prototype, traceAll(valuesOf(fields.references, value)));
        }

        Recipe cloned(Object value, UnaryOperator<Object> cloner, FieldCopier fields) {
            if (value instanceof Map<?, ?> map) {
                failed |= map.keySet().stream().anyMatch(key -> !immutability.isImmutable(key));
            }
            Object prototype = cloner.apply(value);
            Recipe clone = object(value, prototype, () -> cloner.apply(prototype), fields);
            Template.replaceElements(prototype, this::trace);
            return Template.withElements(clone);
        }

        @Nullable
        Recipe view(Object view) {
            UnaryOperator<Object> wrapper = ViewLayout.wrapperOf(view);
            Object backing = ViewLayout.Unwrapper.create().unwrap(view);
            return backing == null ? null : built(new Object[] {backing}, copies -> wrapper.apply(copies[0]));
        }

        @SuppressWarnings("unchecked") // The comparator has ordered these very elements.
        @Nullable
        Recipe container(Object value, Container usual) {
            Comparator<Object> order = (Comparator<Object>) Elements.comparatorOf(value);
            // Serialization keeps the tie between an Arrays.asList and its array, which the value may hold too.
            if (CollectionClasses.hasHiddenState(value)
                    || (hasSerializedParts && usual == Container.FIXED_SIZE_LIST)
                    || (!CollectionLayout.isJdkOrder(order) && trace(order) instanceof Part)) {
                return null;
            }
            Object[] elements = Elements.toArray(value);
            weight +=
                    HeapSize.ofArray(elements.length, HeapSize.REFERENCE) - JdkSizes.ofStorage(value, elements.length);
            Container container = usual == Container.LIST_OF && Container.acceptsNull(value, elements)
                    ? Container.IMMUTABLE_LIST
                    : usual;
            return built(elements, copies -> {
                Object target = container.create(Object.class, order);
                container.fill(target, copies);
                return container.finish(target);
            });
        }

        /** A builder may hash or check its parts, so they must not lead back to anything that is still being copied. */
        @Nullable
        Recipe built(@Nullable Object[] values, Function<Object[], Object> builder) {
            int firstInside = seen.size();
            int outer = earliestRepeated;
            earliestRepeated = Integer.MAX_VALUE;
            Recipe recipe = Template.ofParts(traceAll(values), builder);
            boolean isSelfContained = earliestRepeated >= firstInside;
            earliestRepeated = Math.min(outer, earliestRepeated);
            return isSelfContained ? recipe : null;
        }
    }
}
