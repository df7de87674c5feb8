package dev.seawall.shop;

import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;

interface ProductRepository extends JpaRepository<Product, Long> {
    @Query("select id from shop_product")
    List<Long> allIds();

    List<Product> findTop20ByNameContainingIgnoreCaseOrderById(String text);
}
