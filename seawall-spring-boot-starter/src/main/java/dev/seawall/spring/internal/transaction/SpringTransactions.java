package dev.seawall.spring.internal.transaction;

import dev.seawall.Seawall;
import dev.seawall.Transaction;
import dev.seawall.Transactions;
import dev.seawall.WriteScope;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Reports the transactions of every {@code PlatformTransactionManager} and of other libraries, and the sessions between them. */
public final class SpringTransactions implements Transactions {
    @SuppressWarnings("ThreadLocalUsage") // Contexts in one JVM are independent.
    private final ThreadLocal<ThreadState> threadStates = ThreadLocal.withInitial(ThreadState::new);

    private final ForeignTransactions foreign = new ForeignTransactions(this);
    private final ViewAges ages = new ViewAges();

    private volatile @Nullable TransactionAttributeSource attributes;
    private volatile boolean consulted;
    private volatile boolean someObserved;
    private volatile boolean someUnobserved;

    /** The transactions, connections and annotated calls that one thread is in. */
    static final class ThreadState {
        /** The innermost {@code @Transactional} call. */
        TransactionBoundary.@Nullable Frame frame;

        /** When its servlet request began. Nothing in the request's session is older. */
        @Nullable
        Long requestBegan;

        /** Set while a manager begins a transaction. */
        SpringTransaction.@Nullable Beginning beginning;

        final ThreadConnections connections = new ThreadConnections();

        @Nullable
        ForeignTransaction foreign;

        /** How many calls under other libraries' transaction annotations it is in. */
        int foreignCalls;

        /** Outermost first. */
        final List<SpringTransaction> suspended = new ArrayList<>();

        /** The annotated call whose keys are being marked, if its transaction is still to begin. */
        @Nullable
        MethodInvocation aboutToBegin;

        /** The outbox rows that those calls will store once their transactions begin. */
        final List<SpringOutbox.Waiting> deferred = new ArrayList<>();

        /** Set while keys are marked for a method that has run or is running, so that the outbox must not refuse them. */
        boolean tooLateToRefuse;

        /** See {@link #doubts()}. Atomic, since another thread may end a transaction that this one began. */
        final AtomicInteger doubts = new AtomicInteger();

        boolean ignoresTransaction;

        int statements;
    }

    @Override
    public @Nullable Transaction current() {
        if (!consulted) {
            consulted = true;
        }
        if (threadState().ignoresTransaction) {
            return null;
        }
        SpringTransaction spring = ofSpring();
        return spring != null ? spring.outermost() : foreign.current();
    }

    private @Nullable SpringTransaction ofSpring() {
        List<SpringTransaction> enclosing = enclosing();
        for (SpringTransaction outer : enclosing) {
            if (!outer.isReadOnly()) {
                return outer;
            }
        }
        if (!isActive()) {
            return enclosing.isEmpty() ? null : enclosing.get(0);
        }
        return active();
    }

    /** Returns the innermost of Spring's transactions, unless it is still beginning or has ended. */
    @Nullable
    SpringTransaction active() {
        if (!isActive()) {
            return null;
        }
        SpringTransaction known = bound();
        if (known == null && threadState().beginning != null) {
            return null;
        }
        SpringTransaction transaction = known != null ? known : SpringTransaction.bind(this, null, null);
        return transaction.hasEnded() ? null : transaction;
    }

    /** Returns the transactions of other managers that the thread is still in, outermost first. */
    List<SpringTransaction> enclosing() {
        List<SpringTransaction> suspended = threadState().suspended;
        return suspended.isEmpty()
                ? List.of()
                : suspended.stream().filter(SpringTransaction::isInUse).toList();
    }

    @Override
    public @Nullable Transaction currentView() {
        Transaction transaction = current();
        return transaction != null ? transaction : OpenSession.of(BoundResources.bound(), threadState(), ages);
    }

    @Override
    public boolean mayHoldUnflushedChanges() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                && BoundResources.bound().mayFlushChanges();
    }

    /** Returns the age of the oldest snapshot or session that the calling thread reads from. */
    Duration viewAge(boolean withCursors) {
        SpringTransaction spring = ofSpring();
        if (spring != null) {
            return spring.age(withCursors);
        }
        ThreadState threadState = threadState();
        if ((!someObserved || someUnobserved) && threadState.connections.inUse().isEmpty()) {
            return ages.unknown("in another library's transaction on a DataSource that Seawall does not observe");
        }
        return new OpenSession(BoundResources.bound(), threadState, ages).age(withCursors);
    }

    /**
     * Returns a number that changes when this thread may have read rows that are never committed: when a transaction that could
     * write is rolled back, wholly or in part, or is left open, and when one reads at READ UNCOMMITTED.
     */
    @Override
    public int doubts() {
        return threadState().doubts.get();
    }

    /** Returns a number that changes when this thread runs a statement. */
    public int statements() {
        return threadState().statements;
    }

    /** Begins the write of an annotated method. It joins the current transaction, unless the method is about to suspend that. */
    public WriteScope beginWrite(Seawall seawall, MethodInvocation invocation) {
        ThreadState threadState = threadState();
        threadState.ignoresTransaction = isActive()
                && (threadState.frame == null || !threadState.frame.isOf(invocation))
                && suspends(invocation);
        try {
            return seawall.beginWrite();
        } finally {
            threadState.ignoresTransaction = false;
        }
    }

    private boolean suspends(MethodInvocation call) {
        TransactionAttribute attribute = attributeOf(call);
        return attribute != null
                && (attribute.getPropagationBehavior() == TransactionDefinition.PROPAGATION_REQUIRES_NEW
                        || attribute.getPropagationBehavior() == TransactionDefinition.PROPAGATION_NOT_SUPPORTED);
    }

    /** Runs the step that marks an annotated method's keys, and then the method. */
    public @Nullable Object markAndRun(MethodInvocation invocation, Runnable step, Supplier<@Nullable Object> method) {
        ThreadState threadState = threadState();
        int ofOuterCalls = threadState.deferred.size();
        MethodInvocation outer = threadState.aboutToBegin;
        try {
            threadState.aboutToBegin = willBeginToWrite(invocation, threadState) ? invocation : null;
            step.run();
            threadState.aboutToBegin = outer;
            return method.get();
        } finally {
            threadState.aboutToBegin = outer;
            threadState
                    .deferred
                    .subList(ofOuterCalls, threadState.deferred.size())
                    .clear();
        }
    }

    /** Runs a step that marks keys too late to stop their method. */
    public void markWithoutRefusal(Runnable step) {
        ThreadState threadState = threadState();
        boolean outer = threadState.tooLateToRefuse;
        threadState.tooLateToRefuse = true;
        try {
            step.run();
        } finally {
            threadState.tooLateToRefuse = outer;
        }
    }

    private boolean willBeginToWrite(MethodInvocation call, ThreadState threadState) {
        TransactionAttribute attribute = attributeOf(call);
        if (attribute == null
                || attribute.isReadOnly()
                || (threadState.frame != null && threadState.frame.isOf(call))) {
            return false;
        }
        return switch (attribute.getPropagationBehavior()) {
            case TransactionDefinition.PROPAGATION_REQUIRES_NEW -> true;
            case TransactionDefinition.PROPAGATION_REQUIRED, TransactionDefinition.PROPAGATION_NESTED -> !isActive();
            default -> false;
        };
    }

    private @Nullable TransactionAttribute attributeOf(MethodInvocation call) {
        TransactionAttributeSource source = attributes;
        Object target = call.getThis();
        return source == null || target == null
                ? null
                : source.getTransactionAttribute(call.getMethod(), AopUtils.getTargetClass(target));
    }

    /**
     * Returns the calling thread's connection to this pool, or null. A connection in a transaction is returned only if the
     * thread's writes end with that transaction.
     */
    public @Nullable Connection connectionTo(DataSource pool) {
        if (!isActive()) {
            return foreign.current() == null ? HeldConnections.of(pool) : null;
        }
        SpringTransaction transaction = bound();
        boolean own = transaction != null && enclosing().isEmpty() && transaction.beganWith(pool);
        return own ? HeldConnections.of(pool) : null;
    }

    /**
     * Returns whether the node was built with this hook. Only the first call is reliable, since any node's use sets the
     * flag.
     */
    public boolean isHookOf(Seawall seawall) {
        seawall.beginWrite().close();
        return consulted;
    }

    MethodInterceptor around(TransactionInterceptor advice) {
        attributes = advice.getTransactionAttributeSource();
        return new TransactionBoundary(this, advice);
    }

    void noteDataSource(boolean observed) {
        if (observed) {
            someObserved = true;
        } else {
            someUnobserved = true;
        }
    }

    ForeignTransactions foreign() {
        return foreign;
    }

    ViewAges ages() {
        return ages;
    }

    ThreadState threadState() {
        return threadStates.get();
    }

    private @Nullable SpringTransaction bound() {
        return (SpringTransaction) TransactionSynchronizationManager.getResource(this);
    }

    private static boolean isActive() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive();
    }

    TransactionExecutionListener listener() {
        return new TransactionExecutionListener() {
            @Override
            public void beforeBegin(TransactionExecution transaction) {
                if (transaction.isNewTransaction()) {
                    threadState().beginning = new SpringTransaction.Beginning(
                            System.nanoTime(), BoundResources.bound().holdsEntities(), foreign.currentIfPinned());
                }
            }

            @Override
            public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
                ThreadState threadState = threadState();
                SpringTransaction.Beginning beginning = threadState.beginning;
                threadState.beginning = null;
                if (failure == null && beginning != null && isActive() && bound() == null) {
                    TransactionBoundary.Frame frame =
                            threadState.frame != null && threadState.frame.claim() ? threadState.frame : null;
                    SpringTransaction begun = SpringTransaction.bind(SpringTransactions.this, beginning, frame);
                    threadState.connections.inUse().forEach(connection -> connection.offer(begun, beginning.at()));
                    if (frame != null) {
                        threadState.deferred.forEach(rows -> rows.offer(begun, frame));
                    }
                    if (Objects.equals(
                            TransactionSynchronizationManager.getCurrentTransactionIsolationLevel(),
                            TransactionDefinition.ISOLATION_READ_UNCOMMITTED)) {
                        threadState.doubts.incrementAndGet();
                    }
                }
            }

            @Override
            public void beforeCommit(TransactionExecution transaction) {
                if (transaction.isNewTransaction()) {
                    CommitGuard.enforceAll();
                }
            }

            @Override
            public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
                if (!transaction.isReadOnly()) {
                    threadState().doubts.incrementAndGet();
                }
            }
        };
    }
}
