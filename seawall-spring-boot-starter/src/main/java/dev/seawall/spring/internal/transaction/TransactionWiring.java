package dev.seawall.spring.internal.transaction;

import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.interceptor.BeanFactoryTransactionAttributeSourceAdvisor;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/** Listens to each transaction manager, and puts a {@link TransactionBoundary} around the transaction advice. */
public final class TransactionWiring implements BeanPostProcessor, PriorityOrdered {
    private static final boolean JTA = BoundResources.isPresent("jakarta.transaction.TransactionManager");

    private final ObjectProvider<SpringTransactions> transactions;

    public TransactionWiring(ObjectProvider<SpringTransactions> transactions) {
        this.transactions = transactions;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        Jta jta = JTA ? Jta.of(bean) : null;
        if (jta != null) {
            transactions.getObject().foreign().follow(jta);
        }
        if (bean instanceof PlatformTransactionManager && bean instanceof ConfigurableTransactionManager manager) {
            // A copy, since the collection may be one that the application set.
            List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
            listeners.add(transactions.getObject().listener());
            manager.setTransactionExecutionListeners(listeners);
        } else if (bean instanceof BeanFactoryTransactionAttributeSourceAdvisor advisor
                && advisor.getAdviceBeanName() == null
                && advisor.getAdvice() instanceof TransactionInterceptor advice) {
            advisor.setAdvice(transactions.getObject().around(advice));
        }
        return bean;
    }

    /** Even the last {@link PriorityOrdered} post-processor is registered before the first proxy is made. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }
}
