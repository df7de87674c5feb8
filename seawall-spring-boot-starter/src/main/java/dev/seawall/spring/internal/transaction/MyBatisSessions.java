package dev.seawall.spring.internal.transaction;

import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.ibatis.cache.impl.PerpetualCache;
import org.apache.ibatis.executor.CachingExecutor;
import org.apache.ibatis.reflection.MetaObject;
import org.apache.ibatis.reflection.SystemMetaObject;
import org.jspecify.annotations.Nullable;
import org.mybatis.spring.SqlSessionHolder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A MyBatis session answers a repeated query with the objects that it returned before, which their caller may have changed
 * since. So a load that gets such an answer is not stored. It needs mybatis-spring.
 */
final class MyBatisSessions {
    private static final Logger log = LoggerFactory.getLogger(MyBatisSessions.class);

    private MyBatisSessions() {}

    static boolean owns(Object resource) {
        return resource instanceof SqlSessionHolder;
    }

    /** Tells a session that a load begins. Returns false if the resource is one whose answers cannot be watched. */
    static boolean watch(Object resource, AtomicInteger doubts) {
        if (!(resource instanceof SqlSessionHolder holder)) {
            return true;
        }
        try {
            MetaObject executor = SystemMetaObject.forObject(executorIn(fieldOf(holder.getSqlSession(), "executor")));
            PerpetualCache cache = (PerpetualCache) executor.getValue("localCache");
            WatchedCache watched = cache instanceof WatchedCache known ? known : new WatchedCache(cache, doubts);
            executor.setValue("localCache", watched);
            watched.loads++;
            return true;
        } catch (RuntimeException unknownLayout) {
            log.debug("The cache of a MyBatis session was not found", unknownLayout);
            return false;
        }
    }

    /** Each plug-in puts a proxy around the executor. */
    private static Object executorIn(Object executor) {
        if (Proxy.isProxyClass(executor.getClass())) {
            return executorIn(fieldOf(Proxy.getInvocationHandler(executor), "target"));
        }
        return executor instanceof CachingExecutor ? executorIn(fieldOf(executor, "delegate")) : executor;
    }

    private static Object fieldOf(Object object, String name) {
        return SystemMetaObject.forObject(object).getValue(name);
    }

    /** Wraps the session's cache, and raises the doubts when it answers with rows from before the current load. */
    private static final class WatchedCache extends PerpetualCache {
        private final PerpetualCache rows;
        private final AtomicInteger doubts;
        private final Map<Object, Integer> loadsAtRead = new HashMap<>();
        private int loads;

        WatchedCache(PerpetualCache rows, AtomicInteger doubts) {
            super(rows.getId());
            this.rows = rows;
            this.doubts = doubts;
        }

        @Override
        public @Nullable Object getObject(Object key) {
            Object answer = rows.getObject(key);
            if (answer != null && loadsAtRead.getOrDefault(key, 0) != loads) {
                doubts.incrementAndGet();
            }
            return answer;
        }

        @Override
        public void putObject(Object key, Object value) {
            loadsAtRead.put(key, loads);
            rows.putObject(key, value);
        }

        @Override
        public @Nullable Object removeObject(Object key) {
            loadsAtRead.remove(key);
            return rows.removeObject(key);
        }

        @Override
        public void clear() {
            loadsAtRead.clear();
            rows.clear();
        }

        @Override
        public int getSize() {
            return rows.getSize();
        }
    }
}
