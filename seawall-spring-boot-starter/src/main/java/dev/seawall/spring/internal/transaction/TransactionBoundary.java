package dev.seawall.spring.internal.transaction;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/** Wraps Spring's transaction advice, to run a write's last waits after the connection is back in its pool. */
record TransactionBoundary(SpringTransactions transactions, TransactionInterceptor advice)
        implements MethodInterceptor {
    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        SpringTransactions.ThreadState threadState = transactions.threadState();
        Frame outer = threadState.frame;
        Frame frame = new Frame(invocation);
        threadState.frame = frame;
        Object result;
        try {
            result = advice.invoke(frame);
        } catch (Throwable failure) {
            Stream.ofNullable(Cleanup.runAll(frame.waits)).forEach(failure::addSuppressed);
            throw failure;
        } finally {
            threadState.frame = outer;
        }
        RuntimeException failure = Cleanup.runAll(frame.waits);
        if (failure != null) {
            throw failure;
        }
        return result;
    }

    /** One {@code @Transactional} call. */
    static final class Frame implements MethodInvocation {
        private final MethodInvocation invocation;
        private final List<Runnable> waits = new ArrayList<>();
        private boolean begun;

        Frame(MethodInvocation invocation) {
            this.invocation = invocation;
        }

        /** Returns whether the transaction that is beginning is this call's own, and not one that its method begins. */
        boolean claim() {
            boolean own = !begun;
            begun = true;
            return own;
        }

        void defer(Runnable wait) {
            waits.add(wait);
        }

        /**
         * Returns whether both stand for the same call. Other advice may have copied the invocation, and another proxy may
         * have its own {@code Method}.
         */
        boolean isOf(MethodInvocation call) {
            return call.getMethod().getName().equals(getMethod().getName())
                    && (call.getThis() == getThis() || AopUtils.isAopProxy(getThis()));
        }

        @Override
        public @Nullable Object proceed() throws Throwable {
            begun = true;
            return invocation.proceed();
        }

        @Override
        public Method getMethod() {
            return invocation.getMethod();
        }

        @Override
        public Object[] getArguments() {
            return invocation.getArguments();
        }

        @Override
        public @Nullable Object getThis() {
            return invocation.getThis();
        }

        @Override
        public AccessibleObject getStaticPart() {
            return invocation.getStaticPart();
        }
    }
}
