package dev.seawall.internal.codec.value;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Spliterator;
import org.jspecify.annotations.Nullable;

/**
 * A collection or a map: its order if it has one, a count, then its elements, or its keys and values in turn.
 *
 * @param slots the slot of the elements, or those of the keys and the values
 */
record CollectionLayout(Container container, List<Slot> slots, Slot comparatorSlot) implements Layout {
    /** The JDK's own orders, by position. Any other is written as a value, after the next number. */
    private static final List<Optional<Comparator<?>>> ORDERS = List.of(
            Optional.empty(),
            Optional.of(Comparator.<String>naturalOrder()),
            Optional.of(Collections.reverseOrder()),
            Optional.of(String.CASE_INSENSITIVE_ORDER));

    @Override
    public boolean reproduces(Encoder encoder, Object value) {
        if (!encoder.schema.durable) {
            return !CollectionClasses.hasHiddenState(value);
        }
        // An atomic value has no serialized parts to fall back on.
        Object holder = ViewLayout.kindOf(value.getClass()) < 0
                ? value
                : encoder.unwrapper().unwrap(value);
        if (holder != null && CollectionClasses.hasOwnState(holder.getClass())) {
            throw new UncacheableValueException(holder.getClass().getTypeName()
                    + " may have state of its own, and only its elements would be stored."
                    + " Copy them into an ArrayList, a LinkedHashSet or a LinkedHashMap.");
        }
        return true;
    }

    @Override
    public boolean isMutable() {
        return container.isMutable();
    }

    @Override
    public void write(Encoder encoder, Object value) {
        if (container.hasOrder()) {
            writeOrder(encoder, comparatorOf(value));
        }
        if (container == Container.PROPERTIES && CollectionClasses.hasHiddenState(value)) {
            throw UncacheableValueException.unencodable(Properties.class, "its defaults cannot be read");
        }
        encoder.reserve(slots.size() == 1 ? ((Collection<?>) value).size() : 2L * ((Map<?, ?>) value).size());
        // A copy, so that the count is right even if a concurrent collection changes meanwhile.
        Object[] parts = Elements.toArray(value);
        if (container == Container.LIST_OF) {
            encoder.output.writeBoolean(Container.acceptsNull(value, parts));
        }
        encoder.output.writeVarInt(parts.length, true);
        Slot even = slots.get(0);
        Slot odd = slots.get(slots.size() - 1);
        for (int i = 0; i < parts.length; i++) {
            encoder.write(i % 2 == 0 ? even : odd, parts[i]);
        }
    }

    @Override
    public Object read(Decoder decoder) {
        // The common lists need no order and no repair.
        return switch (container) {
            case ARRAY_LIST -> readList(decoder);
            case FIXED_SIZE_LIST -> readFixedSizeList(decoder);
            case IMMUTABLE_LIST, SHORT_LIST -> container.finish(readList(decoder));
            case LIST_OF ->
                (decoder.input.readBoolean() ? Container.IMMUTABLE_LIST : container).finish(readList(decoder));
            default -> readAndFill(decoder);
        };
    }

    private List<@Nullable Object> readList(Decoder decoder) {
        Slot element = slots.get(0);
        int count = decoder.readCount();
        List<@Nullable Object> list = new ArrayList<>(count);
        if (isMutable()) {
            decoder.currentMutable().value = list;
        }
        for (int i = 0; i < count; i++) {
            list.add(decoder.read(element));
        }
        return list;
    }

    private List<@Nullable Object> readFixedSizeList(Decoder decoder) {
        List<@Nullable Object> list = Arrays.asList(new Object[decoder.readCount()]);
        decoder.currentMutable().value = list;
        list.replaceAll(none -> decoder.read(slots.get(0)));
        return list;
    }

    private @Nullable Object[] readParts(Decoder decoder) {
        Slot even = slots.get(0);
        Slot odd = slots.get(slots.size() - 1);
        @Nullable Object[] parts = new Object[decoder.readCount()];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = decoder.read(i % 2 == 0 ? even : odd);
        }
        return parts;
    }

    private Object readAndFill(Decoder decoder) {
        decoder.allocate(HeapBudget.TABLE);
        // Before the comparator, which may be a mutable part too.
        Decoder.Mutable place = isMutable() ? decoder.currentMutable() : null;
        Object target = container.create(slots.get(0).type.raw(), container.hasOrder() ? readOrder(decoder) : null);
        if (place != null) {
            place.value = target;
        }
        int references = decoder.references;
        @Nullable Object[] parts = readParts(decoder);
        container.fill(target, parts);
        Object finished = container.finish(target);
        if (decoder.references != references && container.isKeyed()) {
            // An element may have been hashed while an object that it refers to was half built.
            decoder.repairLater(() -> {
                container.fill(target, parts);
                checkFindable(finished, parts);
            });
        }
        return finished;
    }

    /** An immutable copy cannot be filled again, so it has to be right already. */
    private void checkFindable(Object finished, @Nullable Object[] parts) {
        Object keys = finished instanceof Map<?, ?> map ? map.keySet() : finished;
        for (int i = 0; keys instanceof Set<?> set && i < parts.length; i += slots.size()) {
            if (!set.contains(parts[i])) {
                throw new UndecodableValueException("a set or a map in a cycle has lost an element");
            }
        }
    }

    static boolean isJdkOrder(@Nullable Comparator<?> order) {
        return ORDERS.contains(Optional.ofNullable(order));
    }

    private static @Nullable Comparator<?> comparatorOf(Object value) {
        if (value instanceof SortedSet || value instanceof SortedMap || value instanceof PriorityQueue) {
            return Elements.comparatorOf(value);
        }
        // Only its spliterator shows the order of what a view wraps.
        Spliterator<?> keys = (value instanceof Map<?, ?> map ? map.keySet() : (Set<?>) value).spliterator();
        boolean ignoresCase = keys.hasCharacteristics(Spliterator.SORTED)
                && String.CASE_INSENSITIVE_ORDER.equals(keys.getComparator());
        return ignoresCase ? String.CASE_INSENSITIVE_ORDER : null;
    }

    private void writeOrder(Encoder encoder, @Nullable Comparator<?> order) {
        int known = ORDERS.indexOf(Optional.ofNullable(order));
        encoder.output.writeByte(known < 0 ? ORDERS.size() : known);
        if (known < 0) {
            encoder.write(comparatorSlot, order);
        }
    }

    @SuppressWarnings("unchecked") // A wrong order fails when the elements are added.
    private @Nullable Comparator<Object> readOrder(Decoder decoder) {
        int known = decoder.input.readByte();
        return (Comparator<Object>)
                (known == ORDERS.size()
                        ? decoder.read(comparatorSlot)
                        : ORDERS.get(known).orElse(null));
    }
}
