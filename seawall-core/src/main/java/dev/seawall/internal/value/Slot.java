package dev.seawall.internal.value;

import dev.seawall.CodecException;
import dev.seawall.internal.type.Classes;
import dev.seawall.internal.type.DeclaredType;
import java.util.ArrayList;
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
    /** How the instances of one class are written in this slot. */
    sealed interface Binding {}

    record Tagged(int tag, Layout layout, AllowList.@Nullable Name name) implements Binding {}

    record StandIn(HibernateObjects hibernate) implements Binding {}

    private final Schema schema;
    private final DeclaredType type;
    private final Class<?> boxed;
    private final List<Class<?>> members;
    private final int primitiveTag;

    // Only what is admitted is remembered, so these are bounded by the application's classes.
    private final Map<Class<?>, Binding> byClass = new ConcurrentHashMap<>();
    private final Map<AllowList.Name, Layout> byName = new ConcurrentHashMap<>();

    /** Filled without a lock: layouts are immutable, and a race only builds one twice. */
    private final @Nullable Layout[] byTag;

    Slot(Schema schema, DeclaredType type) {
        this.schema = schema;
        this.type = type;
        boxed = type.boxed();
        members = membersOf(type.raw())
                .filter(member -> member == type.raw() || !schema.isByName())
                .distinct()
                .toList();
        byTag = new Layout[Tags.FIRST_MEMBER + members.size()];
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

    DeclaredType type() {
        return type;
    }

    /** A string has no tag: Kryo's own encoding covers null. */
    boolean isString() {
        return boxed == String.class;
    }

    boolean isPrimitive() {
        return primitiveTag >= 0;
    }

    int primitiveTag() {
        return primitiveTag;
    }

    /** Returns the layouts that the declared type alone admits, other than scalars. */
    List<Layout> declaredLayouts() {
        List<Layout> layouts = new ArrayList<>();
        for (int i = 0; i < members.size(); i++) {
            layouts.add(layoutFor(Tags.FIRST_MEMBER + i));
        }
        for (Container container : Container.values()) {
            if (container.fits(type)) {
                layouts.add(layoutFor(container.tag()));
            }
        }
        return layouts;
    }

    Binding bindingFor(Class<?> actual) {
        Binding binding = byClass.get(actual);
        if (binding == null) {
            binding = HibernateObjects.isStandIn(actual)
                    ? new StandIn(new HibernateObjects(actual))
                    : bind(Classes.nameable(actual));
            byClass.put(actual, binding);
        }
        return binding;
    }

    private Tagged bind(Class<?> actual) {
        if (!boxed.isAssignableFrom(actual)) {
            schema.allowList().checkNotReloaded(actual);
            throw new CodecException("The value holds a " + actual.getTypeName() + " where its type declares " + type
                    + ". Look for an unchecked cast.");
        }
        int tag = members.contains(actual) ? Tags.FIRST_MEMBER + members.indexOf(actual) : Scalar.tagOf(actual);
        if (tag < 0 && (Classes.isJdk(actual) || !schema.allowList().names(actual))) {
            tag = Container.of(actual, type).map(Container::tag).orElse(-1);
        }
        if (tag >= 0) {
            return new Tagged(tag, layoutFor(tag), null);
        }
        AllowList.Name name = schema.allowList().nameOf(actual, type);
        return new Tagged(Tags.NAMED, layoutFor(name), name);
    }

    Layout layoutFor(int tag) {
        Layout layout = tag >= 0 && tag < byTag.length ? byTag[tag] : null;
        if (layout == null) {
            layout = admit(tag);
            byTag[tag] = layout;
        }
        return layout;
    }

    private Layout admit(int tag) {
        if (tag >= Tags.FIRST_MEMBER && tag - Tags.FIRST_MEMBER < members.size()) {
            return schema.layout(type.narrow(members.get(tag - Tags.FIRST_MEMBER)));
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
            layout = schema.layout(type.narrow(schema.allowList().classOf(name, type)));
            byName.put(name, layout);
        }
        return layout;
    }
}
