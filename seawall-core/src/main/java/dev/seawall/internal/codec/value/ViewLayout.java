package dev.seawall.internal.codec.value;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One of the unmodifiable views of {@link Collections}: its kind, then what it wraps. That keeps the lookups of a map
 * that ignores case, and the tie to a list that the value also holds.
 */
record ViewLayout(Slot slot) implements Layout {
    private record Kind(Class<?> wrapped, UnaryOperator<Object> wrap, List<Class<?>> views) {
        static <T> Kind of(Class<? super T> wrapped, Function<T, Object> wrap, List<T> samples) {
            @SuppressWarnings("unchecked") // Checked by the cast.
            UnaryOperator<Object> checked = backing -> wrap.apply((T) wrapped.cast(backing));
            return new Kind(
                    wrapped,
                    checked,
                    samples.stream().map(wrap).<Class<?>>map(Object::getClass).toList());
        }
    }

    /** A position is stored: add at the end. */
    @SuppressWarnings("JdkObsolete") // A list without random access has a view of another class.
    private static final List<Kind> KINDS = List.of(
            Kind.<Collection<?>>of(Collection.class, Collections::unmodifiableCollection, List.of(Set.of())),
            Kind.<List<?>>of(List.class, Collections::unmodifiableList, List.of(new ArrayList<>(), new LinkedList<>())),
            Kind.<Set<?>>of(Set.class, Collections::unmodifiableSet, List.of(Set.of())),
            Kind.<SortedSet<?>>of(SortedSet.class, Collections::unmodifiableSortedSet, List.of(new TreeSet<>())),
            Kind.<NavigableSet<?>>of(
                    NavigableSet.class, Collections::unmodifiableNavigableSet, List.of(new TreeSet<>())),
            Kind.<Map<?, ?>>of(Map.class, Collections::unmodifiableMap, List.of(Map.of())),
            Kind.<SortedMap<?, ?>>of(SortedMap.class, Collections::unmodifiableSortedMap, List.of(new TreeMap<>())),
            Kind.<NavigableMap<?, ?>>of(
                    NavigableMap.class, Collections::unmodifiableNavigableMap, List.of(new TreeMap<>())));

    /** Returns -1 if the class is no such view. */
    static int kindOf(Class<?> type) {
        for (int i = 0; i < KINDS.size(); i++) {
            if (KINDS.get(i).views().contains(type)) {
                return i;
            }
        }
        return -1;
    }

    @Override
    public boolean reproduces(Encoder encoder, Object view) {
        return view instanceof List || backingOf(encoder, view) != null;
    }

    @Override
    public void write(Encoder encoder, Object view) {
        Object backing = backingOf(encoder, view);
        encoder.output.writeByte(kindOf(view.getClass()));
        encoder.write(slot, backing != null ? backing : new ArrayList<>((List<?>) view));
    }

    private @Nullable Object backingOf(Encoder encoder, Object view) {
        Object backing = encoder.unwrapper().unwrap(view);
        boolean usable = KINDS.get(kindOf(view.getClass())).wrapped().isInstance(backing)
                && slot.type.raw().isInstance(backing);
        return usable ? backing : null;
    }

    @Override
    public Object read(Decoder decoder) {
        Kind kind = KINDS.get(decoder.input.readByte());
        return slot.type.raw().cast(kind.wrap().apply(Objects.requireNonNull(decoder.read(slot))));
    }

    /** Returns the function that makes a view of this one's kind. */
    static UnaryOperator<Object> wrapperOf(Object view) {
        return KINDS.get(kindOf(view.getClass())).wrap();
    }

    /** Finds what a view wraps. The JDK's fields are closed, but serialization offers that object right after the view. */
    static final class Unwrapper extends ObjectOutputStream {
        private int offers;
        private @Nullable Object wrapped;

        private Unwrapper() throws IOException {
            super(OutputStream.nullOutputStream());
            enableReplaceObject(true);
        }

        static Unwrapper create() {
            try {
                return new Unwrapper();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** May return what the wrapped object writes in its own place, or null. */
        @Nullable
        Object unwrap(Object view) {
            offers = 0;
            wrapped = null;
            try {
                reset();
                writeObject(view);
                return wrapped;
            } catch (IOException refusedByTheWrapped) {
                return null;
            }
        }

        @Override
        protected @Nullable Object replaceObject(Object object) {
            if (++offers == 2 && !(object instanceof IOException)) {
                wrapped = object;
            }
            return offers == 1 || object instanceof IOException ? object : null;
        }

        @Override
        protected void writeClassDescriptor(ObjectStreamClass unread) {}
    }
}
