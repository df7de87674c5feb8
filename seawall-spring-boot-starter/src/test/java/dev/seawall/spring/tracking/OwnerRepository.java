package dev.seawall.spring.tracking;

import dev.seawall.spring.CacheableEach;
import dev.seawall.spring.tracking.Clinic.Owner;
import java.util.List;
import java.util.Optional;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.jpa.repository.JpaRepository;

interface OwnerRepository extends JpaRepository<Owner, Long> {
    @Override
    @Cacheable("owners")
    @EntityGraph(attributePaths = "pets")
    Optional<Owner> findById(Long id);

    @Override
    @CacheableEach("owners")
    @EntityGraph(attributePaths = "pets")
    List<Owner> findAllById(Iterable<Long> ids);

    @Cacheable("searches")
    @EntityGraph(attributePaths = "pets")
    Page<Owner> findByNameStartingWith(String start, Pageable page);
}
