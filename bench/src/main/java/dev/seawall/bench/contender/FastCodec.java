package dev.seawall.bench.contender;

import com.alicp.jetcache.CacheValueHolder;
import com.alicp.jetcache.support.CacheMessage;
import java.util.List;
import org.apache.fory.Fory;
import org.apache.fory.ThreadSafeFory;
import org.apache.fory.config.Language;
import org.apache.fory.logging.LoggerFactory;
import org.jspecify.annotations.Nullable;

/** Apache Fory with registered classes, for the tuned peers and the floor. */
public final class FastCodec {
    static final List<Class<?>> VALUES = List.of(Product.class, ProductBean.class);

    private static final ThreadSafeFory FORY = create();

    private FastCodec() {}

    private static ThreadSafeFory create() {
        LoggerFactory.useSlf4jLogging(true);
        ThreadSafeFory fory = Fory.builder().withLanguage(Language.JAVA).buildThreadSafeFory();
        VALUES.forEach(fory::register);
        fory.register(CacheValueHolder.class);
        fory.register(CacheMessage.class);
        return fory;
    }

    public static byte[] encode(@Nullable Object value) {
        return FORY.serialize(value);
    }

    public static Object decode(byte[] bytes) {
        return FORY.deserialize(bytes);
    }
}
