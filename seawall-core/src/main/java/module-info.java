/** Seawall: a read-through cache, in process and in Redis. Open the packages of cached types to this module. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module dev.seawall {
    requires com.esotericsoftware.kryo;
    requires com.github.benmanes.caffeine;
    requires io.netty.buffer;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.transport;
    requires java.management;
    requires java.net.http;
    requires java.sql;
    requires jdk.unsupported;
    requires org.objenesis;
    requires org.reactivestreams;
    requires org.slf4j;
    requires reactor.core;
    requires transitive lettuce.core;
    requires transitive org.jspecify;
    requires static com.fasterxml.jackson.databind;
    requires static com.fasterxml.jackson.datatype.jdk8;
    requires static com.fasterxml.jackson.datatype.jsr310;
    requires static luaj.jme;
    requires static micrometer.core;
    requires static micrometer.observation;
    requires static org.lz4.java; // The jar has its own copy.

    exports dev.seawall;
}
