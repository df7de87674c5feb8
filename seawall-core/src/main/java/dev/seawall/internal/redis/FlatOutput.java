package dev.seawall.internal.redis;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.CommandOutput;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects a reply's strings and integers in order. Nesting and nulls are dropped, so RESP2 and RESP3 read alike. */
final class FlatOutput extends CommandOutput<byte[], byte[], List<Object>> {
    FlatOutput() {
        super(ByteArrayCodec.INSTANCE, new ArrayList<>(4));
    }

    @Override
    public void set(@Nullable ByteBuffer bytes) {
        if (bytes != null) {
            output.add(codec.decodeValue(bytes));
        }
    }

    @Override
    public void set(long integer) {
        output.add(integer);
    }
}
