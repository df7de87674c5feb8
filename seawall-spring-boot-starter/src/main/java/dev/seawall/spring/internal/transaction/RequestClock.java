package dev.seawall.spring.internal.transaction;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import org.springframework.core.Ordered;

/** Notes when each request began, which bounds the age of the entities in its persistence context. */
public final class RequestClock implements Filter, Ordered {
    private final SpringTransactions transactions;

    public RequestClock(SpringTransactions transactions) {
        this.transactions = transactions;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        SpringTransactions.ThreadState threadState = transactions.threadState();
        Long before = threadState.requestBegan;
        if (!BoundResources.bound().holdsEntities()) {
            threadState.requestBegan = System.nanoTime();
        }
        try {
            chain.doFilter(request, response);
        } finally {
            threadState.requestBegan = before;
        }
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
