package dev.seawall.bench.contender;

/** A node that is a Spring application, and reaches its cache through annotations. */
public interface Shop extends Node<Product> {
    /** Reads through a method with three arguments. */
    Product getOffer(Long key);

    /** Reads in a read-write transaction that runs no statement. */
    Product getInTransaction(Long key);

    void put(Product product);
}
