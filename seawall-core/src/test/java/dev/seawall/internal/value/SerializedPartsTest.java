package dev.seawall.internal.value;

import dev.seawall.internal.value.Samples.Line;
import java.util.ArrayList;

/** Holds no test, only a sample whose class name is in the golden bytes. */
public final class SerializedPartsTest {
    public static final class Page<E> extends ArrayList<E> {
        private static final long serialVersionUID = 1L;

        public long total;
    }

    private SerializedPartsTest() {}

    public static Page<Line> page() {
        Page<Line> page = new Page<>();
        page.add(new Line("a", 1));
        page.total = 95;
        return page;
    }
}
