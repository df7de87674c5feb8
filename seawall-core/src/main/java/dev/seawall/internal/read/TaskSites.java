package dev.seawall.internal.read;

import java.lang.StackWalker.StackFrame;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells from one thread's stack what kind of task it is running. A task's <em>site</em> is its pool and the method of the
 * application that it began in. Only that thread may use this object.
 */
final class TaskSites {
    /** The site of a thread that takes its work from a socket, a broker or a clock, and never from a loader. */
    static final String SERVER = "server";

    private static final List<String> SERVERS = List.of(
            "org.apache.tomcat.util.net.",
            "org.eclipse.jetty.server.",
            "io.undertow.server.",
            "sun.net.httpserver.",
            "io.grpc.internal.ServerImpl",
            "org.apache.dubbo.remoting.",
            "org.springframework.kafka.listener.",
            "org.springframework.amqp.rabbit.listener.",
            "org.springframework.jms.listener.",
            "org.apache.rocketmq.client.impl.consumer.",
            "org.quartz.core.");

    /** These run the tasks of others, so all would have one site. */
    private static final List<String> WRAPPERS = List.of(
            "java.",
            "jdk.",
            "kotlin.",
            "kotlinx.",
            "scala.",
            "reactor.",
            "io.reactivex.",
            "io.netty.util.",
            "io.grpc.Context",
            "io.micrometer.",
            "io.opentelemetry.",
            "com.alibaba.ttl.",
            "com.google.common.",
            "org.springframework.");

    /** A task begins in one of these, whatever the application has wrapped around it. */
    private static final List<String> FUTURES =
            List.of("java.util.concurrent.FutureTask", "java.util.concurrent.CompletableFuture$Async");

    private static final Pattern LAST_NUMBER = Pattern.compile("\\d+$");
    private static final long SAMPLE_PERIOD = Duration.ofMillis(1).toNanos();

    private @Nullable String site;
    private long seenAt;
    private boolean isKnown;
    private boolean varies;
    private boolean isSettled;

    /** Returns the present task's site, or null if it is like no other. */
    @Nullable
    String now() {
        if (isSettled) {
            return site;
        }
        Thread thread = Thread.currentThread();
        if (thread instanceof ForkJoinWorkerThread) {
            // Such tasks fork their own kind and wait for it.
            isSettled = true;
            return null;
        }
        String name = thread.getName();
        String found = name.equals("main") || name.startsWith("seawall-")
                ? SERVER
                : StackWalker.getInstance().walk(frames -> siteOf(frames, name));
        varies |= isKnown && (found == null || !found.equals(site));
        isKnown = true;
        isSettled = SERVER.equals(found);
        site = found;
        return found;
    }

    /** A local hit is far shorter than a walk of the stack. So a thread that has only ever had one site is sampled. */
    @Nullable
    String ofHit(long now) {
        if (isKnown && !varies && now - seenAt < SAMPLE_PERIOD) {
            return site;
        }
        seenAt = now;
        return now();
    }

    /** Returns false also before the first look. */
    boolean isServer() {
        return SERVER.equals(site);
    }

    /** Returns the name that a thread shares with the others of its pool. */
    static String poolOf(String thread) {
        return LAST_NUMBER.matcher(thread).replaceFirst("");
    }

    private static @Nullable String siteOf(Stream<StackFrame> frames, String thread) {
        StackFrame first = null;
        for (Iterator<StackFrame> down = frames.iterator(); down.hasNext(); ) {
            StackFrame frame = down.next();
            String type = frame.getClassName();
            if (startsWithAny(type, SERVERS)) {
                return SERVER;
            }
            if (startsWithAny(type, FUTURES)) {
                break;
            }
            if (!startsWithAny(type, WRAPPERS)) {
                first = frame;
            }
        }
        return first == null ? null : poolOf(thread) + " " + first.getClassName() + "." + first.getMethodName();
    }

    private static boolean startsWithAny(String type, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (type.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
