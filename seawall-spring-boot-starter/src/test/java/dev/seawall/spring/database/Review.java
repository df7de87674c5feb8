package dev.seawall.spring.database;

import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;

@Entity
class Review {
    @Id
    long id;

    @ManyToOne(fetch = FetchType.LAZY)
    Product product;
}
