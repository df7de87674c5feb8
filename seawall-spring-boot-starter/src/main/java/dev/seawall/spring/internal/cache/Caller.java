package dev.seawall.spring.internal.cache;

import java.util.concurrent.atomic.AtomicLong;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import reactor.core.scheduler.Schedulers;

/**
 * Identifies a caller of the cache, to match its puts with its misses.
 *
 * @param request the number of the web request that the thread serves, or 0
 * @param blocks whether the thread does one piece of work at a time, which an event loop does not
 */
record Caller(long thread, long request, boolean blocks) {
    /** A caller of {@code retrieve}, whose work may continue on any thread. */
    static final Caller ASYNC = new Caller(-1, 0, false);

    private static final boolean WEB = isPresent("org.springframework.web.context.request.RequestContextHolder");
    private static final boolean REACTOR = isPresent("reactor.core.scheduler.Schedulers");

    static Caller current() {
        return new Caller(
                Thread.currentThread().getId(), WEB ? Web.request() : 0, !REACTOR || !Reactor.isOnEventLoop());
    }

    /** Returns whether the two serve different web requests, even if on the same pooled thread. */
    boolean isUnrelatedTo(Caller other) {
        return request != 0 && other.request != 0 && request != other.request;
    }

    private static boolean isPresent(String name) {
        return ClassUtils.isPresent(name, Caller.class.getClassLoader());
    }

    /** Loaded only if the application has Spring Web. */
    private static final class Web {
        private static final String NUMBER = Caller.class.getName();
        private static final AtomicLong numbers = new AtomicLong();

        /** The number is kept in the request, since filters and the servlet each have their own attributes object. */
        static long request() {
            RequestAttributes request = RequestContextHolder.getRequestAttributes();
            if (request == null) {
                return 0;
            }
            synchronized (request) {
                try {
                    if (request.getAttribute(NUMBER, RequestAttributes.SCOPE_REQUEST) instanceof Long known) {
                        return known;
                    }
                    long number = numbers.incrementAndGet();
                    request.setAttribute(NUMBER, number, RequestAttributes.SCOPE_REQUEST);
                    return number;
                } catch (IllegalStateException ended) {
                    return 0;
                }
            }
        }
    }

    /** Loaded only if the application has Reactor. */
    private static final class Reactor {
        static boolean isOnEventLoop() {
            return Schedulers.isInNonBlockingThread();
        }
    }
}
