package dev.seawall.spring.database;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.List;

@Entity
class Product {
    @Id
    long id;

    String name;

    @OneToMany(mappedBy = "product")
    List<Review> reviews = new ArrayList<>();

    public long getId() {
        return id;
    }
}
