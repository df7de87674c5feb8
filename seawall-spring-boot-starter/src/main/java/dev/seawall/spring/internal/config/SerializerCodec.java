package dev.seawall.spring.internal.config;

import dev.seawall.Codec;
import java.nio.ByteBuffer;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.util.ByteUtils;
import org.springframework.util.Assert;

/** Stores values as the application's serializer writes them, since it may encrypt them or leave secrets out. */
record SerializerCodec(String format, Class<?> type, SerializationPair<Object> serializer) implements Codec<Object> {
    /** Reads the bytes back, because a local copy is made of them, and a hit must not fail. */
    @Override
    public byte[] encode(Object value) {
        byte[] bytes = ByteUtils.getBytes(serializer.write(value));
        Assert.isInstanceOf(type, decode(bytes));
        return bytes;
    }

    /** A cipher may work in place. */
    @Override
    public Object decode(byte[] bytes) {
        return serializer.read(ByteBuffer.wrap(bytes.clone()));
    }
}
