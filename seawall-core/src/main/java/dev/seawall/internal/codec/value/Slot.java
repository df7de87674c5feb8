package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A place that holds a value of a declared type: the root, a field or an element. It is the only way from a tag to a
 * class, and admits none that is not a subtype of the declared one.
 */
final class Slot {
    private final Schema schema;
    final DeclaredType type;
    private final Class<?> boxed;
    private final List<Class<?>> members;

    /** The one tag that a primitive can have, which is not written, or else -1. */
    final int primitiveTag;

    // Only what is admitted is remembered, so these are bounded by the application's classes.
    private final Map<Class<?>, Binding> byClass = new ConcurrentHashMap<>();
    private final Map<Class<?>, Binding> serialized = new ConcurrentHashMap<>();
    private final Map<Class<?>, Binding> byFields = new ConcurrentHashMap<>();
    private final Map<AllowList.Name, Layout> byName = new ConcurrentHashMap<>();

    /** Grown and filled without a lock: layouts are immutable, and a race only builds one twice. */
    private @Nullable Layout[] byTag = new Layout[0];

    /** Most slots only ever hold one class. */
    private volatile @Nullable Binding firstBinding;

    Slot(Schema schema, DeclaredType type) {
        this.schema = schema;
        this.type = type;
        boxed = type.boxed();
        members = membersOf(type.raw())
                .filter(member -> member == type.raw() || !schema.durable)
                .distinct()
                .toList();
        primitiveTag = type.raw().isPrimitive() ? Scalar.tagOf(boxed) : -1;
    }

    private static Stream<Class<?>> membersOf(Class<?> type) {
        boolean member = Classes.isJdk(type)
                ? type.isEnum() || (type.isArray() && Scalar.tagOf(type) < 0)
                : Classes.isConcrete(type);
        return Stream.concat(
                member ? Stream.of(type) : Stream.empty(),
                Classes.permitted(type).stream().flatMap(Slot::membersOf));
    }

    /** A string has no tag: Kryo's own encoding covers null. */
    boolean isString() {
        return boxed == String.class;
    }

    boolean isPrimitive() {
        return primitiveTag >= 0;
    }

    /** Returns the layouts that the declared type alone admits, other than scalars. */
    List<Layout> declaredLayouts() {
        List<Layout> layouts = new ArrayList<>();
        for (int i = 0; i < members.size(); i++) {
            layouts.add(layoutFor(schema.isSerialized(members.get(i)) ? Tags.SERIALIZED : Tags.FIRST_MEMBER + i));
        }
        for (Container container : Container.values()) {
            if (container.fits(type)) {
                layouts.add(layoutFor(container.tag()));
            }
        }
        return layouts;
    }

    /** Returns null for a proxy or a collection of Hibernate's, which is written as what is behind it. */
    @Nullable
    Binding bindingFor(Class<?> actual) {
        Binding first = firstBinding;
        if (first != null && first.type() == actual) {
            return first;
        }
        Binding binding = byClass.get(actual);
        if (binding == null && !HibernateObjects.isLazy(actual)) {
            binding = bind(Classes.nameable(actual));
            byClass.put(actual, binding);
            firstBinding = first != null ? first : binding;
        }
        return binding;
    }

    private Binding bind(Class<?> actual) {
        if (!boxed.isAssignableFrom(actual)) {
            schema.allowList.checkNotReloaded(actual);
            throw new UncacheableValueException("The value holds a " + actual.getTypeName()
                    + " where its type declares " + type + ". Look for an unchecked cast.");
        }
        int tag = Scalar.tagOf(actual);
        if (tag < 0) {
            tag = schema.durable ? durableContainerTagOf(actual) : containerTagOf(actual);
        }
        if (tag >= 0) {
            return tagged(actual, tag);
        }
        return schema.isSerialized(actual) ? serialized(actual) : byFields(actual);
    }

    private int containerTagOf(Class<?> actual) {
        if (ViewLayout.kindOf(actual) >= 0) {
            return Tags.VIEW;
        }
        // The JDK's views, such as a map's key set, are the collections that it does not serialize.
        boolean isView =
                Classes.isJdk(actual) ? !Serializable.class.isAssignableFrom(actual) : CollectionClasses.isView(actual);
        return (isView ? Container.nearest(actual, type) : Container.exactly(actual, type))
                .map(Container::tag)
                .orElse(-1);
    }

    private int durableContainerTagOf(Class<?> actual) {
        // A caller would cast it back to its own class where that is declared, or where any object may stand.
        boolean keepsItsClass =
                !Classes.isJdk(actual) && (schema.allowList.names(actual) || type.raw() == Object.class);
        return keepsItsClass
                ? -1
                : Container.nearest(actual, type).map(Container::tag).orElse(-1);
    }

    Binding serialized(Class<?> actual) {
        return serialized.computeIfAbsent(actual, first -> tagged(actual, Tags.SERIALIZED));
    }

    Binding byFields(Class<?> actual) {
        return byFields.computeIfAbsent(actual, this::bindFields);
    }

    private Binding bindFields(Class<?> actual) {
        if (members.contains(actual)) {
            return tagged(actual, Tags.FIRST_MEMBER + members.indexOf(actual));
        }
        AllowList.Name name = schema.allowList.nameOf(actual, type);
        return Binding.of(actual, Tags.NAMED, layoutFor(name), name, schema.durable);
    }

    private Binding tagged(Class<?> actual, int tag) {
        return Binding.of(actual, tag, layoutFor(tag), null, schema.durable);
    }

    Layout layoutFor(int tag) {
        @Nullable Layout[] known = byTag;
        Layout layout = tag >= 0 && tag < known.length ? known[tag] : null;
        if (layout == null) {
            layout = admit(tag);
            known = byTag;
            known = tag < known.length ? known : Arrays.copyOf(known, tag + 1);
            known[tag] = layout;
            byTag = known;
        }
        return layout;
    }

    private Layout admit(int tag) {
        if (tag >= Tags.FIRST_MEMBER && tag - Tags.FIRST_MEMBER < members.size()) {
            return schema.layout(type.narrow(members.get(tag - Tags.FIRST_MEMBER)));
        }
        if (tag == Tags.SERIALIZED && !schema.durable) {
            return new SerializedLayout(boxed);
        }
        if (tag == Tags.VIEW && !schema.durable) {
            return new ViewLayout(this);
        }
        return Container.withTag(tag)
                .filter(container -> container.fits(type))
                .map(container -> container.layout(type, schema))
                .or(() -> Scalar.withTag(tag).filter(scalar -> boxed.isAssignableFrom(scalar.type())))
                .orElseThrow(() -> new UndecodableValueException("it holds something else than a " + type));
    }

    Layout layoutFor(AllowList.Name name) {
        Layout layout = byName.get(name);
        if (layout == null) {
            layout = schema.layout(type.narrow(schema.allowList.classOf(name, type)));
            byName.put(name, layout);
        }
        return layout;
    }
}
