package dev.seawall.spring.internal.config;

import dev.seawall.Codec;
import java.nio.ByteBuffer;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.util.ByteUtils;

/** Stores values as the application's serializer writes them, since it may encrypt them or leave secrets out. */
record SerializerCodec(String format, SerializationPair<Object> serializer) implements Codec<Object> {
    @Override
    public byte[] encode(Object value) {
        return ByteUtils.getBytes(serializer.write(value));
    }

    /** A cipher may work in place. */
    @Override
    public Object decode(byte[] bytes) {
        return serializer.read(ByteBuffer.wrap(bytes.clone()));
    }
}
