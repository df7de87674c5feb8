package dev.seawall.spring.internal.sql;

import org.apache.ibatis.cache.CacheKey;
import org.apache.ibatis.executor.Executor;
import org.apache.ibatis.mapping.BoundSql;
import org.apache.ibatis.mapping.MappedStatement;
import org.apache.ibatis.mapping.ResultMap;
import org.apache.ibatis.plugin.Interceptor;
import org.apache.ibatis.plugin.Intercepts;
import org.apache.ibatis.plugin.Invocation;
import org.apache.ibatis.plugin.Signature;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.ResultHandler;
import org.apache.ibatis.session.RowBounds;
import org.apache.ibatis.session.SqlSessionFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;

/** Keeps a load out of a tracked cache if MyBatis's second-level cache may have answered a part of it. */
final class MyBatisWiring implements BeanPostProcessor, PriorityOrdered {
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof SqlSessionFactory factory) {
            Configuration settings = factory.getConfiguration();
            if (settings.isCacheEnabled() && settings.getInterceptors().stream().noneMatch(PlugIn.class::isInstance)) {
                settings.addInterceptor(new PlugIn());
            }
        }
        return bean;
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    /** Plug-ins for paging turn the first form of a query into the second. */
    @Intercepts({
        @Signature(
                type = Executor.class,
                method = "query",
                args = {MappedStatement.class, Object.class, RowBounds.class, ResultHandler.class}),
        @Signature(
                type = Executor.class,
                method = "query",
                args = {
                    MappedStatement.class,
                    Object.class,
                    RowBounds.class,
                    ResultHandler.class,
                    CacheKey.class,
                    BoundSql.class
                })
    })
    private static final class PlugIn implements Interceptor {
        @Override
        public Object intercept(Invocation call) throws Throwable {
            if (mayUseCache((MappedStatement) call.getArgs()[0])) {
                TrackedLoads.untrackable("MyBatis's second-level cache may have answered a part of its load");
            }
            return call.proceed();
        }

        /** A nested select passes no plug-in, and may be of any mapper. */
        private static boolean mayUseCache(MappedStatement query) {
            return (query.getCache() != null && query.isUseCache())
                    || (!query.getConfiguration().getCacheNames().isEmpty()
                            && query.getResultMaps().stream().anyMatch(PlugIn::mayNestSelects));
        }

        private static boolean mayNestSelects(ResultMap rows) {
            return rows.hasNestedQueries() || rows.hasNestedResultMaps() || rows.getDiscriminator() != null;
        }
    }
}
