package dev.seawall.spring.internal.advice;

import dev.seawall.Transaction;
import dev.seawall.Transactions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The open transactions that have evicted a tag, and so may have changed the rows of any cache. */
final class TagWriters {
    private final Set<Transaction> open = ConcurrentHashMap.newKeySet();

    void noteCaller(Transactions transactions) {
        Transaction transaction = transactions.current();
        if (transaction != null && open.add(transaction)) {
            transaction.afterCompletion(committed -> open.remove(transaction));
        }
    }

    boolean includeCaller(Transactions transactions) {
        Transaction transaction = open.isEmpty() ? null : transactions.current();
        return transaction != null && open.contains(transaction);
    }
}
