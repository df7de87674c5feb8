package dev.seawall.spring.database;

import dev.seawall.spring.CacheEvictEach;
import dev.seawall.spring.CacheableEach;
import java.util.List;
import java.util.Optional;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.jpa.repository.JpaRepository;

@CacheConfig(cacheNames = "entities")
interface ProductRepository extends JpaRepository<Product, Long> {
    @Override
    @Cacheable
    @EntityGraph(attributePaths = "reviews")
    Optional<Product> findById(Long id);

    @Cacheable
    @EntityGraph(attributePaths = "reviews")
    Page<Product> findByName(String name, Pageable page);

    @Override
    @CacheableEach
    @EntityGraph(attributePaths = "reviews")
    List<Product> findAllById(Iterable<Long> ids);

    @Override
    @CacheEvictEach(key = "#element.id")
    <S extends Product> List<S> saveAll(Iterable<S> products);

    @Cacheable("lazy")
    Product findLazyById(long id);

    @Override
    @CacheEvict(key = "#p0.id")
    <S extends Product> S save(S product);
}
